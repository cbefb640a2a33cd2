// exp of a float on a CPU. It has no branch and no call, so a loop over it becomes vector code.
#pragma once

#include <fancy/base/element.hpp>

namespace fancy::detail {

/// e^x = 2^n e^r, with |r| <= ln(2) / 2 and Taylor's series for e^r. It is within 1.02 units in the last
/// place.
FANCY_HD float branchless_exp(float x) {
  // Beyond 104 the result is 0 or infinite anyway. Integers choose, since a comparison of floats may trap and
  // so keeps its branch.
  const auto bits = detail::bits_as<uint32_t>(x);
  const auto size = static_cast<int>(bits & 0x7FFFFFFFU);
  const uint32_t too_far = 0U - static_cast<uint32_t>(int{size > 0x42D00000} & int{size <= 0x7F800000});
  const auto near = detail::bits_as<float>((bits & ~(too_far >> 1)) | (0x42D00000U & too_far));
  // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
  const auto n =
      static_cast<std::int32_t>(detail::bits_as<uint32_t>(near * 1.44269504F + 0x1.8p23F) - 0x4B400000U);
  const auto whole = static_cast<float>(n);
  // The first part of ln(2) is short, so that its product is exact.
  const float r = (near - whole * 0x1.62e4p-1F) - whole * 0x1.7f7d1cp-20F;
  const float square = r * r;
  const float tail = (1.0F / 2 + r * (1.0F / 6)) +
                     square * ((1.0F / 24 + r * (1.0F / 120)) + square * (1.0F / 720 + r * (1.0F / 5040)));
  // Two factors reach the subnormals and infinity, which one cannot.
  const auto power = [](int exponent) {
    return detail::bits_as<float>(static_cast<uint32_t>(exponent + 127) << 23);
  };
  return (1 + (r + square * tail)) * power(n >> 1) * power(n - (n >> 1));
}

}  // namespace fancy::detail
