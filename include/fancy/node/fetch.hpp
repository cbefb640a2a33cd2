// A tree's load in two halves. A thread stalls at the first use of what it has loaded, and the optimiser
// moves no load across a branch. So to have several loads in flight it must fetch them all before it
// computes.
#pragma once

#include <fancy/node/subtrees.hpp>

namespace fancy::detail {

/// It only applies a function to its children's packs, so that can wait.
template <class Node, int First, class Cursor>
concept computes_later =
    has_several_targets<Node> || (has_children<Node> && !Node::template may_skip_children<First, Cursor>);

/// It loads nothing, and may have no value yet; see factored.hpp.
template <class Node>
concept is_pick = requires(Node node) { node.choice; };

template <int Leaf>
struct not_fetched {};

template <int First, class Node, class Cursor>
FANCY_HD auto fetch(const Node& node, const Cursor& cursor);

template <class Node, class Cursor, int Leaf>
FANCY_HD auto computed(const Node& node, const Cursor& cursor, not_fetched<Leaf> /*pick*/) {
  return node.template load<Leaf>(cursor);
}

template <class Node, class Cursor, class Value, int Width>
FANCY_HD auto computed(const Node& /*node*/, const Cursor& /*cursor*/, const pack<Value, Width>& fetched) {
  return fetched;
}

template <class Node, class Cursor, std::size_t... Ks, class... Parts>
FANCY_HD auto computed(const Node& node, const Cursor& cursor,
                       const tuple_parts<std::index_sequence<Ks...>, Parts...>& fetched) {
  return node.applied(cursor, detail::computed(detail::part<Ks>(detail::subtrees_of(node)), cursor,
                                               detail::part<Ks>(fetched))...);
}

template <int First, std::size_t... Ks, class... Children, class Cursor>
FANCY_HD auto fetch_each(
    [[maybe_unused]] const tuple_parts<std::index_sequence<Ks...>, Children...>& children,
    [[maybe_unused]] const Cursor& cursor) {
  return subtrees<decltype(detail::fetch<First + sum_of_first<Ks, leaves_of<Children>...>>(
      detail::part<Ks>(children), cursor))...>{
      {detail::fetch<First + sum_of_first<Ks, leaves_of<Children>...>>(detail::part<Ks>(children),
                                                                       cursor)}...};
}

template <int First, class Node, class Cursor>
FANCY_HD auto fetch(const Node& node, const Cursor& cursor) {
  if constexpr (leaves_of<Node> > 0 && computes_later<Node, First, Cursor>) {
    return detail::fetch_each<First>(detail::subtrees_of(node), cursor);
  } else if constexpr (is_pick<Node>) {
    return not_fetched<First>{};
  } else {
    return node.template load<First>(cursor);
  }
}

}  // namespace fancy::detail
