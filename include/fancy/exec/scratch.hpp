// A schedule's temporary memory, as terms.
#pragma once

#include <fancy/exec/launch.hpp>

namespace fancy::detail {

/// Row-major memory that lasts as long as its schedule.
template <class T, class Space>
class scratch {
 public:
  template <int Rank>
  FANCY_OUT_OF_LINE scratch(schedule& work, const shape<Rank>& extents)
      : data_(static_cast<T*>(work.add_scratch(detail::bytes_for<T>("scratch", extents)))),
        extents_(detail::at_full_rank(extents)) {}

  /// A placeholder: see running::real.
  T* data() const { return data_; }

  FANCY_OUT_OF_LINE full_term<memory<T, Space>> term() const {
    return {{data_}, extents_, {{0, row_major(extents_)}}};
  }

  full_term<memory<T, Space>> broadcast(const full_shape& extents) const { return term().broadcast(extents); }

 private:
  T* data_;
  full_shape extents_;
};

/// A shape with one element along each axis that none of the maps moves along.
FANCY_OUT_OF_LINE inline full_shape without_repeats(full_shape extents, const affine<max_rank>* maps,
                                                    int count) {
  for (int d = 0; d < max_rank; ++d) {
    bool moves = false;
    for (int leaf = 0; leaf < count; ++leaf) moves = moves || maps[leaf].step[d] != 0;
    if (!moves) extents[d] = min_of<int64_t>(extents[d], 1);
  }
  return extents;
}

/// Evaluates a term into scratch of element type T, once for each value that broadcasting repeats. Returns
/// what stands for it.
template <class T, kernel_set Kernels, class Executor, class Node>
auto read_into_scratch(scheduler<Executor>& work, const char* purpose, const full_term<Node>& source) {
  const scratch<T, typename Executor::space> result(
      work, detail::without_repeats(source.extents, source.maps, source.leaves));
  detail::add_launch<Kernels>(work, purpose, overwrite{}, result.term(), source);
  return result.broadcast(source.extents);
}

}  // namespace fancy::detail
