// Launching a statement, or a body for each item, on any executor.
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
  if (detail::element_count(target.extents) == 0) return;
  surveyed<statement<Writer, Target, Value>> tree(detail::make_statement(writer, target, value));
  backend<Executor>::template launch<Breadth>(exec, purpose, tree);
}

/// Refuses null pointers in terms that an algorithm reaches by position, with no launch to refuse them.
template <class Executor, class... Nodes>
void require_memory(const Executor& exec, const full_term<Nodes>&... terms) {
  if (exec.plain().settings.dry_run() == nullptr) (surveyed<Nodes>(terms).require_memory(), ...);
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
  const grid_size grid(ceil_div(items, block_threads));
  if (exec.settings.dry_run() != nullptr) return exec.settings.dry_run()->step(purpose, method, items);
  typename backend<Executor>::machine machine(exec);
  const auto body = make_body(machine.faults());
  machine.run(grid, item_kernel<std::remove_const_t<decltype(body)>>{body, items});
}

template <class Executor>
inline constexpr bool runs_on_device = backend<Executor>::machine::on_device;

}  // namespace fancy::detail
