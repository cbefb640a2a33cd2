// Reductions over one axis, several, or all. The operand is never written to memory.
#pragma once

#include <fancy/algo/reducers.hpp>
#include <fancy/algo/reduction_kernel.hpp>
#include <fancy/op/evaluate.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/view/masked.hpp>

namespace fancy {
namespace detail {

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
  return {fold.op, fold.initial};
}

template <class E, class Reducer, int Rank>
struct reduction {
  using result = typename Reducer::result;
  static constexpr bool gives_new_array = true;
  static constexpr bool writes_itself = true;
  static constexpr bool has_blocks = !is_deferred<E>;
  /// A full reduction of `x(mask)` skips the elements that the mask rejects, and so needs no count.
  static constexpr bool skips_masked = Rank == 0 && has_predicate<E> && !needs_positions<Reducer>;

  const char* operation;
  E source;
  axis_set<E::rank> axes;
  Reducer reducer;

  template <purpose Purpose, class Executor>
  auto settle(const Executor& exec) const {
    static_assert(Purpose == purpose::reading,
                  "fancy: cannot write to a computed value, and a reduction is one");
    const auto values = operand_on(exec);
    const array<result, Rank, typename Executor::space> results(exec.plain(), kept_shape(values.shape()));
    run(exec.plain(), detail::lower(results), values);
    return results;
  }

  /// Declines a target that would broadcast the results, or that the operand reads.
  template <class Executor, class Target>
  bool try_write(const Executor& exec, const Target& target) const {
    if constexpr (Target::rank != Rank || may_repeat<typename Target::node_type>) {
      return false;
    } else {
      const auto values = operand_on(exec);
      const auto places = detail::at_own_full_rank(target);
      if (target.shape() != kept_shape(values.shape()) ||
          detail::overlaps(places, detail::at_own_full_rank(values)) ||
          detail::find_hazards(surveyed(detail::make_statement(overwrite{}, places, places)), places.leaves,
                               places.leaves)
              .any()) {
        // The operand is settled by now, and settling it again would repeat its launches.
        const array<result, Rank, typename Executor::space> results(exec, kept_shape(values.shape()));
        run(exec, detail::lower(results), values);
        detail::run_statement<reading::anything>("assign", validation(exec), overwrite{}, target, results);
      } else {
        run(exec, target, values);
      }
      return true;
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

  template <class Executor>
  auto operand_on(const Executor& exec) const {
    if constexpr (skips_masked) {
      const auto [body, mask] = access::recipe(source).template predicated<purpose::reading>(exec);
      return fancy::map(with_presence{}, body, mask);
    } else if constexpr (needs_positions<Reducer>) {
      const auto values = detail::lower(detail::settle(exec, source));
      shape<E::rank> reduced = values.shape();
      for (int d = 0; d < E::rank; ++d) reduced[d] = is_reduced(d) ? reduced[d] : 1;
      return fancy::map(with_position{}, values, fancy::linear_index(reduced));
    } else {
      return detail::lower(detail::settle(exec, source));
    }
  }

  template <class Executor, class Target, class Values>
  void run(const Executor& exec, const Target& target, const Values& values) const {
    axis_map<Rank, max_rank> spread{at_full_rank(shape<0>{})};
    int64_t count = 1;
    for (int d = 0, from = 0; d < Values::rank; ++d) {
      if (is_reduced(d)) count *= values.extent(d);
      if (!is_reduced(d)) spread.connect(max_rank - Values::rank + d, from++, values.extent(d));
    }
    const auto bound = detail::reducer_on<Executor>(reducer);
    using used = std::conditional_t<skips_masked, where_present<std::remove_const_t<decltype(bound)>>,
                                    decltype(bound)>;
    detail::submit(exec, operation, values.shape(),
                   detail::join(access::arrays(target), access::arrays(values)), [&] {
                     detail::reduce_into(exec, access::term(target).remapped(spread),
                                         detail::at_own_full_rank(values), used{bound}, count);
                   });
  }
};

template <class E, class Reducer, class... Axes>
auto make_reduction(const char* operation, const E& source, const Reducer& reducer, Axes... axes) {
  static_assert(sizeof...(Axes) <= E::rank, "fancy: more axes to reduce than the expression has");
  constexpr int rank = sizeof...(Axes) == 0 ? 0 : E::rank - static_cast<int>(sizeof...(Axes));
  const reduction<E, Reducer, rank> recipe{operation, source, axis_set<E::rank>(operation, axes...), reducer};
  if constexpr (!is_deferred<E>) recipe.kept_shape(source.shape());
  return deferred<reduction<E, Reducer, rank>, typename Reducer::result, rank, typename E::space>(recipe);
}

struct nonzero_counter : fold<plus, int64_t, 0> {
  template <class T>
  static FANCY_HD int64_t lift(const T& element) {
    return detail::convert<bool>(element);
  }
};

template <class Unused>
struct reductions {
  template <class T>
  using sum = sum_reducer<T>;
  template <class T>
  using prod = product_reducer<T>;
  template <class T>
  using mean = mean_reducer<T>;
  template <class T>
  using min = extreme<smaller, T>;
  template <class T>
  using max = extreme<larger, T>;
  template <class T>
  using argmin = extreme_position<smaller, T>;
  template <class T>
  using argmax = extreme_position<larger, T>;
  template <class T>
  using any = fold<bit_or, bool, 0>;
  template <class T>
  using all = fold<bit_and, bool, 1>;
  template <class T>
  using count_nonzero = nonzero_counter;

  template <class Op, class T>
  using reduce = pending_fold<Op, T>;

  template <class... Arguments>
  static auto make(const Arguments&... arguments) {
    return detail::make_reduction(arguments...);
  }
};

}  // namespace detail
}  // namespace fancy
