// Getting results out of expressions: arrays, transfers and single values.
#pragma once

#include <fancy/op/assign.hpp>
#include <fancy/view/keeping.hpp>

namespace fancy {
namespace detail {

template <class Array, class Executor, class E>
Array evaluate_as(const Executor& exec, const E& source) {
  scheduler work(exec.plain());
  const auto allocate = [&](const auto& extents) { return Array(work.exec, extents); };
  const auto finish = [&](const Array& result) {
    work.submit();
    return detail::published(exec, result);
  };
  if constexpr (fills_an_array<E> && std::is_same_v<value_of<E>, typename Array::value_type>) {
    require_executor_for<Executor, typename Array::space, typename E::space>();
    return finish(access::recipe(source).evaluate(work, allocate));
  } else {
    const auto& e = detail::settle<driven<E> ? purpose::producing : purpose::fusing>(work, source);
    const Array result = allocate(e.shape());
    detail::add_assignment(work, "assign", result, e);
    return finish(result);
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
  return fancy::eval(detail::executor_of<E>(), source);
}

namespace detail {

/// Ends a schedule with the steps that bring a settled operand into a new host array.
template <class Executor, class E>
array_for<E, host> submit_to_host(scheduler<Executor>& work, const E& source) {
  require_executor_for<Executor, typename E::space>();
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    const array_for<E, host> result(work.exec, source.shape());
    detail::add_assignment(work, "assign", result, source);
    work.submit();
    return result;
  } else {
    const auto copy = [&](const auto& dense) {
      const array_for<E, host> result(dense.shape());
      const auto elements = detail::lower(dense);
      work.begin_operation("to_host", dense.shape(), access::arrays(elements));
      work.hold(detail::at_own_full_rank(elements));
      work.add_read(result.data(), dense.data(), detail::bytes_of(result));
      work.submit();
      return result;
    };
    if constexpr (requires { detail::is_row_major(source); }) {
      if (detail::is_row_major(source)) return copy(source);
    }
    const auto dense = detail::scratch_view<typename E::value_type>(work, source.shape());
    detail::add_assignment(work, "assign", dense, source);
    return copy(dense);
  }
}

template <class Executor, class E>
array_for<E, host> evaluate_to_host(const Executor& exec, const E& source) {
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    return fancy::eval(exec, source);
  } else {
    scheduler work(exec.plain());
    return detail::submit_to_host(work, detail::settle(work, source));
  }
}

/// `read()` gives a host array. Code that fx::explain calls, and that does not use its executor, may act on
/// those values. So the read is explained and then also done, or gives zeros if its data is only planned too.
template <class Executor, class Read>
auto read_even_if_explained(const Executor& exec, const Read& read) {
  auto result = read();
  if (exec.plain().settings.explaining != nullptr || thread_explainer() == nullptr) return result;
  const explaining_scope suspended(nullptr);
  try {
    result = read();
  } catch (const missing_memory&) {
    result = decltype(result)(result.shape());
    __builtin_memset(static_cast<void*>(result.data()), 0, detail::bytes_of(result));
  }
  return result;
}

}  // namespace detail

/// Evaluates into a new host array. It waits for the result, and reports the stream's bad indices.
template <detail::executor Executor, detail::operand E>
auto to_host(const Executor& exec, const E& source) {
  return detail::read_even_if_explained(exec, [&] { return detail::evaluate_to_host(exec, source); });
}

template <detail::operand E>
auto to_host(const E& source) {
  return fancy::to_host(detail::executor_of<E>(), source);
}

/// Evaluates into a new device array. Host data has been read when this returns.
template <detail::executor Executor, detail::operand E>
auto to_device(const Executor& exec, const E& source) {
  detail::require_executor_for<Executor, device>();
  if constexpr (std::is_same_v<typename E::space, host>) {
    const auto dense = fancy::eval(source);
    const detail::array_for<E, device> result(exec.plain(), dense.shape());
    detail::scheduler work(exec.plain());
    work.add({.purpose = "to_device", .method = "copy", .kind = detail::step_kind::copy},
             [&](const auto& now) {
               detail::backend_of<Executor>::copy_to_device(
                   now.exec, result.data(), detail::access::arrays(dense).each[0], detail::bytes_of(result));
             });
    work.submit();
    return detail::published(exec, result);
  } else {
    return fancy::eval(exec, source);
  }
}

template <detail::operand E>
auto to_device(const E& source) {
  return fancy::to_device(detail::default_executor<device>(), source);
}

/// The value of an expression of one element. It waits, as to_host does.
template <detail::executor Executor, detail::operand E>
typename E::value_type item(const Executor& exec, const E& source) {
  const auto result = detail::read_even_if_explained(exec, [&] {
    detail::scheduler work(exec.plain());
    const auto& settled = detail::settle(work, source);
    if (settled.size() != 1)
      detail::throw_shape_error("item", "shape ", settled.shape(), " does not hold exactly one element");
    return detail::submit_to_host(work, settled);
  });
  return exec.plain().settings.explaining == nullptr ? *result.data()
                                                     : detail::zero<typename E::value_type>();
}

template <detail::operand E>
typename E::value_type item(const E& source) {
  return fancy::item(detail::executor_of<E>(), source);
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

/// A temporary array would be gone at the end of the line, so its view keeps it alive on the host.
template <class T, int Rank, class Space>
auto borrow(array<T, Rank, Space>&& temporary) {
  return detail::keeping<view<T, Rank, Space>>(temporary, detail::access::arrays(temporary).each[0]);
}

}  // namespace fancy
