// The cursors that a tree is evaluated at: for every leaf and lane, an offset.
#pragma once

#include <fancy/base/fault.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

/// How a walk over a tree runs.
template <class Offset, bool OnDevice, bool AlignedVectors, bool UniformIndices, int StagedLeaf = -1,
          bool ReadsOnce = false>
struct walk_mode {
  /// Unsigned, so that a negative step is well-defined modular arithmetic. A 32-bit offset counts up from
  /// the lowest element that its leaf can reach; a 64-bit one is read as signed.
  using offset = Offset;
  /// How far an index moves a leaf, in the same way.
  using distance = Offset;
  static constexpr bool on_device = OnDevice;
  static constexpr bool aligned_vectors = AlignedVectors;
  /// No index varies across the lanes of a run, so the code for one that does is left out.
  static constexpr bool uniform_indices = UniformIndices;
  /// The memory leaf that reads the cursor's `staged` copy in place of its own memory, or -1.
  static constexpr int staged_leaf = StagedLeaf;
  /// What is not gathered is evicted first, which leaves L2 to a target that is updated again and again
  /// (embed_grad gains 8%).
  static constexpr bool reads_once = ReadsOnce;
  /// The two passes that take the indices out of a loop; see resolve.hpp.
  static constexpr bool resolves_indices = false;
  static constexpr bool indices_are_resolved = false;
  /// A subtree that stays in place along a run may be evaluated for one lane; see mapped.hpp.
  static constexpr bool looks_for_broadcasts = false;
  /// Despite `uniform_indices`, an index may slide along a run; see sliding.hpp.
  static constexpr bool follows_slides = false;
  /// A full pack that is not aligned is stored with its neighbours, if its elements have at most these bytes;
  /// see base/spliced_store.hpp.
  static constexpr int widest_spliced = 0;
  /// What only the passes of a reduction's kernel do; see kernel/reduction_kernel.hpp.
  static constexpr bool holds_results = false;
  static constexpr bool holds_all_results = false;
  static constexpr bool lanes_share_results = false;
  static constexpr bool parks_rows = false;
  static constexpr bool reads_sheets = false;
  /// See position_masks.hpp. A GPU's other kernels have asked for their memory ahead.
  static constexpr bool skips_masked_packs = false;
  static constexpr bool has_vectors = true;
  static constexpr bool has_only_vectors = false;
  static constexpr bool has_plain_leaves = false;  // a leaf that is no vector stays in place
  /// A few lanes at one place load it once. The copies to the others wait for that load, even where they are
  /// skipped.
  static constexpr bool shares_loads = true;
  /// Most warps hold a pack with a lane that is off, and would run the code for full packs as well.
  static constexpr bool masks_often = false;
  /// From lane to lane, memory steps by one element at most, in either direction.
  static constexpr bool has_unit_steps = false;
};

template <bool OnDevice, bool UniformIndices, int StagedLeaf = -1, bool ReadsOnce = false>
using narrow_mode = walk_mode<uint32_t, OnDevice, true, UniformIndices, StagedLeaf, ReadsOnce>;

/// The walk counts in 32 bits, but an index reaches anywhere.
template <class Mode>
struct far_reaching : Mode {
  using distance = uint64_t;
};

template <class Offset>
FANCY_HD int64_t widen(Offset offset) {
  return static_cast<int64_t>(offset);
}

/// Its first lane is on if any is, and the plan has seen that 31 bits hold a step from there. The addresses
/// of the others then follow from the first's.
template <class Lanes>
concept steps_from_first = Lanes::steps_from_first;

/// What all lanes of a run share: the step from one to the next, and whether one access covers them all.
template <class Offset, int Leaves>
struct run_layout {
  Offset step[Leaves];
  bool is_vector[Leaves];
};

/// Lanes that are neighbours along one axis.
template <class Mode, int Width, int Leaves>
struct run_cursor {
  using mode = Mode;
  using offset = typename Mode::offset;
  static constexpr int width = Width;
  static constexpr bool is_run = Width > 1;
  static constexpr bool has_layout = is_run;  // which tells where one access covers all lanes
  static constexpr bool only_masks = false;

  const run_layout<offset, Leaves>& layout;
  const fault_sink& faults;
  lane_mask active;
  offset first[Leaves];
  const void* staged = nullptr;

  template <int Leaf>
  FANCY_HD offset at(int lane) const {
    if constexpr (Leaf == Mode::staged_leaf) return first[Leaf];  // only its indices move it
    return first[Leaf] + static_cast<offset>(lane) * layout.step[Leaf];
  }
  FANCY_HD bool stays(int leaf) const { return layout.step[leaf] == 0; }
  FANCY_HD const run_cursor& root() const { return *this; }
};

/// Lanes that are neighbours in the target, and run on over the ends of its rows.
template <class Mode, int Width, int Leaves>
struct span_cursor {
  using mode = Mode;
  using offset = typename Mode::offset;
  static constexpr int width = Width;
  static constexpr bool is_run = false;
  static constexpr bool has_layout = true;
  static constexpr bool only_masks = false;

  const run_layout<offset, Leaves>& layout;
  const fault_sink& faults;
  lane_mask active;
  offset first[Leaves];
  offset carry[Leaves];  // what the end of a row adds
  offset ends_before[Width];

  template <int Leaf>
  FANCY_HD offset at(int lane) const {
    if (lane == 0) return first[Leaf];
    return first[Leaf] + static_cast<offset>(lane) * layout.step[Leaf] + ends_before[lane] * carry[Leaf];
  }
  FANCY_HD bool stays(int leaf) const { return (layout.step[leaf] | carry[leaf]) == 0; }
  FANCY_HD const span_cursor& root() const { return *this; }
};

/// Lanes that are anywhere.
template <class Mode, int Width, int Leaves>
struct spread_cursor {
  using mode = Mode;
  using offset = typename Mode::offset;
  static constexpr int width = Width;
  static constexpr bool is_run = false;
  static constexpr bool has_layout = false;

  const fault_sink& faults;
  lane_mask active;
  offset offsets[Width][storage_for<Leaves>];
  const void* staged = nullptr;

  template <int Leaf>
  FANCY_HD offset at(int lane) const {
    return offsets[lane][Leaf];
  }
  FANCY_HD const spread_cursor& root() const { return *this; }
};

/// Lanes that are some layers of one axis apart. One that is off stands where the first does, so it may read.
template <class Mode, int Width, int Leaves>
struct layered_cursor {
  using mode = Mode;
  using offset = typename Mode::offset;
  static constexpr int width = Width;
  static constexpr bool is_run = false;
  static constexpr bool has_layout = false;
  /// A smaller tree waits for memory, and has more use for the registers that this takes.
  static constexpr bool steps_from_first = !is_specialised && Leaves > 12;

  const run_layout<offset, Leaves>& layout;
  const fault_sink& faults;
  lane_mask active;
  offset first[Leaves];
  offset layer[Width];
  offset last_layer;  // of the lanes that are on

  template <int Leaf>
  FANCY_HD offset at(int lane) const {
    return lane == 0 ? first[Leaf] : first[Leaf] + layer[lane] * layout.step[Leaf];
  }
  FANCY_HD const layered_cursor& root() const { return *this; }
};

template <class Cursor>
concept is_layered = requires(Cursor cursor) { cursor.layer; };

/// A cursor with fewer active lanes, and with the leaves [First, First + Count) moved: all lanes alike if
/// Lanes is 1, which keeps a run a run, or each by its own distance.
template <class Parent, int First, int Count, int Lanes, class Distance = typename Parent::mode::distance>
struct moved_cursor {
  using mode = typename Parent::mode;
  using offset = typename Parent::offset;
  static constexpr int width = Parent::width;
  static constexpr bool is_run = Parent::is_run && Lanes == 1;
  static constexpr bool has_layout = Parent::has_layout && Lanes == 1;
  static constexpr bool only_masks = Count == 0;
  /// Borders and masks switch single lanes off.
  static constexpr bool steps_from_first =
      detail::steps_from_first<Parent> && Lanes == 1 && Count > 0 && std::is_unsigned_v<Distance>;

  const Parent& parent;
  lane_mask active;
  Distance distance[storage_for<Count>][Lanes];

  template <int Leaf>
  FANCY_HD auto at(int lane) const {
    if constexpr (Leaf >= First && Leaf < First + Count) {
      return parent.template at<Leaf>(lane) + distance[Leaf - First][Lanes == 1 ? 0 : lane];
    } else {
      return parent.template at<Leaf>(lane);
    }
  }
  FANCY_HD const auto& root() const { return parent.root(); }
};

/// A run whose lanes are known to be at one place in the leaf `Shared`, which saves a loop its tests for
/// that.
template <class Cursor, int Shared>
struct sharing_cursor : Cursor {
  static constexpr int shared_leaf = Shared;
};

/// The same for a whole pack, whose leaves are all memory and are read `shift` elements further on. Several
/// shifts then share their lanes' addresses.
template <class Cursor, int Shared>
struct shifting_cursor : sharing_cursor<Cursor, Shared> {
  int shift;
};

/// One lane that stands for a whole run, for leaves that do not move along it.
template <class Parent>
struct lead_cursor {
  using mode = typename Parent::mode;
  using offset = typename Parent::offset;
  static constexpr int width = 1;
  static constexpr bool is_run = false;
  static constexpr bool has_layout = false;

  const Parent& parent;
  lane_mask active;

  template <int Leaf>
  FANCY_HD auto at(int /*lane*/) const {
    return parent.template at<Leaf>(0);
  }
  FANCY_HD const auto& root() const { return parent.root(); }
};

/// Some lane is always on.
template <class Cursor>
concept never_off = Cursor::is_never_off;

template <class Cursor>
FANCY_HD lead_cursor<Cursor> lead_cursor_of(const Cursor& run) {
  return {run, never_off<Cursor> || run.active != 0 ? 1U : 0U};
}

/// Whether the leaves [First, First + Count) stay in place along a run.
template <int First, int Count, class Cursor>
FANCY_HD bool all_stay(const Cursor& run) {
  if constexpr (Cursor::mode::holds_results && !is_specialised && First + Count < 64) {
    return (run.root().walk.moving_leaves & ((uint64_t{1} << Count) - 1) << First) == 0;
  } else {
    typename Cursor::offset any_step = 0;
    FANCY_FOR(leaf, Count) { any_step |= run.root().layout.step[First + leaf]; };
    return any_step == 0;
  }
}

}  // namespace fancy::detail
