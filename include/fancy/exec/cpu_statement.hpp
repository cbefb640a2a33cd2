// A statement as a step on the CPU: the same tree as the GPU's, walked row by row on OpenMP threads.
#pragma once

#include <fancy/exec/band_walker.hpp>
#include <fancy/exec/cpu.hpp>
#include <fancy/exec/plane_walker.hpp>
#include <fancy/exec/row_walker.hpp>
#include <fancy/exec/scheduler.hpp>
#include <fancy/plan/cpu.hpp>
#include <fancy/plan/statement_facts.hpp>
#include <fancy/plan/walks.hpp>

namespace fancy::detail {

/// Runs whole blocks of planes, of at most `own_rows`, if one starts at `row`. Returns how many rows that
/// was.
template <class Statement, int Width>
uint64_t run_blocks(const band_walker<Statement, Width>& bands, uint64_t row, uint64_t own_rows) {
  const auto& part = bands.part;
  const uint64_t block = part.plan.block_rows, plane_rows = part.tree.extents[row_axis];
  if (part.plan.depth == 1 || row % block != 0 || own_rows < block) return 0;
  const uint64_t stack = part.tree.extents[part.plan.deep_axis];
  const uint64_t depth = detail::min_of(detail::min_of<uint64_t>(part.plan.depth, own_rows / block),
                                        stack - row / block % stack);
  for (uint64_t done = 0; done < block; done += plane_rows)
    bands.run(part.path.template pack_at<cpu_mode, 1, true>(row + done, 0), plane_rows, depth);
  return block * depth;
}

/// Runs the elements [begin, end), or those of them that `thread` owns. It divides only when the last two
/// axes have both run out, or the last three where it takes whole planes.
template <class Statement, int Width>
[[gnu::flatten]] void run_cpu_part(const census& tree, const cpu_plan& chosen, fault_sink faults,
                                   uint64_t thread, uint64_t begin, uint64_t end) {
  const auto path = detail::walk_of<uint64_t, leaves_of<Statement>>(tree, chosen, faults);
  const cpu_part<Statement, Width> part{tree.node_as<Statement>(), tree, path, chosen, thread};
  const row_walker<Statement, Width> each_row{part};
  [[maybe_unused]] const band_walker<Statement, Width> bands{part};
  const uint64_t columns = path.columns;
  const uint64_t plane_rows = path.middle_axes > 0 ? path.middle[0].extent.divisor() : path.items / columns;
  for (uint64_t at = begin; at < end;) {
    uint64_t row = at / columns;
    uint64_t column = at % columns;
    auto start = path.template pack_at<cpu_mode, 1, true>(row, 0);
    uint64_t rows_left = plane_rows - row % plane_rows;
    const uint64_t rows = column == 0 ? min_of(rows_left, (end - at) / columns) : 0;
    if constexpr (Width > 1) {
      if (const uint64_t done = rows > 0 ? detail::run_blocks(bands, row, (end - at) / columns) : 0;
          done > 0) {
        at += done * columns;
        continue;
      }
    }
    if (chosen.takes_planes && rows > 0) {
      uint64_t planes = 1;
      if (rows == plane_rows) {
        const uint64_t stack = path.middle_axes > 1 ? path.middle[1].extent.divisor() : path.items;
        planes = min_of(stack - row / plane_rows % stack, (end - at) / (rows * columns));
      }
      for (; planes > 0; --planes, at += rows * columns) {
        if (chosen.band_rows == 0) {
          plane_walker<Statement, Width>{part}.run(start, rows);
        } else if constexpr (Width > 1) {
          bands.run(start, rows, 1);
        }
        path.advance(start.first, 1, path.middle_axes > 1 ? path.middle[1].step : path.outermost_step);
      }
      continue;
    }
    // What follows a broken row may go by planes again.
    if (column != 0) rows_left = 1;
    for (; rows_left > 0 && at < end; --rows_left, ++row, column = 0) {
      const uint64_t count = min_of(columns - column, end - at);
      if (part.owns(start))
        each_row.run(part.moved(start, column), count, each_row.ahead_of(start, row, rows_left));
      at += count;
      path.advance(start.first, 1, part.row_step);
    }
  }
}

using cpu_runner = void (*)(const census& tree, const cpu_plan& chosen, fault_sink faults, uint64_t thread,
                            uint64_t begin, uint64_t end);

/// A template only so that a file with no work for the CPU does not compile it.
template <std::same_as<cpu> Executor>
FANCY_OUT_OF_LINE void add_cpu_step(scheduler<Executor>& work, const char* purpose, census& tree,
                                    const cpu_traits& traits, cpu_runner run_part) {
  const cpu_plan& chosen = work.storage.template make<cpu_plan>(
      detail::plan_for_cpu(tree, traits, detail::threads_available(work.exec), work.exec.settings.forced));
  work.add({.purpose = purpose, .method = chosen.strategy, .tree = &tree, .chosen = &chosen},
           [&tree, &chosen, run_part](const running<Executor>& now) {
             const fault_sink faults = now.machine.faults();
             const bool shares_all = chosen.owns_rows;
             detail::in_parallel(chosen.threads, shares_all ? chosen.threads : chosen.items / chosen.grain,
                                 [&](int64_t begin, int64_t end) {
                                   run_part(tree, chosen, faults, begin,
                                            shares_all ? 0 : begin * chosen.grain,
                                            shares_all ? chosen.items : end * chosen.grain);
                                 });
             now.machine.throw_if_raised();
           });
}

template <class Node>
inline constexpr bool compares_counts = false;
template <class Positions, class... Parts>
inline constexpr bool compares_counts<tuple_parts<Positions, Parts...>> = (compares_counts<Parts> || ...);
template <has_subtrees Node>
inline constexpr bool compares_counts<Node> =
    (is_position_mask<Node> && Node::facts.widest == 0) || compares_counts<subtrees_in<Node>>;

template <kernel_set Kernels, class Statement>
void add_cpu_statement(scheduler<cpu>& work, const char* purpose, surveyed<Statement>& tree) {
  using target = typename Statement::target_type;
  constexpr int width = Kernels == kernel_set::fallback
                            ? 1
                            : detail::min_of(detail::lanes_in(cpu_line_bytes, Statement::facts.widest), 16);
  constexpr bool may_repeat = std::is_same_v<typename Statement::writer_type, overwrite> &&
                              !calls_caller<typename Statement::value_node>;
  constexpr cpu_traits traits{width,
                              names_places_once<target>,
                              plain_gather<target>,
                              cpu_loops<Statement, width>::can_bypass,
                              row_walker<Statement, width>::only_copies,
                              may_repeat,
                              row_walker<Statement, width>::has_narrow_packs,
                              compares_counts<typename Statement::value_node>,
                              Statement::facts.work,
                              tile_walker<Statement, width>::sizes};
  detail::add_cpu_step(work, purpose, tree, traits, run_cpu_part<Statement, width>);
}

}  // namespace fancy::detail
