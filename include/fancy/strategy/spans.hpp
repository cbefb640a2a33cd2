// The `spans` strategy: a pack a thread, of elements that are neighbours in the target whatever row they are
// in. It keeps vector stores where rows are short, or start at odd places.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <algorithm>
#include <numeric>

#include <fancy/plan/gpu.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

/// A span is the rows that follow each other in the target without a gap. Its packs are aligned, so the first
/// and the last may be short.
struct span_shape {
  divider<uint32_t> packs;  // the most that one can take
  uint32_t elements, rows;
  uint32_t lead, pitch;  // span k starts `lead + k * pitch` elements into a pack
  uint32_t row_lanes;    // the most lanes in one row
  uint32_t reciprocal;   // of those, in 16 bits
  bool are_whole;        // every pack is full
  /// A lone span's first and last packs are unlike those a trip away. They are then no items, and go to two
  /// threads of this block, the grid's last. Otherwise it is -1.
  int block_of_ends;
};

template <bool OnDevice, bool HasBorders>
struct span_mode : narrow_mode<OnDevice, false> {
  static constexpr bool masks_often = HasBorders;
};

/// With its tables as constants, a kernel gains only by testing many lanes against borders less often.
FANCY_HD constexpr bool span_trips_pay(bool specialised, bool tests_borders, int width) {
  return !specialised || (tests_borders && width >= 8);
}

/// A thread's further trips are along the outermost axis, to packs that lie in their spans as its first does.
template <class Statement, bool OnDevice, int Width>
struct span_kernel {
  static constexpr int leaves = leaves_of<Statement>;
  static constexpr int width = Width;
  static constexpr bool reads_ahead = true;
  static constexpr bool may_make_trips =
      detail::span_trips_pay(is_specialised, has_borders<Statement>, Width);
  using mode = span_mode<OnDevice, has_borders<Statement>>;

  Statement statement;
  walk<uint32_t, leaves> path;
  span_shape spans;

  FANCY_HD void operator()(thread_id id) const {
    uint32_t item = path.first_item(id, may_make_trips ? path.trips : 1);
    uint32_t span = item + (may_make_trips && spans.block_of_ends >= 0 ? 1 : 0);
    if (item >= path.items) {
      if (!may_make_trips || static_cast<int>(id.block) != spans.block_of_ends || id.thread > 1) return;
      span = id.thread * (path.items + 1);
    }
    const bool is_whole = is_specialised && spans.are_whole;
    const uint32_t pack = spans.packs.split_off(span);
    const uint32_t lead = is_whole ? 0 : (spans.lead + span * spans.pitch) % Width;
    uint32_t row = pack == 0 && !is_whole ? 0 : pack * Width - lead;
    const uint32_t end = detail::min_of((pack + 1) * Width - lead, spans.elements);
    if (!is_whole && row >= end) return;
    span_cursor<mode, Width, leaves> cursor{
        path.run, path.faults, is_whole ? all_lanes<Width> : (lane_mask{1} << (end - row)) - 1, {}, {}, {}};
    const uint32_t column = path.strip_items.split_off(row);

    // Every row end within a pack carries alike: it meets only one, or stays within the last two axes.
    uint32_t rows[] = {span * spans.rows + row, span * spans.rows + row + 1};
    uint32_t starts[2][leaves];
    path.place(rows, {column, column - path.columns}, starts);
    const bool knows_carry = is_specialised && (path.middle_axes == 0 || spans.row_lanes < Width);
    FANCY_FOR(leaf, leaves) {
      const uint32_t row_step = path.middle_axes > 0 ? path.middle[0].step[leaf] : path.outermost_step[leaf];
      cursor.first[leaf] = starts[0][leaf];
      cursor.carry[leaf] =
          knows_carry ? row_step - path.columns * path.column_step[leaf] : starts[1][leaf] - starts[0][leaf];
    };
    const uint32_t behind = spans.row_lanes - detail::min_of(path.columns - column, spans.row_lanes);
    FANCY_NO_UNROLL
    for (int trip = 0;;) {
      // Left to itself, the optimiser keeps every lane's offset in every leaf from trip to trip.
      const uint32_t start = detail::made_afresh(behind);
      FANCY_UNROLL
      for (int lane = 0; lane < Width; ++lane)
        cursor.ends_before[lane] = (start + lane) * spans.reciprocal >> 16;
      if (trip + 1 < path.trips) path.ask_for_next_trip(statement, item, cursor.first);
      statement.run(cursor);
      item += path.trip_items.divisor();
      if (!may_make_trips || ++trip == path.trips || item >= path.items) return;
      path.advance(cursor.first, path.trip_layers, path.outermost_step);
    }
  }
};

#if !defined(__CUDACC_RTC__)

struct spans_strategy {
  static constexpr std::string_view name = "spans";
  static constexpr bool reads_ahead = true;

  /// `flat` is at the speed of memory where elements are wide and their places cost little to work out.
  /// Where they have indices, it is faster too.
  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.fills_plain_target() && facts.target.leaves == 1 &&
           ((facts.kernels == kernel_set::straightened && (facts.all.slots == 0 || facts.row_width() > 4)) ||
            (facts.kernels == kernel_set::tuned && facts.all.slots == 0 && facts.element_bytes <= 2));
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    const int width = asked.facts.row_width();
    const leaf_info& target = tree.leaves[0];
    if (!asked.is_narrow || target.map.step[inner_axis] != 1 || !target.is_aligned_to_size()) return false;
    const layout spans(tree, width);
    if (!spans.is_evenly_pitched || spans.items >= INT32_MAX / 2) return false;
    const bool full = spans.are_whole || spans.elements >= int64_t{width > 4 ? 3 : 4} * width;
    if (!asked.must && (!full || spans.first_axis == inner_axis || rows_share_more(tree, asked) ||
                        flat_is_faster(tree, asked, spans) || thin_columns(tree, asked.device) ||
                        packs_crowd_l1(tree, width, asked.facts.all.work)))
      return false;
    chosen.width = width;
    chosen.strip_items = tree.extents[inner_axis];
    chosen.items = spans.items;
    plan_span_trips(tree, asked, spans, chosen);
    if (!asked.is_specialised) chosen.prefetched_leaves = prefetched_leaves(tree, chosen);
    for (leaf_info& leaf : tree.leaves) leaf.is_vector = follows_target(tree, leaf, spans, width);
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    const grid_size grid = detail::grid_of(tree, chosen);
    const span_shape spans = shape_of(tree, chosen, grid);
    machine.run(grid,
                span_kernel<Statement, Machine::on_device, Facts.row_width()>{
                    statement, detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults), spans});
  }

 private:
  /// A span tests each lane against the borders, where a pack within a row may test them once. Single
  /// stores of narrow elements cost more than those tests.
  static bool rows_share_more(const census& tree, const planning& asked) {
    const int width = asked.facts.row_width();
    if (width <= 4 && tree.rewrites.borders >= 4 && tree.extents[inner_axis] >= int64_t{4} * width)
      return true;
    for (const leaf_info& leaf : tree.leaves)
      if (leaf.is_border_position() && leaf.map.step[inner_axis] != 0) return false;
    return asked.is_specialised && width <= 4 && tree.rewrites.borders > 0 &&
           2 * tree.extents[inner_axis] > width && places_are_costly(tree);
  }

  /// Elements from the start of a pack to a leaf's first.
  static uint32_t lead_of(const leaf_info& leaf, int width) {
    return (leaf.address / leaf.element_bytes + leaf.map.base) & (width - 1);
  }

  struct layout {
    int first_axis = inner_axis;  // of a span
    int64_t elements, packs, items;
    uint32_t pitch = 0;
    bool is_evenly_pitched = true, are_whole;

    FANCY_OUT_OF_LINE layout(const census& tree, int width) : elements(tree.extents[inner_axis]) {
      const strides<max_rank>& step = tree.leaves[0].map.step;
      const int outermost = largest(tree.first_axis, elements < width ? inner_axis - 1 : 0);
      while (first_axis > outermost && step[first_axis - 1] == elements)
        elements *= tree.extents[--first_axis];
      if (first_axis > tree.first_axis) pitch = step[first_axis - 1] & (width - 1);
      int64_t count = 1;
      for (int d = first_axis - 1; d >= tree.first_axis; count *= tree.extents[d--])
        is_evenly_pitched = is_evenly_pitched && ((step[d] - count * pitch) & (width - 1)) == 0;
      packs = packs_for(elements + (pitch == 0 ? lead_of(tree.leaves[0], width) : width - 1), width);
      items = count * packs;
      are_whole = packs * width == elements;
    }
  };

  FANCY_OUT_OF_LINE static bool flat_is_faster(const census& tree, const planning& asked,
                                               const layout& spans) {
    const int width = asked.facts.row_width();
    if (!asked.weighs_instructions(tree)) return false;
    // Eight lanes of many 64-bit values, each with a place of its own, take too many registers.
    if (width == 8 && asked.facts.all.widest == 8 && tree.leaves.size > 8) return true;
    // A span's lanes each find their own place, which few wide elements do not repay.
    if (width <= 4 && tree.extents[inner_axis] < width && tree.leaves.size > 8) return true;
    // A warp that meets a short pack makes single stores as well as vectors. Single bytes are worse still, if
    // their loads are scattered.
    const bool has_short_packs = !spans.are_whole && (asked.facts.element_bytes > 1 || are_coalesced(tree));
    if (has_short_packs && spans.packs < warp_threads && tree.slots.size == 0) return true;
    if (!flat_is_lean(tree, asked))
      return tree.rewrites.borders > 0 && has_costly_sources(tree, spans, width);
    // Between the borders of a few long rows of wide elements, spans keep their vectors.
    if (tree.rewrites.borders > 0)
      return width > 4 || tree.extents[inner_axis] < warp_threads || tree.leaves.size > 8 ||
             is_bordered_stencil(tree, asked);
    // `flat` gains less where a source is repeated, since its stores are then most of its work.
    const bool is_repeated = tree.leaves.size == 2 && !is_one_to_one(tree, 1);
    if (has_short_packs && spans.packs < 4 * warp_threads && !is_repeated) return true;
    if (width == 8 && tree.extents[inner_axis] >= 2 * width && loose_sources(tree, spans, width) >= 2)
      return true;
    // In a copy of two-byte elements, vector stores do not make up for loads that are not coalesced,
    // unless those of `flat` are not either.
    return asked.facts.element_bytes == 2 && tree.leaves.size == 2 && tree.leaves[1].touches_memory() &&
           is_one_to_one(tree, 1) && !follows_target(tree, tree.leaves[1], spans, width) &&
           are_coalesced(tree);
  }

  /// Whether the lanes that test a border have much else to do: an index each, or single loads of several
  /// sources.
  static bool has_costly_sources(const census& tree, const layout& spans, int width) {
    return tree.slots.size > 0 ||
           (width <= 8 && loose_sources(tree, spans, width) >= 2 && are_coalesced(tree));
  }

  /// Whether the loads of `flat` would be.
  static bool are_coalesced(const census& tree) {
    return std::all_of(tree.leaves.begin(), tree.leaves.end(), [&](const leaf_info& leaf) {
      return !leaf.is_read() || lines_of_a_warp(tree, leaf, warp_threads) <= 8;
    });
  }

  /// The long runs that a span would read without vectors. A table of narrow elements costs little in L1.
  static int loose_sources(const census& tree, const layout& spans, int width) {
    int count = 0;
    for (int leaf = 1; leaf < tree.leaves.size; ++leaf) {
      const leaf_info& info = tree.leaves[leaf];
      const auto is_same = [&](const leaf_info& other) {
        return other.is_read() && other.byte_at(other.map.base) == info.byte_at(info.map.base);
      };
      count += info.is_read() && info.map.step[inner_axis] == 1 &&
               !follows_target(tree, info, spans, width) &&
               (info.element_bytes > 2 || is_one_to_one(tree, leaf)) &&
               lines_of_a_warp(tree, info, int64_t{warp_threads} * width) > 2 &&
               std::none_of(tree.leaves.begin(), &tree.leaves[leaf], is_same);
    }
    return count;
  }

  /// As many layers as make whole packs lie alike in the next trip.
  FANCY_OUT_OF_LINE static void plan_span_trips(const census& tree, const planning& asked,
                                                const layout& spans, plan& chosen) {
    const bool pays = span_trips_pay(asked.has_specialised_body(), asked.facts.all.borders > 0, chosen.width);
    if (tree.first_axis >= inner_axis || !pays) return;
    // Rows that share cache lines are further apart in time with each trip.
    const int most_trips = !are_coalesced(tree) ? 2 : chosen.width >= 8 ? 6 : 4;
    const int64_t layer = tree.leaves[0].map.step[tree.first_axis];
    const int64_t layers = chosen.width / std::gcd<int64_t>(layer, chosen.width);
    if (spans.first_axis > tree.first_axis) {
      detail::plan_layered_trips(tree, asked, most_trips, layers,
                                 layers * (spans.items / tree.extents[tree.first_axis]), chosen);
    } else {
      detail::plan_layered_trips(tree, asked, most_trips, layers, layers * layer / chosen.width, chosen);
      if (chosen.trips < 2 || spans.are_whole) return;
      chosen.items -= 2;
      chosen.spare_blocks = 1;
    }
  }

  FANCY_OUT_OF_LINE static span_shape shape_of(const census& tree, const plan& chosen,
                                               const grid_size& grid) {
    const int width = chosen.width;
    const layout spans(tree, width);
    const auto row_lanes = static_cast<uint32_t>(min_of<int64_t>(tree.extents[inner_axis], width));
    return {divider<uint32_t>(static_cast<uint32_t>(spans.packs)),
            static_cast<uint32_t>(spans.elements),
            static_cast<uint32_t>(spans.elements / tree.extents[inner_axis]),
            lead_of(tree.leaves[0], width),
            spans.pitch,
            row_lanes,
            (1U << 16) / row_lanes + 1,
            spans.are_whole,
            chosen.spare_blocks > 0 ? static_cast<int>(grid.blocks) - 1 : -1};
  }

  /// Whether a leaf has a whole, aligned pack wherever the target has.
  FANCY_OUT_OF_LINE static bool follows_target(const census& tree, const leaf_info& leaf, const layout& spans,
                                               int width) {
    const leaf_info& target = tree.leaves[0];
    if (leaf.element_bytes == 0 || leaf.margin != 0 || !is_power_of_two(leaf.element_bytes) ||
        !leaf.is_aligned_to_size())
      return false;
    int64_t apart = lead_of(leaf, width) - lead_of(target, width);
    for (int d = tree.first_axis; d < max_rank; ++d) {
      if (d >= spans.first_axis && leaf.map.step[d] != target.map.step[d]) return false;
      apart |= leaf.map.step[d] - target.map.step[d];
    }
    return (apart & (width - 1)) == 0;
  }
};

#endif

}  // namespace fancy::detail
