// The kinds of a subscript's items, read from their types, and the mistakes that those types show.
#pragma once

#include <fancy/node/policy.hpp>
#include <fancy/view/operand.hpp>
#include <fancy/view/placement.hpp>

namespace fancy::detail {

/// An index with a policy or a promise.
template <class Index, class Policy, bool Unique>
struct qualified_index {
  Index index;
  Policy policy;
};

template <class Item>
inline constexpr bool is_qualified = false;
template <class Index, class Policy, bool Unique>
inline constexpr bool is_qualified<qualified_index<Index, Policy, Unique>> = true;

template <class... Items>
FANCY_HD constexpr void refuse_container() {
  static_assert(never<Items...>,
                "fancy: a container is not an index; write fx::view_of(c), and for device data "
                "fx::to_device(fx::view_of(c))");
}

template <class Item>
auto qualified(const Item& item) {
  if constexpr (is_qualified<Item>) {
    return item;
  } else if constexpr (!std::is_void_v<content_of<Item>>) {
    detail::refuse_container<Item>();
    return detail::qualified(after_an_error<int, never<Item> + 1, anywhere>());
  } else {
    static_assert(integer<value_of<Item>>,
                  "fancy: an index must have integer elements; convert it with fx::astype");
    if constexpr (operand<Item>) {
      return qualified_index<Item, checked_policy, false>{item, {}};
    } else {
      return detail::qualified(detail::lower(item));
    }
  }
}

/// The same policy and promise on another index.
template <class Index, class Policy, bool Unique, class Other>
qualified_index<Other, Policy, Unique> with_index(const qualified_index<Index, Policy, Unique>& item,
                                                  const Other& index) {
  return {index, item.policy};
}

template <class Item>
FANCY_HD constexpr item_info info_of() {
  if constexpr (integer<Item>) {
    return {item_kind::integer};
  } else if constexpr (is_one_of<Item, slice, whole_axis>) {
    return {item_kind::slice};
  } else if constexpr (is_one_of<Item, newaxis_tag, none_tag>) {
    return {item_kind::newaxis};
  } else if constexpr (std::is_same_v<Item, ellipsis_tag>) {
    return {item_kind::ellipsis};
  } else if constexpr (is_qualified<Item>) {
    return {item_kind::array, decltype(Item::index)::rank};
  } else if constexpr (operand<Item>) {
    using element = typename Item::value_type;
    if (std::is_same_v<element, bool>)
      return {Item::rank > 0 ? item_kind::mask : item_kind::invalid, Item::rank};
    return {integer<element> ? item_kind::array : item_kind::invalid, Item::rank};
  } else {
    return {};
  }
}

/// The position in the subscript of its `nth` item of a kind.
template <item_kind Kind, class... Items>
constexpr std::size_t position_of(std::size_t nth) {
  const item_info items[] = {info_of<Items>()...};
  std::size_t position = 0;
  while (items[position].kind != Kind || nth-- > 0) ++position;
  return position;
}

template <item_kind Kind, class... Items>
inline constexpr std::size_t count_of = (std::size_t{info_of<Items>().kind == Kind} + ... + 0);

template <class Item>
concept boolean_scalar =
    std::is_same_v<Item, bool> ||
    (operand<Item> && std::is_same_v<typename Item::value_type, bool> && Item::rank == 0);

template <int Rank, class... Items>
FANCY_HD constexpr placement placement_of() {
  const item_info items[] = {info_of<Items>()..., {}};
  return detail::place_items(items, sizeof...(Items), Rank);
}

/// Stops at the first mistake in a subscript, and returns whether there is none.
template <int Rank, class... Items>
FANCY_HD constexpr bool is_valid_subscript() {
  constexpr placement where = placement_of<Rank, Items...>();
  if constexpr ((boolean_scalar<Items> || ...)) {
    static_assert(never<Items...>, "fancy: a boolean scalar cannot be a subscript; use an integer or a mask");
  } else if constexpr ((!std::is_void_v<content_of<Items>> || ...)) {
    detail::refuse_container<Items...>();
  } else if constexpr (((info_of<Items>().kind == item_kind::invalid) || ...)) {
    static_assert(
        never<Items...>,
        "fancy: an index must be an integer, a slice, newaxis, ellipsis, or a view or expression of "
        "integers or bool; convert floats with fx::astype");
  } else if constexpr (where.ellipses > 1) {
    static_assert(never<Items...>, "fancy: a subscript can have only one ellipsis");
  } else if constexpr (where.spare_axes < 0) {
    static_assert(never<Items...>, "fancy: too many indices for the rank of this expression");
  } else if constexpr (where.result_rank > max_rank) {
    static_assert(never<Items...>, "fancy: the result would have a rank above 8");
  } else {
    return true;
  }
  return false;
}

template <int Rank, basic_item... Items>
FANCY_HD auto basic_selection(const shape<Rank>& extents, Items... items) {
  constexpr placement where = placement_of<Rank, Items...>();
  axis_map<Rank, where.result_rank> map;
  selector select(map, extents, where);
  (select.take(items), ...);
  select.finish();
  return map;
}

}  // namespace fancy::detail
