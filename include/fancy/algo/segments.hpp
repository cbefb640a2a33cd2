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
  static constexpr bool combines = combines_updates<typename Statement::writer_type::operation, element,
                                                    typename Statement::value_node::value_type>;

  /// A thread has one load in flight, so every thread counts (message_pass_prepared gains 6%). A larger tree
  /// would spill its registers.
  static constexpr bool wants_full_occupancy = sizeof(offset) == 4 && Width <= 4 && leaves_of<Statement> <= 5;

  Statement statement;
  walk<offset, leaves_of<Statement>> path;
  segments runs;
  divider<uint64_t> entry_packs;
  partial* partials;
  int64_t* partial_keys;
  bool entries_are_one_axis;
  struct {
    offset each[leaves_of<Statement>];
  } entry_step = {};

  FANCY_HD void operator()(int64_t item) const {
    auto chunk = static_cast<uint64_t>(item);
    const uint64_t column = entry_packs.split_off(chunk);
    const int64_t* keys = runs.keys;
    const auto begin = static_cast<int64_t>(chunk) * runs.chunk;
    const int64_t end = lesser(begin + runs.chunk, runs.count);
    const bool cut_before = combines && runs.is_cut(begin);
    const bool cut_after = combines && runs.is_cut(end);
    const int64_t last_key = keys[end - 1];
    const int64_t partial_key = cut_before || cut_after ? last_key : runs.absent;
    if (partial_keys != nullptr && column == 0) partial_keys[chunk] = partial_key;

    int64_t k = begin;
    if (begin > 0 && !cut_before)
      while (k < end && keys[k] == keys[begin - 1]) ++k;
    const int64_t stop = cut_after ? end : runs.count;
    const cursor origin = cursor_of(column);
    while (k < end) {
      const int64_t key = keys[k];
      const auto in_run = [&](int64_t entry) { return entry < stop && keys[entry] == key; };
      if (key == runs.absent) {
        ++k;
      } else if constexpr (combines) {
        pack<partial, Width> total = generate<Width>(
            [first = load(origin, column, k)](int lane) { return convert<partial>(first[lane]); });
        const auto add = [&](const auto& values) {
          total = generate<Width>(
              [&](int lane) { return statement.writer.op(total[lane], convert<partial>(values[lane])); });
        };
        ++k;
        FANCY_NO_UNROLL
        for (; in_run(k); ++k) add(load(origin, column, k));
        if (key == partial_key) {
          for_lanes<Width>(all_lanes<Width>, [&](int lane) { partials[item * Width + lane] = total[lane]; });
        } else {
          write_to<0>(statement.target, cursor_at(origin, column, k - 1), total, statement.writer);
        }
      } else {
        for (; in_run(k); ++k)
          write_to<0>(statement.target, cursor_at(origin, column, k), load(origin, column, k),
                      statement.writer);
      }
    }
  }

  using cursor = run_cursor<Mode, Width, leaves_of<Statement>>;

  FANCY_HD cursor cursor_of(uint64_t pack_number) const {
    auto row = static_cast<offset>(pack_number);
    const offset pack = path.strip_items.split_off(row);
    return path.template pack_at<Mode, Width, true>(row, pack);
  }

  /// `origin` is the cursor of `column` in entry 0.
  FANCY_HD cursor cursor_at(cursor origin, uint64_t column, int64_t entry) const {
    if (!entries_are_one_axis) return cursor_of(entry * entry_packs.divisor() + column);
    path.advance(origin.first, static_cast<offset>(entry), entry_step.each);
    return origin;
  }

  FANCY_HD auto load(const cursor& origin, uint64_t column, int64_t k) const {
    return statement.value.template load<Statement::value_leaf>(
        cursor_at(origin, column, runs.order != nullptr ? runs.order[k] : k));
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
                              divider<uint64_t>(entry_packs),
                              partials,
                              partial_keys,
                              tree.extents[outermost] == runs.count};
                  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
                    body.entry_step.each[leaf] = static_cast<Offset>(tree.leaves[leaf].map.step[outermost]);
                  return body;
                });
}

/// `heads` is the value's shape with 1 along the axes of an entry; those must be the last axes.
template <breadth Breadth = breadth::tuned, class Executor, class Op, class T, class Space, class Value>
void accumulate_segments(const Executor& exec, const Op& op, const keyed_places<T, Space>& places,
                         const full_shape& heads, const full_term<Value>& value, const segments& runs) {
  using partial = compute_type<T>;
  constexpr bool combines = combines_updates<Op, T, typename Value::value_type>;
  const full_term<memory<const int64_t, Space>> keys{{runs.keys}, heads, {{0, row_major(heads)}}};
  const auto whole =
      make_statement(accumulate<Op, true>{op}, places.with_keys(keys.broadcast(value.extents)), value);
  using statement_type = typename decltype(whole)::node_type;
  surveyed<statement_type> tree(whole);
  constexpr int width = Breadth == breadth::tuned ? lanes_in(vector_bytes, statement_type::facts.widest) : 1;
  const plan chosen =
      plan_in_order(tree, width, Breadth == breadth::tuned && !exec.settings.forced.wide_offsets);
  tree.rebase();

  // A round with more than one entry has a head axis, so the first axis is free to count its partial results.
  const bool more = combines && runs.needs_another_round();
  full_shape next_heads = at_full_rank(shape<0>{});
  next_heads[0] = more ? ceil_div(runs.count, runs.chunk) : 0;
  full_shape next_extents = next_heads;
  for (int d = 1; d < max_rank; ++d) next_extents[d] = heads[d] > 1 ? 1 : value.extents[d];
  const scratch<partial, Space> partials(exec, next_extents);
  const scratch<int64_t, Space> partial_keys(exec, next_heads);
  int64_t* next_keys = more ? partial_keys.data() : nullptr;

  if constexpr (Breadth == breadth::general) {
    run_segments<uint64_t, 1>(exec, tree, chosen, runs, partials.data(), next_keys);
  } else if (chosen.wide_offsets) {
    (chosen.width > 1 ? run_segments<uint64_t, width, Executor, statement_type, partial>
                      : run_segments<uint64_t, 1, Executor, statement_type, partial>)(exec, tree, chosen,
                                                                                      runs, partials.data(),
                                                                                      next_keys);
  } else {
    (chosen.width > 1 ? run_segments<uint32_t, width, Executor, statement_type, partial>
                      : run_segments<uint32_t, 1, Executor, statement_type, partial>)(exec, tree, chosen,
                                                                                      runs, partials.data(),
                                                                                      next_keys);
  }
  if constexpr (combines) {
    if (more)
      accumulate_segments<breadth::general>(
          exec, op, places, next_heads, partials.value(),
          {next_keys, nullptr, next_heads[0], runs.absent, runs.chunk,
           lesser(next_heads[0], runs.longest_run / runs.chunk + 1), runs.chunk + 1});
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
