// Chooses how a statement runs on the CPU.
#pragma once

#include <fancy/plan/strategy.hpp>

namespace fancy::detail {

/// How threads keep out of each other's way. Each place meets its updates in row-major order, as in NumPy,
/// so the result does not depend on the number of threads.
struct cpu_plan : plan {
  int64_t grain = 1;        // elements that must stay with one thread
  bool owns_rows = false;   // every thread reads all the indices, and takes the rows whose place is its own
  bool whole_rows = false;  // no index varies along a row
  bool prefetches = false;
  struct {
    int leaf = 0;
    std::uintptr_t origin = 0;  // where the stretch is when the leaf's offset is 0
    int element_bytes = 0;
    int64_t bytes = 0;
  } stretch;
  int block_columns = 0;  // if not 0, one loop covers this many columns of many rows
};

/// Prefetching costs a second look at the indices, which pays only for memory that does not stay in cache.
/// Where each row gathers most of a stretch of its own, that is fetched whole and in order instead.
inline void plan_prefetches(const census& tree, cpu_plan& chosen) {
  constexpr int64_t cache_bytes = 2 << 20, stretch_bytes = 128 << 10;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    const reach all = byte_reach_of(tree, leaf);
    if (!tree.is_indexed(leaf) || all.highest - all.lowest <= cache_bytes) continue;
    const indexed_stretch stretch(tree, leaf);
    const int64_t bytes = ((stretch.places - 1) * stretch.stride + 1) * info.element_bytes;
    if (!chosen.whole_rows && info.map.step[inner_axis] == 0 && bytes <= stretch_bytes &&
        bytes / 32 <= tree.extents[inner_axis]) {
      chosen.stretch = {leaf, info.address + (info.lowest + stretch.lowest) * info.element_bytes,
                        info.element_bytes, bytes};
    } else {
      chosen.prefetches = true;
    }
  }
}

/// A short row does not repay its set-up. A transpose goes by narrow strips, so that each cache line of the
/// source is used up while it is held; that changes the order, so its places must be independent.
inline int block_columns_for(const census& tree, bool independent, bool prefetches) {
  constexpr int short_row = 4, strip = 16;
  if (tree.extents[inner_axis] <= short_row && !prefetches) return short_row;
  for (const leaf_info& leaf : tree.leaves)
    if (independent && leaf.touches_memory() && magnitude(leaf.map.step[inner_axis - 1]) == 1 &&
        magnitude(leaf.map.step[inner_axis]) * leaf.element_bytes >= 64)
      return strip;
  return 0;
}

/// `width` is the lanes of a CPU pack, or 1 if only the element walk exists. Threads share a target with
/// duplicates only if it is plain: a mask can hide the first element of a row, and with it the row's owner.
inline cpu_plan plan_for_cpu(census& tree, int width, int threads, bool unique_indices, bool plain_target) {
  const bool independent = writes_each_place_once(tree, unique_indices);
  cpu_plan chosen;
  chosen.strategy = strategy::cpu;
  chosen.rank = simplify_axes(tree, !independent);
  measure_reach(tree);
  chosen.whole_rows = !tree.any_index_varies_along(inner_axis);
  // Gathering strided elements into a pack costs more than the pack saves.
  bool dense = chosen.whole_rows && tree.extents[inner_axis] >= width;
  for (const leaf_info& leaf : tree.leaves)
    dense = dense && (!leaf.touches_memory() || magnitude(leaf.map.step[inner_axis]) <= 1);
  chosen.width = dense ? width : 1;
  chosen.strip_items = tree.extents[inner_axis];
  chosen.items = element_count(tree.extents);
  mark_vectors(tree, chosen, false);

  plan_prefetches(tree, chosen);
  chosen.block_columns = block_columns_for(tree, independent, chosen.prefetches);

  constexpr int64_t elements_worth_a_thread = 1 << 15;
  chosen.threads =
      largest(1, lesser<int64_t>(threads, element_count(tree.extents) / elements_worth_a_thread));
  if (independent || chosen.threads == 1) return chosen;
  const strides<max_rank>& step = tree.leaves[0].map.step;
  const int outermost = max_rank - chosen.rank;
  const bool distinct = plain_target && moves_are_distinct(tree, 0);
  if (distinct && step[outermost] != 0 && tree.extents[outermost] >= chosen.threads) {
    chosen.grain = chosen.rank > 1 ? chosen.items / tree.extents[outermost] : 1;
  } else if (distinct && chosen.width > 1 && step[inner_axis] != 0 && tree.slots.size > 0) {
    chosen.owns_rows = true;
    chosen.block_columns = 0;
  } else {
    chosen.threads = 1;
  }
  return chosen;
}

}  // namespace fancy::detail
