// A CUDA stream and a captured graph, for the device tests.
#pragma once

#include <cstddef>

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
  [[nodiscard]] gpu exec() const { return gpu{handle_}; }

 private:
  cudaStream_t handle_{};
};

/// Capture fails on any wait, and leaves out any work that went to another stream.
class graph {
 public:
  template <class Statements>
  graph(const stream& on, const Statements& statements) : stream_(on.handle()) {
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal) == cudaSuccess);
    statements();
    REQUIRE(cudaStreamEndCapture(stream_, &graph_) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&executable_, graph_) == cudaSuccess);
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
