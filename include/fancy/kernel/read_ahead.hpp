// Each block asks L2 for what a later block will read, so that threads wait for L2 and not for memory. It
// needs no offsets of the tree's: a stream is shared out evenly among the blocks, in their order.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

struct read_ahead {
  static constexpr int line_bytes = 128, most_streams = 4, fraction_bits = 16;

  /// Whole cache lines that a grid reads from first to last, or in some equal parts side by side.
  struct stream {
    uint64_t start;
    uint32_t lines, part_lines;
    uint32_t block_lines;  // of each part, in fixed point
  };

  unsigned askers = 0;  // threads of a block: one for each part of each stream
  unsigned part_bits = 0;
  unsigned blocks_ahead = 0;
  stream streams[most_streams] = {};

  /// Calls `use(address, bytes)` for a thread's request, if it has one.
  template <class Use>
  FANCY_HD void request_of(unsigned block, unsigned thread, const Use& use) const {
    if (thread >= askers) return;
    const stream& own = streams[thread >> part_bits];
    const uint32_t part = (thread & ((1U << part_bits) - 1)) * own.part_lines;
    const uint64_t from = uint64_t{block + blocks_ahead} * own.block_lines;
    const uint32_t first = part + static_cast<uint32_t>(from >> fraction_bits);
    const uint32_t end = part + static_cast<uint32_t>((from + own.block_lines) >> fraction_bits);
    if (first < end && end <= own.lines)
      use(own.start + uint64_t{first} * line_bytes, (end - first) * line_bytes);
  }

  FANCY_HD void ask([[maybe_unused]] unsigned block, [[maybe_unused]] unsigned thread) const {
#if __CUDA_ARCH__ >= 900
    request_of(block, thread, [](uint64_t address, uint32_t bytes) {
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address), "r"(bytes));
    });
#endif
  }
};

/// A body, or a strategy, whose launches may have a read_ahead. Other kernels have no code for one.
template <class Body>
concept reads_ahead = Body::reads_ahead;

}  // namespace fancy::detail
