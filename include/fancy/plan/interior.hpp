// Finds the box of kernel/interior.hpp.
#pragma once

#include <fancy/kernel/interior.hpp>
#include <fancy/plan/layers.hpp>

namespace fancy::detail {

class interior {
 public:
  /// A thread's lanes span `lane_layers` further layers of their axis.
  FANCY_OUT_OF_LINE interior(const census& tree, int lane_axis, int64_t lane_layers)
      : tree_(tree), lane_axis_(lane_axis), lane_layers_(lane_layers) {
    constexpr double worth_correcting = 1.25;
    const double untouched = find_ranges(false);
    has_corrections_ = untouched * worth_correcting < 1 && untouched * worth_correcting < find_ranges(true);
    share_ = find_ranges(has_corrections_);
  }

  interior(const census& tree, const plan& chosen)
      : interior(tree, chosen.lane_axis, (chosen.width * chosen.rounds - 1) * chosen.lane_layers) {}

  bool has_corrections() const { return has_corrections_; }
  bool is_worthwhile() const { return share_ > 0.25; }

  FANCY_OUT_OF_LINE interior_box box(int rank) const {
    interior_box box{.has_corrections = has_corrections_};
    const int middle_axes = largest(rank - 2);
    for (int a = 0; a < middle_axes + 2; ++a) {
      const int d = inner_axis - (a == 0 ? 0 : a == 1 ? middle_axes + 1 : a - 1);
      const int64_t extent =
          ranges_[d].highest - (d == lane_axis_ ? lane_layers_ : 0) - ranges_[d].lowest + 1;
      if (extent <= 0) return {};
      box.low[a] = static_cast<uint32_t>(ranges_[d].lowest);
      box.extent[a] = static_cast<uint32_t>(extent);
    }
    return box;
  }

 private:
  /// Returns the share of the warps that lie wholly within them.
  double find_ranges(bool allows_corrections) {
    for (int d = 0; d < max_rank; ++d) ranges_[d] = {0, tree_.extents[d] - 1};
    for (const leaf_info& leaf : tree_.leaves) {
      if (!leaf.is_border_position()) continue;
      if (allows_corrections && !leaf.border_misses && leaf.map.step[lane_axis_] == 0) continue;
      if (allows_corrections && leaf.margin != 0) return 0;  // another border may move it
      keep_within(leaf);
    }
    double share = 1;
    for (int d = tree_.first_axis; d < max_rank; ++d) {
      const int64_t extent = tree_.extents[d], inside = ranges_[d].highest - ranges_[d].lowest + 1;
      const int64_t spanned =
          (warp_threads - 1) / layer_elements(tree_, d) + (d == lane_axis_ ? lane_layers_ : 0);
      const int64_t lost = inside < extent || d == lane_axis_ ? spanned : 0;
      share *= static_cast<double>(max_of<int64_t>(inside - lost, 0)) / static_cast<double>(extent);
    }
    return share;
  }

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
  int lane_axis_;
  int64_t lane_layers_;
  reach ranges_[max_rank];
  bool has_corrections_;
  double share_;
};

}  // namespace fancy::detail
