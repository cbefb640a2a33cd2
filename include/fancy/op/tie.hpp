// Several targets in one statement: `assign(tie(a, b), a * c - b * s, b * c + a * s)`.
#pragma once

#include <fancy/op/assign.hpp>

namespace fancy {
namespace detail {

template <class... Targets>
struct tied {
  tuple<Targets...> targets;
};

/// Whether one target's index or mask lies in another target. Even the same position is a hazard there,
/// because a target is located only after those before it are written.
inline bool locates_by_a_target(const census& tree, int value_leaf) {
  for (int written = 0; written < value_leaf; ++written) {
    if (tree.leaves[written].use != role::written) continue;
    for (int read = written + 1; read < value_leaf; ++read) {
      const leaf_info& later = tree.leaves[read];
      if (later.use != role::written && later.touches_memory() && may_share_bytes(tree, written, tree, read))
        return true;
    }
  }
  return false;
}

/// With overlap, or an order to keep: every value and index is read, then each target is written in turn.
template <bool Ordered, class Executor, class... Targets, class... Values, std::size_t... Ks>
FANCY_COLD void add_writes_in_turn(scheduler<Executor>& work, const tuple<full_term<Targets>...>& targets,
                                   const tuple<full_term<Values>...>& values, bool index_is_written,
                                   std::index_sequence<Ks...> /*each*/) {
  const auto read =
      detail::tuple_of(detail::read_into_scratch<typename Targets::value_type, kernel_set::fallback>(
          work, "read into scratch", detail::part<Ks>(values))...);
  const auto write = [&](const auto&... places) {
    (detail::add_launch<kernel_set::fallback>(work, "write", overwrite{}, places, detail::part<Ks>(read)),
     ...);
  };
  if constexpr (Ordered) {
    write(ordered_writes<Executor>::last_writers(work, detail::part<Ks>(targets))...);
  } else {
    if constexpr (((leaves_of<Targets> > 1) || ...)) {
      if (index_is_written)
        return write(
            detail::keyed(work, detail::part<Ks>(targets), detail::heads_of(detail::part<Ks>(targets)))
                .term()...);
    }
    write(detail::part<Ks>(targets)...);
  }
}

template <class Strict, kernel_set Kernels, class Executor, class... Targets, class... Values>
void add_tied_terms(scheduler<Executor>& work, const tuple<full_term<Targets>...>& targets,
                    const full_term<Values>&... values) {
  const auto all = detail::unpack(targets, [](const auto&... each) { return detail::zipped(each...); });
  const auto all_values = detail::zipped(values...);
  if constexpr (is_validated<Strict>) detail::add_check(work, all, all_values);
  if (detail::element_count(all.extents) == 0) return;
  auto& tree = detail::hold_statement(work, overwrite{}, all, all_values);
  hazards found = detail::find_hazards(tree, all.leaves);
  found.index = found.index || detail::locates_by_a_target(tree, all.leaves);
  if (!found.any() && (!is_deterministic<Strict> || detail::writes_each_place_once(tree, false)))
    return detail::add_held<Kernels>(work, "fused", tree);
  detail::add_writes_in_turn<is_deterministic<Strict>>(work, targets, detail::tuple_of(values...),
                                                       found.index, std::index_sequence_for<Targets...>{});
}

template <class Strict, class Executor, class... Targets, class... Values>
void add_tied(scheduler<Executor>& work, const tuple<Targets...>& tied_targets, const Values&... values) {
  if constexpr ((is_valid_statement<Executor, Targets, Values>() && ...)) {
    detail::unpack(tied_targets, [&](const Targets&... targets) {
      const auto& first = detail::part<0>(tied_targets).shape();
      const auto require_same = [&](const auto& other) {
        if (other != first)
          detail::throw_shape_error("assign", "tied targets have the shapes ", first, " and ", other);
      };
      (require_same(targets.shape()), ...);
      (detail::require_fit("assign", values.shape(), first, true), ...);
      work.begin_operation("assign", first, access::arrays(targets)..., access::arrays(values)...);
      const full_shape extents = detail::at_full_rank(first);
      detail::add_tied_terms<Strict, kernels_for_rank<type_at<0, Targets...>::rank>>(
          work, detail::tuple_of(detail::at_full_rank(targets, extents)...),
          detail::at_full_rank(values, extents)...);
    });
  }
}

}  // namespace detail

/// Targets of one shape, for fx::assign.
template <detail::operand First, detail::operand... Rest>
auto tie(const First& first, const Rest&... rest) {
  static_assert(((Rest::rank == First::rank) && ...), "fancy: tied targets must have one rank");
  return detail::tied<First, Rest...>{detail::tuple_of(first, rest...)};
}

/// Writes a value to each target in one launch. Every value is read before any target is written.
template <detail::executor Executor, class... Targets, class... Values>
void assign(const Executor& exec, const detail::tied<Targets...>& tied, const Values&... values) {
  static_assert(sizeof...(Targets) == sizeof...(Values),
                "fancy: assign needs one value for each tied target");
  detail::require_executor_for<Executor, detail::space_of<Targets>..., detail::space_of<Values>...>();
  detail::scheduler work(exec);
  const auto targets = detail::unpack(tied.targets, [&](const Targets&... each) {
    return detail::tuple_of(detail::lower(detail::settle<detail::purpose::writing>(work, each))...);
  });
  detail::add_tied<Executor>(
      work, targets,
      detail::lower(detail::settle(work, detail::adapted<typename Targets::value_type>(values)))...);
  work.submit();
}

template <class... Targets, class... Values>
void assign(const detail::tied<Targets...>& tied, const Values&... values) {
  fancy::assign(detail::executor_of<Targets..., Values...>(), tied, values...);
}

template <class... Targets>
struct detail::assigner<detail::tied<Targets...>> {
  static void run(const auto&... arguments) { fancy::assign(arguments...); }
};

}  // namespace fancy
