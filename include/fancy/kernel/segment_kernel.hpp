// The kernel that accumulates through sorted keys: no atomics, and the same order of operations on every run.
//
// The entries are cut into chunks, and a thread walks one chunk for one pack of columns. A run of equal keys
// that ends in the next chunk is finished by the thread that began it. A longer run is cut: each of its
// threads leaves one partial result, and those are the entries of the next, smaller, round. So a hot key is
// shared among threads, and every place is still updated once.
#pragma once

#include <fancy/base/ceil_div.hpp>
#include <fancy/kernel/walk.hpp>
#include <fancy/node/resolve.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// Keys in which equal ones are adjacent. Entries with the key `absent` are left out.
struct sorted_runs {
  const int64_t* keys;
  const int64_t* order;  // the value's entry for each key; null if they are in the same order
  int64_t count;
  int64_t absent;
  int64_t chunk;
  int64_t longest_run;   // an upper bound
  int64_t serial_limit;  // runs are cut only if some may be longer; at least chunk + 1

  FANCY_HD bool needs_another_round() const { return longest_run > serial_limit; }

  /// The round whose entries are this one's partial results, one for each chunk.
  sorted_runs next(const int64_t* partial_keys) const {
    const int64_t chunks = ceil_div(count, chunk);
    return {partial_keys, nullptr, chunks, absent, chunk, min_of(chunks, longest_run / chunk + 1), chunk + 1};
  }

  /// Whether one run covers the entry before `boundary`, the chunk after it, and more.
  FANCY_HD bool is_cut(int64_t boundary) const {
    return needs_another_round() && boundary > 0 && boundary + chunk < count &&
           keys[boundary - 1] != absent && keys[boundary - 1] == keys[boundary + chunk];
  }
};

/// What a run's updates are merged in, where they can be.
template <class Op, class T, class Value>
using partial_type = compute_type<std::conditional_t<can_merge_updates<Op, T, Value>, Value, T>>;

/// The statement's target is keyed by the sorted keys, and its value is in the original order.
template <class Statement, class Mode, int Width>
struct segment_kernel {
  using offset = typename Mode::offset;
  using element = typename Statement::target_type::value_type;
  using update = typename Statement::value_node::value_type;
  using operation = typename Statement::writer_type::operation;
  using partial = partial_type<operation, element, update>;
  static constexpr bool combines = can_merge_updates<operation, element, update>;

  /// A thread has one load in flight, so every thread counts (message_pass_prepared gains 5%). A larger tree
  /// would spill its registers.
  static constexpr bool wants_many_threads = sizeof(offset) == 4 && Width <= 4 && leaves_of<Statement> <= 5;

  Statement statement;
  walk<offset, leaves_of<Statement>> path;
  sorted_runs runs;
  divider<offset> entry_packs;
  partial* partials;
  int64_t* partial_keys;
  bool entries_are_one_axis;
  /// The threads of a warp have one chunk and the same indices, and differ in column.
  bool warps_share_entries;
  struct {
    offset each[leaves_of<Statement>];
  } entry_step = {};

  FANCY_HD void operator()(int64_t item) const {
    auto chunk = static_cast<offset>(item);
    const offset column = entry_packs.split_off(chunk);
    const int64_t* keys = runs.keys;
    const auto begin = static_cast<int64_t>(chunk) * runs.chunk;
    const int64_t end = min_of(begin + runs.chunk, runs.count);
    const bool cut_before = combines && runs.is_cut(begin);
    const bool cut_after = combines && runs.is_cut(end);
    const int64_t last_key = keys[end - 1];
    // If either end is cut, the chunk's last run is the one that is.
    const bool ends_partial = cut_before || cut_after;
    if (partial_keys != nullptr && column == 0) partial_keys[chunk] = ends_partial ? last_key : runs.absent;

    // The entries of the runs that begin in this chunk.
    auto first = static_cast<offset>(begin);
    auto stop = static_cast<offset>(end);
    if (begin > 0 && !cut_before)
      while (first < stop && keys[first] == keys[begin - 1]) ++first;
    if (first == stop) return;
    if (!cut_after && last_key != runs.absent)
      while (detail::widen(stop) < runs.count && keys[stop] == last_key) ++stop;

    const cursor origin = cursor_of(column);
    [[maybe_unused]] const auto leave_partial = [&](const auto& total) {
      detail::for_lanes<Width>(all_lanes<Width>,
                               [&](int lane) { partials[item * Width + lane] = total[lane]; });
    };
#if defined(__CUDA_ARCH__)
    if constexpr (combines && sizeof(offset) == 4 && Width > 1 && Statement::value_node::facts.slots > 0) {
      if (warps_share_entries) first = combine_as_a_warp(origin, first, stop, ends_partial, leave_partial);
    }
#endif
    FANCY_NO_UNROLL
    for (offset k = first; k < stop; ++k) {
      const int64_t key = keys[k];
      if (key == runs.absent) continue;
      if constexpr (combines) {
        totals total = identities();
        FANCY_NO_UNROLL
        for (;; ++k) {
          // Asked first, so that the answer arrives while the value does.
          const bool continues = k + 1 < stop && keys[k + 1] == key;
          total = combined(total, load(origin, column, k));
          if (!continues) break;
        }
        if (ends_partial && k + 1 == stop) {
          leave_partial(total);
        } else {
          statement.write(cursor_at(origin, column, k), total);
        }
      } else {
        statement.write(cursor_at(origin, column, k), load(origin, column, k));
      }
    }
  }

  using totals = pack<partial, Width>;

  static FANCY_HD totals identities() {
    return detail::generate<Width>([](int) { return identity_of<operation, partial>(); });
  }

  template <class Values>
  FANCY_HD totals combined(const totals& total, const Values& values) const {
    return detail::generate<Width>(
        [&](int lane) { return statement.writer.op(total[lane], detail::convert<partial>(values[lane])); });
  }

#if defined(__CUDACC__)
  /// Each thread evaluates the indices of one of the next 32 entries and hands the offsets round, so that an
  /// entry waits for memory once and not twice. It gives up at an index that misses, and returns the first
  /// entry of the first run that it has not finished.
  template <class Cursor, class LeavePartial>
  __device__ __forceinline__ offset combine_as_a_warp(const Cursor& origin, offset first, offset stop,
                                                      bool ends_partial,
                                                      const LeavePartial& leave_partial) const {
    constexpr unsigned everyone = ~0U;
    constexpr int leaves = leaves_of<Statement>;
    totals total = identities();
    FANCY_NO_UNROLL
    for (offset batch = first; batch < stop; batch += warp_threads) {
      const offset mine = batch + threadIdx.x % warp_threads;
      offset moves[leaves] = {};
      bool missed = mine < stop && runs.keys[mine] == runs.absent;
      if (mine < stop && !missed) {
        const auto entry = static_cast<offset>(runs.order[mine]);
        resolving_cursor<Mode, leaves> at{{path.run, path.faults, 1, {}}, moves, &missed};
        FANCY_UNROLL
        for (int leaf = 0; leaf < leaves; ++leaf) {
          moves[leaf] = (leaf < Statement::value_leaf ? mine : entry) * entry_step.each[leaf];
          at.first[leaf] = origin.first[leaf] + moves[leaf];
        }
        detail::write_to<0>(statement.target, at, statement.load(at), discard{});
      }
      if (__any_sync(everyone, missed)) return first;
      const unsigned ends = ::__ballot_sync(
          everyone, mine < stop && (mine + 1 == stop || runs.keys[mine + 1] != runs.keys[mine]));
      FANCY_NO_UNROLL
      for (offset k = 0; k < detail::min_of<offset>(warp_threads, stop - batch); ++k) {
        run_cursor<already_resolved<Mode>, Width, leaves> at{path.run, path.faults, all_lanes<Width>, {}};
        const auto fetch = [&](int leaf) {
          at.first[leaf] = origin.first[leaf] + ::__shfl_sync(everyone, moves[leaf], k);
        };
        FANCY_UNROLL
        for (int leaf = Statement::value_leaf; leaf < leaves; ++leaf) fetch(leaf);
        total = combined(total, statement.load(at));
        if (!detail::has_lane(ends, k)) continue;
        first = batch + k + 1;
        fetch(0);
        if (ends_partial && first == stop) {
          leave_partial(total);
        } else {
          statement.write(at, total);
        }
        total = identities();
      }
    }
    return stop;
  }
#endif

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

}  // namespace fancy::detail
