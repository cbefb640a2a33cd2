// The two kernels that reduce the segments of a tile: one for narrow elements, and one for rows.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/line_tile.hpp>
#include <fancy/kernel/segment_cuts.hpp>
#include <fancy/node/fetch.hpp>
#include <fancy/node/resolve.hpp>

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
  static constexpr int leaves = leaves_of<Tree>;

  /// Whether a leaf is expected to be a vector, and not a number for each row. Where an index array gathers
  /// rows, the other leaves are taken for weights.
  static FANCY_HD constexpr bool is_usually_vector(int leaf) {
    return Tree::operand_type::facts.widest_index == 0 ||
           (leaf < 64 && (Tree::facts.indexed_leaves >> leaf & 1) != 0);
  }

  Tree tree;
  Reducer reducer;
  line_walk<leaves_of<Tree>> walk;
  segment_tiles shares;
  segment_parts<state> parts;
  column_packs<Width> packs;
  bool is_usual;

  FANCY_HD void operator()(int64_t item) const {
    const column_pack own = packs.at(walk, item);
    const uint64_t tile = own.tile;
    const int64_t line = own.line;
    const lane_mask active = own.active;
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
    const auto in_segment = [&](const auto& cursor) {
      return segment_cursor<std::remove_cvref_t<decltype(cursor)>>{cursor, shares.bounds.offsets, segment,
                                                                   begin, end};
    };
    auto totals = detail::generate<Width>([&](int) { return reducer.identity(); });
    // One loop, so that the threads of a warp load together wherever their segments end.
    for (int left = rows_up_to_end(from.element);;) {
      int rows = detail::min_of(left, usual_rows);
      if (rows > 0 &&
          !(is_usual && active == all_lanes<Width> && try_usual_rows(totals, next, rows, in_segment))) {
        rows = detail::min_of(rows, any_rows);
        absorb_rows<any_rows>(totals, rows, active, [&](int k) {
          return in_segment(walk.template side_by_side<mode, Width>(walk.at(next, k), active));
        });
      }
      next = walk.at(next, rows);
      elements -= rows;
      left -= rows;
      if (left > 0) continue;

      if (segments <= 0 || began_earlier) {
        state* part = (segments <= 0 ? parts.going_on : parts.ending) + tile * walk.lines + line;
        if (begin < end) detail::for_lanes<Width>(active, [&](int lane) { part[lane] = totals[lane]; });
        if (segments <= 0) return;
      } else {
        tree.output.run(walk.template side_by_side<mode, Width>(walk.at(start, segment), active),
                        detail::generate<Width>([&](int lane) {
                          return reducer.finish(totals[lane], end - begin, walk.faults);
                        }));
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
  // In flight at once.
  static constexpr int usual_rows =
      leaves_of<typename Tree::operand_type> <= 6 && Tree::facts.segment_searches == 0 ? 4 : 2;
  static constexpr int any_rows = leaves_of<typename Tree::operand_type> <= 3 ? 2 : 1;

  using mode = line_mode<true, true>;

  template <int Most, class CursorOf>
  FANCY_HD void absorb_rows(pack<state, Width>& totals, int rows, lane_mask active,
                            const CursorOf& cursor_of) const {
    pack<decltype(detail::fetch<Tree::operand_leaf>(tree.operand, cursor_of(0))), Most> fetched;
    FANCY_UNROLL
    for (int k = 0; k < Most; ++k)
      if (k == 0 || k < rows) fetched[k] = detail::fetch<Tree::operand_leaf>(tree.operand, cursor_of(k));
    FANCY_UNROLL
    for (int k = 0; k < Most; ++k)
      if (k == 0 || k < rows)
        detail::absorb_each(reducer, totals, detail::computed(tree.operand, cursor_of(0), fetched[k]),
                            is_ufunc_reducer ? all_lanes<Width> : active);
  }

  /// A test of a leaf's layout, or the report of a bad index, would make each row wait for the one before it.
  /// So all indices come first, and this declines if one misses.
  template <class InSegment>
  FANCY_HD bool try_usual_rows(pack<state, Width>& totals, const pack<uint64_t, leaves>& first, int rows,
                               const InSegment& in_segment) const {
    run_layout<uint64_t, leaves> usual;
    FANCY_FOR(leaf, leaves) {
      usual.is_vector[leaf] = is_usually_vector(leaf);
      usual.step[leaf] = is_usually_vector(leaf) ? walk.across.step[leaf] : 0;
    };
    const fault_sink unreported;
    auto places = detail::generate<usual_rows>([&](int k) { return walk.at(first, k); });
    if constexpr (indexed<typename Tree::operand_type>) {
      bool missed = false;
      FANCY_UNROLL
      for (int k = 0; k < usual_rows; ++k) {
        bool own_missed = false;
        resolving_cursor<mode, leaves> cursor{
            {usual, unreported, k == 0 || k < rows ? 1U : 0U, {}}, places[k].lanes, &own_missed};
        FANCY_UNROLL
        for (int leaf = 0; leaf < leaves; ++leaf) cursor.first[leaf] = places[k][leaf];
        tree.load(in_segment(cursor));
        missed = missed || (own_missed && k < rows);
      }
      if (missed) return false;
    }
    absorb_rows<usual_rows>(totals, rows, all_lanes<Width>, [&](int k) {
      run_cursor<already_resolved<mode>, Width, leaves> cursor{usual, walk.faults, all_lanes<Width>, {}};
      FANCY_UNROLL
      for (int leaf = 0; leaf < leaves; ++leaf) cursor.first[leaf] = places[k][leaf];
      return in_segment(cursor);
    });
    return true;
  }
};

}  // namespace fancy::detail
