// Finds which of a statement's subtrees are equal, for node/twins.hpp.
#pragma once

#include <fancy/node/twins.hpp>
#include <fancy/plan/census.hpp>
#include <fancy/plan/equality.hpp>

namespace fancy::detail {

/// Whether `count` leaves move as that many others do.
FANCY_OUT_OF_LINE inline bool move_alike(const leaf_info* leaves, const leaf_info* others, int count) {
  for (int leaf = 0; leaf < count; ++leaf) {
    const affine<max_rank>&own = leaves[leaf].map, &other = others[leaf].map;
    if (own.base != other.base || own.step != other.step) return false;
  }
  return true;
}

/// Goes through the sites as a kernel will, and so knows what it has kept.
class twin_finder {
 public:
  explicit twin_finder(const census& tree) : tree_(tree) {}

  uint64_t twins = 0;
  int found = 0;

  template <class Sites, int First, class Node>
  void search([[maybe_unused]] Node& node) {
    if constexpr (has_index<Node>) {
      search<Sites, First>(node.index);
    } else if constexpr (has_several_targets<Node>) {
      search_each<Sites, First>(node.parts);
    } else if constexpr (may_hold_sites<Node, false>) {
      if constexpr (constexpr site_facts own = Sites::template find<Node>(First); own.number >= 0) {
        if (has_twin(own, {&node, First}, leaves_of<Node>, same_nodes<Node>)) return;
      }
      if constexpr (has_children<Node>) search_each<Sites, First>(node.children);
      if constexpr (has_slots<Node>) search_each<Sites, First + leaves_of<decltype(node.body)>>(node.slots);
    }
  }

 private:
  struct subtree {
    void* node;
    int first;
  };

  template <class Sites, int First, std::size_t... Ks, class... Parts>
  void search_each(tuple_parts<std::index_sequence<Ks...>, Parts...>& parts) {
    (search<Sites, First + sum_of_first<Ks, leaves_of<Parts>...>>(detail::part<Ks>(parts)), ...);
  }

  FANCY_OUT_OF_LINE bool has_twin(site_facts site, subtree own, int leaves,
                                  bool (*same)(void*, const void*)) {
    subtree* kept = kept_[site.kind];
    if (site.place < site.kept) kept[site.place] = own;
    for (int k = 0; k < min_of(site.place, site.kept); ++k) {
      if (kept[k].node == nullptr ||
          !move_alike(&tree_.leaves[own.first], &tree_.leaves[kept[k].first], leaves) ||
          !same(own.node, kept[k].node))
        continue;
      twins |= static_cast<uint64_t>(k + 1) << 2 * site.number;
      ++found;
      return true;
    }
    return false;
  }

  const census& tree_;
  subtree kept_[most_sites][most_kept_sites] = {};  // none within a subtree that has a twin
};

}  // namespace fancy::detail
