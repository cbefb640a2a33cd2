// What the GPU's strategies plan with.
#pragma once

#include <algorithm>
#include <numeric>

#include <fancy/plan/cache_lines.hpp>
#include <fancy/plan/interior.hpp>
#include <fancy/plan/plan.hpp>
#include <fancy/plan/prefetched_leaves.hpp>
#include <fancy/plan/statement_facts.hpp>
#include <fancy/plan/streams.hpp>
#include <fancy/plan/strips.hpp>
#include <fancy/plan/transposes.hpp>

namespace fancy::detail {

/// What a strategy is asked. It leaves the census and the plan alone unless it accepts.
struct planning {
  const statement_facts& facts;
  const device_properties& device;
  const tuning& forced;
  bool is_narrow;       // 32 bits reach whatever its indices name
  bool is_whole;        // it is not one of several pieces, which share their tree
  bool is_specialised;  // its kernel will have the tables as constants
  bool must = false;    // it accepts wherever it can work, and not only where it pays

  /// A host build with FANCY_SPECIALISED runs such bodies on any machine.
  bool has_specialised_body() const { return is_specialised || detail::is_specialised; }

  /// Whether a kernel's instructions are worth weighing: it reads its tables, and outlasts its launch.
  bool weighs_instructions(const census& tree) const {
    return !is_specialised && !facts.accumulates && element_count(tree.extents) >= smallest_timed;
  }
};

/// The lead that aligns the packs of the target, or 0. A width is a power of two.
inline int aligning_lead(const census& tree, int width) {
  const leaf_info& target = tree.leaves[0];
  const auto lead = static_cast<int>((target.address / target.element_bytes + target.map.base) & (width - 1));
  return lead != 0 && can_be_vector(tree, 0, width, true, lead) ? lead : 0;
}

/// Whether indices vary along a row, but only slide; see node/sliding.hpp. A border could switch a pack's
/// first lane off.
inline bool indices_slide(const census& tree, const planning& asked) {
  if (!asked.facts.may_slide() || !asked.is_narrow || asked.is_specialised || asked.forced.unstraightened ||
      tree.rewrites.borders > 0)
    return false;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (info.map.step[inner_axis] == 0 || !tree.is_in_index(leaf)) continue;
    // The kernel reads the step from lane to lane as signed.
    if (!info.slides || magnitude(info.map.step[inner_axis]) * (tree.extents[inner_axis] - 1) > INT32_MAX)
      return false;
  }
  return tree.any_index_varies_along(inner_axis);
}

/// Whether a condition that is no index switches the target's lanes on and off along a row.
inline bool is_masked(const census& tree) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (info.use == role::index && info.map.step[inner_axis] != 0 && !tree.is_in_index(leaf)) return true;
  }
  return false;
}

/// Whether elements of two bytes or more come from several sources among several borders, as in a join or a
/// periodic stencil. Packs that take no vectors test those lane by lane.
inline bool has_bordered_sources(const census& tree, const statement_facts& facts) {
  int sources = 0;
  for (const leaf_info& leaf : tree.leaves) sources += leaf.is_read() ? 1 : 0;
  const int most_lanes = facts.element_bytes == 2 ? 8 : 4;
  return tree.rewrites.borders >= 2 && sources >= 2 && facts.row_width() <= most_lanes;
}

/// Whether a pack that holds a border would need more registers than there are, to move each lane's leaves.
inline bool corrects_too_many(const statement_facts& facts) {
  return facts.all.corrected_leaves * facts.row_width() >= 64;
}

/// Whether it is a stencil with borders at the ends of its rows, and with sources that take no vectors.
/// `flat` tests nothing in its interior.
inline bool is_bordered_stencil(const census& tree, const planning& asked) {
  if (!has_interior_code(asked.facts.all, asked.is_specialised) || asked.facts.flat_reaches_far() ||
      !asked.weighs_instructions(tree))
    return false;
  bool has_ends = false, has_loose_source = false;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    has_ends = has_ends || (info.is_border_position() && info.map.step[inner_axis] != 0);
    has_loose_source = has_loose_source || (info.is_read() && info.map.step[inner_axis] == 1 &&
                                            !can_be_vector(tree, leaf, asked.facts.row_width(), true));
  }
  if (!has_ends || !has_loose_source || tree.rewrites.borders < 2) return false;
  // The packs of a lone pad lose only where most would need a correction.
  const interior box(tree, tree.first_axis, 0);
  return box.is_worthwhile() && (has_three_sources(asked.facts.all) || box.has_corrections());
}

/// Whether a lane of `flat` costs little beside its loads: no index, no count in 64 bits, and no border that
/// packs do better with. Where that is so and the statement is large enough to time, `flat` is preferred to
/// packs that take no vectors.
inline bool flat_is_lean(const census& tree, const planning& asked) {
  return tree.slots.size == 0 && !asked.facts.flat_reaches_far() && asked.weighs_instructions(tree) &&
         (tree.rewrites.borders == 0 || has_bordered_sources(tree, asked.facts) ||
          corrects_too_many(asked.facts) || is_bordered_stencil(tree, asked));
}

/// Whether packs would take a further target, or the many shifts of a stencil, by single elements.
inline bool loses_vectors(const census& tree, const planning& asked, int width, int lead) {
  if (!asked.weighs_instructions(tree)) return false;
  int sources = 0;
  for (int leaf = 1; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (!info.touches_memory() || info.map.step[inner_axis] != 1 ||
        can_be_vector(tree, leaf, width, true, lead))
      continue;
    if (info.use == role::written) return true;
    sources += info.element_bytes >= 4 ? 1 : 0;
  }
  return (sources >= 6 || corrects_too_many(asked.facts)) && flat_is_lean(tree, asked);
}

inline bool has_vector_source(const census& tree, int width, int lead) {
  for (int leaf = 1; leaf < tree.leaves.size; ++leaf)
    if (tree.leaves[leaf].is_read() && can_be_vector(tree, leaf, width, true, lead)) return true;
  return false;
}

/// Whether it overwrites rows in any order. Such a row shares no sector with the next, and the time goes on
/// those that are written in parts.
inline bool scatters_rows(const census& tree, const planning& asked) {
  return !asked.facts.accumulates && tree.is_indexed(0) && tree.leaves[0].map.step[inner_axis] == 1 &&
         !tree.any_index_varies_along(inner_axis);
}

/// The packs of a row that repay its ends. With a lead, those are single stores, which each write part of a
/// sector, and whose lanes test the borders one by one.
inline int fewest_packs(const census& tree, const planning& asked, int lead) {
  if (lead == 0) return 8;
  const bool has_costly_ends = tree.leaves[0].element_bytes <= 2 && asked.weighs_instructions(tree);
  if (has_costly_ends && tree.rewrites.borders > 0) return 96;
  return scatters_rows(tree, asked) ? 40 : has_costly_ends ? 32 : 8;
}

/// Packs pay when they are mostly full and the target takes them whole: the scalar stores of a pack would
/// each write part of a sector, where those of `flat` are coalesced.
FANCY_OUT_OF_LINE inline bool packs_pay(const census& tree, const planning& asked, int width) {
  const bool has_vector_atomics = asked.facts.vector_atomics && asked.device.compute_capability >= 90;
  if (width < 2 || (asked.facts.accumulates && !has_vector_atomics)) return false;
  if (is_masked(tree)) return false;  // a mask breaks every pack's store into such parts
  if (thin_columns(tree, asked.device)) return false;
  const int lead = aligning_lead(tree, width);
  const int64_t columns = tree.extents[inner_axis];
  if (loses_vectors(tree, asked, width, lead) || is_bordered_stencil(tree, asked)) return false;
  const bool full = (lead == 0 && (columns & (width - 1)) == 0) ||
                    columns >= int64_t{fewest_packs(tree, asked, lead)} * width;
  // Every pack would hold a border, or every warp several.
  if (has_bordered_sources(tree, asked.facts) &&
      columns <= int64_t{width} * (has_vector_source(tree, width, lead) ? 1 : 16) &&
      flat_is_lean(tree, asked))
    return false;
  return full && can_be_vector(tree, 0, width, true, lead) && !tree.is_indexed_along(0, inner_axis) &&
         (asked.facts.accumulates || !packs_crowd_l1(tree, width, asked.facts.all.work, lead));
}

/// The most threads between two that a warp can merge.
inline constexpr int longest_merge_period = 16;

/// Whether it scatters rows by single elements.
inline bool scatters_odd_rows(const census& tree, const planning& asked) {
  return scatters_rows(tree, asked) && !tree.leaves[0].is_vector;
}

/// Leaves the last threads of each warp idle, if it then has only whole rows: a scattered row that two warps
/// share has one more sector that is written in parts. A thread's items must be whole warps apart.
inline void keep_rows_in_warps(const census& tree, const planning& asked, plan& chosen) {
  if (chosen.strip_items > warp_threads || chosen.strips > 1 || chosen.items >= most_items / 2 ||
      !scatters_rows(tree, asked))
    return;
  const auto gap = static_cast<int>(warp_threads % chosen.strip_items);
  // Only a cut after an odd vector falls within a sector, and idle threads have more bytes to lose.
  const bool has_vectors =
      tree.leaves[0].is_vector && chosen.width * asked.facts.element_bytes >= vector_bytes;
  if (has_vectors && (chosen.strip_items % 2 == 0 || gap > warp_threads / 4)) return;
  chosen.warp_gap = gap;
  chosen.items += chosen.items / (warp_threads - gap) * gap;
}

/// Further trips find their indices, or their source row, in L1 (paged_read and segment_max gain 4 to 6%).
/// A thread makes `trips` only where `blocks` for each multiprocessor would fill the device many times over.
FANCY_OUT_OF_LINE inline void plan_trips(const census& tree, const planning& asked, int trips, int blocks,
                                         plan& chosen) {
  const int64_t plenty = int64_t{blocks} * block_threads * asked.device.multiprocessors;
  if (tree.slots.size == 0 || chosen.items * chosen.strips < plenty || scatters_odd_rows(tree, asked))
    trips = 1;
  if (chosen.patches) trips = patch_trips;
  // More trips keep a tall statement within the limits of a grid.
  const int64_t fewest = chosen.patches ? ceil_div(chosen.items, block_threads * most_grid_rows) : 1;
  chosen.trips = largest(asked.forced.trips > 0 ? asked.forced.trips : trips, fewest);
  const int64_t period = tree.leaves[0].map.step[inner_axis] == 0 ? 1 : chosen.strip_items;
  chosen.merge_period = period <= longest_merge_period ? static_cast<int>(period) : 0;
}

/// The most bytes that a grid moves before it comes back to a large source that is broadcast.
inline int64_t bytes_between_reads(const census& tree) {
  int64_t bytes = 0;
  for (const leaf_info& leaf : tree.leaves) {
    if (!leaf.is_read() || leaf.map.step[tree.first_axis] == 0) continue;
    for (int d = tree.first_axis + 1; d < inner_axis; ++d)
      if (leaf.map.step[d] == 0)
        bytes = max_of(bytes, layer_elements(tree, d) * (leaf.element_bytes + tree.leaves[0].element_bytes));
  }
  return bytes;
}

/// Trips along the outermost axis cost an addition for each leaf, where a new place costs divisions.
/// `layers` of that axis hold `items`.
FANCY_OUT_OF_LINE inline void plan_layered_trips(const census& tree, const planning& asked, int most_trips,
                                                 int64_t layers, int64_t items, plan& chosen) {
  // For each multiprocessor. A place among borders costs more than idle ones at the end do.
  const int least_blocks = asked.facts.all.borders > 0 ? 16 : 48;
  const int64_t affordable =
      chosen.items / (int64_t{least_blocks} * block_threads * asked.device.multiprocessors);
  if (affordable < 2 && asked.forced.trips == 0) return;
  // Each trip has a layer of its own, and L2 must keep what all of them read again.
  const int64_t cached = asked.device.l2_bytes / 4 / (bytes_between_reads(tree) + 1);
  const int64_t trips =
      asked.forced.trips > 0 ? asked.forced.trips : min_of<int64_t>(min_of(affordable, cached), most_trips);
  if (trips < 2 || items >= chosen.items) return;
  const int64_t times = times_to_cover(min_of<int64_t>(block_threads, chosen.items / trips + 1), items,
                                       chosen.items / items / trips);
  chosen.trip_items = items * times;
  chosen.trip_layers = layers * times;
  chosen.trips = static_cast<int>(min_of(trips, ceil_div(chosen.items, chosen.trip_items)));
}

/// The trips of a `pack_kernel`. One with indices has no registers to keep its offsets in.
FANCY_OUT_OF_LINE inline void plan_pack_trips(const census& tree, const planning& asked, int indexed_trips,
                                              plan& chosen) {
  plan_trips(tree, asked, indexed_trips, 64, chosen);
  const int axes = max_rank - tree.first_axis;
  if (axes < 2 || tree.slots.size > 0 || asked.is_specialised) return;
  const int64_t layer_items = chosen.items / tree.extents[tree.first_axis];
  const int work = asked.facts.all.work * (asked.facts.all.has_wide_counts ? 2 : 1);
  const bool pays = tree.leaves.size * axes + work >= 12 || asked.forced.trips > 0;
  // The rows of a thin transpose share cache lines, and with trips are further apart in time.
  const auto is_spread = [](const leaf_info& leaf) {
    return leaf.is_read() && magnitude(leaf.map.step[inner_axis]) > 8;
  };
  if (asked.forced.trips == 0 && std::any_of(tree.leaves.begin(), tree.leaves.end(), is_spread)) return;
  if (pays && !chosen.patches) plan_layered_trips(tree, asked, 4, 1, layer_items, chosen);
  if (chosen.trip_items % layer_items == 0) chosen.trip_layers = chosen.trip_items / layer_items;
  // Vectors that meet no border keep enough bytes in flight as they are.
  const unsigned leaves = prefetched_leaves(tree, chosen);
  for (int leaf = 0; leaves >> leaf != 0; ++leaf)
    if ((leaves >> leaf & 1) != 0 && (tree.rewrites.borders > 0 || !tree.leaves[leaf].is_vector))
      chosen.prefetched_leaves = leaves;
}

/// A kernel finds a pack's lanes from its first, which is off if it lies before the row. Where an index or a
/// border moves that lane, its 32-bit offset must still not wrap round, so such a leaf counts from further
/// down.
FANCY_OUT_OF_LINE inline bool try_make_room_for_lead(census& tree, int lead, bool is_narrow) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    leaf_info& info = tree.leaves[leaf];
    if (info.element_bytes == 0 || (is_narrow ? tree.is_affine(leaf) : info.margin == 0)) continue;
    const int64_t before = lead * info.map.step[inner_axis];
    if (reach_of(tree, leaf).highest - info.lowest + magnitude(before) >= UINT32_MAX) return false;
    info.lowest -= max_of<int64_t>(before, 0);
  }
  return true;
}

struct pack_choice {
  int width;
  bool shares_indices = true;
  bool may_lead = true;
};

/// The plan of a `pack_kernel`.
FANCY_OUT_OF_LINE inline void plan_packs(census& tree, const planning& asked, pack_choice packs,
                                         plan& chosen) {
  chosen.width = packs.width;
  chosen.lead = packs.may_lead ? aligning_lead(tree, packs.width) : 0;
  if (chosen.lead > 0 && !try_make_room_for_lead(tree, chosen.lead, asked.is_narrow)) chosen.lead = 0;
  cut_into_strips(tree, asked.device, asked.forced, packs.shares_indices, chosen);
  mark_vectors(tree, chosen, true);
  if (!chosen.patches) keep_rows_in_warps(tree, asked, chosen);
  plan_pack_trips(tree, asked, 2, chosen);
}

/// Whether working out an element's place and indices takes longer than its memory does, so that a pack gains
/// by sharing them even where its stores are scattered. The weights are about a kernel's instructions.
inline bool places_are_costly(const census& tree) {
  const int axes = max_rank - tree.first_axis;
  return (tree.leaves.size + 4) * axes + 8 * (tree.slots.size + tree.rewrites.borders) >= 56;
}

/// Cuts the rows into packs that interleave, so that neighbouring threads take neighbouring elements. Only
/// the first `lanes` of a pack are used, and a row has a multiple of `unit` packs.
FANCY_OUT_OF_LINE inline void plan_spaced_packs(census& tree, int width, int lanes, plan& chosen,
                                                int unit = 1) {
  const int64_t packs = ceil_div(tree.extents[inner_axis], lanes);
  chosen.width = width;
  // In a long row, whole warps give each lane the alignment of the first.
  if (packs >= 32 * warp_threads) unit = warp_threads;
  chosen.lane_layers = chosen.strip_items = packs_for(packs, unit) * unit;
  chosen.items = chosen.strip_items * row_count(tree);
  for (leaf_info& leaf : tree.leaves) leaf.is_vector = false;
}

/// The blocks of one strip.
inline int64_t blocks_of(const plan& chosen) {
  const int64_t group_items = chosen.trip_items * chosen.thread_items * chosen.trips;
  const int64_t threads =
      chosen.items / group_items * chosen.trip_items + min_of(chosen.items % group_items, chosen.trip_items);
  return ceil_div(threads, block_threads) + chosen.spare_blocks;
}

/// What the grid of a plan reads ahead. Strips that are no patches each sweep their operands again.
FANCY_OUT_OF_LINE inline found_streams streams_of(const census& tree, const plan& chosen) {
  if (!chosen.may_read_ahead || (chosen.strips > 1 && !chosen.patches)) return {};
  const int64_t lane_items = chosen.lane_layers * layer_elements(tree, chosen.lane_axis);
  grid_order order{blocks_of(chosen) * chosen.strips,
                   max_of(chosen.trip_items, lane_items) / block_threads * chosen.strips};
  // With more, its threads do better to ask for their own next trips.
  if (chosen.trips > 1 && chosen.trip_layers > 0 && !chosen.patches) order.most_block_bytes = 8 << 10;
  stream_finder streams(order);
  streams.search(tree, tree);
  return tree.slots.size == 1 && streams.has_many_indices() ? found_streams{} : streams.found();
}

/// One way of asking ahead is enough.
inline void plan_reading_ahead(const census& tree, const planning& asked, plan& chosen) {
  chosen.may_read_ahead = can_read_ahead(asked.device, asked.forced);
  if (chosen.prefetched_leaves != 0 && streams_of(tree, chosen).leaves != 0) chosen.prefetched_leaves = 0;
}

FANCY_OUT_OF_LINE inline grid_size grid_of(const census& tree, const plan& chosen) {
  const int64_t blocks = blocks_of(chosen);
  grid_size grid = chosen.patches ? grid_size(chosen.strips, blocks) : grid_size(blocks, chosen.strips);
  grid.ahead = streams_of(tree, chosen).requests;
  return grid;
}

}  // namespace fancy::detail
