// The one way in which an operation's work is queued: named for a profiler, with its arrays kept alive.
#pragma once

#if defined(FANCY_NVTX)
#include <nvtx3/nvToolsExt.h>
#endif

#include <fancy/base/shape.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

/// With FANCY_NVTX, a range such as "fancy::add_at (1024, 128)".
class profiler_range {
 public:
  template <class Executor, int Rank>
  profiler_range([[maybe_unused]] const Executor& exec, [[maybe_unused]] const char* operation,
                 [[maybe_unused]] const shape<Rank>& extents) {
#if defined(FANCY_NVTX)
    is_open_ = exec.plain().settings.dry_run() == nullptr;
    if (is_open_) ::nvtxRangePushA(detail::text("fancy::", operation, " ", extents).c_str());
#endif
  }
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range() {
#if defined(FANCY_NVTX)
    if (is_open_) nvtxRangePop();
#endif
  }

 private:
  [[maybe_unused]] bool is_open_ = false;
};

template <class Executor, int Rank, int Count, class Work>
void submit(const Executor& exec, const char* operation, const shape<Rank>& extents,
            const owners<Count>& arrays, const Work& work) {
  const profiler_range range(exec, operation, extents);
  backend_of<Executor>::using_arrays(exec.plain(), arrays, work);
}

}  // namespace fancy::detail
