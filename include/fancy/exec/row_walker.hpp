// One CPU thread's part of a statement: it goes through the rows and hands each to the loop that suits it.
// Where no index varies along a row, the indices are evaluated once for the row.
#pragma once

#include <fancy/exec/cpu_loops.hpp>
#include <fancy/node/address.hpp>
#include <fancy/plan/cpu.hpp>

namespace fancy::detail {

template <class Statement, int Width>
class row_walker {
  using loops = cpu_loops<Statement, Width>;
  static constexpr int leaves = leaves_of<Statement>;
  using target = typename Statement::target_type;
  using value = typename Statement::value_node;
  using offsets = uint64_t[leaves];
  using path = walk<uint64_t, leaves>;
  using element_cursor = run_cursor<cpu_mode, 1, leaves>;
  using resolved_cursor = run_cursor<resolved_mode, 1, leaves>;

 public:
  row_walker(const Statement& statement, const census& tree, const path& tables, const cpu_plan& chosen,
             uint64_t thread)
      : statement_(statement),
        tree_(tree),
        path_(tables),
        plan_(chosen),
        row_step_(tables.middle_axes > 0 ? tables.middle[0].step : tables.outermost_step),
        thread_(thread) {}
  row_walker(const row_walker&) = delete;
  row_walker& operator=(const row_walker&) = delete;
  ~row_walker() {
    if (plan_.streams) finish_streaming();
  }

  /// Runs the elements [begin, end). It divides only when the last two axes have both run out.
  void run(uint64_t begin, uint64_t end) const {
    const uint64_t columns = path_.columns;
    const uint64_t plane_rows =
        path_.middle_axes > 0 ? path_.middle[0].extent.divisor() : path_.items / columns;
    for (uint64_t at = begin; at < end;) {
      uint64_t row = at / columns;
      uint64_t column = at % columns;
      auto start = path_.template pack_at<cpu_mode, 1, true>(row, 0);
      uint64_t rows_left = plane_rows - row % plane_rows;
      if (const uint64_t rows = lesser(rows_left, (end - at) / columns);
          plan_.takes_planes && column == 0 && rows > 0) {
        run_plane(start, rows);
        at += rows * columns;
        continue;
      }
      for (; rows_left > 0 && at < end; --rows_left, ++row, column = 0) {
        const uint64_t count = lesser(columns - column, end - at);
        if (owns(start)) run_row(moved(start, column), count, ahead_of(start, row, rows_left));
        at += count;
        path::advance(start.first, 1, row_step_);
      }
    }
  }

 private:
  /// The paths that only overlap reaches have a width of 1, and get the element loop alone.
  static constexpr bool has_row_paths = Width > 1;
  static constexpr bool has_index_paths = has_row_paths && Statement::facts.slots > 0;

  static constexpr bool only_copies =
      std::is_same_v<typename Statement::writer_type, overwrite> && is_plain_gather<target> &&
      is_plain_gather<value> && std::is_same_v<typename target::value_type, typename value::value_type> &&
      !std::is_same_v<typename target::value_type, bool>;

  template <class Mode>
  run_cursor<Mode, 1, leaves> moved(const run_cursor<Mode, 1, leaves>& from, uint64_t columns) const {
    return loops::template moved<Mode>(from, columns, path_.run.step);
  }
  element_cursor below(const element_cursor& from, uint64_t rows) const {
    return loops::template moved<cpu_mode>(from, rows, row_step_);
  }

  /// Where a leaf would be without its indices.
  std::uintptr_t address_at(const element_cursor& cursor, int leaf) const {
    const leaf_info& info = tree_.leaves[leaf];
    return info.address + (info.lowest + cursor.first[leaf]) * info.element_bytes;
  }

  /// Rows that are short, or that an operand crosses.
  void run_plane(const element_cursor& start, uint64_t rows) const {
    if constexpr (has_index_paths) {
      if (plan_.whole_rows && path_.columns < Width)
        return loops::short_rows(statement_, start, path_.columns, rows, row_step_, plan_.rows_ahead);
    }
    if (plan_.crossing_leaf < 0) return loops::elements(statement_, start, path_.columns, rows, row_step_);
    constexpr uint64_t block_rows = 256;
    constexpr uint64_t strip = loops::can_tile ? Width : 16;
    const uint64_t columns = path_.columns;
    for (uint64_t row = 0; row < rows; row += block_rows) {
      const element_cursor left = below(start, row);
      for (uint64_t column = 0; column < columns; column += strip) {
        const auto next = column + strip < columns ? moved(left, column + strip) : below(left, block_rows);
        run_strip(moved(left, column), lesser(strip, columns - column), lesser(block_rows, rows - row), next);
      }
    }
  }

  void run_strip(const element_cursor& corner, uint64_t columns, uint64_t rows,
                 [[maybe_unused]] const element_cursor& next) const {
    uint64_t done = 0;
    if constexpr (loops::can_tile) {
      const int leaf = plan_.crossing_leaf;
      const uint64_t bytes = tree_.leaves[leaf].element_bytes;
      done = columns == Width ? rows / Width * Width : 0;
      loops::tiles(statement_, corner, done / Width, row_step_, address_at(next, leaf),
                   path_.run.step[leaf] * bytes, Width * row_step_[leaf] * bytes);
    }
    if (done < rows) loops::elements(statement_, below(corner, done), columns, rows - done, row_step_);
  }

  void run_row(const element_cursor& start, uint64_t count, [[maybe_unused]] const lookahead& ahead) const {
    if constexpr (has_row_paths) {
      auto resolved = loops::template moved<resolved_mode>(start);
      if (plan_.whole_rows && loops::resolve(statement_, start, resolved.first))
        return run_resolved(resolved, count, ahead);
    }
    uint64_t done = 0;
    if constexpr (has_index_paths) {
      if (has_dense_steps()) done = run_dense(start, count);
    }
    if (done < count) loops::elements(statement_, moved(start, done), count - done);
  }

  /// Packs, between single elements that lead up to a cache line and those that are left.
  void run_resolved(const resolved_cursor& start, uint64_t count, const lookahead& ahead) const {
    if constexpr (only_copies) {
      if (plan_.contiguous) return copy(start, count, ahead);
    }
    uint64_t first = 0;
    uint64_t packs = plan_.width > 1 ? count / Width : 0;
    bool streams = false;
    if constexpr (loops::can_stream) {
      constexpr uint64_t line = cpu_line_bytes / loops::target_bytes;
      const uint64_t head =
          detail::bytes_before_line(detail::data_of(statement_.target) + detail::widen(start.first[0])) /
          loops::target_bytes;
      streams = plan_.streams && is_worth_streaming(head, count, line);
      if (streams) first = head, packs = (count - head) / line * (line / Width);
    }
    const auto pack_loop = plan_.contiguous ? loops::template packs<true> : loops::template packs<false>;
    if (first > 0) loops::elements(statement_, start, first);
    if (packs > 0) pack_loop(statement_, moved(start, first), packs, ahead, streams);
    if (const uint64_t done = first + packs * Width; done < count)
      loops::elements(statement_, moved(start, done), count - done);
  }

  void copy(const resolved_cursor& start, uint64_t count, const lookahead& ahead) const {
    detail::copy_row(detail::data_of(statement_.target) + detail::widen(start.first[0]),
                     detail::data_of(statement_.value) + detail::widen(start.first[Statement::value_leaf]),
                     count * loops::target_bytes, ahead, plan_.streams);
  }

  /// What a later row will gather or scatter to, and then what it will read in order.
  lookahead ahead_of(const element_cursor& start, uint64_t row, uint64_t rows_left_in_plane) const {
    lookahead ahead;
    const uint64_t distance = plan_.rows_ahead;
    if (distance == 0 || (row + distance) * path_.columns >= path_.items) return ahead;
    const element_cursor later = distance < rows_left_in_plane
                                     ? below(start, distance)
                                     : path_.template pack_at<cpu_mode, 1, true>(row + distance, 0);
    const auto add = [&](std::uintptr_t first, int leaf) {
      if (leaf == 0 && plan_.streams) return;
      const uint64_t round_bytes =
          only_copies && plan_.contiguous ? cpu_line_bytes : Width * tree_.leaves[leaf].element_bytes;
      const uint64_t step = path_.run.step[leaf] * round_bytes;
      if (step == 0 || plan_.width == 1) return prefetch(first);
      ahead.add(first, step);
    };
    if (owns(later)) loops::look_at(statement_, later, add);
    if (plan_.leaf_ahead >= 0) add(address_at(later, plan_.leaf_ahead), plan_.leaf_ahead);
    return ahead;
  }

  bool has_dense_steps() const {
    for (int leaf = 0; leaf < leaves; ++leaf)
      if (path_.run.step[leaf] != loops::dense_step(leaf)) return false;
    return true;
  }

  /// Returns how many elements it ran.
  uint64_t run_dense(const element_cursor& start, uint64_t count) const {
    const uint64_t batches = count / loops::batch;
    if (batches == 0) return 0;
    const uint64_t late = detail::lesser(batches, loops::elements_ahead / loops::batch);
    const auto& stretch = plan_.stretch;
    loops::dense_batches(statement_, start, batches, plan_.prefetches ? batches - late : 0,
                         address_at(below(start, 1), stretch.leaf) + stretch.lowest_byte,
                         stretch.bytes_a_column * loops::batch);
    return batches * loops::batch;
  }

  /// Places are dealt out by a hash, so that a few hot rows side by side still go to different threads.
  bool owns([[maybe_unused]] const element_cursor& start) const {
    if (!plan_.owns_rows) return true;
    uint64_t place = 0;
    if constexpr (has_row_paths && is_plain_gather<target>)
      statement_.target.template locate<0>(
          start, [&](const auto& where) { place = where.cursor.template at<0>(0); });
    return (place * 0x9E3779B97F4A7C15 >> 32) * plan_.threads >> 32 == thread_;
  }

  const Statement& statement_;
  const census& tree_;
  const path& path_;
  const cpu_plan& plan_;
  const offsets& row_step_;
  uint64_t thread_;
};

}  // namespace fancy::detail
