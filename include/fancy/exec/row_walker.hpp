// One row on the CPU, in the loop that suits it. Where no index varies along it, the indices are evaluated
// once, and borders once for each piece between them.
#pragma once

#include <fancy/exec/cpu_part.hpp>
#include <fancy/host/copy_box.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/copy_source.hpp>

namespace fancy::detail {

template <class Statement, int Width>
struct row_walker {
  using part_type = cpu_part<Statement, Width>;
  using loops = typename part_type::loops;
  using element_cursor = typename part_type::element_cursor;
  using target = typename Statement::target_type;
  using value = typename Statement::value_node;
  static constexpr int leaves = leaves_of<Statement>;
  using resolved_cursor = run_cursor<resolved_mode, 1, leaves>;

  /// Spelled out, since nvcc makes a reference of `decltype` of the loop.
  using pack_function = void(const Statement&, const resolved_cursor&, uint64_t, uint64_t,
                             const uint64_t (&)[leaves], const lookahead&, bool);

  static constexpr bool only_copies = std::is_same_v<typename Statement::writer_type, overwrite> &&
                                      plain_gather<target> && copy_source<value>::exists &&
                                      std::is_same_v<typename target::value_type, typename value::value_type>;

  static constexpr bool has_narrow_packs = Width > narrow_width && !only_copies && loops::packs_take_rows;

  const part_type& part;

  /// What a later row will gather or scatter to, and then what it will read in order.
  lookahead ahead_of(const element_cursor& start, uint64_t row, uint64_t rows_left_in_plane) const {
    lookahead ahead;
    const uint64_t distance = part.plan.rows_ahead;
    if (distance == 0 || (row + distance) * part.path.columns >= part.path.items) return ahead;
    const element_cursor later = distance < rows_left_in_plane
                                     ? part.below(start, distance)
                                     : part.path.template pack_at<cpu_mode, 1, true>(row + distance, 0);
    const auto add = [&](std::uintptr_t first, int leaf) {
      if (leaf == 0 && part.plan.bypasses_caches) return;
      const uint64_t round_bytes =
          only_copies && part.plan.contiguous ? cpu_line_bytes : Width * part.tree.leaves[leaf].element_bytes;
      const uint64_t step = part.path.run.step[leaf] * round_bytes;
      if (step == 0 || part.plan.width == 1) return prefetch(first);
      ahead.add(first, step);
    };
    if (part.owns(later)) loops::look_at(part.statement, later, add);
    if (part.plan.leaf_ahead >= 0) add(part.address_at(later, part.plan.leaf_ahead), part.plan.leaf_ahead);
    return ahead;
  }

  void run(const element_cursor& start, uint64_t count, [[maybe_unused]] const lookahead& ahead) const {
    if constexpr (part_type::has_row_paths) {
      if (part.plan.whole_rows) return run_pieces(start, count, ahead);
    }
    uint64_t done = 0;
    if constexpr (part_type::has_index_paths) {
      if (has_dense_steps()) done = run_dense(start, count);
    }
    if (done < count) loops::elements(part.statement, part.moved(start, done), count - done);
  }

  /// Packs, between single elements that lead up to a cache line and those that are left.
  void run_resolved(const resolved_cursor& start, uint64_t count, const lookahead& ahead) const {
    if constexpr (only_copies) {
      if (has_borders<Statement> || part.plan.contiguous || part.plan.width == 1)
        return copy(start, count, ahead);
    }
    uint64_t first = 0;
    uint64_t packs = part.plan.width > 1 ? count / Width : 0;
    bool bypasses_caches = false;
    if constexpr (loops::can_bypass) {
      constexpr uint64_t line = cpu_line_bytes / loops::target_bytes;
      const uint64_t head = detail::bytes_before_line(target_at(start)) / loops::target_bytes;
      bypasses_caches = part.plan.bypasses_caches && is_worth_streaming(head, count, line);
      if (bypasses_caches) first = head, packs = (count - head) / line * (line / Width);
    }
    if (first > 0) loops::elements(part.statement, start, first);
    if (packs > 0)
      pack_loop(start)(part.statement, part.moved(start, first), packs, 1, {}, ahead, bypasses_caches);
    run_ends(part.statement, bypasses_caches ? nullptr : pack_loop(start), start, first + packs * Width,
             count, start.layout, 1);
  }

  /// The columns of a rectangle from `done` on, which whole packs have left. Where elements may be written
  /// twice, one more pack of each row ends with it: a whole one, unless `packs` is null, or else a narrow
  /// one.
  void run_ends(const Statement& statement, pack_function* packs, const resolved_cursor& corner,
                uint64_t done, uint64_t columns, const typename loops::layout_type& down,
                uint64_t rows) const {
    constexpr uint64_t fewest_for_a_pack = Statement::facts.work >= 4 ? 3 : 5;
    uint64_t left = columns - done;
    if (left == 0) return;
    const auto at = [&](uint64_t column) {
      return loops::template moved<resolved_mode>(corner, column, corner.layout.step);
    };
    if (packs != nullptr && part.plan.may_write_twice && done > 0 && left >= fewest_for_a_pack)
      return packs(statement, at(columns - Width), 1, rows, down.step, {}, false);
    if constexpr (has_narrow_packs) {
      if (part.plan.takes_narrow_packs && left >= narrow_width && !loops::any_border_misses(corner)) {
        pack_function* const narrow_packs = loops::template packs<true, narrow_width>;
        narrow_packs(statement, at(done), left / narrow_width, rows, down.step, {}, false);
        left %= narrow_width;
        done = columns - left;
        if (left == 0) return;
        if (part.plan.may_write_twice && left > 1)
          return narrow_packs(statement, at(columns - narrow_width), 1, rows, down.step, {}, false);
      }
    }
    if (runs_down_columns(left, rows))
      return loops::elements(statement, loops::along(down, at(done)), rows, left, corner.layout.step);
    loops::elements(statement, at(done), left, rows, down.step);
  }

  pack_function* pack_loop(const resolved_cursor& start) const {
    return part.plan.contiguous && !loops::any_border_misses(start) ? loops::template packs<true>
                                                                    : loops::template packs<false>;
  }

  void copy(const resolved_cursor& corner, const copied_box& box) const {
    detail::copy_box(target_at(corner), source_at(corner).first, box, part.plan.bypasses_caches);
  }

  copy_axis axis_of(const resolved_cursor& corner, const typename loops::layout_type& axis,
                    uint64_t extent) const {
    return {detail::widen(extent), detail::widen(axis.step[0]), source_at(loops::along(axis, corner)).step};
  }

  auto* target_at(const resolved_cursor& at) const {
    return detail::data_of(part.statement.target) + detail::widen(at.first[0]);
  }
  auto source_at(const resolved_cursor& at) const {
    return copy_source<value>::template find<Statement::value_leaf>(part.statement.value, at);
  }

 private:
  void copy(const resolved_cursor& start, uint64_t count, const lookahead& ahead) const {
    const auto from = source_at(start);
    if (start.layout.step[0] != 1 || from.step != 1)
      return copy(start, {axis_of(start, start.layout, count), {}, {}});
    detail::copy_row(target_at(start), from.first, count * loops::target_bytes, ahead,
                     part.plan.bypasses_caches);
  }

  /// Without borders, a row is one piece.
  void run_pieces(const element_cursor& start, uint64_t count, const lookahead& ahead) const {
    for (uint64_t done = 0; done < count;) {
      const element_cursor at = part.moved(start, done);
      auto resolved = loops::template moved<resolved_mode>(at);
      const auto piece = loops::resolve(part.statement, at, resolved.first);
      const uint64_t columns = has_borders<Statement> ? detail::min_of(piece.columns, count - done) : count;
      if (piece.is_resolved) {
        run_resolved(resolved, columns, ahead);
      } else {
        loops::elements(part.statement, at, columns);
      }
      done += columns;
    }
  }

  bool has_dense_steps() const {
    for (int leaf = 0; leaf < leaves; ++leaf)
      if (part.path.run.step[leaf] != loops::dense_step(leaf)) return false;
    return true;
  }

  /// Returns how many elements it ran.
  uint64_t run_dense(const element_cursor& start, uint64_t count) const {
    const uint64_t batches = count / loops::batch;
    if (batches == 0) return 0;
    const uint64_t late = detail::min_of(batches, loops::elements_ahead / loops::batch);
    const auto& stretch = part.plan.stretch;
    loops::dense_batches(part.statement, start, batches, part.plan.prefetches ? batches - late : 0,
                         part.address_at(part.below(start, 1), stretch.leaf) + stretch.lowest_byte,
                         stretch.bytes_a_column * loops::batch);
    return batches * loops::batch;
  }
};

}  // namespace fancy::detail
