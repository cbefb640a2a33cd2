// A formula that several passes over a row have, such as `x + r` under a norm. Its values may be parked
// before the first pass, and all then read those and none of its leaves; see kernel/parking.hpp.
#pragma once

#include <fancy/node/leaves.hpp>
#include <fancy/node/subtrees.hpp>

namespace fancy::detail {

/// Its values may take less room than its leaves'.
template <class Node, int Width>
concept is_worth_parking = Node::facts.picks + Node::facts.reductions == 0 &&
                           (leaves_of<Node> - Node::facts.slots) * Node::facts.widest >
                               int{sizeof(typename Node::value_type)} &&
                           detail::can_park(sizeof(typename Node::value_type) * Width);

/// The largest, and then the first, such formula in `Node` that a tree in `Later` has too; or void.
template <int Width, class Node, class Later>
struct repeated_formula : std::type_identity<void> {};
template <int Width, class Positions, class First, class... Rest, class Later>
struct repeated_formula<Width, tuple_parts<Positions, First, Rest...>, Later>
    : std::conditional_t<std::is_same_v<typename repeated_formula<Width, First, Later>::type, void>,
                         repeated_formula<Width, subtrees<Rest...>, Later>,
                         repeated_formula<Width, First, Later>> {};
template <int Width, has_children Node, class... Later>
  requires(leaves_of<Node> > 1)
struct repeated_formula<Width, Node, type_list<Later...>>
    : std::conditional_t<is_worth_parking<Node, Width> && (has_subtree<Node, Later> || ...),
                         std::type_identity<Node>,
                         repeated_formula<Width, subtrees_in<Node>, type_list<Later...>>> {};

template <class Node, class Cursor>
concept may_be_parked = std::is_same_v<Node, typename Cursor::parked_formula>;

template <int First, class Node, class Cursor>
FANCY_HD auto load_or_unpark(const Node& node, const Cursor& cursor) {
  using T = typename Node::value_type;
  vector_words<sizeof(T) * Cursor::width> words;
  if (cursor.walk.uses[First].recalls_formula) {
    words = cursor.template words_of_formula<sizeof(words)>();
  } else {
    words = detail::words_of(node.template load<First, true, false>(cursor));
  }
  return detail::pack_of<T, Cursor::width>(words);
}

}  // namespace fancy::detail
