// Accumulation through sorted keys, round by round.
#pragma once

#include <fancy/exec/keyed_target.hpp>
#include <fancy/exec/scratch.hpp>
#include <fancy/kernel/segment_kernel.hpp>

namespace fancy::detail {

/// Plans a walk in row-major order over whole packs of `width` lanes.
inline plan plan_in_order(census& tree, int width, bool narrow) {
  plan chosen;
  chosen.rank = simplify_axes(tree, true);
  chosen.wide_offsets = !measure_reach(tree) || !narrow || element_count(tree.extents) >= INT32_MAX;
  chosen.width =
      tree.extents[inner_axis] % width == 0 && !tree.any_index_varies_along(inner_axis) ? width : 1;
  cut_into_packs(tree, chosen, 0);
  mark_vectors(tree, chosen, true);
  return chosen;
}

/// Whether each entry is a whole number of warps wide, with the same indices all across.
inline bool warps_can_share_entries(const census& tree, const plan& chosen, const sorted_runs& runs) {
  const int outermost = max_rank - chosen.rank;
  for (int d = outermost + 1; d < max_rank; ++d)
    if (tree.any_index_varies_along(d)) return false;
  return tree.extents[outermost] == runs.count && chosen.items / runs.count % 32 == 0;
}

template <class Executor>
sorted_runs real_segments(const running<Executor>& now, sorted_runs runs) {
  runs.keys = now.real(runs.keys);
  runs.order = now.real(runs.order);
  return runs;
}

/// Where a round leaves its partial results: scratch.
template <class Partial>
struct round_results {
  Partial* partials;
  int64_t* keys;
};

template <class Offset, int Width, class Executor, class Statement, class Partial>
void add_segments(scheduler<Executor>& work, const surveyed<Statement>& tree, const plan& chosen,
                  const sorted_runs& runs, round_results<Partial> results) {
  using kernel = segment_kernel<Statement, walk_mode<Offset, runs_on_device<Executor>, true, true>, Width>;
  const int64_t entry_packs = chosen.items / runs.count;
  const auto make_body = [=, &tree](const running<Executor>& now) {
    const int outermost = max_rank - chosen.rank;
    kernel body{tree.root(),
                detail::walk_of<Offset, leaves_of<Statement>>(tree, chosen, now.machine.faults()),
                detail::real_segments(now, runs),
                divider<Offset>(static_cast<Offset>(entry_packs)),
                now.real(results.partials),
                runs.needs_another_round() ? now.real(results.keys) : nullptr,
                tree.extents[outermost] == runs.count,
                detail::warps_can_share_entries(tree, chosen, runs)};
    for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
      body.entry_step.each[leaf] = static_cast<Offset>(tree.leaves[leaf].map.step[outermost]);
    return body;
  };
  detail::add_items(work, "accumulate in order", "sorted", ceil_div(runs.count, runs.chunk) * entry_packs,
                    make_body);
}

template <kernel_set Kernels, class Executor, class Op, class T, class Space, class Value, class Partial>
void add_round(scheduler<Executor>& work, const Op& op, const keyed_places<T, Space>& places,
               const full_shape& heads, const full_term<Value>& value, const sorted_runs& runs,
               round_results<Partial> results) {
  const full_term<memory<int64_t, Space>> keys{
      {const_cast<int64_t*>(runs.keys)}, heads, {{0, row_major(heads)}}};
  auto& tree = detail::hold_statement(work, accumulate<Op, true>{op},
                                      places.with_keys(keys.broadcast(value.extents)), value);
  constexpr bool tuned = Kernels == kernel_set::tuned;
  constexpr int width =
      tuned ? detail::lanes_in(vector_bytes, std::remove_cvref_t<decltype(tree.root())>::facts.widest) : 1;
  const plan chosen = detail::plan_in_order(tree, width, tuned && !work.exec.settings.forced.wide_offsets);
  const auto add = [&]<class Offset>() {
    if (chosen.width > 1) return detail::add_segments<Offset, width>(work, tree, chosen, runs, results);
    detail::add_segments<Offset, 1>(work, tree, chosen, runs, results);
  };
  if (chosen.wide_offsets) return add.template operator()<uint64_t>();
  add.template operator()<std::conditional_t<tuned, uint32_t, uint64_t>>();
}

/// `heads` is the value's shape with 1 along the axes of an entry; those must be the last axes.
template <class Executor, class Op, class T, class Space, class Value>
void add_rounds(scheduler<Executor>& work, const Op& op, const keyed_places<T, Space>& places,
                const full_shape& heads, const full_term<Value>& value, sorted_runs runs) {
  using partial = partial_type<Op, T, typename Value::value_type>;
  constexpr bool combines = can_merge_updates<Op, T, typename Value::value_type>;
  if (!combines) runs.serial_limit = runs.longest_run;

  int64_t entries = 0;
  for (sorted_runs round = runs; round.needs_another_round(); entries += round.count)
    round = round.next(nullptr);
  const int64_t entry_size = detail::element_count(value.extents) / runs.count;
  const scratch<partial, Space> all_partials(work, shape{entries, entry_size});
  const scratch<int64_t, Space> all_keys(work, shape{entries});
  round_results<partial> left{all_partials.data(), all_keys.data()};
  detail::add_round<kernel_set::tuned>(work, op, places, heads, value, runs, left);

  if constexpr (combines) {
    while (runs.needs_another_round()) {
      runs = runs.next(left.keys);
      // A round with more than one entry has a head axis, so the first axis is free to count its results.
      full_shape round_heads = at_full_rank(shape<0>{});
      full_shape extents = value.extents;
      for (int d = 1; d < max_rank; ++d)
        if (heads[d] > 1) extents[d] = 1;
      round_heads[0] = extents[0] = runs.count;
      const full_term<memory<const partial, Space>> results{
          {left.partials}, extents, {{0, row_major(extents)}}};
      left = {left.partials + runs.count * entry_size, left.keys + runs.count};
      detail::add_round<kernel_set::fallback>(work, op, places, round_heads, results, runs, left);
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
