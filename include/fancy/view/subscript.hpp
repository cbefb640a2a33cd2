// `e(items...)`.
#pragma once

#include <fancy/view/expression.hpp>
#include <fancy/view/gather.hpp>
#include <fancy/view/items.hpp>
#include <fancy/view/masked.hpp>

namespace fancy::detail {

template <class E, int From, int To, class... Indices>
auto gather_block(const E& source, axis_map<From, To> map, const placement& where,
                  const bound_index<Indices>&... indices) {
  const auto block = detail::broadcast_shapes("index arrays", indices.item.index.shape()...);
  for (int d = 0; d < block.rank; ++d) map.extents[where.block_axis + d] = block[d];
  return detail::gather(source, map, indices...);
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
  const tuple<const Items*...> all = detail::tuple_of(&items...);
  return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
    return detail::gather_block(
        source, map, where,
        bound_index{
            detail::qualified(*detail::part<detail::position_of<item_kind::array, Items...>(Ks)>(all)),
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
    return detail::tuple_of(item);
  }
}

struct settled_subscript {
  template <class E, class... Items>
  auto operator()(const E& source, const Items&... items) const {
    if constexpr ((basic_item<Items> && ...)) {
      return detail::remap_settled(source, detail::basic_selection(source.shape(), items...));
    } else {
      return detail::subscript_with_arrays(source, items...);
    }
  }
};

template <class E, class... Items>
auto subscript(const E& source, const Items&... items) {
  if constexpr ((item_group<Items> || ...)) {
    return detail::subscript_groups(source, detail::as_group(items)...);
  } else if constexpr (!is_valid_subscript<E::rank, Items...>()) {
    return source;
  } else if constexpr ((is_mask<Items> || ...)) {
    return detail::subscript_with_masks(source, items...);
  } else {
    return detail::lift(settled_subscript{}, source, items...);
  }
}

}  // namespace fancy::detail
