// Forms of some functions for a CPU's packs, where lane by lane they would keep a call or a branch in the
// loop. The results are the same.
#pragma once

#include <fancy/base/element.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

/// A function may have `of(packs...)` here, for some types and widths.
template <class F>
struct cpu_form {};

/// The same for a unary function so long that it repays a call to code with wider vectors. A reduction does
/// without, since its whole loop has them.
template <class F>
struct wide_cpu_form {};

/// g++ makes a choice between floats a branch, which a mask of data mispredicts. A double's bits would take
/// a slow way through memory.
struct choice_by_bits {
  template <class Condition, class A, class B, int Width>
    requires(Width >= 4)
  static FANCY_HD pack<float, Width> of(const pack<Condition, Width>& condition, const pack<A, Width>& a,
                                        const pack<B, Width>& b) {
    const auto bits = [](const auto& x) { return detail::bits_as<uint32_t>(detail::convert<float>(x)); };
    return detail::generate<Width>([&](int lane) {
      const uint32_t mask = -uint32_t{detail::convert<bool>(condition[lane])};
      return detail::bits_as<float>((bits(a[lane]) & mask) | (bits(b[lane]) & ~mask));
    });
  }
};

/// One lane has no vector to lose, so a branch spares it the saturation.
template <class To>
struct lone_truncation {
  template <class From>
    requires is_one_of<From, float, double> && is_one_of<To, int, int64_t>
  static FANCY_HD pack<To, 1> of(const pack<From, 1>& x) {
    constexpr From end = -static_cast<From>(lowest<To>);
    const bool fits = __builtin_expect(::fabs(x[0]) < end, 1);
    return detail::generate<1>([&](int) { return fits ? static_cast<To>(x[0]) : detail::convert<To>(x[0]); });
  }
};

/// Down if `Direction` is -1, up if 1, and towards zero if 0. g++ rounds one float at a time, and before
/// SSE4.1 by a call.
template <int Direction>
struct rounding_by_integers {
  template <int Width>
    requires(Width >= 4)
  static FANCY_HD pack<float, Width> of(const pack<float, Width>& x) {
    constexpr uint32_t sign = 0x80000000U;
    return detail::generate<Width>([&](int lane) {
      const auto bits = detail::bits_as<uint32_t>(x[lane]);
      const uint32_t below_2_23 = -uint32_t{static_cast<std::int32_t>(bits & ~sign) < 0x4B000000};
      const auto small = detail::bits_as<float>(bits & below_2_23);
      auto whole = static_cast<std::int32_t>(small);
      if constexpr (Direction < 0) whole -= int{static_cast<float>(whole) > small};
      if constexpr (Direction > 0) whole += int{static_cast<float>(whole) < small};
      return detail::bits_as<float>(detail::bits_as<uint32_t>(static_cast<float>(whole)) |
                                    (bits & (sign | ~below_2_23)));
    });
  }
};

/// `sqrt` must set errno, which takes a branch for each lane.
struct vector_roots {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__) && __has_builtin(__builtin_ia32_sqrtps)
  using floats [[gnu::vector_size(16)]] = float;
  using doubles [[gnu::vector_size(16)]] = double;

  static FANCY_HD void replace(float* x) {
    const floats roots = __builtin_ia32_sqrtps(floats{x[0], x[1], x[2], x[3]});
    for (int lane = 0; lane < 4; ++lane) x[lane] = roots[lane];
  }
  static FANCY_HD void replace(double* x) {
    const doubles roots = __builtin_ia32_sqrtpd(doubles{x[0], x[1]});
    for (int lane = 0; lane < 2; ++lane) x[lane] = roots[lane];
  }

  template <class T, int Width>
    requires is_one_of<T, float, double> && (Width * sizeof(T) % 16 == 0)
  static FANCY_HD pack<T, Width> of(pack<T, Width> x) {
    for (int first = 0; first < Width; first += 16 / sizeof(T)) replace(&x[first]);
    return x;
  }
#endif
};

}  // namespace fancy::detail
