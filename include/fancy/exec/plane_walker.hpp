// Many rows in one loop on the CPU: rows that are short, or that an operand crosses.
#pragma once

#include <fancy/exec/row_walker.hpp>

namespace fancy::detail {

template <class Statement, int Width>
struct plane_walker {
  using part_type = cpu_part<Statement, Width>;
  using loops = typename part_type::loops;
  using element_cursor = typename part_type::element_cursor;

  /// A plain copy's squares are turned in its bands.
  static constexpr bool has_tiles = loops::can_tile && !row_walker<Statement, Width>::only_copies;

  const part_type& part;

  void run(const element_cursor& start, uint64_t rows) const {
    if constexpr (part_type::has_index_paths) {
      if (part.plan.whole_rows && part.path.columns < Width)
        return loops::short_rows(part.statement, start, part.path.columns, rows, part.row_step,
                                 part.plan.rows_ahead);
    }
    if (part.plan.crossing_leaf < 0)
      return loops::elements(part.statement, start, part.path.columns, rows, part.row_step);
    constexpr uint64_t block_rows = 256;
    constexpr uint64_t strip = has_tiles ? Width : 16;
    const uint64_t columns = part.path.columns;
    for (uint64_t row = 0; row < rows; row += block_rows) {
      const element_cursor left = part.below(start, row);
      for (uint64_t column = 0; column < columns; column += strip) {
        const auto next =
            column + strip < columns ? part.moved(left, column + strip) : part.below(left, block_rows);
        run_strip(part.moved(left, column), min_of(strip, columns - column), min_of(block_rows, rows - row),
                  next);
      }
    }
  }

 private:
  void run_strip(const element_cursor& corner, uint64_t columns, uint64_t rows,
                 [[maybe_unused]] const element_cursor& next) const {
    uint64_t done = 0;
    if constexpr (has_tiles) {
      const int leaf = part.plan.crossing_leaf;
      const uint64_t bytes = part.tree.leaves[leaf].element_bytes;
      done = columns == Width ? rows / Width * Width : 0;
      loops::tiles(part.statement, corner, done / Width, part.row_step, part.address_at(next, leaf),
                   part.path.run.step[leaf] * bytes, Width * part.row_step[leaf] * bytes);
    }
    if (done < rows)
      loops::elements(part.statement, part.below(corner, done), columns, rows - done, part.row_step);
  }
};

}  // namespace fancy::detail
