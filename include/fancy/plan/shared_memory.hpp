// Plans for the strategies that go through shared memory: tile, staged and bins.
//
// Each `try_` function leaves the census alone unless it returns true. With `forced` it asks only whether
// the strategy can work, and not whether it pays.
#pragma once

#include <fancy/plan/strategy.hpp>

namespace fancy::detail {

/// What a block gets without asking for more, less room for padding.
inline constexpr int64_t shared_bytes_limit = (48 << 10) - 8;

/// A tile is this many packs, with 128 or 256 bytes along the value's axis.
inline constexpr int tile_packs = 1024;
constexpr int tile_packs_across(int width) { return width >= 8 ? 8 : 16; }

/// The axis that the value's first strided leaf is contiguous along, or -1.
inline int crossing_axis(const census& tree) {
  for (const leaf_info& leaf : tree.leaves) {
    if (!leaf.touches_memory() || leaf.use != role::value || magnitude(leaf.map.step[inner_axis]) <= 1)
      continue;
    for (int d = tree.first_axis; d < inner_axis; ++d)
      if (leaf.map.step[d] == 1 && !tree.any_index_varies_along(d)) return d;
  }
  return -1;
}

/// `across` is the crossing axis.
FANCY_COLD inline bool try_tile(census& tree, const statement_traits& traits, int across, bool forced,
                                plan& chosen) {
  if (tree.any_index_varies_along(inner_axis)) return false;
  // A thin tile idles most of its threads, and L1 does as well for it.
  const int least = 4 * traits.row_width;
  if (!forced && (tree.leaves[0].map.step[inner_axis] != 1 || tree.extents[across] < least ||
                  tree.extents[inner_axis] < least))
    return false;
  for (int d = across; d < inner_axis - 1; ++d) swap_axes(tree, d, d + 1);
  chosen.strategy = strategy::tile;
  chosen.width = traits.row_width;
  cut_into_packs(tree, chosen, 0);
  return true;
}

/// Makes a leaf count places in shared memory, `columns` apart, and records where it was.
inline void move_to_shared(census& tree, int leaf, const indexed_stretch& stretch, int columns,
                           block_plan& blocks) {
  leaf_info& info = tree.leaves[leaf];
  blocks.outside = info;
  blocks.outside.map.base += stretch.lowest;
  blocks.places = stretch.places;
  blocks.stride = stretch.stride;
  blocks.columns = columns;
  for (slot_info& slot : tree.slots)
    if (slot.body.contains(leaf))
      slot.steps[leaf - slot.body.first] = slot.step_of(leaf) / stretch.stride * columns;
  info.map = {info.lowest - stretch.lowest / stretch.stride * columns, {}};
}

inline bool can_stage(const census& tree, const statement_traits& traits) {
  const int leaf = traits.staged_leaf;
  if (leaf < 0 || tree.leaves[leaf].map.step[inner_axis] != 0) return false;
  for (const slot_info& slot : tree.slots)
    if (slot.extent == 0) return false;
  return tree.leaves[leaf].is_aligned_to_size();
}

/// Only where `can_stage`.
FANCY_COLD inline bool try_staged(census& tree, const statement_traits& traits,
                                  const device_properties& device, bool forced, plan& chosen) {
  const int leaf = traits.staged_leaf;
  const indexed_stretch stretch(tree, leaf);
  // Seven such blocks fit on a multiprocessor of an H100.
  if (stretch.places * tree.leaves[leaf].element_bytes > 32 << 10) return false;
  int64_t group_rows = 1;
  for (int d = inner_axis - 1; d >= 0 && tree.leaves[leaf].map.step[d] == 0; --d)
    group_rows *= tree.extents[d];
  const int64_t group_elements = group_rows * tree.extents[inner_axis];
  const int64_t chunk_items = greater_of<int64_t>(4 * block_threads, 4 * stretch.places / traits.lane_width);
  const int64_t block_elements = lesser(group_elements, chunk_items * traits.lane_width);
  const bool pays = tree.is_indexed_along(leaf, inner_axis) && stretch.stride == 1 &&
                    2 * stretch.combinations >= stretch.places && 2 * group_elements >= stretch.places &&
                    group_elements >= int64_t{block_threads} * traits.lane_width &&
                    element_count(tree.extents) / block_elements >= 2 * device.multiprocessors;
  if (!forced && !pays) return false;
  chosen.strategy = strategy::staged;
  chosen.width = traits.lane_width;
  cut_into_packs(tree, chosen, 0);
  chosen.blocks.group_items = group_rows * chosen.strip_items;
  chosen.blocks.chunk_items = chunk_items;
  const int64_t bytes = tree.leaves[leaf].element_bytes;
  move_to_shared(tree, leaf, stretch, 1, chosen.blocks);
  leaf_info& outside = chosen.blocks.outside;
  auto address_bits = outside.address + outside.map.base * bytes;
  for (const int64_t step : outside.map.step) address_bits |= step * bytes;
  outside.is_vector = stretch.stride == 1 && address_bits % vector_bytes == 0;
  return true;
}

/// Only where the statement has bins.
FANCY_COLD inline bool try_bins(census& tree, const statement_traits& traits, const device_properties& device,
                                bool forced, plan& chosen) {
  const indexed_stretch stretch(tree, 0);
  const strides<max_rank>& step = tree.leaves[0].map.step;
  const int64_t room = shared_bytes_limit / traits.bin_bytes / stretch.places;
  const int width = traits.lane_width;
  const bool has_columns = step[inner_axis] != 0;
  if (room < (has_columns ? width : 1)) return false;
  const int64_t row_packs = ceil_div(tree.extents[inner_axis], width);
  // A power of two keeps the strips on whole sectors.
  int strip_items = 1;
  while (has_columns && strip_items < lesser<int64_t>(row_packs, 16) && 2 * strip_items * width <= room)
    strip_items *= 2;
  const int64_t strips = has_columns ? ceil_div(row_packs, strip_items) : 1;
  if (strips > most_grid_rows) return false;

  int64_t groups = 1;
  for (int d = 0; d < inner_axis; ++d) groups *= step[d] != 0 ? tree.extents[d] : 1;
  const int64_t updates =
      (has_columns ? row_count(tree) : element_count(tree.extents)) / groups;  // of one column
  const int64_t blocks = groups * strips;
  const bool whole_sectors = strips == 1 || strip_items * width * tree.leaves[0].element_bytes >= 32;
  const int64_t block_elements = updates * (has_columns ? strip_items * width : 1);
  // Bins pay when they absorb many updates each, or when they turn scattered writes into whole sectors.
  const bool absorbs = traits.accumulates && updates >= 16 * stretch.places;
  const bool orders = tree.is_indexed_along(0, inner_axis) && 2 * updates >= stretch.places &&
                      blocks >= 2 * device.multiprocessors;
  if (!forced && !(whole_sectors && block_elements >= int64_t{block_threads} * width && (absorbs || orders)))
    return false;

  // The axes that tell groups apart go outside those that a group's updates run along.
  int first = max_rank - chosen.rank;
  for (int d = first; d < inner_axis; ++d) {
    if (step[d] == 0) continue;
    for (int at = d; at > first; --at) swap_axes(tree, at, at - 1);
    ++first;
  }
  chosen.strategy = strategy::bins;
  chosen.width = width;
  cut_into_packs(tree, chosen, has_columns ? strip_items : 0);
  chosen.blocks.group_items = chosen.items / groups;
  const int64_t splits = greater_of<int64_t>(
      1, lesser(int64_t{64} * device.multiprocessors / blocks, updates / (20 * stretch.places)));
  chosen.blocks.chunk_items =
      ceil_div(ceil_div(chosen.blocks.group_items, splits), block_threads) * block_threads;
  move_to_shared(tree, 0, stretch, has_columns ? static_cast<int>(chosen.strip_items) * width : 1,
                 chosen.blocks);
  tree.leaves[0].map.step[inner_axis] = has_columns ? 1 : 0;
  chosen.merge_period = has_columns ? static_cast<int>(chosen.strip_items) : 1;
  return true;
}

}  // namespace fancy::detail
