// Looking among the subtrees that are evaluated at their root's own cursor.
#pragma once

#include <fancy/base/invoke.hpp>
#include <fancy/base/tuple.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

template <int Leaf>
struct leaf_number {};

template <class Node>
concept has_subtrees = has_children<Node> || has_several_targets<Node>;

template <class Node>
FANCY_HD const auto& subtrees_of(const Node& node) {
  if constexpr (has_several_targets<Node>) {
    return node.parts;
  } else {
    return node.children;
  }
}

template <has_subtrees Node>
using subtrees_in = std::remove_cvref_t<decltype(detail::subtrees_of(std::declval<const Node&>()))>;

template <class Sought, class Node>
inline constexpr bool has_subtree = false;
template <class Sought, class Positions, class... Parts>
inline constexpr bool has_subtree<Sought, tuple_parts<Positions, Parts...>> =
    (has_subtree<Sought, Parts> || ...);
template <class Sought, has_subtrees Node>
  requires(leaves_of<Node> >= leaves_of<Sought>)
inline constexpr bool has_subtree<Sought, Node> =
    std::is_same_v<Sought, Node> || has_subtree<Sought, subtrees_in<Node>>;

/// Calls `use(subtree, leaf_number)` for the first subtree of type `Sought`.
template <class Sought, int First, std::size_t K = 0, class Node, class Use>
FANCY_HD void at_first_subtree(const Node& node, const Use& use) {
  if constexpr (std::is_same_v<Node, Sought>) {
    use(node, leaf_number<First>{});
  } else {
    const auto& child = detail::part<K>(detail::subtrees_of(node));
    using child_type = std::remove_cvref_t<decltype(child)>;
    if constexpr (has_subtree<Sought, child_type>) {
      detail::at_first_subtree<Sought, First>(child, use);
    } else {
      detail::at_first_subtree<Sought, First + leaves_of<child_type>, K + 1>(node, use);
    }
  }
}

/// It has only functions and plain memory.
template <class Node>
inline constexpr bool is_formula_of_memory = bare_memory<Node>;
template <class Positions, class... Parts>
inline constexpr bool is_formula_of_memory<tuple_parts<Positions, Parts...>> =
    (is_formula_of_memory<Parts> && ...);
template <has_children Node>
inline constexpr bool is_formula_of_memory<Node> = is_formula_of_memory<decltype(Node::children)>;

/// Outside its indices, it calls a function of the caller's.
template <class Node>
inline constexpr bool calls_caller = false;
template <class Positions, class... Parts>
inline constexpr bool calls_caller<tuple_parts<Positions, Parts...>> = (calls_caller<Parts> || ...);
template <has_body Node>
inline constexpr bool calls_caller<Node> = calls_caller<decltype(Node::body)>;
template <has_subtrees Node>
inline constexpr bool calls_caller<Node> =
    requires { requires !is_ufunc<decltype(Node::function)>; } || calls_caller<subtrees_in<Node>>;

/// Nothing can tell whether it was evaluated: it checks no index, and calls no function of the caller's.
template <class Node>
concept is_silent = is_formula_of_memory<Node> && !calls_caller<Node>;

}  // namespace fancy::detail
