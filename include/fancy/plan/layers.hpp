// Chooses the axis that layered lanes run along; see kernel/walk.hpp.
#pragma once

#include <numeric>

#include <fancy/base/warp.hpp>
#include <fancy/kernel/grid.hpp>
#include <fancy/plan/pieces.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// The elements in one layer of an axis.
inline int64_t layer_elements(const census& tree, int axis) {
  int64_t elements = 1;
  for (int d = axis + 1; d < max_rank; ++d) elements *= tree.extents[d];
  return elements;
}

/// Whether long rows are gathered from, or scattered to, in any order. A block then keeps to one row, since
/// L1 would not hold several for each.
inline bool keeps_to_a_row(const census& tree) {
  return tree.extents[inner_axis] >= 4 * block_threads && tree.reads_indices_along(inner_axis);
}

/// The outermost of the axes that `suits` which leave few lanes idle, or else the one that leaves fewest. It
/// is -1 if there is none.
template <class Suits>
int best_lane_axis(const census& tree, int width, const Suits& suits) {
  const int64_t elements = element_count(tree.extents);
  int best = -1;
  double best_fill = 0;
  for (int d = min_of(tree.first_axis, inner_axis); d < max_rank && best_fill < 0.85; ++d) {
    const int64_t extent = tree.extents[d];
    const double fill = static_cast<double>(extent) / static_cast<double>(packs_for(extent, width) * width);
    // An inner axis is filled up to whole packs, and 32 bits must still count the items.
    if (fill <= best_fill || (d > tree.first_axis && elements >= most_items / width) || !suits(d)) continue;
    best = d;
    best_fill = fill;
  }
  return best;
}

/// Each thread takes packs of `width` elements that are `apart` layers of an axis from each other.
FANCY_OUT_OF_LINE inline void plan_layers(census& tree, int axis, int64_t apart, int width, plan& chosen) {
  chosen.width = width;
  chosen.lane_axis = axis;
  chosen.lane_layers = apart;
  const int64_t layer = layer_elements(tree, axis), extent = tree.extents[axis];
  const int64_t depth = int64_t{width} * chosen.rounds, group = apart * depth, whole_groups = extent / group;
  const int64_t stretches = element_count(tree.extents) / (extent * layer);
  chosen.lane_axis_extent = stretches > 1 ? ceil_div(extent, group) * group : extent;
  chosen.items = stretches > 1
                     ? stretches * chosen.lane_axis_extent / depth * layer
                     : (whole_groups * apart + min_of(extent - whole_groups * group, apart)) * layer;
  chosen.strip_items = axis == inner_axis ? chosen.lane_axis_extent : tree.extents[inner_axis];
  for (leaf_info& leaf : tree.leaves) leaf.is_vector = false;
}

/// How many runs of `items` give that many neighbouring threads one each. If `at_hand` runs are plenty, they
/// are also whole warps, so that what follows them stays aligned.
inline int64_t times_to_cover(int64_t threads, int64_t items, int64_t at_hand) {
  const int64_t aligning = warp_threads / std::gcd<int64_t>(items, warp_threads);
  const int64_t unit = at_hand >= 16 * aligning ? aligning : 1;
  return unit * ceil_div(threads, unit * items);
}

/// So many layers that a block's threads are neighbours.
inline int64_t layers_for_a_block(const census& tree, int axis, int width) {
  const int64_t extent = tree.extents[axis];
  const int64_t layers = times_to_cover(block_threads, layer_elements(tree, axis), extent / width);
  if (axis <= tree.first_axis) return layers;
  return ceil_div(extent, width * ceil_div(extent, width * layers));
}

}  // namespace fancy::detail
