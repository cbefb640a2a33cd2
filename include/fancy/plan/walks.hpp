// Turns a plan into the tables that its kernel reads.
#pragma once

#include <fancy/kernel/block_walk.hpp>
#include <fancy/kernel/walk.hpp>
#include <fancy/plan/layers.hpp>

namespace fancy::detail {

FANCY_OUT_OF_LINE inline layered_lanes layered_lanes_of(const census& tree, const plan& chosen) {
  const int64_t layer = layer_elements(tree, chosen.lane_axis);
  const int64_t stretch =
      chosen.lane_axis > tree.first_axis ? chosen.lane_axis_extent * layer : int64_t{1} << 31;
  return {divider<uint32_t>(static_cast<uint32_t>(chosen.lane_layers * layer)),
          divider<uint32_t>(static_cast<uint32_t>(stretch)),
          static_cast<uint32_t>(tree.extents[chosen.lane_axis] * layer),
          static_cast<uint32_t>(chosen.width * chosen.rounds)};
}

template <class Offset, int Leaves>
FANCY_OUT_OF_LINE walk<Offset, Leaves> walk_of(const census& tree, const plan& chosen, fault_sink faults) {
  walk<Offset, Leaves> path{};
  path.strip_items = divider<Offset>(static_cast<Offset>(chosen.strip_items));
  path.columns = static_cast<Offset>(tree.extents[inner_axis]);
  path.items = static_cast<Offset>(chosen.items);
  const bool is_layered = chosen.lane_axis_extent > 0;
  path.pack_columns = is_layered || chosen.lane_layers > 1 ? 1 : chosen.width;
  path.lane_columns = is_layered ? 0 : static_cast<Offset>(chosen.lane_layers);
  if (is_layered) path.layers = detail::layered_lanes_of(tree, chosen);
  path.lead = chosen.lead;
  path.warp_gap = chosen.warp_gap;
  path.trips = chosen.trips;
  path.trip_items = divider<Offset>(static_cast<Offset>(chosen.trip_items));
  path.trip_layers = static_cast<Offset>(chosen.trip_layers);
  path.prefetched_leaves = chosen.prefetched_leaves;
  path.middle_axes = largest(chosen.rank - 2);
  path.patches = chosen.patches;
  path.has_rows = chosen.rank > 1;
  path.has_strips = chosen.strips > 1;
  path.has_whole_packs =
      chosen.lead == 0 && chosen.strip_items * chosen.strips * chosen.width == tree.extents[inner_axis];
  path.faults = faults;
  for (int m = 0, d = inner_axis - 1; m < path.middle_axes; ++m, --d)
    path.middle[m].extent = divider<Offset>(
        static_cast<Offset>(d == chosen.lane_axis ? chosen.lane_axis_extent : tree.extents[d]));
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    path.base[leaf] = static_cast<Offset>(info.map.base) - static_cast<Offset>(info.lowest);
    path.column_step[leaf] = static_cast<Offset>(info.map.step[inner_axis]);
    path.run.step[leaf] =
        static_cast<Offset>(info.map.step[chosen.lane_axis]) * static_cast<Offset>(chosen.lane_layers);
    path.run.is_vector[leaf] = info.is_vector;
    for (int m = 0; m < path.middle_axes; ++m)
      path.middle[m].step[leaf] = static_cast<Offset>(info.map.step[inner_axis - 1 - m]);
    path.outermost_step[leaf] = static_cast<Offset>(info.map.step[inner_axis - 1 - path.middle_axes]);
  }
  return path;
}

template <int Leaves>
FANCY_COLD block_walk<Leaves> block_walk_of(const census& tree, plan chosen, fault_sink faults) {
  const block_plan& blocks = chosen.blocks;
  return {detail::walk_of<uint32_t, Leaves>(tree, chosen, faults),
          detail::walk_of<uint32_t, 1>({tree.extents, {&chosen.blocks.outside, 1}, {}}, chosen, {}),
          divider<uint32_t>(static_cast<uint32_t>(chosen.strips)),
          divider<uint32_t>(static_cast<uint32_t>(ceil_div(blocks.group_items, blocks.chunk_items))),
          static_cast<uint32_t>(blocks.group_items),
          static_cast<uint32_t>(blocks.chunk_items)};
}

}  // namespace fancy::detail
