// The producer of running totals: its launches on a GPU, and its loops on a CPU.
#pragma once

#include <fancy/exec/line_steps.hpp>
#include <fancy/exec/scratch.hpp>
#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/scan_kernel.hpp>

namespace fancy::detail {

template <class Tree, class Reducer>
[[gnu::flatten]] void scan_line(const Tree& tree, const line_walk<leaves_of<Tree>>& walk,
                                const Reducer& reducer, int64_t line) {
  using output = decltype(tree.output);
  auto at = walk.start(line);
  auto running_total = reducer.identity();
  [[maybe_unused]] pack<typename line_total_of<output>::type, 1> total;
  if constexpr (reduces_lines<output>) total[0] = tree.output.reducer.identity();
  for (int64_t left = walk.length; left > 0; --left, at = walk.at(at, 1)) {
    const auto cursor = walk.template element<false>(at);
    running_total = reducer.merge(running_total, reducer.lift(tree.load(cursor)[0]));
    const auto result =
        detail::generate<1>([&](int) { return reducer.finish(running_total, 0, walk.faults); });
    if constexpr (reduces_lines<output>) {
      tree.output.add(total[0], cursor, result);
    } else {
      tree.output.run(cursor, result);
    }
  }
  if constexpr (reduces_lines<output>)
    tree.output.finish(total[0], walk.template element<false>(walk.start(line)), walk.length);
}

template <class Tree, class Reducer>
[[gnu::flatten]] void scan_strip(const Tree& tree, const line_walk<leaves_of<Tree>>& walk,
                                 const Reducer& reducer, int64_t first_line, int columns) {
  constexpr int width = column_strips::width;
  pack<typename Reducer::state, width> totals[column_strips::packs];
  for (int k = 0; k * width < columns; ++k)
    totals[k] = detail::generate<width>([&](int) { return reducer.identity(); });
  auto at = walk.start(first_line);
  for (int64_t left = walk.length; left > 0; --left, at = walk.at(at, 1)) {
    column_strips::sweep<false>(walk, at, columns, [&](const auto& cursor, int k) {
      detail::absorb_each(reducer, totals[k], tree.load(cursor), cursor.active);
      tree.output.run(cursor, detail::generate<width>(
                                  [&](int lane) { return reducer.finish(totals[k][lane], 0, walk.faults); }));
    });
  }
}

template <class Operand, class Reducer, class Space>
struct scan_producer {
  using result = typename Reducer::result;
  using space = Space;
  using state = typename Reducer::state;
  static constexpr const char* purpose = "scan";

  full_term<Operand> operand;
  full_shape extents;
  int axis;
  Reducer reducer;
  result* stored = nullptr;

  /// Whether `blocks` that each walk whole lines, `positions` at a time, keep the executor busy.
  template <class Executor>
  bool has_lines_enough([[maybe_unused]] const Executor& exec, [[maybe_unused]] int64_t blocks,
                        [[maybe_unused]] int64_t positions) const {
    if constexpr (runs_on_device<Executor>) {
      if (exec.settings.forced.splits > 0) return exec.settings.forced.splits == 1;
      return blocks >= 3 * machine_of<Executor>::properties().multiprocessors ||
             extents[axis] <= 3 * positions;
    } else {
      return true;
    }
  }

  template <class Output>
  void add(scheduler<cpu>& work, const full_term<Output>& output) const {
    auto& tree = detail::hold_lines(work, output, operand);
    const auto walk =
        detail::lines_along<leaves_of<Output> + leaves_of<Operand>>(tree, axis, column_strips::width, false);
    const column_strips strips{walk.columns, walk.lines};
    const bool in_strips = !reduces_lines<Output> && walk.columns >= 4 &&
                           detail::lines_are_neighbours(tree, walk.along, leaves_of<Output>);
    detail::add_host_loop(work, purpose, in_strips ? strips.count() : walk.lines, element_count(extents),
                          [=, &tree, how = reducer](const running<cpu>& now, int64_t begin, int64_t end) {
                            // Copies, which no store can be thought to change.
                            const auto lines = detail::with_faults(now, walk);
                            const auto root = tree.root();
                            for (int64_t k = begin; k < end; ++k) {
                              if (!in_strips) {
                                detail::scan_line(root, lines, how, k);
                              } else if constexpr (!reduces_lines<Output>) {
                                detail::scan_strip(root, lines, how, strips.first_line(k),
                                                   strips.columns_of(k));
                              }
                            }
                          });
  }

  template <class Executor, class Output>
  void add(scheduler<Executor>& work, const full_term<Output>& output) const {
    using body = scan_kernel<lined<Output, Operand>, Reducer>;
    auto& tree = detail::hold_lines(work, output, operand);
    auto walk = detail::lines_along<leaves_of<Output> + leaves_of<Operand>>(tree, axis, 1, true);
    detail::lay_tile(
        walk, body::lanes,
        {detail::bits_to_count(walk.length),
         detail::lines_are_neighbours(tree, walk.along, leaves_of<Output>), !reduces_lines<Output>});
    const int64_t groups = fancy::ceil_div(walk.lines, walk.tile.lines());
    const bool is_split =
        !reduces_lines<Output> && !has_lines_enough(work.exec, groups, walk.tile.positions());
    const look_back_tree earlier{8 - walk.tile.line_bits,
                                 is_split ? fancy::ceil_div(walk.length, walk.tile.positions()) : 1,
                                 groups << walk.tile.line_bits};
    const int64_t words = earlier.totals() * posted_total<state>::words;
    uint64_t* posted = scratch<uint64_t, Space>(work, shape{words}).data();
    detail::add_items(work, "clear the tiles' totals", "items", words,
                      [=](const running<Executor>& now) { return clear_word{now.real(posted)}; });
    const bool is_streamed =
        grid_order{groups * earlier.tiles}.is_long() &&
        detail::can_read_ahead(machine_of<Executor>::properties(), work.exec.settings.forced) &&
        !walk.tile.lines_are_minor && (groups == 1 || !is_split);
    detail::add_blocks(
        work, purpose, earlier.tiles > 1 ? "tiles that look back" : "tiles", groups * earlier.tiles,
        [=, &tree, how = reducer](const running<Executor>& now) {
          return body{tree.root(),
                      how,
                      detail::with_faults(now, walk),
                      divider<uint32_t>(static_cast<uint32_t>(groups)),
                      earlier,
                      reinterpret_cast<posted_total<state>*>(now.real(posted))};
        },
        is_streamed ? &detail::with_lines(work, tree, walk.along, walk.length) : nullptr);
  }
};

}  // namespace fancy::detail
