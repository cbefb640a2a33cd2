// The machine of fx::jit: it finds or compiles a body's kernel, and launches it.
#pragma once

#include <fancy/exec/cuda_backend.hpp>
#include <fancy/exec/gpu.hpp>
#include <fancy/jit/body_fields.hpp>
#include <fancy/jit/family.hpp>

#if CUDART_VERSION < 12080
#error "fx::jit needs CUDA 12.8 or later, whose runtime can load a kernel"
#endif

namespace fancy::detail {

/// One error, however many kernels the statement has.
template <class Device>
void refuse_callers_code() {
  static_assert(never<Device>,
                "fancy: fx::jit cannot compile your own function, iterator or number type, or a prepared "
                "index; that needs a file compiled by nvcc");
}

/// `Device` launches, and has `load(binary)`. A test has one that needs no GPU.
template <class Device>
class compiling_machine : public Device {
 public:
  static constexpr bool compiles_late = true;

  using Device::Device;

  /// From now on it launches nothing. With a note it fills that in, and does not compile either.
  void rehearse(kernel_note* note) {
    is_rehearsal_ = true;
    note_ = note;
  }

  fault_sink faults() const { return is_rehearsal_ ? fault_sink{} : Device::faults(); }

  template <class Body>
  void run(grid_size grid, const Body& body, std::size_t shared_bytes = 0) {
    run_teams(grid, body, {static_cast<int>(shared_bytes), 1});
  }

  template <class Body>
  void run_teams(grid_size grid, const Body& body, block_needs needs) {
    if constexpr (!spelled<Body>::needs_nvcc) {
      run_listed(detail::family_of<Body>(), thread_fields().of(body), grid, &body, needs);
    } else {
#if defined(__CUDACC__)
      if (note_ != nullptr) note_->cache = "compiled by nvcc";
      if (!is_rehearsal_) this->launch(gpu_machine::entry_point<Body>(), grid, &body, needs);
#else
      detail::refuse_callers_code<Device>();
#endif
    }
  }

  template <class Body>
  static bool has_clusters() {
#if defined(__CUDACC__)
    if constexpr (spelled<Body>::needs_nvcc) return gpu_machine::has_clusters<Body>();
#endif
    return true;
  }

 private:
  FANCY_OUT_OF_LINE static body_fields& thread_fields() {
    // Emptied and not destroyed, since a statement may run later, in a static object's destructor.
    struct reused {
      union {
        body_fields fields;
      };
      reused() : fields() {}
      ~reused() { fields = {}; }
    };
    static thread_local reused own;
    return own.fields;
  }

  FANCY_OUT_OF_LINE void run_listed(kernel_family& family, const field_list& fields, grid_size grid,
                                    const void* body, block_needs needs) {
    const int architecture = Device::properties().compute_capability;
    if (note_ != nullptr) {
      *note_ = family.note_for(fields, architecture);
      return;
    }
    const void* kernel = family.kernel_for(fields, architecture, Device::load);
    if (!is_rehearsal_) this->launch(kernel, grid, body, needs);
  }

  bool is_rehearsal_ = false;
  kernel_note* note_ = nullptr;
};

struct loading_machine : cuda_machine {
  using cuda_machine::cuda_machine;

  /// The kernel belongs to no context, and is never unloaded, since a graph may hold it.
  FANCY_COLD static const void* load(const std::string& binary) {
    const relaxed_capture relaxed;
    cudaLibrary_t library = nullptr;
    cudaKernel_t kernel = nullptr;
    const char* doing = "loading a generated kernel";
    detail::check(cudaLibraryLoadData(&library, binary.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                  doing);
    detail::check(cudaLibraryGetKernel(&kernel, library, generated_kernel_name), doing);
    return kernel;
  }
};

template <>
struct backend<jit> : cuda_backend {
  using machine = compiling_machine<loading_machine>;
};

}  // namespace fancy::detail
