// Chooses how a statement runs, from its shapes, strides and types and the device's properties.
#pragma once

#include <fancy/base/index_math.hpp>
#include <fancy/plan/axes.hpp>
#include <fancy/plan/census.hpp>

namespace fancy::detail {

enum class strategy : std::uint8_t {
  automatic,
  rows,   // a pack a thread; no index varies along the pack, so each is read once
  lanes,  // a pack a thread; indices may differ from lane to lane
  flat,   // single elements, several a thread, neighbouring threads on neighbouring elements
  cpu,
  // Under deterministic():
  lines,   // a thread walks each independent line of the target in order
  sorted,  // the subscripts are sorted by the place they name
};

inline constexpr strategy gpu_strategies[] = {strategy::automatic, strategy::rows, strategy::lanes,
                                              strategy::flat};

inline constexpr strategy ordered_strategies[] = {strategy::automatic, strategy::lines, strategy::sorted};

constexpr const char* name_of(strategy which) {
  constexpr const char* names[] = {"automatic", "rows", "lanes", "flat", "cpu", "lines", "sorted"};
  return names[static_cast<int>(which)];
}

/// Overrides for tests and benchmarks. A strategy that does not apply is ignored, and 0 means automatic.
struct tuning {
  detail::strategy strategy = detail::strategy::automatic;
  bool wide_offsets = false;
  int trips = 0;
  int strip_bytes = 0;
};

struct device_properties {
  int compute_capability;  // 90 for sm_90
  int multiprocessors;
  int64_t l2_bytes;
};

/// What the planner must know of a statement's type.
struct statement_traits {
  int row_width;        // lanes under `rows`; 0 if that kernel does not exist
  int lane_width;       // the same under `lanes`
  bool narrow_kernels;  // whether the kernels with 32-bit offsets exist
  bool accumulates;
  bool vector_atomics;
};

inline constexpr int block_threads = 256;
inline constexpr int flat_width = 4;

struct plan {
  detail::strategy strategy = detail::strategy::flat;
  int rank = 1;
  int width = 1;            // lanes of a pack
  int lead = 0;             // inactive lanes before each row, which align the target's packs
  int trips = 1;            // packs that a thread handles in turn
  int64_t strip_items = 0;  // packs across a strip of columns, or elements in a row under `flat`
  int64_t strips = 1;
  int64_t items = 0;  // packs in a strip, or elements under `flat`
  bool wide_offsets = true;
  int threads = 1;  // on the CPU
};

inline void mark_vectors(census& tree, const plan& chosen, bool must_align) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
    tree.leaves[leaf].is_vector = chosen.width > 1 && chosen.strategy != strategy::flat &&
                                  can_be_vector(tree, leaf, chosen.width, must_align, chosen.lead);
}

inline int64_t row_count(const census& tree) {
  return element_count(tree.extents) / tree.extents[inner_axis];
}

/// The lead that aligns the packs of the target, or 0.
inline int aligning_lead(const census& tree, int width) {
  const leaf_info& target = tree.leaves[0];
  const auto lead = static_cast<int>((target.address / target.element_bytes + target.map.base) % width);
  return can_be_vector(tree, 0, width, true, lead) ? lead : 0;
}

/// Packs pay when they are mostly full and the target takes them whole: the scalar stores of a pack would
/// each write part of a sector, where those of `flat` are coalesced.
inline bool packs_pay(const census& tree, const statement_traits& traits, const device_properties& device,
                      int width) {
  if (width < 2 || (traits.accumulates && !(traits.vector_atomics && device.compute_capability >= 90)))
    return false;
  const int lead = aligning_lead(tree, width);
  const int64_t columns = tree.extents[inner_axis];
  const bool full = (lead == 0 && columns % width == 0) || columns >= int64_t{8} * width;
  return full && can_be_vector(tree, 0, width, true, lead) && !tree.is_indexed_along(0, inner_axis);
}

inline strategy choose_strategy(const census& tree, const statement_traits& traits,
                                const device_properties& device, strategy forced, bool narrow) {
  const bool rows_apply = traits.row_width > 0 && !tree.any_index_varies_along(inner_axis);
  const bool lanes_apply = traits.lane_width > 0 && narrow;
  if (rows_apply && !traits.narrow_kernels) return strategy::rows;  // the only kernel there is
  if (forced == strategy::flat || (forced == strategy::rows && rows_apply) ||
      (forced == strategy::lanes && lanes_apply))
    return forced;
  if (rows_apply) return packs_pay(tree, traits, device, traits.row_width) ? strategy::rows : strategy::flat;
  return lanes_apply && packs_pay(tree, traits, device, traits.lane_width) ? strategy::lanes : strategy::flat;
}

/// Cuts the rows into packs, and the columns into strips of at most `strip_items` packs.
inline void cut_into_packs(const census& tree, plan& chosen, int64_t strip_items) {
  const int64_t packs = ceil_div(tree.extents[inner_axis] + chosen.lead, chosen.width);
  constexpr int64_t most_strips = 65535;  // the limit of a grid's second dimension
  chosen.strip_items =
      strip_items > 0 ? lesser(packs, greater_of(strip_items, ceil_div(packs, most_strips))) : packs;
  chosen.strips = ceil_div(packs, chosen.strip_items);
  chosen.items = chosen.strip_items * row_count(tree);
}

/// A second trip finds its indices, or its source row, in L1 (paged_read and take_along gain 4%). It is taken
/// only when there are blocks enough to fill the device many times over.
inline int best_trips(const census& tree, const plan& chosen, const device_properties& device) {
  const int64_t plenty = int64_t{64} * block_threads * device.multiprocessors;
  return tree.slots.size > 0 && chosen.strategy != strategy::flat && chosen.items >= plenty ? 2 : 1;
}

inline plan plan_for_gpu(census& tree, const statement_traits& traits, const device_properties& device,
                         const tuning& forced) {
  plan chosen;
  chosen.rank = simplify_axes(tree, false);
  const bool narrow = measure_reach(tree) && traits.narrow_kernels && !forced.wide_offsets;
  // A 32-bit count must stay within the divider's range, with room for the last block's spare threads.
  constexpr int64_t narrow_count = (int64_t{1} << 31) - (int64_t{1} << 24);
  const int64_t columns = tree.extents[inner_axis];
  const auto counts_fit = [&](int width) {
    return columns < 2 * narrow_count &&
           row_count(tree) * ceil_div(columns + width - 1, width) < narrow_count;
  };
  chosen.strategy = choose_strategy(tree, traits, device, forced.strategy,
                                    narrow && counts_fit(largest(traits.lane_width, 1)));
  if (chosen.strategy == strategy::flat) {
    chosen.width = flat_width;
    chosen.strip_items = columns;
    chosen.items = element_count(tree.extents);
    chosen.wide_offsets = !narrow || !counts_fit(1);
  } else {
    chosen.width = chosen.strategy == strategy::rows ? traits.row_width : traits.lane_width;
    chosen.lead = aligning_lead(tree, chosen.width);
    cut_into_packs(tree, chosen, forced.strip_bytes / (chosen.width * tree.leaves[0].element_bytes));
    chosen.wide_offsets = !narrow || !counts_fit(chosen.width);
  }
  // More trips keep a huge statement within the limit of a grid's first dimension.
  const int64_t fewest_trips = ceil_div(chosen.items, int64_t{block_threads} * INT32_MAX);
  chosen.trips = largest(forced.trips > 0 ? forced.trips : best_trips(tree, chosen, device), fewest_trips);
  mark_vectors(tree, chosen, true);
  return chosen;
}

/// `width` is the lanes of a CPU pack, or 1 if only the element walk exists.
inline plan plan_for_cpu(census& tree, int width, int threads, bool unique_indices) {
  // Where elements may share a place, one thread meets them in row-major order, as NumPy does.
  const bool independent = writes_each_place_once(tree, unique_indices);
  plan chosen;
  chosen.strategy = strategy::cpu;
  chosen.rank = simplify_axes(tree, !independent);
  measure_reach(tree);
  const bool packed = tree.extents[inner_axis] >= width && !tree.any_index_varies_along(inner_axis);
  chosen.width = packed ? width : 1;
  cut_into_packs(tree, chosen, 0);
  constexpr int64_t elements_worth_a_thread = 1 << 15;
  if (independent)
    chosen.threads =
        largest(1, lesser<int64_t>(threads, element_count(tree.extents) / elements_worth_a_thread));
  mark_vectors(tree, chosen, false);
  return chosen;
}

}  // namespace fancy::detail
