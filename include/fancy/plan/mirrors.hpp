// Where a value reads its own target again, through equal indices: `w(u) = w(u) * 0.9f`.
#pragma once

#include <fancy/plan/equality.hpp>
#include <fancy/plan/survey.hpp>

namespace fancy::detail {

/// Whether the leaves from `first` on move as the target's do.
FANCY_OUT_OF_LINE inline bool moves_like_target(const census& tree, int first, int count) {
  for (int leaf = 0; leaf < count; ++leaf) {
    const affine<max_rank>&own = tree.leaves[leaf].map, &other = tree.leaves[first + leaf].map;
    if (own.base != other.base || own.step != other.step) return false;
  }
  return true;
}

/// A bit for the first leaf of each subtree of `node` that equals the statement's target. `First` is the
/// number of `node`'s own first leaf.
template <int First, class Node, class Statement>
uint64_t mirrors_in([[maybe_unused]] const Node& node, [[maybe_unused]] const surveyed<Statement>& tree) {
  using target = typename Statement::target_type;
  if constexpr (std::is_same_v<Node, target> && First < 64) {
    auto& own = tree.template node_as<Statement>().target;
    comparer both{&own, &node};
    own.visit(both, 0, role::value);
    return both.same && detail::moves_like_target(tree, First, leaves_of<Node>) ? uint64_t{1} << First : 0;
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
