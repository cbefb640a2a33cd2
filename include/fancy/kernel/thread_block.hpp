// A block whose threads work in steps, with a barrier after each. On a CPU one thread takes every part.
#pragma once

#include <fancy/base/warp.hpp>
#include <fancy/kernel/grid.hpp>

namespace fancy::detail {

/// What each thread keeps from one step to the next.
template <class T>
struct per_thread {
#if defined(__CUDA_ARCH__)
  pack<T, 1> values;
  FANCY_HD T& operator[](unsigned /*thread*/) { return values[0]; }
#else
  pack<T, block_threads> values;
  FANCY_HD T& operator[](unsigned thread) { return values[static_cast<int>(thread)]; }
#endif
};

/// The shared memory of `thread_block::scan`.
template <class State>
struct warp_totals {
  pack<State, block_threads / warp_threads> totals;
  bool has_head[block_threads / warp_threads];
};

struct thread_block {
  unsigned thread;

  /// On a CPU, thread 0 has done this one's part.
  FANCY_HD bool is_stood_in_for() const {
#if defined(__CUDA_ARCH__)
    return false;
#else
    return thread != 0;
#endif
  }

  /// A step that no barrier follows.
  template <class Step>
  FANCY_HD void each_alone(const Step& step) const {
#if defined(__CUDA_ARCH__)
    step(thread);
#else
    for (unsigned each = 0; each < block_threads; ++each) step(each);
#endif
  }

  static FANCY_HD void wait() {
#if defined(__CUDA_ARCH__)
    __syncthreads();
#endif
  }

  template <class Step>
  FANCY_HD void each(const Step& step) const {
    each_alone(step);
    wait();
  }

  /// A step that returns a bool: whether any thread's did.
  template <class Step>
  FANCY_HD bool any(const Step& step) const {
    bool found = false;
    each_alone([&](unsigned each) { found = step(each) || found; });
#if defined(__CUDA_ARCH__)
    found = __syncthreads_or(found) != 0;
#endif
    return found;
  }

  /// Replaces each thread's total by the merge, in order, of those before it, as far back as the nearest
  /// thread that `has_head`. A barrier is due before the next call.
  template <class Reducer, class State, class HasHead>
  FANCY_HD void scan(const Reducer& reducer, per_thread<State>& totals, const HasHead& has_head,
                     [[maybe_unused]] warp_totals<State>& shared) const {
    State earlier = reducer.identity();
#if defined(__CUDA_ARCH__)
    const unsigned lane = thread % warp_threads;
    const unsigned warp = thread / warp_threads;
    const unsigned heads = ::__ballot_sync(~0U, has_head(thread));
    const unsigned reach = lane - (31 - __clz(static_cast<int>((heads & ~0U >> (31 - lane)) | 1)));
    State total = totals[thread];
    FANCY_UNROLL
    for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
      const State other = detail::from_other_lane<lane_apart::further_back>(total, distance);
      if (distance <= reach) total = reducer.merge(other, total);
    }
    if (lane == warp_threads - 1) {
      shared.totals[warp] = total;
      shared.has_head[warp] = heads != 0;
    }
    const State in_warp = detail::from_other_lane<lane_apart::further_back>(total, 1);
    __syncthreads();
    if ((heads & ((1U << lane) - 1)) == 0) {
      FANCY_UNROLL
      for (unsigned other = 0; other + 1 < block_threads / warp_threads; ++other)
        if (other < warp)
          earlier =
              shared.has_head[other] ? shared.totals[other] : reducer.merge(earlier, shared.totals[other]);
    }
    totals[thread] = lane == 0 ? earlier : reducer.merge(earlier, in_warp);
#else
    for (unsigned each = 0; each < block_threads; ++each) {
      const State own = totals[each];
      totals[each] = earlier;
      earlier = has_head(each) ? own : reducer.merge(earlier, own);
    }
#endif
  }
};

}  // namespace fancy::detail
