// deterministic(): the last duplicate wins, and sums have the same bits on every run.
#pragma once

#include <fancy/algo/segment_rounds.hpp>
#include <fancy/algo/sorted_keys.hpp>
#include <fancy/exec/execute.hpp>
#include <fancy/kernel/ordered_writes.hpp>

namespace fancy::detail {

template <class Writer>
auto without_atomics(const Writer& writer) {
  if constexpr (Writer::accumulates) {
    return accumulate<typename Writer::operation, true>{writer.op};
  } else {
    return writer;
  }
}

/// A target's shape with 1 along some axes.
struct meeting_axes {
  full_shape serial;  // those that move it directly; only along the rest can two elements meet
  full_shape heads;   // those of them that no index varies along
};

template <class Target>
meeting_axes meeting_axes_of(const full_term<Target>& target) {
  const surveyed<Target> places(target);
  meeting_axes axes{target.extents, target.extents};
  if (!detail::moves_are_distinct(places, 0)) return axes;
  for (int d = 0; d < max_rank; ++d) {
    if (target.maps[0].step[d] == 0) continue;
    axes.serial[d] = 1;
    if (!places.moves_along({1, target.leaves - 1}, d)) axes.heads[d] = 1;
  }
  return axes;
}

template <executor Executor>
struct ordered_writes<Executor> {
  template <class Writer, class Target, class Value>
  static void add(scheduler<Executor>& work, const Writer& writer, const full_term<Target>& target,
                  const full_term<Value>& value, bool index_is_written) {
    // Only the sorted path keeps a sum in float until it is complete.
    constexpr bool sums_halves = Writer::accumulates && half_float<typename Target::value_type>;
    if constexpr (std::is_same_v<Executor, cpu> && !sums_halves) {
      // The CPU keeps the order anyway.
      detail::add_write<kernel_set::tuned, false>(work, writer, target, value, index_is_written);
    } else {
      if constexpr (names_places_once<Target>) {
        if (detail::is_one_to_one(surveyed<Target>(target), 0, true))
          return detail::add_write<kernel_set::tuned, false>(work, writer, target, value, index_is_written);
      }
      const auto [serial, heads] = detail::meeting_axes_of(target);
      if constexpr (!sums_halves) {
        if (!index_is_written && prefers_lines(work.exec, target.extents, serial, heads)) {
          const auto order = detail::heads_first(target.extents, serial);
          return add_lines(work,
                           detail::hold_statement(work, detail::without_atomics(writer),
                                                  target.remapped(order), value.remapped(order)),
                           detail::element_count(serial));
        }
      }
      if constexpr (Writer::accumulates) {
        const auto order = detail::heads_first(target.extents, heads);
        const full_shape leading = detail::heads_first(heads, heads).extents;
        const auto keyed = detail::keyed(work, target.remapped(order), leading);
        detail::add_rounds(
            work, writer.op, keyed.places, leading, value.remapped(order),
            runs_of(work, keyed.keys.data(), detail::element_count(heads), keyed.places.key_count));
      } else {
        detail::add_launch<kernel_set::tuned>(work, "write", writer, last_writers(work, target), value);
      }
    }
  }

  /// The target, less every subscript that a later one repeats.
  template <class Target>
  static auto last_writers(scheduler<Executor>& work, const full_term<Target>& target) {
    const full_shape heads = detail::meeting_axes_of(target).heads;
    const auto keyed = detail::keyed(work, target, heads);
    int64_t* keys = keyed.keys.data();
    const sorted_runs runs = runs_of(work, keys, element_count(heads), keyed.places.key_count);
    detail::add_items(work, "keep the last duplicate", "sorted", runs.count - 1,
                      [=](const running<Executor>& now) {
                        return keep_last_kernel{detail::real_segments(now, runs), now.real(keys)};
                      });
    return keyed.term();
  }

 private:
  /// Each step of a line waits for memory, so there must be lines enough to hide that, or few steps. Whole
  /// rows share one sorted key, which makes the sort cheap beside them.
  static bool prefers_lines(const Executor& exec, const full_shape& extents, const full_shape& serial,
                            const full_shape& heads) {
    const std::string_view forced = exec.settings.forced.strategy;
    if (forced == "lines" || forced == "sorted") return forced == "lines";
    const int64_t steps = element_count(serial);
    return steps <= 16 || element_count(extents) / steps >= (heads == extents ? 1 << 13 : 1 << 17);
  }

  template <class Statement>
  static void add_lines(scheduler<Executor>& work, surveyed<Statement>& tree, int64_t steps) {
    const plan chosen = detail::plan_in_order(tree, 1, false);
    const int64_t lines = chosen.items / steps;
    detail::add_items(work, "write in order", "lines", lines, [=, &tree](const running<Executor>& now) {
      return line_kernel<Statement, runs_on_device<Executor>>{
          tree.root(), detail::walk_of<uint64_t, leaves_of<Statement>>(tree, chosen, now.machine.faults()),
          static_cast<uint64_t>(lines)};
    });
  }

  static sorted_runs runs_of(scheduler<Executor>& work, const int64_t* keys, int64_t count, int64_t absent) {
    const sorted_keys sorted = detail::add_sort(work, keys, count, bits_to_hold(absent));
    constexpr int64_t chunk = 32;
    return {sorted.keys, sorted.order, count, absent, chunk, count, chunk + 1};
  }
};

}  // namespace fancy::detail
