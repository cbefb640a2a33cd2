// The functions that need headers of their own. They are declared here, in the core, so that a call without
// its header gets a message that names it.
#pragma once

#include <fancy/op/evaluate.hpp>
#include <fancy/op/reduction_axes.hpp>
#include <fancy/op/reshape.hpp>

namespace fancy {

enum class sort_order : std::uint8_t { ascending, descending };
inline constexpr sort_order ascending = sort_order::ascending;
inline constexpr sort_order descending = sort_order::descending;

namespace detail {

template <class T>
concept sort_argument = integer<T> || is_one_of<T, axis, sort_order> || grouping<T>;

// Each header has the specialisation for every operand. The members here only keep further errors away.

enum class reduction_kind : std::uint8_t {
  sum,
  prod,
  mean,
  min,
  max,
  argmin,
  argmax,
  any,
  all,
  count_nonzero
};
enum class ordering_kind : std::uint8_t { sort, argsort, cumsum };

template <class E>
struct reductions {
  static_assert(never<E>, "fancy: reductions need #include <fancy/reduce.hpp>");
  template <reduction_kind Kind>
  static E named(const auto&...);
  static E folded(const auto&...);
};

template <class E>
struct sorting {
  static_assert(never<E>, "fancy: sort, argsort and cumsum need #include <fancy/sort.hpp>");
  template <ordering_kind Kind>
  static E along(const auto&...);
  template <ordering_kind Kind>
  static E within(const auto&...);
};

template <class Executor>
struct preparing {
  static_assert(never<Executor>, "fancy: prepare needs #include <fancy/prepare.hpp>");
  static auto run(const auto& /*exec*/, const auto& index, int64_t /*extent*/) { return index; }
};

template <reduction_kind Kind, class E, class Axes>
auto reduce_over(const char* operation, const E& source, const Axes& axes) {
  return reductions<E>::template named<Kind>(operation, source, axes);
}

}  // namespace detail

// Over the axes given, or all. The result is lazy; given an executor, it is evaluated into an array.
#define FANCY_DEFINE_REDUCTION(name)                                             \
  template <detail::operand E, detail::reduction_argument... Arguments>          \
  auto name(const E& source, Arguments... arguments) {                           \
    return detail::reductions<E>::template named<detail::reduction_kind::name>(  \
        +#name, source, detail::reduced_axes_of<E::rank>(+#name, arguments...)); \
  }                                                                              \
  FANCY_DEFINE_REDUCTION_SPELLINGS(name)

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
template <detail::operand E, class Op, class Initial, detail::reduction_argument... Arguments>
auto reduce(const E& source, const Op& op, const Initial& initial, Arguments... arguments) {
  return detail::reductions<E>::folded(source, op,
                                       detail::scalar_as<detail::common_element<E, Initial>>(initial),
                                       detail::reduced_axes_of<E::rank>("reduce", arguments...));
}

template <detail::operand E, class Op, class Initial, detail::integer I, std::size_t Count,
          detail::reduction_argument... Arguments>
auto reduce(const E& source, const Op& op, const Initial& initial, const I (&axes)[Count],
            Arguments... arguments) {
  return fancy::reduce(source, op, initial, detail::as_shape(axes), arguments...);
}

template <detail::executor Executor, detail::operand E, class Op, class Initial,
          detail::reduction_argument... Arguments>
auto reduce(const Executor& exec, const E& source, const Op& op, const Initial& initial,
            Arguments... arguments) {
  return fancy::eval(exec, fancy::reduce(source, op, initial, arguments...));
}

template <detail::executor Executor, detail::operand E, class Op, class Initial, detail::integer I,
          std::size_t Count, detail::reduction_argument... Arguments>
auto reduce(const Executor& exec, const E& source, const Op& op, const Initial& initial,
            const I (&axes)[Count], Arguments... arguments) {
  return fancy::reduce(exec, source, op, initial, detail::as_shape(axes), arguments...);
}

// Along an axis, the last if none is given, or within each segment; into a new array. Stable, with NaN
// largest.
#define FANCY_DEFINE_SORT(name)                                                                             \
  template <detail::executor Executor, detail::operand E>                                                   \
  auto name(const Executor& exec, const E& source, detail::one_axis axis, sort_order order = ascending) {   \
    detail::require_executor_for<Executor, typename E::space>();                                            \
    return detail::sorting<E>::template along<detail::ordering_kind::name>(                                 \
        exec, source, detail::checked_axis(#name, axis, E::rank), order);                                   \
  }                                                                                                         \
  template <detail::executor Executor, detail::operand E>                                                   \
  auto name(const Executor& exec, const E& source, sort_order order = ascending) {                          \
    return fancy::name(exec, source, -1, order);                                                            \
  }                                                                                                         \
  template <detail::executor Executor, detail::operand E, detail::grouping Groups>                          \
  auto name(const Executor& exec, const E& source, const Groups& rows, sort_order order = ascending) {      \
    detail::require_executor_for<Executor, typename E::space, typename detail::item_space<Groups>::type>(); \
    return detail::sorting<E>::template within<detail::ordering_kind::name>(exec, source, rows, order);     \
  }                                                                                                         \
  template <detail::operand E, detail::sort_argument... Arguments>                                          \
  auto name(const E& source, const Arguments&... arguments) {                                               \
    return fancy::name(                                                                                     \
        detail::default_executor<typename E::space, typename detail::item_space<Arguments>::type...>(),     \
        source, arguments...);                                                                              \
  }

FANCY_DEFINE_SORT(sort)
FANCY_DEFINE_SORT(argsort)

#undef FANCY_DEFINE_SORT

/// `cumulative_sum`, evaluated. With no axis, as in NumPy, it goes through all elements.
template <detail::executor Executor, detail::operand E>
auto cumsum(const Executor& exec, const E& source, detail::one_axis axis) {
  detail::require_executor_for<Executor, typename E::space>();
  return detail::sorting<E>::template along<detail::ordering_kind::cumsum>(
      exec, source, detail::checked_axis("cumsum", axis, E::rank));
}

template <detail::executor Executor, detail::operand E>
auto cumsum(const Executor& exec, const E& source) {
  return fancy::cumsum(exec, fancy::ravel(source), -1);
}

template <detail::operand E, class... Axis>
  requires(std::is_convertible_v<Axis, detail::one_axis> && ...)
auto cumsum(const E& source, Axis... axis) {
  return fancy::cumsum(detail::executor_of<E>(), source, axis...);
}

/// Sorts an index for an axis of `extent` elements, once. As the only index of a target, the result makes
/// the `*_at` functions deterministic and free of atomics. It is a copy, and preparing waits for it.
template <detail::executor Executor, class Index>
auto prepare(const Executor& exec, const Index& index, detail::exact_int64 extent) {
  return detail::preparing<Executor>::run(exec.plain(), detail::qualified(index), std::int64_t{extent});
}

template <class Index>
auto prepare(const Index& index, detail::exact_int64 extent) {
  return fancy::prepare(detail::executor_of<decltype(detail::qualified(index).index)>(), index, extent);
}

}  // namespace fancy
