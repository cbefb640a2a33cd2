// The library's own source of memory on a device.
#pragma once

#include <atomic>
#include <mutex>

#include <fancy/exec/cuda_calls.hpp>

namespace fancy::detail {

/// A CUDA memory pool, made at the first allocation. Pools are optional in CUDA; without them this is
/// cudaMalloc, whose free has to wait. The device must be current, and the capture mode relaxed.
class device_pool {
 public:
  explicit device_pool(int ordinal) : ordinal_(ordinal) {}

  cudaError_t allocate(void*& data, std::size_t bytes, cudaStream_t stream) {
    if (!is_set_up_.load(std::memory_order_acquire)) set_up();
    if (pool_ != nullptr) return cudaMallocFromPoolAsync(&data, bytes, pool_, stream);
    detail::require_no_capture(stream,
                               "this device has no memory pools, so a capture needs an fx::allocator");
    return cudaMalloc(&data, bytes);
  }

  void free(void* data, cudaStream_t stream) const {
    if (pool_ != nullptr) {
      detail::succeeds(cudaFreeAsync(data, stream));
    } else {
      detail::succeeds(cudaStreamSynchronize(stream));
      detail::succeeds(cudaFree(data));
    }
  }

  /// The most that may lie unused.
  std::size_t spare_limit() const { return spare_limit_; }

  FANCY_COLD void open_to(int peer) {
    const std::string doing = text("opening the arrays of device ", ordinal_, " to device ", peer);
    int can_access = 0;
    detail::check(cudaDeviceCanAccessPeer(&can_access, peer, ordinal_), doing.c_str());
    if (can_access == 0) detail::throw_cuda_error(cudaErrorPeerAccessUnsupported, doing);
    set_up();
    if (pool_ != nullptr) {
      const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, peer}, cudaMemAccessFlagsProtReadWrite};
      detail::check(cudaMemPoolSetAccess(pool_, &access, 1), doing.c_str());
    } else {
      const device_switch its_device(peer);
      const cudaError_t code = cudaDeviceEnablePeerAccess(ordinal_, 0);
      if (!detail::succeeds(code) && code != cudaErrorPeerAccessAlreadyEnabled)
        detail::throw_cuda_error(code, doing);
    }
  }

 private:
  FANCY_COLD void set_up() {
    const std::lock_guard lock(mutex_);
    if (is_set_up_) return;
    const char* doing = "creating the memory pool";
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    detail::check(cudaMemGetInfo(&free_bytes, &total_bytes), doing);
    uint64_t kept_bytes = total_bytes / 8;
    spare_limit_ = kept_bytes;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, ordinal_};
    cudaMemPool_t pool = nullptr;
    if (const cudaError_t code = cudaMemPoolCreate(&pool, &properties); detail::succeeds(code)) {
      // By default a pool returns everything at each wait, and the next statement's scratch is slow to get.
      detail::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), doing);
      pool_ = pool;
    } else if (code != cudaErrorNotSupported) {
      detail::throw_cuda_error(code, doing);
    }
    is_set_up_.store(true, std::memory_order_release);
  }

  int ordinal_;
  std::mutex mutex_;
  std::atomic<bool> is_set_up_ = false;
  std::atomic<std::size_t> spare_limit_ = 0;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace fancy::detail
