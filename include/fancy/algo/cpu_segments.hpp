// A CPU's loops over segments: along one line, and down a strip of neighbouring lines.
#pragma once

#include <fancy/exec/line_steps.hpp>
#include <fancy/kernel/absorb.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/resolve.hpp>
#include <fancy/node/segment_of.hpp>

namespace fancy::detail {

template <class Tree, class Reducer>
struct cpu_segments {
  static constexpr int leaves = leaves_of<Tree>;
  using run = cpu_run<leaves>;

  Tree tree;
  line_walk<leaves> walk;
  Reducer reducer;
  const int64_t* offsets;
  int64_t first, last;  // of the segments

  void reduce_lines() const {
    detail::with_wide_vectors([&] {
      const cpu_segments own = *this;  // which no store can be thought to change
      for (int64_t line = 0; line < walk.lines; ++line) own.reduce_line(line);
    });
  }

  /// Where no index varies along a row, each is evaluated once for it.
  void reduce_strips(const column_strips& strips, bool indices_vary) const {
    detail::with_wide_vectors([&] {
      const cpu_segments own = *this;
      for (int64_t k = 0; k < strips.count(); ++k)
        own.reduce_strip(strips.first_line(k), strips.columns_of(k), indices_vary);
    });
  }

 private:
  void reduce_line(int64_t line) const {
    constexpr int width = 8;
    const run along(walk.faults, walk.along);
    const auto start = walk.start(line);
    const run dense(walk.faults, usual_steps.step);
    const bool takes_packs = !gathers && are_usual(walk.along);
    for (int64_t segment = first; segment < last; ++segment) {
      const int64_t end = offsets[segment + 1];
      int64_t position = offsets[segment];
      auto total = reducer.identity();
      if (takes_packs && end - position >= 2 * width) {
        auto totals = identities<width>();
        auto packs =
            within(segment, dense.template from<width>(along.template from<1>(start, position).first));
        for (; end - position >= width; position += width, dense.advance(packs))
          detail::absorb_each(reducer, totals, tree.load(packs), all_lanes<width>);
        for (int lane = 0; lane < width; ++lane) total = reducer.merge(total, totals[lane]);
      }
      auto each = within(segment, along.template from<1>(start, position));
      for (; position < end; ++position, along.advance(each))
        total = detail::absorbed(reducer, total, tree.load(each)[0]);
      finish(along.template from<1>(start, segment), segment, &total);
    }
  }

  void reduce_strip(int64_t first_line, int columns, bool indices_vary) const {
    constexpr int width = column_strips::width;
    const run along(walk.faults, walk.along);
    const run across(walk.faults, walk.across.step);
    const auto start = walk.start(first_line);
    const int packs = columns / width;
    const auto row_bytes = static_cast<uint64_t>(columns) * Tree::operand_type::facts.widest;
    const bool is_usual = are_usual(walk.across.step);
    pack<typename Reducer::state, width> totals[column_strips::packs];
    for (int64_t segment = first; segment < last; ++segment) {
      for (int k = 0; k * width < columns; ++k) totals[k] = identities<width>();
      for (int64_t row = offsets[segment]; row < offsets[segment + 1]; ++row) {
        const auto head = along.template from<1>(start, row);
        auto resolved = across.template from<width, already_resolved<line_mode<false>>>(head.first);
        bool missed = indices_vary;
        if (gathers && packs > 0 && !missed)
          tree.load(within(segment, resolving_cursor<line_mode<false>, leaves>{
                                        across.template from<1, resolving<line_mode<false>>>(head.first),
                                        resolved.first, &missed}));
        const int whole_packs = missed ? 0 : packs;
        if (gathers && row + rows_ahead < offsets[last]) {
          detail::look_ahead<Tree::operand_leaf>(
              tree.operand, along.template from<1>(start, row + rows_ahead),
              [&](std::uintptr_t place, int /*leaf*/) { detail::prefetch(place, row_bytes); });
        }
        is_usual ? absorb_packs(usual_steps, resolved, totals, whole_packs)
                 : absorb_packs(across.layout, resolved, totals, whole_packs);
        auto each = within(segment, across.template from<1>(head.first, whole_packs * width));
        for (int column = whole_packs * width; column < columns; ++column, across.advance(each)) {
          auto& total = totals[column / width][column % width];
          total = detail::absorbed(reducer, total, tree.load(each)[0]);
        }
      }
      const auto results = along.template from<1>(start, segment);
      for (int k = 0; k < packs; ++k)
        finish(across.template from<width>(results.first, k * width), segment, totals[k].lanes);
      for (int column = packs * width; column < columns; ++column)
        finish(across.template from<1>(results.first, column), segment, &totals[packs][column % width]);
    }
  }

  static constexpr bool gathers = indexed<typename Tree::operand_type>;
  static constexpr int rows_ahead = 4;

  /// Gathered rows times a number for each, or else nothing but neighbours. Knowing the steps makes vector
  /// loads.
  static constexpr run_layout<uint64_t, leaves> usual_steps = [] {
    run_layout<uint64_t, leaves> layout{};
    for (int leaf = Tree::operand_leaf; leaf < min_of(leaves, 64); ++leaf)
      layout.step[leaf] = gathers ? Tree::facts.indexed_leaves >> leaf & 1 : 1;
    return layout;
  }();

  static bool are_usual(const uint64_t* steps) {
    bool same = true;
    for (int leaf = Tree::operand_leaf; leaf < leaves; ++leaf)
      same = same && steps[leaf] == usual_steps.step[leaf];
    return same;
  }

  template <class Cursor, class Totals>
  void absorb_packs(const run_layout<uint64_t, leaves>& layout, const Cursor& start, Totals* totals,
                    int count) const {
    const run across(walk.faults, layout.step);
    auto at = across.template from<Cursor::width, typename Cursor::mode>(start.first);
    for (int k = 0; k < count; ++k, across.advance(at))
      detail::absorb_each(reducer, totals[k], tree.load(at), all_lanes<Cursor::width>);
  }

  template <int Width>
  auto identities() const {
    return detail::generate<Width>([&](int) { return reducer.identity(); });
  }

  template <class Cursor>
  segment_cursor<Cursor> within(int64_t segment, const Cursor& cursor) const {
    return {cursor, offsets, segment, offsets[segment], offsets[segment + 1]};
  }

  template <class Cursor>
  void finish(const Cursor& results, int64_t segment, const typename Reducer::state* totals) const {
    const int64_t length = offsets[segment + 1] - offsets[segment];
    tree.output.run(results, detail::generate<Cursor::width>([&](int lane) {
                      return reducer.finish(totals[lane], length, walk.faults);
                    }));
  }
};

}  // namespace fancy::detail
