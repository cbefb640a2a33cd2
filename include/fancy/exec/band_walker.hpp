// Bands of rows on the CPU, cut into rectangles within which no index varies and no border is crossed. Each
// is resolved once, and a narrow one is run down its columns.
#pragma once

#include <fancy/exec/row_walker.hpp>

namespace fancy::detail {

template <class Statement, int Width>
struct band_walker {
  using each_row = row_walker<Statement, Width>;
  using loops = typename each_row::loops;
  using element_cursor = typename each_row::element_cursor;
  using resolved_cursor = typename each_row::resolved_cursor;

  const cpu_part<Statement, Width>& part;
  typename loops::layout_type downwards = loops::layout_with(part.row_step);

  void run(const element_cursor& start, uint64_t rows) const {
    const uint64_t columns = part.path.columns;
    for (uint64_t row = 0; row < rows;) {
      const element_cursor left = part.below(start, row);
      const uint64_t height = band_height(left, detail::min_of<uint64_t>(rows - row, part.plan.band_rows));
      for (uint64_t column = try_interleave(left, height) ? columns : 0; column < columns;) {
        const element_cursor corner = part.moved(left, column);
        auto resolved = loops::template moved<resolved_mode>(corner);
        const auto piece = loops::resolve(part.statement, corner, resolved.first);
        const uint64_t width = detail::min_of(piece.columns, columns - column);
        if (piece.is_resolved) {
          run_rectangle(resolved, width, height);
        } else if (has_borders<Statement> && runs_down_columns(width, height)) {
          for (uint64_t k = 0; k < width; ++k) run_column(part.moved(corner, k), height);
        } else {
          loops::elements(part.statement, corner, width, height, part.row_step);
        }
        column += width;
      }
      row += height;
    }
  }

 private:
  /// Every piece is asked, since a border that misses hides those below it.
  uint64_t band_height([[maybe_unused]] const element_cursor& left, uint64_t height) const {
    if constexpr (has_borders<Statement>) {
      for (uint64_t column = 0; column < part.path.columns && height > 1;) {
        const element_cursor corner = part.moved(left, column);
        typename loops::offsets unused = {};
        const auto down = loops::resolve(part.statement, loops::along(downwards, corner), unused);
        const auto across = loops::resolve(part.statement, corner, unused);
        height = down.is_resolved || !across.is_resolved ? detail::min_of(height, down.columns) : 1;
        column += detail::min_of(across.columns, part.path.columns);
      }
    }
    return height;
  }

  /// A stack along the last axis is written in order, and not a column at a time.
  bool try_interleave([[maybe_unused]] const element_cursor& left, [[maybe_unused]] uint64_t rows) const {
    if constexpr (each_row::only_copies && has_borders<Statement>) {
      const uint64_t columns = part.path.columns;
      if (columns < 2 || columns > most_interleaved || left.layout.step[0] != 1 ||
          part.row_step[0] != columns)
        return false;
      using element = typename each_row::value::value_type;
      const element* sources[most_interleaved] = {};
      element* corner = nullptr;
      for (uint64_t k = 0; k < columns; ++k) {
        const auto [resolved, is_straight] = column_from(part.moved(left, k), rows);
        if (!is_straight) return false;
        const auto from = each_row{part}.source_at(loops::along(downwards, resolved));
        if (from.step != 1) return false;
        sources[k] = from.first;
        if (k == 0) corner = each_row{part}.target_at(resolved);
      }
      detail::interleave(corner, sources, static_cast<int>(columns), rows);
      return true;
    } else {
      return false;
    }
  }

  /// The top of a column, resolved, and whether that holds all the way down.
  std::pair<resolved_cursor, bool> column_from(const element_cursor& top, uint64_t rows) const {
    auto resolved = loops::template moved<resolved_mode>(top);
    const auto down = loops::resolve(part.statement, loops::along(downwards, top), resolved.first);
    return {resolved, down.is_resolved && down.columns >= rows};
  }

  /// What is reflected or clamped across the columns may still go straight down each.
  void run_column(const element_cursor& top, uint64_t rows) const {
    const auto [resolved, is_straight] = column_from(top, rows);
    if (is_straight) return run_rectangle(resolved, 1, rows);
    loops::elements(part.statement, top, 1, rows, part.row_step);
  }

  void run_rectangle(const resolved_cursor& corner, uint64_t columns, uint64_t rows) const {
    if (runs_down_columns(columns, rows)) {
      const resolved_cursor turned = loops::along(downwards, corner);
      if constexpr (each_row::only_copies) {
        each_row{part}.copy(turned, rows, corner.layout, columns);
      } else {
        loops::elements(part.statement, turned, rows, columns, part.path.run.step);
      }
    } else if constexpr (each_row::only_copies) {
      each_row{part}.copy(corner, columns, downwards, rows);
    } else if (part.plan.width > 1 && columns >= Width) {
      for (uint64_t k = 0; k < rows; ++k) each_row{part}.run_resolved(part.below(corner, k), columns, {});
    } else {
      loops::elements(part.statement, corner, columns, rows, part.row_step);
    }
  }
};

}  // namespace fancy::detail
