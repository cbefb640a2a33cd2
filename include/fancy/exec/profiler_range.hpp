// Naming work for a profiler.
#pragma once

#if defined(FANCY_NVTX)
#include <nvtx3/nvToolsExt.h>
#endif

#include <fancy/plan/schedule.hpp>

namespace fancy::detail {

/// With FANCY_NVTX, a range such as "fancy::add_at (1024, 128)" at a time.
class profiler_range {
 public:
  profiler_range() = default;
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range() { switch_to(nullptr); }

  void switch_to(const step_label* label) {
    if (label == open_) return;
#if defined(FANCY_NVTX)
    if (std::exchange(open_, nullptr) != nullptr) ::nvtxRangePop();
    if (label == nullptr) return;
    ::nvtxRangePushA(
        detail::joined({"fancy::", label->operation, " ", {label->extents.values, label->rank}}).c_str());
#endif
    open_ = label;
  }

 private:
  const step_label* open_ = nullptr;
};

}  // namespace fancy::detail
