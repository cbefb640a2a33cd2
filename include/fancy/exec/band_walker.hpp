// Bands of rows on the CPU, cut into boxes within which no index varies and no border is crossed. Each is
// resolved once, and a narrow one is run along another of its axes. Where planes are small, a box takes the
// same part of many.
#pragma once

#include <fancy/exec/tile_walker.hpp>

namespace fancy::detail {

template <class Statement, int Width>
struct band_walker {
  using each_row = row_walker<Statement, Width>;
  using loops = typename each_row::loops;
  using layout = typename loops::layout_type;
  using element_cursor = typename each_row::element_cursor;
  using resolved_cursor = typename each_row::resolved_cursor;

  const cpu_part<Statement, Width>& part;
  layout downwards = loops::layout_with(part.row_step);
  layout inwards = loops::layout_along(part.tree, part.plan.deep_axis);

  [[gnu::noinline, gnu::flatten]] void run(const element_cursor& start, uint64_t rows,
                                           uint64_t planes) const {
    for (uint64_t plane = 0; plane < planes;) {
      const element_cursor front = loops::template moved<cpu_mode>(start, plane, inwards.step);
      const uint64_t depth = even_depth(front, rows, planes - plane);
      for (uint64_t row = 0; row < rows;) {
        const element_cursor left = part.below(front, row);
        const uint64_t height = band_height(left, rows - row);
        if (depth > 1 || !try_interleave(left, height)) run_band(left, height, depth);
        row += height;
      }
      plane += depth;
    }
  }

 private:
  /// How far a row's pieces stay as they are along another axis, at most `extent`. Every piece is asked,
  /// since a border that misses hides those below it.
  [[gnu::noinline, gnu::flatten]] uint64_t even_extent(const element_cursor& left, const layout& axis,
                                                       uint64_t extent) const {
    for (uint64_t column = 0; column < part.path.columns && extent > 1;) {
      const element_cursor corner = part.moved(left, column);
      typename loops::offsets unused = {};
      const auto other = loops::resolve(part.statement, loops::along(axis, corner), unused);
      const auto across = part.plan.borders_move_along[inner_axis]
                              ? loops::resolve(part.statement, corner, unused)
                              : typename loops::piece{UINT64_MAX, true};
      extent = other.is_resolved || !across.is_resolved ? detail::min_of(extent, other.columns) : 1;
      column += detail::min_of(across.columns, part.path.columns);
    }
    return extent;
  }

  uint64_t band_height([[maybe_unused]] const element_cursor& left, uint64_t rows) const {
    const uint64_t most = detail::min_of<uint64_t>(rows, part.plan.band_rows);
    if constexpr (has_borders<Statement>) {
      if (part.plan.borders_move_along[row_axis]) return even_extent(left, downwards, most);
    }
    return most;
  }

  uint64_t even_depth([[maybe_unused]] const element_cursor& front, [[maybe_unused]] uint64_t rows,
                      uint64_t planes) const {
    if constexpr (has_borders<Statement>) {
      if (!part.plan.borders_move_along[part.plan.deep_axis]) return planes;
      for (uint64_t row = 0; row < rows && planes > 1;) {
        const element_cursor left = part.below(front, row);
        planes = even_extent(left, inwards, planes);
        row += band_height(left, rows - row);
      }
    }
    return planes;
  }

  void run_band(const element_cursor& left, uint64_t rows, uint64_t planes) const {
    const uint64_t columns = part.path.columns;
    for (uint64_t column = 0; column < columns;) {
      const element_cursor corner = part.moved(left, column);
      auto resolved = loops::template moved<resolved_mode>(corner);
      const auto piece = loops::resolve(part.statement, corner, resolved.first);
      uint64_t width = detail::min_of(piece.columns, columns - column);
      bool is_resolved = piece.is_resolved;
      // What is reflected or clamped across the columns may still go straight down each.
      if (has_borders<Statement> && !is_resolved && runs_down_columns(width, detail::max_of(rows, planes))) {
        width = 1;
        is_resolved = resolve_column(corner, rows, planes, resolved);
      }
      if (is_resolved) {
        run_box(resolved, width, rows, planes);
      } else {
        for (uint64_t plane = 0; plane < planes; ++plane)
          loops::elements(part.statement, loops::template moved<cpu_mode>(corner, plane, inwards.step), width,
                          rows, part.row_step);
      }
      column += width;
    }
  }

  /// Resolves the top of a column, and returns whether that holds for all its rows and planes.
  [[gnu::noinline, gnu::flatten]] bool resolve_column(const element_cursor& top, uint64_t rows,
                                                      uint64_t planes, resolved_cursor& resolved) const {
    for (const auto& [axis, extent] : {std::pair{&downwards, rows}, std::pair{&inwards, planes}}) {
      // One of them must resolve it, and a single row may lie in what is reflected downwards.
      if (extent == 1 && (axis == &inwards || planes > 1)) continue;
      ::memcpy(resolved.first, top.first, sizeof(top.first));
      const auto piece = loops::resolve(part.statement, loops::along(*axis, top), resolved.first);
      if (!piece.is_resolved || piece.columns < extent) return false;
    }
    return true;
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
      auto resolved = loops::template moved<resolved_mode>(left);
      for (uint64_t k = 0; k < columns; ++k) {
        if (!resolve_column(part.moved(left, k), rows, 1, resolved)) return false;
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

  void run_box(const resolved_cursor& corner, uint64_t columns, uint64_t rows, uint64_t planes) const {
    if constexpr (each_row::only_copies) {
      const each_row row{part};
      row.copy(corner, {row.axis_of(corner, corner.layout, columns), row.axis_of(corner, downwards, rows),
                        row.axis_of(corner, inwards, planes)});
    } else {
      if constexpr (tile_walker<Statement, Width>::sizes != 0) {
        // Tiles take one plane at a time.
        if (const tile_walker<Statement, Width> tiles{part}; tiles.takes(corner, columns))
          return tiles.run(corner, columns, rows);
      }
      const bool swaps = runs_through_planes(columns, rows, planes);
      if (swaps) std::swap(rows, planes);
      for (uint64_t plane = 0; plane < planes; ++plane)
        run_rectangle(loops::template moved<resolved_mode>(corner, plane, (swaps ? downwards : inwards).step),
                      columns, swaps ? inwards : downwards, rows);
    }
  }

  /// Short rows are streamed only if they are whole cache lines.
  bool fills_lines([[maybe_unused]] const resolved_cursor& corner, [[maybe_unused]] uint64_t columns,
                   [[maybe_unused]] const layout& down) const {
    if constexpr (loops::can_bypass) {
      return detail::bytes_before_line(each_row{part}.target_at(corner)) == 0 &&
             (columns | down.step[0]) % (cpu_line_bytes / loops::target_bytes) == 0;
    } else {
      return false;
    }
  }

  void run_rectangle(const resolved_cursor& corner, uint64_t columns, const layout& down,
                     uint64_t rows) const {
    const each_row row{part};
    const uint64_t packs = part.plan.width > 1 ? columns / Width : 0;
    if (packs >= (loops::packs_take_rows ? 16 : 1)) {
      for (uint64_t k = 0; k < rows; ++k)
        row.run_resolved(loops::template moved<resolved_mode>(corner, k, down.step), columns, {});
      return;
    }
    if (packs > 0) {
      row.pack_loop(corner)(part.statement, corner, packs, rows, down.step, {},
                            fills_lines(corner, columns, down) && part.plan.bypasses_caches);
    }
    row.run_ends(part.statement, row.pack_loop(corner), corner, packs * Width, columns, down, rows);
  }
};

}  // namespace fancy::detail
