// Dividing a pack of floats by one number, for one reciprocal and with the bits of true division.
#pragma once

#include <fancy/base/pack.hpp>

namespace fancy::detail {

template <class From, class To>
inline constexpr bool converts_exactly =
    std::is_same_v<From, To> || (half_float<From> && std::is_same_v<To, float>);

/// A product with the rounded reciprocal, corrected by its exact remainder (Markstein, 1990). That needs
/// every step to stay a normal number, so it returns false for magnitudes that do not promise it.
template <class T, class U, int Width>
FANCY_HD bool divide_all(const pack<T, Width>& dividends, const U& by, pack<float, Width>& quotients) {
  const auto divisor = detail::convert<float>(by);
  const float reciprocal = 1.0F / divisor;
  float least = INFINITY;
  float most = 0;
  FANCY_UNROLL
  for (int lane = 0; lane < Width; ++lane) {
    const auto dividend = detail::convert<float>(dividends[lane]);
    least = ::fminf(least, ::fabsf(dividend));
    most = ::fmaxf(most, ::fabsf(dividend));
    const float estimate = dividend * reciprocal;
    quotients[lane] = ::fmaf(::fmaf(-estimate, divisor, dividend), reciprocal, estimate);
  }
  // With &, it is one branch.
  const float size = ::fabsf(divisor);
  return (int{least >= 0x1p-80F} & int{most <= 0x1p80F} & int{size >= 0x1p-40F} & int{size <= 0x1p40F}) != 0;
}

}  // namespace fancy::detail
