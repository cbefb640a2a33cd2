// The array API standard's spellings of joins and permutations.
#pragma once

#include <fancy/op/axes.hpp>
#include <fancy/op/join.hpp>

namespace fancy {

template <detail::operand... Parts>
auto concat(axis along, const Parts&... parts) {
  return fancy::concatenate(along, parts...);
}

template <detail::operand... Parts>
auto concat(const Parts&... parts) {
  return fancy::concatenate(parts...);
}

/// Result axis d is source axis `axes[d]`.
template <detail::operand E, detail::integer... Axes>
auto permute_dims(const E& source, Axes... axes) {
  static_assert(sizeof...(Axes) == E::rank, "fancy: permute_dims needs every axis");
  const detail::per_axis<sizeof...(Axes)> order(axes...);
  return detail::permute("permute_dims", source, [&](int d) { return order[d]; });
}

/// Swaps the last two axes.
template <detail::operand E>
auto matrix_transpose(const E& source) {
  static_assert(E::rank >= 2, "fancy: matrix_transpose needs at least two axes");
  return fancy::swapaxes(source, -2, -1);
}

/// Several axes at once: `moveaxis(x, {0, 1}, {-1, -2})`. The others keep their order.
template <detail::operand E, class From = detail::short_list, class To = detail::short_list>
  requires(!std::is_convertible_v<const From&, detail::one_axis> &&
           !std::is_convertible_v<const To&, detail::one_axis>)
auto moveaxis(const E& source, const From& from_list, const To& to_list) {
  const detail::short_list from_axes(from_list), to_axes(to_list);
  if (from_axes.size != to_axes.size)
    detail::throw_shape_error("moveaxis", from_axes.size, " axes cannot be moved to ", to_axes.size,
                              " places");
  detail::axis_set<E::rank> moved("moveaxis"), filled("moveaxis");
  detail::per_axis<E::rank> order;
  for (int k = 0; k < from_axes.size; ++k) {
    const int from = moved.add("moveaxis", from_axes.values[k]);
    order[filled.add("moveaxis", to_axes.values[k])] = from;
  }
  for (int from = 0, to = 0; from < E::rank; ++from) {
    if (moved.named[from]) continue;
    while (filled.named[to]) ++to;
    order[to++] = from;
  }
  return detail::permute("moveaxis", source, [&](int d) { return order[d]; });
}

}  // namespace fancy
