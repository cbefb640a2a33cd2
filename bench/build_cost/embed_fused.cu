// One fused gather, compiled to measure what it costs to build.
#include <fancy/core.hpp>

namespace fx = fancy;
using namespace fancy::indexing;

void embed_fused(fx::view<float, 3, fx::device> y, fx::view<float, 2, fx::device> table,
                 fx::view<std::int64_t, 2, fx::device> ids, fx::view<float, 2, fx::device> position) {
  y(ellipsis) = table(ids) * 27.7 + position(newaxis);
}
