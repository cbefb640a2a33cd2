// The functions that stand on CUB. They are declared here, in the core, so that a call without the header
// that implements it gets a message naming that header.
#pragma once

#include <fancy/op/evaluate.hpp>
#include <fancy/op/reshape.hpp>

namespace fancy {
namespace detail {

template <class Unused>
struct reductions;
template <class Unused>
struct sorting;
template <class Unused>
struct preparing;

template <class E>
constexpr bool has_reductions() {
  static_assert(is_defined<reductions<E>>, "fancy: reductions need #include <fancy/reduce.hpp>");
  return is_defined<reductions<E>>;
}

template <class E>
constexpr bool has_sorting() {
  static_assert(is_defined<sorting<E>>, "fancy: sort, argsort and cumsum need #include <fancy/sort.hpp>");
  return is_defined<sorting<E>>;
}

}  // namespace detail

// Over the axes given, or all. The result is lazy; given an executor, it is evaluated into an array.
#define FANCY_DEFINE_REDUCTION(name)                                                                        \
  template <detail::operand E, detail::integer... Axes>                                                     \
  auto name(const E& source, Axes... axes) {                                                                \
    if constexpr (detail::has_reductions<E>()) {                                                            \
      using table = detail::reductions<E>;                                                                  \
      return table::make(+#name, source, typename table::template name<typename E::value_type>{}, axes...); \
    } else {                                                                                                \
      return source;                                                                                        \
    }                                                                                                       \
  }                                                                                                         \
  template <detail::executor Executor, detail::operand E, detail::integer... Axes>                          \
  auto name(const Executor& exec, const E& source, Axes... axes) {                                          \
    return fancy::eval(exec, fancy::name(source, axes...));                                                 \
  }

FANCY_DEFINE_REDUCTION(sum)
FANCY_DEFINE_REDUCTION(prod)
FANCY_DEFINE_REDUCTION(mean)
FANCY_DEFINE_REDUCTION(min)
FANCY_DEFINE_REDUCTION(max)
FANCY_DEFINE_REDUCTION(argmin)
FANCY_DEFINE_REDUCTION(argmax)
FANCY_DEFINE_REDUCTION(any)
FANCY_DEFINE_REDUCTION(all)
FANCY_DEFINE_REDUCTION(count_nonzero)

#undef FANCY_DEFINE_REDUCTION

/// `op` must be associative and commutative. `initial` enters each result once, and a built-in scalar is
/// weak.
template <detail::operand E, class Op, class Initial, detail::integer... Axes>
auto reduce(const E& source, const Op& op, const Initial& initial, Axes... axes) {
  if constexpr (detail::has_reductions<E>()) {
    using table = detail::reductions<E>;
    using T = detail::common_element<E, Initial>;
    return table::make(+"reduce", source,
                       typename table::template reduce<Op, T>{op, detail::scalar_as<T>(initial)}, axes...);
  } else {
    return source;
  }
}

template <detail::executor Executor, detail::operand E, class Op, class Initial, detail::integer... Axes>
auto reduce(const Executor& exec, const E& source, const Op& op, const Initial& initial, Axes... axes) {
  return fancy::eval(exec, fancy::reduce(source, op, initial, axes...));
}

// Along an axis, into a new array. Sorts are stable, with NaN last.
#define FANCY_DEFINE_ALONG_AXIS(name, default_operand)                                   \
  template <detail::executor Executor, detail::operand E>                                \
  auto name(const Executor& exec, const E& source, detail::exact_int64 axis) {           \
    detail::require_executor_for<Executor, typename E::space>();                         \
    if constexpr (detail::has_sorting<E>()) {                                            \
      return detail::sorting<E>::name(exec, detail::lower(detail::settle(exec, source)), \
                                      detail::checked_axis(#name, axis, E::rank));       \
    } else {                                                                             \
      return source;                                                                     \
    }                                                                                    \
  }                                                                                      \
  template <detail::executor Executor, detail::operand E>                                \
  auto name(const Executor& exec, const E& source) {                                     \
    return fancy::name(exec, default_operand, -1);                                       \
  }                                                                                      \
  template <detail::operand E, detail::integer... Axis>                                  \
  auto name(const E& source, Axis... axis) {                                             \
    return fancy::name(detail::executor_of<E>(), source, axis...);                       \
  }

// With no axis, as in NumPy, sorts go along the last one and cumsum through all elements.
FANCY_DEFINE_ALONG_AXIS(sort, source)
FANCY_DEFINE_ALONG_AXIS(argsort, source)
FANCY_DEFINE_ALONG_AXIS(cumsum, fancy::ravel(source))

#undef FANCY_DEFINE_ALONG_AXIS

/// Sorts an index for an axis of `extent` elements, once. As the only index of a target, the result makes
/// the `*_at` functions deterministic and free of atomics. It is a copy, and preparing waits for it.
template <detail::executor Executor, class Index>
auto prepare(const Executor& exec, const Index& index, detail::exact_int64 extent) {
  static_assert(detail::is_defined<detail::preparing<Index>>,
                "fancy: prepare needs #include <fancy/prepare.hpp>");
  if constexpr (detail::is_defined<detail::preparing<Index>>) {
    return detail::preparing<Index>::run(exec.plain(), detail::settle(exec, detail::qualified(index)),
                                         extent);
  } else {
    return index;
  }
}

template <class Index>
auto prepare(const Index& index, detail::exact_int64 extent) {
  return fancy::prepare(detail::executor_of<decltype(detail::qualified(index).index)>(), index, extent);
}

}  // namespace fancy
