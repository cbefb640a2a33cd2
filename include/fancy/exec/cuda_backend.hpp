// Launching, copying and waiting on a stream, whoever has compiled the kernels.
#pragma once

#include <fancy/exec/cuda_state.hpp>
#include <fancy/exec/device_buffer.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

/// A stream of the current device.
class cuda_machine {
 public:
  static constexpr bool on_device = true;

  FANCY_OUT_OF_LINE explicit cuda_machine(const gpu& exec, fault_flags flags = {})
      : stream_(exec.stream), flags_(flags), is_capturing_(detail::is_capturing(stream_)) {}

  static const device_properties& properties() { return device_state::current().properties; }

  FANCY_OUT_OF_LINE fault_sink faults() const {
    fault_sink sink = device_state::current().streams.of(stream_, is_capturing_).faults;
    sink.witness = flags_.witness;
    return sink;
  }

  /// Unlike <<<>>>, this returns the launch's own status, and not an error that the caller left behind.
  FANCY_OUT_OF_LINE void launch(const void* function, grid_size grid, const void* body, block_needs needs) {
    // Always the most, so that two threads that launch one kernel cannot lower it for each other.
    if (needs.shared_bytes > plain_shared_bytes)
      detail::check(::cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           properties().shared_bytes),
                    "asking for shared memory");
    cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension, {}, {}};
    cluster.val.clusterDim = {static_cast<unsigned>(needs.cluster_blocks), 1, 1};
    const cudaLaunchConfig_t config{dim3(grid.blocks, grid.strips),
                                    grid.threads,
                                    static_cast<std::size_t>(needs.shared_bytes),
                                    stream_,
                                    &cluster,
                                    needs.cluster_blocks > 1 ? 1U : 0U};
    void* arguments[] = {const_cast<void*>(body), static_cast<void*>(&flags_.veto), &grid.ahead};
    detail::check(::cudaLaunchKernelExC(&config, function, arguments), "launching a kernel");
  }

 private:
  cudaStream_t stream_;
  fault_flags flags_;
  bool is_capturing_;
};

/// Keeps arrays' memory from being freed before the work that is queued during its life is done, even if a
/// later launch of that work throws.
class device_array_use {
 public:
  explicit device_array_use(const gpu& exec) : stream_(exec.stream) {}
  device_array_use(const device_array_use&) = delete;
  device_array_use& operator=(const device_array_use&) = delete;
  ~device_array_use() {
    if (is_due_) detail::succeeds(cudaEventRecord(progress_, stream_));
  }

  void add(const owner& array) {
    auto* memory = static_cast<device_buffer*>(array.get());
    if (device_ == nullptr) device_ = &device_state::current();
    memory->require_device(device_->ordinal);
    if (memory->is_home(stream_)) return;
    if (progress_ == nullptr) {
      capture_ = detail::usable_capture_of(stream_);
      const stream_state& state = device_->streams.of(stream_, capture_ != no_capture);
      progress_ = capture_ == no_capture ? state.progress : state.captured_progress;
    }
    if (memory->admit(stream_, capture_, progress_)) is_due_ = true;
  }

 private:
  cudaStream_t stream_;
  device_state* device_ = nullptr;
  capture_id capture_ = no_capture;
  cudaEvent_t progress_ = nullptr;
  bool is_due_ = false;
};

/// What both executors of device memory share.
struct cuda_backend {
  using array_use = device_array_use;

  static owner allocate(const gpu& exec, std::size_t bytes) { return owner(new device_buffer(exec, bytes)); }

  /// Makes a stream that first uses the array later wait for the work queued on its own so far.
  static void publish(const owner& array) {
    if (array.get() != nullptr) static_cast<device_buffer*>(array.get())->publish();
  }

  FANCY_OUT_OF_LINE static void sync(const gpu& exec) {
    device_state& device = device_state::current();
    detail::require_no_capture(exec.stream, waiting_refused);
    device.ledger.revisit(exec.stream, true);
    fault found;
    {
      const relaxed_capture relaxed;
      detail::check(cudaStreamSynchronize(exec.stream), "waiting for the stream");
      found = device.streams.collect(exec.stream);
    }
    device.ledger.end_finished_loans(&exec.stream);
    if (found.raised) throw_fault(found);
  }

  static void clear(const gpu& exec, unsigned* flag) {
    detail::check(cudaMemsetAsync(flag, 0, sizeof(*flag), exec.stream), "clearing the fault flag");
  }

  static void copy_to_host(const gpu& exec, void* to, const void* from, std::size_t bytes) {
    detail::require_no_capture(exec.stream, waiting_refused);
    if (bytes > 0) {
      const relaxed_capture relaxed;
      detail::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, exec.stream),
                    "copying to the host");
    }
    sync(exec);
  }

  /// CUDA does not promise to have read even pageable memory on return, so the stream keeps `from` until it
  /// has.
  static void copy_to_device(const gpu& exec, void* to, const owner& from, std::size_t bytes,
                             const char* refusal = "to_device: a graph would outlive the host copy") {
    detail::require_no_capture(exec.stream, refusal);
    if (bytes == 0) return;
    const relaxed_capture relaxed;
    const char* doing = "copying to the device";
    auto* kept = new owner(from);
    cudaError_t code = cudaMemcpyAsync(to, from.data<char>(), bytes, cudaMemcpyHostToDevice, exec.stream);
    if (code == cudaSuccess)
      code = cudaLaunchHostFunc(exec.stream, [](void* held) { delete static_cast<owner*>(held); }, kept);
    if (code != cudaSuccess) delete kept;
    detail::check(code, doing);
  }

 private:
  static constexpr const char* waiting_refused =
      "a graph cannot hold a wait for the stream, as in sync, to_host, item or the count of a mask";
};

inline void sync_stream(const gpu& exec) { cuda_backend::sync(exec); }

}  // namespace fancy::detail

namespace fancy {

/// Lets kernels and copies on device `peer` reach the current device's arrays, those made later included.
inline void allow_peer_access(int peer) {
  detail::device_state& device = detail::device_state::current();
  const detail::relaxed_capture relaxed;
  if (peer != device.ordinal) device.pool.open_to(peer);
}

}  // namespace fancy
