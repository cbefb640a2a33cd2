// Sharing a range among OpenMP threads.
#pragma once

#if defined(_OPENMP)
#include <omp.h>
#include <pthread.h>
#endif

#include <atomic>
#include <exception>

#include <fancy/base/ceil_div.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

inline int threads_available([[maybe_unused]] const cpu& exec) {
#if defined(_OPENMP)
  return exec.threads > 0 ? exec.threads : omp_get_max_threads();
#else
  return 1;
#endif
}

/// Even parts of [0, count). An exception from the caller's function is carried out of the parallel region,
/// which would otherwise end the program.
struct shared_range {
  int threads;
  int64_t count;
  const void* work;
  void (*call)(const void* work, int64_t begin, int64_t end);
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure = nullptr;

  void run_part(int thread) {
    const int64_t share = ceil_div(count, threads);
    try {
      call(work, min_of(count, thread * share), min_of(count, (thread + 1) * share));
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  }

  void run_in_turn() {
    for (int thread = 0; thread < threads; ++thread) run_part(thread);
  }
};

#if defined(_OPENMP)

inline bool is_forked_child = false;

/// Registered at start-up, since the team that a fork breaks may be the caller's own.
inline const int watching_for_forks = pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });

inline void* lead_team(void* shared) {
  auto& range = *static_cast<shared_range*>(shared);
#pragma omp parallel for num_threads(range.threads) schedule(static)
  for (int thread = 0; thread < range.threads; ++thread) range.run_part(thread);
  return nullptr;
}

/// After a fork, GCC's OpenMP waits for ever for the threads of the parent's team. A new thread has no team.
inline void run_on_team(shared_range& range) {
  if (!is_forked_child || omp_in_parallel() != 0) {
    lead_team(&range);
  } else if (pthread_t leader{}; pthread_create(&leader, nullptr, lead_team, &range) == 0) {
    pthread_join(leader, nullptr);
  } else {
    range.run_in_turn();
  }
}

#endif

/// Calls `work(begin, end)` on `threads` even parts of [0, count).
template <class Work>
void in_parallel(int threads, int64_t count, const Work& work) {
  if (threads <= 1) return work(0, count);
  shared_range range{threads, count, &work, [](const void* erased, int64_t begin, int64_t end) {
                       (*static_cast<const Work*>(erased))(begin, end);
                     }};
#if defined(_OPENMP)
  run_on_team(range);
#else
  range.run_in_turn();
#endif
  if (range.failure) std::rethrow_exception(range.failure);
}

}  // namespace fancy::detail
