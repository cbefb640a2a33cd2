// Which reductions inside another's operand become loops.
#pragma once

#include <fancy/base/warp.hpp>
#include <fancy/kernel/looped.hpp>
#include <fancy/plan/axes.hpp>
#include <fancy/plan/survey.hpp>

namespace fancy::detail {

inline constexpr int64_t longest_loop = 32;

/// Finds the steps of a stage's operand along its reduced axes, if they make one short axis.
FANCY_OUT_OF_LINE inline bool is_short_axis(const pending_reduction& reduction, int64_t* steps) {
  if (reduction.count < 1 || reduction.count > longest_loop) return false;
  const census& tree = *reduction.tree;
  for (int leaf = 1; leaf < tree.leaves.size; ++leaf) {
    int64_t inside = 1;
    for (int d = inner_axis; d >= 0; --d) {
      if (tree.extents[d] == 1 || tree.leaves[0].map.step[d] != 0) continue;
      if (inside == 1) steps[leaf - 1] = tree.leaves[leaf].map.step[d];
      if (tree.leaves[leaf].map.step[d] != steps[leaf - 1] * inside) return false;
      inside *= tree.extents[d];
    }
  }
  return true;
}

/// Whether it is a table whose lines would all start in one bank of L1. Pairs are then faster than a loop,
/// even through scratch, if that is of a modest size.
FANCY_OUT_OF_LINE inline bool is_better_in_pairs(const pending_reduction& reduction) {
  constexpr int64_t bank_period = 128, fewest_rows = 1 << 20, most_scratch_bytes = 256 << 20;
  if (reduction.rows < fewest_rows || reduction.rows > most_scratch_bytes / reduction.result_bytes)
    return false;
  const census& tree = *reduction.tree;
  for (int leaf = 1; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    int64_t readers = 1;
    for (int d = 0; d < max_rank; ++d) readers *= info.map.step[d] == 0 ? tree.extents[d] : 1;
    if (readers < warp_threads || reduction.count * info.element_bytes % bank_period != 0) return false;
  }
  return true;
}

/// `kept_axes` has a bit for each of the operand's axes that `results` has, from the last.
template <bool HasPairs, class Stage, int Rank>
term<looped<Stage>, Rank> as_loop(const term<reduced<Stage>, Rank>& results, uint64_t kept_axes) {
  const pending_reduction& reduction = *results.node.source;
  const Stage& root = static_cast<const surveyed<Stage>*>(reduction.tree)->root();
  term<looped<Stage>, Rank> loop{
      {results.node, root.value, root.writer.reducer, {{}, false, min_of<int64_t>(reduction.count, 1), {}}},
      results.extents,
      {results.maps[0]}};
  auto axis = loop.node.axis;
  const bool loops =
      reduction.stored == nullptr && detail::is_short_axis(reduction, axis.step) &&
      !(HasPairs && Stage::writer_type::rows == row_kind::pairs && detail::is_better_in_pairs(reduction));
  for (int leaf = 1; leaf < leaves_of<Stage>; ++leaf) {
    const leaf_info& info = reduction.tree->leaves[leaf];
    loop.maps[leaf].base = info.map.base;
    for (int bit = 0, to = Rank - 1; to >= 0 && loops; ++bit)
      if ((kept_axes >> bit & 1) != 0) loop.maps[leaf].step[to--] = info.map.step[inner_axis - bit];
  }
  if (loops) {
    axis.extent = reduction.count;
    loop.node.axis = axis;
    loop.node.results.source = nullptr;
    loop.maps[0] = {};
  }
  return loop;
}

}  // namespace fancy::detail
