// Accumulation through sorted keys, round by round.
#pragma once

#include <fancy/algo/segment_kernel.hpp>
#include <fancy/exec/keyed_target.hpp>
#include <fancy/exec/scratch.hpp>

namespace fancy::detail {

/// Plans a walk in row-major order over whole packs of `width` lanes.
inline plan plan_in_order(census& tree, int width, bool narrow) {
  plan chosen;
  chosen.strategy = strategy::rows;
  chosen.rank = simplify_axes(tree, true);
  chosen.wide_offsets = !measure_reach(tree) || !narrow || element_count(tree.extents) >= INT32_MAX;
  chosen.width =
      tree.extents[inner_axis] % width == 0 && !tree.any_index_varies_along(inner_axis) ? width : 1;
  cut_into_packs(tree, chosen, 0);
  mark_vectors(tree, chosen, true);
  return chosen;
}

/// Whether each entry is a whole number of warps wide, with the same indices all across.
inline bool warps_can_share_entries(const census& tree, const plan& chosen, const segments& runs) {
  const int outermost = max_rank - chosen.rank;
  for (int d = outermost + 1; d < max_rank; ++d)
    if (tree.any_index_varies_along(d)) return false;
  return tree.extents[outermost] == runs.count && chosen.items / runs.count % 32 == 0;
}

template <class Offset, int Width, class Executor, class Statement, class Partial>
void run_segments(const Executor& exec, const surveyed<Statement>& tree, const plan& chosen,
                  const segments& runs, Partial* partials, int64_t* partial_keys) {
  using kernel = segment_kernel<Statement, walk_mode<Offset, runs_on_device<Executor>, true, true>, Width>;
  const int64_t entry_packs = chosen.items / runs.count;
  detail::for_each_item(exec, "accumulate in order", "sorted", ceil_div(runs.count, runs.chunk) * entry_packs,
                        [&](fault_sink faults) {
                          const int outermost = max_rank - chosen.rank;
                          kernel body{tree.node,
                                      {tree, chosen, faults},
                                      runs,
                                      divider<Offset>(static_cast<Offset>(entry_packs)),
                                      partials,
                                      partial_keys,
                                      tree.extents[outermost] == runs.count,
                                      detail::warps_can_share_entries(tree, chosen, runs)};
                          for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
                            body.entry_step.each[leaf] =
                                static_cast<Offset>(tree.leaves[leaf].map.step[outermost]);
                          return body;
                        });
}

template <breadth Breadth, class Executor, class Op, class T, class Space, class Value>
void run_round(const Executor& exec, const Op& op, const keyed_places<T, Space>& places,
               const full_shape& heads, const full_term<Value>& value, const segments& runs,
               partial_type<Op, T, typename Value::value_type>* partials, int64_t* partial_keys) {
  const full_term<memory<const int64_t, Space>> keys{{runs.keys}, heads, {{0, row_major(heads)}}};
  surveyed tree(detail::make_statement(accumulate<Op, true>{op},
                                       places.with_keys(keys.broadcast(value.extents)), value));
  constexpr bool tuned = Breadth == breadth::tuned;
  constexpr int width = tuned ? detail::lanes_in(vector_bytes, decltype(tree.node)::facts.widest) : 1;
  const plan chosen = detail::plan_in_order(tree, width, tuned && !exec.settings.forced.wide_offsets);
  if (exec.settings.dry_run() == nullptr) tree.rebase();
  detail::with_types_of<tuned, width>(chosen, [&]<class Offset, int Lanes>() {
    detail::run_segments<Offset, Lanes>(exec, tree, chosen, runs, partials,
                                        runs.needs_another_round() ? partial_keys : nullptr);
  });
}

/// `heads` is the value's shape with 1 along the axes of an entry; those must be the last axes.
template <class Executor, class Op, class T, class Space, class Value>
void accumulate_segments(const Executor& exec, const Op& op, const keyed_places<T, Space>& places,
                         const full_shape& heads, const full_term<Value>& value, segments runs) {
  using partial = partial_type<Op, T, typename Value::value_type>;
  constexpr bool combines = can_merge_updates<Op, T, typename Value::value_type>;
  if (!combines) runs.serial_limit = runs.longest_run;

  // Every round's memory is taken first, so that a failure leaves the target as it was.
  int64_t entries = 0;
  for (segments round = runs; round.needs_another_round(); entries += round.count)
    round = round.next(nullptr);
  const int64_t entry_size = detail::element_count(value.extents) / runs.count;
  const scratch<partial, Space> all_partials(exec, shape{entries, entry_size});
  const scratch<int64_t, Space> all_keys(exec, shape{entries});
  partial* partials = all_partials.data();
  int64_t* keys = all_keys.data();
  detail::run_round<breadth::tuned>(exec, op, places, heads, value, runs, partials, keys);

  if constexpr (combines) {
    while (runs.needs_another_round()) {
      runs = runs.next(keys);
      // A round with more than one entry has a head axis, so the first axis is free to count its results.
      full_shape round_heads = at_full_rank(shape<0>{});
      full_shape extents = value.extents;
      for (int d = 1; d < max_rank; ++d)
        if (heads[d] > 1) extents[d] = 1;
      round_heads[0] = extents[0] = runs.count;
      const full_term<memory<const partial, Space>> results{{partials}, extents, {{0, row_major(extents)}}};
      partials += runs.count * entry_size;
      keys += runs.count;
      detail::run_round<breadth::general>(exec, op, places, round_heads, results, runs, partials, keys);
    }
  }
}

/// The map that puts the axes where `heads` has more than one element first, and keeps each group's order.
inline axis_map<max_rank, max_rank> heads_first(const full_shape& extents, const full_shape& heads) {
  axis_map<max_rank, max_rank> map;
  int to = 0;
  for (const bool head : {true, false})
    for (int d = 0; d < max_rank; ++d)
      if ((heads[d] > 1) == head) map.connect(to++, d, extents[d]);
  return map;
}

}  // namespace fancy::detail
