// The `stacked` strategy: a thread takes one column of several rows, and merges the updates that meet there.
// Atomics on one cache line run one after another, and rows this wide have no neighbours in their warp.
#pragma once

#include <fancy/exec/walk.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

template <class Statement, bool OnDevice>
struct stacked_kernel {
  Statement statement;
  walk<uint32_t, leaves_of<Statement>> path;
  uint32_t rows;

  FANCY_HD void operator()(thread_id id) const {
    const uint32_t item = id.block * block_threads + id.thread;
    if (item >= path.items) return;
    const auto cursor = path.template stack_at<narrow_mode<OnDevice, false>, stack_height>(item, rows);
    auto values = statement.load(cursor);
    // A merger that is known to be idle compiles to nothing.
    auto writer = statement.writer;
    writer.merger = {};
    statement.target.template locate<0>(cursor, [&]<class Places>(const Places& where) {
      auto firsts = where.cursor;
      merge_lanes(firsts, values);
      writer(Places{where.data, firsts}, values);
    });
  }

  /// Merges each value into an earlier lane that has the same place, and switches its own lane off.
  template <class Cursor, class Values>
  FANCY_HD void merge_lanes(Cursor& target, Values& values) const {
    uint32_t place[stack_height];
    // No offset has all its bits set.
    FANCY_UNROLL
    for (int lane = 0; lane < stack_height; ++lane)
      place[lane] = detail::has_lane(target.active, lane) ? target.template at<0>(lane) : UINT32_MAX;
    FANCY_UNROLL
    for (int late = stack_height - 1; late > 0; --late) {
      bool stays = place[late] != UINT32_MAX;
      FANCY_UNROLL
      for (int early = late - 1; early >= 0; --early) {
        if (!stays || place[early] != place[late]) continue;
        values[early] = detail::combine<OnDevice>(statement.writer.op, values[early], values[late]);
        stays = false;
      }
      if (!stays) target.active &= ~(lane_mask{1} << late);
    }
  }
};

}  // namespace fancy::detail
