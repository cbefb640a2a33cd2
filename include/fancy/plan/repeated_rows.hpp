// An operand that is broadcast along an outer axis, as positions are over a batch, is read again for each
// place on that axis. If it is too large to wait in L2, that axis goes inside the others, so that the rows
// which share one of its own run together.
#pragma once

#include <fancy/plan/layers.hpp>

namespace fancy::detail {

/// Shorter rows would lose more by their neighbours in memory, which then run long after them.
inline constexpr int64_t shortest_reordered_bytes = 1 << 10;

/// The axis to exchange with `last`, the innermost of the rows' axes in `tree`; or `last` itself.
/// `row_bytes(leaf)` is what a leaf reads along one row.
template <class RowBytes>
int axis_of_distant_repeats(const census& tree, int last, const device_properties& device,
                            const RowBytes& row_bytes) {
  int best = last;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const int64_t bytes = row_bytes(leaf);
    if (bytes < shortest_reordered_bytes) continue;
    const auto stays = [&](int d) {
      return tree.leaves[leaf].map.step[d] == 0 && !tree.is_indexed_along(leaf, d);
    };
    int inner = last;
    while (inner >= tree.first_axis && stays(inner)) --inner;
    if (inner < tree.first_axis) continue;  // all rows share it
    if (inner < last) return last;          // its repeats are neighbours, and would be parted
    // The other operands pass through L2 meanwhile.
    int64_t between = bytes;
    for (; inner >= tree.first_axis && !stays(inner); --inner) between *= tree.extents[inner];
    const int64_t cached_bytes = device.l2_bytes / 12;
    if (inner < tree.first_axis || between <= cached_bytes) continue;
    // Windows that overlap take only the room of their source.
    const reach whole = byte_reach_of(tree, leaf);
    if (whole.highest - whole.lowest + bytes > cached_bytes) best = inner;
  }
  return best;
}

/// For a statement whose rows are its innermost axis.
FANCY_OUT_OF_LINE inline void bring_repeats_together(census& tree, const device_properties& device) {
  if (tree.first_axis > inner_axis - 2 || tree.any_index_varies_along(inner_axis) || !has_unit_steps(tree))
    return;
  const int axis = axis_of_distant_repeats(tree, inner_axis - 1, device, [&](int leaf) {
    const leaf_info& info = tree.leaves[leaf];
    return info.is_read() && info.map.step[inner_axis] != 0 ? tree.extents[inner_axis] * info.element_bytes
                                                            : 0;
  });
  swap_axes(tree, axis, inner_axis - 1);
}

}  // namespace fancy::detail
