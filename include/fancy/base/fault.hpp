// The record through which a running statement reports a bad index.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

/// Faults that are not an index beyond its axis. They stand in the place of the axis.
enum class fault_kind : std::int8_t {
  empty_reduction = -1,  // a reduction with no identity found its mask empty
  negative_offset = -2,
  falling_offset = -3,
  first_offset = -4,
  last_offset = -5,
  negative_length = -6,
  lengths_miss_total = -7,
};

/// A bad index. `bits` is its value, to be read as unsigned if its type was.
struct fault {
  int64_t bits = 0;
  int64_t extent = 0;
  int axis = 0;
  bool is_unsigned = false;
  bool raised = false;

  static FANCY_HD fault empty_reduction() { return of(0, static_cast<int>(fault_kind::empty_reduction), 0); }

  /// The position stands in the place of the extent.
  template <class I>
  static FANCY_HD fault in_segments(fault_kind kind, I value, int64_t position) {
    return of(value, static_cast<int>(kind), position);
  }

  template <class I>
  static FANCY_HD fault of(I value, int axis, int64_t extent) {
    return {static_cast<int64_t>(value), extent, axis, std::is_unsigned_v<I>, true};
  }
};

/// Where the first of many threads to meet a bad index writes it. A null sink drops it.
struct fault_sink {
  unsigned* claimed = nullptr;
  fault* record = nullptr;
  unsigned* witness = nullptr;  // set by every fault, for validated()

  FANCY_HD void report(const fault& found) const {
#if defined(FANCY_DEFERS_FAULTS)
    // The record is the thread's own until its end. A store to memory would make it load again what it has.
    if (claimed != nullptr) *record = found;
#else
    report_now(found);
#endif
  }

  FANCY_HD void report_now(const fault& found) const {
    if (claimed == nullptr) return;
    if (witness != nullptr) *witness = 1;
#if defined(__CUDA_ARCH__)
    if (atomicExch(claimed, 1U) == 0) *record = found;
#else
    if (__atomic_exchange_n(claimed, 1U, __ATOMIC_RELAXED) == 0) *record = found;
#endif
  }
};

}  // namespace fancy::detail
