// The GPU executor, whose kernels nvcc compiles.
#pragma once

#if defined(__CUDACC__)

#include <fancy/exec/cuda_backend.hpp>
#include <fancy/kernel/grid.hpp>

namespace fancy::detail {

template <class>
struct idle_body {
  FANCY_HD void operator()(thread_id /*id*/) const {}
};

class gpu_machine : public cuda_machine {
 public:
  using cuda_machine::cuda_machine;

  template <class Body>
  void run(grid_size grid, const Body& body, std::size_t shared_bytes = 0) {
    launch(entry_point<Body>(), grid, &body, {static_cast<int>(shared_bytes), 1});
  }

  template <class Body>
  void run_teams(grid_size grid, const Body& body, block_needs needs) {
    launch(entry_point<Body>(), grid, &body, needs);
  }

  /// A device that has clusters may run code that was compiled for one that has none.
  template <class Body>
  static bool has_clusters() {
    return virtual_architecture_of(entry_point<Body>()) >= 90;
  }

  /// A template, so that only a file that asks has the kernel.
  template <class Asker>
  static int architecture_built_for() {
    return virtual_architecture_of(entry_point<idle_body<Asker>>());
  }

  template <class Body>
  static const void* entry_point() {
    // nvcc 12.4 cannot cast the template's name itself.
    void (*function)(Body, const unsigned*, read_ahead) = kernel<Body>;
    return reinterpret_cast<const void*>(function);
  }

 private:
  FANCY_OUT_OF_LINE static int virtual_architecture_of(const void* function) {
    cudaFuncAttributes attributes{};
    detail::check(::cudaFuncGetAttributes(&attributes, function), "reading a kernel's attributes");
    return attributes.ptxVersion;
  }
};

template <>
struct backend<gpu> : cuda_backend {
  using machine = gpu_machine;
};

}  // namespace fancy::detail

#endif
