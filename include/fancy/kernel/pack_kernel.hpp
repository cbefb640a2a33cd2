// The kernel of the `rows`, `spaced` and `lanes` strategies: a pack a thread.
#pragma once

#include <fancy/base/spliced_store.hpp>
#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

template <class Mode>
struct looking_for_broadcasts : Mode {
  static constexpr bool looks_for_broadcasts = !is_specialised;  // its optimiser finds them
};

template <class Mode>
struct following_slides : Mode {
  static constexpr bool follows_slides = true;
};

template <class Mode>
struct splicing_packs : Mode {
  static constexpr int widest_spliced = widest_spliced_gather;
};

/// Half a vector or less keeps too few bytes in flight, so two packs are loaded before the first is written.
FANCY_HD constexpr int packs_in_flight(int width, int widest_bytes) {
  return width > 1 && 2 * width * widest_bytes <= vector_bytes ? 2 : 1;
}

template <class Statement, class Mode, int Width>
struct pack_kernel {
  using offset = typename Mode::offset;
  static constexpr bool reads_ahead = true;
  static constexpr int items_per_thread =
      Mode::uniform_indices ? detail::packs_in_flight(Width, Statement::facts.widest) : 1;

  Statement statement;
  walk<offset, leaves_of<Statement>> path;

  FANCY_HD void operator()(thread_id id) const {
    if (path.patches) id = {id.strip, id.block, id.thread};
    if (is_specialised && !path.has_strips) id.strip = 0;
    int left = path.trips * items_per_thread;
    offset item = path.first_item(id, left);
    const auto has_next = [&] { return --left > 0 && (item += path.trip_items.divisor()) < path.items; };
    if (item >= path.items || (overwrites_by_index<Statement> && path.is_in_a_gap(item))) return;
    FANCY_NO_UNROLL
    for (;;) {
      auto at = cursor_of(item, id.strip);
      if constexpr (items_per_thread == 1) {
        FANCY_NO_UNROLL
        for (;;) {
          if (left > 1) path.ask_for_next_trip(statement, item, at.first);
          statement.run(at);
          if (!has_next()) return;
          if (indexed<Statement> || path.trip_layers == 0) break;
          path.advance(at.first, path.trip_layers, path.outermost_step);
        }
      } else {
        // Beyond the end it reads the first again, and so needs no code for a pack that is off.
        const offset first = item;
        const bool has_second = has_next();
        const auto second = cursor_of(has_second ? item : first, id.strip);
        const auto early = statement.load(at);
        const auto late = statement.load(second);
        statement.write(at, early);
        if (!has_second) return;
        statement.write(second, late);
        if (!has_next()) return;
      }
    }
  }

  FANCY_HD auto cursor_of(offset item, unsigned strip) const {
    if constexpr (overwrites_by_index<Statement>) item = path.without_gaps(item);
    lane_mask lanes = all_lanes<Width>;
    if constexpr (Mode::uniform_indices && indexed<Statement>) {
      if (path.layers.elements != 0) lanes = (lane_mask{1} << path.layers.spread(item)) - 1;
    }
    const offset pack = path.strip_items.split_off(item) + strip * path.strip_items.divisor();
    auto at = Mode::uniform_indices ? path.template spaced_pack_at<Mode, Width>(item, pack)
                                    : path.template pack_at<Mode, Width>(item, pack);
    at.active &= lanes;
    return at;
  }
};

}  // namespace fancy::detail
