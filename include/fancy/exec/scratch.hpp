// Temporary memory for a statement.
#pragma once

#include <fancy/exec/launch.hpp>

namespace fancy::detail {

/// Row-major memory that is freed, in stream order, when the object goes.
template <class T, class Space>
class scratch {
 public:
  template <class Executor, int Rank>
  scratch(const Executor& exec, const shape<Rank>& extents) : extents_(detail::at_full_rank(extents)) {
    const auto bytes = static_cast<std::size_t>(
                           detail::element_count(detail::checked_shape("scratch", extents, sizeof(T)))) *
                       sizeof(T);
    if (exec.settings.dry_run() != nullptr) {
      data_ = static_cast<T*>(exec.settings.dry_run()->placeholder(bytes));
    } else {
      memory_ = backend<Executor>::allocate(exec, bytes);
      data_ = memory_.template data<T>();
    }
  }

  T* data() const { return data_; }
  const owner& memory_owner() const { return memory_; }

  full_term<memory<T, Space>> target() const { return {{data()}, extents_, {{0, row_major(extents_)}}}; }

  /// The contents, broadcast to `extents`.
  full_term<memory<const T, Space>> value(const full_shape& extents) const {
    return full_term<memory<const T, Space>>{{data()}, extents_, {{0, row_major(extents_)}}}.broadcast(
        extents);
  }
  full_term<memory<const T, Space>> value() const { return value(extents_); }

 private:
  full_shape extents_;
  owner memory_;
  T* data_ = nullptr;
};

/// The executor for filling scratch that CUB reads. CUB's kernels cannot be vetoed, and must not find it
/// unwritten.
template <class Executor>
Executor without_veto(Executor exec) {
  exec.settings.veto = nullptr;
  return exec;
}

/// A term cut down to one element along each axis that none of the leaves from `first_leaf` on moves along.
template <class Node>
full_term<Node> without_repeats(full_term<Node> source, int first_leaf = 0) {
  for (int d = 0; d < max_rank; ++d) {
    bool moves = false;
    for (int leaf = first_leaf; leaf < source.leaves; ++leaf) moves = moves || source.maps[leaf].step[d] != 0;
    if (!moves) source.extents[d] = detail::lesser<int64_t>(source.extents[d], 1);
  }
  return source;
}

/// Evaluates a term into scratch memory of element type T, once for each value that broadcasting repeats.
template <class T, breadth Breadth, class Executor, class Node>
auto stage(const Executor& exec, const char* purpose, const full_term<Node>& source) {
  const auto distinct = detail::without_repeats(source);
  scratch<T, typename Executor::space> result(exec, distinct.extents);
  detail::launch<Breadth>(exec, purpose, overwrite{}, result.target(), distinct);
  return result;
}

}  // namespace fancy::detail
