// A CUDA stream and a captured graph, for the device tests.
#pragma once

#include <chrono>
#include <cstddef>
#include <thread>

#include "backend.hpp"

namespace fancy::test {

/// Does not order itself with the default stream, so work sent to the wrong one shows.
class stream {
 public:
  stream() { REQUIRE(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking) == cudaSuccess); }
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  ~stream() { cudaStreamDestroy(handle_); }

  [[nodiscard]] cudaStream_t handle() const { return handle_; }
  [[nodiscard]] plain_executor exec() const { return plain_executor{handle_}; }

 private:
  cudaStream_t handle_{};
};

/// Holds back what is queued next, for long enough that work which does not wait for it runs first.
inline void delay(cudaStream_t on) {
  const auto pause = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  REQUIRE(cudaLaunchHostFunc(on, pause, nullptr) == cudaSuccess);
}

/// Capture fails on any wait, and leaves out any work that went to another stream.
class graph {
 public:
  template <class Statements>
  graph(const stream& on, const Statements& statements, unsigned long long flags = 0) : stream_(on.handle()) {
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal) == cudaSuccess);
    try {
      statements();
    } catch (...) {
      // A capture left open would fail every later test.
      if (cudaStreamEndCapture(stream_, &graph_) == cudaSuccess) cudaGraphDestroy(graph_);
      cudaGetLastError();
      throw;
    }
    REQUIRE(cudaStreamEndCapture(stream_, &graph_) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&executable_, graph_, flags) == cudaSuccess);
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() {
    cudaGraphExecDestroy(executable_);
    cudaGraphDestroy(graph_);
  }

  void replay() const {
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(cudaGraphLaunch(executable_, stream_) == cudaSuccess);
    REQUIRE(cudaStreamSynchronize(stream_) == cudaSuccess);
  }

  /// For a replay that is meant to be refused.
  [[nodiscard]] bool can_replay() const {
    const cudaError_t status = cudaGraphLaunch(executable_, stream_);
    cudaGetLastError();
    return status == cudaSuccess;
  }

  /// Allocations, copies and kernels each count.
  [[nodiscard]] std::size_t node_count() const {
    std::size_t count = 0;
    REQUIRE(cudaGraphGetNodes(graph_, nullptr, &count) == cudaSuccess);
    return count;
  }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_{};
  cudaGraphExec_t executable_{};
};

}  // namespace fancy::test
