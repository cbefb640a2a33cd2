// Plans a reduction: which side its packs run along, and how many threads share each result.
#pragma once

#include <fancy/kernel/reduction_kernel.hpp>
#include <fancy/plan/pieces.hpp>
#include <fancy/plan/walks.hpp>

namespace fancy::detail {

/// A reduction is two walks whose offsets add up: one over the kept axes and one over the reduced axes.
/// A part is one pack of results over one range of the reduced walk, and a group of threads shares it.
struct reduction_plan {
  census kept_axes, reduced_axes;  // the tree, with the other side's extents set to 1
  plan kept, reduced;
  bool packs_are_reduced = false;
  int group = 1;  // threads on one part

  int64_t splits = 1;  // parts for each pack of results; with more than one, a second launch merges them
  int64_t split_items = 0;
  /// Splits that run together. Later rounds merge into their partial results, so scratch does not grow with
  /// the operand.
  int64_t live_splits = 1;

  const plan& packed() const { return packs_are_reduced ? reduced : kept; }
  int64_t parts_from(int64_t first_split) const {
    return kept.items * min_of(live_splits, splits - first_split);
  }
  const char* method() const { return packs_are_reduced ? "reduce along rows" : "reduce down columns"; }
};

/// Whether the innermost reduced axis lies inside the innermost kept one in memory.
inline bool reduced_is_inner(const census& kept, const census& reduced, int first_value_leaf,
                             bool last_axis_is_reduced) {
  if (kept.extents[inner_axis] == 1 || reduced.extents[inner_axis] == 1)
    return reduced.extents[inner_axis] > 1;
  for (int leaf = first_value_leaf; leaf < kept.leaves.size; ++leaf) {
    const int64_t along_kept = magnitude(kept.leaves[leaf].map.step[inner_axis]);
    const int64_t along_reduced = magnitude(reduced.leaves[leaf].map.step[inner_axis]);
    if (kept.leaves[leaf].touches_memory() && along_kept != 0 && along_reduced != 0)
      return along_reduced < along_kept;
  }
  return last_axis_is_reduced;
}

/// Threads along the packed side are neighbours, so that their loads coalesce. Groups and splits grow until
/// the device is full, as long as each thread keeps a few packs to load.
inline void share_among_threads(reduction_plan& chosen, const device_properties& device, bool may_split) {
  const int64_t results = chosen.kept.items;
  const int64_t length = chosen.reduced.items;
  const int64_t resident = int64_t{2048} * device.multiprocessors;
  constexpr int warp = 32;
  int most = block_threads;
  for (int across = 1; !chosen.packs_are_reduced && across < min_of<int64_t>(results, warp); across *= 2)
    most /= 2;
  const auto wants_more = [&](int64_t group) {
    if (results * group < resident && group * (chosen.packs_are_reduced ? 1 : 2) < length) return true;
    return chosen.packs_are_reduced && length > group * (group < warp ? 2 : 2 * reduction_batch);
  };
  while (chosen.group < most && wants_more(chosen.group)) chosen.group *= 2;

  const int64_t batch_items = int64_t{chosen.group} * reduction_batch;
  // Down columns, every thread group leaves a whole row of partial results, so fewer are better
  // (column_sums).
  const int64_t threads = chosen.packs_are_reduced ? 4 * resident : resident / 2;
  int64_t splits = 1;
  if (may_split && results * chosen.group < resident)
    splits = min_of(threads / (results * chosen.group), length / (2 * batch_items));
  // Beyond this many additions in a row, the carried error of a float sum would itself lose bits.
  constexpr int64_t most_batches = 4096;
  const int64_t batches = ceil_div(length, batch_items * max_of<int64_t>(splits, 1));
  chosen.split_items = batch_items * (may_split ? min_of(batches, most_batches) : batches);
  chosen.live_splits = ceil_div(threads, results * chosen.group);
}

/// What the planner must know of a reduction's type.
struct reduction_traits {
  int width;              // the lanes of a pack
  bool has_single_lanes;  // whether there is also a kernel for packs of one lane
  int first_value_leaf;
  bool may_split;
};

/// Makes `side` the part of `whole` along the axes that `results` keeps, or along the others.
inline void take_side(const census& whole, const full_shape& results, bool kept, census& side) {
  for (int leaf = 0; leaf < whole.leaves.size; ++leaf) side.leaves[leaf] = whole.leaves[leaf];
  for (int d = 0; d < max_rank; ++d) side.extents[d] = (results[d] != 1) == kept ? whole.extents[d] : 1;
}

/// The reach of `whole` has been measured. `device` is null on the CPU.
FANCY_OUT_OF_LINE inline void plan_reduction(const census& whole, const full_shape& results,
                                             const reduction_traits& traits, const device_properties* device,
                                             reduction_plan& chosen) {
  chosen = {chosen.kept_axes, chosen.reduced_axes, {}, {}};
  census& kept = chosen.kept_axes;
  census& reduced = chosen.reduced_axes;
  take_side(whole, results, true, kept);
  take_side(whole, results, false, reduced);
  bool last_axis_is_reduced = false;
  for (int d = 0; d < max_rank; ++d)
    if (whole.extents[d] != 1) last_axis_is_reduced = results[d] == 1;
  chosen.kept.rank = simplify_axes(kept, false);
  chosen.reduced.rank = simplify_axes(reduced, false);
  chosen.packs_are_reduced = reduced_is_inner(kept, reduced, traits.first_value_leaf, last_axis_is_reduced);
  census& packed = chosen.packs_are_reduced ? reduced : kept;
  const census& other = chosen.packs_are_reduced ? kept : reduced;
  const bool fills_packs =
      2 * packed.extents[inner_axis] > traits.width && !packed.any_index_varies_along(inner_axis);
  const int width = fills_packs || !traits.has_single_lanes ? traits.width : 1;
  (chosen.packs_are_reduced ? chosen.reduced : chosen.kept).width = width;
  cut_into_packs(kept, chosen.kept, 0);
  chosen.reduced.strip_items = 1;  // a divisor, even where there is nothing to reduce
  if (element_count(reduced.extents) > 0) cut_into_packs(reduced, chosen.reduced, 0);

  for (int leaf = 0; leaf < whole.leaves.size; ++leaf) {
    bool vector = width > 1 && can_be_vector(packed, leaf, width, device != nullptr);
    const int bytes = whole.leaves[leaf].element_bytes;
    for (const int64_t step : other.leaves[leaf].map.step)
      vector = vector && (device == nullptr || step * bytes % min_of(width * bytes, vector_bytes) == 0);
    packed.leaves[leaf].is_vector = vector;
    // The base is counted once, on the kept side.
    reduced.leaves[leaf].lowest = reduced.leaves[leaf].map.base;
  }

  if (device != nullptr) {
    share_among_threads(chosen, *device, traits.may_split);
  } else {
    // Short ranges keep a sweep down columns in cache. They do not depend on the threads, so neither do the
    // bits.
    chosen.split_items = traits.may_split ? 256 : chosen.reduced.items;
  }
  chosen.splits = chosen.reduced.items > 0 ? ceil_div(chosen.reduced.items, chosen.split_items) : 1;
  constexpr int64_t spare_states = 1 << 18;
  const int64_t affordable = max_of<int64_t>(spare_states / element_count(kept.extents), 2);
  chosen.live_splits = min_of(chosen.splits, max_of(chosen.live_splits, affordable));
}

/// The pieces of one reduction share its partial results, so each must have as many, and write them all.
inline void keep_live_splits(reduction_plan& chosen, int64_t live_splits) {
  chosen.live_splits = live_splits;
  if (chosen.splits >= live_splits) return;
  chosen.splits = live_splits;
  chosen.split_items = ceil_div(chosen.reduced.items, live_splits);
}

/// One launch of a plan.
struct reduction_round {
  const reduction_plan& chosen;
  int64_t first_split;
  int64_t count;
  void* partials;
  int64_t partial_stride;
  bool adds_to_partials;

  FANCY_OUT_OF_LINE grid_size grid() const {
    return grid_size(ceil_div(chosen.parts_from(first_split), block_threads / chosen.group));
  }
};

template <class Offset, int Leaves>
FANCY_OUT_OF_LINE reduction_walk<Offset, Leaves> reduction_walk_of(const reduction_round& round,
                                                                   fault_sink faults) {
  const reduction_plan& chosen = round.chosen;
  const auto kept = detail::walk_of<Offset, Leaves>(chosen.kept_axes, chosen.kept, faults);
  const auto reduced = detail::walk_of<Offset, Leaves>(chosen.reduced_axes, chosen.reduced, faults);
  const int64_t columns = chosen.reduced_axes.extents[inner_axis];
  return {.kept = kept,
          .reduced = reduced,
          .results = divider<Offset>(static_cast<Offset>(chosen.kept.items)),
          .parts = static_cast<Offset>(chosen.parts_from(round.first_split)),
          .first_split = static_cast<Offset>(round.first_split),
          .split_items = static_cast<Offset>(chosen.split_items),
          .group_bits = __builtin_ctz(chosen.group),
          .spacing_bits = chosen.packs_are_reduced ? 0 : __builtin_ctz(block_threads / chosen.group),
          .packs_are_reduced = chosen.packs_are_reduced,
          .adds_to_partials = round.adds_to_partials,
          .packs = chosen.packs_are_reduced ? reduced.run : kept.run,
          .plain_items = static_cast<Offset>(chosen.reduced.rank == 1 ? columns / chosen.reduced.width : 0),
          .count = round.count,
          .partials = round.partials,
          .partial_stride = round.partial_stride};
}

}  // namespace fancy::detail
