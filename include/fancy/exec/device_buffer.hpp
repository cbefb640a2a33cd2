// Stream-ordered device memory that is freed after every statement that used it, on whichever stream.
#pragma once

#include <mutex>

#include <fancy/exec/cuda_state.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/host/buffer.hpp>

namespace fancy::detail {

/// Allocated and freed on its home stream, which must outlive the caller's handles. Other streams need not.
class device_buffer final : public buffer {
 public:
  device_buffer(const gpu& exec, std::size_t bytes)
      : device_(device_state::current()), memory_{nullptr, bytes, exec.stream, exec.memory} {
    if (bytes == 0) return;
    capture_ = detail::usable_capture_of(home());
    if (capture_ == no_capture) device_.ledger.revisit(home());
    const relaxed_capture relaxed;
    data_ = memory_.data = exec.memory != nullptr ? exec.memory->allocate(bytes, home()) : from_pool(bytes);
  }

  /// Tracks the use of memory that `lender` keeps. The views hold its address.
  device_buffer(const gpu& exec, const owner& lender)
      : device_(device_state::current()), memory_{.home = exec.stream, .lender = lender} {}

  FANCY_OUT_OF_LINE ~device_buffer() override {
    if (data_ == nullptr && !memory_.is_loan()) return;
    const device_switch its_device(device_.ordinal);
    // The caller may destroy an allocator as soon as its last array has gone, so this cannot be left for
    // later.
    if (memory_.source != nullptr && !memory_.awaited.empty()) {
      wait_for_device();
      memory_.awaited.clear();
    }
    if (memory_.awaited.empty()) {
      const capture_id capture = detail::capture_of(home());
      memory_.outlasts_capture = capture != no_capture && capture != capture_;
      if (capture != no_capture && capture == capture_) memory_.visitors = std::move(captured_visitors_);
    }
    device_.ledger.drop(memory_);
  }

  cudaStream_t home() const { return memory_.home; }

  /// Whether work on `stream` is in order with the allocation and the free, so that it needs no event.
  bool is_home(cudaStream_t stream) const { return stream == home() && !detail::is_per_thread(stream); }

  void require_device(int current) const {
    if (current != device_.ordinal)
      throw cuda_error(cudaErrorInvalidDevice, text("an array of device ", device_.ordinal,
                                                    " is used while device ", current, " is current"));
  }

  /// Notes that the memory is ready once the home stream's work so far is done.
  FANCY_OUT_OF_LINE void publish() {
    const capture_id capture = detail::usable_capture_of(home());
    if (capture != capture_) return;
    const stream_state& state = device_.streams.of(home(), capture != no_capture);
    ready_ = capture == no_capture ? state.progress : state.captured_progress;
    detail::check(cudaEventRecord(ready_, home()), "recording an event");
    // Another thread may be the one to free it.
    if (!is_home(home())) admit(home(), capture, ready_);
  }

  /// Lets another stream use the memory. Returns whether it must then record `progress`, after each use. A
  /// graph may be replayed at any time, so memory that it has not allocated is the caller's to keep.
  FANCY_OUT_OF_LINE bool admit(cudaStream_t stream, capture_id capture, cudaEvent_t progress) {
    if (capture != capture_ && capture_ != no_capture && detail::capture_of(home()) == capture_)
      detail::throw_cuda_error(
          cudaErrorStreamCaptureIsolation,
          "an array made during a capture is used on a stream that has not been forked from it");
    if (capture != capture_ && capture != no_capture) return false;
    const std::lock_guard lock(mutex_);
    auto& visitors = capture == no_capture ? memory_.visitors : captured_visitors_;
    for (cudaEvent_t known : visitors)
      if (known == progress) return true;
    if (ready_ != nullptr && capture == capture_)
      detail::check(cudaStreamWaitEvent(stream, ready_), "waiting for an array");
    visitors.push_back(progress);
    return true;
  }

  /// Keeps the memory until the work that `stream` has queued by now is known to be done.
  void await(stream_state* stream) {
    const std::lock_guard lock(mutex_);
    std::erase(memory_.awaited, stream);
    memory_.awaited.push_back(stream);
  }

  bool has_allocator() const { return memory_.source != nullptr; }

 private:
  void* from_pool(std::size_t bytes) {
    void* data = nullptr;
    cudaError_t code = device_.pool.allocate(data, bytes, home());
    if (!detail::succeeds(code) && code == cudaErrorMemoryAllocation && device_.ledger.reclaim())
      code = device_.pool.allocate(data, bytes, home());
    if (!detail::succeeds(code))
      detail::throw_cuda_error(code, text("allocating ", bytes, " bytes of device memory"));
    return data;
  }

  device_state& device_;
  device_memory memory_;
  capture_id capture_ = no_capture;  // the one that allocated it
  std::vector<cudaEvent_t> captured_visitors_;
  cudaEvent_t ready_ = nullptr;  // of that capture, if there is one
  std::mutex mutex_;
};

}  // namespace fancy::detail
