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
  unsigned split_items;    // few enough for an int to count their elements
  unsigned stepped_lines;  // the extent of the second axis, or 0 if a trip can pass over a whole line
  bool follows_lead;       // its packs start before the row, where the row's anchor is aligned
  bool may_be_plain;  // its lanes share their indices and, along rows, it holds all the results that it reads
  bool parks;         // some leaf
  int fetched_trips;  // how many it asks for at a time, before it makes them; or 0
};

/// Where a leaf's packs are sent ahead of their use. A thread waits for one load at a time, which alone would
/// leave the memory idle.
enum class fetch : std::uint8_t { nothing, to_cache, to_parking };

/// What a pass does about a leaf, besides reading it from memory.
struct leaf_use {
  int parked_at = -1;  // its offset among the packs that are parked in shared memory
  fetch fetched = fetch::nothing;
  std::int8_t held = -1;      // which of its stage's instances has its results in registers
  bool is_one_place = false;  // it is a target with one place for a whole row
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

  /// Moves to the line that holds an item, and leaves its column in `item`. Returns how many lines follow
  /// along the second axis.
  FANCY_HD unsigned place_line(uint64_t (&offsets)[Leaves], uint64_t& item) const {
    uint64_t line = item;
    item = axes.extent[0].split_off(line);
    const uint64_t second = axes.rank > 2 ? axes.extent[1].remainder(line) : line;
    FANCY_NO_UNROLL
    for (int a = 1; a < axes.rank - 1; ++a)
      advance(offsets, axes.extent[a].split_off(line), steps[pass_axes - 1 - a]);
    advance(offsets, line, steps[pass_axes - axes.rank]);
    return stepped_lines > 0 ? stepped_lines - 1 - static_cast<unsigned>(second) : 0;
  }
};

/// One member's items in one line. It makes a trip for each.
template <int Leaves>
struct stretch {
  uint64_t line[Leaves];   // the offsets of the line's first element
  uint64_t first_element;  // of its first item, in the line; it is negative in a lead
  int elements;            // from there to the end of the line or the split
  int trips, full_trips;   // the last item may end early
  lane_mask first_lanes;
  bool starts_row;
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

  /// Calls `visit(stretch)` for each line that a member has items in.
  template <int Leaves, class Visit>
  FANCY_HD void for_each_line(const pass_walk<Leaves>& pass, unsigned member, const Visit& visit) const {
    constexpr int lanes = Across ? 1 : Width;
    const int member_bits = this->layout.member_bits;
    const unsigned before = !Across && pass.follows_lead ? lead : 0;
    const uint64_t start = uint64_t{this->split} * pass.split_items;
    // The items from this member's next one to the end of its split.
    auto left =
        static_cast<int>(detail::min_of<int64_t>(detail::widen(pass.items - start), pass.split_items)) -
        static_cast<int>(member);
    uint64_t next = start + member;
    uint64_t column = 0;
    unsigned lines = 0;  // that follow by a step, with no division
    stretch<Leaves> own{};
    FANCY_NO_UNROLL
    while (left > 0) {
      if (lines > 0) {
        --lines;
        column -= pass.line_items;
        pass.advance(own.line, 1, pass.steps[pass_axes - 2]);
      } else {
        pass.place(own.line, rows, this->item);
        column = next;
        if (pass.axes.rank > 1) lines = pass.place_line(own.line, column);
      }
      own.first_element = column * lanes - before;
      own.elements = static_cast<int>(
          detail::min_of<int64_t>(detail::widen(pass.columns - own.first_element), left * lanes));
      if (own.elements <= 0) break;
      own.trips = static_cast<int>((own.elements - 1U) / lanes >> member_bits) + 1;
      own.full_trips = own.elements < lanes
                           ? 0
                           : static_cast<int>((own.elements - unsigned{lanes}) / lanes >> member_bits) + 1;
      own.first_lanes = Across || column != 0 ? row_lanes : all_lanes<Width> << before & all_lanes<Width>;
      own.starts_row = next == 0;
      visit(own);
      if (pass.axes.rank == 1) break;
      const int done = own.trips << member_bits;
      left -= done;
      next += done;
      column += done;
    }
  }

  /// The lanes of a stretch's item that have an element.
  template <int Leaves>
  FANCY_HD lane_mask lanes_of(const stretch<Leaves>& own, int trip) const {
    if constexpr (Across) return row_lanes;
    const int elements = own.elements - (trip << this->layout.member_bits) * Width;
    return (trip == 0 ? own.first_lanes : all_lanes<Width>)&(elements < Width ? (1U << elements) - 1
                                                                              : all_lanes<Width>);
  }
};

}  // namespace fancy::detail
