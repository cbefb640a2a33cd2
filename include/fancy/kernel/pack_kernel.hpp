// The kernel of the `rows`, `spaced` and `lanes` strategies: a pack a thread.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

#if defined(FANCY_TRIPS_AT_ONCE)
inline constexpr int trips_at_once = FANCY_TRIPS_AT_ONCE;
#else
inline constexpr int trips_at_once = 1;
#endif

/// Runs a thread's `TripItems` packs on each of its trips. Those of one trip, or of a few, are all loaded before
/// the first is written.
template <int TripItems, class Statement, class Offset, int Leaves, class CursorOf>
FANCY_HD void run_packs(const Statement& statement, const walk<Offset, Leaves>& path, thread_id id,
                        const CursorOf& cursor_of) {
  constexpr int at_once = TripItems * trips_at_once;
  Offset item = Offset{id.block} * path.trips * (TripItems * block_threads) + id.thread;
  FANCY_NO_UNROLL
  for (int trip = 0; trip < path.trips && item < path.items; trip += trips_at_once, item += at_once * block_threads) {
    if constexpr (at_once == 1) {
      statement.run(cursor_of(item));
    } else {
      // Beyond the end a thread reads its first pack again, which is cheaper than switching lanes off.
      const auto exists = [&](int k) { return k == 0 || item + k * block_threads < path.items; };
      const auto cursor = [&](int k) { return cursor_of(exists(k) ? item + k * block_threads : item); };
      const auto values = detail::generate<at_once>([&](int k) { return statement.load(cursor(k)); });
      FANCY_UNROLL
      for (int k = 0; k < at_once; ++k)
        if (exists(k)) statement.write(cursor(k), values[k]);
    }
  }
}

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
    detail::run_packs<items_per_thread>(statement, path, id, [&](offset item) { return cursor_of(item, id.strip); });
  }

  FANCY_HD auto cursor_of(offset item, unsigned strip) const {
    const offset pack = path.strip_items.split_off(item) + strip * path.strip_items.divisor();
    if constexpr (Mode::uniform_indices) return path.template spaced_pack_at<Mode, Width>(item, pack);
    return path.template pack_at<Mode, Width>(item, pack);
  }
};

}  // namespace fancy::detail
