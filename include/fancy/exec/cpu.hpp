// The CPU executor.
#pragma once

#include <fancy/exec/cpu_threads.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

/// Runs a grid of kernel bodies that need no barrier, for algorithms that both executors share.
class cpu_machine {
 public:
  static constexpr bool on_device = false;

  explicit cpu_machine(const cpu& exec, fault_flags /*none*/ = {}) : threads_(threads_available(exec)) {}

  /// Says how many elements each item of the grid reads, so that a few heavy blocks still get threads.
  void expect_elements_per_item(int64_t elements) {
    blocks_worth_a_thread_ = min_of<int64_t>(ceil_div(4096, max_of<int64_t>(elements, 1)), 16);
  }

  fault_sink faults() { return found_.sink(); }

  void throw_if_raised() const { found_.throw_if_raised(); }

  template <class Body>
  void run(grid_size grid, const Body& body, unsigned busy_threads = block_threads) {
    detail::in_parallel(min_of<int>(threads_, static_cast<int>(grid.blocks / blocks_worth_a_thread_)),
                        grid.blocks, [&](int64_t begin, int64_t end) {
                          for (auto block = static_cast<unsigned>(begin); block < end; ++block)
                            for (unsigned strip = 0; strip < grid.strips; ++strip)
                              for (unsigned thread = 0; thread < busy_threads; ++thread)
                                body({block, strip, thread});
                        });
    found_.throw_if_raised();
  }

  /// Each team is one thread.
  template <class Body>
  void run_teams(grid_size grid, const Body& body, block_needs /*none*/) {
    run(grid, body, body.busy_threads());
  }

  template <class Body>
  static bool has_clusters() {
    return false;
  }

 private:
  int threads_;
  int64_t blocks_worth_a_thread_ = 16;
  host_faults found_;
};

template <>
struct backend<cpu> : host_backend {
  using machine = cpu_machine;
};

}  // namespace fancy::detail
