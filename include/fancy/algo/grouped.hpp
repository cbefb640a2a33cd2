// Reductions over axis 0 by groups: segments, or a prepared index.
//
// `groups_traits<Groups>` has `total(groups)`, `lengths(groups)`, `bounds(work, groups)`, and
// `arranged(values, groups)`, which puts each group's elements together.
#pragma once

#include <fancy/algo/reduce.hpp>
#include <fancy/algo/segment_steps.hpp>
#include <fancy/kernel/scan_reducers.hpp>
#include <fancy/op/math.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/view/producer.hpp>

namespace fancy::detail {

template <class Executor, class Reducer>
auto segment_reducer(const Reducer& reducer) {
  if constexpr (needs_positions<Reducer>) {
    return position_or_none<Reducer>{};
  } else {
    return detail::reducer_on<Executor>(reducer);
  }
}
template <class Executor, class T, bool Mean>
auto segment_reducer(const float_sum<T, Mean>& /*sum*/) {
  return plain_sum<
      T, Mean, std::conditional_t<real_number<T> && !runs_on_device<Executor>, double, compute_type<T>>>{};
}

/// A rank-1 operand as axis 0 of `Rank`.
template <int Rank, class E>
auto as_leading_axis(const E& source) {
  if constexpr (Rank == 1) {
    return source;
  } else {
    return detail::remap(source, [](const shape<1>& extents) {
      axis_map<1, Rank> map;
      for (int d = 1; d < Rank; ++d) map.extents[d] = 1;
      map.connect(0, 0, extents[0]);
      return map;
    });
  }
}

template <int Rank>
void require_total(const char* operation, const shape<Rank>& extents, int64_t total) {
  if (extents[0] != total)
    detail::throw_shape_error(operation, "the segments hold ", total, " elements, but axis 0 of shape ",
                              extents, " has ", extents[0]);
}

template <class E, class Groups, class Reducer>
struct grouped_reduction {
  using traits = groups_traits<Groups>;

  const char* operation;
  E source;
  Groups groups;
  Reducer reducer;
  uint64_t name = detail::new_name();

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    return detail::settle_producer<Purpose, E::rank>(work, name, [&] {
      const auto values = detail::lower(detail::settle(work, source));
      detail::require_total(operation, values.shape(), traits::total(groups));
      const segment_bounds bounds = traits::bounds(work, groups);
      const auto arranged = traits::arranged(with_positions(values), groups);
      work.begin_operation(operation, values.shape(), access::arrays(arranged));
      const auto operand = detail::at_own_full_rank(arranged);
      constexpr int axis = max_rank - E::rank;
      full_shape extents = operand.extents;
      extents[axis] = bounds.count;
      using bound = decltype(detail::segment_reducer<Executor>(reducer));
      return segment_producer<typename decltype(operand)::node_type, bound, typename Executor::space,
                              (E::rank > 1)>{operand, detail::checked_shape(operation, extents), axis,
                                             detail::segment_reducer<Executor>(reducer), bounds};
    });
  }

 private:
  template <class Values>
  static auto with_positions(const Values& values) {
    if constexpr (needs_positions<Reducer>) {
      return fancy::map(with_position{}, values, detail::ramp_along(0, values.shape()));
    } else {
      return values;
    }
  }
};

template <class E, class Groups, class Reducer>
struct recipe_driver<grouped_reduction<E, Groups, Reducer>>
    : std::type_identity<grouped_reduction<E, Groups, Reducer>> {};

template <class E, class Groups, class Reducer>
auto reduce_groups(const char* operation, const E& source, const Groups& groups, const Reducer& reducer) {
  static_assert(E::rank > 0, "fancy: a reduction by segment needs at least one axis");
  using groups_space = typename item_space<Groups>::type;
  require_one_space<typename E::space, groups_space>();
  if constexpr (!is_deferred<E>)
    detail::require_total(operation, source.shape(), groups_traits<Groups>::total(groups));
  using recipe = grouped_reduction<E, Groups, Reducer>;
  return deferred<recipe, typename Reducer::result, E::rank, common_space<typename E::space, groups_space>>(
      recipe{operation, source, groups, reducer});
}

/// Stands where a reduction has its axes. To keep them is to give each element its group's result.
template <class Groups, bool Keeps>
struct by_groups {
  Groups groups;
  double lost_degrees;

  template <bool Keeping>
  by_groups<Groups, Keeping> keeping() const {
    return {groups, lost_degrees};
  }

  template <class Results>
  auto shaped(const Results& results) const {
    if constexpr (Keeps) {
      return results(groups);
    } else {
      return results;
    }
  }

  template <class E, class Reducer>
  auto reduce(const char* operation, const E& source, const Reducer& reducer) const {
    return shaped(detail::reduce_groups(operation, source, groups, reducer));
  }

  /// Each group's total of squares, over its degrees of freedom.
  template <class E>
  auto per_degree(const char* operation, const E& squares) const {
    using T = typename E::value_type;
    const auto lengths = fancy::astype<T>(groups_traits<Groups>::lengths(groups));
    return shaped(detail::reduce_groups(operation, squares, groups, sum_reducer<T>{}) /
                  detail::as_leading_axis<E::rank>(fancy::maximum(lengths - lost_degrees, 0)));
  }
};

}  // namespace fancy::detail
