// NumPy's transcendental functions of complex numbers, with C's special values and branch cuts.
//
// cuda::std::complex lacks some, and its others overflow early or lose every digit near zero.
#pragma once

#include <fancy/base/complex_arithmetic.hpp>
#include <fancy/base/config.hpp>

namespace fancy::detail::complex_math {

template <class R>
inline constexpr R ln_2 = R(0.693147180559945309417232121458176568L);
template <class R>
inline constexpr R ln_10 = R(2.302585092994045684017991454684364208L);
template <class R>
inline constexpr R half_pi = R(1.570796326794896619231321691639751442L);

/// Beside 1, the square of a number below the first is lost, and 1 beside that of one above the second.
inline constexpr float negligible = 1e-10F;
inline constexpr float dominant = 1e10F;

template <class R>
FANCY_HD bool is_nan(R value) {
  return !(value == value);  // NOLINT(misc-redundant-expression)
}

/// i conj(z), which turns each circular function into its hyperbolic one and keeps the signs of zeros.
template <class R>
FANCY_HD cartesian<R> swapped(cartesian<R> z) {
  return {z.y, z.x};
}

/// The larger part's size; a NaN is passed over.
template <class R>
FANCY_HD R reach(cartesian<R> z) {
  return ::fmax(::fabs(z.x), ::fabs(z.y));
}

/// The root of a factor that keeps |z| from overflowing and from being subnormal.
template <class R>
FANCY_HD R root_of_scale(cartesian<R> z) {
  const R size = complex_math::reach(z);
  return size > R(0x1p100) ? R(0.5) : size < R(0x1p-100) ? R(0x1p40) : R{1};
}

/// `weight` e^x (a + ib), where e^x alone would overflow.
template <class R>
FANCY_HD cartesian<R> times_huge_exp(R x, R weight, R a, R b) {
  const R root = ::exp(x / 4);
  return {a * root * weight * root * root * root, b * root * weight * root * root * root};
}

template <class R>
FANCY_HD cartesian<R> sqrt(cartesian<R> z) {
  if (complex_math::is_infinite(z.y)) return {R(INFINITY), z.y};
  if (z.x == 0 && z.y == 0) return {0, z.y};
  const R root = complex_math::root_of_scale(z);
  const R x = z.x * root * root;
  const R major = ::sqrt((::fabs(x) + ::hypot(x, z.y * root * root)) / 2) / root;
  const R minor = ::fabs(z.y) / (2 * major);
  if (z.x < 0) return {minor, ::copysign(major, z.y)};
  return {major, ::copysign(minor, z.y)};
}

template <class R>
FANCY_HD cartesian<R> exp(cartesian<R> z) {
  const R size = ::exp(z.x);
  if (z.y == 0) return {size, z.y};
  if (complex_math::is_infinite(z.x) && !complex_math::is_finite(z.y))
    return {size, z.x < 0 ? ::copysign(R{0}, z.y) : R(NAN)};
  const R cosine = ::cos(z.y), sine = ::sin(z.y);
  if (complex_math::is_infinite(size)) return complex_math::times_huge_exp(z.x, R{1}, cosine, sine);
  return {size * cosine, size * sine};
}

template <class R>
FANCY_HD cartesian<R> exp2(cartesian<R> z) {
  return complex_math::exp(cartesian<R>{z.x * ln_2<R>, z.y * ln_2<R>});
}

template <class R>
FANCY_HD cartesian<R> expm1(cartesian<R> z) {
  const R half_sine = ::sin(z.y / 2);
  return {::expm1(z.x) * ::cos(z.y) - 2 * half_sine * half_sine, ::exp(z.x) * ::sin(z.y)};
}

template <class R>
FANCY_HD R log_of_size(cartesian<R> z) {
  const R root = complex_math::root_of_scale(z);
  const R size = ::hypot(z.x * root * root, z.y * root * root);
  if (!(size > R(0.75) && size < R(1.5))) return ::log(size) - 2 * ::log(root);
  // |z|^2 - 1 cancels, so the rounding errors of the squares and of their sum are added back.
  const R a = complex_math::reach(z), b = ::fmin(::fabs(z.x), ::fabs(z.y));
  const R aa = ::fma(a, a, R{0}), bb = ::fma(b, b, R{0}), sum = aa + bb;
  return ::log1p((sum - 1) + (((aa - sum) + bb) + (::fma(a, a, -aa) + ::fma(b, b, -bb)))) / 2;
}

template <class R>
FANCY_HD cartesian<R> log(cartesian<R> z) {
  return {complex_math::log_of_size(z), ::atan2(z.y, z.x)};
}

template <class R>
FANCY_HD cartesian<R> log2(cartesian<R> z) {
  const auto natural = complex_math::log(z);
  return {natural.x / ln_2<R>, natural.y / ln_2<R>};
}

template <class R>
FANCY_HD cartesian<R> log10(cartesian<R> z) {
  const auto natural = complex_math::log(z);
  return {natural.x / ln_10<R>, natural.y / ln_10<R>};
}

template <class R>
FANCY_HD cartesian<R> log1p(cartesian<R> z) {
  return {::log(complex_math::hypot(z.x + 1, z.y)), ::atan2(z.y, z.x + 1)};
}

template <class R>
FANCY_HD cartesian<R> sinh(cartesian<R> z) {
  if (z.y == 0) return {::sinh(z.x), z.y};
  if (!complex_math::is_finite(z.y) && (z.x == 0 || complex_math::is_infinite(z.x))) return {z.x, R(NAN)};
  const R even = ::cosh(z.x), cosine = ::cos(z.y), sine = ::sin(z.y);
  if (complex_math::is_infinite(even))
    return complex_math::times_huge_exp(::fabs(z.x), R(0.5), z.x < 0 ? -cosine : cosine, sine);
  return {::sinh(z.x) * cosine, even * sine};
}

template <class R>
FANCY_HD cartesian<R> cosh(cartesian<R> z) {
  const R even = ::cosh(z.x);
  if (z.y == 0) return {even, ::copysign(R{0}, z.x) * z.y};
  if (!complex_math::is_finite(z.y))
    return {complex_math::is_infinite(z.x) ? even : R(NAN), z.x == 0 ? R{0} : R(NAN)};
  const R cosine = ::cos(z.y), sine = ::sin(z.y);
  if (complex_math::is_infinite(even))
    return complex_math::times_huge_exp(::fabs(z.x), R(0.5), cosine, z.x < 0 ? -sine : sine);
  return {even * cosine, ::sinh(z.x) * sine};
}

template <class R>
FANCY_HD cartesian<R> tanh(cartesian<R> z) {
  if (z.y == 0) return {::tanh(z.x), z.y};
  if (!complex_math::is_finite(z.y)) {
    if (complex_math::is_infinite(z.x)) return {::copysign(R{1}, z.x), ::copysign(R{0}, z.y)};
    return {z.x == 0 ? z.x : R(NAN), R(NAN)};
  }
  const R cosine = ::cos(z.y), sine = ::sin(z.y), odd = ::sinh(z.x);
  if (::fabs(odd) > dominant) return {::copysign(R{1}, z.x), sine * cosine / odd / odd};
  const R divisor = odd * odd + cosine * cosine;
  return {odd * ::cosh(z.x) / divisor, sine * cosine / divisor};
}

template <class R>
FANCY_HD cartesian<R> sin(cartesian<R> z) {
  return complex_math::swapped(complex_math::sinh(complex_math::swapped(z)));
}

template <class R>
FANCY_HD cartesian<R> cos(cartesian<R> z) {
  return complex_math::cosh(cartesian<R>{-z.y, z.x});
}

template <class R>
FANCY_HD cartesian<R> tan(cartesian<R> z) {
  return complex_math::swapped(complex_math::tanh(complex_math::swapped(z)));
}

template <class R>
struct arcs {
  R sine, cosine, height;  // asin(z) is sine + i height, and acos(z) is cosine - i height
};

/// Kahan's formulas, from the roots of 1 - z and 1 + z, in which nothing cancels.
template <class R>
FANCY_HD arcs<R> arcs_of(cartesian<R> z) {
  if (z.x == 0) return {z.x, half_pi<R>, ::asinh(z.y)};
  if (complex_math::reach(z) > dominant)
    return {::atan2(z.x, ::fabs(z.y)), ::atan2(::fabs(z.y), z.x),
            ::copysign(complex_math::log_of_size(z) + ln_2<R>, z.y)};
  const auto below = complex_math::sqrt(cartesian<R>{1 - z.x, -z.y});
  const auto above = complex_math::sqrt(cartesian<R>{1 + z.x, z.y});
  return {::atan2(z.x, below.x * above.x - below.y * above.y), 2 * ::atan2(below.x, above.x),
          ::asinh(below.x * above.y - below.y * above.x)};
}

template <class R>
FANCY_HD cartesian<R> asin(cartesian<R> z) {
  const auto found = complex_math::arcs_of(z);
  return {found.sine, found.height};
}

template <class R>
FANCY_HD cartesian<R> acos(cartesian<R> z) {
  const auto found = complex_math::arcs_of(z);
  return {found.cosine, -found.height};
}

template <class R>
FANCY_HD cartesian<R> asinh(cartesian<R> z) {
  return complex_math::swapped(complex_math::asin(complex_math::swapped(z)));
}

template <class R>
FANCY_HD cartesian<R> acosh(cartesian<R> z) {
  const auto found = complex_math::arcs_of(z);
  return {::fabs(found.height), ::copysign(found.cosine, z.y)};
}

template <class R>
FANCY_HD cartesian<R> atanh(cartesian<R> z) {
  if (z.x == 0) return {z.x, ::atan(z.y)};
  const R x = ::fabs(z.x), y = z.y;
  if (complex_math::reach(z) > dominant) {
    // 1 / z, and a quarter turn.
    const R half_size = ::hypot(x / 2, y / 2);
    if (complex_math::is_infinite(half_size))
      return {::copysign(R{0}, z.x), complex_math::is_nan(y) ? y : ::copysign(half_pi<R>, y)};
    return {z.x / 4 / half_size / half_size, ::copysign(half_pi<R>, y) - y / 4 / half_size / half_size};
  }
  const R real = x == 1 && ::fabs(y) < negligible ? (ln_2<R> - ::log(::fabs(y))) / 2
                                                  : ::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {::copysign(real, z.x), ::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class R>
FANCY_HD cartesian<R> atan(cartesian<R> z) {
  return complex_math::swapped(complex_math::atanh(complex_math::swapped(z)));
}

/// C's product: an infinite factor gives an infinite result, even where both parts would be NaN.
template <class R>
FANCY_HD cartesian<R> product_keeping_infinity(cartesian<R> a, cartesian<R> b) {
  const auto plain = complex_math::product(a, b);
  if (!complex_math::is_nan(plain.x) || !complex_math::is_nan(plain.y)) return plain;
  const bool endless_a = complex_math::is_infinite(complex_math::reach(a));
  const bool endless_b = complex_math::is_infinite(complex_math::reach(b));
  if (!endless_a && !endless_b) return plain;
  const auto bounded = [](R part, bool endless) {
    return endless || complex_math::is_nan(part) ? ::copysign(R(complex_math::is_infinite(part)), part)
                                                 : part;
  };
  const auto direction =
      complex_math::product(cartesian<R>{bounded(a.x, endless_a), bounded(a.y, endless_a)},
                            cartesian<R>{bounded(b.x, endless_b), bounded(b.y, endless_b)});
  return {direction.x * R(INFINITY), direction.y * R(INFINITY)};
}

/// Small whole powers are products, as in NumPy, so that i^2 is exactly -1.
template <class R>
FANCY_HD cartesian<R> pow(cartesian<R> base, cartesian<R> exponent) {
  const cartesian<R> one{1, 0};
  if (exponent.x == 0 && exponent.y == 0) return one;
  if (base.x == 0 && base.y == 0) return exponent.x > 0 ? cartesian<R>{0, 0} : cartesian<R>{R(NAN), R(NAN)};
  if (exponent.y != 0 || !(::fabs(exponent.x) < 100) || exponent.x != ::trunc(exponent.x))
    return complex_math::exp(complex_math::product_keeping_infinity(exponent, complex_math::log(base)));
  const int n = static_cast<int>(exponent.x);
  // A factor of 1 would turn an infinity's other part into NaN.
  if (n == 1) return base;
  if (n == 2) return complex_math::product(base, base);
  if (n == 3) return complex_math::product(base, complex_math::product(base, base));
  auto result = one;
  for (int rest = n < 0 ? -n : n; rest != 0; rest /= 2, base = complex_math::product(base, base))
    if (rest % 2 != 0) result = complex_math::product(result, base);
  return n < 0 ? complex_math::quotient(one, result) : result;
}

}  // namespace fancy::detail::complex_math
