// Chooses how many rows and planes the CPU takes at a time, where it runs a statement by boxes.
#pragma once

#include <fancy/host/copy_box.hpp>
#include <fancy/plan/cpu_plan.hpp>

namespace fancy::detail {

inline bool a_border_moves_along(const census& tree, int axis, int also) {
  for (const leaf_info& leaf : tree.leaves)
    if (leaf.is_border_position() && leaf.map.step[axis] != 0 && leaf.map.step[also] != 0) return true;
  return false;
}

/// A border that moves along two axes runs at a slant, and leaves no boxes.
inline bool can_join_box(const census& tree, int axis) {
  return !tree.any_index_varies_along(axis) && !a_border_moves_along(tree, axis, inner_axis) &&
         (axis == row_axis || !a_border_moves_along(tree, axis, row_axis));
}

inline constexpr int64_t near_band_bytes = 16 << 10;

/// How many rows or planes of that size a band takes. Its boxes take turns, so what they share must stay in
/// the first cache: all of a short step, or the ends of a long one. The more steps, the less set-up.
inline int64_t steps_in_band(int64_t step_bytes) {
  constexpr int64_t far_band_bytes = 256 << 10;
  return max_of(near_band_bytes / step_bytes,
                min_of(near_band_bytes / cpu_line_bytes, far_band_bytes / step_bytes));
}

/// Small planes share their set-up along the outer axis that gives a box most of them. Once a box has a fair
/// size, a further axis must stay within the first cache. Until then the set-up, which borders make longer,
/// costs more than a miss.
inline void plan_depth(const census& tree, int64_t row_bytes, bool has_border, cpu_plan& chosen) {
  const int64_t fair_box = has_border ? 2048 : 512;
  int64_t rows = tree.extents[row_axis];
  const int64_t plane = rows * tree.extents[inner_axis];
  const int64_t least = 2 * plane < fair_box ? 16 : 1, most = 2 * steps_in_band(row_bytes) / rows;
  for (int d = row_axis - 1; d >= tree.first_axis; rows *= tree.extents[d--]) {
    const bool is_fair = chosen.depth > 1 && chosen.depth * plane >= fair_box;
    const int64_t room =
        is_fair ? 2 * near_band_bytes / (rows * row_bytes) : max_of(steps_in_band(rows * row_bytes), least);
    const int64_t depth = min_of(min_of(tree.extents[d], most), room);
    if (depth <= chosen.depth || !can_join_box(tree, d)) continue;
    chosen.depth = depth;
    chosen.deep_axis = d;
    chosen.block_rows = rows;
  }
}

/// A transposed copy has only the strip that it is at in the first cache, so its bands may be larger.
inline void plan_bands(const census& tree, bool only_copies, cpu_plan& chosen) {
  constexpr int64_t turned_rows = 256;
  if (!can_join_box(tree, row_axis) || (chosen.crossing_leaf >= 0 && !only_copies)) return;
  const int64_t columns = tree.extents[inner_axis], plane_rows = tree.extents[row_axis];
  bool has_border = false, is_turned = false;
  int widest = 1;
  int64_t farthest_row = 0;
  for (const leaf_info& leaf : tree.leaves) {
    has_border = has_border || leaf.is_border_position();
    is_turned =
        is_turned || (only_copies && leaf.touches_memory() && magnitude(leaf.map.step[row_axis]) == 1 &&
                      magnitude(leaf.map.step[inner_axis]) > 1);
    widest = largest(widest, leaf.element_bytes);
    farthest_row = max_of(farthest_row, magnitude(leaf.map.step[row_axis]) * leaf.element_bytes);
  }
  // A band asks for no gathered row ahead of its turn, and only a copy's for other rows. It resolves its
  // indices once a plane, at more cost than the loop for rows without packs has for a few rows.
  const int64_t row_bytes = columns * widest;
  const bool repays_indices = tree.slots.size == 0 || row_bytes * plane_rows >= 4096 ||
                              (!chosen.gathers_far && (chosen.width > 1 || columns * plane_rows >= 48));
  const bool is_short =
      only_copies ? tree.slots.size == 0 && (row_bytes < 256 || chosen.contiguous)
                  : row_bytes < 1024 && farthest_row <= max_of<int64_t>(2 * row_bytes, 512) && repays_indices;
  // Longer rows gain more from the row walker's prefetches.
  if (!is_turned && row_bytes > (only_copies ? 64 << 10 : 4 << 10)) return;
  if (!(has_border || is_turned || is_short || runs_down_columns(columns, plane_rows))) return;
  chosen.band_rows = max_of(steps_in_band(row_bytes), is_turned ? turned_rows : 1);
  plan_depth(tree, row_bytes, has_border, chosen);
}

}  // namespace fancy::detail
