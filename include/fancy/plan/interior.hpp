// Finds the box of kernel/interior.hpp.
#pragma once

#include <fancy/kernel/interior.hpp>
#include <fancy/plan/layers.hpp>

namespace fancy::detail {

class interior {
 public:
  FANCY_OUT_OF_LINE explicit interior(const census& tree) : tree_(tree) {
    for (int d = 0; d < max_rank; ++d) ranges_[d] = {0, tree.extents[d] - 1};
    for (const leaf_info& leaf : tree.leaves)
      if (leaf.is_border_position()) keep_within(leaf);
  }

  /// Whether a good share of the warps lie wholly in it, if a thread's lanes span so many layers of an axis.
  bool is_worthwhile(int lane_axis = -1, int64_t lane_layers = 0) const {
    double all = 1;
    for (int d = tree_.first_axis; d < max_rank; ++d) {
      const int64_t extent = tree_.extents[d], inside = ranges_[d].highest - ranges_[d].lowest + 1;
      const int64_t spanned =
          (warp_threads - 1) / layer_elements(tree_, d) + (d == lane_axis ? lane_layers : 0);
      const int64_t lost = inside < extent || d == lane_axis ? spanned : 0;
      all *= static_cast<double>(max_of<int64_t>(inside - lost, 0)) / static_cast<double>(extent);
    }
    return all > 0.25;
  }

  FANCY_OUT_OF_LINE interior_box box_of(const plan& chosen) const {
    interior_box box;
    const int middle_axes = largest(chosen.rank - 2);
    for (int a = 0; a < middle_axes + 2; ++a) {
      const int d = inner_axis - (a == 0 ? 0 : a == 1 ? middle_axes + 1 : a - 1);
      const int64_t behind =
          d == chosen.lane_axis ? (chosen.width * chosen.rounds - 1) * chosen.lane_layers : 0;
      const int64_t extent = ranges_[d].highest - behind - ranges_[d].lowest + 1;
      if (extent <= 0) return {};
      box.low[a] = static_cast<uint32_t>(ranges_[d].lowest);
      box.extent[a] = static_cast<uint32_t>(extent);
    }
    return box;
  }

 private:
  /// A position that follows several axes, as a window's does, gives up a part of the longest.
  void keep_within(const leaf_info& position) {
    const strides<max_rank>& steps = position.map.step;
    int longest = inner_axis;
    const auto travel = [&](int d) { return magnitude(steps[d]) * (tree_.extents[d] - 1); };
    for (int d = 0; d < max_rank; ++d)
      if (travel(d) > travel(longest)) longest = d;
    const int64_t start = static_cast<int64_t>(position.address) + position.map.base;
    reach room{-start, position.border_extent - 1 - start};  // for the moves along that axis
    for (int d = 0; d < max_rank; ++d)
      if (d != longest) (steps[d] > 0 ? room.highest : room.lowest) -= steps[d] * (tree_.extents[d] - 1);
    const int64_t step = steps[longest];
    reach& own = ranges_[longest];
    if (step == 0) {
      if (room.lowest > 0 || room.highest < 0) own.highest = -1;
      return;
    }
    if (step < 0) room = {-room.highest, -room.lowest};
    own.lowest = max_of(own.lowest, ceil_div(max_of<int64_t>(room.lowest, 0), magnitude(step)));
    own.highest = room.highest < 0 ? -1 : min_of(own.highest, room.highest / magnitude(step));
  }

  const census& tree_;
  reach ranges_[max_rank];
};

}  // namespace fancy::detail
