// Stream-ordered device memory that is freed after every statement that used it, on whichever stream.
#pragma once

#if defined(__CUDACC__)

#include <mutex>
#include <vector>

#include <fancy/base/buffer.hpp>
#include <fancy/exec/cuda_state.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

/// Allocated and freed on its home stream, which must outlive it. Other streams need not.
class device_buffer final : public buffer {
 public:
  device_buffer(const gpu& exec, std::size_t bytes)
      : device_(device_state::current()), home_(exec.stream), source_(exec.memory), bytes_(bytes) {
    if (bytes == 0) return;
    if (source_ != nullptr) {
      data_ = source_->allocate(bytes, home_);
    } else if (const cudaError_t code = cudaMallocFromPoolAsync(&data_, bytes, device_.pool(), home_)) {
      throw_cuda_error(code, text("allocating ", bytes, " bytes of device memory"));
    }
  }

  // A destructor cannot report a failure; a broken context shows in the next call that can.
  ~device_buffer() override {
    if (data_ == nullptr) return;
    const relaxed_capture relaxed;
    int current = device_.ordinal();
    static_cast<void>(cudaGetDevice(&current));
    if (current != device_.ordinal()) static_cast<void>(cudaSetDevice(device_.ordinal()));
    for (cudaEvent_t progress : visitors_) static_cast<void>(cudaStreamWaitEvent(home_, progress));
    if (source_ != nullptr) {
      source_->deallocate(data_, bytes_, home_);
    } else {
      static_cast<void>(cudaFreeAsync(data_, home_));
    }
    if (current != device_.ordinal()) static_cast<void>(cudaSetDevice(current));
  }

  cudaStream_t home() const { return home_; }

  /// Notes that the memory is ready once the home stream's work so far is done.
  void publish() {
    if (is_capturing(home_)) return;
    ready_ = device_.state_of(home_, false).progress;
    check(cudaEventRecord(ready_, home_), "recording an event");
  }

  /// Lets another stream use the memory. It must record its progress after each use.
  void admit(cudaStream_t stream, cudaEvent_t progress) {
    const std::lock_guard lock(mutex_);
    for (cudaEvent_t known : visitors_)
      if (known == progress) return;
    if (ready_ != nullptr) check(cudaStreamWaitEvent(stream, ready_), "waiting for an array");
    visitors_.push_back(progress);
  }

 private:
  device_state& device_;
  cudaStream_t home_;
  allocator* source_;
  std::size_t bytes_;
  cudaEvent_t ready_ = nullptr;
  std::mutex mutex_;
  std::vector<cudaEvent_t> visitors_;
};

}  // namespace fancy::detail

#endif
