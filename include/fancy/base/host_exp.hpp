// exp of a float on a CPU. It has no branch and no call, so a loop over it becomes vector code.
#pragma once

#include <fancy/base/element.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

/// e^x = 2^n e^r, with |r| <= ln(2) / 2 and a minimax polynomial for e^r. It is within one unit in the last
/// place, or 1.04 if the build fuses multiply-adds. A loop over it is limited by its longest chain of steps.
FANCY_HD float branchless_exp(float x) {
  // Beyond 104 the result is 0 or infinite anyway. Integers choose, since a comparison of floats may trap and
  // so keeps its branch. The signed minimum bounds positive numbers, and the unsigned one negative numbers.
  const auto bits = detail::bits_as<uint32_t>(x);
  const auto below = static_cast<uint32_t>(detail::min_of(static_cast<std::int32_t>(bits), 0x42D00000));
  const auto near = detail::bits_as<float>(detail::min_of(below, 0xC2D00000U));
  // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
  const auto n =
      static_cast<std::int32_t>(detail::bits_as<uint32_t>(near * 1.44269504F + 0x1.8p23F) - 0x4B400000U);
  const auto whole = static_cast<float>(n);
  // The first part of ln(2) is short, so that its product is exact.
  const float r = (near - whole * 0x1.62e4p-1F) - whole * 0x1.7f7d1cp-20F;
  const float square = r * r;
  const float tail = (0x1.fffffcp-2F + r * 0x1.555492p-3F) +
                     square * ((0x1.5558aap-5F + r * 0x1.12396cp-7F) + square * 0x1.6a5228p-10F);
  // Half of n goes into the exponent, and a product takes the result on to the subnormals, infinity or NaN.
  const auto exponent = [](int power) { return static_cast<uint32_t>(power) << 23; };
  const uint32_t nan = static_cast<std::int32_t>(bits & 0x7FFFFFFFU) > 0x7F800000 ? 0x7FC00000U : 0;
  return detail::bits_as<float>(detail::bits_as<uint32_t>(1 + (r + square * tail)) + exponent(n >> 1)) *
         detail::bits_as<float>(exponent(n - (n >> 1) + 127) | nan);
}

/// A pack's worth with the widest vectors that the processor has, where the build has no AVX2. The bits are
/// the same.
struct exp_in_wide_vectors {
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(__CUDA_ARCH__)
  using four [[gnu::vector_size(16)]] = float;
  using eight [[gnu::vector_size(32)]] = float;
  using sixteen [[gnu::vector_size(64)]] = float;

  /// A memcpy would go by narrow pieces, and a wide load of those would stall. So would operands in memory.
  union wide_pack {
    eight halves[2];
    sixteen whole;
    float lanes[16];
  };

  [[gnu::target("avx2")]] static void with_avx2(four a, four b, four c, four d, float* to) {
    wide_pack x;
    x.halves[0] = eight{a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
    x.halves[1] = eight{c[0], c[1], c[2], c[3], d[0], d[1], d[2], d[3]};
    for (int lane = 0; lane < 16; ++lane) to[lane] = detail::branchless_exp(x.lanes[lane]);
  }

#if !defined(__clang__)  // which has no attribute against fused multiply-adds
  [[gnu::target("avx512f,prefer-vector-width=512"), gnu::optimize("fp-contract=off")]] static void
  with_avx512(four a, four b, four c, four d, float* to) {
    wide_pack x;
    x.whole = sixteen{a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3],
                      c[0], c[1], c[2], c[3], d[0], d[1], d[2], d[3]};
    for (int lane = 0; lane < 16; ++lane) to[lane] = detail::branchless_exp(x.lanes[lane]);
  }
#endif

  static FANCY_HD pack<float, 16> of(const pack<float, 16>& x) {
    if (!__builtin_cpu_supports("avx2"))
      return detail::generate<16>([&](int lane) { return detail::branchless_exp(x[lane]); });
    auto* widest = with_avx2;
#if !defined(__clang__)
    if (__builtin_cpu_supports("avx512f")) widest = with_avx512;
#endif
    const auto from = [&](int k) { return four{x[k], x[k + 1], x[k + 2], x[k + 3]}; };
    alignas(64) float result[16];  // a store across two lines is not forwarded
    widest(from(0), from(4), from(8), from(12), result);
    return detail::generate<16>([&](int lane) { return result[lane]; });
  }
#endif
};

}  // namespace fancy::detail
