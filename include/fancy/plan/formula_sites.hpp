// Where the passes of a row group have the formula of node/parked_formula.hpp.
#pragma once

#include <fancy/plan/equality.hpp>
#include <fancy/plan/leaf_of_pass.hpp>

namespace fancy::detail {

/// That formula, as far as planning needs its type.
struct formula_facts {
  int leaves = 0;  // or 0, if there is none
  int value_bytes = 0;
  const void* first_stage = nullptr;  // the type of the only one that has code to park it
  /// Returns a bit for the first leaf of each subtree of a pass that equals `first`, but for its maps. If
  /// that is null, the first subtree of its type becomes it.
  uint64_t (*find)(const grouped_pass& pass, const void*& first) = nullptr;
};

template <class Formula>
struct formula_finder {
  const void*& first;

  template <class Statement, class... Stages>
  static uint64_t find(const grouped_pass& pass, const void*& first) {
    const auto in_tree = [&]<class Tree>(const void* type) -> uint64_t {
      if (type != (pass.reduction != nullptr ? pass.reduction->type : nullptr)) return 0;
      return formula_finder{first}.search<Tree::value_leaf>(pass.tree->node_as<Tree>().value);
    };
    return (in_tree.template operator()<Statement>(nullptr) | ... |
            in_tree.template operator()<Stages>(&type_mark<Stages>));
  }

  template <int First, class Node>
  uint64_t search([[maybe_unused]] const Node& node) const {
    if constexpr (First + leaves_of<Formula> > 64 || !has_subtree<Formula, Node>) {
      return 0;
    } else if constexpr (std::is_same_v<Node, Formula>) {
      if (first == nullptr) first = &node;
      return uint64_t{detail::same_nodes<Node>(const_cast<Node*>(&node), first)} << First;
    } else {
      return search_each<First>(detail::subtrees_of(node));
    }
  }

  template <int First, std::size_t... Ks, class... Parts>
  uint64_t search_each(const tuple_parts<std::index_sequence<Ks...>, Parts...>& parts) const {
    uint64_t sites = 0;
    ((sites |= search<First + sum_of_first<Ks, leaves_of<Parts>...>>(detail::part<Ks>(parts))), ...);
    return sites;
  }
};

template <class Formula, class Statement, class... Stages>
inline constexpr formula_facts facts_of_formula{leaves_of<Formula>, sizeof(typename Formula::value_type),
                                                &type_mark<type_at<0, Stages...>>,
                                                formula_finder<Formula>::template find<Statement, Stages...>};
template <class Statement, class... Stages>
inline constexpr formula_facts facts_of_formula<void, Statement, Stages...>{};

}  // namespace fancy::detail
