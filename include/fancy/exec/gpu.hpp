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
    kernel(const __grid_constant__ Body body) {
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

  explicit gpu_machine(const gpu& exec)
      : stream_(exec.stream), witness_(exec.settings.witness), device_(device_state::current()) {}

  const device_properties& properties() const { return device_.properties(); }
  FANCY_OUT_OF_LINE fault_sink faults() {
    fault_sink sink = device_.state_of(stream_, is_capturing(stream_)).faults;
    sink.witness = witness_;
    return sink;
  }

  template <class Body>
  void run(grid_size grid, const Body& body, std::size_t shared_bytes = 0) {
    // Unlike <<<>>>, this returns the launch's own status, and not an error that the caller left behind.
    void* arguments[] = {const_cast<Body*>(&body)};
    check(cudaLaunchKernel(kernel<Body>, dim3(grid.blocks, grid.strips), block_threads, arguments,
                           shared_bytes, stream_),
          "launching a kernel");
  }

 private:
  cudaStream_t stream_;
  unsigned* witness_;
  device_state& device_;
};

/// Set by device_loan, which only a program that imports tensors has to compile.
inline std::atomic<void (*)(const cudaStream_t*)> after_each_wait = nullptr;

template <>
struct backend<gpu> {
  using machine = gpu_machine;

  template <breadth Breadth, class Statement>
  static void launch(const gpu& exec, const char* purpose, surveyed<Statement>& tree) {
    machine stream(exec);
    launch_on<Breadth>(stream, exec.settings, purpose, tree);
  }

  static owner allocate(const gpu& exec, std::size_t bytes) { return owner(new device_buffer(exec, bytes)); }

  /// Makes a stream that first uses the array later wait for the work queued on its own so far.
  static void publish(const owner& array) {
    if (array.get() != nullptr) static_cast<device_buffer*>(array.get())->publish();
  }

  static void sync(const gpu& exec) {
    device_state& device = device_state::current();
    check(cudaStreamSynchronize(exec.stream), "waiting for the stream");
    postponed_frees::finish(device.ordinal(), exec.stream);
    const fault found = device.collect(device.state_of(exec.stream, false), exec.stream);
    if (const auto hook = after_each_wait.load(std::memory_order_relaxed)) hook(&exec.stream);
    if (found.raised) throw_fault(found);
  }

  /// Queues `work`, and keeps the arrays' memory from being freed before it is done.
  /// A graph may be replayed at any time, so there that is up to the caller.
  template <int Count, class Work>
  static void using_arrays(const gpu& exec, const owners<Count>& arrays, const Work& work) {
    device_state* device = nullptr;
    cudaEvent_t progress = nullptr;
    for (const owner& each : arrays) {
      auto* memory = static_cast<device_buffer*>(each.get());
      if (memory == nullptr || exec.settings.dry_run != nullptr) continue;
      if (device == nullptr) device = &device_state::current();
      memory->require_device(device->ordinal());
      if (memory->is_home(exec.stream)) continue;
      if (progress == nullptr) {
        if (is_capturing(exec.stream)) continue;
        progress = device->state_of(exec.stream, false).progress;
      }
      memory->admit(exec.stream, progress);
    }
    // Recorded even if a later launch of `work` throws.
    struct recording {
      cudaEvent_t event;
      cudaStream_t stream;
      ~recording() {
        if (event != nullptr) succeeds(cudaEventRecord(event, stream));
      }
    } const after{progress, exec.stream};
    work();
  }

  static void copy_to_host(const gpu& exec, void* to, const void* from, std::size_t bytes) {
    if (bytes > 0)
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, exec.stream), "copying to the host");
    sync(exec);
  }

  /// CUDA does not promise to have read even pageable memory on return, so the stream keeps `from` until it
  /// has.
  static void copy_to_device(const gpu& exec, void* to, const owner& from, std::size_t bytes) {
    if (is_capturing(exec.stream))
      throw_cuda_error(cudaErrorStreamCaptureUnsupported, "to_device: a graph would outlive the host copy");
    if (bytes == 0) return;
    const char* doing = "copying to the device";
    auto* kept = new owner(from);
    cudaError_t code = cudaMemcpyAsync(to, from.data<char>(), bytes, cudaMemcpyHostToDevice, exec.stream);
    if (code == cudaSuccess)
      code = cudaLaunchHostFunc(exec.stream, [](void* held) { delete static_cast<owner*>(held); }, kept);
    if (code != cudaSuccess) delete kept;
    check(code, doing);
  }
};

}  // namespace fancy::detail

#endif
