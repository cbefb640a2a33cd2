// Getting results out of expressions: arrays, transfers and single values.
#pragma once

#include <fancy/op/assign.hpp>

namespace fancy {
namespace detail {

template <class Array, class Executor, class E>
Array evaluate_as(const Executor& exec, const E& source) {
  static_assert(E::rank == Array::rank, "fancy: the array's rank differs from the expression's");
  if constexpr (requires { requires E::recipe_type::gives_new_array; } &&
                std::is_same_v<value_of<E>, typename Array::value_type>) {
    require_executor_for<Executor, typename Array::space, typename E::space>();
    return published(exec, Array(settle(exec, source)));
  } else {
    const auto e = lower(settle(exec, source));
    const Array result(exec.plain(), e.shape());
    assign(exec.plain(), result, e);
    return published(exec, result);
  }
}

template <class E, class Space>
using array_for = array<typename E::value_type, E::rank, Space>;

template <class T, int Rank, class Space>
std::size_t bytes_of(const view<T, Rank, Space>& x) {
  return static_cast<std::size_t>(x.size()) * sizeof(T);
}

}  // namespace detail

/// Evaluates into a new row-major array, in the executor's space.
template <detail::executor Executor, detail::operand E>
auto eval(const Executor& exec, const E& source) {
  return detail::evaluate_as<detail::array_for<E, typename Executor::space>>(exec, source);
}

template <detail::operand E>
auto eval(const E& source) {
  return eval(detail::executor_of<E>(), source);
}

/// Evaluates into a new host array. It waits for the result, and reports the stream's bad indices.
template <detail::executor Executor, detail::operand E>
auto to_host(const Executor& exec, const E& source) {
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    return eval(exec, source);
  } else {
    const auto download = [&](const auto& dense) {
      const detail::array_for<E, host> result(dense.shape());
      using backend = detail::backend_of<Executor>;
      if (exec.plain().settings.dry_run == nullptr)
        detail::submit(exec, "to_host", dense.shape(), detail::access::arrays(detail::lower(dense)), [&] {
          backend::copy_to_host(exec.plain(), result.data(), dense.data(), detail::bytes_of(result));
        });
      return result;
    };
    if constexpr (requires { detail::is_row_major(source); }) {
      detail::require_executor_for<Executor, typename E::space>();
      if (detail::is_row_major(source)) return download(source);
    }
    return download(eval(exec, source));
  }
}

template <detail::operand E>
auto to_host(const E& source) {
  return to_host(detail::executor_of<E>(), source);
}

/// Evaluates into a new device array. Host data has been read when this returns.
template <detail::executor Executor, detail::operand E>
auto to_device(const Executor& exec, const E& source) {
  detail::require_executor_for<Executor, device>();
  if constexpr (std::is_same_v<typename E::space, host>) {
    const auto dense = eval(source);
    const detail::array_for<E, device> result(exec.plain(), dense.shape());
    using backend = detail::backend_of<Executor>;
    if (exec.plain().settings.dry_run == nullptr)
      backend::copy_to_device(exec.plain(), result.data(), detail::access::arrays(dense).each[0],
                              detail::bytes_of(result));
    return detail::published(exec, result);
  } else {
    return eval(exec, source);
  }
}

template <detail::operand E>
auto to_device(const E& source) {
  return to_device(detail::default_executor<device>(), source);
}

/// The value of an expression of one element. It waits, as to_host does.
template <detail::executor Executor, detail::operand E>
typename E::value_type item(const Executor& exec, const E& source) {
  const auto settled = detail::settle(exec, source);
  if (settled.size() != 1)
    detail::throw_shape_error("item", "shape ", settled.shape(), " does not hold exactly one element");
  const auto result = to_host(exec, settled);
  return exec.plain().settings.dry_run == nullptr ? *result.data() : detail::zero<typename E::value_type>();
}

template <detail::operand E>
typename E::value_type item(const E& source) {
  return item(detail::executor_of<E>(), source);
}

/// The same expression, non-owning and trivially copyable, to pass to a kernel.
template <detail::operand E>
auto borrow(const E& source) {
  static_assert(!detail::is_deferred<E>,
                "fancy: a reduction or x(mask) needs fx::eval before [], begin() or fx::borrow");
  if constexpr (requires { source.strides(); }) {
    return view<typename E::element_type, E::rank, typename E::space>(source);
  } else {
    return detail::make_expression(detail::access::term(detail::lower(source)), detail::owners<0>{});
  }
}

}  // namespace fancy
