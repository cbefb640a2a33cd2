// The box of a statement's elements in which no lane needs a test against a border. A stencil is mostly that.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/bordered.hpp>
#include <fancy/node/resolve.hpp>

namespace fancy::detail {

/// The facts come by value, to save nvcc memory.
FANCY_HD constexpr bool has_three_sources(tree_facts facts) {
  return facts.leaves - facts.picks - facts.borders >= 4;
}

/// Whether `flat` has a tree once more, for its interior. A join's borders only miss, and leave it none. With
/// fewer sources, only narrow elements are limited by their tests.
FANCY_HD constexpr bool has_interior_code(tree_facts facts, bool specialised) {
  return facts.slots == 0 && facts.borders >= 2 && facts.corrected_leaves > 0 &&
         (detail::has_three_sources(facts) || facts.widest <= 2) && !specialised;
}

template <class Mode>
using interior_mode = within_borders<already_resolved<Mode>>;

/// The coordinates at which an item may start, if all its lanes are to exist and lie in the interior. Axes
/// stand in the order innermost, outermost, and then the middle ones from the inside.
struct interior_box {
  uint32_t low[max_rank] = {}, extent[max_rank] = {};

  bool has_corrections = false;  // each the same for all of an item's lanes

  FANCY_HD bool is_empty() const { return extent[0] == 0; }

  template <int Leaves>
  FANCY_HD bool contains(const walk<uint32_t, Leaves>& path, uint32_t row, uint32_t column) const {
    int is_within{column - low[0] < extent[0]};
    FANCY_NO_UNROLL
    for (int m = 0; m < path.middle_axes; ++m)
      is_within &= int{path.middle[m].extent.split_off(row) - low[m + 2] < extent[m + 2]};
    return (is_within & int{row - low[1] < extent[1]}) != 0;
  }
};

/// Adds to `offsets` what the borders do to the element there. None may miss it.
template <class Mode, class Statement, int Leaves>
FANCY_HD void correct_once(const Statement& statement, const walk<uint32_t, Leaves>& path,
                           uint32_t (&offsets)[Leaves]) {
  bool missed = false;
  resolving_cursor<Mode, Leaves> probe{{path.run, path.faults, 1, {}}, offsets, &missed};
  FANCY_FOR(leaf, Leaves) { probe.first[leaf] = offsets[leaf]; };
  statement.load(probe);
}

}  // namespace fancy::detail
