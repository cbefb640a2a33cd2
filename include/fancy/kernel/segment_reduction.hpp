// The two kernels that reduce the segments of a tile: one for narrow elements, and one for rows.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/fetch.hpp>
#include <fancy/kernel/line_tile.hpp>
#include <fancy/kernel/segment_cuts.hpp>

namespace fancy::detail {

/// A block scans its tile, starting again at each segment, and reads the totals where segments end.
template <class Tree, class Reducer>
struct segment_tile_kernel {
  using state = typename Reducer::state;
  static constexpr int lanes = tile_lanes<state>;
  static constexpr int resident_blocks = leaves_of<typename Tree::operand_type> <= 1 ? 6 : 4;

  struct shared_memory {
    vector_words<lanes> is_head[block_threads];  // a byte for each position
    tile_memory<state, lanes> states;
    warp_totals<state> warps;
  };

  Tree tree;
  Reducer reducer;
  tile_walk<leaves_of<Tree>> walk;
  segment_tiles shares;
  segment_parts<state> parts;
  divider<uint32_t> line_groups;

  FANCY_HD void operator()(thread_id id, unsigned char* memory) const {
    const thread_block block{id.thread};
    if (block.is_stood_in_for()) return;
    auto& shared = *reinterpret_cast<shared_memory*>(memory);
    auto* is_head = reinterpret_cast<unsigned char*>(shared.is_head);
    const tile_layout& tile = walk.tile;
    uint32_t number = id.block;
    const int64_t first_line = int64_t{line_groups.split_off(number)} << tile.line_bits;
    const segment_cut from = shares.cuts[number];
    const segment_cut to = shares.cuts[number + 1];
    const tile_place place{first_line, from.element, shares.elements_between(from, to)};
    const int segments = shares.segments_between(from, to);
    const int64_t* offsets = shares.bounds.offsets + from.segment;
    const auto within_tile = [&](int64_t offset) {
      return static_cast<int>(
          detail::min_of<int64_t>(detail::max_of<int64_t>(offset - from.element, 0), place.positions));
    };

    block.each([&](unsigned thread) { shared.is_head[thread] = {}; });
    block.each([&](unsigned thread) {
      detail::load_states(tree, walk, reducer, thread, place, shared.states);
      for (auto s = static_cast<int>(thread); s < segments; s += block_threads) {
        const int end = within_tile(offsets[s + 1]);
        if (end > within_tile(offsets[s]) && end < place.positions) is_head[end] = 1;
      }
    });
    detail::scan_tile(block, reducer, shared.states, shared.warps, [&](unsigned thread) {
      return detail::line_heads<lanes>(tile, thread) |
             bits_of(shared.is_head[thread & (tile.positions() / lanes - 1)]);
    });
    block.each_alone([&](unsigned thread) {
      const unsigned line = thread & (tile.lines() - 1);
      if (first_line + line >= walk.lines) return;
      const auto start = walk.at(walk.start(first_line + line), from.segment);
      const int64_t part = number * walk.lines + first_line + line;
      for (auto s = static_cast<int>(thread >> tile.line_bits); s <= segments;
           s += block_threads >> tile.line_bits) {
        const int64_t begin = offsets[s];
        const int64_t end = s < segments ? offsets[s + 1] : to.element;
        const int last = within_tile(end) - 1;
        const state total = last >= within_tile(begin)
                                ? shared.states[detail::tile_slot<state>(line << tile.position_bits | last)]
                                : reducer.identity();
        if (s == segments) {
          parts.going_on[part] = total;
        } else if (s == 0 && begin < from.element) {
          parts.ending[part] = total;
        } else {
          tree.output.run(walk.template element<true>(walk.at(start, s)), detail::generate<1>([&](int) {
                            return reducer.finish(total, end - begin, walk.faults);
                          }));
        }
      }
    });
  }

 private:
  /// The product moves each byte's low bit into the top byte.
  static FANCY_HD lane_mask bits_of(const vector_words<lanes> bytes) {
    lane_mask bits = 0;
    FANCY_UNROLL
    for (int k = 0; k < (lanes + 3) / 4; ++k) bits |= (bytes.words[k] * 0x01020408U >> 24) << 4 * k;
    return bits;
  }
};

/// A thread takes a pack of columns down the rows of a tile. No index varies along the pack.
template <class Tree, class Reducer, int Width>
struct segment_rows_kernel {
  using state = typename Reducer::state;
  static constexpr int rows_in_flight = leaves_of<typename Tree::operand_type> <= 4 ? 4 : 2;

  Tree tree;
  Reducer reducer;
  line_walk<leaves_of<Tree>> walk;
  segment_tiles shares;
  segment_parts<state> parts;
  divider<uint64_t> by_packs, by_packs_in_a_row;

  FANCY_HD void operator()(int64_t item) const {
    auto tile = static_cast<uint64_t>(item);
    uint64_t row = by_packs.split_off(tile);
    const auto column = detail::widen(by_packs_in_a_row.split_off(row) * Width);
    const int64_t line = detail::widen(row) * walk.columns + column;
    const lane_mask active = walk.template first_lanes<Width>(walk.columns - column);
    const segment_cut from = shares.cuts[tile];
    const segment_cut to = shares.cuts[tile + 1];
    const auto start = walk.start(line);
    auto next = walk.at(start, from.element);
    int elements = shares.elements_between(from, to);
    int segments = shares.segments_between(from, to);
    int64_t segment = from.segment;
    int64_t begin = shares.bounds.offsets[segment];
    int64_t end = segments > 0 ? shares.bounds.offsets[segment + 1] : to.element;
    bool began_earlier = begin < from.element;
    const auto rows_up_to_end = [&](int64_t position) {
      return static_cast<int>(detail::min_of<int64_t>(detail::max_of<int64_t>(end - position, 0), elements));
    };
    const auto cursor_at = [&](const auto& place) {
      auto lanes = walk.template side_by_side<line_mode<true, true>, Width>(place, active);
      return segment_cursor<decltype(lanes)>{lanes, shares.bounds.offsets, segment, begin, end};
    };
    auto totals = detail::generate<Width>([&](int) { return reducer.identity(); });
    // One loop, so that the threads of a warp load together wherever their segments end.
    for (int left = rows_up_to_end(from.element);;) {
      const int rows = detail::min_of(left, rows_in_flight);
      pack<decltype(detail::fetch<Tree::operand_leaf>(tree.operand, cursor_at(next))), rows_in_flight>
          fetched;
      FANCY_UNROLL
      for (int k = 0; k < rows_in_flight; ++k)
        if (k < rows)
          fetched[k] = detail::fetch<Tree::operand_leaf>(tree.operand, cursor_at(walk.at(next, k)));
      FANCY_UNROLL
      for (int k = 0; k < rows_in_flight; ++k)
        if (k < rows)
          detail::absorb_each(reducer, totals, detail::computed(tree.operand, cursor_at(next), fetched[k]),
                              is_ufunc_reducer ? all_lanes<Width> : active);
      next = walk.at(next, rows);
      elements -= rows;
      left -= rows;
      if (left > 0) continue;

      if (segments <= 0 || began_earlier) {
        state* part = (segments <= 0 ? parts.going_on : parts.ending) + tile * walk.lines + line;
        if (begin < end) detail::for_lanes<Width>(active, [&](int lane) { part[lane] = totals[lane]; });
        if (segments <= 0) return;
      } else {
        tree.output.run(
            walk.template side_by_side<line_mode<true, true>, Width>(walk.at(start, segment), active),
            detail::generate<Width>(
                [&](int lane) { return reducer.finish(totals[lane], end - begin, walk.faults); }));
      }
      totals = detail::generate<Width>([&](int) { return reducer.identity(); });
      began_earlier = false;
      begin = end;
      ++segment;
      end = --segments > 0 ? shares.bounds.offsets[segment + 1] : to.element;
      left = rows_up_to_end(begin);
    }
  }

 private:
  /// Any other calls the caller's function, which must not see an inactive lane's zeros.
  static constexpr bool is_ufunc_reducer = std::is_empty_v<Reducer>;
};

}  // namespace fancy::detail
