// How busy packs keep a GPU's L1, which serves a warp one line in each cycle. The lanes of a pack that is no
// vector are loaded one by one, and each of those loads touches the lines of the whole warp's packs.
#pragma once

#include <numeric>

#include <fancy/base/warp.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// With fewer elements, a statement takes as long as its launch under any strategy.
inline constexpr int64_t smallest_timed = 1 << 18;

/// About how many lines of a leaf a warp touches, while it takes that many neighbouring elements.
inline int64_t lines_of_a_warp(const census& tree, const leaf_info& leaf, int64_t elements) {
  constexpr int64_t line_bytes = 128;
  int64_t lines = 1, span = 0;
  for (int d = inner_axis; d >= tree.first_axis && elements > 1; --d) {
    const int64_t count = min_of(tree.extents[d], elements);
    span += (count - 1) * magnitude(leaf.map.step[d]) * leaf.element_bytes;
    lines = min_of(lines * count, span / line_bytes + 1);
    elements = ceil_div(elements, count);
  }
  return min_of<int64_t>(lines, warp_threads);
}

/// Of a warp's load. Lines whose words lie in different banks are served two at a time.
inline int64_t l1_cycles(int64_t lines, int64_t words_apart) {
  return max_of(lines / 2, min_of(lines, std::gcd<int64_t>(words_apart, warp_threads)));
}

/// That memory takes over so many bytes for each thread of a warp.
inline int64_t memory_cycles(int bytes) {
  constexpr int64_t bytes_a_cycle = 13;
  return warp_threads * bytes / bytes_a_cycle + 1;
}

/// Whether L1 would take longer over a warp's packs than memory does, and than `flat` would over the same
/// elements. `work` is the tree's, and all times are in cycles of a multiprocessor.
FANCY_OUT_OF_LINE inline bool packs_crowd_l1(const census& tree, int width, int work, int lead = 0) {
  constexpr int64_t instructions_a_cycle = 3;
  // Most of what lies under a border may be off.
  if (tree.rewrites.borders > 0 || element_count(tree.extents) < smallest_timed) return false;
  int64_t pack_lines = 0, flat_lines = 0;
  int64_t flat_instructions = 10 + work + tree.leaves.size * (max_rank - tree.first_axis) / 3;
  for (int leaf = 1; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (!info.touches_memory()) continue;
    flat_instructions += 3;
    flat_lines += lines_of_a_warp(tree, info, warp_threads);
    const int64_t columns = tree.extents[inner_axis];
    const bool has_whole_rows = columns < width && (width % columns == 0 || info.map.step[inner_axis] == 1);
    const bool has_gaps = has_whole_rows && info.map.step[inner_axis - 1] != columns;
    const bool is_whole =
        info.map.step[inner_axis] == 0 || (!has_gaps && can_be_vector(tree, leaf, width, true, lead));
    if (is_whole) continue;
    const int64_t lines = lines_of_a_warp(tree, info, int64_t{warp_threads} * width);
    const int64_t apart =
        has_whole_rows ? width * info.map.step[inner_axis - 1] / columns : width * info.map.step[inner_axis];
    const int64_t words_apart = apart * info.element_bytes / 4;
    pack_lines += l1_cycles(lines, words_apart);
  }
  return 3 * pack_lines > 4 * largest(5 * flat_lines / 4, flat_instructions / instructions_a_cycle,
                                      memory_cycles(2 * tree.leaves[0].element_bytes));
}

}  // namespace fancy::detail
