// Finds the values that are contiguous along another axis than the target.
#pragma once

#include <fancy/base/warp.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// The first such value, if any.
struct crossing {
  int axis = -1;  // along which it is contiguous
  int element_bytes = 0;
  int64_t apart = 0;  // bytes from one column to the next

  FANCY_OUT_OF_LINE explicit crossing(const census& tree) {
    for (const leaf_info& leaf : tree.leaves) {
      element_bytes = leaf.element_bytes;
      apart = magnitude(leaf.map.step[inner_axis]) * element_bytes;
      if (!leaf.touches_memory() || leaf.use != role::value || apart <= element_bytes) continue;
      for (axis = tree.first_axis; axis < inner_axis; ++axis)
        if (leaf.map.step[axis] == 1 && !tree.any_index_varies_along(axis)) return;
    }
    axis = -1;
  }
};

/// A value that is a transpose too thin for tiles. Neighbouring threads should then take neighbouring
/// elements, which share a cache line where neighbouring packs do not; and one block all the rows that share
/// it.
struct thin_columns {
  int axis = -1;      // along which it is contiguous
  int64_t apart = 0;  // bytes from one column to the next

  FANCY_OUT_OF_LINE thin_columns(const census& tree, const device_properties& device) {
    const int64_t columns = tree.extents[inner_axis];
    for (const leaf_info& leaf : tree.leaves) {
      const int64_t step = magnitude(leaf.map.step[inner_axis]);
      apart = step * leaf.element_bytes;
      if (leaf.use != role::value || step < 2 || apart > 64 || columns < 2 * warp_threads) continue;
      // Packs do well for a few rows, if L2 holds their lines from one row to the next.
      if ((step < 8 || apart < 16) && apart * columns <= device.l2_bytes / 4) continue;
      // So they do for a plane of narrow elements that one block takes whole.
      if (leaf.element_bytes <= 2 && leaf.map.step[inner_axis - 1] == 1 &&
          apart * columns <= int64_t{block_threads} * vector_bytes)
        continue;
      for (int d = tree.first_axis; d < inner_axis; ++d)
        if (leaf.map.step[d] == 1 && leaf.touches_memory()) axis = d;
      if (axis >= 0) return;
    }
  }

  explicit operator bool() const { return axis >= 0; }
};

}  // namespace fancy::detail
