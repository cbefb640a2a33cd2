// The CPU executor: the same tree and plan as the GPU's, walked row by row on OpenMP threads.
#pragma once

#include <fancy/base/buffer.hpp>
#include <fancy/exec/cpu_threads.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/exec/row_walker.hpp>
#include <fancy/exec/walk.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/plan/cpu.hpp>

namespace fancy::detail {

/// What every executor of host memory shares.
struct host_backend {
  template <class Executor>
  static owner allocate(const Executor& /*exec*/, std::size_t bytes) {
    return owner(new host_buffer(bytes));
  }

  template <class Executor>
  static void sync(const Executor& /*exec*/) {}

  static void publish(const owner& /*array*/) {}

  template <class Executor, int Count, class Work>
  static void using_arrays(const Executor& /*exec*/, const owners<Count>& /*arrays*/, const Work& work) {
    work();
  }
};

/// Runs a grid of kernel bodies that need no barrier, for algorithms that both executors share.
class cpu_machine {
 public:
  static constexpr bool on_device = false;

  explicit cpu_machine(const cpu& exec) : threads_(threads_available(exec)) {}

  /// Says how many elements each item of the grid reads, so that a few heavy blocks still get threads.
  void expect_elements_per_item(int64_t elements) {
    blocks_worth_a_thread_ = lesser<int64_t>(ceil_div(4096, greater_of<int64_t>(elements, 1)), 16);
  }

  fault_sink faults() { return found_.sink(); }

  template <class Body>
  void run(grid_size grid, const Body& body) {
    detail::in_parallel(lesser<int>(threads_, static_cast<int>(grid.blocks / blocks_worth_a_thread_)),
                        grid.blocks, [&](int64_t begin, int64_t end) {
                          for (auto block = static_cast<unsigned>(begin); block < end; ++block)
                            for (unsigned strip = 0; strip < grid.strips; ++strip)
                              for (unsigned thread = 0; thread < block_threads; ++thread)
                                body({block, strip, thread});
                        });
    found_.throw_if_raised();
  }

 private:
  int threads_;
  int64_t blocks_worth_a_thread_ = 16;
  host_faults found_;
};

template <>
struct backend<cpu> : host_backend {
  using machine = cpu_machine;

  template <breadth Breadth, class Statement>
  static void launch(const cpu& exec, const char* purpose, surveyed<Statement>& tree) {
    constexpr int width = Breadth == breadth::tuned
                              ? detail::lesser(detail::lanes_in(cpu_line_bytes, Statement::facts.widest), 16)
                              : 1;
    using target = typename Statement::target_type;
    const cpu_plan chosen = detail::plan_for_cpu(
        tree,
        {width, promises_unique<target>, is_plain_gather<target>, cpu_loops<Statement, width>::can_stream},
        threads_available(exec), exec.settings.forced);
    if (exec.settings.dry_run() != nullptr) return exec.settings.dry_run()->launch(purpose, tree, chosen);
    tree.rebase();
    host_faults faults;
    const walk<uint64_t, leaves_of<Statement>> path(tree, chosen, faults.sink());
    detail::in_parallel(chosen.threads, chosen.owns_rows ? chosen.threads : chosen.items / chosen.grain,
                        [&](int64_t begin, int64_t end) { run_part<width>(tree, path, chosen, begin, end); });
    faults.throw_if_raised();
  }

 private:
  /// [begin, end) counts grains, or is the thread's number where threads own rows.
  template <int Width, class Statement>
  [[gnu::flatten]] static void run_part(const surveyed<Statement>& tree,
                                        const walk<uint64_t, leaves_of<Statement>>& path,
                                        const cpu_plan& chosen, uint64_t begin, uint64_t end) {
    const row_walker<Statement, Width> walker(tree.node, tree, path, chosen, begin);
    walker.run(chosen.owns_rows ? 0 : begin * chosen.grain,
               chosen.owns_rows ? path.items : end * chosen.grain);
  }
};

}  // namespace fancy::detail
