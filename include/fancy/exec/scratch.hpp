// Temporary memory for a statement, and launching a statement that needs none.
#pragma once

#include <fancy/exec/cpu.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/exec/gpu.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// Launches a statement that is known to read nothing that it writes.
template <breadth Breadth, class Executor, class Writer, class Target, class Value>
void launch(const Executor& exec, const char* purpose, const Writer& writer, const full_term<Target>& target,
            const full_term<Value>& value) {
  if (element_count(target.extents) == 0) return;
  surveyed<statement<Writer, Target, Value>> tree(make_statement(writer, target, value));
  backend<Executor>::template launch<Breadth>(exec, purpose, tree);
}

template <class Body>
struct item_kernel {
  Body body;
  int64_t items;

  FANCY_HD void operator()(thread_id id) const {
    const int64_t item = int64_t{id.block} * block_threads + id.thread;
    if (item < items) body(item);
  }
};

/// Runs `make_body(faults)(k)` for each k in [0, items), in parallel.
template <class Executor, class MakeBody>
void for_each_item(const Executor& exec, const char* purpose, const char* method, int64_t items,
                   const MakeBody& make_body) {
  if (items == 0) return;
  if (items > int64_t{block_threads} * INT32_MAX)
    throw_shape_error(purpose, items, " items are more than a grid can hold");
  if (exec.settings.dry_run != nullptr) return exec.settings.dry_run->step(purpose, method, items);
  typename backend<Executor>::machine machine(exec);
  const auto body = make_body(machine.faults());
  machine.run({static_cast<unsigned>(ceil_div(items, block_threads)), 1},
              item_kernel<std::remove_const_t<decltype(body)>>{body, items});
}

template <class Executor>
inline constexpr bool runs_on_device = backend<Executor>::machine::on_device;

/// Row-major memory that is freed, in stream order, when the object goes.
template <class T, class Space>
class scratch {
 public:
  template <class Executor, int Rank>
  scratch(const Executor& exec, const shape<Rank>& extents) : extents_(at_full_rank(extents)) {
    const auto bytes =
        static_cast<std::size_t>(element_count(checked_shape("scratch", extents, sizeof(T)))) * sizeof(T);
    if (exec.settings.dry_run != nullptr) {
      exec.settings.dry_run->scratch(bytes);
    } else {
      memory_ = backend<Executor>::allocate(exec, bytes);
    }
  }

  T* data() const { return memory_.template data<T>(); }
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
};

/// A term cut down to one element along each axis that none of the leaves from `first_leaf` on moves along.
template <class Node>
full_term<Node> without_repeats(full_term<Node> source, int first_leaf = 0) {
  for (int d = 0; d < max_rank; ++d) {
    bool moves = false;
    for (int leaf = first_leaf; leaf < source.leaves; ++leaf) moves = moves || source.maps[leaf].step[d] != 0;
    if (!moves) source.extents[d] = lesser<int64_t>(source.extents[d], 1);
  }
  return source;
}

/// Evaluates a term into scratch memory of element type T, once for each value that broadcasting repeats.
template <class T, breadth Breadth, class Executor, class Node>
auto stage(const Executor& exec, const char* purpose, const full_term<Node>& source) {
  const auto distinct = without_repeats(source);
  scratch<T, typename Executor::space> result(exec, distinct.extents);
  launch<Breadth>(exec, purpose, overwrite{}, result.target(), distinct);
  return result;
}

}  // namespace fancy::detail
