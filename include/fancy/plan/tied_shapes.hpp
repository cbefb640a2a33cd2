// Puts tied targets on common axes. One that a reduction fills lacks some, and is broadcast along them.
#pragma once

#include <fancy/plan/census.hpp>

namespace fancy::detail {

struct tied_shape {
  full_shape extents;
  int rank;
};

class tied_shapes {
 public:
  FANCY_OUT_OF_LINE tied_shapes(const char* operation, list_ref<const tied_shape> each, bool may_differ)
      : each_(each), whole_(each[0]) {
    for (const tied_shape& target : each) {
      are_equal_ = are_equal_ && target.extents == each[0].extents;
      if (long_axes(target) > long_axes(whole_)) whole_ = target;
    }
    for (const tied_shape& target : each) {
      if (are_equal_ || (may_differ ? axes_of(target) >= 0 : target.extents == whole_.extents)) continue;
      detail::throw_shape_error(operation, "tied targets have the shapes ",
                                detail::joined({{whole_.extents.end() - whole_.rank, whole_.rank}}), " and ",
                                detail::joined({{target.extents.end() - target.rank, target.rank}}));
    }
  }

  bool are_equal() const { return are_equal_; }

  /// Moves the maps of each part, which has `leaves[k]` of them, from its target's axes to the common ones.
  FANCY_OUT_OF_LINE void spread(full_shape& extents, affine<max_rank>* maps, const int* leaves) const {
    extents = whole_.extents;
    for (int k = 0; k < each_.size && !are_equal_; ++k) {
      const int axes = axes_of(each_[k]);
      for (const affine<max_rank>* end = maps + leaves[k]; maps != end; ++maps) {
        const strides<max_rank> own = std::exchange(maps->step, {});
        for (int d = 0, to = 0; d < max_rank; ++d) {
          if (each_[k].extents[d] == 1) continue;
          while ((axes >> to & 1) == 0) ++to;
          maps->step[to++] = own[d];
        }
      }
    }
  }

 private:
  static int long_axes(const tied_shape& target) {
    int count = 0;
    for (const int64_t extent : target.extents) count += extent != 1;
    return count;
  }

  /// A bit for each common axis that is one of the target's, or -1 if it does not fit. Where axes are missing
  /// and several choices fit, any gives the same result; the first suits a reduction along the last axes.
  int axes_of(const tied_shape& target) const {
    int axes = 0;
    for (int d = 0, to = 0; d < max_rank; ++d) {
      if (target.extents[d] == 1) continue;
      if (target.rank == whole_.rank) to = d;
      while (to < max_rank && target.rank != whole_.rank && whole_.extents[to] != target.extents[d]) ++to;
      if (to == max_rank || whole_.extents[to] != target.extents[d]) return -1;
      axes |= 1 << to++;
    }
    return axes;
  }

  list_ref<const tied_shape> each_;
  tied_shape whole_;
  bool are_equal_ = true;
};

}  // namespace fancy::detail
