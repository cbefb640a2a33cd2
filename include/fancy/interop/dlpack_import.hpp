// DLPack tensors as views and arrays.
#pragma once

#include <fancy/interop/dlpack_space.hpp>
#include <fancy/interop/dynamic_view.hpp>

namespace fancy {
namespace detail {

/// CuPy 14.2 divides a negative stride in bytes as if it were unsigned. No true stride reaches 2^63 bytes,
/// so the sign can be put back.
inline int64_t with_its_sign(int64_t stride, int64_t element_bytes) {
  uint64_t bytes = 0;
  const bool lost_it =
      stride > 0 && !__builtin_mul_overflow(stride, element_bytes, &bytes) && static_cast<int64_t>(bytes) < 0;
  return lost_it ? static_cast<int64_t>(bytes) / element_bytes : stride;
}

inline dynamic_shape extents_of(const DLTensor& tensor) {
  if (tensor.ndim < 0) throw_shape_error("from_dlpack", "the tensor has the negative rank ", tensor.ndim);
  checked_rank("from_dlpack", static_cast<std::size_t>(tensor.ndim));
  if (tensor.ndim > 0 && tensor.shape == nullptr)
    throw_dlpack_error("from_dlpack", "the tensor has rank ", tensor.ndim, " but a null shape");
  dynamic_shape extents(tensor.shape, tensor.shape + tensor.ndim);
  for (const int64_t extent : extents)
    if (extent < 0)
      detail::throw_shape_error("from_dlpack", "shape ", detail::tuple_text(extents),
                                " has a negative extent");
  return extents;
}

/// Null for an empty tensor, whose pointer means nothing.
inline void* first_element(const DLTensor& tensor, const dynamic_shape& extents, std::size_t alignment) {
  for (const int64_t extent : extents)
    if (extent == 0) return nullptr;
  if (tensor.data == nullptr)
    detail::throw_dlpack_error("from_dlpack", "the tensor has shape ", detail::tuple_text(extents),
                               " but null data");
  void* first = static_cast<char*>(tensor.data) + tensor.byte_offset;
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  if (address % alignment != 0)
    detail::throw_dlpack_error("from_dlpack", "the tensor's data has an alignment of ",
                               address & (0 - address), ", but ", detail::name_of(tensor.dtype), " needs ",
                               alignment, " bytes");
  return first;
}

template <class T, class Space>
dynamic_view<T, Space> checked_view(const DLTensor& tensor) {
  if (!dlpack_space<Space>::reaches(tensor.device))
    detail::throw_dlpack_error("from_dlpack", "the tensor is in ", detail::name_of(tensor.device), ", but ",
                               dlpack_space<Space>::wanted());
  constexpr DLDataType wanted = dlpack_type<T>();
  const DLDataType& given = tensor.dtype;
  if (given.code != wanted.code || given.bits != wanted.bits || given.lanes != wanted.lanes)
    detail::throw_dlpack_error("from_dlpack", "the tensor holds ", detail::name_of(given), ", but ",
                               detail::name_of(wanted), " was asked for");
  const dynamic_shape extents = detail::extents_of(tensor);
  T* data = static_cast<T*>(detail::first_element(tensor, extents, alignof(T)));
  // Before version 1.2, null strides mean row-major.
  if (tensor.strides == nullptr) return {data, extents};
  std::vector<int64_t> steps(tensor.strides, tensor.strides + tensor.ndim);
  for (int64_t& step : steps) step = with_its_sign(step, sizeof(T));
  return {data, extents, steps};
}

template <int Rank, class T, class Space>
void require_rank(const dynamic_view<T, Space>& x) {
  if (x.rank() != Rank)
    detail::throw_shape_error("from_dlpack", "the tensor has rank ", x.rank(), " and shape ",
                              detail::tuple_text(x.shape()), ", but rank ", Rank, " was asked for");
}

template <managed_tensor Managed>
class lent_tensor final : public buffer {
 public:
  /// Owns the tensor even if it throws.
  static owner adopt(Managed* tensor) {
    if (tensor == nullptr) throw_dlpack_error("from_dlpack", "the tensor is a null pointer");
    try {
      return owner(new lent_tensor(tensor));
    } catch (...) {
      give_back(tensor);
      throw;
    }
  }

  ~lent_tensor() override { give_back(tensor_); }

 private:
  explicit lent_tensor(Managed* tensor) : tensor_(tensor) {}

  static void give_back(Managed* tensor) {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }

  Managed* tensor_;
};

/// The version comes first: under another major version, only the deleter may be touched.
inline void check_header(const DLManagedTensorVersioned& tensor, bool writes) {
  if (tensor.version.major != DLPACK_MAJOR_VERSION)
    throw_dlpack_error("from_dlpack", "the tensor has DLPack version ", tensor.version.major, ".",
                       tensor.version.minor, ", but only ", DLPACK_MAJOR_VERSION, ".x is understood");
  if (writes && (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
    detail::throw_dlpack_error("from_dlpack", "the tensor is read-only, but writable ",
                               detail::name_of(tensor.dl_tensor.dtype),
                               " was asked for; a const element type can read it");
}

inline void check_header(const DLManagedTensor& /*tensor*/, bool /*writes*/) {}

/// `check` sees the view before any stream does, so a refused tensor goes back at once.
template <class T, class Space, class Executor, class Managed, class Check>
dynamic_view<T, Space> import_tensor(const Executor& exec, Managed* tensor, const Check& check) {
  require_executor_for<Executor, Space>();
  const owner lender = lent_tensor<Managed>::adopt(tensor);
  detail::check_header(*tensor, !std::is_const_v<T>);
  const auto x = detail::checked_view<T, Space>(tensor->dl_tensor);
  check(x);
  owners<1> memory;
  memory.each[0] = dlpack_space<Space>::borrow(exec.plain(), lender);
  return access::make<dynamic_view<T, Space>>(
      access::make<subarray<T, max_rank, Space>>(access::elements(x), memory), x.rank());
}

}  // namespace detail

/// Takes over `tensor`, even if it throws. The deleter is called once, after the last handle and expression
/// has gone and their statements have finished. Device data must be ready in the order of `exec`'s stream.
template <class T, int Rank, class Space, detail::executor Executor, detail::managed_tensor Managed>
subarray<T, Rank, Space> from_dlpack(const Executor& exec, Managed* tensor) {
  return detail::import_tensor<T, Space>(exec, tensor, detail::require_rank<Rank, T, Space>)
      .template with_rank<Rank>();
}

template <class T, int Rank, class Space, detail::managed_tensor Managed>
subarray<T, Rank, Space> from_dlpack(Managed* tensor) {
  return fancy::from_dlpack<T, Rank, Space>(detail::default_executor<Space>(), tensor);
}

/// The same, at whatever rank the tensor has.
template <class T, class Space, detail::executor Executor, detail::managed_tensor Managed>
dynamic_view<T, Space> from_dlpack(const Executor& exec, Managed* tensor) {
  return detail::import_tensor<T, Space>(exec, tensor, [](const auto& /*any_rank*/) {});
}

template <class T, class Space, detail::managed_tensor Managed>
dynamic_view<T, Space> from_dlpack(Managed* tensor) {
  return fancy::from_dlpack<T, Space>(detail::default_executor<Space>(), tensor);
}

/// A view that owns nothing. A plain DLTensor cannot say that it is read-only.
template <class T, int Rank, class Space>
view<T, Rank, Space> from_dlpack(const DLTensor& tensor) {
  const auto x = detail::checked_view<T, Space>(tensor);
  detail::require_rank<Rank>(x);
  return x.template with_rank<Rank>();
}

template <class T, class Space>
dynamic_view<T, Space> from_dlpack(const DLTensor& tensor) {
  return detail::checked_view<T, Space>(tensor);
}

}  // namespace fancy
