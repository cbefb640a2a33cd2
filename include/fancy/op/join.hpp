// Expressions made of several: concatenate, stack, and the coordinate grids indices and ix_.
#pragma once

#include <fancy/op/take.hpp>

namespace fancy {

namespace detail {

template <class First, class... Rest>
struct promoted_all : std::type_identity<First> {};
template <class First, class Second, class... Rest>
struct promoted_all<First, Second, Rest...> : promoted_all<promoted<First, Second>, Rest...> {};

template <int Rank>
void require_joinable(const char* operation, const shape<Rank>& a, const shape<Rank>& b, int along) {
  for (int d = 0; d < Rank; ++d)
    if (d != along && a[d] != b[d])
      detail::throw_shape_error(operation, "shapes ", a, " and ", b, " differ outside axis ", along);
}

template <int Rank, class... Parts>
auto concatenate_settled(const char* operation, int along, const Parts&... parts) {
  const shape<Rank> shapes[] = {parts.shape()...};
  using element = typename promoted_all<value_of<Parts>...>::type;
  part_at<element, sizeof...(Parts)> pick{};
  shape<Rank> extents = shapes[0];
  extents[along] = 0;
  for (std::size_t k = 0; k < sizeof...(Parts); ++k) {
    detail::require_joinable(operation, shapes[0], shapes[k], along);
    pick.starts[k] = extents[along];
    extents[along] += shapes[k][along];
    detail::checked_shape(operation, extents);
  }
  return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
    const auto placed = [&](const auto& part, int64_t start) {
      return fancy::take(part, fancy::or_skip(detail::ramp_along(0, shape{extents[along]}, -start)), along);
    };
    if constexpr ((std::is_arithmetic_v<element> || half_float<element>) && sizeof(element) <= 8) {
      return fancy::map(only_part<element>{}, placed(parts, pick.starts[Ks])...);
    } else {
      return fancy::map(pick, detail::ramp_along(along, extents), placed(parts, pick.starts[Ks])...);
    }
  }(std::index_sequence_for<Parts...>{});
}

/// Usable as one item of a subscript, and in structured bindings.
template <class... Items>
struct open_mesh {
  using group_of_items = void;
  tuple<Items...> items;

  /// By reference: nvcc 13.0 crashes on a structured binding to a returned value that has a destructor.
  template <std::size_t K>
  const type_at<K, Items...>& get() const {
    return detail::part<K>(items);
  }
};

/// A rank-1 index, with its policy, as axis `Axis` of `Rank`.
template <int Rank, class Index>
auto along_axis(const Index& index, int axis) {
  if constexpr (is_qualified<Index>) {
    return detail::with_index(index, detail::along_axis<Rank>(index.index, axis));
  } else {
    static_assert(rank_of<Index> == 1 && integer<value_of<Index>>,
                  "fancy: ix_ needs integer indices of rank 1; convert a mask with fx::nonzero");
    return detail::remap(index, [axis](const shape<1>& extent) {
      axis_map<1, Rank> map;
      for (int d = 0; d < Rank; ++d) map.extents[d] = 1;
      map.connect(axis, 0, extent[0]);
      return map;
    });
  }
}

}  // namespace detail

template <detail::operand First, detail::operand... Rest>
auto concatenate(axis along, const First& first, const Rest&... rest) {
  static_assert(((Rest::rank == First::rank) && ...) && First::rank > 0,
                "fancy: concatenate needs operands of one rank, at least 1");
  const int d = detail::checked_axis("concatenate", along.value, First::rank);
  return detail::lift(
      [d](const auto&... parts) {
        return detail::concatenate_settled<First::rank>("concatenate", d, parts...);
      },
      first, rest...);
}

template <detail::operand... Parts>
auto concatenate(const Parts&... parts) {
  return fancy::concatenate(axis{0}, parts...);
}

/// Joins operands of one shape along a new axis.
template <detail::operand First, detail::operand... Rest>
auto stack(axis along, const First& first, const Rest&... rest) {
  static_assert(((Rest::rank == First::rank) && ...), "fancy: stack needs operands of one rank");
  const int d = detail::checked_axis("stack", along.value, First::rank + 1);
  return detail::lift(
      [d](const auto&... parts) {
        return detail::concatenate_settled<First::rank + 1>("stack", d, fancy::expand_dims(parts, d)...);
      },
      first, rest...);
}

template <detail::operand... Parts>
auto stack(const Parts&... parts) {
  return fancy::stack(axis{0}, parts...);
}

/// NumPy's indices: `indices(h, w)(0)` holds each element's row, and `indices(h, w)(1)` its column.
template <class I = std::int64_t, int Rank>
auto indices(const shape<Rank>& extents) {
  return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
    const shape<Rank + 1> all = detail::checked_shape("indices", shape<Rank + 1>(Rank, extents[Axes]...));
    (detail::scalar_as<I>(detail::max_of<std::int64_t>(extents[Axes] - 1, 0)), ...);
    return fancy::map(detail::part_at<I, Rank>{{}, {Axes...}}, detail::ramp_along(0, all),
                      detail::ramp_along(Axes + 1, all)...);
  }(std::make_index_sequence<Rank>{});
}

template <class I = std::int64_t, detail::integer... Extents>
auto indices(Extents... extents) {
  return fancy::indices<I>(shape<sizeof...(Extents)>(extents...));
}

/// The outer product of rank-1 indices: `x(ix_(rows, columns))`, or `auto [r, c] = ix_(rows, columns)`.
template <class... Indices>
auto ix_(const Indices&... each) {
  return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
    const auto items = detail::tuple_of(detail::along_axis<sizeof...(Indices)>(each, Axes)...);
    return detail::open_mesh<decltype(detail::along_axis<sizeof...(Indices)>(each, 0))...>{items};
  }(std::index_sequence_for<Indices...>{});
}

}  // namespace fancy

template <class... Items>
struct std::tuple_size<fancy::detail::open_mesh<Items...>>
    : std::integral_constant<std::size_t, sizeof...(Items)> {};
template <std::size_t K, class... Items>
struct std::tuple_element<K, fancy::detail::open_mesh<Items...>>
    : std::type_identity<const fancy::detail::type_at<K, Items...>> {};
