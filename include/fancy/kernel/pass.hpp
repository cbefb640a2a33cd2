// A pass is one tree's walk over a team's part of a row. These are the tables that a launch reads.
#pragma once

#include <fancy/kernel/team.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// The kernels of a statement that holds reductions. They differ in what the lanes of a pack are.
enum class row_kernel : std::uint8_t {
  along,    // neighbours in one row
  across,   // the same place in several rows
  general,  // a thread's next few elements of one row; it runs whatever the others cannot
};

/// What a runner can take. The plain path, which is for short rows, leaves out most tests; see row_launch.
struct path_kind {
  bool is_plain = false;
  bool rereads = true;  // a later pass may read what an earlier one has
  bool has_only_vectors = false;
  bool takes_vectors = true;         // across rows
  bool takes_short_packs = true;     // across rows, which lack a row in some lane
  bool takes_singles = true;         // along a row, in a reduction's pass
  bool has_lane_indices = false;     // across rows, in the statement's pass
  bool takes_stored_results = true;  // across rows
  bool takes_loose_leaves = false;   // which are no vectors, along a row; packs may then be spaced
  bool splices_target = false;       // along a row; see base/spliced_store.hpp
};

/// The axes of the rows and those along a row. Either side has at least one.
inline constexpr int pass_axes = max_rank + 1;

/// Turns a number into coordinates, the innermost first. The outermost needs no extent.
template <class Offset>
struct axis_counts {
  int rank;
  divider<Offset> extent[max_rank - 1];
};

/// The rows, which all passes of a launch share. An item is one row, or a pack of them.
template <class Offset>
struct row_items {
  axis_counts<Offset> axes;
  bool has_outer_lanes;  // they run along the outermost axis, and not the innermost
  bool has_whole_packs;
  divider<Offset> packs;  // takes a pack's place on that axis out of an item's number
  Offset columns;         // rows along that axis
  Offset pack_rows;       // from one pack's first row to the next one's
  Offset lane_rows;       // and from one lane's to the next

  /// The place of an item's first lane on that axis.
  FANCY_HD Offset first_row(Offset item) const {
    return pack_rows * (axes.rank == 1    ? item
                        : has_outer_lanes ? packs.quotient(item)
                                          : packs.remainder(item));
  }
};

/// The part of a pass's tables that does not depend on its leaves. A line is a run along the innermost axis
/// of a row. An item is a pack of a line if lanes run along it, and else one element.
template <class Offset>
struct pass_extents {
  uint64_t moving_leaves;  // a bit for each of the first 64, if its lanes are at different places
  axis_counts<Offset> axes;
  Offset columns;         // elements of a line
  Offset lines;           // of a row
  unsigned item_columns;  // from the start of one item to that of the next
  // A row is dealt out in shares, each to some neighbouring members of one split; see plan/row_shares.hpp.
  unsigned share_items;  // of a line; in the general kernel, of a row
  unsigned share_lines;
  unsigned full_shares;     // of those with different lines; each later one has a line less
  int walker_bits;          // of the members on a share
  int cut_bits;             // of the shares that have the same lines
  unsigned untidy_lines;    // one less than a power of two
  unsigned asked_leaves;    // a bit for each that L2 is asked for at the start of a line
  unsigned lone_chunks;     // and for each whose parked chunks no other leaf reads
  unsigned lead_step;       // of the anchor, from line to line
  int back_lines;           // 1 if it goes backwards through each share, and else 0
  int back_items;           // the same, times the items from one trip to the next
  bool follows_lead;        // its packs start where the row's anchor is aligned
  bool follows_target;      // or where its own target is
  bool parks;               // some leaf
  bool fetches;             // one of those
  bool parks_formula;       // before its own packs
  bool parks_chunks;        // see parking.hpp
  bool reads_only_vectors;  // but for its indices
  bool has_plain_packs;     // or else the plain path takes single elements
  bool reads_stored_results;
  bool has_outermost_axis;  // of its tree, among those along a row
  bool makes_digest;        // for a pass that is derived from it; a spread costs too little to ask
  bool lists_rows;          // of some sheet
  bool needs_indices;       // unless an earlier pass has parked all that it gathers

  FANCY_HD unsigned walkers() const { return 1U << walker_bits; }
  FANCY_HD Offset first_item(unsigned share) const {
    return Offset{share & ((1U << cut_bits) - 1)} * share_items;
  }
  FANCY_HD Offset first_line(unsigned share) const {
    const unsigned number = share >> cut_bits;
    return Offset{number} * share_lines - (is_specialised ? 0 : number - detail::min_of(number, full_shares));
  }
  FANCY_HD unsigned most_lines(unsigned share) const {
    return share_lines - (!is_specialised && share >> cut_bits >= full_shares ? 1 : 0);
  }
};

/// A larger tree has enough loads in flight, and gets no code to ask for its lines.
inline constexpr int most_asking_leaves = 8;

/// Where a leaf's elements are in its sheet, in bytes; see sheets.hpp.
struct sheet_place {
  unsigned at = 0;
  std::uint16_t pitch = 0;
  std::uint8_t step = 0;
  std::int8_t list = -1;  // that its rows' offsets go to
};

/// What a pass does about a leaf, besides reading it from memory.
struct leaf_use {
  int parked_at = -1;            // its offset among the packs that are parked in shared memory
  bool fetches = false;          // it brings its packs there; across rows, if it is not parked, into a cache
  std::int8_t held = -1;         // which of its stage's instances has its results in registers
  bool is_one_place = false;     // it is a target with one place for a whole row
  bool recalls_formula = false;  // that starts at it; see node/parked_formula.hpp
  sheet_place sheet = {};
};

template <class Offset, int Leaves>
struct pass_walk : pass_extents<Offset> {
  Offset base[Leaves];
  /// The rows' outermost axis, and their others; from the back, those along a row.
  Offset steps[pass_axes][Leaves];
  Offset trip[Leaves];  // from a member's item to its next
  run_layout<Offset, Leaves> lanes;
  leaf_use uses[Leaves];

  static FANCY_HD void advance(Offset (&offsets)[Leaves], Offset count, const Offset (&step)[Leaves]) {
    FANCY_FOR(leaf, Leaves) { offsets[leaf] += count * step[leaf]; };
  }

  /// Moves along one of a row's axes, counted from the innermost.
  FANCY_HD void move(Offset (&offsets)[Leaves], int axis, Offset count) const {
    advance(offsets, count, steps[pass_axes - 1 - axis]);
  }

  /// Moves from the start of a row to one of its lines, and returns that line's place in its plane. Only with
  /// `HasPlanes` may the row have a third axis.
  template <bool HasPlanes>
  FANCY_HD Offset move_to_line(Offset (&offsets)[Leaves], Offset line) const {
    if (HasPlanes && this->axes.rank > 2) {
      Offset plane = line;
      line = this->axes.extent[1].split_off(plane);
      move(offsets, 2, plane);
    }
    move(offsets, 1, line);
    return line;
  }

  template <bool HasPlanes>
  FANCY_HD void move_to_next_line(Offset (&offsets)[Leaves], Offset& in_plane) const {
    move(offsets, 1, 1);
    if (HasPlanes && this->axes.rank > 2 && ++in_plane == this->axes.extent[1].divisor()) {
      move(offsets, 1, 0 - in_plane);
      move(offsets, 2, 1);
      in_plane = 0;
    }
  }

  /// Each leaf's offset at the start of an item of rows.
  FANCY_HD void place(Offset (&offsets)[Leaves], const row_items<Offset>& rows, Offset item) const {
    FANCY_FOR(leaf, Leaves) { offsets[leaf] = base[leaf]; };
    FANCY_FOR_TABLE(a, max_rank - 1, rows.axes.rank - 1) {
      advance(offsets, rows.axes.extent[a].split_off(item), steps[a + 1]);
    };
    advance(offsets, item, steps[0]);
  }
};

template <class Offset, class Tree>
struct pass {
  union {  // So that a launch can leave it out.
    Tree statement;
  };
  pass_walk<Offset, leaves_of<Tree>> walk;

  pass() {}  // NOLINT(modernize-use-equals-default): the union would delete it
};

/// What a launch is, apart from its trees.
template <class Offset>
struct row_launch {
  team_layout<Offset> teams;
  row_items<Offset> rows;
  fault_sink faults;
  int first_parked_byte;        // in shared memory
  int parked_trip_bytes;        // of all leaves and threads
  pass_walk<Offset, 1> anchor;  // its offset is that of a row's first element from an aligned one
  unsigned target_lead;         // the same for the target's offset 0, if the statement follows its target
  /// Each team reduces whole rows to their end, and they are short. Along a row, that is one line of whole
  /// packs; unless the path takes loose leaves, each leaf is a vector or stays in place. Across rows, a team
  /// is one thread.
  bool is_plain;
  bool writes_as_warps;  // see warp_rows.hpp
  bool runs_statement;
  unsigned column_reciprocal;  // of the rows that warps write, in 16 bits
};

}  // namespace fancy::detail
