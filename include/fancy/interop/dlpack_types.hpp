// DLPack's names for element types and devices, and the error for a tensor that does not match.
#pragma once

#include <dlpack/dlpack.h>

#include <fancy/base/element.hpp>
#include <fancy/host/error.hpp>

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "fancy: <fancy/dlpack.hpp> needs version 1.x of <dlpack/dlpack.h>"
#endif

struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

namespace fancy {

/// A DLPack tensor whose type, device, alignment, version or access does not fit. Ranks and extents that do
/// not fit are shape errors.
class dlpack_error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

namespace detail {

template <class Managed>
concept managed_tensor = is_one_of<Managed, DLManagedTensorVersioned, DLManagedTensor>;

template <class... Pieces>
[[noreturn]] FANCY_COLD void throw_dlpack_error(const char* operation, Pieces... pieces) {
  throw dlpack_error(detail::text(operation, ": ", pieces...));
}

template <class T>
constexpr DLDataTypeCode dlpack_code() {
  if constexpr (std::is_same_v<T, bool>) {
    return kDLBool;
  } else if constexpr (integer<T>) {
    return std::is_signed_v<T> ? kDLInt : kDLUInt;
  } else if constexpr (is_one_of<T, __half, float, double>) {
    return kDLFloat;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return kDLBfloat;
  } else if constexpr (complex_number<T> && sizeof(T) <= 2 * sizeof(double)) {
    return kDLComplex;
#if DLPACK_MINOR_VERSION >= 1
  } else if constexpr (std::is_same_v<T, __nv_fp8_e4m3>) {
    return kDLFloat8_e4m3fn;
  } else if constexpr (std::is_same_v<T, __nv_fp8_e5m2>) {
    return kDLFloat8_e5m2;
#endif
  } else {
    static_assert(never<T>, "fancy: DLPack has no code for this element type");
    return kDLOpaqueHandle;
  }
}

template <class T>
constexpr DLDataType dlpack_type() {
  return {static_cast<std::uint8_t>(dlpack_code<std::remove_const_t<T>>()), 8 * sizeof(T), 1};
}

inline std::string name_of(const DLDataType& type) {
  const std::string lanes = type.lanes == 1 ? "" : text(" in vectors of ", type.lanes, " lanes");
  switch (type.code) {
    case kDLInt:
      return detail::text("int", type.bits, lanes);
    case kDLUInt:
      return detail::text("uint", type.bits, lanes);
    case kDLFloat:
      return detail::text("float", type.bits, lanes);
    case kDLBfloat:
      return detail::text("bfloat", type.bits, lanes);
    case kDLComplex:
      return detail::text("complex", type.bits, lanes);
    case kDLBool:
      return detail::text("bool", type.bits, lanes);
#if DLPACK_MINOR_VERSION >= 1
    case kDLFloat8_e4m3fn:
      return detail::text("float", type.bits, "_e4m3fn", lanes);
    case kDLFloat8_e5m2:
      return detail::text("float", type.bits, "_e5m2", lanes);
#endif
    default:
      return detail::text("type code ", type.code, " of ", type.bits, " bits", lanes);
  }
}

inline std::string name_of(const DLDevice& place) {
  switch (place.device_type) {
    case kDLCPU:
      return "host memory";
    case kDLCUDA:
      return text("the memory of CUDA device ", place.device_id);
    case kDLCUDAHost:
      return "pinned host memory";
    case kDLCUDAManaged:
      return "CUDA managed memory";
    default:
      return text("the memory of device type ", static_cast<int>(place.device_type));
  }
}

}  // namespace detail
}  // namespace fancy
