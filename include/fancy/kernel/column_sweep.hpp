// A CPU's way down long columns: many side by side, so that memory is read in runs and not a line at a time.
#pragma once

#include <fancy/kernel/dense_runner.hpp>

namespace fancy::detail {

inline constexpr int swept_packs = 128;

/// The first of every `swept_packs` neighbouring items reduces its split for them all, and calls
/// `leave(row, state)`.
template <int Width, class Stage, class Runner, class Leave>
FANCY_HD void sweep_columns(const pass<uint64_t, Stage>& over, const Runner& part, const Leave& leave) {
  using T = typename Stage::value_node::value_type;
  using cursor = pass_cursor<dense_mode<uint64_t, false, true, dense_code::packs>, Width, leaves_of<Stage>,
                             decltype(part.held)>;
  const auto& tables = over.walk;
  const auto& reducer = over.statement.writer.reducer;
  const row_items<uint64_t>& rows = part.launch.rows;
  const uint64_t pack_number = rows.axes.rank == 1 ? part.item : rows.packs.remainder(part.item);
  if (pack_number % swept_packs != 0) return;
  const auto count = static_cast<int>(
      detail::min_of<uint64_t>(rows.columns - pack_number * Width, uint64_t{swept_packs} * Width));

  pack<typename reducer_of<Stage>::state, swept_packs * Width> totals;
  pack<T, swept_packs * Width> buffer;
  for (int k = 0; k < count; ++k) totals[k] = reducer.identity();
  const auto absorb = [&](const uint64_t(&offsets)[leaves_of<Stage>]) {
    cursor at(tables, part.launch.faults, part.held, all_lanes<Width>, offsets);
    const void* run = nullptr;
    if (plain_gather<typename Stage::value_node> && tables.lanes.is_vector[Stage::value_leaf])
      detail::for_each_read<Stage::value_leaf>(over.statement.value, at,
                                               [&](const auto* start, int /*leaf*/) { run = start; });
    for (int k = 0; run == nullptr && k < count;
         k += Width, tables.advance(at.first, Width, tables.lanes.step)) {
      at.active = all_lanes<Width> >> detail::max_of(k + Width - count, 0);
      const auto values = over.statement.load(at);
      ::memcpy(static_cast<void*>(&buffer[k]), &values, sizeof(values));
    }
    const auto* values = static_cast<const run_element<T>*>(run != nullptr ? run : &buffer);
    const int end = count;  // A byte that is stored might be `count`, for all that a compiler knows.
    auto* states = &totals[0];
    for (int k = 0; k < end; ++k) states[k] = detail::absorbed(reducer, states[k], static_cast<T>(values[k]));
  };

  uint64_t first[leaves_of<Stage>];
  tables.place(first, rows, part.item);
  const uint64_t first_line = uint64_t{part.split} * tables.line_stride;
  const uint64_t first_item = uint64_t{part.split} * tables.item_stride;
  [[maybe_unused]] unsigned trips = 0;
  for (uint64_t line = first_line; line < detail::min_of(tables.lines, first_line + tables.split_lines);
       ++line) {
    for (uint64_t item = first_item; item < detail::min_of(tables.columns, first_item + tables.split_items);
         ++item) {
      uint64_t offsets[leaves_of<Stage>] = {};
      tables.advance(offsets, 1, first);
      tables.move(offsets, 1, line);
      tables.move(offsets, 0, item);
      absorb(offsets);
      if constexpr (requires { reducer.tidied(totals[0]); }) {
        if (++trips % untidy_trips != 0) continue;
        for (int k = 0; k < count; ++k) totals[k] = reducer.tidied(totals[k]);
      }
    }
  }
  for (int k = 0; k < count; ++k) leave(first[0] + k * tables.lanes.step[0], totals[k]);
}

}  // namespace fancy::detail
