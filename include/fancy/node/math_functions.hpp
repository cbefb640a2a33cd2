// The function objects behind NumPy's mathematical functions.
#pragma once

#include <fancy/base/complex_functions.hpp>
#include <fancy/base/cpu_forms.hpp>
#include <fancy/base/host_exp.hpp>
#include <fancy/base/invoke.hpp>

namespace fancy::detail {

/// The float type in which a function of T is computed. NumPy would use half for one-byte integers.
template <class T>
using inexact =
    std::conditional_t<!std::is_integral_v<T>, T, std::conditional_t<sizeof(T) <= 2, float, double>>;

template <class T>
using unchanged = T;

template <class T>
FANCY_HD T integer_power(T base, T exponent) {
  // NumPy refuses a negative exponent. A kernel cannot, so it gives the true power, truncated.
  if (detail::is_negative(exponent))
    return base == 1 || (detail::is_negative(base) && base + 1 == 0) ? (exponent % 2 == 0 ? T{1} : base)
                                                                     : T{0};
  decltype(detail::wrapping(base)) result = 1;
  for (auto square = detail::wrapping(base); exponent != 0; exponent /= 2, square *= square)
    if (exponent % 2 != 0) result *= square;
  return static_cast<T>(result);
}

// The body runs on an element `a` of type T, which is `loop<value_type>`, or float for half types.
#define FANCY_DEFINE_UNARY(name, computed_in, ...)                           \
  struct name##_of : ufunc {                                                 \
    static constexpr bool is_costly = !std::is_integral_v<computed_in<int>>; \
    template <class T>                                                       \
    using loop = computed_in<T>;                                             \
    FANCY_MAY_CALL_HOST                                                      \
    template <class T>                                                       \
    FANCY_HD auto operator()(const T& a) const {                             \
      __VA_ARGS__                                                            \
    }                                                                        \
  };

// The using declaration finds the real overloads, and argument-dependent lookup those of the caller's types.
#define FANCY_DEFINE_LOOKUP(name, c_name)         \
  namespace complex_lookup {                      \
  FANCY_MAY_CALL_HOST                             \
  template <class... Ts>                          \
  FANCY_HD auto own_##name(const Ts&... values) { \
    using ::c_name;                               \
    return c_name(values...);                     \
  }                                               \
  }

#define FANCY_DEFINE_INEXACT(name, c_name)                                       \
  FANCY_DEFINE_LOOKUP(name, c_name)                                              \
  FANCY_DEFINE_UNARY(                                                            \
      name, inexact,                                                             \
      if constexpr (plain_complex<T>) {                                          \
        return detail::from_parts<T>(complex_math::c_name(detail::parts_of(a))); \
      } else { return complex_lookup::own_##name(a); })

#define FANCY_DEFINE_ROUNDING(name, c_name) \
  FANCY_DEFINE_UNARY(name, unchanged, if constexpr (std::is_integral_v<T>) return a; else return ::c_name(a);)

namespace complex_lookup {
#if !defined(__CUDA_ARCH__)
FANCY_HD float own_exp(float a) { return detail::branchless_exp(a); }
#endif
}  // namespace complex_lookup

FANCY_DEFINE_INEXACT(exp, exp)
FANCY_DEFINE_INEXACT(exp2, exp2)
FANCY_DEFINE_INEXACT(expm1, expm1)
FANCY_DEFINE_INEXACT(log, log)
FANCY_DEFINE_INEXACT(log2, log2)
FANCY_DEFINE_INEXACT(log10, log10)
FANCY_DEFINE_INEXACT(log1p, log1p)
FANCY_DEFINE_INEXACT(sqrt, sqrt)
FANCY_DEFINE_INEXACT(sin, sin)
FANCY_DEFINE_INEXACT(cos, cos)
FANCY_DEFINE_INEXACT(tan, tan)
FANCY_DEFINE_INEXACT(sinh, sinh)
FANCY_DEFINE_INEXACT(cosh, cosh)
FANCY_DEFINE_INEXACT(tanh, tanh)
FANCY_DEFINE_INEXACT(arcsin, asin)
FANCY_DEFINE_INEXACT(arccos, acos)
FANCY_DEFINE_INEXACT(arctan, atan)
FANCY_DEFINE_INEXACT(arcsinh, asinh)
FANCY_DEFINE_INEXACT(arccosh, acosh)
FANCY_DEFINE_INEXACT(arctanh, atanh)
// NumPy 2 has the C names too.
FANCY_DEFINE_INEXACT(asin, asin)
FANCY_DEFINE_INEXACT(acos, acos)
FANCY_DEFINE_INEXACT(atan, atan)
FANCY_DEFINE_INEXACT(asinh, asinh)
FANCY_DEFINE_INEXACT(acosh, acosh)
FANCY_DEFINE_INEXACT(atanh, atanh)

// NumPy has no complex forms of these two.
FANCY_DEFINE_LOOKUP(cbrt, cbrt)
FANCY_DEFINE_LOOKUP(erf, erf)
FANCY_DEFINE_UNARY(cbrt, inexact, return complex_lookup::own_cbrt(a);)
FANCY_DEFINE_UNARY(erf, inexact, return complex_lookup::own_erf(a);)

FANCY_DEFINE_LOOKUP(pow, pow)

FANCY_DEFINE_ROUNDING(floor, floor)
FANCY_DEFINE_ROUNDING(ceil, ceil)
FANCY_DEFINE_ROUNDING(trunc, trunc)

template <>
struct cpu_form<in_type<floor_of, float>> : rounding_by_integers<-1> {};
template <>
struct cpu_form<in_type<ceil_of, float>> : rounding_by_integers<1> {};
template <>
struct cpu_form<in_type<trunc_of, float>> : rounding_by_integers<0> {};
template <>
struct wide_cpu_form<in_type<exp_of, float>> : exp_in_wide_vectors {};
template <class T>
struct cpu_form<in_type<sqrt_of, T>> : vector_roots {};

// clang-format off
// Both round halves to even, as NumPy's do.
FANCY_DEFINE_UNARY(rint, inexact,
                   if constexpr (complex_number<T>) return T(::rint(a.real()), ::rint(a.imag()));
                   else return ::rint(a);)
FANCY_DEFINE_UNARY(round, unchanged, if constexpr (std::is_integral_v<T>) return a; else return rint_of{}(a);)
FANCY_DEFINE_UNARY(rsqrt, inexact, return divides{}(T(1), sqrt_of{}(a));)
FANCY_DEFINE_UNARY(square, unchanged, return multiplies{}(a, a);)
FANCY_DEFINE_UNARY(abs, unchanged,
                   if constexpr (complex_number<T>) return complex_math::hypot(a.real(), a.imag());
                   else if constexpr (std::is_floating_point_v<T>) return unflushed::abs(a);
                   else if constexpr (std::is_signed_v<T>) return a < 0 ? minus{}(T{0}, a) : a;
                   else return a;)
FANCY_DEFINE_UNARY(sign, unchanged,
                   if constexpr (plain_complex<T>)
                     return detail::from_parts<T>(complex_math::sign(detail::parts_of(a)));
                   else if (detail::is_nan(a)) return a;
                   else return static_cast<T>(detail::precedes(T{0}, a) - detail::precedes(a, T{0}));)
FANCY_DEFINE_UNARY(isnan, unchanged, return detail::is_nan(a);)
FANCY_DEFINE_UNARY(isinf, inexact,
                   if constexpr (complex_number<T>) return ::fabs(a.real()) == INFINITY || ::fabs(a.imag()) == INFINITY;
                   else return ::fabs(a) == INFINITY;)
FANCY_DEFINE_UNARY(isfinite, inexact,
                   if constexpr (complex_number<T>) return ::fabs(a.real()) < INFINITY && ::fabs(a.imag()) < INFINITY;
                   else return ::fabs(a) < INFINITY;)
FANCY_DEFINE_UNARY(real, unchanged, if constexpr (complex_number<T>) return a.real(); else return a;)
FANCY_DEFINE_UNARY(imag, unchanged, if constexpr (complex_number<T>) return a.imag(); else return T{0};)
FANCY_DEFINE_UNARY(conj, unchanged, if constexpr (complex_number<T>) return T(a.real(), -a.imag()); else return a;)
// clang-format on

#undef FANCY_DEFINE_ROUNDING
#undef FANCY_DEFINE_INEXACT
#undef FANCY_DEFINE_LOOKUP
#undef FANCY_DEFINE_UNARY

#define FANCY_DEFINE_BINARY(name, computed_in, ...)       \
  struct name##_of : ufunc {                              \
    template <class T>                                    \
    using loop = computed_in<T>;                          \
    FANCY_MAY_CALL_HOST                                   \
    template <class T>                                    \
    FANCY_HD T operator()(const T& a, const T& b) const { \
      __VA_ARGS__                                         \
    }                                                     \
  };

// clang-format off
FANCY_DEFINE_BINARY(arctan2, inexact, return ::atan2(a, b);)
FANCY_DEFINE_BINARY(atan2, inexact, return ::atan2(a, b);)
FANCY_DEFINE_BINARY(hypot, inexact, return complex_math::hypot(a, b);)
FANCY_DEFINE_BINARY(copysign, inexact, return ::copysign(a, b);)
FANCY_DEFINE_BINARY(fmin, unchanged, return detail::precedes(b, a) || detail::spoils(b, a) ? b : a;)
FANCY_DEFINE_BINARY(fmax, unchanged, return detail::precedes(a, b) || detail::spoils(b, a) ? b : a;)
// clang-format on

#undef FANCY_DEFINE_BINARY

/// NumPy takes a scalar exponent of 0.5 for `sqrt`, which differs at -0 and at -infinity.
template <bool ScalarExponent>
struct to_power : ufunc {
  static constexpr bool is_costly = true;

  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    if constexpr (std::is_same_v<T, bool>) {
      return a || !b;
    } else if constexpr (integer<T>) {
      return detail::integer_power(a, b);
    } else if constexpr (plain_complex<T>) {
      return detail::from_parts<T>(complex_math::pow(detail::parts_of(a), detail::parts_of(b)));
    } else if constexpr (complex_number<T>) {
      return complex_lookup::own_pow(a, b);
    } else {
      return ScalarExponent && b == T(0.5) ? ::sqrt(a) : ::pow(a, b);
    }
  }
};

/// A half loses its sign without a trip through float, whose rounding back is slow on a GPU.
template <half_float Half>
struct in_type<abs_of, Half> : ufunc {
  abs_of op;

  FANCY_HD Half operator()(const Half& a) const {
    return detail::bits_as<Half>(static_cast<std::uint16_t>(detail::bits_as<std::uint16_t>(a) & 0x7FFFU));
  }
};

}  // namespace fancy::detail
