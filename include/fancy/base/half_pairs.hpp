// Arithmetic on two half-precision lanes in one instruction. It has the bits of arithmetic in float, rounded:
// a float has over twice a half's digits, so the first of those two roundings changes nothing.
#pragma once

#include <fancy/base/invoke.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

#if defined(__CUDA_ARCH__)

template <class F>
inline constexpr bool works_on_pairs = false;
template <class Op, half_float Half>
inline constexpr bool works_on_pairs<in_type<Op, Half>> =
    is_one_of<Op, plus, minus, multiplies> && (std::is_same_v<Half, __half> || __CUDA_ARCH__ >= 900);

/// With `.rn`, a product is not fused into a sum.
template <class Op, class Half>
FANCY_HD uint32_t apply_to_pair(uint32_t a, uint32_t b) {
#define FANCY_ON_PAIR(instruction)                                \
  if constexpr (std::is_same_v<Half, __half>) {                   \
    asm(instruction ".rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));  \
  } else {                                                        \
    asm(instruction ".rn.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b)); \
  }
  if constexpr (std::is_same_v<Op, plus>) {
    FANCY_ON_PAIR("add")
  } else if constexpr (std::is_same_v<Op, minus>) {
    FANCY_ON_PAIR("sub")
  } else {
    FANCY_ON_PAIR("mul")
  }
#undef FANCY_ON_PAIR
  return a;
}

template <class Op, class Half, class A, class B, int Width>
FANCY_HD pack<Half, Width> apply_to_pairs(const in_type<Op, Half>& /*function*/, const pack<A, Width>& a,
                                          const pack<B, Width>& b) {
  const auto pair_of = [](const auto& values, int pair) {
    const Half halves[] = {detail::convert<Half>(values[2 * pair]),
                           detail::convert<Half>(values[2 * pair + 1])};
    uint32_t word;
    ::memcpy(&word, halves, sizeof(word));
    return word;
  };
  vector_words<sizeof(Half) * Width> results;
  FANCY_UNROLL
  for (int pair = 0; pair < Width / 2; ++pair)
    results.words[pair] = detail::apply_to_pair<Op, Half>(pair_of(a, pair), pair_of(b, pair));
  return detail::pack_of<Half, Width>(results);
}

#endif

}  // namespace fancy::detail
