// The GPU executor.
#pragma once

#if defined(__CUDACC__)

#include <fancy/exec/cuda_state.hpp>
#include <fancy/exec/device_buffer.hpp>
#include <fancy/exec/dispatch.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

/// Six blocks leave a thread 40 registers. A multiprocessor of sm_75 holds only four.
#if __CUDA_ARCH__ >= 800
inline constexpr int many_resident_blocks = 6;
#else
inline constexpr int many_resident_blocks = 4;
#endif

/// 0 leaves the number of registers to the compiler.
template <class Body>
inline constexpr int least_resident_blocks =
    requires { requires decltype(Body::body)::wants_many_threads; } ? many_resident_blocks : 0;

template <class Body>
__global__ void __launch_bounds__(block_threads, least_resident_blocks<Body>)
    kernel(const __grid_constant__ Body body, const unsigned* veto) {
  if (veto != nullptr && *veto != 0) return;
  const thread_id id{blockIdx.x, blockIdx.y, threadIdx.x};
  if constexpr (has_phases<Body>) {
    extern __shared__ __align__(vector_bytes) unsigned char fancy_shared[];
    body.template run<0>(id, fancy_shared);
    __syncthreads();
    body.template run<1>(id, fancy_shared);
    if constexpr (Body::phases > 2) {
      __syncthreads();
      body.template run<2>(id, fancy_shared);
    }
  } else {
    body(id);
  }
}

/// A stream of the current device.
class gpu_machine {
 public:
  static constexpr bool on_device = true;

  FANCY_OUT_OF_LINE explicit gpu_machine(const gpu& exec)
      : stream_(exec.stream),
        witness_(exec.settings.witness),
        veto_(exec.settings.veto),
        device_(device_state::current()),
        is_capturing_(exec.settings.dry_run() == nullptr &&
                      detail::usable_capture_of(stream_) != no_capture) {}

  const device_properties& properties() const { return device_.properties; }
  FANCY_OUT_OF_LINE fault_sink faults() {
    fault_sink sink = device_.streams.of(stream_, is_capturing_).faults;
    sink.witness = witness_;
    return sink;
  }

  template <class Body>
  void run(grid_size grid, const Body& body, std::size_t shared_bytes = 0) {
    // Unlike <<<>>>, this returns the launch's own status, and not an error that the caller left behind.
    void* arguments[] = {const_cast<Body*>(&body), &veto_};
    detail::check(::cudaLaunchKernel(kernel<Body>, dim3(grid.blocks, grid.strips), block_threads, arguments,
                                     shared_bytes, stream_),
                  "launching a kernel");
  }

 private:
  cudaStream_t stream_;
  unsigned* witness_;
  const unsigned* veto_;
  device_state& device_;
  bool is_capturing_;
};

/// Keeps arrays' memory from being freed before the work that is queued during its life is done, even if a
/// later launch of that work throws.
class array_use {
 public:
  FANCY_OUT_OF_LINE array_use(const gpu& exec, const owner* first, const owner* last) : stream_(exec.stream) {
    device_state* device = nullptr;
    cudaEvent_t progress = nullptr;
    capture_id capture = no_capture;
    for (; first != last; ++first) {
      auto* memory = static_cast<device_buffer*>(first->get());
      if (memory == nullptr || exec.settings.dry_run() != nullptr) continue;
      if (device == nullptr) device = &device_state::current();
      memory->require_device(device->ordinal);
      if (memory->is_home(stream_)) continue;
      if (progress == nullptr) {
        capture = detail::usable_capture_of(stream_);
        const stream_state& state = device->streams.of(stream_, capture != no_capture);
        progress = capture == no_capture ? state.progress : state.captured_progress;
      }
      if (memory->admit(stream_, capture, progress)) due_ = progress;
    }
  }
  array_use(const array_use&) = delete;
  array_use& operator=(const array_use&) = delete;
  ~array_use() {
    if (due_ != nullptr) detail::succeeds(cudaEventRecord(due_, stream_));
  }

 private:
  cudaStream_t stream_;
  cudaEvent_t due_ = nullptr;
};

template <>
struct backend<gpu> {
  using machine = gpu_machine;

  template <breadth Breadth, class Statement>
  static void launch(const gpu& exec, const char* purpose, surveyed<Statement>& tree) {
    machine stream(exec);
    detail::launch_on<Breadth>(stream, exec.settings, purpose, tree);
  }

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

  template <int Count, class Work>
  static void using_arrays(const gpu& exec, const owners<Count>& arrays, const Work& work) {
    const array_use use(exec, arrays.begin(), arrays.end());
    work();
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
  static void copy_to_device(const gpu& exec, void* to, const owner& from, std::size_t bytes) {
    detail::require_no_capture(exec.stream, "to_device: a graph would outlive the host copy");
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

}  // namespace fancy::detail

namespace fancy {

/// Lets kernels and copies on device `peer` reach the current device's arrays, those made later included.
inline void allow_peer_access(int peer) {
  detail::device_state& device = detail::device_state::current();
  const detail::relaxed_capture relaxed;
  if (peer != device.ordinal) device.pool.open_to(peer);
}

}  // namespace fancy

#endif
