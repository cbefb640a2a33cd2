// A CPU's way down long columns: many side by side, so that memory is read in runs and not a line at a time.
#pragma once

#include <fancy/kernel/column_states.hpp>
#include <fancy/kernel/line_packs.hpp>

namespace fancy::detail {

inline constexpr int swept_packs = 128;

/// The first of every `swept_packs` neighbouring items reduces its split for them all, and calls
/// `leave(row, state)`.
template <int Width, class Stage, class Runner, class Leave>
FANCY_HD void sweep_columns(const pass<uint64_t, Stage>& over, const Runner& part, const Leave& leave) {
  constexpr int leaf = Stage::value_leaf;
  const auto& node = *detail::without_positions(&over.statement.value);
  using node_type = std::remove_cvref_t<decltype(node)>;
  using T = typename node_type::value_type;
  using cursor = pass_cursor<dense_mode<uint64_t, false, true, dense_code::packs>, Width, leaves_of<Stage>,
                             decltype(part.held)>;
  const auto& tables = over.walk;
  const auto& reducer = over.statement.writer.reducer;
  const row_items<uint64_t>& rows = part.launch.rows;
  const uint64_t pack_number = rows.axes.rank == 1 ? part.item : rows.packs.remainder(part.item);
  if (pack_number % swept_packs != 0) return;
  const auto count = static_cast<int>(
      detail::min_of<uint64_t>(rows.columns - pack_number * Width, uint64_t{swept_packs} * Width));

  column_states<reducer_of<Stage>, swept_packs * Width> totals;
  for (int k = 0; k < count; ++k) totals.set(k, reducer.identity());

  pack<T, swept_packs * Width> buffer;
  const bool lies_in_runs = plain_gather<node_type> && tables.lanes.is_vector[leaf];
  const auto run_at = [&](cursor at) {
    const void* run = nullptr;  // stays so where an index misses
    if (lies_in_runs)
      detail::for_each_read<leaf>(node, at, [&](const auto* start, int /*leaf*/) { run = start; });
    if (run == nullptr) {
      run = &buffer;
      for (int k = 0; k < count; k += Width, tables.advance(at.first, Width, tables.lanes.step)) {
        at.active = all_lanes<Width> >> detail::max_of(k + Width - count, 0);
        detail::put_lanes(&buffer[k], node.template load<leaf>(at));
      }
    }
    return static_cast<const run_element<T>*>(run);
  };
  // Gathered runs may be anywhere, so the start of each is asked for some items before its turn.
  constexpr uint64_t items_ahead = 8;
  const auto ask_for_run = [&](const cursor& at, uint64_t later_items) {
    const fault_sink none;
    cursor later(tables, none, part.held, 1, at.first);
    tables.move(later.first, 0, later_items);
    detail::for_each_read<leaf>(node, later, [&](const auto* start, int read_leaf) {
      const int bytes = tables.uses[read_leaf].fetches ? detail::min_of<int>(count * sizeof(*start), 512) : 0;
      detail::prefetch(reinterpret_cast<std::uintptr_t>(start), bytes);
    });
  };
  // Several items at once spare loads and stores of the states. They are a quarter of the share apart, so
  // that memory is read in four long streams.
  constexpr bool may_take_four = std::is_same_v<node_type, typename Stage::value_node> && !indexed<node_type>;
  const auto absorb = [&](const cursor& at, [[maybe_unused]] uint64_t quarter) {
    const auto* run = run_at(at);
    if constexpr (!std::is_same_v<node_type, typename Stage::value_node>) {
      const auto& positions = detail::part<1>(over.statement.value.children);
      const int64_t position = positions.template load<leaf + leaves_of<node_type>>(at)[0];
      detail::with_wide_vectors([&] { totals.absorb(run, count, position); });
    } else if (may_take_four && quarter > 0) {
      const int64_t apart = detail::widen(quarter * tables.steps[pass_axes - 1][leaf]);
      detail::with_wide_vectors([&] { totals.template absorb<T, 4>(reducer, run, count, apart); });
    } else {
      detail::with_wide_vectors([&] { totals.template absorb<T, 1>(reducer, run, count); });
    }
  };

  uint64_t first[leaves_of<Stage>];
  tables.place(first, rows, part.item);
  const uint64_t first_line = tables.first_line(part.split), first_item = tables.first_item(part.split);
  const uint64_t end_item = detail::min_of(tables.columns, first_item + tables.share_items);
  const uint64_t quarter =
      may_take_four && lies_in_runs && first_item < end_item ? (end_item - first_item) / 4 : 0;
  [[maybe_unused]] int untidy = 0;
  for (uint64_t line = first_line; line < detail::min_of(tables.lines, first_line + tables.share_lines);
       ++line) {
    for (uint64_t item = first_item; item < end_item;) {
      cursor at(tables, part.launch.faults, part.held, all_lanes<Width>, first);
      tables.move(at.first, 1, line);
      tables.move(at.first, 0, item);
      if constexpr (indexed<node_type>) {
        const uint64_t reach = detail::min_of(items_ahead + 1, end_item - item);
        for (uint64_t k = item == first_item ? 1 : items_ahead; k < reach; ++k) ask_for_run(at, k);
      }
      const bool takes_four = item < first_item + quarter;
      absorb(at, takes_four ? quarter : 0);
      if (++item == first_item + quarter) item += 3 * quarter;
      if constexpr (requires { reducer.tidied(totals.get(0)); }) {
        untidy += takes_four ? 4 : 1;
        if (untidy < untidy_trips) continue;
        untidy = 0;
        for (int k = 0; k < count; ++k) totals.set(k, reducer.tidied(totals.get(k)));
      }
    }
  }
  for (int k = 0; k < count; ++k) leave(first[0] + k * tables.lanes.step[0], totals.get(k));
}

}  // namespace fancy::detail
