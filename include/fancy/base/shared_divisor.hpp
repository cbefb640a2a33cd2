// Dividing a pack of floats by one number, for one reciprocal and with the bits of true division.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

/// Correctly rounded where it is a normal number. A GPU's own has a branch for the others, which keeps it
/// inside loops.
FANCY_HD float reciprocal_if_normal(float x) {
#if defined(__CUDA_ARCH__)
  float estimate;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return ::fmaf(estimate, ::fmaf(-x, estimate, 1.0F), estimate);
#else
  return 1.0F / x;
#endif
}

/// A product with the rounded reciprocal, corrected by its exact remainder (Markstein, 1990). That needs
/// every step to stay a normal number, so magnitudes that do not promise it are divided one by one.
template <int Width>
FANCY_HD pack<float, Width> divide_all(const pack<float, Width>& dividends, float divisor) {
  const float reciprocal = detail::reciprocal_if_normal(divisor);
  float least = INFINITY;  // of the quotients, or NaN where a step has overflowed
  auto quotients = detail::generate<Width>([&](int lane) {
    const float estimate = dividends[lane] * reciprocal;
    const float quotient = ::fmaf(::fmaf(-estimate, divisor, dividends[lane]), reciprocal, estimate);
    least = lane == 0 ? ::fabsf(quotient) : detail::extreme_of<smaller>(least, ::fabsf(quotient));
    return quotient;
  });
  const float smallest = ::fabsf(divisor) >= 0x1p-30F && ::fabsf(divisor) <= 0x1p60F ? 0x1p-70F : NAN;
  if (!(least >= smallest)) {
    // A dividend of +0, which a mask makes of many, is divided rightly too.
    int are_right{smallest > 0};
    FANCY_UNROLL
    for (int lane = 0; lane < Width; ++lane)
      are_right &=
          int{::fabsf(quotients[lane]) >= smallest} | int{detail::bits_as<uint32_t>(dividends[lane]) == 0};
    if (are_right == 0)
      quotients = detail::generate<Width>([&](int lane) { return dividends[lane] / divisor; });
  }
  return quotients;
}

}  // namespace fancy::detail
