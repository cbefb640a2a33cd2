// The CPU's inner loops. Each is a function of its own, where it does not compete for registers with a row's
// set-up, and works on copies, so that the compiler can see that no store changes them.
#pragma once

#include <fancy/host/cpu_cache.hpp>
#include <fancy/kernel/walk.hpp>
#include <fancy/node/bordered.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/resolve.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/plan/census.hpp>

namespace fancy::detail {

using cpu_mode = walk_mode<uint64_t, false, false, true>;
using resolved_mode = already_resolved<cpu_mode>;

/// Other steps need an address for each lane, which the compiler would work out for every row.
struct unit_step_mode : resolved_mode {
  static constexpr bool has_unit_steps = true;
};

/// `overwrite` for whole, aligned packs that will not be read again soon.
struct overwrite_streaming {
  template <class Places, class U>
  FANCY_HD void operator()([[maybe_unused]] const Places& where,
                           [[maybe_unused]] const pack<U, Places::width>& values) const {
#if !defined(__CUDA_ARCH__)
    const auto converted = detail::generate<Places::width>(
        [&](int lane) { return detail::convert<typename Places::element>(values[lane]); });
    detail::store_streaming<sizeof(converted)>(where[0], &converted);
#endif
  }
};

template <class Statement, int Width, class = std::make_integer_sequence<int, leaves_of<Statement>>>
struct cpu_loops;

// g++ keeps a cursor in registers only if it is not const, is never copied whole, and no loop indexes it.
template <class Statement, int Width, int... Leaf>
struct cpu_loops<Statement, Width, std::integer_sequence<int, Leaf...>> {
  static constexpr int leaves = leaves_of<Statement>;
  using target = typename Statement::target_type;
  using offsets = uint64_t[leaves];
  using layout_type = run_layout<uint64_t, leaves>;
  template <class Mode, int Lanes = 1>
  using cursor = run_cursor<Mode, Lanes, leaves>;

  static constexpr std::size_t target_bytes = sizeof(typename target::value_type);
  static constexpr bool can_bypass = has_streaming_stores &&
                                     std::is_same_v<typename Statement::writer_type, overwrite> &&
                                     plain_gather<target> && Width > 1 &&
                                     is_power_of_two(target_bytes) && Width >= streaming_bytes / target_bytes;
  /// A scatter's rows come one at a time, and would pay for the loop over several.
  static constexpr bool packs_take_rows = !indexed<target>;
  static constexpr bool is_long = Statement::facts.work >= 16;
  /// A long formula has work enough to fill its waits for memory.
  static constexpr int batch = is_long ? 1 : indexed<target> ? 4 : 8;
  static constexpr uint64_t elements_ahead = 64;

  /// A cursor of any kind, `count` steps on from another.
  template <class Mode, int Lanes = 1, class From>
  static cursor<Mode, Lanes> moved(const From& from, uint64_t count = 0, const offsets& step = {}) {
    return {from.layout, from.faults, all_lanes<Lanes>, {from.first[Leaf] + count * step[Leaf]...}};
  }

  static layout_type layout_with(const offsets& step) { return {{step[Leaf]...}, {}}; }

  static layout_type layout_along(const census& tree, int axis) {
    return {{static_cast<uint64_t>(tree.leaves[Leaf].map.step[axis])...}, {}};
  }

  /// The same place, with other steps.
  template <class Mode>
  static cursor<Mode> along(const layout_type& layout, const cursor<Mode>& from) {
    return {layout, from.faults, 1, {from.first[Leaf]...}};
  }

  struct piece {
    uint64_t columns;
    bool is_resolved;
  };

  /// Adds to `resolved` what the indices and borders say. It evaluates the whole value, so the element must
  /// be this thread's.
  static piece resolve([[maybe_unused]] const Statement& statement,
                       [[maybe_unused]] const cursor<cpu_mode>& at, [[maybe_unused]] offsets& resolved) {
    if constexpr (indexed<Statement> || has_borders<Statement>) {
      bool missed = false;
      resolving_cursor<cpu_mode, leaves> probe{moved<resolving<cpu_mode>>(at), resolved, &missed};
      detail::write_to<0>(statement.target, probe, statement.load(probe), discard{});
      return {probe.piece_columns, !missed};
    } else {
      return {UINT64_MAX, true};
    }
  }

  static bool any_border_misses(const cursor<resolved_mode>& at) {
    return has_borders<Statement> && (detail::is_marked(at.first[Leaf]) || ...);
  }

  template <class Touch>
  static void look_at(const Statement& statement, const cursor<cpu_mode>& later, const Touch& touch) {
    detail::look_ahead<0>(statement.target, later, touch);
    detail::look_ahead<Statement::value_leaf>(statement.value, later, touch);
  }

  /// Values are not marked as vectors: g++ does better with lanes that it knows to be neighbours.
  static constexpr layout_type contiguous{{uint64_t{Leaf >= 0}...}, {(Leaf < Statement::value_leaf)...}};

  /// Whole packs of rows whose indices are resolved, and along which the target is contiguous. `Contiguous`
  /// tells the compiler that every step along them is 1, and that no border misses.
  template <bool Contiguous, int Lanes = Width>
  FANCY_PREFER_VECTORS [[gnu::noinline, gnu::flatten]] static void packs(
      const Statement& original, const cursor<resolved_mode>& start, uint64_t count, uint64_t rows,
      const offsets& row_step, const lookahead& wanted, [[maybe_unused]] bool bypasses_caches) {
    Statement statement = original;
    layout_type own{{Leaf == 0 ? 1 : start.layout.step[Leaf]...},
                    {Leaf == 0 || start.layout.is_vector[Leaf]...}};
    const layout_type& layout = Contiguous ? contiguous : own;
    using mode = std::conditional_t<Contiguous && has_borders<Statement>, within_borders<unit_step_mode>,
                                    unit_step_mode>;
    cursor<mode, Lanes> at{layout, start.faults, all_lanes<Lanes>, {start.first[Leaf]...}};
    offsets to_next_row = {row_step[Leaf] - count * Lanes * layout.step[Leaf]...};
    lookahead ahead = wanted;
    for (rows = packs_take_rows ? rows : 1; rows > 0; --rows, ((at.first[Leaf] += to_next_row[Leaf]), ...)) {
      for (uint64_t left = count; left > 0; --left, ((at.first[Leaf] += Lanes * layout.step[Leaf]), ...)) {
        if constexpr (Lanes == Width) ahead.ask();
        auto values = statement.load(at);
        if constexpr (can_bypass && Lanes == Width) {
          if (bypasses_caches) {
            detail::write_to<0>(statement.target, at, values, overwrite_streaming{});
            continue;
          }
        }
        statement.write(at, values);
      }
    }
  }

  /// Single elements with any steps, over several rows.
  template <class Mode>
  [[gnu::noinline, gnu::flatten]] static void elements(const Statement& original, const cursor<Mode>& start,
                                                       uint64_t columns, uint64_t rows = 1,
                                                       const offsets& row_step = {}) {
    Statement statement = original;
    layout_type layout{{start.layout.step[Leaf]...}, {}};
    cursor<Mode> at{layout, start.faults, 1, {start.first[Leaf]...}};
    offsets to_next_row = {row_step[Leaf] - columns * layout.step[Leaf]...};
    for (; rows > 0; --rows, ((at.first[Leaf] += to_next_row[Leaf]), ...))
      for (uint64_t k = 0; k < columns; ++k, ((at.first[Leaf] += layout.step[Leaf]), ...)) statement.run(at);
  }

  /// Rows shorter than a pack, along which no index varies.
  [[gnu::noinline, gnu::flatten]] static void short_rows(const Statement& original,
                                                         const cursor<cpu_mode>& start, uint64_t columns,
                                                         uint64_t rows, const offsets& row_step,
                                                         uint64_t rows_ahead) {
    with_fitting_vectors([&] { each_short_row(original, start, columns, rows, row_step, rows_ahead); });
  }

  /// The step of a leaf in the commonest gather or scatter of single elements: `y = x(i)`, all contiguous.
  static constexpr uint64_t dense_step(int leaf) {
    return leaf < 64 && (Statement::facts.indexed_leaves >> leaf & 1) != 0 ? 0 : 1;
  }

  /// Batches of elements with those steps. The first `early` ask for the elements of a later one, and each
  /// asks for its share of `stretch`.
  [[gnu::noinline, gnu::flatten]] static void dense_batches(const Statement& original,
                                                            const cursor<cpu_mode>& start, uint64_t count,
                                                            uint64_t early, std::uintptr_t stretch,
                                                            uint64_t share) {
    with_fitting_vectors([&] { each_batch(original, start, count, early, stretch, share); });
  }

 private:
  /// A long formula's roundings and many offsets repay a second copy of its code.
  template <class Loop>
  static void with_fitting_vectors(const Loop& loop) {
    if constexpr (flattens_all_calls && is_long) {
      detail::with_wide_vectors(loop);
    } else {
      loop();
    }
  }

  [[gnu::flatten]] static void each_batch(const Statement& original, const cursor<cpu_mode>& start,
                                          uint64_t count, uint64_t early, std::uintptr_t stretch,
                                          uint64_t share) {
    Statement statement = original;
    cursor<cpu_mode> origin{start.layout, start.faults, 1, {start.first[Leaf]...}};
    for (uint64_t k = 0; k < count * batch; k += batch, stretch += share) {
      prefetch(stretch, share);
      if (k < early * batch)
        for (int b = 0; b < batch; ++b)
          look_at(statement, dense_at(origin, k + b + elements_ahead), ask_for_line{});
      if (!try_batch(statement, origin, k, std::make_integer_sequence<int, batch>{}))
        elements(original, dense_at(start, k), batch);
    }
  }

  [[gnu::flatten]] static void each_short_row(const Statement& original, const cursor<cpu_mode>& start,
                                              uint64_t columns, uint64_t rows, const offsets& row_step,
                                              uint64_t rows_ahead) {
    Statement statement = original;
    layout_type layout{{start.layout.step[Leaf]...}, {}};
    cursor<cpu_mode> row{layout, start.faults, 1, {start.first[Leaf]...}};
    offsets step = {row_step[Leaf]...};
    for (uint64_t k = 0; k < min_of(rows_ahead, rows); ++k)
      look_at(statement, moved<cpu_mode>(row, k, step), ask_for_line{});
    for (; rows > 0; --rows, advance(row.first, step)) {
      if (rows_ahead > 0 && rows > rows_ahead)
        look_at(statement, moved<cpu_mode>(row, rows_ahead, step), ask_for_line{});
      cursor<resolved_mode> at{layout, start.faults, 1, {row.first[Leaf]...}};
      if (const piece first = resolve(statement, row, at.first);
          first.is_resolved && first.columns >= columns) {
        for (uint64_t k = 0; k < columns; ++k, advance(at.first, layout.step)) statement.run(at);
      } else {
        elements(original, cursor<cpu_mode>{start.layout, start.faults, 1, {row.first[Leaf]...}}, columns);
      }
    }
  }

  /// The empty assembly keeps g++ from moving the offsets into vector registers, and from making versions of
  /// a short loop.
  static uint64_t opaque(uint64_t value) {
    asm("" : "+r"(value));
    return value;
  }
  static void advance(offsets& first, const offsets& step) {
    ((first[Leaf] = opaque(first[Leaf] + step[Leaf])), ...);
  }

  template <class Mode = cpu_mode>
  static cursor<Mode> dense_at(const cursor<cpu_mode>& origin, uint64_t k) {
    return {origin.layout, origin.faults, 1, {origin.first[Leaf] + k * dense_step(Leaf)...}};
  }

  /// Reads all of a batch's values and indices before its first store, so that no load waits to learn where a
  /// store goes. It writes nothing if an index of the target misses.
  template <int... B>
  static bool try_batch(const Statement& statement, const cursor<cpu_mode>& origin, uint64_t k,
                        std::integer_sequence<int, B...> /*each*/) {
    decltype(statement.load(origin)) values[] = {statement.load(dense_at(origin, k + B))...};
    if constexpr (indexed<target> && !may_lack_place<target>) {
      cursor<resolved_mode> places[] = {dense_at<resolved_mode>(origin, k + B)...};
      bool missed = false;
      const auto probe = [&](int b) -> resolving_cursor<cpu_mode, leaves> {
        return {dense_at<resolving<cpu_mode>>(origin, k + b), places[b].first, &missed};
      };
      (detail::write_to<0>(statement.target, probe(B), values[B], discard{}), ...);
      if (missed) return false;
      (statement.write(places[B], values[B]), ...);
    } else {
      (statement.write(dense_at(origin, k + B), values[B]), ...);
    }
    return true;
  }
};

}  // namespace fancy::detail
