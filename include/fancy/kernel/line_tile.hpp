// A block's tile of lines in shared memory. Threads fill it in the order of global memory, and then each
// works on neighbours within a line.
#pragma once

#include <fancy/kernel/lines.hpp>
#include <fancy/kernel/thread_block.hpp>

namespace fancy::detail {

inline constexpr int most_tile_lanes = 16;

/// Elements of a tile for each thread.
template <class T>
inline constexpr int tile_lanes = sizeof(T) <= 4    ? 16
                                  : sizeof(T) <= 8  ? 8
                                  : sizeof(T) <= 16 ? 4
                                                    : 2;

template <class T>
inline constexpr int size_class = sizeof(T) <= 4   ? 0
                                  : sizeof(T) <= 8 ? 1
                                                   : 2;

/// Where element `line * positions + position` lies. The gaps spread every stride that is a power of two over
/// the banks. It is additive over numbers that share no bit.
FANCY_HD constexpr unsigned tile_slot(unsigned element, int size) {
  const int bank_bits = 5 - size;
  return element + (element >> bank_bits) + (element >> 2 * bank_bits);
}

template <class T>
FANCY_HD constexpr unsigned tile_slot(unsigned element) {
  return detail::tile_slot(element, size_class<T>);
}

template <class T, int Lanes>
using tile_memory = pack<T, detail::tile_slot<T>(Lanes* block_threads - 1) + 1>;

/// Every count is a power of two, given by its bits.
struct tile_layout {
  int line_bits, position_bits;
  int minor_bits;        // of a thread's number, which count positions unless `lines_are_minor`
  bool lines_are_minor;  // because they are neighbours in memory
  bool lanes_cross_lines;
  int lane_bits;                            // of the distance from one lane to the next
  unsigned lane_slots[3][most_tile_lanes];  // by `size_class`

  FANCY_HD unsigned lines() const { return 1U << line_bits; }
  FANCY_HD unsigned positions() const { return 1U << position_bits; }
  FANCY_HD unsigned minor_of(unsigned thread) const { return thread & ((1U << minor_bits) - 1); }
  FANCY_HD unsigned line_of(unsigned thread) const {
    return lines_are_minor ? minor_of(thread) : thread >> minor_bits;
  }
  FANCY_HD unsigned position_of(unsigned thread) const {
    return lines_are_minor ? thread >> minor_bits : minor_of(thread);
  }
};

/// The part of the lines that a tile holds.
struct tile_place {
  int64_t first_line, first_position;
  int positions;
};

template <int Leaves>
struct tile_walk : line_walk<Leaves> {
  tile_layout tile;
  uint64_t lane_step[Leaves];

  FANCY_HD tile_place place_of(unsigned line_group, int64_t first_position) const {
    return {int64_t{line_group} << tile.line_bits, first_position,
            static_cast<int>(detail::min_of<int64_t>(this->length - first_position, tile.positions()))};
  }

  /// Calls `visit(cursor, first lane, slot_of)` for a thread's elements, `Width` at a time.
  template <class T, int Lanes, int Width, class Visit>
  FANCY_HD void for_each_pack(unsigned thread, const tile_place& place, const Visit& visit) const {
    const unsigned line = tile.line_of(thread);
    const unsigned position = tile.position_of(thread);
    const auto lines_left =
        static_cast<int>(detail::min_of<int64_t>(this->lines - place.first_line, 1 << 30)) -
        static_cast<int>(line);
    const int positions_left = place.positions - static_cast<int>(position);
    const int count =
        lines_left <= 0 || positions_left <= 0
            ? 0
            : (((tile.lanes_cross_lines ? lines_left : positions_left) - 1) >> tile.lane_bits) + 1;
    auto first = this->at(this->start(place.first_line + line), place.first_position + position);
    const unsigned slot = detail::tile_slot<T>(line << tile.position_bits | position);
    FANCY_FOR_TABLE(trip, Lanes / Width, Lanes / Width) {
      const int lane = trip * Width;
      visit(this->template spaced<true, Width>(first, lane_step, count - lane), lane,
            [&](int later) { return slot + tile.lane_slots[size_class<T>][lane + later]; });
      first = this->moved(first, Width, lane_step);
    };
  }
};

/// Loads in flight want many lanes; registers and build time want few of a large tree.
template <class Node, int Lanes>
inline constexpr int pack_width_for = detail::min_of(leaves_of<Node> <= 1   ? 16
                                                     : leaves_of<Node> <= 4 ? 8
                                                                            : 4,
                                                     Lanes);

/// A thread's part of filling a tile with `make(element, lane)`, and with `absent` beyond the lines.
template <class Banked, int Lanes, class Tree, class Item, int Slots, class Make>
FANCY_HD void fill_tile(const Tree& tree, const tile_walk<leaves_of<Tree>>& walk, unsigned thread,
                        const tile_place& place, pack<Item, Slots>& tile, const Make& make,
                        const Item& absent) {
  constexpr int width = pack_width_for<typename Tree::operand_type, Lanes>;
  walk.template for_each_pack<Banked, Lanes, width>(
      thread, place, [&](const auto& cursor, int first, const auto& slot_of) {
        const auto values = tree.load(cursor);
        FANCY_UNROLL
        for (int lane = 0; lane < width; ++lane) tile[slot_of(lane)] = make(values[lane], first + lane);
        if (cursor.active != all_lanes<width>)
          detail::for_lanes<width>(~cursor.active, [&](int lane) { tile[slot_of(lane)] = absent; });
      });
}

template <class Tree, class Reducer, class State, int Slots>
FANCY_HD void load_states(const Tree& tree, const tile_walk<leaves_of<Tree>>& walk, const Reducer& reducer,
                          unsigned thread, const tile_place& place, pack<State, Slots>& states) {
  detail::fill_tile<State, tile_lanes<State>>(
      tree, walk, thread, place, states,
      [&](const auto& element, int /*lane*/) -> State { return reducer.lift(element); }, reducer.identity());
}

/// Makes running totals of a tile's states. They start again at each lane of `heads_of(thread)`.
template <class Reducer, class State, int Slots, class Heads>
FANCY_HD void scan_tile(const thread_block& block, const Reducer& reducer, pack<State, Slots>& states,
                        warp_totals<State>& shared, const Heads& heads_of) {
  constexpr int lanes = tile_lanes<State>;
  per_thread<lane_mask> heads;
  per_thread<State> totals;
  per_thread<pack<State, lanes>> own;
  block.each_alone([&](unsigned thread) {
    heads[thread] = heads_of(thread);
    const State* first = &states[detail::tile_slot<State>(thread * lanes)];
    own[thread] = detail::generate<lanes>([&](int lane) { return first[lane]; });
    FANCY_UNROLL
    for (int lane = 1; lane < lanes; ++lane)
      if (!detail::has_lane(heads[thread], lane))
        own[thread][lane] = reducer.merge(own[thread][lane - 1], own[thread][lane]);
    totals[thread] = own[thread][lanes - 1];
  });
  block.scan(reducer, totals, [&](unsigned thread) { return heads[thread] != 0; }, shared);
  block.each([&](unsigned thread) {
    const lane_mask before_a_head = (heads[thread] - 1) & ~heads[thread];
    State* first = &states[detail::tile_slot<State>(thread * lanes)];
    FANCY_UNROLL
    for (int lane = 0; lane < lanes; ++lane)
      first[lane] = detail::has_lane(before_a_head, lane) ? reducer.merge(totals[thread], own[thread][lane])
                                                          : own[thread][lane];
  });
}

/// The lanes of a thread at which a line starts.
template <int Lanes>
FANCY_HD lane_mask line_heads(const tile_layout& tile, unsigned thread) {
  if (tile.positions() >= Lanes) return (thread * Lanes & (tile.positions() - 1)) == 0 ? 1 : 0;
  return all_lanes<Lanes> / ((1U << tile.positions()) - 1);
}

}  // namespace fancy::detail
