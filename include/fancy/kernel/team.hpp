// A team is the threads that share a row of a fused reduction: one, part of a warp, a block or a cluster.
#pragma once

#include <fancy/base/divider.hpp>
#include <fancy/base/warp.hpp>
#include <fancy/kernel/grid.hpp>

namespace fancy::detail {

#if defined(__CUDA_ARCH__)
inline constexpr bool runs_as_one_member = true;
#else
inline constexpr bool runs_as_one_member = false;
#endif

/// Of a thread over a row, in a specialised kernel.
inline constexpr int most_unrolled_trips = 16;

/// How a grid is shared out. A part is one range of one item of rows, and a team takes one part.
template <class Offset>
struct team_layout {
  Offset parts;
  Offset items;             // across rows, a split may have more parts than these
  divider<Offset> inner;    // of the two numbers that make a part's: the split along rows, else the item
  divider<uint32_t> turns;  // neighbouring blocks that run sibling reductions over the same parts
  unsigned splits;
  unsigned members;
  int member_bits;
  int part_bits;  // of the parts in a block
  bool is_across;
  bool is_cluster;     // a row's splits are the blocks of a cluster, and merge within the launch
  bool follows_batch;  // it would differ with the outermost extent
};

/// The shared memory that a team's merge needs, at the start.
constexpr int exchange_bytes(int total_bytes, bool is_across) {
  return total_bytes * (is_across ? block_threads : block_threads / warp_threads + 1);
}

/// A thread's place. Threads that are neighbours load neighbours in memory: they are members of one team, or,
/// if memory runs across the rows, of neighbouring teams.
template <class Offset, bool Plain = false, bool WithinWarp = false>
struct team {
  static constexpr bool is_plain = Plain;  // see row_launch

  const team_layout<Offset>& layout;
  bool is_across;
  unsigned char* shared;
  unsigned thread;
  unsigned member;
  unsigned turn = 0;
  unsigned split = 0;
  Offset item;
  bool exists;

  FANCY_HD team(const team_layout<Offset>& teams, bool across, thread_id id, unsigned char* shared_memory)
      : layout(teams), is_across(across), shared(shared_memory), thread(id.thread) {
    if (!Plain && layout.turns.divisor() > 1) turn = layout.turns.split_off(id.block);
    member = is_across ? thread >> layout.part_bits : thread & (size() - 1);
    const unsigned part = is_across ? thread & (spacing() - 1) : thread >> layout.member_bits;
    item = (Offset{id.block} << layout.part_bits) + part;
    exists = item < layout.parts;
    if (!Plain && layout.splits > 1) {
      const Offset inner = layout.inner.split_off(item);
      split = static_cast<unsigned>(is_across ? item : inner);
      if (is_across) {
        item = inner;
        exists = exists && item < layout.items;
      }
    }
  }

  FANCY_HD unsigned size() const { return layout.members; }

  /// Of a row, where `2^walker_bits` members have each.
  FANCY_HD unsigned share_of(unsigned any_member, int walker_bits) const {
    return (split << (layout.member_bits - walker_bits)) + (any_member >> walker_bits);
  }

  FANCY_HD unsigned spacing() const { return is_across ? 1U << layout.part_bits : 1; }

  /// A CPU has no barriers, so there a team's first member does the work of all.
  FANCY_HD bool is_idle() const {
#if defined(__CUDA_ARCH__)
    return false;
#else
    return member != 0 || !exists || thread >> (layout.part_bits + layout.member_bits) != 0;
#endif
  }

  /// Calls `work(member, thread)` for the members that this thread acts as.
  template <class Work>
  FANCY_HD void as_members(const Work& work) const {
#if defined(__CUDA_ARCH__)
    if (exists) work(member, thread);
#else
    for (unsigned each = 0; each < size(); ++each) work(each, thread + each * spacing());
#endif
  }

  /// Gives every member the merge of all members' totals, in an order that depends only on the layout. The
  /// whole block must call it.
  template <class Total, class Merge>
  FANCY_HD void merge([[maybe_unused]] Total& total, [[maybe_unused]] const Merge& merged) const {
#if defined(__CUDA_ARCH__)
    const unsigned span = size() * spacing();
    const auto merge_with = [&](unsigned distance) {
      total = merged(total, detail::from_other_lane<lane_apart::in_one_bit>(total, distance));
    };
    if constexpr (Plain && !WithinWarp && sizeof(Total) == 4) {
      FANCY_UNROLL
      for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
        if (distance >= span) return;
        merge_with(distance);
      }
    } else {
      FANCY_NO_UNROLL
      for (unsigned distance = spacing(); distance < detail::min_of<unsigned>(span, warp_threads);
           distance *= 2)
        merge_with(distance);
    }
    if (WithinWarp || span <= warp_threads || size() == 1) return;
    // Along rows, the 2^5 threads of a warp have one total.
    const unsigned sharing = is_across ? 0 : 5;
    const unsigned apart = detail::max_of<unsigned>(spacing(), warp_threads) >> sharing;
    const unsigned first = is_across ? thread & (spacing() - 1) : (thread & ~(span - 1)) >> sharing;
    auto* totals = reinterpret_cast<Total*>(shared);
    __syncthreads();
    if (is_across || thread % warp_threads == 0) totals[thread >> sharing] = total;
    __syncthreads();
    total = totals[first];
    FANCY_NO_UNROLL
    for (unsigned next = apart; next < (span >> sharing); next += apart)
      total = merged(total, totals[first + next]);
#if __CUDA_ARCH__ >= 900
    if (!Plain && !is_across && layout.is_cluster)
      merge_blocks(total, totals + block_threads / warp_threads, merged);
#endif
#endif
  }

 private:
#if __CUDA_ARCH__ >= 900
  template <class Total, class Merge>
  __device__ void merge_blocks(Total& total, Total* own, const Merge& merged) const {
    const auto of_block = [&](unsigned rank) {
      return *static_cast<const Total*>(::__cluster_map_shared_rank(own, rank));
    };
    if (thread == 0) {
      *own = total;
      asm volatile("fence.acq_rel.cluster;" ::: "memory");  // a plain arrival would have one in every warp
    }
    __cluster_barrier_arrive_relaxed();
    __cluster_barrier_wait();
    total = of_block(thread & (layout.splits - 1));
    FANCY_NO_UNROLL
    for (unsigned distance = 1; distance < layout.splits; distance *= 2)
      total = merged(total, detail::from_other_lane<lane_apart::in_one_bit>(total, distance));
    // No block may go on, or end, while another still reads its total. The shuffles have waited for that.
    __cluster_barrier_arrive_relaxed();
    __cluster_barrier_wait();
  }
#endif
};

}  // namespace fancy::detail
