// Converting the caller's scalars to an element type.
#pragma once

#include <cstdio>
#include <stdexcept>

#include <fancy/base/element.hpp>
#include <fancy/host/error.hpp>

namespace fancy::detail {

template <integer T, class Scalar>
[[noreturn]] FANCY_COLD void throw_does_not_fit(Scalar value) {
  const auto ending = detail::text(" does not fit in ", std::is_signed_v<T> ? "int" : "uint", 8 * sizeof(T));
  if constexpr (integer<Scalar>) {
    throw std::overflow_error(detail::text("the integer ", value, ending));
  } else {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.*Lg", sizeof(Scalar) == 4 ? 9 : 16,
                  static_cast<long double>(value));
    throw std::overflow_error(detail::text("the float ", +digits, ending));
  }
}

/// Converts a scalar for use with elements of type T. As in NumPy, an integer type must hold its whole part.
template <class T, class Scalar>
T scalar_as(const Scalar& value) {
  if constexpr (integer<T> && integer<Scalar>) {
    if (!detail::fits<T>(value)) detail::throw_does_not_fit<T>(value);
  } else if constexpr (integer<T> && half_float<Scalar>) {
    detail::scalar_as<T>(detail::convert<float>(value));
  } else if constexpr (integer<T> && complex_number<Scalar>) {
    detail::scalar_as<T>(value.real());
  } else if constexpr (integer<T> && sizeof(T) <= 8 && std::is_floating_point_v<Scalar>) {
    constexpr auto start = static_cast<Scalar>(lowest<T>);
    constexpr Scalar end = 2 * static_cast<Scalar>((highest<T> >> 1) + 1);
    // start - 1 may round to start.
    if (!((value >= start || value > start - 1) && value < end)) detail::throw_does_not_fit<T>(value);
  }
  return detail::convert<T>(value);
}

}  // namespace fancy::detail
