// The kernel of the `rows`, `spaced` and `lanes` strategies: a pack a thread.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

template <class Statement, class Mode, int Width>
struct pack_kernel {
  using offset = typename Mode::offset;
  /// One pack of half a vector keeps too few bytes in flight, so two are loaded before the first is written.
  static constexpr int items_per_thread =
      Mode::uniform_indices && Width > 1 && 2 * Width* Statement::facts.widest == vector_bytes ? 2 : 1;

  Statement statement;
  walk<offset, leaves_of<Statement>> path;

  FANCY_HD void operator()(thread_id id) const {
    if (path.patches) id = {id.strip, id.block, id.thread};
    if (is_specialised && !path.has_strips) id.strip = 0;
    constexpr int trip_items = items_per_thread * block_threads;
    offset item = offset{id.block} * path.trips * trip_items + id.thread;
    FANCY_NO_UNROLL
    for (int trip = 0; trip < path.trips && item < path.items; ++trip, item += trip_items) {
      const auto first = cursor_of(item, id.strip);
      if constexpr (items_per_thread == 1) {
        statement.run(first);
      } else {
        // A specialised kernel has no code for lanes that are off, so beyond the end it reads the first
        // again.
        const bool has_second = item + block_threads < path.items;
        auto second = cursor_of(has_second || !is_specialised ? item + block_threads : item, id.strip);
        if (!has_second && !is_specialised) second.active = 0;
        const auto early = statement.load(first);
        const auto late = statement.load(second);
        statement.write(first, early);
        if (has_second || !is_specialised) statement.write(second, late);
      }
    }
  }

  FANCY_HD auto cursor_of(offset item, unsigned strip) const {
    const offset pack = path.strip_items.split_off(item) + strip * path.strip_items.divisor();
    if constexpr (Mode::uniform_indices) return path.template spaced_pack_at<Mode, Width>(item, pack);
    return path.template pack_at<Mode, Width>(item, pack);
  }
};

}  // namespace fancy::detail
