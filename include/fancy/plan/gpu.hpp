// Chooses how a statement runs on a GPU, from its shapes, strides and types and the device's properties.
#pragma once

#include <fancy/plan/shared_memory.hpp>
#include <fancy/plan/strategy.hpp>
#include <fancy/plan/strips.hpp>

namespace fancy::detail {

/// The lead that aligns the packs of the target, or 0. A width is a power of two.
inline int aligning_lead(const census& tree, int width) {
  const leaf_info& target = tree.leaves[0];
  const auto lead = static_cast<int>((target.address / target.element_bytes + target.map.base) & (width - 1));
  return lead != 0 && can_be_vector(tree, 0, width, true, lead) ? lead : 0;
}

/// Whether a condition that is no index switches the target's lanes on and off along a row.
inline bool is_masked(const census& tree) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (info.use == role::index && info.map.step[inner_axis] != 0 && !tree.is_in_index(leaf)) return true;
  }
  return false;
}

/// Packs pay when they are mostly full and the target takes them whole: the scalar stores of a pack would
/// each write part of a sector, where those of `flat` are coalesced.
FANCY_OUT_OF_LINE inline bool packs_pay(const census& tree, const statement_traits& traits,
                                        const device_properties& device, int width) {
  if (width < 2 || (traits.accumulates && !(traits.vector_atomics && device.compute_capability >= 90)))
    return false;
  // A mask breaks every pack's store into such parts; only narrow elements still gain from their loads.
  if (width <= 4 && is_masked(tree)) return false;
  const int lead = aligning_lead(tree, width);
  const int64_t columns = tree.extents[inner_axis];
  const bool full = (lead == 0 && (columns & (width - 1)) == 0) || columns >= int64_t{8} * width;
  return full && can_be_vector(tree, 0, width, true, lead) && !tree.is_indexed_along(0, inner_axis);
}

/// Whether a 32-bit count of packs stays within the divider's range, with room for a last block's spare
/// threads.
inline bool counts_fit(const census& tree, int width) {
  constexpr int64_t limit = (int64_t{1} << 31) - (int64_t{1} << 24);
  const int64_t columns = tree.extents[inner_axis];
  return columns < 2 * limit && row_count(tree) * packs_for(columns + width - 1, width) < limit;
}

/// The lanes with which `rows` pays, or 0: half as many where only that suits the rows of a narrow table.
inline int paying_row_width(const census& tree, const statement_traits& traits,
                            const device_properties& device, bool narrow) {
  if (packs_pay(tree, traits, device, traits.row_width)) return traits.row_width;
  const int half = traits.row_width / 2;
  return traits.has_half_rows && narrow && counts_fit(tree, half) && packs_pay(tree, traits, device, half)
             ? half
             : 0;
}

/// The most threads between two that a warp can merge.
inline constexpr int longest_merge_period = 16;

/// Whether neighbouring rows may name one row of the target, and are too wide for a warp to merge them.
inline bool stacks_pay(const census& tree) {
  const strides<max_rank>& step = tree.leaves[0].map.step;
  return tree.extents[inner_axis] > longest_merge_period && tree.extents[inner_axis - 1] >= stack_height &&
         step[inner_axis] != 0 && step[inner_axis - 1] == 0 && !tree.is_indexed_along(0, inner_axis);
}

struct strategy_and_width {
  detail::strategy strategy;
  int width;
};

inline strategy_and_width generic_strategy(const census& tree, const statement_traits& traits,
                                           const device_properties& device, strategy forced, bool narrow) {
  const bool rows_apply = traits.row_width > 0 && !tree.any_index_varies_along(inner_axis);
  const int row_width = rows_apply ? paying_row_width(tree, traits, device, narrow) : 0;
  const strategy_and_width rows{strategy::rows, row_width > 0 ? row_width : traits.row_width},
      lanes{strategy::lanes, traits.lane_width}, stacked{strategy::stacked, stack_height},
      flat{strategy::flat, flat_width};
  // Without narrow kernels, it is the only one there is.
  if (rows_apply && (forced == strategy::rows || !traits.narrow_kernels)) return rows;
  const bool lanes_apply =
      traits.lane_width > 1 && tree.slots.size > 0 && narrow && counts_fit(tree, traits.lane_width);
  const bool stacks_apply = traits.has_stacks && narrow && counts_fit(tree, 1);
  if (forced == strategy::flat) return flat;
  if (forced == strategy::lanes && lanes_apply) return lanes;
  if (forced == strategy::stacked && stacks_apply) return stacked;
  if (row_width > 0) return rows;
  // The packs of `lanes` may be narrower, and so fit rows that those of `rows` do not.
  if (lanes_apply && packs_pay(tree, traits, device, traits.lane_width)) return lanes;
  return stacks_apply && stacks_pay(tree) ? stacked : flat;
}

/// Further trips find their indices, or their source row, in L1 (paged_read and segment_max gain 4 to 6%).
/// They are taken only when there are blocks enough to fill the device many times over.
inline int best_trips(const census& tree, const plan& chosen, const device_properties& device) {
  if (chosen.patches) return patch_trips;
  const bool flat = chosen.strategy == strategy::flat;
  const int64_t plenty = int64_t{flat ? 512 : 64} * block_threads * device.multiprocessors;
  if (tree.slots.size == 0 || chosen.items * chosen.strips < plenty) return 1;
  return flat ? 4 : 2;
}

inline bool try_shared_memory(census& tree, const statement_traits& traits, const device_properties& device,
                              strategy forced, plan& chosen) {
  const auto may_be = [&](strategy which) { return forced == which || forced == strategy::automatic; };
  const bool is_forced = forced != strategy::automatic;
  const int across = traits.has_tile ? crossing_axis(tree) : -1;
  return (may_be(strategy::bins) && traits.bin_bytes > 0 &&
          try_bins(tree, traits, device, is_forced, chosen)) ||
         (may_be(strategy::staged) && can_stage(tree, traits) &&
          (is_forced || (packs_pay(tree, traits, device, traits.lane_width) &&
                         aligning_lead(tree, traits.lane_width) == 0)) &&
          try_staged(tree, traits, device, is_forced, chosen)) ||
         (may_be(strategy::tile) && across >= 0 && try_tile(tree, traits, across, is_forced, chosen));
}

inline plan plan_for_gpu(census& tree, const statement_traits& traits, const device_properties& device,
                         const tuning& forced) {
  plan chosen;
  chosen.rank = simplify_axes(tree, false);
  const bool narrow = measure_reach(tree) && traits.narrow_kernels && !forced.wide_offsets;
  if (narrow && counts_fit(tree, 1) && try_shared_memory(tree, traits, device, forced.strategy, chosen)) {
    chosen.wide_offsets = false;
    if (forced.trips > 0) chosen.blocks.chunk_items = int64_t{forced.trips} * block_threads;
    mark_vectors(tree, chosen, true);
    return chosen;
  }
  const auto [generic, width] = generic_strategy(tree, traits, device, forced.strategy, narrow);
  chosen.strategy = generic;
  chosen.width = width;
  if (chosen.strategy == strategy::stacked) {
    chosen.strip_items = tree.extents[inner_axis];
    chosen.items = chosen.strip_items * ceil_div(row_count(tree), stack_height);
    chosen.wide_offsets = false;
    return chosen;
  }
  if (chosen.strategy == strategy::flat) {
    chosen.strip_items = tree.extents[inner_axis];
    chosen.items = element_count(tree.extents);
    chosen.wide_offsets = !narrow || !counts_fit(tree, 1);
  } else {
    chosen.lead = aligning_lead(tree, chosen.width);
    cut_into_strips(tree, device, forced, chosen);
    chosen.wide_offsets = !narrow || !counts_fit(tree, chosen.width);
  }
  // More trips keep a huge statement within the limits of a grid.
  const int64_t fewest_trips =
      ceil_div(chosen.items, block_threads * (chosen.patches ? most_grid_rows : INT32_MAX));
  chosen.trips = largest(forced.trips > 0 ? forced.trips : best_trips(tree, chosen, device), fewest_trips);
  const int64_t period = tree.leaves[0].map.step[inner_axis] == 0 ? 1 : chosen.strip_items;
  chosen.merge_period = period <= longest_merge_period ? static_cast<int>(period) : 0;
  mark_vectors(tree, chosen, true);
  return chosen;
}

}  // namespace fancy::detail
