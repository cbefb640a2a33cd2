// Asking a CPU's caches for memory ahead of time, and writing past them.
#pragma once

#include <fancy/base/cpu_features.hpp>

namespace fancy::detail {

/// Rows that a loop asks for, a little in each round, while it works on earlier ones. Asked for all at once,
/// they would stall it: a core has room for only a dozen misses.
class lookahead {
 public:
  static constexpr int most_rows = 2;

  void add(std::uintptr_t first, uint64_t bytes_a_round) {
    if (count_ < most_rows) rows_[count_++] = {first, bytes_a_round};
  }

  bool is_empty() const { return count_ == 0; }

  void ask() {
    for (int k = 0; k < most_rows; ++k) {
      if (k >= count_) return;
      prefetch(rows_[k].next);
      rows_[k].next += rows_[k].step;
    }
  }

 private:
  struct {
    std::uintptr_t next;
    uint64_t step;
  } rows_[most_rows] = {};
  int count_ = 0;
};

/// A streaming store spares reading the line that it fills. Its address is a multiple of its size.
#if defined(__x86_64__)
inline constexpr bool has_streaming_stores = true;
#else
inline constexpr bool has_streaming_stores = false;
#endif
inline constexpr int streaming_bytes = 16;

// These are assembly because the intrinsics' header would be compiled into every unit.
template <std::size_t Bytes>
void store_streaming([[maybe_unused]] void* to, [[maybe_unused]] const void* from) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  using piece [[gnu::vector_size(streaming_bytes), gnu::may_alias]] = int;
  // A load waits for an earlier store whose address has the same low bits, so all loads go first.
  piece pieces[Bytes / streaming_bytes];
  for (std::size_t k = 0; k < Bytes / streaming_bytes; ++k)
    ::memcpy(&pieces[k], static_cast<const char*>(from) + k * streaming_bytes, streaming_bytes);
  for (std::size_t k = 0; k < Bytes / streaming_bytes; ++k) {
    const piece bits = pieces[k];
#if defined(__AVX__)
    asm("vmovntdq %1, %0" : "=m"(static_cast<piece*>(to)[k]) : "x"(bits));
#else
    asm("movntdq %1, %0" : "=m"(static_cast<piece*>(to)[k]) : "x"(bits));
#endif
  }
#endif
}

/// Other threads see streaming stores in order only after this.
inline void finish_streaming() {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  asm volatile("sfence" ::: "memory");
#endif
}

inline uint64_t bytes_before_line(const void* address) {
  return -reinterpret_cast<std::uintptr_t>(address) % cpu_line_bytes;
}

/// Only whole lines are streamed, and what is left around them must be little. The unit is the caller's.
inline bool is_worth_streaming(uint64_t head, uint64_t size, uint64_t line) {
  return size >= 16 * line || (head == 0 && size % line == 0);
}

}  // namespace fancy::detail
