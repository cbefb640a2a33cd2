// Reductions over one axis, several, or all. The operand is never written to memory.
#pragma once

#include <fancy/exec/reduction.hpp>
#include <fancy/kernel/reducers.hpp>
#include <fancy/op/algorithms.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/plan/loops.hpp>
#include <fancy/plan/reuse.hpp>
#include <fancy/view/masked.hpp>

namespace fancy::detail {

template <class Reducer>
inline constexpr bool needs_positions = false;
template <class Op, class T>
inline constexpr bool needs_positions<extreme_position<Op, T>> = true;

/// The caller's operation becomes a reducer once the executor is known.
template <class Op, class T>
struct pending_fold {
  using result = T;
  static constexpr bool needs_elements = false;

  Op op;
  T initial;
};

template <class Executor, class Reducer>
Reducer reducer_on(const Reducer& reducer) {
  return reducer;
}
template <std::same_as<cpu> Executor, bool Mean>
double_sum<float, Mean> reducer_on(const float_sum<float, Mean>& /*sum*/) {
  return {};
}
template <class Executor, class Op, class T>
callers_fold<Op, T, runs_on_device<Executor>> reducer_on(const pending_fold<Op, T>& fold) {
  return {{fold.op}, fold.initial};
}

/// `extents`, with one element along each axis that has no bit in `kept_axes`, counted from the last.
FANCY_OUT_OF_LINE inline full_shape reduced_to(full_shape extents, uint64_t kept_axes) {
  for (int d = inner_axis; d >= 0; --d, kept_axes /= 2)
    if (kept_axes % 2 == 0) extents[d] = 1;
  return extents;
}

template <class E, class Reducer, int Rank>
struct reduction {
  using result = typename Reducer::result;
  static constexpr bool fuses = true;
  static constexpr bool has_blocks = !is_deferred<E>;
  /// A full reduction of `x(mask)` skips the elements that the mask rejects, and so needs no count.
  static constexpr bool skips_masked = Rank == 0 && has_predicate<E> && !needs_positions<Reducer>;

  const char* operation;
  E source;
  axis_set<E::rank> axes;
  Reducer reducer;
  uint64_t name = detail::new_name();

  /// Along one axis of a function of a scan, which then needs no memory for its own results.
  static constexpr bool follows_scan = Rank + 1 == E::rank && requires { driver_of<E>::is_scan; };

  template <purpose Purpose, class Executor>
    requires(follows_scan && Purpose != purpose::writing)
  auto settle(scheduler<Executor>& work) const {
    return detail::once_by_name(work, name, [&] {
      const auto values = operand_on<purpose::producing>(work);
      const shape<Rank> kept = kept_shape(values.shape());
      work.begin_operation(operation, values.shape(), access::arrays(values));
      const auto operand = detail::at_own_full_rank(values);
      return view<result, Rank, typename Executor::space>(
          driver_of<E>::reduce(work, operand, detail::reducer_on<Executor>(reducer),
                               detail::reduced_to(operand.extents, kept_axes())),
          kept);
    });
  }

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    static_assert(Purpose != purpose::writing,
                  "fancy: cannot write to a computed value, and a reduction is one");
    const auto results = detail::once_by_name(work, name, [&] { return pending_on(work); });
    using operand = typename decltype(operand_on(work))::node_type;
    // An operand of a lower rank has not had these results broadcast back, so they cannot share its rows.
    if constexpr (Purpose > purpose::fusing && Purpose < detail::fusing_under(E::rank) && Rank > 0 &&
                  !indexed<operand> && !holds_reductions<operand>) {
      constexpr bool has_pairs = !compiles_late<machine_of<Executor>> && !is_specialised;
      return detail::make_expression(detail::as_loop<has_pairs>(access::term(results), kept_axes()),
                                     owners<0>{});
    } else if constexpr (Purpose >= purpose::fusing) {
      return results;
    } else {
      return view<result, Rank, typename Executor::space>(
          detail::stored_results(work, access::term(results).node), results.shape());
    }
  }

  /// The results in a block, from only the elements behind them.
  auto block(const coordinates<Rank>& start, const shape<Rank>& extents) const {
    coordinates<E::rank> first;
    shape<E::rank> behind = source.shape();
    for (int d = 0, from = 0; d < E::rank; ++d) {
      if (is_reduced(d)) continue;
      first[d] = start[from];
      behind[d] = extents[from++];
    }
    using part = decltype(detail::remap_settled(source, detail::block_map(first, behind)));
    return deferred<reduction<part, Reducer, Rank>, result, Rank, typename E::space>(
        {operation, detail::remap_settled(source, detail::block_map(first, behind)), axes, reducer});
  }

  template <int From>
  shape<Rank> kept_shape(const shape<From>& extents) const {
    shape<Rank> kept;
    for (int d = 0, to = 0; d < From; ++d) {
      if (!is_reduced(d)) kept[to++] = extents[d];
      if (is_reduced(d) && extents[d] == 0 && Reducer::needs_elements)
        detail::throw_shape_error(operation, "axis ", d, " of shape ", extents,
                                  " is empty, and this reduction has no identity");
    }
    return kept;
  }

 private:
  bool is_reduced(int axis) const { return Rank == 0 || axes.named[axis]; }

  /// A bit for each, from the last.
  uint64_t kept_axes() const {
    uint64_t bits = 0;
    for (int d = 0; d < E::rank; ++d) bits = 2 * bits + (is_reduced(d) ? 0 : 1);
    return bits;
  }

  template <purpose Purpose = detail::fusing_under(E::rank), class Executor>
  auto operand_on(scheduler<Executor>& work) const {
    if constexpr (skips_masked) {
      const auto [body, mask] = access::recipe(source).template predicated<purpose::reading>(work);
      return fancy::map(with_presence{}, body, mask);
    } else if constexpr (needs_positions<Reducer>) {
      const auto values = detail::lower(detail::settle<Purpose>(work, source));
      shape<E::rank> reduced = values.shape();
      for (int d = 0; d < E::rank; ++d) reduced[d] = is_reduced(d) ? reduced[d] : 1;
      return fancy::map(with_position{}, values, fancy::linear_index(reduced));
    } else {
      return detail::lower(detail::settle<Purpose>(work, source));
    }
  }

  template <class Executor>
  auto pending_on(scheduler<Executor>& work) const {
    const auto values = operand_on(work);
    const auto operand = detail::at_own_full_rank(values);
    const shape<Rank> kept = kept_shape(values.shape());
    const auto bound = detail::reducer_on<Executor>(reducer);
    using used = std::conditional_t<skips_masked, where_present<std::remove_const_t<decltype(bound)>>,
                                    std::remove_const_t<decltype(bound)>>;
    auto results = detail::once_by_value(work, operand, reducer, kept_axes(), [&] {
      work.begin_operation(operation, values.shape(), access::arrays(values));
      return detail::pending_results<detail::min_of(Rank, 2)>(
          work, detail::reduced_to(operand.extents, kept_axes()), operand, used{bound});
    });
    return detail::make_expression(
        term<decltype(results), Rank>{results, kept, {{0, detail::row_major(kept)}}}, owners<0>{});
  }
};

template <class E, class Reducer, class Axes>
auto make_reduction(const char* operation, const E& source, const Reducer& reducer, const Axes& chosen) {
  using recipe_type = reduction<E, Reducer, Axes::left>;
  const recipe_type recipe{operation, source, chosen.axes, reducer};
  if constexpr (!is_deferred<E>) recipe.kept_shape(source.shape());
  return chosen.shaped(
      deferred<recipe_type, typename Reducer::result, Axes::left, typename E::space>(recipe));
}

template <class E, class Reducer, class Groups, bool Keeps>
auto make_reduction(const char* operation, const E& source, const Reducer& reducer,
                    const by_groups<Groups, Keeps>& chosen) {
  return chosen.reduce(operation, source, reducer);
}

/// In the order of reduction_kind.
template <reduction_kind Kind, class T>
using reducer_for =
    type_at<static_cast<std::size_t>(Kind), sum_reducer<T>, product_reducer<T>, mean_reducer<T>,
            extreme<smaller, T>, extreme<larger, T>, extreme_position<smaller, T>,
            extreme_position<larger, T>, truth<true>, truth<false>, nonzero_counter>;

template <operand E>
struct reductions<E> {
  template <reduction_kind Kind, class Axes>
  static auto named(const char* operation, const E& source, const Axes& axes) {
    return detail::make_reduction(operation, source, reducer_for<Kind, typename E::value_type>{}, axes);
  }

  template <class Op, class T, class Axes>
  static auto folded(const E& source, const Op& op, const T& initial, const Axes& axes) {
    return detail::make_reduction("reduce", source, pending_fold<Op, T>{op, initial}, axes);
  }
};

}  // namespace fancy::detail
