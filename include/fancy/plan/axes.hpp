// Puts a statement's axes in the order that memory prefers, and merges those that every leaf crosses evenly.
#pragma once

#include <fancy/plan/census.hpp>
#include <fancy/plan/reach.hpp>

namespace fancy::detail {

/// The axis along which lanes run. After merging, the axes in use are the last ones.
inline constexpr int inner_axis = max_rank - 1;

inline void swap_axes(census& tree, int a, int b) {
  std::swap(tree.extents[a], tree.extents[b]);
  for (leaf_info& leaf : tree.leaves) std::swap(leaf.map.step[a], leaf.map.step[b]);
}

/// Positive if axis `a` belongs inside axis `b`, negative if outside. The first leaf with a view decides,
/// and the target is the first leaf.
inline int inward_preference(const census& tree, int a, int b) {
  for (const leaf_info& leaf : tree.leaves) {
    const int64_t along_a = magnitude(leaf.map.step[a]);
    const int64_t along_b = magnitude(leaf.map.step[b]);
    if (leaf.touches_memory() && along_a != 0 && along_b != 0 && along_a != along_b)
      return along_a < along_b ? 1 : -1;
  }
  return 0;
}

inline void order_axes(census& tree, int first) {
  for (int next = first + 1; next < max_rank; ++next) {
    int moving = next;
    for (int outer = next - 1; outer >= first; --outer) {
      const int preference = inward_preference(tree, outer, moving);
      if (preference < 0) break;
      if (preference > 0) swap_axes(tree, outer, std::exchange(moving, outer));
    }
  }
}

/// Moves the axes of more than one element to the end. Those before `from` are known to have no steps.
inline void drop_single_axes(census& tree, int from) {
  tree.first_axis = max_rank;
  for (int d = inner_axis; d >= from; --d) {
    if (tree.extents[d] == 1) {
      for (leaf_info& leaf : tree.leaves) leaf.map.step[d] = 0;
    } else if (--tree.first_axis != d) {
      swap_axes(tree, d, tree.first_axis);
    }
  }
}

/// Merges axis `outer` into the next if every leaf allows it.
inline void try_merge(census& tree, int outer) {
  const int inner = outer + 1;
  for (const leaf_info& leaf : tree.leaves)
    if (leaf.map.step[outer] != leaf.map.step[inner] * tree.extents[inner]) return;
  tree.extents[inner] *= std::exchange(tree.extents[outer], 1);
}

/// Returns the number of axes left, at least 1. With `keep_order`, elements are still met in row-major order.
inline int simplify_axes(census& tree, bool keep_order) {
  drop_single_axes(tree, 0);
  const int first = tree.first_axis;
  if (!keep_order) order_axes(tree, first);
  for (int d = first; d < inner_axis; ++d) try_merge(tree, d);
  drop_single_axes(tree, first);
  return largest(max_rank - tree.first_axis, 1);
}

/// Records each leaf's lowest offset, and returns whether 32 bits can count everything.
inline bool measure_reach(census& tree) {
  constexpr int64_t count_limit = int64_t{1} << 31;
  bool narrow = true;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const reach offsets = reach_of(tree, leaf);
    tree.leaves[leaf].lowest = offsets.lowest;

    narrow =
        narrow && static_cast<uint64_t>(offsets.highest) - static_cast<uint64_t>(offsets.lowest) < UINT32_MAX;
  }
  for (const slot_info& slot : tree.slots) narrow = narrow && slot.extent < count_limit;
  return narrow;
}

/// Whether one access can cover the `width` lanes of every run of a leaf, when runs start `lead` elements
/// before each multiple of `width`.
inline bool can_be_vector(const census& tree, int leaf, int width, bool must_align, int lead = 0) {
  const leaf_info& info = tree.leaves[leaf];
  if (info.element_bytes == 0 || !is_power_of_two(info.element_bytes) || info.map.step[inner_axis] != 1)
    return false;
  if (!must_align) return true;
  const auto bytes = static_cast<uint64_t>(info.element_bytes);
  uint64_t address_bits = info.address + (info.map.base - lead) * bytes;
  for (int d = tree.first_axis; d < inner_axis; ++d) address_bits |= info.map.step[d] * bytes;
  for (const slot_info& slot : tree.slots) address_bits |= slot.step_of(leaf) * bytes;
  return (address_bits & (lesser<uint64_t>(width * bytes, vector_bytes) - 1)) == 0;
}

}  // namespace fancy::detail
