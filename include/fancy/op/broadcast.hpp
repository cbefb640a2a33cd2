// Several operands given one shape: broadcast_shapes, broadcast_arrays and meshgrid.
#pragma once

#include <fancy/op/join.hpp>

namespace fancy {

/// Whether meshgrid's first operand varies along the columns and its second along the rows, or each along the
/// axis of its own position.
enum class mesh_indexing : std::uint8_t { xy, ij };

namespace detail {

template <class T>
shape<rank_of<T>> shape_or_scalar(const T& x) {
  if constexpr (operand<T>) {
    return x.shape();
  } else {
    return {};
  }
}

template <class... Parts>
auto broadcast_together(const char* operation, const Parts&... parts) {
  const auto common = detail::broadcast_shapes(operation, detail::shape_or_scalar(parts)...);
  return open_mesh<decltype(fancy::broadcast_to(parts, common))...>{
      detail::tuple_of(fancy::broadcast_to(parts, common)...)};
}

/// The operand's elements in row-major order, as the only long axis of `Rank`.
template <int Rank, class E>
auto grid_line(const E& source, int along) {
  return detail::remap(fancy::ravel(source), [along](const shape<1>& extent) {
    axis_map<1, Rank> map;
    for (int d = 0; d < Rank; ++d) map.extents[d] = 1;
    map.connect(along, 0, extent[0]);
    return map;
  });
}

}  // namespace detail

template <detail::integer_container... Lists>
auto broadcast_shapes(const Lists&... shapes) {
  return detail::broadcast_shapes("broadcast_shapes", detail::as_shape(shapes)...);
}

template <std::size_t... Ranks>
  requires(sizeof...(Ranks) > 0)
auto broadcast_shapes(const detail::braced_integer (&... shapes)[Ranks]) {
  return detail::broadcast_shapes("broadcast_shapes", detail::as_shape(shapes)...);
}

/// Each operand or scalar in the common shape, read-only: `auto [p, q] = broadcast_arrays(a, b)`.
template <class First, class... Rest>
auto broadcast_arrays(const First& first, const Rest&... rest) {
  return detail::broadcast_together("broadcast_arrays", first, rest...);
}

/// A read-only grid of each operand's values, with one axis for each operand: `auto [x, y] = meshgrid(a, b)`.
template <detail::operand... Lines>
auto meshgrid(mesh_indexing order, const Lines&... lines) {
  constexpr int rank = sizeof...(Lines);
  static_assert(rank >= 1 && rank <= max_rank, "fancy: meshgrid needs between 1 and 8 operands");
  const bool swapped = order == mesh_indexing::xy && rank > 1;
  return [&]<int... Ks>(std::integer_sequence<int, Ks...>) {
    return detail::broadcast_together("meshgrid",
                                      detail::grid_line<rank>(lines, swapped && Ks < 2 ? 1 - Ks : Ks)...);
  }(std::make_integer_sequence<int, rank>{});
}

template <detail::operand... Lines>
auto meshgrid(const Lines&... lines) {
  return fancy::meshgrid(mesh_indexing::xy, lines...);
}

}  // namespace fancy
