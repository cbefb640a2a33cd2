// A heap whose use a test can see, and that runs out on request. It replaces the program's `new`.
#pragma once

#include <atomic>
#include <cstddef>

namespace fancy::test {

struct watched_heap {
  static inline std::atomic<int> blocks_held = 0;
  /// Counts allocations down. The one that finds it at zero fails, and notes its size if it is for elements,
  /// which alone are over-aligned.
  static inline std::atomic<int> successes_left = -1;
  static inline std::size_t refused_bytes = 0;
};

}  // namespace fancy::test
