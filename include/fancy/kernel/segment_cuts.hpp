// Sharing out a reduction by segment. Elements and the ends of segments count alike as work, so tiles are
// even whatever the lengths. A segment that crosses tiles leaves a part in each, and a last launch joins
// them.
#pragma once

#include <fancy/kernel/lines.hpp>
#include <fancy/node/segment_of.hpp>

namespace fancy::detail {

/// `count + 1` offsets in [0, total]. They rise, unless a fault has been reported; no kernel relies on it for
/// more than its values. Elements from the last offset on are in no segment.
struct segment_bounds {
  const int64_t* offsets;
  int64_t count, total;
};

/// Where a tile starts: its first unfinished segment, and its first element.
struct alignas(16) segment_cut {
  int64_t segment, element;
};

struct segment_tiles {
  segment_bounds bounds;
  segment_cut* cuts;  // one more than tiles
  int64_t tiles;
  int work_bits;      // of a tile
  int longest_whole;  // a cut moves back to the start of a segment up to this length

  /// Finds a cut.
  FANCY_HD void operator()(int64_t tile) const {
    const int64_t work = detail::min_of(tile << work_bits, bounds.total + bounds.count);
    const int64_t segment = detail::partition_point(
        detail::max_of<int64_t>(work - bounds.total, 0), detail::min_of(work, bounds.count),
        [&](int64_t s) { return bounds.offsets[s + 1] + s < work; });
    const bool is_short =
        segment < bounds.count && bounds.offsets[segment + 1] - bounds.offsets[segment] <= longest_whole;
    cuts[tile] = {segment, is_short ? bounds.offsets[segment] : work - segment};
  }

  FANCY_HD int elements_between(const segment_cut& from, const segment_cut& to) const {
    return static_cast<int>(detail::min_of<int64_t>(detail::max_of<int64_t>(to.element - from.element, 0),
                                                    (1 << work_bits) + longest_whole));
  }

  /// Of the segments that end in a tile.
  FANCY_HD int segments_between(const segment_cut& from, const segment_cut& to) const {
    return static_cast<int>(detail::min_of<int64_t>(to.segment - from.segment, 1 << work_bits));
  }

  FANCY_HD bool splits_a_segment(const segment_cut& cut) const {
    return cut.segment < bounds.count && bounds.offsets[cut.segment] < cut.element;
  }

  FANCY_HD int64_t first_tile_of(int64_t segment) const {
    return (bounds.offsets[segment] + segment) >> work_bits;
  }
};

/// For each tile and line, the part of the segment that ends there, and of the one that goes on. The latter
/// are followed by levels of their totals, which let one thread join a segment of any length.
template <class State>
struct segment_parts {
  static constexpr int radix = 32;

  State *ending, *going_on;

  static FANCY_HD bool has_parents(int64_t nodes) { return nodes > 2 * radix; }
};

struct column_pack {
  uint64_t tile;
  int64_t line;  // the first
  lane_mask active;
};

/// Numbers the packs of `Width` neighbouring lines, tile after tile.
template <int Width>
struct column_packs {
  divider<uint64_t> in_a_tile, in_a_row;

  template <class Walk>
  FANCY_HD column_pack at(const Walk& walk, int64_t item) const {
    auto tile = static_cast<uint64_t>(item);
    uint64_t row = in_a_tile.split_off(tile);
    const auto column = detail::widen(in_a_row.split_off(row) * Width);
    return {tile, detail::widen(row) * walk.columns + column,
            walk.template first_lanes<Width>(walk.columns - column)};
  }
};

/// Merges `count` packs, `apart` states apart, into the totals.
template <class Reducer, class State, int Width>
FANCY_HD void merge_parts(const Reducer& reducer, pack<State, Width>& totals, lane_mask active,
                          const State* first, int64_t count, int64_t apart) {
  constexpr int in_flight = Width > 4 ? 2 : Width > 1 ? 4 : 8;
  for (; count > 0; count -= in_flight, first += count > 0 ? in_flight * apart : 0) {
    const auto some = detail::generate<in_flight>([&](int k) {
      return detail::generate<Width>([&](int lane) {
        return k < count && detail::has_lane(active, lane) ? first[k * apart + lane] : reducer.identity();
      });
    });
    FANCY_UNROLL
    for (int k = 0; k < in_flight; ++k)
      detail::for_lanes<Width>(all_lanes<Width>,
                               [&](int lane) { totals[lane] = reducer.merge(totals[lane], some[k][lane]); });
  }
}

/// Makes the totals of one level, where all tiles under them lie within one segment.
template <class Reducer>
struct total_parts_kernel {
  using state = typename Reducer::state;
  static constexpr int radix = segment_parts<state>::radix;

  Reducer reducer;
  segment_tiles shares;
  divider<uint64_t> by_lines;
  const state* children;
  state* totals;
  int64_t tiles_under;

  FANCY_HD void operator()(int64_t item) const {
    auto node = static_cast<uint64_t>(item);
    const uint64_t line = by_lines.split_off(node);
    const segment_cut end = shares.cuts[(node + 1) * tiles_under];
    if (!shares.splits_a_segment(end) ||
        shares.first_tile_of(end.segment) > detail::widen(node * tiles_under))
      return;
    const int64_t lines = detail::widen(by_lines.divisor());
    auto total = detail::generate<1>([&](int) { return reducer.identity(); });
    detail::merge_parts(reducer, total, 1, children + node * radix * lines + line, radix, lines);
    totals[item] = total[0];
  }
};

/// Finishes the segments that cross tiles.
template <class Tree, class Reducer, int Width>
struct join_parts_kernel {
  using state = typename Reducer::state;
  static constexpr int radix = segment_parts<state>::radix;

  Tree tree;
  Reducer reducer;
  line_walk<leaves_of<Tree>> walk;
  segment_tiles shares;
  segment_parts<state> parts;
  column_packs<Width> packs;

  FANCY_HD void operator()(int64_t item) const {
    const auto [tile, line, active] = packs.at(walk, item);
    const segment_cut cut = shares.cuts[tile];
    if (shares.cuts[tile + 1].segment <= cut.segment || !shares.splits_a_segment(cut)) return;
    auto totals = detail::generate<Width>([&](int) { return reducer.identity(); });
    detail::merge_parts(reducer, totals, active, parts.ending + tile * walk.lines + line, 1, 0);
    const state* level = parts.going_on + line;
    int64_t low = shares.first_tile_of(cut.segment);
    int64_t high = detail::widen(tile);
    for (int64_t nodes = shares.tiles; low < high; nodes /= radix) {
      const bool goes_up = parts.has_parents(nodes) && (low + radix - 1) / radix < high / radix;
      const int64_t inner_low = goes_up ? (low + radix - 1) / radix * radix : high;
      const int64_t inner_high = goes_up ? high / radix * radix : high;
      detail::merge_parts(reducer, totals, active, level + low * walk.lines, inner_low - low, walk.lines);
      detail::merge_parts(reducer, totals, active, level + inner_high * walk.lines, high - inner_high,
                          walk.lines);
      if (!goes_up) break;
      low = inner_low / radix;
      high = inner_high / radix;
      level += nodes * walk.lines;
    }
    const int64_t length = shares.bounds.offsets[cut.segment + 1] - shares.bounds.offsets[cut.segment];
    tree.output.run(
        walk.template side_by_side<line_mode<true>, Width>(walk.at(walk.start(line), cut.segment), active),
        detail::generate<Width>([&](int lane) { return reducer.finish(totals[lane], length, walk.faults); }));
  }
};

}  // namespace fancy::detail
