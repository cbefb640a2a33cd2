// A statement whose kernel has its registers capped, so that any growth of the engine makes it spill.
#include <cstdint>
#include <fancy/prepare.hpp>

namespace fx = fancy;
using namespace fancy::indexing;

void pass_messages(fx::view<float, 2, fx::device> out, fx::view<float, 2, fx::device> x,
                   fx::view<std::int64_t, 1, fx::device> src, fx::view<float, 1, fx::device> w,
                   const decltype(fx::prepare(src, 1))& dst) {
  fx::add_at(out(dst), x(src) * w(_, newaxis));
}
