// What the threads of a warp ask of each other.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

inline constexpr int warp_threads = 32;

/// Leaving together keeps a warp whole for a merge.
FANCY_HD bool anyone_in_warp(bool holds) {
#if defined(__CUDA_ARCH__)
  return __any_sync(__activemask(), holds);
#else
  return holds;
#endif
}

/// Threads that leave a loop at different times do not wait for each other if it holds an atomic, such as a
/// fault's report. The whole warp must call it.
FANCY_HD void rejoin_warp() {
#if defined(__CUDA_ARCH__)
  __syncwarp();
#endif
}

#if defined(__CUDACC__)
enum class lane_apart : std::uint8_t { further_on, further_back, in_one_bit };

/// What the thread holds whose lane is `distance` apart. All the `callers` must call it.
template <lane_apart How, class Value>
__device__ __forceinline__ Value from_other_lane(const Value& value, unsigned distance,
                                                 unsigned callers = ~0U) {
  unsigned words[(sizeof(Value) + 3) / 4] = {};
  ::memcpy(words, &value, sizeof(Value));
  FANCY_UNROLL
  for (unsigned& word : words)
    word = How == lane_apart::further_on     ? __shfl_down_sync(callers, word, distance)
           : How == lane_apart::further_back ? __shfl_up_sync(callers, word, distance)
                                             : __shfl_xor_sync(callers, word, distance);
  Value other = value;
  ::memcpy(static_cast<void*>(&other), words, sizeof(Value));
  return other;
}
#endif

}  // namespace fancy::detail
