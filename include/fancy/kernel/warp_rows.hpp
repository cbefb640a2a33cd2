// The last pass over short rows that each thread has reduced for itself. The warp takes its rows' elements in
// order, so that its stores fill whole sectors, and each thread asks the owner of a row for its results.
#pragma once

#include <fancy/kernel/pass_cursor.hpp>

namespace fancy::detail {

#if defined(__CUDA_ARCH__)

/// A thread has the lanes `own_lanes` of the rows' item `item`, and their results. The whole warp must call
/// it.
template <class Cursor, class Statement, class Held>
FANCY_HD void run_rows_as_a_warp(const pass<uint32_t, Statement>& last, const row_launch<uint32_t>& launch,
                                 uint32_t item, lane_mask own_lanes, const Held& held) {
  const unsigned lane = threadIdx.x % warp_threads;
  const unsigned columns = last.walk.columns;
  const unsigned reciprocal = (1U << 16) / columns + 1;
  FANCY_ROW_LOOP
  for (unsigned trip = 0; trip < columns; ++trip) {
    const unsigned element = trip * warp_threads + lane;
    const unsigned owner = element * reciprocal >> 16;
    const unsigned column = element - owner * columns;
    const Held results = detail::from_other_lane<lane_apart::in_one_bit>(held, lane ^ owner);
    const lane_mask rows = Cursor::width == 1
                               ? item - lane + owner < launch.teams.parts
                               : detail::from_other_lane<lane_apart::in_one_bit>(own_lanes, lane ^ owner);
    if (rows == 0) continue;
    uint32_t offsets[leaves_of<Statement>];
    last.walk.place(offsets, launch.rows, item - lane + owner);
    last.walk.move(offsets, 0, column);
    Cursor at(last.walk, launch.faults, results, rows, offsets);
    at.is_first = column == 0;
    last.statement.run(at);
  }
}

#endif

}  // namespace fancy::detail
