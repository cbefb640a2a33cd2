// Plans a reduction: which side its packs run along, and how many threads share each result.
#pragma once

#include <fancy/plan/strategy.hpp>

namespace fancy::detail {

/// Packs that a thread loads before it uses the first.
inline constexpr int reduction_batch = 4;

/// A reduction is two walks whose offsets add up: one over the kept axes and one over the reduced axes.
/// A part is one pack of results over one range of the reduced walk, and a group of threads shares it.
struct reduction_plan {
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
    return kept.items * lesser(live_splits, splits - first_split);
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
  for (int across = 1; !chosen.packs_are_reduced && across < lesser<int64_t>(results, warp); across *= 2)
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
    splits = lesser(threads / (results * chosen.group), length / (2 * batch_items));
  // Beyond this many additions in a row, the carried error of a float sum would itself lose bits.
  constexpr int64_t most_batches = 4096;
  const int64_t batches = ceil_div(length, batch_items * greater_of<int64_t>(splits, 1));
  chosen.split_items = batch_items * (may_split ? lesser(batches, most_batches) : batches);
  chosen.live_splits = ceil_div(threads, results * chosen.group);
}

struct reduction_options {
  int width;
  int first_value_leaf;
  bool last_axis_is_reduced;
  bool narrow_kernels;
  bool may_split;
  const device_properties* device;  // null on the CPU
};

/// `kept` and `reduced` are `whole` with the other side's extents set to 1.
inline reduction_plan plan_reduction(census& whole, census& kept, census& reduced,
                                     const reduction_options& options) {
  reduction_plan chosen;
  chosen.kept.rank = simplify_axes(kept, false);
  chosen.reduced.rank = simplify_axes(reduced, false);
  const bool narrow = measure_reach(whole) && options.narrow_kernels &&
                      element_count(whole.extents) < (int64_t{1} << 31) - (1 << 24);
  chosen.kept.wide_offsets = chosen.reduced.wide_offsets = !narrow;
  chosen.packs_are_reduced =
      reduced_is_inner(kept, reduced, options.first_value_leaf, options.last_axis_is_reduced);
  census& packed = chosen.packs_are_reduced ? reduced : kept;
  const census& other = chosen.packs_are_reduced ? kept : reduced;
  const bool fills_packs =
      2 * packed.extents[inner_axis] > options.width && !packed.any_index_varies_along(inner_axis);
  const int width = fills_packs ? options.width : 1;
  (chosen.packs_are_reduced ? chosen.reduced : chosen.kept).width = width;
  cut_into_packs(kept, chosen.kept, 0);
  if (element_count(reduced.extents) > 0) cut_into_packs(reduced, chosen.reduced, 0);

  for (int leaf = 0; leaf < whole.leaves.size; ++leaf) {
    bool vector = width > 1 && can_be_vector(packed, leaf, width, options.device != nullptr);
    const int bytes = whole.leaves[leaf].element_bytes;
    for (const int64_t step : other.leaves[leaf].map.step)
      vector =
          vector && (options.device == nullptr || step * bytes % lesser(width * bytes, vector_bytes) == 0);
    packed.leaves[leaf].is_vector = vector;
    // The base is counted once, on the kept side.
    kept.leaves[leaf].lowest = whole.leaves[leaf].lowest;
    reduced.leaves[leaf].lowest = reduced.leaves[leaf].map.base;
  }

  if (options.device != nullptr) {
    share_among_threads(chosen, *options.device, options.may_split);
  } else {
    // Short ranges keep a sweep down columns in cache. They do not depend on the threads, so neither do the
    // bits.
    chosen.split_items = options.may_split ? 256 : chosen.reduced.items;
  }
  chosen.splits = chosen.reduced.items > 0 ? ceil_div(chosen.reduced.items, chosen.split_items) : 1;
  constexpr int64_t spare_states = 1 << 18;
  const int64_t affordable = greater_of<int64_t>(spare_states / element_count(kept.extents), 2);
  chosen.live_splits = lesser(chosen.splits, greater_of(chosen.live_splits, affordable));
  return chosen;
}

}  // namespace fancy::detail
