// One point of the sweep, as sweep_points.py describes it, and the job made from it.
#pragma once

#include <cuda_fp16.h>

#include <functional>
#include <string>

#include "harness/dataset.cuh"

namespace bench::sweep {

struct point {
  std::string name, operation, type, distribution;
  int64_t width = 0, count = 0, rows = 0;  // `count` indices into a table of `rows` by `width`
  int64_t offset = 0;                      // elements by which each base is misaligned
};

struct job {
  std::function<void(fx::gpu)> run;
  std::function<fx::explanation(fx::gpu)> explain;
  // Runs once from a known state and counts the wrong elements. It leaves data fit for timing.
  std::function<int64_t(fx::gpu)> count_wrong;
};

using index_view = fx::view<int64_t, 1, fx::device>;

// Each is instantiated, for the types that the sweep has, in a file of its own.
template <class T>
job make_gather(dataset& data, const point& at, index_view index);
template <class T>
job make_scatter_add(dataset& data, const point& at, index_view index);

template <class T>
auto allocate_rows(dataset& data, const point& at, int64_t rows) {
  return fx::device_view(data.allocate<T>(rows * at.width + at.offset) + at.offset, rows, at.width);
}

// 32 bits that look random, the same for the same position.
__device__ inline unsigned scrambled(int64_t position) {
  auto bits = static_cast<std::uint64_t>(position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 31)) * 0xd1342543de82ef95;
  return static_cast<unsigned>(bits >> 32);
}

// Any byte, or a real number in [-1, 1).
template <class T>
__device__ T noise(int64_t position) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(scrambled(position));
  } else {
    return static_cast<T>(static_cast<float>(scrambled(position)) * 0x1p-31F - 1);
  }
}

template <class T>
void fill_noise(T* out, int64_t count) {
  for_each(count, [out] __device__(int64_t k) { out[k] = noise<T>(k); });
}

// Counts the k at which values[k] is not exactly expected(k). NaN is always wrong.
template <class T, class Expected>
__global__ void count_mismatches_kernel(const T* values, int64_t count, Expected expected,
                                        unsigned long long* wrong) {
  const int64_t k = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (k < count && !(values[k] == expected(k))) atomicAdd(wrong, 1ULL);
}

template <class T, class Expected>
int64_t count_mismatches(const T* values, int64_t count, Expected expected) {
  constexpr int block = 256;
  dataset scratch;
  auto* on_device = scratch.allocate<unsigned long long>(1);
  require(cudaMemset(on_device, 0, sizeof *on_device));
  const auto blocks = static_cast<unsigned>((count + block - 1) / block);
  count_mismatches_kernel<<<blocks, block>>>(values, count, expected, on_device);
  require(cudaGetLastError());
  int64_t wrong = 0;
  require(cudaMemcpy(&wrong, on_device, sizeof wrong, cudaMemcpyDeviceToHost));
  return wrong;
}

}  // namespace bench::sweep
