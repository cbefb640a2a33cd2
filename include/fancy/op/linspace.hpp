// Evenly spaced values between two ends, rounded as NumPy rounds them.
#pragma once

#include <fancy/op/generators.hpp>
#include <fancy/op/math.hpp>

namespace fancy {

/// Whether linspace's last value is its `stop`.
struct endpoint {
  bool value;

  explicit endpoint(bool included) : value(included) {}
};

namespace detail {

template <class Real>
evenly_spaced<Real> spacing_of(Real start, Real stop, int64_t count, bool has_stop) {
  const volatile Real minus_zero = -Real{0};  // hidden from the optimiser, which would drop its sum
  const int64_t intervals = detail::max_of<int64_t>(has_stop ? count - 1 : count, 1);
  const Real step = (stop - start) / static_cast<Real>(intervals);
  return {{},
          has_stop && count > 1 ? count - 1 : -1,
          step == 0 ? intervals : 0,
          start,
          stop,
          step == 0 ? stop - start : step,
          minus_zero};
}

}  // namespace detail

/// NumPy's linspace. It computes in the ends' own float type, or in double for integers, and then converts to
/// T if that is given. An integer T rounds down.
template <class T = void, detail::weak_scalar Start, detail::weak_scalar Stop, detail::integer Count>
auto linspace(Start start, Stop stop, Count count, endpoint has_stop = endpoint{true}) {
  using common = std::common_type_t<Start, Stop>;
  using computed = std::conditional_t<std::is_integral_v<common>, double, common>;
  const std::int64_t n = detail::as_int64(count);
  if (n < 0) detail::throw_shape_error("linspace", "the number of values, ", n, ", is negative");
  const auto positions = detail::ramp_along(0, detail::checked_shape("linspace", shape{n}));
  const auto spacing =
      detail::spacing_of(static_cast<computed>(start), static_cast<computed>(stop), n, has_stop.value);
  const auto values = fancy::map(spacing, positions);
  if constexpr (std::is_void_v<T>) {
    return values;
  } else if constexpr (detail::integer<T>) {
    if (n > 0)
      for (const computed end : {spacing(0), spacing(n - 1)}) detail::scalar_as<T>(::floor(end));
    return fancy::astype<T>(fancy::floor(values));
  } else {
    return fancy::astype<T>(values);
  }
}

}  // namespace fancy
