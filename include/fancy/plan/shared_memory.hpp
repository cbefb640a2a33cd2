// What the plans of `staged` and `bins` share: one leaf moves into shared memory.
#pragma once

#include <fancy/plan/gpu.hpp>

namespace fancy::detail {

/// That changes the tree's own steps, so the statement must be whole.
inline bool may_move_to_shared(const planning& asked) { return asked.is_narrow && asked.is_whole; }

/// Makes a leaf count places in shared memory, `columns` apart, and records where it was.
inline void move_to_shared(census& tree, int leaf, const indexed_stretch& stretch, int columns,
                           const planning& asked, plan& chosen) {
  block_plan& blocks = chosen.blocks;
  if (asked.forced.trips > 0) blocks.chunk_items = int64_t{asked.forced.trips} * block_threads;
  leaf_info& info = tree.leaves[leaf];
  blocks.outside = info;
  blocks.outside.map.base += stretch.lowest;
  blocks.places = stretch.places;
  blocks.stride = stretch.stride;
  blocks.columns = columns;
  for (slot_info& slot : tree.slots)
    if (slot.body.contains(leaf))
      slot.steps[leaf - slot.body.first] = slot.step_of(leaf) / stretch.stride * columns;
  info.map = {info.lowest - stretch.lowest / stretch.stride * columns, {}};
}

}  // namespace fancy::detail
