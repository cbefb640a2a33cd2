// CUB's two-phase calls, with scratch memory from the executor.
#pragma once

#if defined(__CUDACC__)

#include <fancy/exec/scratch.hpp>

namespace fancy::detail {

/// `call(storage, bytes)` is a CUB device-wide algorithm over `items` elements.
template <class Call>
void call_cub(const gpu& exec, const char* purpose, const char* algorithm, int64_t items, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), algorithm);
  // CUB takes null storage to mean a query.
  const scratch<char, device> storage(exec, shape{greater_of<std::size_t>(bytes, 1)});
  if (exec.settings.dry_run != nullptr) return exec.settings.dry_run->step(purpose, algorithm, items);
  check(call(storage.data(), bytes), algorithm);
}

}  // namespace fancy::detail

#endif
