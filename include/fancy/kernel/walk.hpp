// A plan as kernels read it: the tables that turn an item's number into each leaf's offset.
#pragma once

#include <fancy/base/divider.hpp>
#include <fancy/base/warp.hpp>
#include <fancy/kernel/grid.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// A larger tree is limited by its instructions, and gets no code for asking ahead.
inline constexpr int most_prefetching_leaves = 12;

/// Only such a statement's warps may have gaps.
template <class Statement>
concept overwrites_by_index =
    indexed<typename Statement::target_type> && !Statement::writer_type::accumulates;

/// Layered lanes run along any one axis, while neighbouring threads take neighbouring elements. So they are
/// as coalesced as single elements are, and yet share one place. Elements are counted as if that axis were
/// filled up to whole items.
struct layered_lanes {
  divider<uint32_t> apart;    // elements from one lane to the next
  divider<uint32_t> stretch;  // and from one start of the axis to the next
  uint32_t elements;          // of a stretch, that exist; 0 if lanes are not layered
  uint32_t depth;             // the lanes of an item, which may be those of several packs

  /// Turns the number of an item into that of its first element, and returns how many lanes it has.
  FANCY_HD uint32_t spread(uint32_t& item) const {
    item += apart.quotient(item) * (depth - 1) * apart.divisor();
    const uint32_t within = stretch.remainder(item);
    return within < elements ? detail::min_of<uint32_t>(apart.quotient(elements - within - 1) + 1, depth) : 0;
  }
};

/// An item is a pack or an element. Its number counts columns first, then each axis outward.
/// The rank is data, so one kernel serves every rank.
template <class Offset, int Leaves>
struct walk {
  run_layout<Offset, Leaves> run;
  Offset base[Leaves];
  Offset column_step[Leaves];
  Offset outermost_step[Leaves];
  divider<Offset> strip_items;
  Offset columns;
  Offset items;
  Offset pack_columns, lane_columns;  // from one pack, and one lane, to the next
  layered_lanes layers;
  int lead;
  unsigned warp_gap;  // empty items at the end of each warp, so that it has whole rows
  int trips;
  divider<Offset> trip_items;  // from a thread's item to its next
  Offset trip_layers;          // the same along the outermost axis, if it moves along no other; else 0
  unsigned prefetched_leaves;  // a bit for each
  int middle_axes;             // those between the innermost and the outermost
  bool patches;
  bool has_rows;
  bool has_strips;
  bool has_whole_packs;  // none reaches beyond its row
  fault_sink faults;
  struct {
    divider<Offset> extent;
    Offset step[Leaves];
  } middle[max_rank - 2];

  /// The first of the `count` items of a thread.
  FANCY_HD Offset first_item(thread_id id, int count) const {
    const Offset thread = Offset{id.block} * block_threads + id.thread;
    if (count == 1) return thread;
    const Offset group =
        is_specialised && trip_items.divisor() == block_threads ? id.block : trip_items.quotient(thread);
    return thread + group * (count - 1) * trip_items.divisor();
  }

  FANCY_HD bool is_in_a_gap(Offset item) const { return item % warp_threads + warp_gap >= warp_threads; }

  /// An item's number among those that are not empty.
  FANCY_HD Offset without_gaps(Offset item) const { return item - item / warp_threads * warp_gap; }

  /// Each leaf's offset at several rows and columns at once. It consumes `row`.
  template <int Count>
  FANCY_HD void place(Offset (&row)[Count], const Offset (&column)[Count], Offset (*offsets)[Leaves]) const {
    FANCY_UNROLL
    for (int k = 0; k < Count; ++k) {
      FANCY_FOR(leaf, Leaves) { offsets[k][leaf] = base[leaf] + column[k] * column_step[leaf]; };
    }
    FANCY_FOR_TABLE(m, max_rank - 2, middle_axes) {
      FANCY_UNROLL
      for (int k = 0; k < Count; ++k) advance(offsets[k], middle[m].extent.split_off(row[k]), middle[m].step);
    };
    FANCY_UNROLL
    for (int k = 0; k < Count; ++k) advance(offsets[k], row[k], outermost_step);
  }

  /// The cursor of the `pack`th pack of a row. `Whole` promises that it lies within the row.
  template <class Mode, int Width, bool Whole = false>
  FANCY_HD run_cursor<Mode, Width, Leaves> pack_at(Offset row, Offset pack) const {
    return run_at<Mode, Width, Whole>(row, pack * Width - lead, 1);
  }

  /// The same, where the plan may have spaced the lanes out.
  template <class Mode, int Width>
  FANCY_HD run_cursor<Mode, Width, Leaves> spaced_pack_at(Offset row, Offset pack) const {
    return run_at<Mode, Width, false>(row, pack * pack_columns - lead, lane_columns);
  }

  template <class Mode, int Width, bool Whole>
  FANCY_HD run_cursor<Mode, Width, Leaves> run_at(Offset row, Offset first, Offset spacing) const {
    Offset rows[] = {row};
    const Offset column[] = {first};
    run_cursor<Mode, Width, Leaves> cursor{run, faults, all_lanes<Width>, {}};
    place(rows, column, &cursor.first);
    // A lane before the row has wrapped round to a huge column, so one comparison covers both ends.
    if (!Whole && !(is_specialised && has_whole_packs) &&
        (first >= columns || columns - first <= (Width - 1) * spacing))
      cursor.active = detail::lanes_where<Width>([&](int lane) { return first + lane * spacing < columns; });
    return cursor;
  }

  template <class Mode>
  FANCY_HD run_cursor<Mode, 1, Leaves> element_at(Offset element) const {
    const Offset column = strip_items.split_off(element);
    return run_at<Mode, 1, true>(element, column, 1);
  }

  /// Asks L2 for what the trip after `item` will read; see plan/prefetched_leaves.hpp. A request beyond the
  /// arrays would be harmless, but very slow.
  template <class Statement>
  FANCY_HD void ask_for_next_trip([[maybe_unused]] const Statement& statement, [[maybe_unused]] Offset item,
                                  [[maybe_unused]] const Offset (&offsets)[Leaves]) const {
    if constexpr (!is_specialised && !indexed<Statement> && Leaves <= most_prefetching_leaves) {
      if (prefetched_leaves == 0) return;
      const Offset ahead = item + trip_items.divisor() < items ? trip_layers : 0;
      const auto ask = [&]<int Leaf>(const auto& source, leaf_number<Leaf> /*leaf*/) {
        const Offset next = offsets[Leaf] + ahead * outermost_step[Leaf];
        if ((prefetched_leaves >> Leaf & 1) != 0)
          detail::ask_for(source.data, std::size_t{next} * sizeof(*source.data));
      };
      detail::for_each_source<Statement::value_leaf, entered::borders>(statement.value, ask);
    }
  }

  static FANCY_HD void advance(Offset (&offsets)[Leaves], Offset count, const Offset (&step)[Leaves]) {
    FANCY_FOR(leaf, Leaves) { offsets[leaf] += count * step[leaf]; };
  }
};

}  // namespace fancy::detail
