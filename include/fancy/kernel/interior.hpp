// The box of a statement's elements in which no border has anything to do. A stencil is mostly that.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/bordered.hpp>
#include <fancy/node/resolve.hpp>

namespace fancy::detail {

/// Whether `flat` has a tree once more, for its interior. A join's borders only miss, and leave it none.
/// The facts come by value, to save nvcc memory.
FANCY_HD constexpr bool has_interior_code(tree_facts facts, bool specialised) {
  return facts.slots == 0 && facts.borders >= 2 && facts.corrected_leaves > 0 &&
         facts.leaves - facts.picks - facts.borders >= 4 && !specialised;
}

template <class Mode>
using interior_mode = within_borders<already_resolved<Mode>>;

/// The coordinates at which an item may start, if all its lanes are to exist and lie in the interior. Axes
/// stand in the order innermost, outermost, and then the middle ones from the inside.
struct interior_box {
  uint32_t low[max_rank] = {}, extent[max_rank] = {};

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

}  // namespace fancy::detail
