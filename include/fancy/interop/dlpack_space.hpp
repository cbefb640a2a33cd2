// What DLPack's import and export need from a memory space. dlpack_device.hpp has the device's.
#pragma once

#include <fancy/exec/executor.hpp>
#include <fancy/interop/dlpack_types.hpp>

namespace fancy::detail {

template <class Space>
struct dlpack_space {
  static_assert(never<Space>,
                "fancy: DLPack's device tensors need a file compiled by nvcc, or <fancy/jit.hpp>");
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

}  // namespace fancy::detail
