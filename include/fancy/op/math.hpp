// NumPy's mathematical functions.
#pragma once

#include <fancy/node/math_functions.hpp>
#include <fancy/op/operators.hpp>

namespace fancy {

#define FANCY_UNARY(name)                                                                       \
  template <detail::operand E>                                                                  \
  auto name(const E& source) {                                                                  \
    using function = detail::name##_of;                                                         \
    return detail::apply_in<function::loop<typename E::value_type>>(#name, function(), source); \
  }

// clang-format off
FANCY_UNARY(exp) FANCY_UNARY(exp2) FANCY_UNARY(expm1) FANCY_UNARY(log) FANCY_UNARY(log2) FANCY_UNARY(log10)
FANCY_UNARY(log1p) FANCY_UNARY(sqrt) FANCY_UNARY(sin) FANCY_UNARY(cos) FANCY_UNARY(tan) FANCY_UNARY(sinh)
FANCY_UNARY(cosh) FANCY_UNARY(tanh) FANCY_UNARY(arcsin) FANCY_UNARY(arccos) FANCY_UNARY(arctan)
FANCY_UNARY(arcsinh) FANCY_UNARY(arccosh) FANCY_UNARY(arctanh) FANCY_UNARY(asin) FANCY_UNARY(acos)
FANCY_UNARY(atan) FANCY_UNARY(asinh) FANCY_UNARY(acosh) FANCY_UNARY(atanh) FANCY_UNARY(cbrt) FANCY_UNARY(erf)
FANCY_UNARY(floor) FANCY_UNARY(ceil) FANCY_UNARY(trunc) FANCY_UNARY(rint) FANCY_UNARY(round)
FANCY_UNARY(rsqrt) FANCY_UNARY(square) FANCY_UNARY(abs) FANCY_UNARY(sign) FANCY_UNARY(isnan)
FANCY_UNARY(isinf) FANCY_UNARY(isfinite) FANCY_UNARY(real) FANCY_UNARY(imag) FANCY_UNARY(conj)
// clang-format on

#undef FANCY_UNARY

#define FANCY_BINARY(name)                                                                          \
  template <class A, class B>                                                                       \
    requires detail::arguments<A, B>                                                                \
  auto name(const A& a, const B& b) {                                                               \
    using function = detail::name##_of;                                                             \
    return detail::apply_in<function::loop<detail::common_element<A, B>>>(#name, function(), a, b); \
  }

    // clang-format off
FANCY_BINARY(arctan2) FANCY_BINARY(atan2) FANCY_BINARY(hypot) FANCY_BINARY(copysign) FANCY_BINARY(fmin)
FANCY_BINARY(fmax)
// clang-format on

#undef FANCY_BINARY

            template <class A, class B>
  requires detail::arguments<A, B>
auto pow(const A& a, const B& b) {
  return detail::apply_in<detail::common_element<A, B>>(
      "pow", detail::to_power < detail::rank_of<B> == 0 > {}, a, b);
}

template <class A, class B>
  requires detail::arguments<A, B>
auto power(const A& a, const B& b) {
  return fancy::pow(a, b);
}

/// NumPy's formula: the relative tolerance is of `b`, and an infinity is close only to itself.
template <detail::operand A, detail::argument B>
auto isclose(const A& a, const B& b, double relative = 1e-5, double absolute = 1e-8) {
  using common = detail::common_element<A, B>;
  using inexact = std::conditional_t<std::is_integral_v<common>, double, common>;
  const auto goal = fancy::map(detail::cast_to<inexact>{}, b);
  return (fancy::abs(a - goal) <= absolute + relative * fancy::abs(goal) && fancy::isfinite(goal)) ||
         a == goal;
}

}  // namespace fancy
