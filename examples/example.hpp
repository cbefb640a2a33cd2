// What the examples share: choosing a machine, capturing a graph, and turning a wrong result into an exit
// code.
#pragma once

#include <cstdlib>
#include <exception>
#include <fancy/core.hpp>
#include <iostream>
#include <random>
#include <stdexcept>

namespace example {

inline void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

/// A host array of values drawn from `distribution`, the same on every run.
template <class Distribution, class... Extents>
auto random(Distribution distribution, Extents... extents) {
  static std::mt19937 engine;
  const fancy::array<typename Distribution::result_type, sizeof...(Extents), fancy::host> values(extents...);
  for (std::int64_t k = 0; k < values.size(); ++k) values.data()[k] = distribution(engine);
  return values;
}

/// A copy of a host array in `Space`.
template <class Space, class Array>
auto copy_to(const Array& values) {
  if constexpr (std::is_same_v<Space, fancy::device>) {
    return fancy::to_device(values);
  } else {
    return fancy::eval(values);
  }
}

template <class Program>
int exit_code_of(const Program& program) try {
  program();
  std::cout << "All results are right.\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "Failed: " << error.what() << '\n';
  return 1;
}

#ifdef __CUDACC__
inline bool has_gpu() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

inline void check_cuda(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

/// Calls `program()` if there is a GPU. CTest takes 77 for a skip.
template <class Program>
int run_on_gpu(const Program& program) {
  if (has_gpu()) return exit_code_of(program);
  std::cout << "Skipped: there is no GPU.\n";
  return 77;
}

/// Calls `program(stream)`. Its arrays are freed on that stream, so the stream outlives them.
template <class Program>
int run_on_new_stream(const Program& program) {
  return run_on_gpu([&] {
    cudaStream_t stream{};
    check_cuda(cudaStreamCreate(&stream));
    program(stream);
    check_cuda(cudaStreamDestroy(stream));
  });
}

/// What `statements()` queues on a stream, captured once.
class graph {
 public:
  template <class Statements>
  graph(cudaStream_t stream, const Statements& statements) : stream_(stream) {
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    statements();
    check_cuda(cudaStreamEndCapture(stream, &graph_));
    check_cuda(cudaGraphInstantiate(&executable_, graph_));
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() {
    if (cudaGraphExecDestroy(executable_) == cudaSuccess && cudaGraphDestroy(graph_) == cudaSuccess) return;
    std::cerr << "Failed: destroying a graph\n";
    std::exit(1);
  }

  void replay() const { check_cuda(cudaGraphLaunch(executable_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_{};
  cudaGraphExec_t executable_{};
};
#endif

/// Calls `program(fancy::device{})` if it can, and `program(fancy::host{})` otherwise.
template <class Program>
int run_anywhere(const Program& program) {
#ifdef __CUDACC__
  if (has_gpu()) {
    std::cout << "Running on the GPU.\n";
    return exit_code_of([&] { program(fancy::device{}); });
  }
#endif
  std::cout << "Running on the CPU.\n";
  return exit_code_of([&] { program(fancy::host{}); });
}

}  // namespace example
