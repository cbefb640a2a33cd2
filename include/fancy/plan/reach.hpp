// Which offsets a leaf can reach, and whether it reaches any twice, whatever its indices hold.
#pragma once

#include <fancy/plan/census.hpp>

namespace fancy::detail {

inline int64_t greatest_common_divisor(int64_t a, int64_t b) {
  while (b != 0) a = std::exchange(b, a % b);
  return a;
}

FANCY_OUT_OF_LINE inline reach reach_of(const census& tree, int leaf) {
  const leaf_info& info = tree.leaves[leaf];
  reach result{info.map.base - info.margin, info.map.base + info.margin};
  tree.for_each_move(leaf, [&](int64_t step, int64_t extent) {
    (step < 0 ? result.lowest : result.highest) += step * (extent - 1);
  });
  return result;
}

inline reach in_bytes(const leaf_info& leaf, reach offsets) {
  return {leaf.byte_at(offsets.lowest), leaf.byte_at(offsets.highest) + leaf.element_bytes - 1};
}

inline reach byte_reach_of(const census& tree, int leaf) {
  return in_bytes(tree.leaves[leaf], reach_of(tree, leaf));
}

/// The same within its array. Under a border, its map may reach on into the next allocation.
inline reach touched_bytes_of(const census& tree, int leaf) {
  const leaf_info& info = tree.leaves[leaf];
  const reach offsets = reach_of(tree, leaf);
  return in_bytes(info,
                  {max_of(offsets.lowest, info.within.lowest), min_of(offsets.highest, info.within.highest)});
}

/// Whether 31 bits hold each leaf's move over that many layers of an axis; see steps_from_first.
inline bool steps_have_signs(const census& tree, int axis, int64_t layers) {
  for (const leaf_info& leaf : tree.leaves)
    if (layers < tree.extents[axis] && magnitude(leaf.map.step[axis]) * layers > INT32_MAX) return false;
  return true;
}

/// The offsets that a leaf's indices alone can reach: `lowest + stride * [0, places)`.
struct indexed_stretch {
  int64_t lowest = 0, stride = 0, places = 1;
  int64_t combinations = 1;  // of index values, up to the number of places

  FANCY_OUT_OF_LINE indexed_stretch(const census& tree, int leaf) {
    int64_t span = 0;
    for (const slot_info& slot : tree.slots) {
      const int64_t step = slot.step_of(leaf);
      if (step == 0 || slot.extent < 2) continue;
      stride = greatest_common_divisor(stride, magnitude(step));
      span += magnitude(step) * (slot.extent - 1);
      lowest += min_of<int64_t>(step, 0) * (slot.extent - 1);
      combinations =
          min_of<int64_t>(combinations * min_of<int64_t>(slot.extent, INT32_MAX), int64_t{1} << 31);
    }
    stride = max_of<int64_t>(stride, 1);
    places = span / stride + 1;
  }
};

/// Whether every indexed axis moves a leaf, itself or through an index under it. Along one that does not,
/// such as an axis of stride 0, different positions are one place.
inline bool every_slot_moves(const census& tree, int leaf) {
  for (const slot_info& slot : tree.slots) {
    if (slot.extent < 2 || !slot.body.contains(leaf)) continue;
    bool moves = slot.step_of(leaf) != 0;
    for (const slot_info& inner : tree.slots)
      for (int k = 0; k < inner.index.count && inner.body.contains(leaf); ++k)
        moves = moves || slot.step_of(inner.index.first + k) != 0;
    if (!moves) return false;
  }
  return true;
}

/// True only if a leaf's offset tells the position along every slot, and every axis that moves it: each move
/// clears everything that the smaller ones reach.
FANCY_OUT_OF_LINE inline bool moves_are_distinct(const census& tree, int leaf) {
  bool clears = every_slot_moves(tree, leaf);
  tree.for_each_move(leaf, [&](int64_t step, int64_t extent) {
    int64_t smaller_reach = -magnitude(step) * (extent - 1);
    tree.for_each_move(leaf, [&](int64_t other, int64_t other_extent) {
      if (magnitude(other) <= magnitude(step)) smaller_reach += magnitude(other) * (other_extent - 1);
    });
    clears = clears && smaller_reach < magnitude(step);
  });
  return clears;
}

/// True only if no two coordinates share an offset. With `unique_indices`, the indices are promised to name
/// no position twice, so the axes that they vary along are left to them. Whether different positions are
/// different places is never taken on trust.
FANCY_OUT_OF_LINE inline bool is_one_to_one(const census& tree, int leaf, bool unique_indices = false) {
  if (tree.is_indexed(leaf) && !unique_indices) return false;
  for (int d = 0; d < max_rank; ++d)
    if (tree.extents[d] > 1 && tree.leaves[leaf].map.step[d] == 0 &&
        !(tree.is_indexed(leaf) && tree.is_indexed_along(leaf, d)))
      return false;
  return moves_are_distinct(tree, leaf);
}

inline bool writes_each_place_once(const census& tree, bool unique_indices) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
    if (tree.leaves[leaf].use == role::written && !is_one_to_one(tree, leaf, unique_indices)) return false;
  return true;
}

}  // namespace fancy::detail
