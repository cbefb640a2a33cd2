// A choice between a formula and a number by a mask of the position, as in a triangle or under a row's
// length. Such a mask changes at most once along a run, so its ends speak for the lanes between them, and a
// pack that takes only the number loads nothing.
#pragma once

#include <fancy/node/functions.hpp>
#include <fancy/node/leaves.hpp>
#include <fancy/node/subtrees.hpp>
#include <fancy/node/twins.hpp>

namespace fancy::detail {

template <class Node>
inline constexpr bool is_count = false;
template <integer T>
inline constexpr bool is_count<iota<T>> = true;

/// A count, or an integer in memory that may turn out to stay along a run.
template <class Node>
concept may_be_even = is_count<Node> || (bare_memory<Node> && integer<typename Node::value_type>);

template <class F, class Children>
inline constexpr bool orders_counts = false;
template <is_ufunc F, may_be_even Left, may_be_even Right>
inline constexpr bool orders_counts<F, tuple_parts<std::index_sequence<0, 1>, Left, Right>> =
    (is_count<Left> || is_count<Right>) && requires { requires F::is_ordering; };

template <class Node>
concept is_position_mask = orders_counts<decltype(Node::function), decltype(Node::children)>;

/// With more to it, a twin or a parked formula within would be missed later.
template <class Node>
concept may_be_left_out = leaves_of<Node> == 1 && is_silent<Node> && !may_hold_sites<Node, false>;

template <class F, class... Children>
inline constexpr bool chooses_by_position = false;
template <class T, is_position_mask Mask, class A, class B>
inline constexpr bool chooses_by_position<select_as<T>, Mask, A, B> =
    (may_be_left_out<A> && leaves_of<B> == 0) || (leaves_of<A> == 0 && may_be_left_out<B>);

/// Whether a mask is the same in all lanes of a whole pack. If so, it sets `holds`.
template <int First, class Mask, class Cursor>
FANCY_HD bool try_ends(const Mask& mask, const Cursor& cursor, bool& holds) {
  const auto& left = detail::part<0>(mask.children);
  const auto& right = detail::part<1>(mask.children);
  if (cursor.active != all_lanes<Cursor::width> ||
      !(is_count<std::remove_cvref_t<decltype(left)>> || detail::all_stay<First, 1>(cursor)) ||
      !(is_count<std::remove_cvref_t<decltype(right)>> || detail::all_stay<First + 1, 1>(cursor)))
    return false;
  const auto lanes_of = [&]<int Leaf, class Side>(const Side& side) {
    if constexpr (is_count<Side>) {
      return side.template load<Leaf>(cursor);
    } else {
      return detail::in_every_lane<Cursor::width>(side.template load<Leaf>(detail::lead_cursor_of(cursor)));
    }
  };
  const auto a = lanes_of.template operator()<First>(left);
  const auto b = lanes_of.template operator()<First + 1>(right);
  holds = mask.function(a[0], b[0]);
  return holds == mask.function(a[Cursor::width - 1], b[Cursor::width - 1]);
}

template <class Choice>
inline constexpr bool has_formula_first =
    leaves_of<std::remove_cvref_t<decltype(detail::part<1>(std::declval<Choice>().children))>> > 0;

template <int First, class Choice, class Cursor>
FANCY_HD auto load_by_position(const Choice& choice, const Cursor& cursor) {
  using T = typename Choice::value_type;
  constexpr int width = Cursor::width;
  constexpr bool first_is_formula = has_formula_first<Choice>;
  const auto& mask = detail::part<0>(choice.children);
  const T number = detail::convert<T>(detail::part<first_is_formula ? 2 : 1>(choice.children)
                                          .template load<First>(detail::lead_cursor_of(cursor))[0]);
  auto values = detail::generate<width>([&](int) { return number; });
  bool holds = false;
  const bool is_even = detail::try_ends<First>(mask, cursor, holds);
  if (is_even && holds != first_is_formula) return values;
  const auto loaded =
      detail::part<first_is_formula ? 1 : 2>(choice.children).template load<First + 2>(cursor);
  values = detail::generate<width>([&](int lane) { return detail::convert<T>(loaded[lane]); });
  if (is_even) return values;
  const auto numbers = detail::generate<width>([&](int) { return number; });
  return choice.applied(cursor, mask.template load<First>(cursor), first_is_formula ? values : numbers,
                        first_is_formula ? numbers : values);
}

/// Whether a choice takes its number in all the evenly spaced packs from `start` to `end`.
template <int First, class Choice, class Cursor>
FANCY_HD bool takes_only_numbers(const Choice& choice, const Cursor& start, const Cursor& end) {
  const auto& mask = detail::part<0>(choice.children);
  const auto is_even = [&]<class Side>(const Side& /*side*/, int leaf) {
    return is_count<Side> || start.first[leaf] == end.first[leaf];
  };
  const auto takes_number = [&](const Cursor& at) {
    bool holds = false;
    return detail::try_ends<First>(mask, at, holds) && holds != has_formula_first<Choice>;
  };
  return is_even(detail::part<0>(mask.children), First) &&
         is_even(detail::part<1>(mask.children), First + 1) && takes_number(start) && takes_number(end);
}

/// A bit for each of the first 32 leaves that none of those packs needs.
template <int First, std::size_t... Ks, class... Nodes, class Cursor>
FANCY_HD unsigned masked_leaves(const tuple_parts<std::index_sequence<Ks...>, Nodes...>& nodes,
                                const Cursor& start, const Cursor& end);

template <int First, node Node, class Cursor>
FANCY_HD unsigned masked_leaves([[maybe_unused]] const Node& tree, [[maybe_unused]] const Cursor& start,
                                [[maybe_unused]] const Cursor& end) {
  if constexpr (leaves_of<Node> < 3 || First + 2 >= 32 || !has_children<Node>) {
    return 0;
  } else if constexpr (requires { requires Node::is_choice_by_position; }) {
    return detail::takes_only_numbers<First>(tree, start, end) ? 1U << (First + 2) : 0;
  } else {
    return detail::masked_leaves<First>(tree.children, start, end);
  }
}

template <int First, std::size_t... Ks, class... Nodes, class Cursor>
FANCY_HD unsigned masked_leaves(const tuple_parts<std::index_sequence<Ks...>, Nodes...>& nodes,
                                const Cursor& start, const Cursor& end) {
  return (detail::masked_leaves<First + sum_of_first<Ks, leaves_of<Nodes>...>>(detail::part<Ks>(nodes), start,
                                                                               end) |
          ...);
}

}  // namespace fancy::detail
