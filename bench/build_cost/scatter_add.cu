// One fused scatter-add, compiled to measure what it costs to build.
#include <fancy/core.hpp>

namespace fx = fancy;
using namespace fancy::indexing;

void message_pass(fx::view<float, 2, fx::device> out, fx::view<float, 2, fx::device> x,
                  fx::view<std::int64_t, 1, fx::device> src, fx::view<std::int64_t, 1, fx::device> dst,
                  fx::view<float, 1, fx::device> w) {
  fx::add_at(out(dst), x(src) * w(_, newaxis));
}
