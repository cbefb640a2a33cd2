// One CPU thread's part of a statement. Where no index varies along a row, the indices are evaluated once
// for the row, and what is left is a loop that the compiler vectorises.
#pragma once

#include <cstring>

#include <fancy/exec/walk.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/resolve.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/plan/cpu.hpp>

namespace fancy::detail {

using cpu_mode = walk_mode<uint64_t, false, false, true>;
using resolved_mode = already_resolved<cpu_mode>;

template <class Statement, int Width>
class row_walker {
  static constexpr int leaves = leaves_of<Statement>;
  using target = typename Statement::target_type;
  using value = typename Statement::value_node;
  using offsets = uint64_t[leaves];
  using path = walk<uint64_t, leaves>;
  using element_cursor = run_cursor<cpu_mode, 1, leaves>;

 public:
  row_walker(const Statement& statement, const path& tables, const cpu_plan& chosen, uint64_t thread)
      : statement_(statement),
        path_(tables),
        plan_(chosen),
        packed_(chosen.width > 1),
        thread_(thread),
        owning_threads_(chosen.owns_rows ? chosen.threads : 1) {}

  /// Runs the elements [begin, end). It divides only when the last two axes have both run out.
  void run(uint64_t begin, uint64_t end) const {
    const uint64_t columns = path_.columns;
    const uint64_t plane_rows =
        path_.middle_axes > 0 ? path_.middle[0].extent.divisor() : path_.items / columns;
    const offsets& row_step = path_.middle_axes > 0 ? path_.middle[0].step : path_.outermost_step;
    for (uint64_t at = begin; at < end;) {
      const uint64_t row = at / columns;
      uint64_t column = at % columns;
      auto start = path_.template pack_at<cpu_mode, 1, true>(row, 0);
      uint64_t rows_left = plane_rows - row % plane_rows;
      if (const uint64_t rows = lesser(rows_left, (end - at) / columns);
          plan_.block_columns > 0 && column == 0 && rows > 0) {
        run_blocks(start, row_step, rows);
        at += rows * columns;
        continue;
      }
      for (; rows_left > 0 && at < end; --rows_left, column = 0) {
        const uint64_t count = lesser(columns - column, end - at);
        if constexpr (has_row_paths && Statement::facts.slots > 0) {
          if (plan_.prefetches && plan_.whole_rows && rows_left > rows_ahead) fetch_ahead(start, row_step);
          const auto& stretch = plan_.stretch;
          prefetch(reinterpret_cast<const void*>(stretch.origin +
                                                 start.first[stretch.leaf] * stretch.element_bytes),
                   stretch.bytes);
        }
        if (owns(start)) run_row(start.first, column, count);
        at += count;
        path_.advance(start.first, 1, row_step);
      }
    }
  }

 private:
  /// The paths that only overlap reaches have a width of 1, and get the element loop alone.
  static constexpr bool has_row_paths = Width > 1;
  static constexpr uint64_t rows_ahead = 8;
  static constexpr uint64_t elements_ahead = 64;

  template <class Mode, int Lanes>
  run_cursor<Mode, Lanes, leaves> cursor_at(const offsets& start, uint64_t column) const {
    run_cursor<Mode, Lanes, leaves> cursor{path_.run, path_.faults, all_lanes<Lanes>, {}};
    for (int leaf = 0; leaf < leaves; ++leaf)
      cursor.first[leaf] = start[leaf] + column * path_.run.step[leaf];
    return cursor;
  }

  /// A long loop gets a function of its own, where it does not compete for registers with the row's set-up.
  /// It works on copies, so that the compiler can see that no store changes them.
  template <class Mode, int Lanes>
  [[gnu::noinline, gnu::flatten]] static void long_loop(const Statement& original,
                                                        const run_cursor<Mode, Lanes, leaves>& start,
                                                        uint64_t count) {
    const Statement statement = original;
    const run_layout<uint64_t, leaves> layout = start.layout;
    run_cursor<Mode, Lanes, leaves> cursor{layout, start.faults, all_lanes<Lanes>, {}};
    path::advance(cursor.first, 1, start.first);
    for (; count > 0; --count) {
      statement.run(cursor);
      path::advance(cursor.first, Lanes, layout.step);
    }
  }

  /// The element loop for any steps and indices, over several rows.
  [[gnu::noinline, gnu::flatten]] static void block_loop(const Statement& original,
                                                         const element_cursor& start, const offsets& row_step,
                                                         uint64_t rows, uint64_t columns) {
    const Statement statement = original;
    const run_layout<uint64_t, leaves> layout = start.layout;
    element_cursor cursor{layout, start.faults, 1, {}};
    offsets to_next_row = {};
    for (int leaf = 0; leaf < leaves; ++leaf) {
      cursor.first[leaf] = start.first[leaf];
      to_next_row[leaf] = row_step[leaf] - columns * layout.step[leaf];
    }
    for (; rows > 0; --rows, path::advance(cursor.first, 1, to_next_row))
      for (uint64_t k = 0; k < columns; ++k, path::advance(cursor.first, 1, layout.step))
        statement.run(cursor);
  }

  /// The step of a leaf in the commonest gather or scatter of single elements: `y = x(i)`, all contiguous.
  static constexpr uint64_t dense_step(int leaf) {
    return leaf < 64 && (Statement::facts.indexed_leaves >> leaf & 1) != 0 ? 0 : 1;
  }

  /// With its steps known to the compiler the loop is half as long, so twice as many misses are in flight.
  template <bool Prefetches>
  [[gnu::noinline, gnu::flatten]] static void dense_loop(const Statement& original,
                                                         const element_cursor& start, uint64_t count) {
    const Statement statement = original;
    const element_cursor origin = start;
    const auto at = [&](uint64_t k) {
      element_cursor cursor{origin.layout, origin.faults, 1, {}};
      for (int leaf = 0; leaf < leaves; ++leaf)
        cursor.first[leaf] = origin.first[leaf] + k * dense_step(leaf);
      return cursor;
    };
    for (uint64_t k = 0; k < count; ++k) {
      if constexpr (Prefetches)
        touch_gathered(statement, at(k + elements_ahead),
                       [](const void* place) { __builtin_prefetch(place); });
      statement.run(at(k));
    }
  }

  bool has_dense_steps() const {
    for (int leaf = 0; leaf < leaves; ++leaf)
      if (path_.run.step[leaf] != dense_step(leaf)) return false;
    return true;
  }

  void run_blocks(const element_cursor& start, const offsets& row_step, uint64_t rows) const {
    const uint64_t block_columns = plan_.block_columns;
    const uint64_t block_rows = block_columns < path_.columns ? 128 : rows;
    for (uint64_t row = 0; row < rows; row += block_rows) {
      for (uint64_t column = 0; column < path_.columns; column += block_columns) {
        element_cursor corner = cursor_at<cpu_mode, 1>(start.first, column);
        path::advance(corner.first, row, row_step);
        block_loop(statement_, corner, row_step, lesser(block_rows, rows - row),
                   lesser(block_columns, path_.columns - column));
      }
    }
  }

  void run_row(const offsets& start, uint64_t column, uint64_t count) const {
    if constexpr (has_row_paths) {
      offsets resolved;
      if (plan_.whole_rows && resolve(start, column, resolved)) {
        if (try_copy(resolved, column, count)) return;
        const uint64_t packs = packed_ ? count / Width : 0;
        if (packs > 0) long_loop(statement_, cursor_at<resolved_mode, Width>(resolved, column), packs);
        auto rest = cursor_at<resolved_mode, 1>(resolved, column + packs * Width);
        if (!packed_ && count >= Width) return long_loop(statement_, rest, count);
        for (uint64_t k = packs * Width; k < count; ++k, path_.advance(rest.first, 1, path_.run.step))
          statement_.run(rest);
        return;
      }
    }
    if constexpr (has_row_paths && Statement::facts.slots > 0) {
      if (has_dense_steps()) {
        const uint64_t early = plan_.prefetches && count > elements_ahead ? count - elements_ahead : 0;
        if (early > 0) dense_loop<true>(statement_, cursor_at<cpu_mode, 1>(start, column), early);
        return dense_loop<false>(statement_, cursor_at<cpu_mode, 1>(start, column + early), count - early);
      }
    }
    block_loop(statement_, cursor_at<cpu_mode, 1>(start, column), start, 1, count);
  }

  /// It evaluates the whole value, so it must not look at a column that another thread may be writing.
  bool resolve(const offsets& start, [[maybe_unused]] uint64_t column, offsets& resolved) const {
    for (int leaf = 0; leaf < leaves; ++leaf) resolved[leaf] = start[leaf];
    bool missed = false;
    if constexpr (Statement::facts.slots > 0) {
      const resolving_cursor<cpu_mode, leaves> cursor{cursor_at<resolving<cpu_mode>, 1>(start, column),
                                                      resolved, &missed};
      write_to<0>(statement_.target, cursor, statement_.load(cursor), discard{});
    }
    return !missed;
  }

  /// A dense row that only moves is the standard library's job.
  bool try_copy([[maybe_unused]] const offsets& resolved, [[maybe_unused]] uint64_t column,
                [[maybe_unused]] uint64_t count) const {
    using element = typename target::value_type;
    if constexpr (std::is_same_v<typename Statement::writer_type, overwrite> && is_plain_gather<target> &&
                  is_plain_gather<value> && std::is_same_v<element, typename value::value_type> &&
                  !std::is_same_v<element, bool>) {
      if (!packed_ || !path_.run.is_vector[0] || !path_.run.is_vector[Statement::value_leaf]) return false;
      ::memmove(static_cast<void*>(data_of(statement_.target) + widen(resolved[0] + column)),
                data_of(statement_.value) + widen(resolved[Statement::value_leaf] + column),
                count * sizeof(element));
      return true;
    } else {
      return false;
    }
  }

  template <class Cursor>
  void fetch_ahead(Cursor ahead, const offsets& row_step) const {
    path_.advance(ahead.first, rows_ahead, row_step);
    if (!owns(ahead)) return;
    // The hardware's own prefetcher follows a longer row once it has begun.
    touch_gathered(statement_, ahead, [&](const auto* first) {
      prefetch(first, lesser<uint64_t>(path_.columns * sizeof(*first), 512));
    });
  }

  template <class Touch>
  static void touch_gathered(const Statement& statement, const element_cursor& cursor, const Touch& touch) {
    for_each_gathered<0>(statement.target, cursor, touch);
    for_each_gathered<Statement::value_leaf>(statement.value, cursor, touch);
  }

  /// Places are dealt out by a hash, so that a few hot rows side by side still go to different threads.
  template <class Cursor>
  bool owns([[maybe_unused]] const Cursor& start) const {
    if (owning_threads_ == 1) return true;
    uint64_t place = 0;
    if constexpr (has_row_paths && is_plain_gather<target>)
      statement_.target.template locate<0>(
          start, [&](const auto& where) { place = where.cursor.template at<0>(0); });
    return (place * 0x9E3779B97F4A7C15 >> 32) * owning_threads_ >> 32 == thread_;
  }

  const Statement& statement_;
  const path& path_;
  const cpu_plan& plan_;
  bool packed_;
  uint64_t thread_, owning_threads_;
};

}  // namespace fancy::detail
