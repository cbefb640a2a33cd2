// The plain CUDA from which data and references are made, so that neither depends on the library under test.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <stdexcept>

namespace bench {

using std::int32_t;
using std::int64_t;
using std::uint8_t;

inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

#if defined(__CUDACC__)

template <class Body>
__global__ void for_each_kernel(int64_t count, Body body) {
  const int64_t k = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (k < count) body(k);
}

// Calls body(k) on the device for each k in [0, count), and waits.
template <class Body>
void for_each(int64_t count, Body body) {
  constexpr int block = 256;
  for_each_kernel<<<static_cast<unsigned>((count + block - 1) / block), block>>>(count, body);
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
}

#endif

}  // namespace bench
