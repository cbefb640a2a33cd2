// Puts a statement's axes in the order that memory prefers, and merges those that every leaf crosses evenly.
#pragma once

#include <fancy/plan/census.hpp>
#include <fancy/plan/reach.hpp>

namespace fancy::detail {

/// The axis along which lanes run. After merging, the axes in use are the last ones.
inline constexpr int inner_axis = max_rank - 1;

FANCY_OUT_OF_LINE inline void swap_axes(census& tree, int a, int b) {
  std::swap(tree.extents[a], tree.extents[b]);
  for (leaf_info& leaf : tree.leaves) std::swap(leaf.map.step[a], leaf.map.step[b]);
}

/// Makes room for a new innermost axis, of one element. There must be an axis to spare.
FANCY_COLD inline void add_inner_axis(census& tree) {
  for (int d = --tree.first_axis; d < inner_axis; ++d) swap_axes(tree, d, d + 1);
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

/// Moves the axes of more than one element to the end.
inline void drop_single_axes(census& tree) {
  int first = max_rank;
  for (int d = inner_axis; d >= 0; --d) {
    if (tree.extents[d] == 1) continue;
    if (--first != d) swap_axes(tree, d, first);
  }
  tree.first_axis = first;
}

/// Merges axis `outer` into the next, and returns true, if every leaf allows it.
inline bool try_merge(census& tree, int outer) {
  const int inner = outer + 1;
  for (const leaf_info& leaf : tree.leaves)
    if (leaf.map.step[outer] != leaf.map.step[inner] * tree.extents[inner]) return false;
  tree.extents[inner] *= std::exchange(tree.extents[outer], 1);
  return true;
}

/// Returns the number of axes left, at least 1; the others have no steps. With `keep_order`, elements are
/// still met in row-major order.
FANCY_OUT_OF_LINE inline int simplify_axes(census& tree, bool keep_order) {
  drop_single_axes(tree);
  if (!keep_order) order_axes(tree, tree.first_axis);
  bool merged = false;
  for (int d = tree.first_axis; d < inner_axis; ++d) merged |= try_merge(tree, d);
  if (merged) drop_single_axes(tree);
  for (leaf_info& leaf : tree.leaves) ::memset(leaf.map.step.values, 0, tree.first_axis * sizeof(int64_t));
  return largest(max_rank - tree.first_axis, 1);
}

/// Whether all memory steps by one element at most along a row, in either direction.
inline bool has_unit_steps(const census& tree) {
  for (const leaf_info& leaf : tree.leaves)
    if (leaf.touches_memory() && magnitude(leaf.map.step[inner_axis]) > 1) return false;
  return true;
}

inline bool values_fit_32_bits(const leaf_info& iota, reach offsets) {
  const auto fits = [](uint64_t value) { return detail::fits<std::int32_t>(static_cast<int64_t>(value)); };
  return fits(iota.scale) && fits(iota.address + iota.scale * offsets.lowest) &&
         fits(iota.address + iota.scale * offsets.highest);
}

/// Records the offset that each leaf counts from, and returns whether 32 bits reach everything from there,
/// and hold every iota's values. If not, it leaves out what indices add, which is then 64 bits wide and
/// signed.
FANCY_OUT_OF_LINE inline bool measure_reach(census& tree) {
  constexpr int64_t count_limit = int64_t{1} << 31;
  bool narrow = true;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const reach offsets = reach_of(tree, leaf);
    tree.leaves[leaf].lowest = offsets.lowest;
    narrow = narrow &&
             static_cast<uint64_t>(offsets.highest) - static_cast<uint64_t>(offsets.lowest) < UINT32_MAX &&
             (!tree.leaves[leaf].is_iota || detail::values_fit_32_bits(tree.leaves[leaf], offsets));
  }
  for (const slot_info& slot : tree.slots) narrow = narrow && slot.extent < count_limit;
  for (int leaf = 0; leaf < tree.leaves.size && !narrow; ++leaf)
    tree.leaves[leaf].lowest = reach_of({tree.extents, tree.leaves, {}, tree.first_axis}, leaf).lowest;
  return narrow;
}

/// Whether one access can cover the `width` lanes of every run of a leaf, when runs start `lead` elements
/// before each multiple of `width`.
FANCY_OUT_OF_LINE inline bool can_be_vector(const census& tree, int leaf, int width, bool must_align,
                                            int lead = 0) {
  const leaf_info& info = tree.leaves[leaf];
  if (info.element_bytes == 0 || !is_power_of_two(info.element_bytes) || info.map.step[inner_axis] != 1)
    return false;
  if (!must_align) return true;
  const auto bytes = static_cast<uint64_t>(info.element_bytes);
  uint64_t address_bits = (info.address + (info.map.base - lead) * bytes) | info.jumps * bytes;
  for (int d = tree.first_axis; d < inner_axis; ++d) address_bits |= info.map.step[d] * bytes;
  for (const slot_info& slot : tree.slots) address_bits |= slot.step_of(leaf) * bytes;
  return (address_bits & (min_of<uint64_t>(width * bytes, vector_bytes) - 1)) == 0;
}

}  // namespace fancy::detail
