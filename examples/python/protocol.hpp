// Python's side of DLPack: __dlpack__, its capsules, and its numbers for streams.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <fancy/dlpack.hpp>
#include <utility>

namespace protocol {

namespace fx = fancy;
namespace nb = nanobind;

/// A capsule's name says what it holds, and whether a consumer has taken that over.
template <class Managed>
struct capsule_names {
  static constexpr bool versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;
  static constexpr const char* fresh = versioned ? "dltensor_versioned" : "dltensor";
  static constexpr const char* used = versioned ? "used_dltensor_versioned" : "used_dltensor";
};

/// Null if the capsule holds something else.
template <class Managed>
Managed* peek(PyObject* capsule) {
  const char* name = capsule_names<Managed>::fresh;
  return PyCapsule_IsValid(capsule, name) != 0 ? static_cast<Managed*>(PyCapsule_GetPointer(capsule, name))
                                               : nullptr;
}

template <class Managed>
Managed* take(nb::handle capsule) {
  auto* tensor = peek<Managed>(capsule.ptr());
  if (tensor != nullptr) PyCapsule_SetName(capsule.ptr(), capsule_names<Managed>::used);
  return tensor;
}

template <class Managed>
nb::object capsule_of(Managed* tensor) {
  PyObject* capsule = PyCapsule_New(tensor, capsule_names<Managed>::fresh, [](PyObject* self) {
    if (auto* untaken = peek<Managed>(self)) untaken->deleter(untaken);
  });
  if (capsule == nullptr) {
    tensor->deleter(tensor);
    throw nb::python_error();
  }
  return nb::steal(capsule);
}

/// The protocol calls the default stream 1, where CUDA, PyTorch and CuPy say 0. Any other is its handle.
inline fx::gpu executor_on(std::intptr_t stream) {
  if (stream < 0) throw nb::value_error("a stream's handle cannot be negative");
  return fx::gpu{stream == 1 ? nullptr : reinterpret_cast<CUstream_st*>(stream)};
}

inline nb::object stream_number(const fx::gpu& exec) {
  return nb::int_(exec.stream == nullptr ? 1 : reinterpret_cast<std::intptr_t>(exec.stream));
}

inline nb::object stream_number(const fx::cpu& /*exec*/) { return nb::none(); }

inline bool is_on_gpu(nb::handle array) {
  if (!nb::hasattr(array, "__dlpack_device__"))
    throw nb::type_error("expected an array with __dlpack__ and __dlpack_device__");
  const auto type = nb::cast<int>(array.attr("__dlpack_device__")()[0]);
  return type == kDLCUDA || type == kDLCUDAManaged;
}

/// Asks for the array on the executor's stream, which the producer makes wait for the array's elements.
template <class Executor>
nb::object ask_for_capsule(const Executor& exec, nb::handle array) {
  // An array in the wrong space would refuse the stream; from_dlpack's refusal says more.
  const nb::object stream = is_on_gpu(array) ? stream_number(exec) : nb::none();
  try {
    return array.attr("__dlpack__")(
        nb::arg("stream") = stream,
        nb::arg("max_version") = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return array.attr("__dlpack__")(nb::arg("stream") = stream);  // a producer from before DLPack 1.0
}

template <class T, int Rank, class Executor, class Space = typename Executor::space>
fx::subarray<T, Rank, Space> from_python(const Executor& exec, nb::handle array) {
  const nb::object capsule = ask_for_capsule(exec, array);
  if (auto* tensor = take<DLManagedTensorVersioned>(capsule))
    return fx::from_dlpack<T, Rank, Space>(exec, tensor);
  if (auto* tensor = take<DLManagedTensor>(capsule)) return fx::from_dlpack<T, Rank, Space>(exec, tensor);
  throw nb::type_error("__dlpack__ did not return an unused DLPack capsule");
}

/// An array for the from_dlpack of NumPy, PyTorch or CuPy.
template <class Executor>
class result {
 public:
  using array = fx::dynamic_view<float, typename Executor::space>;

  result(const Executor& exec, array elements) : exec_(exec), elements_(std::move(elements)) {
    // Found now, since another device may be current when a consumer asks.
    DLManagedTensorVersioned* tensor = fx::to_dlpack(exec_, elements_);
    place_ = tensor->dl_tensor.device;
    tensor->deleter(tensor);
  }

  static void bind(nb::module_& python, const char* name) {
    nb::class_<result>(python, name)
        .def("__dlpack_device__", &result::device)
        .def("__dlpack__", &result::capsule, nb::kw_only(), nb::arg("stream") = nb::none(),
             nb::arg("max_version") = nb::none(), nb::arg("dl_device") = nb::none(),
             nb::arg("copy") = nb::none());
  }

 private:
  nb::tuple device() const { return nb::make_tuple(static_cast<int>(place_.device_type), place_.device_id); }

  nb::object capsule(nb::handle stream, nb::handle max_version, nb::handle dl_device, nb::handle copy) const {
    if (!dl_device.is_none() && !dl_device.equal(device()))
      throw nb::buffer_error("the result cannot be exported to another device");
    if (!copy.is_none() && nb::cast<bool>(copy)) throw nb::buffer_error("the result is never copied");
    if (max_version.is_none() || nb::cast<int>(max_version[0]) < 1)
      return capsule_of(fx::to_dlpack<DLManagedTensor>(consumer(stream), elements_));
    return capsule_of(fx::to_dlpack(consumer(stream), elements_));
  }

  /// None is the default stream. -1 asks for no ordering, which is what the array's own stream needs.
  Executor consumer(nb::handle stream) const {
    if constexpr (std::is_same_v<Executor, fx::gpu>) {
      const auto number = stream.is_none() ? 1 : nb::cast<std::intptr_t>(stream);
      if (number != -1) return executor_on(number);
    }
    return exec_;
  }

  Executor exec_;
  array elements_;
  DLDevice place_{};
};

}  // namespace protocol
