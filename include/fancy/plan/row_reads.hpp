// What the rows of a group read from memory.
#pragma once

#include <fancy/plan/leaf_of_pass.hpp>

namespace fancy::detail {

/// The bytes that a row reads, and other rows do not.
FANCY_OUT_OF_LINE inline int64_t own_row_bytes(const row_group& group) {
  const leaf_info* counted[8];
  const leaf_info** end = counted;
  int64_t bytes = 0;
  for (const grouped_pass& pass : group.passes) {
    for (int leaf = 0; leaf < pass.tree->leaves.size && end != std::end(counted); ++leaf) {
      const leaf_info& info = pass.along.leaves[leaf];
      const auto is_same = [&](const leaf_info* other) {
        return other->address == info.address && other->map.base == info.map.base;
      };
      if (!info.is_read() || !leaf_of_pass{&pass, leaf}.differs_by_row() ||
          std::any_of(counted, end, is_same))
        continue;
      for (const slot_info& slot : pass.tree->slots)
        if (slot.index.count == 0 && slot.step_of(leaf) != 0) bytes += slot.extent * info.element_bytes;
      if (info.map.step[inner_axis] == 0) continue;
      *end++ = &info;
      const int64_t apart = magnitude(info.map.step[inner_axis]) * info.element_bytes;
      bytes += max_of<int64_t>(min_of<int64_t>(apart, sector_bytes), info.element_bytes) * pass.length();
    }
  }
  return bytes;
}

/// The bytes that each element of a row names by an index in memory, if they are less than two sectors of a
/// table so large; else 0.
FANCY_OUT_OF_LINE inline int64_t narrow_gathered_bytes(const grouped_pass& pass, int64_t table_bytes) {
  if (!pass.along.reads_indices_along(inner_axis)) return 0;
  for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
    const leaf_of_pass of{&pass, leaf};
    const int64_t run = of.across().map.step[inner_axis] == 1 ? pass.across.extents[inner_axis] : 1;
    if (pass.along.is_indexed_along(leaf, inner_axis) && run * of.bytes() < 2 * sector_bytes &&
        of.reached_bytes() >= table_bytes)
      return run * of.bytes();
  }
  return 0;
}

/// Marks the leaves whose packs a walk across rows asks for ahead of their trips.
FANCY_OUT_OF_LINE inline void mark_swept_leaves(const grouped_pass& pass, bool on_device) {
  for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
    const leaf_of_pass of{&pass, leaf};
    if (!pass.along.leaves[leaf].is_vector ||
        (of.column_step() == 0 && !pass.along.is_indexed_along(leaf, inner_axis)))
      continue;
    // A GPU's request brings a whole cache line, of which a narrow gathered row would use little.
    const bool fills_lines = 2 * pass.across.extents[inner_axis] * of.bytes() > read_ahead::line_bytes;
    // A small table stays in L2 by itself, and requests for its few lines would queue up there.
    const bool is_small_table = pass.tree->slots.size > 0 && of.reached_bytes() < 4 << 20;
    pass.uses[leaf].fetches = !on_device || (fills_lines && !is_small_table);
  }
}

}  // namespace fancy::detail
