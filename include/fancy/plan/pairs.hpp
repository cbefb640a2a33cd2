// Whether a row group's rows are pairs of lines, and the squares that its blocks then take.
#pragma once

#include <fancy/kernel/pair_kernel.hpp>
#include <fancy/plan/lane_layout.hpp>

namespace fancy::detail {

/// What is known of a statement's `pair_kernel`, if it has one.
struct pair_facts {
  const void* stage = nullptr;  // the type that it reduces
  int width = 0;
  int shared_bytes = 0;
  bool runs_statement = false;  // or else it only stores
};

class pair_plan {
 public:
  pair_layout layout{};
  int64_t blocks = 0;

  FANCY_OUT_OF_LINE bool try_plan(lane_layout& lanes, const pair_facts& facts,
                                  const device_properties& device, const tuning& forced) {
    const row_group& group = lanes.group();
    const bool must = forced.strategy == in_pairs;
    if (!(must || forced.leaves_rows_free()) || !has_one_walk(group, facts) ||
        facts.shared_bytes > device.shared_bytes || !try_sort_leaves(group.passes[0]))
      return false;
    const int64_t packs = packs_for(group.rows_axes.extents[inner_axis], facts.width);
    const int64_t height = group.rows_axes.extents[inner_axis - 1];
    const int64_t across = packs_for(packs, square_side), down = packs_for(height, square_side);
    blocks = across * down * (group.rows() / (group.rows_axes.extents[inner_axis] * height));
    if (!must && !pays(group, facts.width, device)) return false;
    lanes.choose_neighbouring_rows(facts.width);
    layout.packs = static_cast<uint32_t>(packs);
    layout.height = static_cast<uint32_t>(height);
    layout.squares_across = divider<uint32_t>(static_cast<uint32_t>(across));
    layout.squares_down = divider<uint32_t>(static_cast<uint32_t>(down));
    return lanes.is_dense() && !group.writes_other_rows();
  }

 private:
  static bool has_one_walk(const row_group& group, const pair_facts& facts) {
    const grouped_pass &first = group.passes[0], &last = group.root();
    if (first.reduction == nullptr || first.reduction->type != facts.stage || group.rows_rank < 2 ||
        first.along_rank != 1 || first.columns() == 0)
      return false;
    return group.passes.size == 1 || (group.passes.size == 2 && facts.runs_statement &&
                                      last.reduction == nullptr && last.length() == 1);
  }

  bool try_sort_leaves(const grouped_pass& pass) {
    for (int leaf = 1; leaf < pass.tree->leaves.size; ++leaf) {
      const strides<max_rank>& step = pass.across.leaves[leaf].map.step;
      if (step[inner_axis] != 0 && step[inner_axis - 1] != 0) return false;
      layout.leaves_across |= step[inner_axis] != 0 ? 1U << leaf : 0;
    }
    return true;
  }

  /// A square that is mostly empty still gains. But a row has one thread, and no splits.
  bool pays(const row_group& group, int width, const device_properties& device) const {
    constexpr int fewest_columns = 8;
    return group.passes[0].columns() >= fewest_columns && blocks >= device.multiprocessors &&
           4 * group.rows() >= blocks * block_threads * width;
  }
};

}  // namespace fancy::detail
