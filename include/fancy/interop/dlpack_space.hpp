// What DLPack's import and export need from a memory space: its device, and the order of its streams.
#pragma once

#include <fancy/exec/executor.hpp>
#include <fancy/exec/gpu.hpp>
#include <fancy/interop/device_loan.hpp>
#include <fancy/interop/dlpack_types.hpp>

namespace fancy::detail {

template <class Space>
struct dlpack_space {
  static_assert(never<Space>, "fancy: DLPack's device tensors need a file compiled by nvcc");
};

template <>
struct dlpack_space<host> {
  static DLDevice here() { return {kDLCPU, 0}; }
  static DLDevice place_of(const void* /*data*/) { return here(); }

  static bool reaches(const DLDevice& place) {
    return place.device_type == kDLCPU || place.device_type == kDLCUDAHost ||
           place.device_type == kDLCUDAManaged;
  }
  static std::string wanted() { return "host memory was asked for"; }

  static owner borrow(const cpu& /*exec*/, const owner& lender) { return lender; }

  class consumer {
   public:
    consumer(const cpu& /*exec*/, const owner& array) : array_(array) {}

   private:
    owner array_;
  };
};

#if defined(__CUDACC__)

template <>
struct dlpack_space<device> {
  static DLDevice here() { return {kDLCUDA, device_state::current().ordinal()}; }

  static DLDevice place_of(const void* data) {
    if (data == nullptr) return here();
    cudaPointerAttributes memory{};
    check(cudaPointerGetAttributes(&memory, data), "finding a pointer's device");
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
    const owner array = device_loan::begin(exec, lender);
    backend<gpu>::publish(array);
    return array;
  }

  /// Holds an exported array. The consumer's stream first waits for the array's own; and as a consumer calls
  /// the deleter without waiting, the array is freed after what that stream has queued by then.
  class consumer {
   public:
    consumer(const gpu& exec, const owner& array) : array_(array), stream_(exec.stream) {
      auto* memory = static_cast<device_buffer*>(array.get());
      if (memory == nullptr || memory->is_home(stream_)) return;
      if (is_capturing(stream_) || is_capturing(memory->home())) return;
      device_state& state = device_state::current();
      ordinal_ = state.ordinal();
      cudaEvent_t written = state.state_of(memory->home(), false).progress;
      check(cudaEventRecord(written, memory->home()), "recording an event");
      check(cudaStreamWaitEvent(stream_, written), "waiting for an array");
      progress_ = state.state_of(stream_, false).progress;
      memory->admit(stream_, progress_);
    }
    consumer(const consumer&) = delete;
    consumer& operator=(const consumer&) = delete;

    // The deleter may run on any thread, and cannot report a failure.
    ~consumer() {
      if (progress_ == nullptr) return;
      const device_switch its_device(ordinal_);
      if (capture_of(stream_) == 0) succeeds(cudaEventRecord(progress_, stream_));
    }

   private:
    owner array_;
    cudaStream_t stream_;
    cudaEvent_t progress_ = nullptr;
    int ordinal_ = 0;
  };
};

#endif

}  // namespace fancy::detail
