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
  const auto staged = tuple_of(stage<typename Targets::value_type, breadth::general>(
      exec.plain(), "read into scratch", part<Ks>(values))...);
  const full_shape extents = part<0>(targets).extents;
  const auto write = [&](const auto&... places) {
    (launch<breadth::general>(exec.plain(), "write", overwrite{}, places, part<Ks>(staged).value(extents)),
     ...);
  };
  // All scratch is taken before the first write, so that a failure leaves every target as it was.
  using plain = std::remove_cvref_t<decltype(exec.plain())>;
  if constexpr (is_deterministic<Executor>) {
    if constexpr (has_ordered_writes<plain>())
      write(ordered_writes<plain>::last_writers(exec.plain(), part<Ks>(targets)).term()...);
  } else if (index_is_written) {
    write(keyed_target_for<Targets, Executor>(exec.plain(), part<Ks>(targets)).term()...);
  } else {
    write(part<Ks>(targets)...);
  }
}

template <class Executor, class... Targets, class... Values>
void execute_tied(const Executor& exec, const tuple<full_term<Targets>...>& targets,
                  const full_term<Values>&... values) {
  const auto all = unpack(targets, [](const auto&... each) { return zipped(each...); });
  if (element_count(all.extents) == 0) return;
  surveyed<statement<overwrite, zip<Targets...>, zip<Values...>>> tree(
      make_statement(overwrite{}, all, zipped(values...)));
  hazards found = find_hazards(tree, all.leaves);
  found.index = found.index || locates_by_a_target(tree, all.leaves);
  if (!found.any() && (!is_deterministic<Executor> || writes_each_place_once(tree, false)))
    return backend_of<Executor>::template launch<breadth::tuned>(exec.plain(), "fused", tree);
  write_in_turn(exec, targets, tuple_of(values...), found.index, std::index_sequence_for<Targets...>{});
}

template <class Checks, class... Targets, class... Values>
void assign_settled(const Checks& checks, const tuple<Targets...>& tied_targets, const Values&... values) {
  const auto& exec = checks.executor();
  using Executor = std::remove_cvref_t<decltype(exec)>;
  if constexpr ((is_valid_statement<Executor, Targets, Values>() && ...)) {
    unpack(tied_targets, [&](const Targets&... targets) {
      const auto& first = part<0>(tied_targets).shape();
      const auto require_same = [&](const auto& other) {
        if (other != first)
          throw_shape_error("assign", "tied targets have the shapes ", first, " and ", other);
      };
      (require_same(targets.shape()), ...);
      (require_fit("assign", values.shape(), first, true), ...);
      const full_shape extents = at_full_rank(first);
      submit(exec, "assign", first, join(access::arrays(targets)..., access::arrays(values)...), [&] {
        checks.check(zipped(at_full_rank(targets, extents)...), zipped(at_full_rank(values, extents)...));
        execute_tied(checks.writer(), tuple_of(at_full_rank(targets, extents)...),
                     at_full_rank(values, extents)...);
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
  assign(detail::executor_of<Targets..., Values...>(), tied, values...);
}

}  // namespace fancy
