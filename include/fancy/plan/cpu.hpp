// Chooses how a statement runs on the CPU.
#pragma once

#include <fancy/plan/cpu_tiles.hpp>
#include <fancy/plan/overlap.hpp>

namespace fancy::detail {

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
    chosen.gathers_far = chosen.gathers_far || tree.is_indexed(leaf);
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

/// Or whether two targets meet.
inline bool reads_target(const census& tree) {
  for (int written = 0; written < tree.leaves.size; ++written)
    for (int read = 0; read < tree.leaves.size && tree.leaves[written].use == role::written; ++read)
      if (read != written && tree.leaves[read].touches_memory() && may_share_bytes(tree, written, tree, read))
        return true;
  return false;
}

/// A large target that is only written would then push out more than it leaves there.
inline bool bypass_pays(const census& tree, bool uncached) {
  const leaf_info& target = tree.leaves[0];
  if (!target.is_vector || !target.is_aligned_to_size()) return false;
  if (!uncached && (bytes_used(tree, 0) < cached_bytes || !outgrows_caches(tree))) return false;
  return !reads_target(tree);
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

/// Packs are written forwards. A row has each place once, so its order does not matter.
inline void reverse_rows(census& tree) {
  for (leaf_info& leaf : tree.leaves) {
    int64_t& step = leaf.map.step[inner_axis];
    leaf.map.base += step * (tree.extents[inner_axis] - 1);
    step = -step;
  }
}

/// Indices and borders aside.
inline bool all_are_contiguous(const census& tree) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (info.map.step[inner_axis] != 1 && !tree.is_in_index(leaf) && !info.is_border_position()) return false;
  }
  return true;
}

/// They take the ends of contiguous rows, and in a band all of a row that is shorter than a whole pack.
inline void plan_narrow_packs(census& tree, cpu_plan& chosen) {
  chosen.takes_narrow_packs = chosen.contiguous;
  if (chosen.width > 1 || chosen.band_rows == 0 || chosen.buffered_leaves != 0 ||
      tree.extents[inner_axis] < narrow_width || !all_are_contiguous(tree))
    return;
  chosen.takes_narrow_packs = true;
  chosen.width = narrow_width;
  mark_vectors(tree, chosen, false);
}

/// A pack in which a mask of counts changes compares them lane by lane, and costs more than its elements
/// would. In rows under two packs most are of that kind, which only a costly formula repays.
inline bool mask_splits_most_packs(const census& tree, const cpu_traits& traits) {
  if (!traits.compares_counts || traits.work > 4 || tree.extents[inner_axis] >= 2 * traits.width)
    return false;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (info.is_iota && !info.is_border_position() && info.map.step[inner_axis] != 0) return true;
  }
  return false;
}

FANCY_OUT_OF_LINE inline cpu_plan plan_for_cpu(census& tree, const cpu_traits& traits, int threads,
                                               const tuning& forced) {
  const int width = traits.width;
  const bool independent = writes_each_place_once(tree, traits.unique_indices);
  cpu_plan chosen;
  chosen.strategy = "cpu";
  chosen.rank = simplify_axes(tree, !independent);
  chosen.whole_rows = !tree.any_index_varies_along(inner_axis);
  if (chosen.whole_rows && tree.leaves[0].map.step[inner_axis] == -1) reverse_rows(tree);
  measure_reach(tree);
  // Gathering strided elements into a pack costs more than the pack saves.
  const bool dense = chosen.whole_rows && tree.extents[inner_axis] >= width &&
                     tree.leaves[0].map.step[inner_axis] == 1 && has_unit_steps(tree) &&
                     !mask_splits_most_packs(tree, traits);
  chosen.width = dense ? width : 1;
  chosen.strip_items = tree.extents[inner_axis];
  chosen.items = element_count(tree.extents);
  mark_vectors(tree, chosen, false);
  chosen.contiguous = dense && width > 1 && all_are_contiguous(tree);

  chosen.bypasses_caches = traits.can_bypass && bypass_pays(tree, forced.uncached);
  plan_prefetches(tree, traits.only_copies, forced.uncached, chosen);
  // A short row does not repay its set-up. Strips change the order, so their places must be independent.
  const bool short_rows =
      tree.extents[inner_axis] < (chosen.whole_rows ? largest(width, 5) : 5) && chosen.width == 1;
  if (independent && !short_rows) chosen.crossing_leaf = crossing_leaf_of(tree);
  if (independent && width > 1 && chosen.whole_rows && chosen.rank > 1) {
    if (forced.strategy == "flat" || !try_tiles(tree, traits, chosen))
      plan_bands(tree, traits.only_copies, chosen);
    for (int d = tree.first_axis; d < max_rank && chosen.band_rows > 0; ++d)
      chosen.borders_move_along[d] = a_border_moves_along(tree, d, d);
  }
  if (traits.has_narrow_packs && forced.strategy != "flat") plan_narrow_packs(tree, chosen);
  const bool has_ends = chosen.buffered_leaves != 0 || (chosen.takes_narrow_packs && !dense) ||
                        (dense && (tree.extents[inner_axis] % width != 0 || tree.rewrites.borders > 0));
  chosen.may_write_twice =
      has_ends && traits.may_repeat && !traits.only_copies && independent && !reads_target(tree);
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
