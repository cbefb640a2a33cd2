// The CPU executor: the same tree and plan as the GPU's, walked row by row on OpenMP threads.
#pragma once

#if defined(_OPENMP)
#include <omp.h>
#endif

#include <fancy/base/buffer.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/exec/row_walker.hpp>
#include <fancy/exec/walk.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/plan/cpu.hpp>

namespace fancy::detail {

inline int threads_available([[maybe_unused]] const cpu& exec) {
#if defined(_OPENMP)
  return exec.threads > 0 ? exec.threads : omp_get_max_threads();
#else
  return 1;
#endif
}

/// Calls `work(begin, end)` on `threads` even parts of [0, count). An exception from the caller's
/// function is carried out of the parallel region, which would otherwise end the program.
template <class Work>
void in_parallel(int threads, int64_t count, const Work& work) {
  if (threads <= 1) return work(0, count);
  const int64_t share = ceil_div(count, threads);
  std::exception_ptr failure;
#if defined(_OPENMP)
#pragma omp parallel for num_threads(threads) schedule(static)
#endif
  for (int thread = 0; thread < threads; ++thread) {
    try {
      work(lesser(count, thread * share), lesser(count, (thread + 1) * share));
    } catch (...) {
#if defined(_OPENMP)
#pragma omp critical(fancy_failure)
#endif
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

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

  fault_sink faults() { return found_.sink(); }

  template <class Body>
  void run(grid_size grid, const Body& body) {
    constexpr unsigned blocks_worth_a_thread = 16;
    in_parallel(lesser<int>(threads_, static_cast<int>(grid.blocks / blocks_worth_a_thread)), grid.blocks,
                [&](int64_t begin, int64_t end) {
                  for (auto block = static_cast<unsigned>(begin); block < end; ++block)
                    for (unsigned strip = 0; strip < grid.strips; ++strip)
                      for (unsigned thread = 0; thread < block_threads; ++thread)
                        body({block, strip, thread});
                });
    found_.throw_if_raised();
  }

 private:
  int threads_;
  host_faults found_;
};

template <>
struct backend<cpu> : host_backend {
  using machine = cpu_machine;

  template <breadth Breadth, class Statement>
  static void launch(const cpu& exec, const char* purpose, surveyed<Statement>& tree) {
    constexpr int width =
        Breadth == breadth::tuned ? lesser(lanes_in(cpu_line_bytes, Statement::facts.widest), 16) : 1;
    using target = typename Statement::target_type;
    const cpu_plan chosen = plan_for_cpu(
        tree,
        {width, promises_unique<target>, is_plain_gather<target>, cpu_loops<Statement, width>::can_stream},
        threads_available(exec), exec.settings.forced);
    if (exec.settings.dry_run != nullptr) return exec.settings.dry_run->launch(purpose, tree, chosen);
    tree.rebase();
    host_faults faults;
    const walk<uint64_t, leaves_of<Statement>> path(tree, chosen, faults.sink());
    in_parallel(chosen.threads, chosen.owns_rows ? chosen.threads : chosen.items / chosen.grain,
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
