// A pass is one tree's walk over a team's part of a row. These are its tables, and its loop.
#pragma once

#include <fancy/kernel/team.hpp>
#include <fancy/node/cursor.hpp>

namespace fancy::detail {

/// The axes of the rows and those along a row. Either side has at least one.
inline constexpr int pass_axes = max_rank + 1;

/// Turns a number into coordinates, the innermost first. The outermost needs no extent.
struct axis_counts {
  int rank;
  divider<uint64_t> extent[max_rank - 1];
};

/// The rows, which all passes of a launch share. An item is one row, or a pack of them.
struct row_items {
  axis_counts axes;
  bool is_spaced;           // lanes run along the outermost axis, and not the innermost
  divider<uint64_t> packs;  // takes a pack's place on that axis out of an item's number
  uint64_t columns;         // rows along that axis
  uint64_t pack_rows;       // from one pack's first row to the next one's
  uint64_t lane_rows;       // and from one lane's to the next
};

/// The part of a pass's tables that does not depend on its leaves. An item is a pack along the innermost
/// axis, or one element if lanes run across rows.
struct pass_extents {
  axis_counts axes;
  uint64_t columns;
  uint64_t line_items;  // along the innermost axis
  uint64_t items;
  uint64_t split_items;
  bool follows_lead;  // its packs start before the row, where the row's anchor is aligned
  bool holds_all;     // it reads no reduction's results from memory
};

/// What a pass does about a leaf, besides reading it from memory.
struct leaf_use {
  int parked_at;      // its offset among the rows that are parked in shared memory, or -1
  std::int8_t held;   // which of its stage's instances has its results in registers, or -1
  bool is_one_place;  // it is a target with one place for a whole row
};

template <int Leaves>
struct pass_walk : pass_extents {
  uint64_t base[Leaves];
  uint64_t steps[pass_axes]
                [Leaves];  // the rows' outermost axis, and their others; from the back, those along a row
  uint64_t trip[Leaves];   // from a member's item to its next
  run_layout<uint64_t, Leaves> lanes;
  leaf_use uses[Leaves];

  static FANCY_HD void advance(uint64_t (&offsets)[Leaves], uint64_t count, const uint64_t (&step)[Leaves]) {
    FANCY_UNROLL
    for (int leaf = 0; leaf < Leaves; ++leaf) offsets[leaf] += count * step[leaf];
  }

  /// Each leaf's offset at the start of an item of rows.
  FANCY_HD void place(uint64_t (&offsets)[Leaves], const row_items& rows, uint64_t item) const {
    FANCY_UNROLL
    for (int leaf = 0; leaf < Leaves; ++leaf) offsets[leaf] = base[leaf];
    FANCY_NO_UNROLL
    for (int a = 1; a < rows.axes.rank; ++a)
      advance(offsets, rows.axes.extent[a - 1].split_off(item), steps[a]);
    advance(offsets, item, steps[0]);
  }
};

/// A thread's part in a launch, which is the same for every pass.
template <bool Across, int Width>
struct row_part : team<Across> {
  const row_items& rows;
  lane_mask row_lanes = all_lanes<Width>;
  unsigned lead = 0;

  FANCY_HD row_part(const team<Across>& place, const row_items& all) : team<Across>(place), rows(all) {
    if constexpr (Across) {
      const uint64_t pack = rows.axes.rank == 1 ? this->item
                            : rows.is_spaced    ? rows.packs.quotient(this->item)
                                                : rows.packs.remainder(this->item);
      const uint64_t first = pack * rows.pack_rows;
      if (first + (Width - 1) * rows.lane_rows >= rows.columns)
        row_lanes = detail::lanes_where<Width>(
            [&](int lane) { return first + lane * rows.lane_rows < rows.columns; });
    }
  }

  /// Calls `visit(active, is_first)` for each of a member's items, with `offsets` at its first lane.
  template <int Leaves, class Visit>
  FANCY_HD void for_each_item(const pass_walk<Leaves>& pass, unsigned member, uint64_t (&offsets)[Leaves],
                              const Visit& visit) const {
    const unsigned before = !Across && pass.follows_lead ? lead : 0;
    // With a lead, the plan has counted the most items that a row can have.
    const uint64_t line_items = Across ? pass.line_items : (pass.columns + before + Width - 1) / Width;
    const lane_mask head = Across ? row_lanes : all_lanes<Width> << before & all_lanes<Width>;
    const lane_mask tail =
        Across ? row_lanes : all_lanes<Width> >> (line_items * Width - pass.columns - before);
    const uint64_t start = this->split * pass.split_items;
    const uint64_t end = detail::min_of(
        pass.axes.rank > 1 ? pass.items : detail::min_of(line_items, pass.items), start + pass.split_items);
    FANCY_NO_UNROLL
    for (uint64_t next = start + member; next < end;) {
      pass.place(offsets, rows, this->item);
      uint64_t column = next;
      if (pass.axes.rank > 1) {
        uint64_t line = next;
        column = pass.axes.extent[0].split_off(line);
        FANCY_NO_UNROLL
        for (int a = 1; a < pass.axes.rank; ++a)
          pass.advance(offsets, a + 1 < pass.axes.rank ? pass.axes.extent[a].split_off(line) : line,
                       pass.steps[pass_axes - 1 - a]);
      }
      pass.advance(offsets, Across ? column : column * Width - before, pass.steps[pass_axes - 1]);

      // Within a line nothing is divided, and 32 bits count.
      const uint64_t in_line = line_items - column;
      const auto count =
          static_cast<unsigned>(detail::min_of<uint64_t>(detail::min_of(in_line, end - next), 1U << 30));
      const unsigned last = in_line == count ? count - 1 : count;
      lane_mask active = column == 0 ? head : row_lanes;
      bool is_first = next == 0;
      unsigned done = 0;
      FANCY_NO_UNROLL
      for (; done < count; done += this->size()) {
        visit(!Across && done == last ? active & tail : active, is_first);
        pass.advance(offsets, 1, pass.trip);
        active = row_lanes;
        is_first = false;
      }
      next += done;
    }
  }
};

}  // namespace fancy::detail
