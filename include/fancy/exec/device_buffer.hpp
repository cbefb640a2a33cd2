// Stream-ordered device memory that is freed after every statement that used it, on whichever stream.
#pragma once

#if defined(__CUDACC__)

#include <mutex>

#include <fancy/base/buffer.hpp>
#include <fancy/exec/cuda_state.hpp>
#include <fancy/exec/device_allocation.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

/// Allocated and freed on its home stream, which must outlive it. Other streams need not.
class device_buffer final : public buffer {
 public:
  device_buffer(const gpu& exec, std::size_t bytes)
      : device_(device_state::current()),
        memory_{nullptr, bytes, device_.ordinal(), exec.stream, exec.memory} {
    if (bytes == 0) return;
    capture_ = capture_of(home());
    if (capture_ == 0) postponed_frees::finish(memory_.ordinal, home());
    if (exec.memory != nullptr) {
      data_ = exec.memory->allocate(bytes, home());
    } else if (const cudaError_t code = cudaMallocFromPoolAsync(&data_, bytes, device_.pool(), home())) {
      throw_cuda_error(code, text("allocating ", bytes, " bytes of device memory"));
    }
    memory_.data = data_;
  }

  ~device_buffer() override {
    if (data_ == nullptr) return;
    const device_switch its_device(memory_.ordinal);
    const unsigned long long capture = capture_of(home());
    if (capture == 0 || capture == capture_) {
      memory_.free();
    } else {
      postponed_frees::add(std::move(memory_));
    }
  }

  cudaStream_t home() const { return memory_.home; }

  /// Whether work on `stream` is in order with the allocation and the free, so that it needs no event.
  bool is_home(cudaStream_t stream) const { return stream == home() && !is_per_thread(stream); }

  void require_device(int current) const {
    if (current != memory_.ordinal)
      throw cuda_error(cudaErrorInvalidDevice, text("an array of device ", memory_.ordinal,
                                                    " is used while device ", current, " is current"));
  }

  /// Notes that the memory is ready once the home stream's work so far is done.
  void publish() {
    if (is_capturing(home())) return;
    ready_ = device_.state_of(home(), false).progress;
    check(cudaEventRecord(ready_, home()), "recording an event");
    // Another thread may be the one to free it.
    if (!is_home(home())) admit(home(), ready_);
  }

  /// Lets another stream use the memory. It must record its progress after each use.
  void admit(cudaStream_t stream, cudaEvent_t progress) {
    const std::lock_guard lock(mutex_);
    for (cudaEvent_t known : memory_.visitors)
      if (known == progress) return;
    if (ready_ != nullptr) check(cudaStreamWaitEvent(stream, ready_), "waiting for an array");
    memory_.visitors.push_back(progress);
  }

 private:
  device_state& device_;
  device_allocation memory_;
  unsigned long long capture_ = 0;  // the one that allocated it
  cudaEvent_t ready_ = nullptr;
  std::mutex mutex_;
};

}  // namespace fancy::detail

#endif
