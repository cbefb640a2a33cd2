// CUB's two-phase calls, with scratch memory from the executor.
#pragma once

#if defined(__CUDACC__)

#include <fancy/exec/scratch.hpp>

namespace fancy::detail {

/// `call(storage, bytes)` is a CUB device-wide algorithm over `items` elements.
template <class Call>
void call_cub(const gpu& exec, const char* purpose, const char* algorithm, int64_t items, const Call& call) {
  const bool is_dry = exec.settings.dry_run() != nullptr;
  if (!is_dry) detail::usable_capture_of(exec.stream);
  const relaxed_capture relaxed;
  // CUB takes an error that the caller has left in the runtime's slot for its own.
  static_cast<void>(cudaGetLastError());
  std::size_t bytes = 0;
  detail::check(call(nullptr, bytes), algorithm);
  // CUB takes null storage to mean a query.
  const scratch<char, device> storage(exec, shape{greater_of<std::size_t>(bytes, 1)});
  if (is_dry) return exec.settings.dry_run()->step(purpose, algorithm, items);
  static_cast<void>(cudaGetLastError());  // or that its allocator has
  detail::check(call(storage.data(), bytes), algorithm);
}

}  // namespace fancy::detail

#endif
