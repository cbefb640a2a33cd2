// One leaf among those of a row group's passes.
#pragma once

#include <fancy/plan/row_group.hpp>

namespace fancy::detail {

struct leaf_of_pass {
  const grouped_pass* pass = nullptr;
  int leaf = 0;

  const leaf_info& across() const { return pass->across.leaves[leaf]; }
  int bytes() const { return across().element_bytes; }
  int64_t column_step() const { return pass->along.leaves[leaf].map.step[inner_axis]; }

  bool is_read_once() const { return is_one_to_one(*pass->tree, leaf); }

  /// What all rows share stays in L1 by itself.
  bool differs_by_row() const {
    return pass->across.extents[inner_axis] == 1 || across().map.step[inner_axis] != 0 ||
           pass->across.is_indexed_along(leaf, inner_axis);
  }

  int64_t reached_bytes() const {
    const reach ends = byte_reach_of(*pass->tree, leaf);
    return ends.highest - ends.lowest;
  }

  /// Its offset in each row, in elements from address 0.
  affine<max_rank> absolute_map() const {
    affine<max_rank> map = across().map;
    map.base += static_cast<int64_t>(across().address / bytes());
    return map;
  }
};

/// Whether two leaves have the same indices, as far as a plan can see: it knows only plain ones.
FANCY_OUT_OF_LINE inline bool are_moved_alike(leaf_of_pass a, leaf_of_pass b) {
  const auto next_slot = [](leaf_of_pass of, const slot_info* from) {
    const slot_info* end = of.pass->tree->slots.end();
    from = std::find_if(from, end, [&](const slot_info& slot) { return slot.body.contains(of.leaf); });
    return from == end ? nullptr : from;
  };
  const slot_info *x = next_slot(a, a.pass->tree->slots.begin()),
                  *y = next_slot(b, b.pass->tree->slots.begin());
  for (; x != nullptr && y != nullptr; x = next_slot(a, x + 1), y = next_slot(b, y + 1))
    if (x->plain_type == nullptr || x->plain_type != y->plain_type || x->extent != y->extent ||
        x->step_of(a.leaf) != y->step_of(b.leaf) ||
        !row_group::walk_alike(*a.pass, x->index.first, *b.pass, y->index.first))
      return false;
  return x == nullptr && y == nullptr;
}

}  // namespace fancy::detail
