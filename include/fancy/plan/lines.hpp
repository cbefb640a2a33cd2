// Planning a walk along lines, and the tiles that a GPU's blocks take of them.
#pragma once

#include <fancy/kernel/line_tile.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// Of the least power of two that is at least `count`.
inline int bits_to_count(int64_t count) { return count > 1 ? 64 - __builtin_clzll(count - 1) : 0; }

/// Takes `axis` out of a tree's census, and merges the others. Packs of `width` columns may be vectors.
template <int Leaves>
FANCY_OUT_OF_LINE tile_walk<Leaves> lines_along(census& tree, int axis, int width, bool must_align) {
  tile_walk<Leaves> walk{};
  walk.length = std::exchange(tree.extents[axis], 1);
  walk.lines = element_count(tree.extents);
  for (int leaf = 0; leaf < Leaves; ++leaf)
    walk.along[leaf] = std::exchange(tree.leaves[leaf].map.step[axis], 0);
  walk.inner_axes = simplify_axes(tree, false) - 1;
  walk.columns = tree.extents[inner_axis];
  for (int k = 0; k < walk.inner_axes; ++k)
    walk.inner[k].extent = divider<uint64_t>(tree.extents[inner_axis - k]);
  for (int leaf = 0; leaf < Leaves; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    walk.base[leaf] = info.map.base;
    for (int k = 0; k < walk.inner_axes; ++k) walk.inner[k].step[leaf] = info.map.step[inner_axis - k];
    walk.outermost[leaf] = info.map.step[inner_axis - walk.inner_axes];
    walk.across.step[leaf] = info.map.step[inner_axis];
    walk.across.is_vector[leaf] =
        can_be_vector(tree, leaf, width, must_align) &&
        (!must_align ||
         walk.along[leaf] * info.element_bytes % min_of(width * info.element_bytes, vector_bytes) == 0);
  }
  if (walk.length == 0) tree.extents[inner_axis] = 0;  // so that its pointers may be null
  return walk;
}

/// Whether memory runs across the lines, by the first leaf from `first_leaf` on that has a view.
FANCY_OUT_OF_LINE inline bool lines_are_neighbours(const census& tree, const uint64_t* along,
                                                   int first_leaf) {
  for (int k = 0; k < tree.leaves.size; ++k) {
    const int leaf = (first_leaf + k) % tree.leaves.size;
    const int64_t across = magnitude(tree.leaves[leaf].map.step[inner_axis]);
    if (!tree.leaves[leaf].touches_memory() || across == 0) continue;
    if (tree.is_indexed(leaf)) return across == 1;
    if (along[leaf] != 0) return across < magnitude(static_cast<int64_t>(along[leaf]));
  }
  return false;
}

struct tile_wishes {
  int position_bits;  // at most
  bool lines_are_neighbours;
  bool lanes_may_cross_lines;
  int neighbour_bits = 5;  // the most lines that a tile takes side by side, at the cost of positions
};

FANCY_OUT_OF_LINE inline tile_layout lay_tile(int lanes, int64_t columns, const tile_wishes& wishes) {
  constexpr int thread_bits = 8;
  const int lane_bits = bits_to_count(lanes);
  const int all_bits = thread_bits + lane_bits;
  tile_layout tile{};
  tile.lines_are_minor = wishes.lines_are_neighbours;
  tile.lanes_cross_lines =
      !tile.lines_are_minor && wishes.lanes_may_cross_lines && wishes.position_bits <= thread_bits;
  const int side_by_side = tile.lines_are_minor ? min_of(bits_to_count(columns), wishes.neighbour_bits) : 0;
  tile.position_bits = min_of(wishes.position_bits, all_bits - side_by_side);
  if (!tile.lanes_cross_lines) tile.position_bits = max_of(tile.position_bits, lane_bits);
  tile.line_bits = all_bits - tile.position_bits;
  tile.minor_bits = tile.lines_are_minor     ? tile.line_bits
                    : tile.lanes_cross_lines ? tile.position_bits
                                             : tile.position_bits - lane_bits;
  tile.lane_bits = (tile.lanes_cross_lines ? tile.line_bits : tile.position_bits) - lane_bits;
  for (int size = 0; size < 3; ++size)
    for (int lane = 0; lane < lanes; ++lane)
      tile.lane_slots[size][lane] =
          tile_slot(lane << (tile.lanes_cross_lines ? thread_bits : tile.lane_bits), size);
  return tile;
}

template <int Leaves>
void lay_tile(tile_walk<Leaves>& walk, int lanes, tile_wishes wishes) {
  wishes.lanes_may_cross_lines = wishes.lanes_may_cross_lines && walk.inner_axes == 0;
  walk.tile = detail::lay_tile(lanes, walk.columns, wishes);
  for (int leaf = 0; leaf < Leaves; ++leaf)
    walk.lane_step[leaf] = (walk.tile.lanes_cross_lines ? walk.outermost : walk.along)[leaf]
                           << walk.tile.lane_bits;
}

}  // namespace fancy::detail
