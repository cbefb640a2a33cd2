// A tree as lines along one axis: what scans, sorts and reductions by segment walk.
#pragma once

#include <fancy/base/divider.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

template <bool OnDevice, bool UniformIndices = false>
using line_mode = walk_mode<uint64_t, OnDevice, OnDevice, UniformIndices>;

/// Lines are numbered through the other axes. `columns` of them in a row are evenly spaced.
template <int Leaves>
struct line_walk {
  using offsets = pack<uint64_t, Leaves>;

  int64_t length, lines, columns;
  uint64_t base[Leaves], along[Leaves], outermost[Leaves];
  run_layout<uint64_t, Leaves> across;
  fault_sink faults;
  int inner_axes;
  struct {
    divider<uint64_t> extent;
    uint64_t step[Leaves];
  } inner[max_rank - 2];

  FANCY_HD offsets start(uint64_t line) const {
    offsets at = detail::generate<Leaves>([&](int leaf) { return base[leaf]; });
    FANCY_FOR_TABLE(axis, max_rank - 2, inner_axes) {
      at = moved(at, inner[axis].extent.split_off(line), inner[axis].step);
    };
    return moved(at, line, outermost);
  }

  FANCY_HD offsets at(const offsets& line, uint64_t position) const { return moved(line, position, along); }

  static FANCY_HD offsets moved(const offsets& from, uint64_t count, const uint64_t (&step)[Leaves]) {
    return detail::generate<Leaves>([&](int leaf) { return from[leaf] + count * step[leaf]; });
  }

  /// The cursor whose first `count` lanes are active, and are `step` apart.
  template <bool OnDevice, int Width>
  FANCY_HD auto spaced(const offsets& first, const uint64_t (&step)[Leaves], int count) const {
    spread_cursor<line_mode<OnDevice>, Width, Leaves> cursor{faults, first_lanes<Width>(count), {}};
    FANCY_FOR(leaf, Leaves) {
      cursor.offsets[0][leaf] = first[leaf];
      FANCY_UNROLL
      for (int lane = 1; lane < Width; ++lane)
        cursor.offsets[lane][leaf] = cursor.offsets[lane - 1][leaf] + step[leaf];
    };
    return cursor;
  }

  template <bool OnDevice>
  FANCY_HD auto element(const offsets& place) const {
    return spaced<OnDevice, 1>(place, along, 1);
  }

  /// The cursor of one position in neighbouring columns.
  template <class Mode, int Width>
  FANCY_HD auto side_by_side(const offsets& first, lane_mask active) const {
    run_cursor<Mode, Width, Leaves> cursor{across, faults, active, {}};
    FANCY_UNROLL
    for (int leaf = 0; leaf < Leaves; ++leaf) cursor.first[leaf] = first[leaf];
    return cursor;
  }

  template <int Width, class Count>
  static FANCY_HD lane_mask first_lanes(Count count) {
    return count >= Width ? all_lanes<Width> : count > 0 ? (lane_mask{1} << count) - 1 : 0;
  }
};

/// The tree of a kernel that reads lines: what it writes, whose leaves come first, and what it reads.
template <class Output, class Operand>
struct lined {
  static constexpr tree_facts facts = Output::facts + Operand::facts;
  static constexpr int operand_leaf = leaves_of<Output>;
  using operand_type = Operand;

  Output output;
  Operand operand;

  template <class Cursor>
  FANCY_HD auto load(const Cursor& cursor) const {
    return operand.template load<operand_leaf>(cursor);
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    output.visit(visitor, first, role::written);
    operand.visit(visitor, first + operand_leaf, use);
  }
};

}  // namespace fancy::detail
