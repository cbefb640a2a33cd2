// Many rows in one loop on the CPU: rows that are short, or that an operand crosses.
#pragma once

#include <fancy/exec/row_walker.hpp>

namespace fancy::detail {

template <class Statement, int Width>
struct plane_walker {
  using part_type = cpu_part<Statement, Width>;
  using loops = typename part_type::loops;
  using element_cursor = typename part_type::element_cursor;

  const part_type& part;

  void run(const element_cursor& start, uint64_t rows) const {
    if constexpr (part_type::has_index_paths) {
      if (part.plan.whole_rows && part.path.columns < Width)
        return loops::short_rows(part.statement, start, part.path.columns, rows, part.row_step,
                                 part.plan.rows_ahead);
    }
    if (part.plan.crossing_leaf < 0)
      return loops::elements(part.statement, start, part.path.columns, rows, part.row_step);
    constexpr uint64_t block_rows = 256, strip = 16;
    const uint64_t columns = part.path.columns;
    for (uint64_t row = 0; row < rows; row += block_rows)
      for (uint64_t column = 0; column < columns; column += strip)
        loops::elements(part.statement, part.moved(part.below(start, row), column),
                        min_of(strip, columns - column), min_of(block_rows, rows - row), part.row_step);
  }
};

}  // namespace fancy::detail
