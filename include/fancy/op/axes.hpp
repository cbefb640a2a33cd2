// Rearrangements that only rewrite steps: a view stays a view, and an expression gains no node.
#pragma once

#include <fancy/op/elementwise.hpp>
#include <fancy/view/array.hpp>

namespace fancy {
namespace detail {

template <class T, int Rank, class Space>
view<const T, Rank, Space> read_only(const view<T, Rank, Space>& x) {
  return x;
}
template <class T, int Rank, class Space>
array<const T, Rank, Space> read_only(const array<T, Rank, Space>& x) {
  return x;
}
template <class Node, int Rank, int Owners>
auto read_only(const expression<Node, Rank, Owners>& e) {
  if constexpr (Node::writable) {
    return astype<typename Node::value_type>(e);
  } else {
    return e;
  }
}

/// Which of `Rank` axes a list names. No axis may be named twice.
template <int Rank>
struct axis_set {
  bool named[storage_for<Rank>] = {};

  int add(const char* operation, int64_t axis) {
    const int d = checked_axis(operation, axis, Rank);
    if (std::exchange(named[d], true)) throw_shape_error(operation, "axis ", d, " is repeated");
    return d;
  }
};

template <class E, int Rank>
auto permute(const char* operation, const E& source, const per_axis<Rank>& order) {
  const auto extents = source.shape();
  axis_map<Rank, Rank> map;
  axis_set<Rank> seen;
  for (int d = 0; d < Rank; ++d) {
    const int from = seen.add(operation, order[d]);
    map.connect(d, from, extents[from]);
  }
  return remap(source, map);
}

/// Whether `source` broadcasts to `target`, after surplus leading axes of one element are dropped.
template <int From, int To>
bool broadcasts_to(const shape<From>& source, const shape<To>& target) {
  for (int d = 0; d < From; ++d)
    if (source[d] != 1 && (d < From - To || source[d] != target[To - From + d])) return false;
  return true;
}

}  // namespace detail

/// Result axis d is source axis `axes[d]`. With no axes, their order is reversed.
template <detail::operand E, detail::integer... Axes>
auto transpose(const E& source, Axes... axes) {
  static_assert(sizeof...(Axes) == 0 || sizeof...(Axes) == E::rank,
                "fancy: transpose needs every axis, or none");
  if constexpr (sizeof...(Axes) == E::rank) {
    return detail::permute("transpose", source, detail::per_axis<E::rank>(axes...));
  } else {
    detail::per_axis<E::rank> reversed;
    for (int d = 0; d < E::rank; ++d) reversed[d] = E::rank - 1 - d;
    return detail::permute("transpose", source, reversed);
  }
}

/// Read-only, as in NumPy.
template <class E, int Rank>
auto broadcast_to(const E& source, const shape<Rank>& extents) {
  static_assert(detail::rank_of<E> <= Rank, "fancy: broadcast_to cannot lower the rank");
  const auto from = detail::lower(source).shape();
  if (!detail::broadcasts_to(from, detail::checked_shape("broadcast_to", extents)))
    detail::throw_shape_error("broadcast_to", "shape ", from, " cannot be broadcast to ", extents);
  return detail::read_only(detail::remap(source, detail::broadcast_map(from, extents)));
}

template <class E, detail::integer... Extents>
auto broadcast_to(const E& source, Extents... extents) {
  return broadcast_to(source, shape<sizeof...(Extents)>(extents...));
}

}  // namespace fancy
