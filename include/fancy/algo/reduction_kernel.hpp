// The one kernel behind every reduction, fused with the value's tree and the target's.
#pragma once

#if defined(__CUDACC__)
#include <cub/util_ptx.cuh>
#endif

#include <fancy/exec/scratch.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/plan/reduction.hpp>

namespace fancy::detail {

/// With `Merging`, the statement's value is the partial states of an earlier launch.
template <class Statement, class Reducer, class Mode, int Width, bool Merging>
struct reduction_kernel {
  using offset = typename Mode::offset;
  using state = typename Reducer::state;
  using states = pack<state, Width>;
  static constexpr int leaves = leaves_of<Statement>;
  using cursor = run_cursor<Mode, Width, leaves>;
  static constexpr int results_ahead = 2;

  Statement statement;
  Reducer reducer;
  walk<offset, leaves> kept, reduced;
  divider<offset> results;
  offset parts, first_split, split_items;
  int group_bits, spacing_bits;
  bool packs_are_reduced;
  run_layout<offset, leaves> packs;  // of the side that they run along
  offset plain_items;                // the full packs of the reduced side if it is one axis, and else 0
  int64_t count;                     // elements behind each result
  state* partials;                   // null unless the reduction is split; then leaf 0 says where in a split
  offset partial_stride;

  FANCY_HD void operator()(thread_id id) const {
    const unsigned group = 1U << group_bits;
    const unsigned member = id.thread >> spacing_bits & (group - 1);
    const unsigned part_in_block =
        packs_are_reduced ? id.thread >> group_bits : id.thread & ((1U << spacing_bits) - 1);
    offset split = offset{id.block} * (block_threads >> group_bits) + part_in_block;
    const bool exists = split < parts;
    const offset result = results.split_off(split);
    cursor origin = origin_of(result);
#if defined(__CUDA_ARCH__)
    states total = merge_group(folded(exists ? accumulate(origin, origin, split, member) : identities()),
                               id.thread, member);
    if (member != 0 || !exists) return;
#else
    if (member != 0 || !exists) return;
    const cursor later = origin_of(detail::lesser<offset>(result + results_ahead, results.divisor() - 1));
    states total = folded(accumulate(origin, later, split, 0));
    for (unsigned other = 1; other < group; ++other)
      total = merged(total, folded(accumulate(origin, later, split, other)));
#endif
    if (packs_are_reduced) origin.active = 1;
    if (partials != nullptr) {
      detail::for_lanes<Width>(origin.active, [&](int lane) {
        state& partial = partials[split * partial_stride + origin.template at<0>(lane)];
        partial = first_split == 0 ? total[lane] : reducer.merge(partial, total[lane]);
      });
    } else {
      const auto finished = detail::generate<Width>([&](int lane) {
        return detail::has_lane(origin.active, lane) ? reducer.finish(total[lane], count, kept.faults)
                                                     : zero<typename Reducer::result>();
      });
      detail::write_to<1>(statement.target.places, origin, finished, statement.writer);
    }
  }

  /// The cursor of a pack of results, or of one result whose packs run along the reduced side.
  FANCY_HD cursor origin_of(offset item) const {
    const offset pack = kept.strip_items.split_off(item);
    return moved(cursor{packs, kept.faults, all_lanes<Width>, {}}, kept, item, pack, !packs_are_reduced);
  }

  static FANCY_HD cursor moved(cursor from, const walk<offset, leaves>& side, offset row, offset item,
                               bool is_packed) {
    const offset column = is_packed ? item * Width : item;
    const auto by = side.template pack_at<Mode, 1, true>(row, column);
    side.advance(from.first, 1, by.first);
    if (is_packed && side.columns - column < Width)
      from.active = (lane_mask{1} << (side.columns - column)) - 1;
    return from;
  }

  /// A CPU asks meanwhile for what `later` will gather, which is too many rows for its hardware to follow.
  FANCY_HD states accumulate(const cursor& origin, [[maybe_unused]] const cursor& later, offset split,
                             unsigned member) const {
    constexpr int batch = Mode::on_device ? reduction_batch : 1;
    const offset group = offset{1} << group_bits;
    const offset start = (first_split + split) * split_items;
    const offset end = detail::lesser<offset>(reduced.items, start + split_items);
    const auto load = [&](const cursor& at) { return statement.load(at); };
    states total = identities();
    const auto absorb = [&](lane_mask active, const auto& values) {
      detail::for_lanes<Width>(
          active, [&](int lane) { total[lane] = reducer.merge(total[lane], lifted(values[lane])); });
    };
    offset item = start + member;

    // Whole batches of full packs along one axis need no division and no predicate.
    const offset plain_end = origin.active == all_lanes<Width> ? detail::lesser(end, plain_items) : 0;
    const offset lanes = packs_are_reduced ? Width : 1;
    FANCY_NO_UNROLL
    for (; item + (batch - 1) * group < plain_end; item += batch * group) {
      decltype(load(origin)) loaded[batch];
      FANCY_UNROLL
      for (int k = 0; k < batch; ++k) {
        cursor at = origin;
        at.active = all_lanes<Width>;
        kept.advance(at.first, (item + k * group) * lanes, reduced.run.step);
#if !defined(__CUDA_ARCH__)
        if constexpr (!Mode::on_device && Width > 1) {
          cursor ahead{packs, kept.faults, 1, {}};
          FANCY_UNROLL
          for (int leaf = 0; leaf < leaves; ++leaf)
            ahead.first[leaf] = later.first[leaf] + (item + k * group) * lanes * reduced.run.step[leaf];
          detail::look_ahead<Statement::value_leaf>(statement.value, ahead, ask_for_line{});
        }
#endif
        loaded[k] = load(at);
      }
      FANCY_UNROLL
      for (int k = 0; k < batch; ++k) absorb(all_lanes<Width>, loaded[k]);
    }

    FANCY_NO_UNROLL
    for (; item < end; item += group) {
      offset row = item;
      const offset pack = reduced.strip_items.split_off(row);
      const cursor at = moved(origin, reduced, row, pack, packs_are_reduced);
      absorb(at.active, load(at));
    }
    return total;
  }

  template <class Element>
  FANCY_HD state lifted(const Element& element) const {
    if constexpr (Merging) {
      return element;
    } else {
      return reducer.lift(element);
    }
  }

  FANCY_HD states identities() const {
    return detail::generate<Width>([&](int) { return reducer.identity(); });
  }

  /// Lanes along the reduced side belong to one result, which ends up in lane 0.
  FANCY_HD states folded(states total) const {
    if (packs_are_reduced)
      detail::for_lanes<Width>(all_lanes<Width> - 1,
                               [&](int lane) { total[0] = reducer.merge(total[0], total[lane]); });
    return total;
  }

  FANCY_HD states merged(states a, const states& b) const {
    detail::for_lanes<Width>(packs_are_reduced ? 1 : all_lanes<Width>,
                             [&](int lane) { a[lane] = reducer.merge(a[lane], b[lane]); });
    return a;
  }

#if defined(__CUDACC__)
  /// A tree over the group: through shared memory between warps, then by shuffles. Member 0 gets the result.
  __device__ states merge_group(states total, unsigned thread, unsigned member) const {
    constexpr unsigned warp = 32;
    struct alignas(states) bytes {
      unsigned char each[sizeof(states)];
    };
    __shared__ bytes exchange[block_threads];
    FANCY_NO_UNROLL
    for (unsigned half = 1U << group_bits >> 1; half > 0; half /= 2) {
      const unsigned distance = half << spacing_bits;
      states other;
      if (distance < warp) {
        other = cub::ShuffleDown<warp>(total, static_cast<int>(distance), warp - 1, ~0U);
      } else {
        // Each slot is written in one round only, so one barrier a round is enough.
        if (member >= half && member < 2 * half) ::memcpy(&exchange[thread], &total, sizeof(states));
        __syncthreads();
        if (member < half) ::memcpy(static_cast<void*>(&other), &exchange[thread + distance], sizeof(states));
      }
      if (member < half) total = merged(total, other);
    }
    return total;
  }
#endif
};

/// A reduction's target, with a first leaf that numbers the results in row-major order for the partial
/// states.
template <class Target>
struct numbered {
  using value_type = typename Target::value_type;
  static constexpr tree_facts facts = tree_facts{.leaves = 1} + Target::facts;

  Target places;

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    places.visit(visitor, first + 1, use);
  }
};

template <class Offset, int Width, bool Merging, class Executor, class Statement, class Reducer>
void launch_reduction(const Executor& exec, const Statement& statement, const Reducer& reducer,
                      const census& kept, const census& reduced, const reduction_plan& chosen, int64_t count,
                      typename Reducer::state* partials) {
  using mode = walk_mode<Offset, runs_on_device<Executor>, !std::is_same_v<Executor, cpu>, true>;
  typename backend<Executor>::machine machine(exec);
  const fault_sink faults = machine.faults();
  plan reduced_walk = chosen.reduced;
  reduced_walk.strip_items = greater_of<int64_t>(reduced_walk.strip_items, 1);
  if constexpr (std::is_same_v<Executor, cpu>)
    machine.expect_elements_per_item(lesser(chosen.split_items, chosen.reduced.items) * Width);
  for (int64_t first_split = 0; first_split < chosen.splits; first_split += chosen.live_splits) {
    const int64_t parts = chosen.parts_from(first_split);
    machine.run(grid_size(ceil_div(parts, block_threads / chosen.group)),
                reduction_kernel<Statement, Reducer, mode, Width, Merging>{
                    statement,
                    reducer,
                    {kept, chosen.kept, faults},
                    {reduced, reduced_walk, faults},
                    divider<Offset>(static_cast<Offset>(chosen.kept.items)),
                    static_cast<Offset>(parts),
                    static_cast<Offset>(first_split),
                    static_cast<Offset>(chosen.split_items),
                    __builtin_ctz(chosen.group),
                    chosen.packs_are_reduced ? 0 : __builtin_ctz(block_threads / chosen.group),
                    chosen.packs_are_reduced,
                    walk<Offset, leaves_of<Statement>>(chosen.packs_are_reduced ? reduced : kept,
                                                       reduced_walk, faults)
                        .run,
                    static_cast<Offset>(
                        chosen.reduced.rank == 1 ? reduced.extents[inner_axis] / chosen.reduced.width : 0),
                    count,
                    partials,
                    static_cast<Offset>(element_count(kept.extents))});
  }
}

/// Reduces `value` along the axes where `target`, which it must not overlap, has one element and it does not.
template <bool Merging = false, class Executor, class Target, class Value, class Reducer>
void reduce_into(const Executor& exec, const full_term<Target>& target, const full_term<Value>& value,
                 const Reducer& reducer, int64_t count) {
  if (detail::element_count(target.extents) == 0) return;
  using state = typename Reducer::state;
  using statement_type = statement<overwrite, numbered<Target>, Value>;
  const full_term<iota<int64_t>> numbers{{}, target.extents, {{0, detail::row_major(target.extents)}}};
  const auto places = detail::assemble(numbered<Target>{target.node}, target.extents, numbers, target)
                          .broadcast(value.extents);
  auto side = detail::make_statement(overwrite{}, places, value);
  surveyed<statement_type> whole(side);
  side.extents = target.extents;
  surveyed<statement_type> kept(side);
  bool last_axis_is_reduced = false;
  for (int d = 0; d < max_rank; ++d) {
    side.extents[d] = target.extents[d] == 1 ? value.extents[d] : 1;
    if (value.extents[d] != 1) last_axis_is_reduced = target.extents[d] == 1;
  }
  surveyed<statement_type> reduced(side);

  constexpr bool on_cpu = std::is_same_v<Executor, cpu>;
  constexpr int state_budget = on_cpu ? 128 : 64;  // bytes of registers for a pack of states
  constexpr int most_lanes =
      sizeof(state) > state_budget / 2 ? 1 : 1 << (31 - __builtin_clz(state_budget / sizeof(state)));
  constexpr int width =
      Merging ? 1
              : detail::lesser(detail::lesser(detail::lanes_in(on_cpu ? 64 : vector_bytes,
                                                               detail::largest(Value::facts.widest, 1)),
                                              most_lanes),
                               16);
  constexpr bool narrow_kernels = !on_cpu && !Merging;
  device_properties device{};
  if constexpr (!on_cpu) device = typename backend<Executor>::machine(exec).properties();
  const reduction_plan chosen = detail::plan_reduction(
      whole, kept, reduced,
      {width, statement_type::value_leaf, last_axis_is_reduced,
       narrow_kernels && !exec.settings.forced.wide_offsets, !Merging, on_cpu ? nullptr : &device});
  const scratch<state, typename Executor::space> partials(
      exec, shape{chosen.splits > 1 ? chosen.live_splits : 0, detail::element_count(target.extents)});
  if (exec.settings.dry_run() != nullptr) {
    exec.settings.dry_run()->step(Merging ? "merge the partial results" : "fused", chosen.method(),
                                  detail::element_count(value.extents));
  } else {
    whole.rebase();
    detail::with_types_of<narrow_kernels, width>(chosen.packed(), [&]<class Offset, int Lanes>() {
      detail::launch_reduction<Offset, Lanes, Merging>(exec, whole.node, reducer, kept, reduced, chosen,
                                                       count, chosen.splits > 1 ? partials.data() : nullptr);
    });
  }
  if constexpr (!Merging) {
    if (chosen.splits == 1) return;
    // The splits take the place of one reduced axis.
    full_term<memory<const state, typename Executor::space>> stored{
        {partials.data()}, target.extents, {numbers.maps[0]}};
    int axis = 0;
    while (value.extents[axis] == target.extents[axis]) ++axis;
    stored.extents[axis] = chosen.live_splits;
    stored.maps[0].step[axis] = detail::element_count(target.extents);
    detail::reduce_into<true>(exec, target, stored, reducer, count);
  }
}

}  // namespace fancy::detail
