// Walks any row: of any rank and reach, with indices that vary along it. Threads that are neighbours read
// neighbours in memory, and each has a few elements in flight.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/pass_cursor.hpp>

namespace fancy::detail {

inline constexpr int general_width = 4;

template <bool OnDevice, class Held>
struct general_runner : team<uint64_t> {
  static constexpr lane_mask row_lanes = 1;
  static constexpr bool is_alone = false;

  const row_launch<uint64_t>& launch;
  Held held;

  FANCY_HD general_runner(const row_launch<uint64_t>& plan, thread_id id, unsigned char* shared_memory)
      : team(plan.teams, plan.teams.is_across, id, shared_memory), launch(plan) {}

  template <class Stage, class Totals>
  FANCY_HD void reduce(const pass<uint64_t, Stage>& over, Totals& totals) const {
    for_each_pack(over, [&](const auto& at) {
      detail::absorb_all(over.statement.writer.reducer, totals[0], over.statement.load(at), at.active);
      detail::tidy(over.statement.writer.reducer, totals);
    });
  }

  template <class Statement>
  FANCY_HD void run(const pass<uint64_t, Statement>& last) const {
    for_each_pack(last, [&](const auto& at) { last.statement.run(at); });
  }

 private:
  /// Calls `visit(cursor)` for all of this thread's elements.
  template <class Tree, class Visit>
  FANCY_HD void for_each_pack(const pass<uint64_t, Tree>& over, const Visit& visit) const {
    const auto& walk = over.walk;
    as_members([&](unsigned any_member, unsigned /*thread*/) {
      const unsigned own = any_member & (walk.walkers() - 1);
      const uint64_t start = uint64_t{share_of(any_member, walk.walker_bits)} * walk.share_items;
      uint64_t next = start + own;
      auto left = static_cast<int>(detail::min_of<int64_t>(detail::widen(walk.columns * walk.lines - start),
                                                           walk.share_items)) -
                  static_cast<int>(own);
      FANCY_NO_UNROLL
      while (left > 0) {
        uint64_t offsets[leaves_of<Tree>];
        const uint64_t column = place(walk, offsets, next);
        const auto elements = static_cast<unsigned>(detail::min_of<uint64_t>(walk.columns - column, left));
        const auto trips = static_cast<int>((elements - 1) >> walk.walker_bits) + 1;
        FANCY_NO_UNROLL
        for (int trip = 0; trip < trips; trip += general_width) {
          pass_cursor<general_mode<OnDevice>, general_width, leaves_of<Tree>, Held> at(
              walk, launch.faults, held, (1U << detail::min_of(trips - trip, general_width)) - 1, offsets);
          at.is_first = next == 0 && trip == 0;
          visit(at);
          walk.advance(offsets, general_width, walk.trip);
        }
        left -= trips << walk.walker_bits;
        next += trips << walk.walker_bits;
      }
    });
  }

  /// The offsets of an element of this thread's row. Returns its column.
  template <int Leaves>
  FANCY_HD uint64_t place(const pass_walk<uint64_t, Leaves>& walk, uint64_t (&offsets)[Leaves],
                          uint64_t element) const {
    walk.place(offsets, launch.rows, item);
    const uint64_t column = walk.axes.rank > 1 ? walk.axes.extent[0].remainder(element) : element;
    FANCY_FOR_TABLE(a, max_rank, walk.axes.rank) {
      const bool has_extent = a < max_rank - 1 && a < walk.axes.rank - 1;
      walk.move(offsets, a, has_extent ? walk.axes.extent[a].split_off(element) : element);
    };
    return column;
  }
};

}  // namespace fancy::detail
