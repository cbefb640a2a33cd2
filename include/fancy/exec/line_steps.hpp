// What the steps that walk lines share: their tree, their launch on a GPU, and their loop on a CPU.
#pragma once

#include <fancy/exec/launch.hpp>
#include <fancy/plan/lines.hpp>
#include <fancy/plan/streams.hpp>

namespace fancy::detail {

/// Has the operand's shape.
template <class Output, class Operand>
auto& hold_lines(schedule& work, const full_term<Output>& output, const full_term<Operand>& operand) {
  auto& tree = work.hold(lined<Output, Operand>{output.node, operand.node}, output, operand);
  tree.extents = operand.extents;
  tree.first_axis = 0;
  return tree;
}

/// A tree whose lines were taken out, with those as its innermost axis.
FANCY_OUT_OF_LINE inline const census& with_lines(schedule& work, const census& tree, const uint64_t* along,
                                                  int64_t length) {
  census& whole = work.storage.make<census>(detail::copy_of(tree, work.storage));
  add_inner_axis(whole);
  whole.extents[inner_axis] = length;
  for (int leaf = 0; leaf < whole.leaves.size; ++leaf) {
    whole.leaves[leaf].map.step[inner_axis] = static_cast<int64_t>(along[leaf]);
    whole.leaves[leaf].field = nullptr;
  }
  work.add_tree(whole);
  return whole;
}

template <class Executor, int Leaves>
tile_walk<Leaves> with_faults(const running<Executor>& now, tile_walk<Leaves> walk) {
  walk.faults = now.machine.faults();
  return walk;
}

/// Adds the launch of `make_body(running)`, a body with a `shared_memory`. Its blocks go through `in_order`,
/// if that is not null.
template <class Executor, class MakeBody>
void add_blocks(scheduler<Executor>& work, const char* purpose, const char* method, int64_t blocks,
                const MakeBody& make_body, const census* in_order = nullptr) {
  const grid_size planned(blocks);
  work.add({.purpose = purpose, .method = method, .items = blocks}, [=](const running<Executor>& now) {
    using body = just<decltype(make_body(now))>;
    grid_size grid = planned;
    if (in_order != nullptr) {
      stream_finder streams({blocks});
      streams.search(*in_order, *in_order);
      grid.ahead = streams.found().requests;
    }
    now.machine.run_teams(grid, make_body(now), {sizeof(typename body::shared_memory), 1});
  });
}

/// Adds `loop(running, begin, end)` over parts of [0, count), on as many threads as `elements` are worth.
template <class Loop>
void add_host_loop(scheduler<cpu>& work, const char* purpose, int64_t count, int64_t elements,
                   const Loop& loop) {
  constexpr int64_t worth_a_thread = 1 << 14;
  work.add({.purpose = purpose, .method = "cpu", .items = elements}, [=](const running<cpu>& now) {
    const int64_t threads =
        min_of(min_of<int64_t>(threads_available(now.exec), count), elements / worth_a_thread);
    detail::in_parallel(static_cast<int>(threads), count,
                        [&](int64_t begin, int64_t end) { loop(now, begin, end); });
    now.machine.throw_if_raised();
  });
}

/// A CPU's cursors in one direction. No loop runs over the leaves: g++ would make vectors of their offsets,
/// and then stall on reading each back.
template <int Leaves, class Each = std::make_integer_sequence<int, Leaves>>
struct cpu_run;

template <int Leaves, int... Leaf>
struct cpu_run<Leaves, std::integer_sequence<int, Leaf...>> {
  template <int Width, class Mode = line_mode<false>>
  using cursor = run_cursor<Mode, Width, Leaves>;

  const fault_sink& faults;
  run_layout<uint64_t, Leaves> layout;

  cpu_run(const fault_sink& sink, const uint64_t (&step)[Leaves])
      : faults(sink), layout{{step[Leaf]...}, {}} {}

  template <int Width, class Mode = line_mode<false>>
  cursor<Width, Mode> from(const auto& first, uint64_t further = 0) const {
    return {layout, faults, all_lanes<Width>, {first[Leaf] + further * layout.step[Leaf]...}};
  }

  template <class Cursor>
  void advance(Cursor& at) const {
    ((at.first[Leaf] += Cursor::width * layout.step[Leaf]), ...);
  }
};

/// A CPU takes neighbouring lines in strips, so that it reads whole cache lines and keeps their states in L1.
struct column_strips {
  static constexpr int width = 16;
  static constexpr int packs = 16;

  int64_t columns, lines;

  int64_t in_a_row() const { return ceil_div(columns, width * packs); }
  int64_t count() const { return lines / columns * in_a_row(); }
  int64_t first_column(int64_t strip) const { return strip % in_a_row() * width * packs; }
  int64_t first_line(int64_t strip) const { return strip / in_a_row() * columns + first_column(strip); }
  int columns_of(int64_t strip) const {
    return static_cast<int>(min_of<int64_t>(columns - first_column(strip), int64_t{width} * packs));
  }

  /// Calls `visit(cursor, pack's number)` across `count` columns.
  template <bool UniformIndices, int Leaves, class Visit>
  static void sweep(const line_walk<Leaves>& walk, pack<uint64_t, Leaves> first, int count,
                    const Visit& visit) {
    for (int k = 0; k * width < count; ++k) {
      visit(walk.template side_by_side<line_mode<false, UniformIndices>, width>(
                first, walk.template first_lanes<width>(count - k * width)),
            k);
      first = walk.moved(first, width, walk.across.step);
    }
  }
};

}  // namespace fancy::detail
