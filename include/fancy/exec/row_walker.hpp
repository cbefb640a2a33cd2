// One CPU thread's part of a statement. Where no index varies along a row, the indices are evaluated once
// for the row, and what is left is a loop that the compiler vectorises.
#pragma once

#include <cstring>

#include <fancy/exec/walk.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/plan/cpu.hpp>

namespace fancy::detail {

using cpu_mode = walk_mode<uint64_t, false, false, true>;

/// Each bind adds the distance that it moves its leaves to `resolved`, or notes that an index missed.
struct resolving_mode : cpu_mode {
  static constexpr bool resolves_indices = true;
};

template <int Leaves>
struct resolving_cursor : run_cursor<resolving_mode, 1, Leaves> {
  uint64_t* resolved;
  bool* missed;

  FANCY_HD const resolving_cursor& root() const { return *this; }
};

/// The cursor includes those distances, so each bind passes it straight to its body.
struct resolved_mode : cpu_mode {
  static constexpr bool indices_are_resolved = true;
};

template <class Statement, int Width>
class row_walker {
  static constexpr int leaves = leaves_of<Statement>;
  using target = typename Statement::target_type;
  using value = typename Statement::value_node;
  using offsets = uint64_t[leaves];

 public:
  row_walker(const Statement& statement, const walk<uint64_t, leaves>& path, const cpu_plan& chosen,
             uint64_t thread)
      : statement_(statement),
        path_(path),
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
      for (uint64_t rows_left = plane_rows - row % plane_rows; rows_left > 0 && at < end;
           --rows_left, column = 0) {
        const uint64_t count = lesser(columns - column, end - at);
        if constexpr (has_row_paths && Statement::facts.slots > 0) {
          if (plan_.prefetches_rows && rows_left > rows_ahead) fetch_ahead(start, row_step);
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
    walk<uint64_t, leaves>::advance(cursor.first, 1, start.first);
    for (; count > 0; --count) {
      statement.run(cursor);
      walk<uint64_t, leaves>::advance(cursor.first, Lanes, layout.step);
    }
  }

  void run_row(const offsets& start, uint64_t column, uint64_t count) const {
    if constexpr (has_row_paths) {
      offsets resolved;
      if (plan_.whole_rows && resolve(start, resolved)) {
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
    long_loop(statement_, cursor_at<cpu_mode, 1>(start, column), count);
  }

  bool resolve(const offsets& start, offsets& resolved) const {
    for (int leaf = 0; leaf < leaves; ++leaf) resolved[leaf] = start[leaf];
    bool missed = false;
    if constexpr (Statement::facts.slots > 0) {
      const resolving_cursor<leaves> cursor{cursor_at<resolving_mode, 1>(start, 0), resolved, &missed};
      write_to<0>(statement_.target, cursor, statement_.value.template load<Statement::value_leaf>(cursor),
                  discard{});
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
      memmove(static_cast<void*>(data_of(statement_.target) + widen(resolved[0] + column)),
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
    const auto fetch = [&](const auto* first) {
      prefetch(first, lesser<uint64_t>(path_.columns * sizeof(*first), 512));
    };
    for_each_gathered<0>(statement_.target, ahead, fetch);
    for_each_gathered<Statement::value_leaf>(statement_.value, ahead, fetch);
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
  const walk<uint64_t, leaves>& path_;
  const cpu_plan& plan_;
  bool packed_;
  uint64_t thread_, owning_threads_;
};

}  // namespace fancy::detail
