// What the source that libraries.py writes for a workload is made of. Under nvcc or BENCH_JIT its operands
// are on the GPU; otherwise they are in host memory, where a statement can be checked without a GPU.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <fancy/core.hpp>
#include <functional>

#if defined(BENCH_JIT)
#include <fancy/jit.hpp>
#endif

namespace fx = fancy;

namespace bench {

#if defined(BENCH_JIT)
using executor = fx::jit;
#elif defined(__CUDACC__)
using executor = fx::gpu;
#else
using executor = fx::cpu;
#endif
using space = executor::space;

// The layout of `Operand` in statement.py.
struct operand {
  void* data;
  std::int64_t shape[fx::max_rank];
  std::int64_t strides[fx::max_rank];
};

template <class T, int Rank>
fx::view<T, Rank, space> as_view(const operand& tensor) {
  fx::shape<Rank> shape;
  fx::strides<Rank> strides;
  if constexpr (Rank > 0) {
    for (int d = 0; d < Rank; ++d) {
      shape[d] = tensor.shape[d];
      strides[d] = tensor.strides[d];
    }
  }
  return fx::view<T, Rank, space>(static_cast<T*>(tensor.data), shape, strides);
}

template <class E>
auto f32(const E& e) {
  return fx::astype<float>(e);
}

// `checked` is set for the one call whose result is compared, and for none that is timed.
using statement = std::function<void(executor exec, bool checked)>;

// Each workload's source defines this. It does the set-up, which is not timed.
statement make_statement(const operand* operands);

}  // namespace bench
