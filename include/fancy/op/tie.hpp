// Several targets in one statement: `assign(tie(a, b), a * c - b * s, b * c + a * s)`.
#pragma once

#include <fancy/op/update.hpp>
#include <fancy/plan/tied_shapes.hpp>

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
template <bool Ordered, class Executor, class Writer, class... Targets, class... Values, std::size_t... Ks>
FANCY_COLD void add_writes_in_turn(scheduler<Executor>& work, const Writer& writer,
                                   const tuple<full_term<Targets>...>& targets,
                                   const tuple<full_term<Values>...>& values, bool index_is_written,
                                   std::index_sequence<Ks...> /*each*/) {
  const auto read = detail::tuple_of(
      detail::read_into_scratch<typename std::conditional_t<Writer::accumulates, Values, Targets>::value_type,
                                kernel_set::fallback>(work, "read into scratch",
                                                      detail::part<Ks>(values))...);
  const auto write = [&](const auto&... places) {
    if constexpr (Writer::accumulates) {
      (detail::add_write<kernel_set::fallback, Ordered>(work, writer, places, detail::part<Ks>(read), false),
       ...);
    } else {
      (detail::add_launch<kernel_set::fallback>(work, "write", writer, places, detail::part<Ks>(read)), ...);
    }
  };
  if constexpr (Ordered && !Writer::accumulates) {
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

/// Each value has its target's shape.
template <class Strict, kernel_set Kernels, class Executor, class Writer, class... Targets, class... Values,
          std::size_t... Ks>
void add_tied_terms(scheduler<Executor>& work, const Writer& writer, const tied_shapes& shapes,
                    const tuple<full_term<Targets>...>& targets, const tuple<full_term<Values>...>& values,
                    std::index_sequence<Ks...> each) {
  auto all = detail::zipped(detail::part<Ks>(targets)...);
  auto all_values = detail::zipped(detail::part<Ks>(values)...);
  const int target_leaves[] = {leaves_of<Targets>...};
  const int value_leaves[] = {leaves_of<Values>...};
  shapes.spread(all.extents, all.maps, target_leaves);
  shapes.spread(all_values.extents, all_values.maps, value_leaves);
  if constexpr (is_validated<Strict>) detail::add_check(work, all, all_values);
  const bool is_empty = detail::element_count(all.extents) == 0;
  if (is_empty && shapes.are_equal()) return;
  auto& tree = detail::hold_statement(work, writer, all, all_values);
  hazards found = is_empty ? hazards{true, true} : detail::find_hazards(tree, all.leaves);
  // The atomic of a single byte must know where its own target ends.
  found.value = found.value || (Writer::accumulates && runs_on_device<Executor> &&
                                ((sizeof(typename Targets::value_type) == 1) || ...));
  found.index = found.index || detail::locates_by_a_target(tree, all.leaves);
  if constexpr (holds_reductions<zip<Values...>>) {
    if (!found.any() && detail::try_fuse_reductions<is_deterministic<Strict>>(work, tree)) return;
    detail::store_reductions(work, tree);
  }
  if (!found.any() && shapes.are_equal() &&
      (!is_deterministic<Strict> || detail::writes_each_place_once(tree, false)))
    return detail::add_held<detail::unless_fused<Executor, zip<Values...>>(Kernels)>(work, "fused", tree);
  detail::add_writes_in_turn<is_deterministic<Strict>>(work, writer, targets, values, found.index, each);
}

template <class Strict, class Executor, class Writer, class... Targets, class... Values>
void add_tied(scheduler<Executor>& work, const char* operation, const Writer& writer,
              const tuple<Targets...>& tied_targets, const Values&... values) {
  if constexpr ((is_valid_statement<Executor, Targets, Values>() && ...)) {
    detail::unpack(tied_targets, [&](const Targets&... targets) {
      const tied_shape own[] = {{detail::at_full_rank(targets.shape()), Targets::rank}...};
      const tied_shapes shapes(operation, {own, sizeof...(Targets)}, !Writer::accumulates);
      (detail::require_fit(operation, values.shape(), targets.shape(), !Writer::accumulates), ...);
      work.begin_operation(operation, detail::part<0>(tied_targets).shape(), access::arrays(targets)...,
                           access::arrays(values)...);
      detail::add_tied_terms<Strict, kernels_for_rank<detail::largest(Targets::rank...)>>(
          work, writer, shapes, detail::tuple_of(detail::at_own_full_rank(targets)...),
          detail::tuple_of(detail::at_full_rank(values, detail::at_full_rank(targets.shape()))...),
          std::index_sequence_for<Targets...>{});
    });
  }
}

template <class Executor, class Writer, class... Targets, class... Values>
void run_tied(const char* operation, const Executor& exec, const Writer& writer,
              const tied<Targets...>& tied_targets, const Values&... values) {
  detail::require_executor_for<Executor, space_of<Targets>..., space_of<Values>...>();
  scheduler work(exec);
  const auto targets = detail::unpack(tied_targets.targets, [&](const Targets&... each) {
    return detail::tuple_of(detail::lower(detail::settle<purpose::writing>(work, each))...);
  });
  constexpr purpose use = is_validated<Executor> ? purpose::reading : purpose::fusing;
  detail::add_tied<Executor>(work, operation, writer, targets,
                             detail::lower(detail::settle<use>(work, values))...);
  work.submit();
}

}  // namespace detail

/// Targets for fx::assign or fx::add_at. They have one shape, but those of an assignment may lack axes of it,
/// or have one element along them.
template <detail::operand First, detail::operand... Rest>
auto tie(const First& first, const Rest&... rest) {
  return detail::tied<First, Rest...>{detail::tuple_of(first, rest...)};
}

/// Writes a value to each target in one launch. Every value is read before any target is written.
template <detail::executor Executor, class... Targets, class... Values>
void assign(const Executor& exec, const detail::tied<Targets...>& tied, const Values&... values) {
  static_assert(sizeof...(Targets) == sizeof...(Values),
                "fancy: assign needs one value for each tied target");
  detail::run_tied("assign", exec, detail::overwrite{}, tied,
                   detail::adapted<typename Targets::value_type>(values)...);
}

template <class... Targets, class... Values>
void assign(const detail::tied<Targets...>& tied, const Values&... values) {
  fancy::assign(detail::executor_of<Targets..., Values...>(), tied, values...);
}

/// Adds a value to each target in one launch.
template <detail::executor Executor, class... Targets, class... Values>
void add_at(const Executor& exec, const detail::tied<Targets...>& tied, const Values&... values) {
  static_assert(sizeof...(Targets) == sizeof...(Values),
                "fancy: add_at needs one value for each tied target");
  detail::run_tied("add_at", exec, detail::accumulate<plus>{}, tied,
                   detail::accumulated_value<typename Targets::value_type, plus>(values)...);
}

template <class... Targets, class... Values>
void add_at(const detail::tied<Targets...>& tied, const Values&... values) {
  fancy::add_at(detail::executor_of<Targets..., Values...>(), tied, values...);
}

template <class... Targets>
struct detail::assigner<detail::tied<Targets...>> {
  static void run(const auto&... arguments) { fancy::assign(arguments...); }
};

}  // namespace fancy
