// The one kernel behind every reduction, fused with the value's tree and the target's.
#pragma once

#include <fancy/base/warp_merge.hpp>
#include <fancy/kernel/walk.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// Packs that a thread loads before it uses the first.
inline constexpr int reduction_batch = 4;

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

/// Stands where a statement has its writer. With `Merging`, the value is the partial states of an earlier
/// step.
template <class Reducer, bool Merging>
struct reduce_with {
  using reducer_type = Reducer;
  static constexpr bool merges_states = Merging;

  Reducer reducer;
};

/// One launch of a reduction_plan, as its kernel reads it.
template <class Offset, int Leaves>
struct reduction_walk {
  walk<Offset, Leaves> kept, reduced;
  divider<Offset> results;
  Offset parts, first_split, split_items;
  int group_bits, spacing_bits;
  bool packs_are_reduced;
  bool adds_to_partials;             // an earlier launch has written them
  run_layout<Offset, Leaves> packs;  // of the side that they run along
  Offset plain_items;                // the full packs of the reduced side if it is one axis, and else 0
  int64_t count;                     // elements behind each result
  void* partials;                    // null unless the reduction is split; then leaf 0 says where in a split
  int64_t partial_stride;
};

template <class Statement, class Mode, int Width>
struct reduction_kernel {
  using offset = typename Mode::offset;
  using reducer_type = typename Statement::writer_type::reducer_type;
  using state = typename reducer_type::state;
  using states = pack<state, Width>;
  static constexpr int leaves = leaves_of<Statement>;
  using cursor = run_cursor<Mode, Width, leaves>;
  static constexpr int results_ahead = 2;

  Statement statement;
  reduction_walk<offset, leaves> path;

  FANCY_HD const reducer_type& reducer() const { return statement.writer.reducer; }

  FANCY_HD void operator()(thread_id id) const {
    const unsigned group = 1U << path.group_bits;
    const unsigned member = id.thread >> path.spacing_bits & (group - 1);
    const unsigned part_in_block =
        path.packs_are_reduced ? id.thread >> path.group_bits : id.thread & ((1U << path.spacing_bits) - 1);
    offset split = offset{id.block} * (block_threads >> path.group_bits) + part_in_block;
    const bool exists = split < path.parts;
    const offset result = path.results.split_off(split);
    cursor origin = origin_of(result);
#if defined(__CUDA_ARCH__)
    states total = merge_group(folded(exists ? accumulate(origin, origin, split, member) : identities()),
                               id.thread, member);
    if (member != 0 || !exists) return;
#else
    if (member != 0 || !exists) return;
    const cursor later =
        origin_of(detail::min_of<offset>(result + results_ahead, path.results.divisor() - 1));
    states total = folded(accumulate(origin, later, split, 0));
    for (unsigned other = 1; other < group; ++other)
      total = merged(total, folded(accumulate(origin, later, split, other)));
#endif
    if (path.packs_are_reduced) origin.active = 1;
    if (path.partials != nullptr) {
      detail::for_lanes<Width>(origin.active, [&](int lane) {
        state& partial = static_cast<state*>(path.partials)[detail::widen(split) * path.partial_stride +
                                                            detail::widen(origin.template at<0>(lane))];
        partial = path.adds_to_partials ? reducer().merge(partial, total[lane]) : total[lane];
      });
    } else {
      const auto finished = detail::generate<Width>([&](int lane) {
        return detail::has_lane(origin.active, lane)
                   ? reducer().finish(total[lane], path.count, path.kept.faults)
                   : zero<typename reducer_type::result>();
      });
      detail::write_to<1>(statement.target.places, origin, finished, overwrite{});
    }
  }

  /// The cursor of a pack of results, or of one result whose packs run along the reduced side.
  FANCY_HD cursor origin_of(offset item) const {
    const offset pack = path.kept.strip_items.split_off(item);
    return moved(cursor{path.packs, path.kept.faults, all_lanes<Width>, {}}, path.kept, item, pack,
                 !path.packs_are_reduced);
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
    const offset group = offset{1} << path.group_bits;
    const offset start = (path.first_split + split) * path.split_items;
    const offset end = detail::min_of<offset>(path.reduced.items, start + path.split_items);
    const auto load = [&](const cursor& at) { return statement.load(at); };
    states total = identities();
    const auto absorb = [&](lane_mask active, const auto& values) {
      detail::for_lanes<Width>(
          active, [&](int lane) { total[lane] = reducer().merge(total[lane], lifted(values[lane])); });
    };
    offset item = start + member;

    // Whole batches of full packs along one axis need no division and no predicate.
    const offset plain_end = origin.active == all_lanes<Width> ? detail::min_of(end, path.plain_items) : 0;
    const offset lanes = path.packs_are_reduced ? Width : 1;
    FANCY_NO_UNROLL
    for (; item + (batch - 1) * group < plain_end; item += batch * group) {
      decltype(load(origin)) loaded[batch];
      FANCY_UNROLL
      for (int k = 0; k < batch; ++k) {
        cursor at = origin;
        at.active = all_lanes<Width>;
        path.kept.advance(at.first, (item + k * group) * lanes, path.reduced.run.step);
#if !defined(__CUDA_ARCH__)
        if constexpr (!Mode::on_device && Width > 1) {
          cursor ahead{path.packs, path.kept.faults, 1, {}};
          FANCY_UNROLL
          for (int leaf = 0; leaf < leaves; ++leaf)
            ahead.first[leaf] = later.first[leaf] + (item + k * group) * lanes * path.reduced.run.step[leaf];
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
      const offset pack = path.reduced.strip_items.split_off(row);
      const cursor at = moved(origin, path.reduced, row, pack, path.packs_are_reduced);
      absorb(at.active, load(at));
    }
    return total;
  }

  template <class Element>
  FANCY_HD state lifted(const Element& element) const {
    if constexpr (Statement::writer_type::merges_states) {
      return element;
    } else {
      return reducer().lift(element);
    }
  }

  FANCY_HD states identities() const {
    return detail::generate<Width>([&](int) { return reducer().identity(); });
  }

  /// Lanes along the reduced side belong to one result, which ends up in lane 0.
  FANCY_HD states folded(states total) const {
    if (path.packs_are_reduced)
      detail::for_lanes<Width>(all_lanes<Width> - 1,
                               [&](int lane) { total[0] = reducer().merge(total[0], total[lane]); });
    return total;
  }

  FANCY_HD states merged(states a, const states& b) const {
    detail::for_lanes<Width>(path.packs_are_reduced ? 1 : all_lanes<Width>,
                             [&](int lane) { a[lane] = reducer().merge(a[lane], b[lane]); });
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
    for (unsigned half = 1U << path.group_bits >> 1; half > 0; half /= 2) {
      const unsigned distance = half << path.spacing_bits;
      states other;
      if (distance < warp) {
        other = detail::from_later_thread(total, distance);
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

}  // namespace fancy::detail
