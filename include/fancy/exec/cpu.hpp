// The CPU executor: the same tree and plan as the GPU's, walked row by row on OpenMP threads.
#pragma once

#if defined(_OPENMP)
#include <omp.h>
#endif

#include <fancy/base/buffer.hpp>
#include <fancy/exec/executor.hpp>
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

using cpu_mode = walk_mode<uint64_t, false, false, true>;

/// Asks the cache for the start of each row that a tree gathers from memory, or scatters to it.
template <int First, class Node, class Cursor>
void prefetch_rows(const Node& node, const Cursor& cursor, uint64_t columns) {
  if constexpr (requires { requires Node::gathers_memory; }) {
    node.template locate<First>(cursor, [&](const auto& where) {
      // The hardware's own prefetcher follows a longer row once it has begun.
      const uint64_t bytes = where.active() != 0 ? lesser<uint64_t>(columns * sizeof(*where[0]), 512) : 0;
      for (uint64_t at = 0; at < bytes; at += 64)
        __builtin_prefetch(reinterpret_cast<const char*>(where[0]) + at);
    });
  } else if constexpr (requires { node.children; }) {
    [&]<std::size_t... Ks, class... Children>(
        const tuple_parts<std::index_sequence<Ks...>, Children...>& children) {
      (prefetch_rows<First + sum_of_first<Ks, leaves_of<Children>...>>(part<Ks>(children), cursor, columns),
       ...);
    }(node.children);
  }
}

/// One thread's part of a statement. It holds copies, so that the compiler can see that no store changes
/// them.
template <class Statement, int Width>
struct row_walker {
  Statement statement;
  walk<uint64_t, leaves_of<Statement>> path;
  bool prefetches;
  uint64_t thread, owning_threads;  // the second is 1 unless threads own rows

  /// Runs the packs [begin, end). It divides once a row, and then only adds.
  void run(uint64_t begin, uint64_t end) const {
    const uint64_t packs = path.strip_items.divisor();
    const uint64_t rows = path.strip_items.quotient(path.items);
    uint64_t row = begin;
    uint64_t pack = path.strip_items.split_off(row);
    for (uint64_t left = end - begin; left > 0; ++row, pack = 0) {
      const uint64_t stop = lesser(packs, pack + left);
      left -= stop - pack;
      if constexpr (Width > 1 && Statement::facts.slots > 0) {
        constexpr uint64_t rows_ahead = 6;
        if (prefetches && row + rows_ahead < rows && owns(row + rows_ahead)) {
          const auto ahead = first_of(row + rows_ahead);
          prefetch_rows<0>(statement.target, ahead, path.columns);
          prefetch_rows<Statement::value_leaf>(statement.value, ahead, path.columns);
        }
        if (!owns(row)) continue;
      }
      auto cursor = path.template pack_at<cpu_mode, Width, true>(row, pack);
      for (; pack < stop; ++pack) {
        const uint64_t remaining = path.columns - pack * Width;
        if (Width > 1 && remaining < Width) cursor.active = (lane_mask{1} << remaining) - 1;
        statement.run(cursor);
        path.advance(cursor.first, Width, path.run.step);
      }
    }
  }

 private:
  auto first_of(uint64_t row) const { return path.template pack_at<cpu_mode, 1, true>(row, 0); }

  /// Places are dealt out by a hash, so that a few hot rows side by side still go to different threads.
  bool owns([[maybe_unused]] uint64_t row) const {
    if (owning_threads == 1) return true;
    uint64_t place = 0;
    if constexpr (has_one_place<typename Statement::target_type>)
      statement.target.template locate<0>(first_of(row),
                                          [&](const auto& where) { place = where.cursor.template at<0>(0); });
    return (place * 0x9E3779B97F4A7C15 >> 32) * owning_threads >> 32 == thread;
  }
};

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
    constexpr int cache_line = 64;
    constexpr int width =
        Breadth == breadth::tuned ? lesser(lanes_in(cache_line, Statement::facts.widest), 16) : 1;
    using target = typename Statement::target_type;
    const cpu_plan chosen =
        plan_for_cpu(tree, width, threads_available(exec), promises_unique<target>, has_one_place<target>);
    if (exec.settings.dry_run != nullptr) return exec.settings.dry_run->launch(purpose, tree, chosen);
    tree.rebase();
    host_faults faults;
    const walk<uint64_t, leaves_of<Statement>> path(tree, chosen, faults.sink());
    const auto run = chosen.width > 1 ? run_packs<width, Statement> : run_packs<1, Statement>;
    in_parallel(chosen.threads, chosen.owns_rows ? chosen.threads : chosen.items / chosen.grain,
                [&](int64_t begin, int64_t end) { run(tree.node, path, chosen, begin, end); });
    faults.throw_if_raised();
  }

 private:
  /// [begin, end) counts grains, or is the thread's number where threads own rows.
  template <int Width, class Statement>
  [[gnu::flatten]] static void run_packs(const Statement& statement,
                                         const walk<uint64_t, leaves_of<Statement>>& path,
                                         const cpu_plan& chosen, uint64_t begin, uint64_t end) {
    const row_walker<Statement, Width> walker{statement, path, chosen.prefetches, begin,
                                              chosen.owns_rows ? static_cast<uint64_t>(chosen.threads) : 1};
    walker.run(chosen.owns_rows ? 0 : begin * chosen.grain,
               chosen.owns_rows ? path.items : end * chosen.grain);
  }
};

}  // namespace fancy::detail
