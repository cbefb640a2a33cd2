// Expressions with no memory behind them.
#pragma once

#include <initializer_list>

#include <fancy/node/position_functions.hpp>
#include <fancy/op/elementwise.hpp>

namespace fancy {
namespace detail {

/// The values `start + sum(step[d] * coordinate[d])`.
template <class T, int Rank>
expression<iota<T>, Rank, 0> ramp(const shape<Rank>& extents, int64_t start, const strides<Rank>& step) {
  return {{{start}, extents, {{0, step}}}, {}};
}

/// The values `start + coordinate[axis]`.
template <int Rank>
auto ramp_along(int axis, const shape<Rank>& extents, int64_t start = 0) {
  strides<Rank> step;
  step[axis] = 1;
  return detail::ramp<int64_t>(extents, start, step);
}

template <class Requested, class Default>
using or_default = std::conditional_t<std::is_void_v<Requested>, Default, Requested>;

[[noreturn]] inline void refuse_range_length() {
  throw_shape_error("arange", "the length overflows 62 bits");
}

/// The arguments are any 64-bit integers, so their differences need more bits.
template <class T>
auto integer_range(__int128_t start, __int128_t stop, __int128_t step) {
  const __int128_t span = step > 0 ? stop - start : start - stop;
  const __int128_t count = span > 0 ? (span - 1) / (step > 0 ? step : -step) + 1 : 0;
  if (count > size_limit) refuse_range_length();
  using whole = std::conditional_t<integer<T>, T, int64_t>;
  for (const __int128_t end : {start, start + (count - 1) * step}) {
    if (count > 0 && end < 0) detail::scalar_as<whole>(static_cast<int64_t>(end));
    if (count > 0 && end >= 0) detail::scalar_as<whole>(static_cast<uint64_t>(end));
  }
  const expression<iota<whole>, 1, 0> values{
      {{static_cast<int64_t>(start), static_cast<uint64_t>(step)}, {static_cast<int64_t>(count)}, {{0, {1}}}},
      {}};
  if constexpr (integer<T>) {
    return values;
  } else {
    return fancy::astype<T>(values);
  }
}

/// As in NumPy, the length and the second value are computed in the arguments' own type, and the values step
/// by the difference of the first two.
template <class T, class Real>
auto real_range(Real start, Real stop, Real step) {
  const Real steps = (stop - start) / step;
  if (detail::is_nan(steps)) throw_shape_error("arange", "the length is not a number");
  if (steps >= static_cast<Real>(size_limit)) refuse_range_length();
  // A quotient that underflows still leaves the first value.
  const bool has_first = step > 0 ? start < stop : start > stop;
  const int64_t count = has_first ? detail::max_of<int64_t>(static_cast<int64_t>(::ceil(steps)), 1) : 0;
  const auto first = static_cast<double>(start);
  const double by = static_cast<double>(static_cast<Real>(start + step)) - first;
  if (count > 0) detail::scalar_as<T>(first);
  if (count > 1) detail::scalar_as<T>(first + static_cast<double>(count - 1) * by);
  return fancy::map(scaled<T>{{}, first, by}, detail::ramp<int64_t, 1>({count}, 0, {1}));
}

}  // namespace detail

/// NumPy's arange. Integer arguments give int64 unless T is given; float arguments give their own type.
template <class T = void, detail::weak_scalar Start, detail::weak_scalar Stop, detail::weak_scalar Step = int>
auto arange(Start start, Stop stop, Step step = 1) {
  using common = std::common_type_t<Start, Stop, Step>;
  if (step == 0) detail::throw_shape_error("arange", "the step is zero");
  if constexpr (std::is_integral_v<common>) {
    return detail::integer_range<detail::or_default<T, std::int64_t>>(start, stop, step);
  } else {
    return detail::real_range<detail::or_default<T, common>, common>(start, stop, step);
  }
}

template <class T = void, detail::weak_scalar Stop>
auto arange(Stop stop) {
  return fancy::arange<T>(0, stop);
}

/// `value` at every position. The element type is the value's unless T is given.
template <class T = void, int Rank, class Scalar>
auto full(const shape<Rank>& extents, const Scalar& value) {
  return detail::remap_settled(fancy::scalar(detail::scalar_as<detail::or_default<T, Scalar>>(value)),
                               detail::axis_map<0, Rank>{detail::checked_shape("full", extents)});
}

template <class T = void, detail::integer I, class Scalar>
auto full(I extent, const Scalar& value) {
  return fancy::full<T>(shape{extent}, value);
}

/// Each element's own row-major position.
template <class I = std::int64_t, int Rank>
auto linear_index(const shape<Rank>& extents) {
  static_assert(detail::integer<I>, "fancy: linear_index needs an integer type");
  detail::scalar_as<I>(detail::max_of<std::int64_t>(
      detail::element_count(detail::checked_shape("linear_index", extents)) - 1, 0));
  return detail::ramp<I>(extents, 0, detail::row_major(extents));
}

template <class I = std::int64_t, detail::integer... Extents>
auto linear_index(Extents... extents) {
  return fancy::linear_index<I>(shape<sizeof...(Extents)>(extents...));
}

/// A rank-1 expression of the arguments, held by value, so it is valid in either space.
template <class... Values>
auto list(const Values&... values) {
  constexpr int count = sizeof...(Values);
  const auto positions = detail::ramp<int, 1>({count}, 0, {1});
  if constexpr (count == 0) {
    return map(detail::listed<std::int64_t, 0>{}, positions);
  } else {
    // C++ would make a negative int unsigned beside a size_t.
    constexpr bool mixed_signs = (detail::integer<Values> && ...) && (std::is_signed_v<Values> || ...) &&
                                 (std::is_unsigned_v<Values> || ...);
    using element = std::conditional_t<mixed_signs, std::int64_t, std::common_type_t<Values...>>;
    return fancy::map(detail::listed<element, count>{{detail::scalar_as<element>(values)...}}, positions);
  }
}

}  // namespace fancy
