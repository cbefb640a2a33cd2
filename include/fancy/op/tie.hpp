// Several targets in one statement: `assign(tie(a, b), a * c - b * s, b * c + a * s)`.
#pragma once

#include <fancy/node/zip.hpp>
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
template <class Executor, class... Targets, class... Values, std::size_t... Ks>
void write_in_turn(const Executor& exec, const tuple<full_term<Targets>...>& targets,
                   const tuple<full_term<Values>...>& values, bool index_is_written,
                   std::index_sequence<Ks...> /*each*/) {
  const auto staged = detail::tuple_of(detail::stage<typename Targets::value_type, breadth::general>(
      exec.plain(), "read into scratch", detail::part<Ks>(values))...);
  const full_shape extents = detail::part<0>(targets).extents;
  const auto write = [&](const auto&... places) {
    (detail::launch<breadth::general>(exec.plain(), "write", overwrite{}, places,
                                      detail::part<Ks>(staged).value(extents)),
     ...);
  };
  // All scratch is taken before the first write, so that a failure leaves every target as it was.
  using plain = std::remove_cvref_t<decltype(exec.plain())>;
  if constexpr (is_deterministic<Executor>) {
    if constexpr (has_ordered_writes<plain>())
      write(ordered_writes<plain>::last_writers(exec.plain(), detail::part<Ks>(targets)).term()...);
  } else if (index_is_written) {
    write(keyed_target_for<Targets, Executor>(exec.plain(), detail::part<Ks>(targets)).term()...);
  } else {
    write(detail::part<Ks>(targets)...);
  }
}

template <class Executor, class... Targets, class... Values>
void execute_tied(const Executor& exec, const tuple<full_term<Targets>...>& targets,
                  const full_term<Values>&... values) {
  const auto all = detail::unpack(targets, [](const auto&... each) { return detail::zipped(each...); });
  if (detail::element_count(all.extents) == 0) return;
  surveyed<statement<overwrite, zip<Targets...>, zip<Values...>>> tree(
      detail::make_statement(overwrite{}, all, detail::zipped(values...)));
  hazards found = detail::find_hazards(tree, all.leaves);
  found.index = found.index || detail::locates_by_a_target(tree, all.leaves);
  if (!found.any() && (!is_deterministic<Executor> || detail::writes_each_place_once(tree, false)))
    return backend_of<Executor>::template launch<breadth::tuned>(exec.plain(), "fused", tree);
  detail::write_in_turn(exec, targets, detail::tuple_of(values...), found.index,
                        std::index_sequence_for<Targets...>{});
}

template <class Checks, class... Targets, class... Values>
void assign_settled(const Checks& checks, const tuple<Targets...>& tied_targets, const Values&... values) {
  const auto& exec = checks.executor();
  using Executor = std::remove_cvref_t<decltype(exec)>;
  if constexpr ((is_valid_statement<Executor, Targets, Values>() && ...)) {
    detail::unpack(tied_targets, [&](const Targets&... targets) {
      const auto& first = detail::part<0>(tied_targets).shape();
      const auto require_same = [&](const auto& other) {
        if (other != first)
          detail::throw_shape_error("assign", "tied targets have the shapes ", first, " and ", other);
      };
      (require_same(targets.shape()), ...);
      (detail::require_fit("assign", values.shape(), first, true), ...);
      const full_shape extents = detail::at_full_rank(first);
      detail::submit(
          exec, "assign", first, detail::join(access::arrays(targets)..., access::arrays(values)...), [&] {
            checks.check(detail::zipped(detail::at_full_rank(targets, extents)...),
                         detail::zipped(detail::at_full_rank(values, extents)...));
            detail::execute_tied(checks.writer(), detail::tuple_of(detail::at_full_rank(targets, extents)...),
                                 detail::at_full_rank(values, extents)...);
          });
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
  const detail::validation<Executor> checks(exec);
  const auto targets = detail::unpack(tied.targets, [&](const Targets&... each) {
    return detail::tuple_of(
        detail::lower(detail::settle<detail::purpose::writing>(checks.executor(), each))...);
  });
  detail::assign_settled(checks, targets,
                         detail::lower(detail::settle(
                             checks.executor(), detail::adapted<typename Targets::value_type>(values)))...);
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
