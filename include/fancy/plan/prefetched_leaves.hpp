// Which leaves a GPU's thread asks L2 for, one trip ahead. A trip that works long on few bytes would
// otherwise leave the memory idle.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/plan/plan.hpp>
#include <fancy/plan/reach.hpp>

namespace fancy::detail {

/// Whether a leaf's next trip is likely to come from memory, and to be read.
FANCY_OUT_OF_LINE inline bool is_new_each_trip(const census& tree, int leaf, int64_t elements) {
  const leaf_info& info = tree.leaves[leaf];
  if (!info.is_source || info.map.step[tree.first_axis] == 0) return false;
  int64_t span = 1, places = 1;
  tree.for_each_move(leaf, [&](int64_t step, int64_t extent) {
    span += magnitude(step) * (extent - 1);
    places *= extent;
  });
  // Requests for one line queue up, so asking for what many threads share takes longer than all the rest.
  if (elements / min_of(span, places) > 128 * info.element_bytes) return false;
  // A request ignores borders. Beyond one that misses, it must find the leaf's own next rows, and soon.
  return tree.rewrites.borders == 0 || info.margin != 0 ||
         (span < elements && elements / tree.extents[tree.first_axis] <= 1 << 20);
}

/// Whether `ahead` goes where `behind` does, and is there a layer or two sooner. Of equals, the first leads.
inline bool leads(const census& tree, int ahead, int behind) {
  const leaf_info &a = tree.leaves[ahead], &b = tree.leaves[behind];
  if (a.map.step != b.map.step || a.element_bytes != b.element_bytes) return false;
  const int64_t layer = a.map.step[tree.first_axis] * a.element_bytes;
  const auto apart =
      static_cast<int64_t>(a.address - b.address) + (a.map.base - b.map.base) * a.element_bytes;
  return apart == 0 ? ahead < behind : (apart < 0) == (layer < 0) && magnitude(apart) <= 2 * magnitude(layer);
}

/// A bit for each leaf. The plan has its trips.
FANCY_OUT_OF_LINE inline unsigned prefetched_leaves(const census& tree, const plan& chosen) {
  if (chosen.trips < 2 || chosen.trip_layers == 0 || tree.slots.size > 0 ||
      tree.leaves.size > most_prefetching_leaves)
    return 0;
  const int64_t elements = element_count(tree.extents);
  unsigned fresh = 0, led = 0;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
    fresh |= unsigned{is_new_each_trip(tree, leaf, elements)} << leaf;
  for (int ahead = 0; ahead < tree.leaves.size; ++ahead)
    for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
      if ((fresh >> ahead & 1) != 0 && leads(tree, ahead, leaf)) led |= 1U << leaf;
  return fresh & ~led;
}

}  // namespace fancy::detail
