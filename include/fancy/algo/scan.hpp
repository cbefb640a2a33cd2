// Lazy running totals: cumulative_sum, cumulative_prod and scan.
#pragma once

#include <fancy/algo/scan_steps.hpp>
#include <fancy/exec/reduction.hpp>
#include <fancy/kernel/line_reduction.hpp>
#include <fancy/kernel/scan_reducers.hpp>
#include <fancy/op/algorithms.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/op/take.hpp>
#include <fancy/view/policies.hpp>
#include <fancy/view/producer.hpp>

namespace fancy {

/// Puts the identity in front of a running sum or product.
struct include_initial_t {};
inline constexpr include_initial_t include_initial{};

namespace detail {

template <class Result, bool OnDevice, class Op>
auto scan_reducer(const Op& op) {
  if constexpr (is_associative<Op> && number<Result> && !complex_number<Result>) {
    return exact_fold<Op, Result>{};
  } else {
    using state = std::conditional_t<is_ufunc<Op>, compute_type<Result>, Result>;
    return fold_from_first<Op, state, Result, OnDevice>{op};
  }
}

/// With `Restarts`, the source's elements are marked where a total starts again.
template <class E, class Op, class Result, bool Restarts = false>
struct scan_recipe {
  static constexpr bool is_scan = true;

  const char* operation;
  E source;
  Op op;
  int axis;
  uint64_t name = detail::new_name();

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    return detail::settle_producer<Purpose, E::rank>(work, name, [&] {
      const auto values = detail::lower(detail::settle(work, source));
      work.begin_operation(operation, values.shape(), access::arrays(values));
      const auto operand = detail::at_own_full_rank(values);
      using plain = decltype(detail::scan_reducer<Result, runs_on_device<Executor>>(op));
      using reducer = std::conditional_t<Restarts, restarting<plain>, plain>;
      return scan_producer<typename decltype(operand)::node_type, reducer, typename Executor::space>{
          operand, operand.extents, max_rank - E::rank + axis,
          reducer{detail::scan_reducer<Result, runs_on_device<Executor>>(op)}};
    });
  }

  /// Reduces `value`, a function of this scan, to scratch of shape `results`.
  template <class Executor, class Value, class Reducer>
  static auto* reduce(scheduler<Executor>& work, full_term<Value> value, const Reducer& reducer,
                      const full_shape& results) {
    using output = line_reduction<Value, Reducer, typename Executor::space>;
    auto& scan = *detail::first_producer(value.node);
    if (scan.axis == inner_axis && results[inner_axis] == 1 && value.extents[inner_axis] > 1 &&
        element_count(results) > 0 && detail::follows_one_producer(value) &&
        scan.has_lines_enough(work.exec, element_count(results), 4096)) {
      const scratch<typename Reducer::result, typename Executor::space> totals(work, results);
      scan.add(work, detail::assemble(output{{totals.data()}, value.node, reducer}, value.extents,
                                      totals.broadcast(value.extents), value));
      return totals.data();
    }
    detail::for_each_produced(value.node, 0, [&](auto& scanned, int /*leaf*/) {
      scanned.stored.data =
          detail::store_results(work, *scanned.source, copy_statement<std::remove_cvref_t<decltype(scan)>>{});
    });
    return detail::stored_results(work, detail::pending_results<1>(work, results, value, reducer));
  }
};

template <class E, class Op, class Result, bool Restarts>
struct recipe_driver<scan_recipe<E, Op, Result, Restarts>>
    : std::type_identity<scan_recipe<E, Op, Result, Restarts>> {};

template <class Result, bool Restarts = false, class E, class Op>
auto make_scan(const char* operation, const E& source, const Op& op, int axis) {
  static_assert(E::rank > 0, "fancy: a scan needs at least one axis");
  using recipe = scan_recipe<E, Op, Result, Restarts>;
  return deferred<recipe, Result, E::rank, typename E::space>(recipe{operation, source, op, axis});
}

template <class Result, class E, class Op>
auto scan_along(const char* operation, const E& source, const Op& op) {
  static_assert(E::rank == 1, "fancy: a scan of more than one axis needs to be told which");
  return detail::make_scan<Result>(operation, source, op, 0);
}

template <class Result, class E, class Op>
auto scan_along(const char* operation, const E& source, const Op& op, one_axis axis) {
  return detail::make_scan<Result>(operation, source, op, detail::checked_axis(operation, axis, E::rank));
}

template <class Result, class E, class Op>
auto scan_along(const char* operation, const E& source, const Op& op, one_axis axis,
                include_initial_t /*in front*/) {
  static_assert(is_one_of<Op, plus, multiplies>, "fancy: only a sum or a product takes fx::include_initial");
  const int along = detail::checked_axis(operation, axis, E::rank);
  const auto with_initial = [along](const auto& x) {
    return fancy::take(x, fancy::or_fill(fancy::arange(-1, x.extent(along)), std::is_same_v<Op, multiplies>),
                       along);
  };
  return detail::make_scan<Result>(operation, detail::lift(with_initial, source), op, along);
}

template <class Result, class E, class Op>
auto scan_along(const char* operation, const E& source, const Op& op, include_initial_t in_front) {
  static_assert(E::rank == 1, "fancy: a scan of more than one axis needs to be told which");
  return detail::scan_along<Result>(operation, source, op, 0, in_front);
}

template <class Result, class E, class Op, grouping Groups, class... Initial>
auto scan_along(const char* operation, const E& source, const Op& op, const Groups& rows,
                Initial... /*in front*/) {
  static_assert(sizeof...(Initial) == 0,
                "fancy: a scan by segment takes no fx::include_initial, and no axis");
  return groups_traits<Groups>::template scan<Result>(operation, source, op, rows);
}

}  // namespace detail

// Along an axis, or within each segment. The result is lazy; given an executor, it is evaluated into an
// array.

template <detail::operand E, class... Arguments>
auto cumulative_sum(const E& source, const Arguments&... arguments) {
  return detail::scan_along<detail::total_type<typename E::value_type>>("cumulative_sum", source, plus{},
                                                                        arguments...);
}

template <detail::operand E, class... Arguments>
auto cumulative_prod(const E& source, const Arguments&... arguments) {
  return detail::scan_along<detail::total_type<typename E::value_type>>("cumulative_prod", source,
                                                                        multiplies{}, arguments...);
}

/// `op(earlier, later)` must be associative. The elements keep their type.
template <detail::operand E, class Op, class... Arguments>
auto scan(const E& source, const Op& op, const Arguments&... arguments) {
  return detail::scan_along<typename E::value_type>("scan", source, op, arguments...);
}

#define FANCY_DEFINE_EVALUATED(name)                                                \
  template <detail::executor Executor, detail::operand E, class... Arguments>       \
  auto name(const Executor& exec, const E& source, const Arguments&... arguments) { \
    return fancy::eval(exec, fancy::name(source, arguments...));                    \
  }

FANCY_DEFINE_EVALUATED(cumulative_sum)
FANCY_DEFINE_EVALUATED(cumulative_prod)
FANCY_DEFINE_EVALUATED(scan)

#undef FANCY_DEFINE_EVALUATED

}  // namespace fancy
