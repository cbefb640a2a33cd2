// The one __global__ function, which runs a kernel body. Bodies are plain functors, so a CPU can run them
// too.
#pragma once

#include <fancy/base/pack.hpp>
#include <fancy/kernel/read_ahead.hpp>

namespace fancy::detail {

inline constexpr int block_threads = 256;

/// A body's place in its grid.
struct thread_id {
  unsigned block;
  unsigned strip;
  unsigned thread;
};

/// A body that goes through shared memory runs in phases, with a barrier between two.
template <class Body>
concept has_phases = Body::phases > 1;

/// A body that would rather have few registers than few threads.
template <class Body>
concept wants_many_threads = Body::wants_many_threads;

/// A body that has barriers of its own takes its shared memory as an argument, and says how many of its
/// blocks a multiprocessor should hold.
template <class Body>
concept works_in_teams = Body::resident_blocks >= 0;

/// A body that may take so much shared memory that few of its blocks fit, and then has more threads in each.
template <class Body>
concept takes_large_blocks = Body::takes_large_blocks;

inline constexpr int most_block_threads = 1024;

/// Calls `body(k)` for each k in [0, items).
template <class Body>
struct item_kernel {
  static constexpr bool wants_many_threads = detail::wants_many_threads<Body>;

  Body body;
  int64_t items;

  FANCY_HD void operator()(thread_id id) const {
    const int64_t item = int64_t{id.block} * block_threads + id.thread;
    if (item < items) body(item);
  }
};

#if defined(__CUDACC__)

/// Six blocks leave a thread 40 registers. A multiprocessor of sm_75 holds only four.
#if __CUDA_ARCH__ >= 800
inline constexpr int many_resident_blocks = 6;
#else
inline constexpr int many_resident_blocks = 4;
#endif

/// 0 leaves the number of registers to the compiler.
template <class Body>
inline constexpr int least_resident_blocks = wants_many_threads<Body> ? many_resident_blocks : 0;
template <works_in_teams Body>
inline constexpr int least_resident_blocks<Body> =
    detail::min_of(Body::resident_blocks, many_resident_blocks);

// Without this, a kernel that indexes its argument first copies it. clang has it from version 20.
#if defined(__NVCC__) || defined(__CUDACC_RTC__) || __clang_major__ >= 20
#define FANCY_IN_PLACE __grid_constant__
#else
#define FANCY_IN_PLACE
#endif

template <class Body>
inline constexpr int most_threads = takes_large_blocks<Body> ? most_block_threads : block_threads;

template <class Body>
__device__ __forceinline__ void run_body(const Body& body, const unsigned* veto,
                                         [[maybe_unused]] const read_ahead& ahead) {
  if (veto != nullptr && *veto != 0) return;
  if constexpr (reads_ahead<Body>) ahead.ask(blockIdx.y * gridDim.x + blockIdx.x, threadIdx.x);
  if constexpr (is_specialised) __builtin_assume(threadIdx.x < most_threads<Body>);
  const thread_id id{blockIdx.x, blockIdx.y, threadIdx.x};
  extern __shared__ __align__(vector_bytes) unsigned char fancy_shared[];
  if constexpr (works_in_teams<Body>) {
    body(id, fancy_shared);
  } else if constexpr (has_phases<Body>) {
    body.template run<0>(id, fancy_shared);
    __syncthreads();
    body.template run<1>(id, fancy_shared);
    if constexpr (Body::phases > 2) {
      __syncthreads();
      body.template run<2>(id, fancy_shared);
    }
  } else {
    body(id);
  }
}

template <class Body>
__global__ void __launch_bounds__(most_threads<Body>, least_resident_blocks<Body>)
    kernel(const FANCY_IN_PLACE Body body, const unsigned* veto, const FANCY_IN_PLACE read_ahead ahead) {
  detail::run_body(body, veto, ahead);
}

#undef FANCY_IN_PLACE

#endif

}  // namespace fancy::detail
