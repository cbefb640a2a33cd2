// CUB's device-wide algorithms as steps of a schedule.
#pragma once

#include <fancy/exec/scratch.hpp>

namespace fancy::detail {

#if defined(__CUDACC__)

/// `call(running, storage, bytes)` is a CUB algorithm over `items` elements. It is called now, with no
/// storage, to learn how much it needs.
template <class Executor, class Call>
void add_cub_call(scheduler<Executor>& work, const char* purpose, const char* algorithm, int64_t items,
                  const Call& call) {
  const auto checked_call = [=](const running<Executor>& now, void* storage, std::size_t& bytes) {
    const relaxed_capture relaxed;
    // CUB takes an error that the caller has left in the runtime's slot for its own.
    static_cast<void>(cudaGetLastError());
    detail::check(call(now, storage, bytes), algorithm);
  };
  machine_of<Executor> machine(work.exec);
  std::size_t bytes = 0;
  checked_call({work.exec, machine, work}, nullptr, bytes);
  // CUB takes null storage to mean a query.
  void* storage = work.add_scratch(max_of<std::size_t>(bytes, 1));
  work.add({.purpose = purpose, .method = algorithm, .items = items, .kind = step_kind::call},
           [=](const running<Executor>& now) {
             std::size_t given = bytes;
             checked_call(now, now.real(storage), given);
           });
}

#else

template <class Executor>
void refuse_cub_call() {
  static_assert(
      never<Executor>,
      "fancy: sorts, compact, prepare and deterministic() call CUB, which needs a file compiled by nvcc");
}

#endif

}  // namespace fancy::detail
