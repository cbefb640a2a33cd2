// `e(items...)`.
#pragma once

#include <fancy/view/expression.hpp>
#include <fancy/view/gather.hpp>
#include <fancy/view/items.hpp>
#include <fancy/view/masked.hpp>

namespace fancy {
namespace detail {

template <class E, int From, int To, class... Indices>
auto gather_block(const E& source, axis_map<From, To> map, const placement& where,
                  const bound_index<Indices>&... indices) {
  const auto block = broadcast_shapes("index arrays", indices.item.index.shape()...);
  for (int d = 0; d < block.rank; ++d) map.extents[where.block_axis + d] = block[d];
  return gather(source, map, indices...);
}

template <class E, class... Items>
auto subscript_with_arrays(const E& source, const Items&... items) {
  constexpr placement where = placement_of<E::rank, Items...>();
  const auto extents = source.shape();
  axis_map<E::rank, where.result_rank> map;
  selector select(map, extents, where);
  int axes[count_of<item_kind::array, Items...>] = {};
  int* next_axis = axes;
  const auto take = [&]<class Item>(const Item& item) {
    if constexpr (basic_item<Item>) {
      select.take(item);
    } else {
      *next_axis++ = select.take_indexed();
    }
  };
  (take(items), ...);
  select.finish();
  const tuple<const Items*...> all = tuple_of(&items...);
  return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
    return gather_block(source, map, where,
                        bound_index{qualified(*part<position_of<item_kind::array, Items...>(Ks)>(all)),
                                    axes[Ks], where.block_axis + where.block_rank}...);
  }(std::make_index_sequence<count_of<item_kind::array, Items...>>{});
}

/// Several items that stand as one, as fx::ix_ returns them.
template <class Item>
concept item_group = requires { typename Item::group_of_items; };

template <class Item>
auto as_group(const Item& item) {
  if constexpr (item_group<Item>) {
    return item.items;
  } else {
    return tuple_of(item);
  }
}

struct settled_subscript {
  template <class E, class... Items>
  auto operator()(const E& source, const Items&... items) const {
    if constexpr ((basic_item<Items> && ...)) {
      return remap_settled(source, basic_selection(source.shape(), items...));
    } else {
      return subscript_with_arrays(source, items...);
    }
  }
};

template <class E, class... Items>
auto subscript(const E& source, const Items&... items) {
  if constexpr ((item_group<Items> || ...)) {
    return subscript_groups(source, as_group(items)...);
  } else if constexpr (!is_valid_subscript<E::rank, Items...>()) {
    return source;
  } else if constexpr ((is_mask<Items> || ...)) {
    return subscript_with_masks(source, items...);
  } else {
    return lift(settled_subscript{}, source, items...);
  }
}

template <class Policy, class Index, class Old, bool Unique>
auto with_policy(const qualified_index<Index, Old, Unique>& item, const Policy& policy) {
  static_assert(std::is_same_v<Old, checked_policy>, "fancy: an index can have only one policy");
  return qualified_index<Index, Policy, Unique>{item.index, policy};
}

}  // namespace detail

/// Promises that the index is in [0, n), so it is neither wrapped nor checked.
template <class Index>
auto unchecked(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::unchecked_policy{});
}

/// Promises that the whole subscript names no element twice, so that `+=` is one launch.
template <class Index>
auto assume_unique(const Index& index) {
  const auto item = detail::qualified(index);
  return detail::qualified_index<decltype(item.index), decltype(item.policy), true>{item.index, item.policy};
}

/// Sends every index below 0 to 0, and every index from n on to n - 1.
template <class Index>
auto clip(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::clip_policy{});
}

/// Takes the index modulo n.
template <class Index>
auto wrap(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::wrap_policy{});
}

/// Drops a write, and reads zero, where the index is outside [0, n).
template <class Index>
auto or_skip(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::skip_policy{});
}

/// Drops a write, and reads the scalar `value`, where the index is outside [0, n).
template <class Index, class Scalar>
auto or_fill(const Index& index, const Scalar& value) {
  static_assert(!detail::operand<Scalar>, "fancy: the value of or_fill must be a scalar");
  return detail::with_policy(detail::qualified(index), detail::fill_policy<Scalar>{{}, value});
}

}  // namespace fancy
