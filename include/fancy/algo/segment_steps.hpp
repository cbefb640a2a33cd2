// The producer of a reduction by segment: its launches on a GPU, and its loops on a CPU.
#pragma once

#include <fancy/algo/cpu_segments.hpp>
#include <fancy/exec/scratch.hpp>
#include <fancy/kernel/segment_reduction.hpp>

namespace fancy::detail {

template <class Executor>
segment_bounds real_bounds(const running<Executor>& now, segment_bounds bounds) {
  bounds.offsets = now.real(bounds.offsets);
  return bounds;
}

template <class Executor>
segment_tiles real_tiles(const running<Executor>& now, segment_tiles shares) {
  shares.bounds = detail::real_bounds(now, shares.bounds);
  shares.cuts = now.real(shares.cuts);
  return shares;
}

template <class Executor>
FANCY_OUT_OF_LINE segment_tiles cut_into_tiles(scheduler<Executor>& work, const segment_bounds& bounds,
                                               int work_bits, int longest_whole) {
  const int64_t tiles = ((bounds.total + bounds.count - 1) >> work_bits) + 1;
  const segment_tiles shares{bounds,
                             scratch<segment_cut, typename Executor::space>(work, shape{tiles + 1}).data(),
                             tiles, work_bits, longest_whole};
  detail::add_items(work, "share out the segments", "items", tiles + 1,
                    [=](const running<Executor>& now) { return detail::real_tiles(now, shares); });
  return shares;
}

template <class Operand, class Reducer, class Space, bool HasRows>
struct segment_producer {
  using result = typename Reducer::result;
  using space = Space;
  using state = typename Reducer::state;
  static constexpr const char* purpose = "reduce by segment";

  full_term<Operand> operand;
  full_shape extents;
  int axis;
  Reducer reducer;
  segment_bounds bounds;
  result* stored = nullptr;

  /// Threads take whole segments, by even shares of the work. The offsets rise: a CPU has thrown otherwise.
  template <class Output>
  void add(scheduler<cpu>& work, const full_term<Output>& output) const {
    auto& tree = detail::hold_lines(work, output, operand);
    const auto walk =
        detail::lines_along<leaves_of<Output> + leaves_of<Operand>>(tree, axis, column_strips::width, false);
    const column_strips strips{walk.columns, walk.lines};
    const bool in_strips =
        walk.columns >= 3 && detail::lines_are_neighbours(tree, walk.along, leaves_of<Output>);
    [[maybe_unused]] const bool indices_vary = tree.any_index_varies_along(inner_axis);
    const int64_t all_work = bounds.total + bounds.count;
    detail::add_host_loop(work, purpose, all_work, all_work * walk.lines,
                          [=, &tree, how = reducer, placeholders = bounds](const running<cpu>& now,
                                                                           int64_t begin, int64_t end) {
                            const segment_bounds real = detail::real_bounds(now, placeholders);
                            const auto segments_before = [&](int64_t done) {
                              return detail::partition_point(
                                  0, real.count, [&](int64_t s) { return real.offsets[s + 1] + s < done; });
                            };
                            const cpu_segments<lined<Output, Operand>, Reducer> loops{
                                tree.root(),  detail::with_faults(now, walk), how,
                                real.offsets, segments_before(begin),         segments_before(end)};
                            if constexpr (HasRows) {
                              if (in_strips) return loops.reduce_strips(strips, indices_vary);
                            }
                            loops.reduce_lines();
                          });
  }

  template <class Executor, class Output>
  void add(scheduler<Executor>& work, const full_term<Output>& output) const {
    using root = lined<Output, Operand>;
    using running_now = running<Executor>;
    auto& tree = detail::hold_lines(work, output, operand);
    auto walk = detail::lines_along<leaves_of<root>>(tree, axis, width, true);
    const tuning& forced = work.exec.settings.forced;
    const bool are_neighbours = detail::lines_are_neighbours(tree, walk.along, leaves_of<Output>);
    const bool in_rows = HasRows && !tree.any_index_varies_along(inner_axis) &&
                         forced.strategy != along_rows &&
                         (forced.strategy == down_columns || (are_neighbours && walk.columns >= 2 * width));
    const int64_t packs_in_a_row = fancy::ceil_div(walk.columns, width);
    const int64_t packs = walk.lines / walk.columns * packs_in_a_row;
    const column_packs<width> numbering{divider<uint64_t>(packs), divider<uint64_t>(packs_in_a_row)};
    detail::lay_tile(walk, tile_lanes<state>, {INT32_MAX, are_neighbours, false});
    const int work_bits = in_rows ? row_tile_bits(work.exec, packs) : walk.tile.position_bits;
    const segment_tiles shares =
        detail::cut_into_tiles(work, bounds, work_bits, in_rows ? 1 << work_bits : 0);

    int64_t all_nodes = shares.tiles;
    for (int64_t nodes = shares.tiles; segment_parts<state>::has_parents(nodes);) all_nodes += nodes /= radix;
    const segment_parts<state> parts{scratch<state, Space>(work, shape{shares.tiles, walk.lines}).data(),
                                     scratch<state, Space>(work, shape{all_nodes, walk.lines}).data()};
    const auto make = [=, &tree, how = reducer]<class Body>(const running_now& now, std::type_identity<Body>,
                                                            const auto&... rest) {
      return Body{tree.root(),
                  how,
                  detail::with_faults(now, walk),
                  detail::real_tiles(now, shares),
                  {now.real(parts.ending), now.real(parts.going_on)},
                  rest...};
    };
    if (!in_rows) {
      const int64_t groups = fancy::ceil_div(walk.lines, walk.tile.lines());
      detail::add_blocks(work, purpose, "tiles", groups * shares.tiles, [=](const running_now& now) {
        return make(now, std::type_identity<segment_tile_kernel<root, Reducer>>{},
                    divider<uint32_t>(static_cast<uint32_t>(groups)));
      });
    } else if constexpr (HasRows) {
      using body = segment_rows_kernel<root, Reducer, width>;
      bool is_usual = true;
      for (int leaf = leaves_of<Output>; leaf < leaves_of<root>; ++leaf)
        is_usual = is_usual && (body::is_usually_vector(leaf)
                                    ? walk.across.is_vector[leaf] || !tree.leaves[leaf].touches_memory() ||
                                          tree.is_in_index(leaf)
                                    : walk.across.step[leaf] == 0);
      detail::add_items(work, purpose, "rows", shares.tiles * packs, [=](const running_now& now) {
        return make(now, std::type_identity<body>{}, numbering, is_usual);
      });
    }
    if (shares.tiles == 1) return;
    add_levels(work, shares, parts.going_on, walk.lines);
    detail::add_items(
        work, "join the long segments", "items", shares.tiles * packs, [=](const running_now& now) {
          return make(now, std::type_identity<join_parts_kernel<root, Reducer, width>>{}, numbering);
        });
  }

 private:
  static constexpr int radix = segment_parts<state>::radix;
  static constexpr int width =
      !HasRows ? 1
               : detail::min_of(detail::lanes_in(vector_bytes,
                                                 Operand::facts.narrowest > 0 ? Operand::facts.narrowest : 4),
                                sizeof(state) <= 4    ? 8
                                : sizeof(state) <= 16 ? 4
                                                      : 1);

  /// Long tiles split fewer segments, but there must be a few threads for each that the device holds.
  template <class Executor>
  int row_tile_bits(const Executor& exec, int64_t packs) const {
    if (exec.settings.forced.trips > 0) return detail::bits_to_count(exec.settings.forced.trips);
    const int64_t threads = int64_t{4096} * machine_of<Executor>::properties().multiprocessors;
    return min_of(
        max_of(detail::bits_to_count((bounds.total + bounds.count) / ceil_div(threads, packs)) - 1, 4), 7);
  }

  template <class Executor>
  void add_levels(scheduler<Executor>& work, const segment_tiles& shares, state* level, int64_t lines) const {
    for (int64_t nodes = shares.tiles, under = radix; segment_parts<state>::has_parents(nodes);
         nodes /= radix, under *= radix) {
      const state* children = std::exchange(level, level + nodes * lines);
      detail::add_items(work, "total the long segments", "items", nodes / radix * lines,
                        [=, how = reducer](const running<Executor>& now) {
                          return total_parts_kernel<Reducer>{how,
                                                             detail::real_tiles(now, shares),
                                                             divider<uint64_t>(lines),
                                                             now.real(children),
                                                             now.real(level),
                                                             under};
                        });
    }
  }
};

}  // namespace fancy::detail
