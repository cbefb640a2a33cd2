// A prepared index: sorted once, so that every accumulation through it runs on the segments of
// deterministic().
#pragma once

#include <fancy/algo/index_positions.hpp>
#include <fancy/algo/reduce.hpp>
#include <fancy/algo/segments.hpp>
#include <fancy/algo/sorted_keys.hpp>
#include <fancy/op/algorithms.hpp>
#include <fancy/op/operators.hpp>

namespace fancy::detail {

/// Long chunks waste less at their ends, but only a large statement has enough of them to fill a device.
inline constexpr int64_t short_chunk = 32, long_chunk = 64;

/// Up to this length, a run costs less in one thread than a second launch would.
inline constexpr int64_t longest_serial_run = 129;

/// The index's values are positions, or the extent where the original skipped.
template <class ForMisses>
struct prepared_policy : ForMisses {
  using wrapped = ForMisses;

  segments runs;

  template <class Fitted>
  prepared_policy<Fitted> on_axis(int64_t extent, const Fitted& for_misses) const {
    if (extent != runs.absent)
      detail::throw_shape_error("subscript", "an index prepared for extent ", runs.absent,
                                " is used on an axis of extent ", extent);
    return {for_misses, runs};
  }
};

/// The length of the run of equal keys that starts at a position, or 0 within a run.
struct run_length_at {
  segments runs;

  FANCY_HD int64_t operator()(int64_t start) const {
    const int64_t key = runs.keys[start];
    if (key == runs.absent || (start > 0 && runs.keys[start - 1] == key)) return 0;
    int64_t inside = start;
    int64_t outside = runs.count;
    while (outside - inside > 1) {
      const int64_t middle = inside + (outside - inside) / 2;
      (runs.keys[middle] == key ? inside : outside) = middle;
    }
    return outside - start;
  }
};

template <class Unused>
struct preparing {
  template <class Executor, class Index, class Policy, bool Unique>
  static auto run(Executor exec, const qualified_index<Index, Policy, Unique>& item, int64_t extent) {
    // In a dry run the keys are not there, so `item` below must not try to read them.
    exec.settings.recording = exec.settings.dry_run();
    using space = typename Executor::space;
    checked_shape("prepare", shape{extent});
    const profiler_range range(exec, "prepare", item.index.shape());
    const auto positions = detail::positions_on_axis(exec, item, extent);
    const sorted_keys<space> sorted(exec, positions.data(), positions.size(), bits_to_hold(extent));

    segments runs{sorted.keys.data(), sorted.order.data(), positions.size(), extent, short_chunk, 0,
                  longest_serial_run};
    runs.longest_run =
        fancy::item(exec, fancy::reduce(map(run_length_at{runs}, arange(runs.count)), larger{}, 0));
    const owners<2> tables{{sorted.keys.memory_owner(), sorted.order.memory_owner()}};
    const auto index = detail::make_expression(access::term(detail::lower(detail::read_only(positions))),
                                               detail::join(access::arrays(positions), tables));
    using policy = prepared_policy<decltype(detail::policy_for_misses(item.policy))>;
    return qualified_index<std::remove_const_t<decltype(index)>, policy, Unique>{
        index, {detail::policy_for_misses(item.policy), runs}};
  }
};

template <class T, class Space, class ForMisses, bool Unique>
struct prepared_writes<
    bind<memory<T, Space>, slot<memory<const int64_t, Space>, prepared_policy<ForMisses>, Unique, 1>>> {
  /// Declines a target that has been sliced or rearranged since, or whose elements meet in other ways.
  template <class Executor, class Op, class Target, class Value>
  static bool try_run(const Executor& exec, const Op& op, const full_term<Target>& target,
                      const full_term<Value>& value) {
    const auto& slot = detail::part<0>(target.node.slots);
    const full_shape heads = detail::without_repeats(target, 1).extents;
    const strides<max_rank> in_order = row_major(heads);
    bool applies = element_count(heads) == slot.policy.runs.count && target.maps[1].base == 0 &&
                   detail::moves_are_distinct(surveyed<Target>(target), 0);
    for (int d = 0; d < max_rank; ++d) {
      const bool moves = target.maps[0].step[d] != 0;
      applies = applies && (heads[d] > 1 ? !moves && target.maps[1].step[d] == in_order[d]
                                         : moves || target.extents[d] == 1);
    }
    if (!applies) return false;
    const auto order = detail::heads_first(target.extents, heads);
    const keyed_places<T, Space> places{target.node.body.data, order(target.maps[0]), slot.step[0],
                                        slot.extent};
    segments runs = slot.policy.runs;
    if (detail::element_count(target.extents) / long_chunk >= 1 << 21) runs.chunk = long_chunk;
    detail::accumulate_segments(exec, op, places, heads_first(heads, heads).extents, value.remapped(order),
                                runs);
    return true;
  }
};

}  // namespace fancy::detail
