// A GPU's kernels count in 32 bits. A statement too large for that is cut into pieces, and launched once for
// each.
#pragma once

#include <fancy/plan/affine_forms.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// The range of a 32-bit divider, less room for a last block's spare threads.
inline constexpr int64_t most_items = (int64_t{1} << 31) - (int64_t{1} << 24);

class pieces {
 public:
  /// With `at_least_two`, even a small statement is cut.
  FANCY_COLD pieces(const census& tree, bool at_least_two) : whole_(tree.extents), each_(tree.extents) {
    if (at_least_two) halve(longest_axis());
    for (int axis = axis_to_cut(tree); axis >= 0; axis = axis_to_cut(tree)) halve(axis);
  }

  /// Leaves each piece with fewer than `max_rank` axes.
  void spare_an_axis() {
    int shortest = 0;
    for (int d = 1; d < max_rank; ++d) shortest = each_[d] < each_[shortest] ? d : shortest;
    each_[shortest] = 1;
  }

  bool cuts(int axis) const { return each_[axis] < whole_[axis]; }

  int64_t count() const {
    int64_t total = 1;
    for (int d = 0; d < max_rank; ++d) total *= cuts(d) ? ceil_div(whole_[d], each_[d]) : 1;
    return total;
  }

  /// Makes `piece`, a copy of `tree`, the piece with that number.
  FANCY_OUT_OF_LINE void cut(const census& tree, int64_t number, census& piece) const {
    piece.extents = whole_;
    piece.first_axis = tree.first_axis;
    for (int leaf = 0; leaf < tree.leaves.size; ++leaf) piece.leaves[leaf] = tree.leaves[leaf];
    for (int d = inner_axis; d >= 0; --d) {
      if (!cuts(d)) continue;
      const int64_t along = ceil_div(whole_[d], each_[d]);
      const int64_t start = number % along * each_[d];
      number /= along;
      piece.extents[d] = min_of(each_[d], whole_[d] - start);
      for (leaf_info& leaf : piece.leaves) leaf.map.base += start * leaf.map.step[d];
    }
  }

 private:
  /// Long pieces stay multiples of a block's packs, and so as well aligned as the whole.
  void halve(int axis) {
    constexpr int64_t unit = 4096;
    const int64_t half = (each_[axis] + 1) / 2;
    each_[axis] = half > unit ? ceil_div(half, unit) * unit : half;
  }

  int longest_axis() const {
    int longest = 0;
    for (int d = 1; d < max_rank; ++d) longest = each_[d] > each_[longest] ? d : longest;
    return longest;
  }

  /// The axis that takes a leaf furthest beyond 32 bits; else the outermost, if there are too many elements.
  int axis_to_cut(const census& tree) const {
    for (const leaf_info& leaf : tree.leaves) {
      int64_t span = int64_t{2} * leaf.margin;
      int64_t furthest = 0;
      int axis = -1;
      for (int d = tree.first_axis; d < max_rank; ++d) {
        const int64_t along = magnitude(leaf.map.step[d]) * (each_[d] - 1);
        span += along;
        if (along > furthest) furthest = along, axis = d;
      }
      if (span >= UINT32_MAX) return axis;
    }
    if (element_count(each_) < most_items) return -1;
    int outermost = 0;
    while (each_[outermost] == 1) ++outermost;
    return outermost;
  }

  full_shape whole_, each_;
};

}  // namespace fancy::detail
