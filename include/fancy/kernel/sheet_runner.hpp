// Walks rows that are in sheets. A member has one stretch of its row, so its loads need no tests and no
// alignment, and a short row needs no team.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/pass_cursor.hpp>
#include <fancy/kernel/sheets.hpp>
#include <fancy/kernel/spread.hpp>

namespace fancy::detail {

/// Whether a statement can write whole rows through sheets, which are copied out with no test. One that has
/// an element for each row needs none.
template <class Statement, class Target = typename Statement::target_type>
concept writes_sheets = !Statement::writer_type::accumulates && !indexed<Target> && !may_lack_place<Target> &&
                        !only_reductions<typename Statement::value_node>;

/// A block in which an index misses runs without sheets, so its kernel has the code for both.
template <class Statement, class... Stages>
inline constexpr bool sheets_may_miss =
    (indexed<Stages> || ...) || (writes_sheets<Statement> && indexed<Statement>);

struct sheet_mode : walk_mode<uint32_t, true, true, true> {
  static constexpr bool is_across = false;
  static constexpr bool holds_results = true;
  static constexpr bool is_plain = true;
  static constexpr bool lanes_share_results = true;
  static constexpr bool indices_are_resolved = true;
  static constexpr bool reads_sheets = true;
};

/// Lanes that are off may be read too: a sheet has room after its last row.
template <class T, int Width>
struct sheet_places {
  using element = T;
  static constexpr int width = Width;

  T* first;
  lane_mask active;

  FANCY_HD T* operator[](int lane) const { return first + lane; }
  FANCY_HD auto load() const {
    return detail::generate<Width>([&](int lane) { return first[lane]; });
  }
  FANCY_HD void store(const pack<T, Width>& values) const {
    detail::for_lanes<Width>(active, [&](int lane) { first[lane] = values[lane]; });
  }
};

/// Only generators use its offsets.
template <int Leaves, class Held>
struct sheet_cursor : pass_cursor<sheet_mode, sheet_width, Leaves, Held> {
  const parked_place (&starts)[Leaves];  // of its row
  unsigned column;

  FANCY_HD const sheet_cursor& root() const { return *this; }

  template <int Leaf, int Width, class T>
  FANCY_HD sheet_places<T, Width> in_sheet(T* /*data*/, lane_mask lanes) const {
    return {detail::parked_elements<T>(starts[Leaf] + column * this->walk.uses[Leaf].sheet.step), lanes};
  }
};

/// One element, in global memory.
template <dense_code Code, class Tree, class Held>
using lone_cursor = pass_cursor<dense_mode<uint32_t, true, false, Code>, 1, leaves_of<Tree>, Held>;

/// Lists the offsets of a row in one pass. Returns false if an index misses.
template <class Held, class Tree>
FANCY_HD bool list_row(const pass<uint32_t, Tree>& over, const row_launch<uint32_t>& launch,
                       const sheet_block& block, unsigned row) {
  if (!over.walk.lists_rows) return true;
  uint32_t offsets[leaves_of<Tree>], distances[leaves_of<Tree>] = {};
  over.walk.place(offsets, launch.rows, block.first_row + row);
  bool missed = false;
  if constexpr (indexed<Tree>) {
    const fault_sink none;
    const Held unread{};
    lone_cursor<dense_code::resolving, Tree, Held> at(over.walk, none, unread, 1, offsets);
    at.resolved = distances;
    at.missed = &missed;
    over.statement.load(at);
  }
  FANCY_FOR(leaf, leaves_of<Tree>) {
    const int list = over.walk.uses[leaf].sheet.list;
    if (list >= 0) block.listed(list, row) = offsets[leaf] + distances[leaf];
  };
  return !missed;
}

template <class Held>
class sheet_runner : public team<uint32_t, true, true> {
 public:
  static constexpr bool is_alone = false;
  static constexpr bool keeps_spreads = true;
  static constexpr lane_mask row_lanes = 1;

  Held held;

  /// `id` is that of a grid in which each round has a block of its own.
  FANCY_HD sheet_runner(const row_launch<uint32_t>& launch, const sheet_block& block, unsigned stretch,
                        thread_id id)
      : team(launch.teams, false, id, nullptr), launch_(launch), block_(block), stretch_(stretch) {}

  template <class Stage, class Totals>
  FANCY_HD void reduce(const pass<uint32_t, Stage>& over, Totals& totals) {
    constexpr bool has_spread = std::is_same_v<Stage, typename Held::spread_stage>;
    if constexpr (has_spread) held.clear_spreads();
    walk(over, [&](const auto& values, const auto& at) {
      detail::absorb_all(over.statement.writer.reducer, totals[0], values, at.active);
      if constexpr (has_spread)
        detail::absorb_all(typename Held::spreader{}, held.of_rows[0], values, at.active);
    });
  }

  template <class Statement>
  FANCY_HD void run(const pass<uint32_t, Statement>& last) const {
    if constexpr (writes_sheets<Statement>) {
      if (last.walk.columns > 1)
        return walk(last, [&](const auto& values, const auto& at) { last.statement.write(at, values); });
    }
    if (member != 0 || !exists) return;
    uint32_t offsets[leaves_of<Statement>];
    last.walk.place(offsets, launch_.rows, item);
    lone_cursor<dense_code::single, Statement, Held> at(last.walk, launch_.faults, held, 1, offsets);
    at.is_first = true;
    last.statement.run(at);
  }

 private:
  template <class Tree, class Use>
  FANCY_HD void walk(const pass<uint32_t, Tree>& over, const Use& use) const {
    constexpr int leaves = leaves_of<Tree>;
    using cursor = sheet_cursor<leaves, Held>;
    const auto& tables = over.walk;
    as_members([&](unsigned own, unsigned /*thread*/) {
      uint32_t line[leaves];
      tables.place(line, launch_.rows, item);
      parked_place starts[leaves];
      FANCY_FOR(leaf, leaves) {
        const sheet_place& place = tables.uses[leaf].sheet;
        starts[leaf] =
            detail::kept_in_register(block_.start() + place.at + (item - block_.first_row) * place.pitch);
      };
      const auto cursor_at = [&](unsigned column, lane_mask lanes) {
        cursor at{{tables, launch_.faults, held, lanes, line}, starts, column};
        tables.move(at.first, 0, column);
        at.is_first = column == 0;
        return at;
      };
      [[maybe_unused]] typename row_cursor<cursor, leaves>::row_values of_row = {};
      [[maybe_unused]] bool is_first = true;
      unsigned column = own * stretch_;
      FANCY_NO_UNROLL
      for (int left = detail::min_of<int>(stretch_, tables.columns - column); left > 0;
           left -= sheet_width, column += sheet_width) {
        // A reduction tests for a whole pack, and a store for each lane.
        const lane_mask lanes =
            is_stage<Tree>
                ? (1U << detail::min_of(left, sheet_width)) - 1
                : detail::lanes_where<sheet_width>([&](int lane) { return lane == 0 || lane < left; });
        const cursor at = cursor_at(column, lanes);
        if constexpr (holds_reductions<Tree>) {
          use(over.statement.load(row_cursor<cursor, leaves>{at, of_row, is_first}), at);
        } else {
          use(over.statement.load(at), at);
        }
        is_first = false;
      }
    });
  }

  const row_launch<uint32_t>& launch_;
  const sheet_block& block_;
  unsigned stretch_;
};

}  // namespace fancy::detail
