// Calling an operation on elements: the library's own with NumPy's promotion, the caller's as it is.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>

namespace fancy::detail {

template <class Op>
concept is_ufunc = std::is_base_of_v<ufunc, Op>;

/// Operations whose updates can be combined with each other before they meet the target. The caller's own
/// cannot: it takes an old element and an update, which need not be interchangeable.
template <class Op>
inline constexpr bool is_associative =
    is_one_of<Op, plus, multiplies, smaller, larger, bit_and, bit_or, bit_xor>;

/// The value that changes nothing under such an operation.
FANCY_MAY_CALL_HOST
template <class Op, class T>
FANCY_HD T identity_of() {
  constexpr bool high = std::is_same_v<Op, smaller>;
  if constexpr (!is_one_of<Op, smaller, larger>) {
    return std::is_same_v<Op, multiplies> ? T{1}
           : std::is_same_v<Op, bit_and>  ? static_cast<T>(-1)
                                          : static_cast<T>(-T{0});
  } else if constexpr (std::is_same_v<T, bool>) {
    return high;
  } else if constexpr (integer<T>) {
    return high ? highest<T> : static_cast<T>(~highest<T>);
  } else if constexpr (complex_number<T>) {
    using part = typename T::value_type;
    const part parts[] = {identity_of<Op, part>(), identity_of<Op, part>()};
    return detail::bits_as<T>(parts);
  } else {
    return high ? INFINITY : -INFINITY;
  }
}

/// The ufunc `Op` on operands converted to `Common`. Half types compute in float and round each result.
template <class Op, class Common>
struct in_type : ufunc {
  Op op;  // Not [[no_unique_address]]: nvcc and g++ lay that out differently.

  template <class... Ts>
  FANCY_HD auto operator()(const Ts&... values) const {
    using computed = compute_type<Common>;
    const auto result = op(detail::convert<computed>(detail::convert<Common>(values))...);
    if constexpr (std::is_same_v<decltype(result), const computed>) {
      return detail::convert<Common>(result);
    } else {
      return result;
    }
  }
};

/// A function that takes many instructions, as the caller's own may.
template <class F>
inline constexpr bool costly =
    !is_ufunc<F> || std::is_same_v<F, divides> || requires { requires F::is_costly; };
template <class Op, class Common>
inline constexpr bool costly<in_type<Op, Common>> = costly<Op>;

/// An extended `__device__` lambda with no trailing return type hides that type from host code.
template <class F>
inline constexpr bool hides_return_type =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(F) &&
    !__nv_is_extended_device_lambda_with_preserved_return_type(F);
#else
    false;
#endif

template <class F, class... Ts>
constexpr auto result_of_call() {
  if constexpr (hides_return_type<F>) {
    using assumed = std::common_type_t<Ts...>;
#if defined(__CUDA_ARCH__)
    static_assert(std::is_same_v<std::remove_cvref_t<std::invoke_result_t<const F&, Ts...>>, assumed>,
                  "fancy: a __device__ lambda that does not return its arguments' type needs a trailing "
                  "return type, or __host__ __device__");
#endif
    return std::type_identity<assumed>{};
  } else if constexpr (std::is_invocable_v<const F&, Ts...>) {
    return std::type_identity<std::remove_cvref_t<std::invoke_result_t<const F&, Ts...>>>{};
  } else {
    static_assert(never<F>, "fancy: the function cannot be called with the operands' element types");
    return std::type_identity<int>{};
  }
}

template <class F, class... Ts>
using call_result = typename decltype(result_of_call<F, Ts...>())::type;

FANCY_MAY_CALL_HOST
template <class F, class... Ts>
FANCY_HD call_result<F, Ts...> call_on_host(const F& f, const Ts&... values) {
  return f(values...);
}

#if defined(__CUDA_ARCH__)
/// The name is the error message: nvcc prints it when `f` cannot run on the device. From a __host__
/// __device__ function such a call would be at most a warning, and the kernel would compile to nothing.
template <class F, class... Ts>
__device__ __forceinline__ call_result<F, Ts...> fancy_needs_a_device_function_for_device_data(
    const F& f, const Ts&... values) {
  return f(values...);
}
#endif

template <bool OnDevice, class F, class... Ts>
FANCY_HD call_result<F, Ts...> call(const F& f, const Ts&... values) {
#if defined(__CUDA_ARCH__)
  if constexpr (OnDevice) return detail::fancy_needs_a_device_function_for_device_data(f, values...);
#endif
  return detail::call_on_host(f, values...);
}

}  // namespace fancy::detail
