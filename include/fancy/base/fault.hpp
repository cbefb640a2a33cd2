// The record through which a running statement reports a bad index.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

/// A bad index. `bits` is its value, to be read as unsigned if its type was.
struct fault {
  int64_t bits = 0;
  int64_t extent = 0;
  int axis = 0;
  bool is_unsigned = false;
  bool raised = false;

  /// Not an index: a reduction with no identity found its mask empty.
  static FANCY_HD fault empty_reduction() { return {0, 0, -1, false, true}; }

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
