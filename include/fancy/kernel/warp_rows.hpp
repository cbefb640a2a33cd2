// The last pass over short rows that each thread has reduced for itself. The warp takes its rows' elements in
// order, so that its stores fill whole sectors, and each thread asks the owner of a row for its results.
#pragma once

#include <fancy/kernel/pass_cursor.hpp>

namespace fancy::detail {

#if defined(__CUDA_ARCH__)

/// The cursor of an element whose row is another thread's, which has evaluated the functions of its results.
template <class Cursor, int Leaves>
struct borrowing_cursor : row_cursor<Cursor, Leaves> {
  unsigned to_owner;

  template <class Pack>
  FANCY_HD Pack of_own_row(const Pack& kept) const {
    return detail::from_other_lane<lane_apart::in_one_bit>(kept, to_owner);
  }
};

/// A thread has the results of the rows' item `item`, which lacks no lane. On the plain path every thread has
/// an item. The whole warp must call it.
template <class Cursor, bool Plain, class Statement, class Held>
FANCY_HD void run_rows_as_a_warp(const pass<uint32_t, Statement>& last, const row_launch<uint32_t>& launch,
                                 uint32_t item, const Held& held) {
  constexpr int leaves = leaves_of<Statement>;
  const auto cursor_at = [&](uint32_t row_item, unsigned column, const Held& results) {
    uint32_t offsets[leaves];
    last.walk.place(offsets, launch.rows, row_item);
    last.walk.move(offsets, 0, column);
    Cursor at(last.walk, launch.faults, results, all_lanes<Cursor::width>, offsets);
    at.is_first = column == 0;
    return at;
  };
  [[maybe_unused]] typename row_cursor<Cursor, leaves>::row_values of_row = {};
  // The optimiser leaves of this only what is kept.
  if constexpr (Plain)
    last.statement.load(row_cursor<Cursor, leaves>{cursor_at(item, 0, held), of_row, true});
  const unsigned lane = threadIdx.x % warp_threads;
  const unsigned columns = last.walk.columns;
  FANCY_ROW_LOOP
  for (unsigned trip = 0; trip < columns; ++trip) {
    const unsigned element = trip * warp_threads + lane;
    const unsigned owner = element * launch.column_reciprocal >> 16;
    const unsigned column = element - owner * columns;
    const Held results = detail::from_other_lane<lane_apart::in_one_bit>(held, lane ^ owner);
    if (!Plain && item - lane + owner >= launch.teams.parts) continue;
    const Cursor at = cursor_at(item - lane + owner, column, results);
    if constexpr (Plain) {
      last.statement.write(
          at, last.statement.load(borrowing_cursor<Cursor, leaves>{{at, of_row, false}, lane ^ owner}));
    } else {
      last.statement.run(at);
    }
  }
}

#endif

}  // namespace fancy::detail
