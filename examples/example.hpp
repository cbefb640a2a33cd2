// What the examples share: choosing a machine, and turning a wrong result into an exit code.
#pragma once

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
