// Dividing a pack of floats by one number, for one reciprocal and with the bits of true division.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

/// A product with the rounded reciprocal, corrected by its exact remainder (Markstein, 1990). That needs
/// every step to stay a normal number, so it returns false for magnitudes that do not promise it.
template <int Width>
FANCY_HD bool divide_all(const pack<float, Width>& dividends, float divisor, pack<float, Width>& quotients) {
  const float reciprocal = 1.0F / divisor;
  float least = INFINITY;  // of the quotients, or NaN where a step has overflowed
  FANCY_UNROLL
  for (int lane = 0; lane < Width; ++lane) {
    const float dividend = dividends[lane];
    const float estimate = dividend * reciprocal;
    quotients[lane] = ::fmaf(::fmaf(-estimate, divisor, dividend), reciprocal, estimate);
    least = detail::extreme_of<smaller>(least, ::fabsf(quotients[lane]));
  }
  const float smallest = ::fabsf(divisor) >= 0x1p-30F && ::fabsf(divisor) <= 0x1p60F ? 0x1p-70F : NAN;
  if (least >= smallest) return true;
  // A dividend of +0, which a mask makes of many, is divided rightly too.
  int are_right{smallest > 0};
  FANCY_UNROLL
  for (int lane = 0; lane < Width; ++lane)
    are_right &=
        int{::fabsf(quotients[lane]) >= smallest} | int{detail::bits_as<uint32_t>(dividends[lane]) == 0};
  return are_right != 0;
}

}  // namespace fancy::detail
