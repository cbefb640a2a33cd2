// Inside a PyTorch extension: tensors as views, and an executor that is in order with PyTorch's own work.
#pragma once

#include <ATen/core/Tensor.h>

#include <fancy/exec/executor.hpp>
#include <fancy/view/view.hpp>

namespace fancy {
namespace detail {

/// The type that PyTorch has for elements with the bytes of T.
template <class T>
constexpr c10::ScalarType torch_type() {
  if constexpr (half_float<T>) {
    return std::is_same_v<T, __half> ? c10::ScalarType::Half : c10::ScalarType::BFloat16;
  } else if constexpr (plain_complex<T>) {
    return c10::CppTypeToScalarType<c10::complex<typename T::value_type>>::value;
  } else if constexpr (integer<T>) {
    using bits = unsigned_of_size<sizeof(T)>;
    return c10::CppTypeToScalarType<
        std::conditional_t<std::is_signed_v<T>, std::make_signed_t<bits>, bits>>::value;
  } else {
    return c10::CppTypeToScalarType<T>::value;
  }
}

inline void check_tensor(const at::Tensor& tensor, c10::ScalarType type, int rank, c10::DeviceType place) {
  TORCH_CHECK_VALUE(tensor.defined(), "from_torch: the tensor is undefined");
  TORCH_CHECK_TYPE(tensor.scalar_type() == type, "from_torch: the tensor holds ", tensor.scalar_type(),
                   ", not ", type);
  TORCH_CHECK_VALUE(tensor.layout() == c10::kStrided && !tensor.is_nested(),
                    "from_torch: the tensor is sparse or nested, and has no strides");
  TORCH_CHECK_VALUE(tensor.dim() == rank, "from_torch: the tensor has shape ", tensor.sizes(), ", not rank ",
                    rank);
  TORCH_CHECK_VALUE(tensor.device().type() == place, "from_torch: the tensor is on ", tensor.device(),
                    ", not on ", place);
  TORCH_CHECK_VALUE(
      !tensor.is_conj() && !tensor.is_neg(),
      "from_torch: the tensor is lazily conjugated or negated; call resolve_conj() and resolve_neg()");
  if (place == c10::kCPU) return;
  const c10::Device current = c10::impl::getDeviceGuardImpl(place)->getDevice();
  TORCH_CHECK_VALUE(tensor.device() == current, "from_torch: the tensor is on ", tensor.device(), ", but ",
                    current, " is current; set a c10::DeviceGuard first");
}

}  // namespace detail

/// A view of a tensor, which must outlive it. With a const T, a copy-on-write tensor is not copied.
template <class T, int Rank, class Space = device>
view<T, Rank, Space> from_torch(const at::Tensor& tensor) {
  detail::check_tensor(tensor, detail::torch_type<std::remove_const_t<T>>(), Rank,
                       std::is_same_v<Space, device> ? c10::kCUDA : c10::kCPU);
  const shape<Rank> extents(tensor.sizes());
  const strides<Rank> steps(tensor.strides());
  if constexpr (std::is_const_v<T>) {
    return {static_cast<T*>(tensor.const_data_ptr()), extents, steps};
  } else {
    return {static_cast<T*>(tensor.mutable_data_ptr()), extents, steps};
  }
}

}  // namespace fancy
