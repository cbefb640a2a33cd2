// What DLPack's import and export need from device memory: its device, and the order of its streams.
#pragma once

#include <fancy/exec/cuda_backend.hpp>
#include <fancy/interop/dlpack_space.hpp>

namespace fancy::detail {

template <>
struct dlpack_space<device> {
  static DLDevice here() { return {kDLCUDA, device_state::current().ordinal}; }

  static DLDevice place_of(const void* data) {
    if (data == nullptr) return here();
    cudaPointerAttributes memory{};
    detail::check(cudaPointerGetAttributes(&memory, data), "finding a pointer's device");
    return memory.type == cudaMemoryTypeDevice ? DLDevice{kDLCUDA, memory.device} : here();
  }

  static bool reaches(const DLDevice& place) {
    return place.device_type == kDLCUDAManaged ||
           (place.device_type == kDLCUDA && place.device_id == here().device_id);
  }
  static std::string wanted() {
    return text("the current device is CUDA device ", here().device_id, ", whose memory was asked for");
  }

  static owner borrow(const gpu& exec, const owner& lender) {
    const owner array(new device_buffer(exec, lender));
    cuda_backend::publish(array);
    return array;
  }

  /// Holds an exported array. The consumer's stream first waits for the array's own; and as a consumer calls
  /// the deleter without waiting, the array is freed after what that stream has queued by then.
  class consumer {
   public:
    consumer(const gpu& exec, const owner& array)
        : array_(array), is_legacy_(detail::is_legacy(exec.stream)) {
      if (memory() == nullptr) return;
      cudaStream_t home = memory()->home();
      if (detail::capture_of(exec.stream) != no_capture || detail::capture_of(home) != no_capture) return;
      device_state& device = device_state::current();
      ordinal_ = device.ordinal;
      device.ledger.revisit(exec.stream);
      stream_state& at_home = device.streams.of(home);
      // A per-thread home is a visitor, and an allocator needs its stream until the end.
      if (!detail::is_per_thread(home) && !memory()->has_allocator()) home_ = &at_home;
      if (memory()->is_home(exec.stream)) return;
      detail::check(cudaEventRecord(at_home.progress, home), "recording an event");
      detail::check(cudaStreamWaitEvent(exec.stream, at_home.progress), "waiting for an array");
      stream_ = &device.streams.of(exec.stream);
      memory()->admit(exec.stream, no_capture, stream_->progress);
    }
    consumer(const consumer&) = delete;
    consumer& operator=(const consumer&) = delete;

    /// The deleter may run on any thread, after both streams have been destroyed, so only the legacy stream
    /// may be touched.
    ~consumer() {
      if (stream_ != nullptr && is_legacy_) {
        const device_switch its_device(ordinal_);
        if (detail::capture_of(cudaStreamLegacy) == no_capture)
          detail::succeeds(cudaEventRecord(std::exchange(stream_, nullptr)->progress, cudaStreamLegacy));
      }
      if (stream_ != nullptr) memory()->await(stream_);
      if (home_ != nullptr && (stream_ != nullptr || !detail::is_legacy(memory()->home())))
        memory()->await(home_);
    }

   private:
    device_buffer* memory() const { return static_cast<device_buffer*>(array_.get()); }

    owner array_;
    bool is_legacy_;
    int ordinal_ = 0;
    stream_state* stream_ = nullptr;  // null if it is the home stream
    stream_state* home_ = nullptr;
  };
};

}  // namespace fancy::detail
