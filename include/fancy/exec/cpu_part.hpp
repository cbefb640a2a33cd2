// What one CPU thread knows of a statement, and how it moves about in it.
#pragma once

#include <fancy/exec/cpu_loops.hpp>
#include <fancy/plan/cpu.hpp>

namespace fancy::detail {

template <class Statement, int Width>
struct cpu_part {
  using loops = cpu_loops<Statement, Width>;
  using target = typename Statement::target_type;
  static constexpr int leaves = leaves_of<Statement>;
  using element_cursor = run_cursor<cpu_mode, 1, leaves>;

  /// The paths that only overlap reaches have a width of 1, and get the element loop alone.
  static constexpr bool has_row_paths = Width > 1;
  static constexpr bool has_index_paths = has_row_paths && indexed<Statement>;

  const Statement& statement;
  const census& tree;
  const walk<uint64_t, leaves>& path;
  const cpu_plan& plan;
  uint64_t thread;
  const uint64_t (&row_step)[leaves] = path.middle_axes > 0 ? path.middle[0].step : path.outermost_step;

  ~cpu_part() {
    if (plan.bypasses_caches) finish_streaming();
  }

  template <class Mode>
  run_cursor<Mode, 1, leaves> moved(const run_cursor<Mode, 1, leaves>& from, uint64_t columns) const {
    return loops::template moved<Mode>(from, columns, path.run.step);
  }
  template <class Mode>
  run_cursor<Mode, 1, leaves> below(const run_cursor<Mode, 1, leaves>& from, uint64_t rows) const {
    return loops::template moved<Mode>(from, rows, row_step);
  }

  /// Where a leaf is; without its indices, unless the cursor is resolved.
  template <class Mode>
  std::uintptr_t address_at(const run_cursor<Mode, 1, leaves>& cursor, int leaf) const {
    const leaf_info& info = tree.leaves[leaf];
    return info.address + (info.lowest + cursor.first[leaf]) * info.element_bytes;
  }

  /// Places are dealt out by a hash, so that a few hot rows side by side still go to different threads.
  bool owns([[maybe_unused]] const element_cursor& start) const {
    if (!plan.owns_rows) return true;
    uint64_t place = 0;
    if constexpr (has_row_paths && plain_gather<target>)
      statement.target.template locate<0>(start, [&](const auto& where) { place = where.offset[0]; });
    return (place * 0x9E3779B97F4A7C15 >> 32) * plan.threads >> 32 == thread;
  }
};

}  // namespace fancy::detail
