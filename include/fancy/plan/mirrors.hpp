// Where a value reads its own target again, through equal indices: `w(u) = w(u) * 0.9f`.
#pragma once

#include <fancy/plan/survey.hpp>

namespace fancy::detail {

/// A bit for the first leaf of each subtree of `node` that equals the statement's target. `First` is the
/// number of `node`'s own first leaf.
template <int First, class Node, class Statement>
uint64_t mirrors_in([[maybe_unused]] const Node& node, [[maybe_unused]] const surveyed<Statement>& tree) {
  using target = typename Statement::target_type;
  if constexpr (std::is_same_v<Node, target> && First < 64) {
    const bool is_same = detail::same_nodes<Node>(&tree.template node_as<Statement>().target, &node) &&
                         detail::move_alike(&tree.leaves[0], &tree.leaves[First], leaves_of<Node>);
    return is_same ? uint64_t{1} << First : 0;
  } else if constexpr (has_children<Node> && indexed<Node>) {
    return [&]<std::size_t... Ks, class... Children>(
               const tuple_parts<std::index_sequence<Ks...>, Children...>& children) {
      return (detail::mirrors_in<First + sum_of_first<Ks, leaves_of<Children>...>>(detail::part<Ks>(children),
                                                                                   tree) |
              ...);
    }(node.children);
  } else {
    return 0;
  }
}

}  // namespace fancy::detail
