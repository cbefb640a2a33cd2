// Walks rows that are in sheets. A member has one stretch of its row, so its loads need no tests and no
// alignment, and a short row needs no team.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/digests.hpp>
#include <fancy/kernel/pass_cursor.hpp>
#include <fancy/kernel/sheets.hpp>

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
  static constexpr bool holds_all_results = true;
  static constexpr bool lanes_share_results = true;
  static constexpr bool indices_are_resolved = true;
  static constexpr bool reads_sheets = true;
};

/// Lanes that a mask has switched off may be read too, since they lie in their member's stretch.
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
template <int Lanes, int Leaves, class Held>
struct sheet_cursor : pass_cursor<sheet_mode, Lanes, Leaves, Held> {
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
  static constexpr bool keeps_digests = Held::are_spreads;
  static constexpr lane_mask row_lanes = 1;

  Held held;

  /// `id` is that of a grid in which each round has a block of its own.
  FANCY_HD sheet_runner(const row_launch<uint32_t>& launch, const sheet_block& block, unsigned stretch,
                        thread_id id)
      : team(launch.teams, false, id, nullptr), launch_(launch), block_(block), stretch_(stretch) {}

  template <class Stage, class Totals>
  FANCY_HD void reduce(const pass<uint32_t, Stage>& over, Totals& totals) {
    constexpr bool has_digest = keeps_digests && std::is_same_v<Stage, typename Held::centre_stage>;
    if constexpr (has_digest) held.clear_digests();
    walk(over, [&](const auto& values, const auto& at) {
      detail::absorb_all(over.statement.writer.reducer, totals[0], values, at.active);
      if constexpr (has_digest)
        detail::absorb_all(typename Held::digester{}, held.of_rows[0], values, at.active);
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
  /// A member's stretch in one pass.
  template <class Tree>
  struct stretch_of {
    const pass<uint32_t, Tree>& over;
    unsigned column;
    int left;
    uint32_t line[leaves_of<Tree>];
    parked_place starts[leaves_of<Tree>];
    kept_row_values<sheet_width, leaves_of<Tree>> of_row = {};
    bool starts_row = true;
  };

  template <class Tree, class Use>
  FANCY_HD void walk(const pass<uint32_t, Tree>& over, const Use& use) const {
    as_members([&](unsigned own, unsigned /*thread*/) {
      const unsigned column = own * stretch_;
      stretch_of<Tree> part{over, column, detail::min_of<int>(stretch_, over.walk.columns - column), {}, {}};
      over.walk.place(part.line, launch_.rows, item);
      FANCY_FOR(leaf, leaves_of<Tree>) {
        const sheet_place& place = over.walk.uses[leaf].sheet;
        part.starts[leaf] =
            detail::kept_in_register(block_.start() + place.at + (item - block_.first_row) * place.pitch);
      };
      walk_packs<sheet_width>(part, use);
      walk_packs<1>(part, use);
    });
  }

  /// Lanes that are off would cost as many instructions as the others, and read what a neighbour may write.
  template <int Lanes, class Tree, class Use>
  FANCY_HD void walk_packs(stretch_of<Tree>& part, const Use& use) const {
    FANCY_NO_UNROLL
    for (; part.left >= Lanes; part.left -= Lanes, part.column += Lanes) {
      const auto at = cursor_in<Lanes>(part);
      if constexpr (holds_reductions<Tree>) {
        using reader = row_cursor<just<decltype(at)>, leaves_of<Tree>, sheet_width>;
        use(part.over.statement.load(reader{at, part.of_row, part.starts_row}), at);
        part.starts_row = false;
      } else {
        use(part.over.statement.load(at), at);
      }
    }
  }

  template <int Lanes, class Tree>
  FANCY_HD auto cursor_in(const stretch_of<Tree>& part) const {
    sheet_cursor<Lanes, leaves_of<Tree>, Held> at{
        {part.over.walk, launch_.faults, held, all_lanes<Lanes>, part.line}, part.starts, part.column};
    part.over.walk.move(at.first, 0, part.column);
    at.is_first = part.column == 0;
    return at;
  }

  const row_launch<uint32_t>& launch_;
  const sheet_block& block_;
  unsigned stretch_;
};

}  // namespace fancy::detail
