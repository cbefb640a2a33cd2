// Rearrangements that compute their indices: roll, repeat, tile and pad.
#pragma once

#include <fancy/op/operators.hpp>
#include <fancy/op/take.hpp>

namespace fancy {

/// The elements to add at the two ends of an axis.
struct pad_width {
  std::int64_t before = 0, after = 0;

  pad_width() = default;
  template <detail::integer A, detail::integer B>
  pad_width(A at_start, B at_end) : before(detail::as_int64(at_start)), after(detail::as_int64(at_end)) {}
  template <class A, class B>
  pad_width(const std::pair<A, B>& both) : pad_width(both.first, both.second) {}
  template <detail::integer_container List>
  pad_width(const List& both) : pad_width(detail::as_shape<2>(both)[0], detail::as_shape<2>(both)[1]) {
    static_assert(detail::fixed_length<List> < 0 || detail::fixed_length<List> == 2,
                  "fancy: a width is two integers, before and after");
  }
};

namespace detail {

/// An axis that is not extended keeps its step, and with it its vector accesses.
template <class E, class Scalar>
auto extend_settled(const char* operation, const E& source, const pad_width* widths, pad_mode mode,
                    const Scalar& fill) {
  auto map = detail::identity_map<E::rank>(source.shape());
  const auto is_extended = [&](int d) { return widths[d].before != 0 || widths[d].after != 0; };
  for (int d = 0; d < E::rank; ++d) {
    if (!is_extended(d)) continue;
    if (source.extent(d) == 0 && mode != pad_mode::constant)
      throw_shape_error(operation, "axis ", d, " is empty, so only a constant can extend it");
    if (widths[d].before > size_limit / 2 || widths[d].after > size_limit / 2)
      throw_shape_error(operation, "the result's size overflows 62 bits");
    map.connect(d, d, source.extent(d) + widths[d].before + widths[d].after, 0);
  }
  return detail::read_only(detail::gather_every_axis(source, map, [&](int d) {
    const auto positions = is_extended(d) ? detail::ramp_along(d, map.extents, -widths[d].before)
                                          : detail::ramp<int64_t>(map.extents, 0, {});
    const extended_position to_source(mode, is_extended(d) ? source.extent(d) : 1);
    return bound_index{fancy::or_fill(fancy::map(to_source, positions), fill), d, E::rank, !is_extended(d)};
  }));
}

inline int64_t checked_product(const char* operation, int64_t extent, int64_t times) {
  if (times < 0) throw_shape_error(operation, "cannot repeat ", times, " times");
  return element_count(checked_shape(operation, shape{extent, times}));
}

template <int Rank, class E>
auto with_leading_axes(const E& source) {
  if constexpr (E::rank < Rank) {
    return detail::with_leading_axes<Rank>(fancy::expand_dims(source, 0));
  } else {
    return source;
  }
}

}  // namespace detail

/// Moves each element `shift` places along an axis, round the end. It is a target if the source is.
template <detail::operand E>
auto roll(const E& source, detail::exact_int64 shift, detail::one_axis axis) {
  const int along = detail::checked_axis("roll", axis, E::rank);
  return detail::lift(
      [=](const auto& x) {
        const std::int64_t extent = x.extent(along);
        const std::int64_t start = -modulus{}(std::int64_t{shift}, extent);
        return fancy::take(x, assume_unique(arange(start, start + extent)), along);
      },
      source);
}

/// With no axis, the elements move in row-major order.
template <detail::operand E>
auto roll(const E& source, detail::exact_int64 shift) {
  return detail::lift(
      [shift](const auto& x) { return fancy::reshape(fancy::roll(fancy::ravel(x), shift, 0), x.shape()); },
      source);
}

namespace detail {

template <std::size_t Count, class E, class Shift, class Axis>
auto roll_each(const E& source, const Shift* shifts, const Axis* axes) {
  if constexpr (Count == 0) {
    return source;
  } else {
    return detail::roll_each<Count - 1>(fancy::roll(source, *shifts, *axes), shifts + 1, axes + 1);
  }
}

}  // namespace detail

/// Along several axes: `roll(x, {1, -2}, {0, 1})`.
template <detail::operand E, std::size_t Count>
auto roll(const E& source, const detail::exact_int64 (&shifts)[Count],
          const detail::exact_int64 (&axes)[Count]) {
  return detail::roll_each<Count>(source, shifts, axes);
}

/// The same where either list is a named array.
template <detail::operand E, std::size_t Count, class Shift = detail::exact_int64,
          class Axis = detail::exact_int64>
  requires(detail::integer<Shift> || detail::integer<Axis>)
auto roll(const E& source, const Shift (&shifts)[Count], const Axis (&axes)[Count]) {
  return detail::roll_each<Count>(source, shifts, axes);
}

/// The same where either is a container, or one shift is for several axes.
template <detail::operand E, class Shifts = detail::short_list, class Axes = detail::short_list>
  requires(detail::integer_container<Shifts> || detail::integer_container<Axes> ||
           (detail::integer<Shifts> && std::is_same_v<Axes, detail::short_list>))
auto roll(const E& source, const Shifts& shift_list, const Axes& axis_list) {
  const detail::short_list shifts(shift_list), axes(axis_list);
  if (shifts.size != axes.size && shifts.size != 1 && axes.size != 1)
    detail::throw_shape_error("roll", shifts.size, " shifts cannot be paired with ", axes.size, " axes");
  const int count = shifts.size == 1 ? axes.size : shifts.size;
  for (int k = 0; k < axes.size; ++k) detail::checked_axis("roll", axes.values[k], E::rank);
  return detail::lift(
      [=](const auto& x) {
        std::int64_t totals[max_rank] = {};
        for (int k = 0; k < count; ++k) {
          const int d = detail::checked_axis("roll", axes.values[k % axes.size], E::rank);
          totals[d] =
              modulus{}(totals[d] + modulus{}(shifts.values[k % shifts.size], x.extent(d)), x.extent(d));
        }
        constexpr int every_axis[max_rank] = {0, 1, 2, 3, 4, 5, 6, 7};
        return detail::roll_each<E::rank>(x, totals, every_axis);
      },
      source);
}

/// Each element `times` times along an axis.
template <detail::operand E>
auto repeat(const E& source, detail::exact_int64 repeats, detail::one_axis axis) {
  const std::int64_t times = repeats;
  const int along = detail::checked_axis("repeat", axis, E::rank);
  return detail::read_only(detail::lift(
      [=](const auto& x) {
        return fancy::take(
            x,
            fancy::unchecked(fancy::arange(detail::checked_product("repeat", x.extent(along), times)) /
                             times),
            along);
      },
      source));
}

template <detail::operand E>
auto repeat(const E& source, detail::exact_int64 times) {
  return fancy::repeat(fancy::ravel(source), times, 0);
}

/// The whole source `times[d]` times along each of the last axes, with axes added in front as needed.
template <detail::operand E, int Count>
auto tile(const E& source, const shape<Count>& times) {
  constexpr int rank = detail::largest(E::rank, Count);
  return detail::lift(
      [=](const auto& x) {
        pad_width widths[rank];
        for (int k = 0, d = rank - Count; k < Count; ++k, ++d)
          widths[d].after = detail::checked_product("tile", x.extent(d), times[k]) - x.extent(d);
        return detail::extend_settled("tile", x, widths, pad_mode::wrap,
                                      detail::zero<typename E::value_type>());
      },
      detail::with_leading_axes<rank>(source));
}

template <detail::operand E, detail::integer... Times>
auto tile(const E& source, Times... times) {
  return fancy::tile(source, shape<sizeof...(Times)>(times...));
}

/// NumPy's pad, with a width for each axis or one for all: `pad(x, {{1, 1}, {0, 2}}, fx::pad_mode::edge)`.
/// `fill` is the value under pad_mode::constant.
template <detail::operand E, std::size_t Count, class Scalar = typename E::value_type>
auto pad(const E& source, const pad_width (&widths)[Count], pad_mode mode = pad_mode::constant,
         const Scalar& fill = detail::zero<Scalar>()) {
  static_assert(E::rank > 0 && (Count == 1 || Count == E::rank),
                "fancy: pad needs one width for all axes, or one for each");
  struct {
    pad_width each[E::rank];
  } all;
  for (int d = 0; d < E::rank; ++d) {
    all.each[d] = widths[Count == 1 ? 0 : d];
    if (all.each[d].before < 0 || all.each[d].after < 0)
      detail::throw_shape_error("pad", "the width on axis ", d, " is negative");
  }
  return detail::lift([=](const auto& x) { return detail::extend_settled("pad", x, all.each, mode, fill); },
                      source);
}

/// A container with a width for each axis, or with one for all.
template <detail::operand E, class Widths, class Scalar = typename E::value_type>
  requires(std::is_convertible_v<detail::content_of<Widths>, pad_width> && !std::is_array_v<Widths>)
auto pad(const E& source, const Widths& list, pad_mode mode = pad_mode::constant,
         const Scalar& fill = detail::zero<Scalar>()) {
  if (list.size() != 1 && list.size() != E::rank)
    detail::throw_shape_error("pad", list.size(), " widths are neither one, nor one for each of ", E::rank,
                              " axes");
  pad_width widths[E::rank];
  auto next = list.begin();
  for (pad_width& each : widths) each = list.size() == 1 ? *next : *next++;
  return fancy::pad(source, widths, mode, fill);
}

template <detail::operand E, class Width, class Scalar = typename E::value_type>
  requires std::is_convertible_v<const Width&, pad_width>
auto pad(const E& source, const Width& width, pad_mode mode = pad_mode::constant,
         const Scalar& fill = detail::zero<Scalar>()) {
  const pad_width widths[] = {width};
  return fancy::pad(source, widths, mode, fill);
}

template <detail::operand E, class Scalar = typename E::value_type>
auto pad(const E& source, const detail::braced_integer (&width)[2], pad_mode mode = pad_mode::constant,
         const Scalar& fill = detail::zero<Scalar>()) {
  return fancy::pad(source, pad_width(width[0].value, width[1].value), mode, fill);
}

template <detail::operand E, detail::integer I, class Scalar = typename E::value_type>
auto pad(const E& source, I width, pad_mode mode = pad_mode::constant,
         const Scalar& fill = detail::zero<Scalar>()) {
  return fancy::pad(source, pad_width(width, width), mode, fill);
}

}  // namespace fancy
