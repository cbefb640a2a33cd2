// A prepared index: sorted once, so that every accumulation through it runs on the sorted runs of
// deterministic().
#pragma once

#include <fancy/algo/grouped.hpp>
#include <fancy/algo/index_positions.hpp>
#include <fancy/algo/reduce.hpp>
#include <fancy/algo/segment_rounds.hpp>
#include <fancy/algo/sorted_keys.hpp>
#include <fancy/kernel/ordered_writes.hpp>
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
  static constexpr bool accumulates = true;
  static constexpr bool needs_nvcc = true;

  sorted_runs runs;
  uint64_t name;

  template <class Fitted>
  prepared_policy<Fitted> on_axis(int64_t extent, const Fitted& for_misses) const {
    if (extent != runs.absent)
      detail::throw_shape_error("subscript", "an index prepared for extent ", runs.absent,
                                " is used on an axis of extent ", extent);
    return {for_misses, runs, name};
  }

  /// Declines a target that has been sliced or rearranged since, or whose elements meet in other ways.
  template <class Executor, class Op, class Target, class Value>
  static bool try_accumulate(scheduler<Executor>& work, const Op& op, const full_term<Target>& target,
                             const full_term<Value>& value) {
    const auto& slot = detail::part<0>(target.node.slots);
    const full_shape heads = detail::heads_of(target);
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
    const keyed_places<typename Target::value_type, typename Executor::space> places{
        target.node.body.data, order(target.maps[0]), slot.step[0], slot.extent};
    sorted_runs chunked = slot.policy.runs;
    if (detail::element_count(target.extents) / long_chunk >= 1 << 21) chunked.chunk = long_chunk;
    detail::add_rounds(work, op, places, heads_first(heads, heads).extents, value.remapped(order), chunked);
    return true;
  }
};

/// In sorted order the groups are segments, and what the index skipped comes after the last.
template <class Index, class ForMisses, bool Unique>
struct groups_traits<qualified_index<Index, prepared_policy<ForMisses>, Unique>> {
  using groups = qualified_index<Index, prepared_policy<ForMisses>, Unique>;
  static constexpr bool is_grouping = true;

  static int64_t total(const groups& by) {
    static_assert(Index::rank == 1, "fancy: to reduce by a prepared index, it must have one axis");
    return by.policy.runs.count;
  }

  static auto lengths(const groups& by) { return fancy::count_nonzero(fancy::full(total(by), true), by); }

  template <class Executor>
  static segment_bounds bounds(scheduler<Executor>& work, const groups& by) {
    const sorted_runs runs = by.policy.runs;
    work.begin_operation(nullptr, by.index.shape(), access::arrays(by.index));
    return detail::once_by_name(work, by.policy.name, [&] {
      int64_t* offsets = scratch<int64_t, typename Executor::space>(work, shape{runs.absent + 1}).data();
      detail::add_items(work, "find the groups", "items", runs.absent + 1,
                        [=](const running<Executor>& now) { return find_offsets{runs, now.real(offsets)}; });
      return segment_bounds{offsets, runs.absent, runs.count};
    });
  }

  static auto arranged(const auto& values, const groups& by) {
    return values(
        fancy::unchecked(view<const int64_t, 1, typename Index::space>(by.policy.runs.order, {total(by)})));
  }

  template <class Result, class E>
  static E scan(const char* /*operation*/, const E& source, const auto&... /*rest*/) {
    static_assert(never<E>, "fancy: a scan needs segments; a prepared index serves only for reductions");
    return source;
  }
};

template <executor Executor>
struct preparing<Executor> {
  template <class Plain, class Index, class Policy, bool Unique>
  static auto run(const Plain& exec, const qualified_index<Index, Policy, Unique>& unsettled,
                  int64_t extent) {
    using space = typename Executor::space;
    checked_shape("prepare", shape{extent});
    scheduler work(exec);
    const auto& item = detail::settle(work, unsettled);
    const array<int64_t, Index::rank, space> positions(exec, item.index.shape());
    const array<int64_t, 1, space> keys(exec, positions.size());
    const array<int64_t, 1, space> order(exec, positions.size());
    const owners<3> tables =
        detail::join(access::arrays(positions), access::arrays(keys), access::arrays(order));
    work.begin_operation("prepare", positions.shape(), access::arrays(detail::lower(item.index)), tables);
    detail::add_fill<kernels_for_rank<Index::rank>>(work, "read the indices", positions,
                                                    detail::positions_on_axis(item, extent));
    detail::add_sort(work, positions.data(), positions.size(), bits_to_hold(extent),
                     {keys.data(), order.data()});

    sorted_runs runs{keys.data(), order.data(), positions.size(), extent, short_chunk, 0, longest_serial_run};
    const auto longest = detail::settle(
        work, fancy::reduce(fancy::map(run_length_at{runs}, fancy::arange(runs.count)), larger{}, 0));
    work.add_read(&runs.longest_run, longest.data(), sizeof(int64_t));
    work.submit();
    const auto index =
        detail::make_expression(access::term(detail::lower(detail::read_only(positions))), tables);
    using policy = prepared_policy<decltype(detail::policy_for_misses(item.policy))>;
    return qualified_index<std::remove_const_t<decltype(index)>, policy, Unique>{
        index, {detail::policy_for_misses(item.policy), runs, detail::new_name()}};
  }
};

}  // namespace fancy::detail
