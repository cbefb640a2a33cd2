// Views and arrays as DLPack tensors.
#pragma once

#include <fancy/interop/dlpack_space.hpp>
#include <fancy/interop/dynamic_view.hpp>

namespace fancy {
namespace detail {

/// A managed tensor with everything that it points to. Its deleter deletes all of it.
template <managed_tensor Managed, class Space>
class exported_tensor {
 public:
  template <class T>
  exported_tensor(const held_default<Space>& exec, const dynamic_view<T, Space>& x)
      : extents_(x.shape()), steps_(x.strides()), consumer_(exec, access::arrays(x).each[0]) {
    // A consumer that compares strides would take a new axis, of stride 0, for a broadcast.
    for (int d = x.rank() - 1; d >= 0; --d)
      if (extents_[d] == 1 && steps_[d] == 0)
        steps_[d] = d + 1 < x.rank() ? steps_[d + 1] * extents_[d + 1] : 1;
    DLTensor& tensor = managed_.dl_tensor;
    // The pointer is the first element's, as the frameworks have it: some consumers ignore a byte offset.
    tensor.data = x.size() == 0 ? nullptr : const_cast<std::remove_const_t<T>*>(x.data());
    tensor.device = dlpack_space<Space>::here();
    tensor.ndim = x.rank();
    tensor.dtype = dlpack_type<T>();
    tensor.shape = extents_.data();
    tensor.strides = steps_.data();
    managed_.manager_ctx = this;
    managed_.deleter = [](Managed* self) { delete static_cast<exported_tensor*>(self->manager_ctx); };
    if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
      managed_.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
      managed_.flags = std::is_const_v<T> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
    } else {
      static_assert(!std::is_const_v<T>,
                    "fancy: a DLManagedTensor cannot say that it is read-only; export const elements as a "
                    "DLManagedTensorVersioned");
    }
  }
  exported_tensor(const exported_tensor&) = delete;
  exported_tensor& operator=(const exported_tensor&) = delete;
  ~exported_tensor() = default;

  Managed* managed() { return &managed_; }

 private:
  Managed managed_{};
  dynamic_shape extents_;
  std::vector<int64_t> steps_;
  typename dlpack_space<Space>::consumer consumer_;
};

}  // namespace detail

/// A tensor of the same elements, whose deleter the caller must call once. Until then it keeps an array
/// alive; of a view it owns nothing. `exec` has the consumer's stream.
template <detail::managed_tensor Managed = DLManagedTensorVersioned, detail::executor Executor, class X>
[[nodiscard]] Managed* to_dlpack(const Executor& exec, const X& x) {
  if constexpr (requires { x.strides(); }) {
    using space = typename X::space;
    using memory = detail::dlpack_space<space>;
    detail::require_executor_for<Executor, space>();
    if (const DLDevice place = memory::place_of(x.size() == 0 ? nullptr : x.data()); !memory::reaches(place))
      detail::throw_dlpack_error("to_dlpack", "the elements are in ", detail::name_of(place), ", but ",
                                 memory::wanted());
    using elements = dynamic_view<typename X::element_type, space>;
    return (new detail::exported_tensor<Managed, space>(exec.plain(), elements(x)))->managed();
  } else {
    static_assert(detail::never<X>, "fancy: to_dlpack takes a view or an array; fx::eval makes one");
    return nullptr;
  }
}

template <detail::managed_tensor Managed = DLManagedTensorVersioned, class X>
[[nodiscard]] Managed* to_dlpack(const X& x) {
  return fancy::to_dlpack<Managed>(detail::default_executor<typename X::space>(), x);
}

}  // namespace fancy
