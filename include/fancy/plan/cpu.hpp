// Chooses how a statement runs on the CPU.
#pragma once

#include <fancy/host/copy_box.hpp>
#include <fancy/plan/overlap.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// How threads keep out of each other's way. Each place meets its updates in row-major order, as in NumPy,
/// so the result does not depend on the number of threads.
struct cpu_plan : plan {
  int64_t grain = 1;          // elements that must stay with one thread
  bool owns_rows = false;     // every thread reads all the indices, and takes the rows whose place is its own
  bool whole_rows = false;    // no index varies along a row
  bool contiguous = false;    // every operand but an index or a border has step 1 along a row
  bool takes_planes = false;  // one loop covers many rows: they are short, crossed, or in bands
  int crossing_leaf = -1;     // one that is contiguous from row to row, as in a transpose

  int64_t band_rows = 0;  // if not 0, the planes are run in bands of at most this many rows
  int64_t depth = 1;      // a band takes its rows from this many planes, one step of `deep_axis` apart
  int deep_axis = 0;
  int64_t block_rows = 1;  // in such a step
  bool borders_move_along[max_rank] = {};

  // What is done about memory that the caches cannot hold.
  bool prefetches = false;  // gathered elements are asked for one by one
  int rows_ahead = 0;       // if not 0, whole rows are asked for, this many before their turn
  int leaf_ahead = -1;      // a leaf without indices whose rows are asked for too
  struct {
    int leaf = 0;
    int64_t lowest_byte = 0;
    int64_t bytes_a_column = 0;
  } stretch;  // what the next row will gather most of
};

inline int64_t bytes_spanned(const census& tree, int leaf) {
  const reach all = byte_reach_of(tree, leaf);
  return all.highest - all.lowest + 1;
}

/// A quarter of a usual last-level cache.
inline constexpr int64_t cached_bytes = 8 << 20;

/// Those that a leaf touches, up to the size of such a cache.
inline int64_t bytes_used(const census& tree, int leaf) {
  const int size = tree.leaves[leaf].element_bytes;
  return min_of(element_count(tree.extents), min_of(bytes_spanned(tree, leaf), 4 * cached_bytes) / size) *
         size;
}

/// Whether the operands together would push each other out of it.
inline bool outgrows_caches(const census& tree) {
  int64_t bytes = 0;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
    bytes += tree.leaves[leaf].touches_memory() ? bytes_used(tree, leaf) : 0;
  return bytes >= 3 * cached_bytes;
}

/// Prefetching costs a second look at the indices, which pays only for memory that does not stay in cache.
/// Where each row gathers most of a stretch of its own, that is fetched whole and in order instead.
inline void plan_prefetches(const census& tree, bool only_copies, bool uncached, cpu_plan& chosen) {
  // Each short row is a miss of its own, so for those the cache that counts is the core's.
  // A plain copy that asks for nothing is left to memmove, which is faster from any cache.
  const bool is_plain_copy = only_copies && tree.slots.size == 0 && !chosen.bypasses_caches;
  if (is_plain_copy && !uncached && !outgrows_caches(tree)) return;
  const int64_t cache_bytes = chosen.whole_rows && chosen.width == 1 ? 512 << 10
                              : is_plain_copy                        ? cached_bytes
                                                                     : 2 << 20;
  constexpr int64_t longest_row = 128 << 10, bytes_ahead = 2048, most_rows_ahead = 16;
  const int64_t columns = tree.extents[inner_axis];
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (!info.touches_memory() || (!uncached && bytes_spanned(tree, leaf) <= cache_bytes)) continue;
    if (chosen.whole_rows) {
      const bool is_read_in_order = !tree.is_indexed(leaf) && info.use == role::value && chosen.width > 1 &&
                                    info.map.step[inner_axis] != 0;
      if (columns * info.element_bytes > longest_row || !(tree.is_indexed(leaf) || is_read_in_order))
        continue;
      chosen.rows_ahead = largest(
          chosen.rows_ahead, min_of(ceil_div(bytes_ahead, columns * info.element_bytes), most_rows_ahead));
      if (is_read_in_order && chosen.leaf_ahead < 0) chosen.leaf_ahead = leaf;
    } else if (tree.is_indexed(leaf)) {
      const indexed_stretch stretch(tree, leaf);
      const int64_t bytes = ((stretch.places - 1) * stretch.stride + 1) * info.element_bytes;
      if (info.map.step[inner_axis] == 0 && bytes <= longest_row && bytes / 32 <= columns) {
        chosen.stretch = {leaf, stretch.lowest * info.element_bytes, ceil_div(bytes, columns)};
      } else {
        chosen.prefetches = true;
      }
    }
  }
}

/// A large target that is only written would then push out more than it leaves there.
inline bool bypass_pays(const census& tree, bool uncached) {
  const leaf_info& target = tree.leaves[0];
  if (!target.is_vector || !target.is_aligned_to_size()) return false;
  if (!uncached && (bytes_used(tree, 0) < cached_bytes || !outgrows_caches(tree))) return false;
  for (int leaf = 1; leaf < tree.leaves.size; ++leaf)
    if (tree.leaves[leaf].touches_memory() && may_share_bytes(tree, 0, tree, leaf)) return false;
  return true;
}

/// Such a leaf is read by narrow strips, so that each of its cache lines is used up while it is held.
inline int crossing_leaf_of(const census& tree) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (info.touches_memory() && magnitude(info.map.step[inner_axis - 1]) == 1 &&
        magnitude(info.map.step[inner_axis]) * info.element_bytes >= cpu_line_bytes)
      return leaf;
  }
  return -1;
}

inline constexpr int row_axis = inner_axis - 1;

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

/// Small planes share their set-up along the outer axis that has most of them within `most_elements`.
inline void plan_depth(const census& tree, int64_t most_elements, cpu_plan& chosen) {
  int64_t rows = tree.extents[row_axis];
  for (int d = row_axis - 1; d >= tree.first_axis; rows *= tree.extents[d--]) {
    const int64_t depth = min_of(tree.extents[d], most_elements / (rows * tree.extents[inner_axis]));
    if (depth <= chosen.depth || !can_join_box(tree, d)) continue;
    chosen.depth = depth;
    chosen.deep_axis = d;
    chosen.block_rows = rows;
  }
}

/// A band stays in the first cache while its boxes take their turns; a transposed copy has only the strip
/// that it is at there.
inline void plan_bands(const census& tree, bool only_copies, cpu_plan& chosen) {
  constexpr int64_t band_bytes = 16 << 10, turned_rows = 256;
  constexpr int64_t fewest_rows = 4;  // longer rows gain more from the row walker's prefetches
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
  // A band asks for no gathered row ahead of its turn, and only a copy's for other rows.
  const int64_t row_bytes = columns * widest;
  const bool is_short = only_copies
                            ? tree.slots.size == 0 && row_bytes < 256
                            : row_bytes < 1024 && farthest_row <= max_of<int64_t>(2 * row_bytes, 512) &&
                                  (tree.slots.size == 0 || row_bytes * plane_rows >= 4096);
  const int64_t rows = largest(band_bytes / widest / columns, is_turned ? turned_rows : 0);
  if (rows < fewest_rows || !(has_border || is_turned || is_short || runs_down_columns(columns, plane_rows)))
    return;
  chosen.band_rows = rows;
  for (int d = tree.first_axis; d < max_rank; ++d)
    chosen.borders_move_along[d] = a_border_moves_along(tree, d, d);
  plan_depth(tree, 2 * band_bytes / widest, chosen);
}

/// What the planner must know of a statement's type.
struct cpu_traits {
  int width;  // the lanes of a pack, or 1 if only the element walk exists
  bool unique_indices;
  /// Only then may threads share a target with duplicates: a mask can hide the first element of a row, and
  /// with it the row's owner.
  bool plain_target;
  bool can_bypass;
  bool only_copies;
};

FANCY_OUT_OF_LINE inline cpu_plan plan_for_cpu(census& tree, const cpu_traits& traits, int threads,
                                               const tuning& forced) {
  const int width = traits.width;
  const bool independent = writes_each_place_once(tree, traits.unique_indices);
  cpu_plan chosen;
  chosen.strategy = "cpu";
  chosen.rank = simplify_axes(tree, !independent);
  measure_reach(tree);
  chosen.whole_rows = !tree.any_index_varies_along(inner_axis);
  // Gathering strided elements into a pack costs more than the pack saves.
  bool dense = chosen.whole_rows && tree.extents[inner_axis] >= width;
  for (const leaf_info& leaf : tree.leaves)
    dense = dense && (!leaf.touches_memory() || magnitude(leaf.map.step[inner_axis]) <= 1);
  chosen.width = dense ? width : 1;
  chosen.strip_items = tree.extents[inner_axis];
  chosen.items = element_count(tree.extents);
  mark_vectors(tree, chosen, false);
  chosen.contiguous = dense && width > 1;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
    if (tree.leaves[leaf].map.step[inner_axis] != 1 && !tree.is_in_index(leaf) &&
        !tree.leaves[leaf].is_border_position())
      chosen.contiguous = false;

  chosen.bypasses_caches = traits.can_bypass && bypass_pays(tree, forced.uncached);
  plan_prefetches(tree, traits.only_copies, forced.uncached, chosen);
  // A short row does not repay its set-up. Strips change the order, so their places must be independent.
  const bool short_rows =
      tree.extents[inner_axis] < (chosen.whole_rows ? largest(width, 5) : 5) && chosen.width == 1;
  if (independent && !short_rows) chosen.crossing_leaf = crossing_leaf_of(tree);
  if (independent && width > 1 && chosen.whole_rows && chosen.rank > 1)
    plan_bands(tree, traits.only_copies, chosen);
  chosen.takes_planes = short_rows || chosen.crossing_leaf >= 0 || chosen.band_rows > 0;

  constexpr int64_t elements_worth_a_thread = 1 << 15;
  chosen.threads =
      largest(1, min_of<int64_t>(threads, element_count(tree.extents) / elements_worth_a_thread));
  if (independent || chosen.threads == 1) return chosen;
  const strides<max_rank>& step = tree.leaves[0].map.step;
  const int outermost = max_rank - chosen.rank;
  const bool distinct = traits.plain_target && moves_are_distinct(tree, 0);
  if (distinct && step[outermost] != 0 && tree.extents[outermost] >= chosen.threads) {
    chosen.grain = chosen.rank > 1 ? chosen.items / tree.extents[outermost] : 1;
  } else if (distinct && chosen.width > 1 && step[inner_axis] != 0 && tree.slots.size > 0) {
    chosen.owns_rows = true;
    chosen.takes_planes = false;
  } else {
    chosen.threads = 1;
  }
  return chosen;
}

}  // namespace fancy::detail
