// Accumulation through sorted keys: no atomics, and the same order of operations on every run.
//
// The entries are cut into chunks, and a thread walks one chunk for one pack of columns. A run of equal keys
// that ends in the next chunk is finished by the thread that began it. A longer run is cut: each of its
// threads leaves one partial result, and those are the entries of the next, smaller, round. So a hot key is
// shared among threads, and every place is still updated once.
#pragma once

#include <fancy/exec/keyed_target.hpp>
#include <fancy/exec/scratch.hpp>

namespace fancy::detail {

/// Keys in which equal ones are adjacent. Entries with the key `absent` are left out.
struct segments {
  const int64_t* keys;
  const int64_t* order;  // the value's entry for each key; null if they are in the same order
  int64_t count;
  int64_t absent;
  int64_t chunk;
  int64_t longest_run;  // an upper bound

  int64_t serial_limit;  // runs are cut only if some may be longer; at least chunk + 1

  FANCY_HD bool needs_another_round() const { return longest_run > serial_limit; }

  /// The round whose entries are this one's partial results, one for each chunk.
  segments next(const int64_t* partial_keys) const {
    const int64_t chunks = ceil_div(count, chunk);
    return {partial_keys, nullptr, chunks, absent, chunk, lesser(chunks, longest_run / chunk + 1), chunk + 1};
  }

  /// Whether one run covers the entry before `boundary`, the chunk after it, and more.
  FANCY_HD bool is_cut(int64_t boundary) const {
    return needs_another_round() && boundary > 0 && boundary + chunk < count &&
           keys[boundary - 1] != absent && keys[boundary - 1] == keys[boundary + chunk];
  }
};

template <class Op, class T, class Value>
inline constexpr bool combines_updates = is_associative<Op> && is_one_of<Value, T, compute_type<T>>;

/// The statement's target is keyed by the sorted keys, and its value is in the original order.
template <class Statement, class Mode, int Width>
struct segment_kernel {
  using offset = typename Mode::offset;
  using element = typename Statement::target_type::value_type;
  using partial = compute_type<element>;
  using operation = typename Statement::writer_type::operation;
  static constexpr bool combines =
      combines_updates<operation, element, typename Statement::value_node::value_type>;

  /// A thread has one load in flight, so every thread counts (message_pass_prepared gains 6%). A larger tree
  /// would spill its registers.
  static constexpr bool wants_full_occupancy = sizeof(offset) == 4 && Width <= 4 && leaves_of<Statement> <= 5;

  Statement statement;
  walk<offset, leaves_of<Statement>> path;
  segments runs;
  divider<offset> entry_packs;
  partial* partials;
  int64_t* partial_keys;
  bool entries_are_one_axis;
  struct {
    offset each[leaves_of<Statement>];
  } entry_step = {};

  FANCY_HD void operator()(int64_t item) const {
    auto chunk = static_cast<offset>(item);
    const offset column = entry_packs.split_off(chunk);
    const int64_t* keys = runs.keys;
    const auto begin = static_cast<int64_t>(chunk) * runs.chunk;
    const int64_t end = lesser(begin + runs.chunk, runs.count);
    const bool cut_before = combines && runs.is_cut(begin);
    const bool cut_after = combines && runs.is_cut(end);
    const int64_t last_key = keys[end - 1];
    const int64_t partial_key = cut_before || cut_after ? last_key : runs.absent;
    if (partial_keys != nullptr && column == 0) partial_keys[chunk] = partial_key;

    // The entries of the runs that begin in this chunk.
    auto first = static_cast<offset>(begin);
    auto stop = static_cast<offset>(end);
    if (begin > 0 && !cut_before)
      while (first < stop && keys[first] == keys[begin - 1]) ++first;
    if (first == stop) return;
    if (!cut_after && last_key != runs.absent)
      while (widen(stop) < runs.count && keys[stop] == last_key) ++stop;

    const cursor origin = cursor_of(column);
    FANCY_NO_UNROLL
    for (offset k = first; k < stop;) {
      const int64_t key = keys[k];
      if (key == runs.absent) {
        ++k;
      } else if constexpr (combines) {
        auto total = generate<Width>([](int) { return identity_of<operation, partial>(); });
        bool continues = true;
        FANCY_NO_UNROLL
        while (continues) {
          // Asked first, so that the answer arrives while the value does.
          continues = k + 1 < stop && keys[k + 1] == key;
          const auto values = load(origin, column, k++);
          total = generate<Width>(
              [&](int lane) { return statement.writer.op(total[lane], convert<partial>(values[lane])); });
        }
        if (key == partial_key) {
          for_lanes<Width>(all_lanes<Width>, [&](int lane) { partials[item * Width + lane] = total[lane]; });
        } else {
          statement.write(cursor_at(origin, column, k - 1), total);
        }
      } else {
        statement.write(cursor_at(origin, column, k), load(origin, column, k));
        ++k;
      }
    }
  }

  using cursor = run_cursor<Mode, Width, leaves_of<Statement>>;

  FANCY_HD cursor cursor_of(offset pack_number) const {
    offset row = pack_number;
    const offset pack = path.strip_items.split_off(row);
    return path.template pack_at<Mode, Width, true>(row, pack);
  }

  /// `origin` is the cursor of `column` in entry 0. Only offsets meet after the branch: whole cursors would
  /// turn their references into generic pointers, and each constant behind them into a load.
  FANCY_HD cursor cursor_at(const cursor& origin, offset column, offset entry) const {
    cursor result{path.run, path.faults, all_lanes<Width>, {}};
    if (entries_are_one_axis) {
      path.advance(result.first, 1, origin.first);
      path.advance(result.first, entry, entry_step.each);
    } else {
      path.advance(result.first, 1, cursor_of(entry * entry_packs.divisor() + column).first);
    }
    return result;
  }

  FANCY_HD auto load(const cursor& origin, offset column, offset k) const {
    return statement.load(
        cursor_at(origin, column, runs.order != nullptr ? static_cast<offset>(runs.order[k]) : k));
  }
};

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

template <class Offset, int Width, class Executor, class Statement, class Partial>
void run_segments(const Executor& exec, const surveyed<Statement>& tree, const plan& chosen,
                  const segments& runs, Partial* partials, int64_t* partial_keys) {
  using kernel = segment_kernel<Statement, walk_mode<Offset, runs_on_device<Executor>, true, true>, Width>;
  const int64_t entry_packs = chosen.items / runs.count;
  for_each_item(exec, "accumulate in order", "sorted", ceil_div(runs.count, runs.chunk) * entry_packs,
                [&](fault_sink faults) {
                  const int outermost = max_rank - chosen.rank;
                  kernel body{tree.node,
                              {tree, chosen, faults},
                              runs,
                              divider<Offset>(static_cast<Offset>(entry_packs)),
                              partials,
                              partial_keys,
                              tree.extents[outermost] == runs.count};
                  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
                    body.entry_step.each[leaf] = static_cast<Offset>(tree.leaves[leaf].map.step[outermost]);
                  return body;
                });
}

template <breadth Breadth, class Executor, class Op, class T, class Space, class Value>
void run_round(const Executor& exec, const Op& op, const keyed_places<T, Space>& places,
               const full_shape& heads, const full_term<Value>& value, const segments& runs,
               compute_type<T>* partials, int64_t* partial_keys) {
  const full_term<memory<const int64_t, Space>> keys{{runs.keys}, heads, {{0, row_major(heads)}}};
  surveyed tree(
      make_statement(accumulate<Op, true>{op}, places.with_keys(keys.broadcast(value.extents)), value));
  constexpr bool tuned = Breadth == breadth::tuned;
  constexpr int width = tuned ? lanes_in(vector_bytes, decltype(tree.node)::facts.widest) : 1;
  const plan chosen = plan_in_order(tree, width, tuned && !exec.settings.forced.wide_offsets);
  if (exec.settings.dry_run == nullptr) tree.rebase();
  with_types_of<tuned, width>(chosen, [&]<class Offset, int Lanes>() {
    run_segments<Offset, Lanes>(exec, tree, chosen, runs, partials,
                                runs.needs_another_round() ? partial_keys : nullptr);
  });
}

/// `heads` is the value's shape with 1 along the axes of an entry; those must be the last axes.
template <class Executor, class Op, class T, class Space, class Value>
void accumulate_segments(const Executor& exec, const Op& op, const keyed_places<T, Space>& places,
                         const full_shape& heads, const full_term<Value>& value, segments runs) {
  using partial = compute_type<T>;
  constexpr bool combines = combines_updates<Op, T, typename Value::value_type>;
  if (!combines) runs.serial_limit = runs.longest_run;

  // Every round's memory is taken first, so that a failure leaves the target as it was.
  int64_t entries = 0;
  for (segments round = runs; round.needs_another_round(); entries += round.count)
    round = round.next(nullptr);
  const int64_t entry_size = element_count(value.extents) / runs.count;
  const scratch<partial, Space> all_partials(exec, shape{entries, entry_size});
  const scratch<int64_t, Space> all_keys(exec, shape{entries});
  partial* partials = all_partials.data();
  int64_t* keys = all_keys.data();
  run_round<breadth::tuned>(exec, op, places, heads, value, runs, partials, keys);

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
      if (exec.settings.dry_run == nullptr) partials += runs.count * entry_size, keys += runs.count;
      run_round<breadth::general>(exec, op, places, round_heads, results, runs, partials, keys);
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
