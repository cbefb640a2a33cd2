// PyTorch's current stream and allocator as an executor.
#pragma once

#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

#include <fancy/exec/executor.hpp>

namespace fancy {
namespace detail {

struct torch_allocator final : allocator {
  void* allocate(std::size_t bytes, CUstream_st* stream) override {
    return c10::cuda::CUDACachingAllocator::raw_alloc_with_stream(bytes, stream);
  }
  void deallocate(void* data, std::size_t /*bytes*/, CUstream_st* /*stream*/) noexcept override {
    c10::cuda::CUDACachingAllocator::raw_delete(data);
  }
};

}  // namespace detail

/// Runs on PyTorch's current stream, with scratch and arrays from its caching allocator.
inline gpu torch_gpu() {
  // Never destroyed, since an array with static storage may be freed at exit.
  static auto* const memory = new detail::torch_allocator;
  return gpu(c10::cuda::getCurrentCUDAStream().stream(), memory);
}

}  // namespace fancy
