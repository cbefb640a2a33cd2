// Rearrangements that only rewrite steps: a view stays a view, and an expression gains no node.
#pragma once

#include <fancy/op/elementwise.hpp>
#include <fancy/view/array.hpp>
#include <fancy/view/deferred.hpp>

namespace fancy {

/// An axis by name, as in `axis=1`.
struct axis {
  std::int64_t value;

  template <detail::integer I>
  explicit axis(I number) : value(detail::as_int64(number)) {}
};

namespace detail {

/// An axis by its number, or as an fx::axis.
struct one_axis : exact_int64 {
  one_axis() = default;
  template <class I>
    requires std::is_convertible_v<I, int64_t>
  one_axis(const I& number) : exact_int64(number) {}
  one_axis(axis named) : exact_int64(named.value) {}
};

template <class E>
auto read_only(const E& e) {
  if constexpr (requires { typename operand_traits<E>::read_only_type; }) {
    return typename operand_traits<E>::read_only_type(e);
  } else if constexpr (requires { requires !writable<typename E::node_type>; }) {
    return e;
  } else {
    return fancy::astype<typename E::value_type>(e);
  }
}

/// Which of `Rank` axes a list names. No axis may be named twice.
template <int Rank>
struct axis_set {
  bool named[storage_for<Rank>] = {};

  template <class... Axes>
  explicit axis_set([[maybe_unused]] const char* operation, Axes... axes) {
    (add(operation, detail::as_int64(axes)), ...);
  }

  int add(const char* operation, int64_t axis) {
    const int d = checked_axis(operation, axis, Rank);
    if (std::exchange(named[d], true)) throw_shape_error(operation, "axis ", d, " is repeated");
    return d;
  }
};

/// The map that keeps the first `From` axes as they are.
template <int To, int From>
axis_map<From, To> identity_map(const shape<From>& extents) {
  axis_map<From, To> map;
  for (int d = 0; d < From; ++d) map.connect(d, d, extents[d]);
  return map;
}

/// Result axis d is source axis `source_of(d)`.
template <class E, class SourceOf>
auto permute(const char* operation, const E& source, const SourceOf& source_of) {
  per_axis<E::rank> order;
  axis_set<E::rank> seen(operation);
  for (int d = 0; d < E::rank; ++d) order[d] = seen.add(operation, source_of(d));
  return detail::remap(source, [order](const shape<E::rank>& extents) {
    axis_map<E::rank, E::rank> map;
    for (int d = 0; d < E::rank; ++d) map.connect(d, static_cast<int>(order[d]), extents[order[d]]);
    return map;
  });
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
  const detail::per_axis<sizeof...(Axes)> order(axes...);
  return detail::permute("transpose", source,
                         [&](int d) -> std::int64_t { return order.rank == 0 ? E::rank - 1 - d : order[d]; });
}

template <detail::operand E>
auto swapaxes(const E& source, detail::one_axis axis1, detail::one_axis axis2) {
  const int a = detail::checked_axis("swapaxes", axis1, E::rank);
  const int b = detail::checked_axis("swapaxes", axis2, E::rank);
  return detail::permute("swapaxes", source, [=](int d) { return d == a ? b : d == b ? a : d; });
}

template <detail::operand E>
auto moveaxis(const E& source, detail::one_axis from_axis, detail::one_axis to_axis) {
  const int from = detail::checked_axis("moveaxis", from_axis, E::rank);
  const int to = detail::checked_axis("moveaxis", to_axis, E::rank);
  return detail::permute("moveaxis", source, [=](int d) {
    const int among_others = d - (d > to);
    return d == to ? from : among_others + (among_others >= from);
  });
}

/// Reverses the axes in braces or in a container.
template <detail::operand E>
auto flip(const E& source, const detail::short_list& axes) {
  detail::axis_set<E::rank> flipped("flip");
  for (int k = 0; k < axes.size; ++k) flipped.add("flip", axes.values[k]);
  return detail::remap(source, [flipped](const shape<E::rank>& extents) {
    auto map = detail::identity_map<E::rank>(extents);
    for (int d = 0; d < E::rank; ++d) {
      if (!flipped.named[d] || extents[d] == 0) continue;
      map.start[d] = extents[d] - 1;
      map.connect(d, d, extents[d], -1);
    }
    return map;
  });
}

/// Reverses the axes given, or all of them.
template <detail::operand E, detail::integer... Axes>
auto flip(const E& source, Axes... axes) {
  detail::short_list named(axes...);
  for (; sizeof...(Axes) == 0 && named.size < E::rank; ++named.size) named.values[named.size] = named.size;
  return fancy::flip(source, named);
}

/// Removes axes of one element. They must be named, since the result's rank is part of its type.
template <detail::operand E, detail::integer... Axes>
auto squeeze(const E& source, Axes... axes) {
  static_assert(sizeof...(Axes) > 0, "fancy: squeeze must be given its axes");
  return detail::remap(source, [removed = detail::axis_set<E::rank>("squeeze", axes...)](
                                   const shape<E::rank>& extents) {
    detail::axis_map<E::rank, E::rank - static_cast<int>(sizeof...(Axes))> map;
    for (int d = 0, to = 0; d < E::rank; ++d) {
      if (!removed.named[d]) {
        map.connect(to++, d, extents[d]);
      } else if (extents[d] != 1) {
        detail::throw_shape_error("squeeze", "axis ", d, " of shape ", extents, " does not have one element");
      }
    }
    return map;
  });
}

/// Inserts axes of one element, at positions counted in the result.
template <detail::operand E, detail::integer... Axes>
auto expand_dims(const E& source, Axes... axes) {
  constexpr int rank = E::rank + static_cast<int>(sizeof...(Axes));
  return detail::remap(
      source, [added = detail::axis_set<rank>("expand_dims", axes...)](const shape<E::rank>& extents) {
        detail::axis_map<E::rank, rank> map;
        for (int d = 0, from = 0; d < rank; ++d) {
          map.extents[d] = 1;
          if (added.named[d]) continue;
          map.connect(d, from, extents[from]);
          ++from;
        }
        return map;
      });
}

/// The diagonal becomes the last axis. Unlike NumPy's, it can be written.
template <detail::operand E>
auto diagonal(const E& source, detail::exact_int64 offset = 0, detail::one_axis axis1 = 0,
              detail::one_axis axis2 = 1) {
  static_assert(E::rank >= 2, "fancy: diagonal needs at least two axes");
  detail::axis_set<E::rank> crossed("diagonal");
  const int rows = crossed.add("diagonal", axis1);
  const int columns = crossed.add("diagonal", axis2);
  return detail::remap(source, [=](const shape<E::rank>& extents) {
    detail::axis_map<E::rank, E::rank - 1> map;
    int to = 0;
    for (int d = 0; d < E::rank; ++d)
      if (!crossed.named[d]) map.connect(to++, d, extents[d]);
    if (offset > -extents[rows] && offset < extents[columns]) {
      map.start[offset < 0 ? rows : columns] = detail::magnitude(offset);
      const auto length =
          detail::min_of(extents[rows] - map.start[rows], extents[columns] - map.start[columns]);
      map.connect(to, rows, length);
      map.connect(to, columns, length);
    }
    return map;
  });
}

/// Read-only, as in NumPy.
template <class E, int Rank>
auto broadcast_to(const E& source, const shape<Rank>& extents) {
  static_assert(detail::rank_of<E> <= Rank, "fancy: broadcast_to cannot lower the rank");
  if constexpr (!detail::operand<E>) {
    return fancy::broadcast_to(fancy::scalar(source), extents);
  } else {
    return detail::read_only(detail::remap(source, [extents](const shape<E::rank>& from) {
      if (!detail::broadcasts_to(from, detail::checked_shape("broadcast_to", extents)))
        detail::throw_shape_error("broadcast_to", "shape ", from, " cannot be broadcast to ", extents);
      return detail::broadcast_map(from, extents);
    }));
  }
}

template <class E, detail::integer... Extents>
auto broadcast_to(const E& source, Extents... extents) {
  return fancy::broadcast_to(source, shape<sizeof...(Extents)>(extents...));
}

/// Every window of shape `window` along `axes`; the window's own axes come last. Read-only, as in NumPy.
template <detail::operand E, int Count>
auto sliding_window_view(const E& source, const shape<Count>& window,
                         const std::type_identity_t<detail::per_axis<Count>>& axes) {
  return detail::read_only(detail::remap(source, [=](const shape<E::rank>& extents) {
    const char* operation = "sliding_window_view";
    auto map = detail::identity_map<E::rank + Count>(extents);
    for (int k = 0; k < Count; ++k) {
      const int d = detail::checked_axis(operation, axes[k], E::rank);
      if (window[k] < 0 || window[k] > map.extents[d])
        detail::throw_shape_error(operation, "a window of shape ", window, " does not fit in shape ",
                                  extents);
      map.extents[d] -= window[k] - 1;
      map.connect(E::rank + k, d, window[k]);
    }
    detail::checked_shape(operation, map.extents);
    return map;
  }));
}

template <detail::operand E, int Count>
auto sliding_window_view(const E& source, const shape<Count>& window) {
  static_assert(Count == E::rank,
                "fancy: sliding_window_view needs a window extent for every axis, or the axes");
  coordinates<Count> axes;
  for (int d = 0; d < Count; ++d) axes[d] = d;
  return fancy::sliding_window_view(source, window, axes);
}

template <detail::operand E>
auto sliding_window_view(const E& source, detail::exact_int64 window) {
  return fancy::sliding_window_view(source, shape{std::int64_t{window}});
}

template <detail::operand E>
auto sliding_window_view(const E& source, detail::exact_int64 window, detail::one_axis axis) {
  return fancy::sliding_window_view(source, shape{std::int64_t{window}}, {std::int64_t{axis}});
}

}  // namespace fancy
