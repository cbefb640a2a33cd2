// Device memory whose use a test can see, and that runs out on request.
#pragma once

#include <atomic>
#include <stdexcept>
#include <string>

#include "backend.hpp"

namespace fancy::test {

class watched_allocator : public allocator {
 public:
  struct exhausted : std::runtime_error {
    explicit exhausted(std::size_t bytes)
        : std::runtime_error("no " + std::to_string(bytes) + " bytes left") {}
  };

  std::atomic<int> blocks_held = 0;
  /// Counts allocations down. The one that finds it at zero fails, and notes its size.
  std::atomic<int> successes_left = -1;
  std::size_t refused_bytes = 0;

  void* allocate(std::size_t bytes, cudaStream_t stream) override {
    if (successes_left-- == 0) throw exhausted(refused_bytes = bytes);
    void* data = nullptr;
    REQUIRE(cudaMallocAsync(&data, bytes, stream) == cudaSuccess);
    ++blocks_held;
    return data;
  }

  /// Spoils the memory first, so that work which is not ordered before the release reads rubbish.
  void deallocate(void* data, std::size_t bytes, cudaStream_t stream) noexcept override {
    CHECK(cudaMemsetAsync(data, 0xA5, bytes, stream) == cudaSuccess);
    CHECK(cudaFreeAsync(data, stream) == cudaSuccess);
    --blocks_held;
  }
};

}  // namespace fancy::test
