// Walks rows of one or two axes in packs whose lanes share their indices. These kernels are limited by their
// instructions before their memory, so the plan has settled whatever it can.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/pass_cursor.hpp>

namespace fancy::detail {

template <bool OnDevice>
using dense_offset = std::conditional_t<OnDevice, uint32_t, uint64_t>;

/// Nothing is done to what a tree reads until it is reduced, so several of its loads can be in flight.
template <class Node>
inline constexpr bool only_loads = plain_gather<Node>;
template <class Values, class Positions>
inline constexpr bool only_loads<mapped<with_position, Values, Positions>> = plain_gather<Values>;

template <bool OnDevice, bool Across, int Width, class Held>
class dense_runner : public team<dense_offset<OnDevice>> {
  using offset = dense_offset<OnDevice>;

 public:
  const row_launch<offset>& launch;
  Held held;
  lane_mask row_lanes = all_lanes<Width>;

  FANCY_HD dense_runner(const row_launch<offset>& plan, thread_id id, unsigned char* shared_memory)
      : team<offset>(plan.teams, Across, id, shared_memory), launch(plan) {
    const row_items<offset>& rows = launch.rows;
    if constexpr (Across) {
      const offset pack = rows.axes.rank == 1 ? this->item
                          : rows.is_spaced    ? rows.packs.quotient(this->item)
                                              : rows.packs.remainder(this->item);
      const offset first = pack * rows.pack_rows;
      if (first + (Width - 1) * rows.lane_rows >= rows.columns)
        row_lanes = detail::lanes_where<Width>(
            [&](int lane) { return first + lane * rows.lane_rows < rows.columns; });
    } else if (OnDevice && launch.anchor.follows_lead) {
      offset misalignment[1];
      launch.anchor.place(misalignment, rows, this->item);
      head_ = (0 - misalignment[0]) % Width;
    }
  }

  template <class Stage, class Totals>
  FANCY_HD void reduce(const pass<offset, Stage>& over, Totals& totals) {
    const auto& reducer = over.statement.writer.reducer;
    constexpr int batch = OnDevice && only_loads<typename Stage::value_node> ? 4 : 1;
    walk<batch>(
        over,
        [&](const auto& values, const auto& at) {
          if constexpr (Across) {
            // A lane with no row may reduce zeros, unless the operation is the caller's.
            detail::absorb_each(reducer, totals, values,
                                std::is_empty_v<reducer_of<Stage>> ? all_lanes<Width> : at.active);
          } else {
            detail::absorb_all(reducer, totals[0], values, at.active);
          }
        },
        [&] { detail::tidy(reducer, totals); });
  }

  template <class Statement>
  FANCY_HD void run(const pass<offset, Statement>& last) {
    walk<1>(last, [&](const auto& values, const auto& at) { last.statement.write(at, values); }, [] {});
  }

 private:
  static constexpr int lanes = Across ? 1 : Width;  // elements of a line in an item
  static constexpr bool parks_rows = OnDevice && !Across;

  template <dense_code Code, class Tree>
  using cursor = pass_cursor<dense_mode<offset, OnDevice, Across, Code>,
                             Code == dense_code::packs ? Width : 1, leaves_of<Tree>, Held>;

  /// Calls `use(values, cursor)` for all of this thread's elements, and `tidy()` between every few. A row's
  /// items go round its team, from line to line.
  template <int Batch, class Tree, class Use, class Tidy>
  FANCY_HD void walk(const pass<offset, Tree>& over, const Use& use, const Tidy& tidy) {
    const auto& tables = over.walk;
    const unsigned head = !Across && tables.follows_lead ? head_ : 0;
    const offset packs = (tables.columns - head) / lanes;
    const offset first_item = offset{this->split} * tables.item_stride;
    const offset first_line = offset{this->split} * tables.line_stride;
    const int items = share_of(packs, first_item, tables.split_items);
    this->as_members([&](unsigned member, unsigned thread) {
      parked_place parked = {};
      if constexpr (parks_rows)
        parked = detail::first_parked_place(this->shared + launch.first_parked_byte, thread);
      offset line[leaves_of<Tree>];
      tables.place(line, launch.rows, this->item);
      tables.move(line, 1, first_line);
      auto item = static_cast<int>(member);
      bool starts_row = this->split == 0;
      FANCY_NO_UNROLL
      for (int lines = share_of(tables.lines, first_line, tables.split_lines); lines > 0; --lines) {
        offset offsets[leaves_of<Tree>] = {};
        const bool has_packs = resolve(over, line, offsets);
        if (has_packs && item < items) {
          tables.advance(offsets, 1, line);
          tables.move(offsets, 0, head + (first_item + item) * lanes);
          const int trips = ((items - item - 1) >> this->layout.member_bits) + 1;
          walk_packs<Batch>(over, offsets, parked, trips, starts_row && item == 0, use, tidy);
          item += trips << this->layout.member_bits;
        }
        if constexpr (!Across) {
          const offset packed = has_packs ? packs * Width : 0;
          if (packed < tables.columns && first_item == 0)
            walk_singles(over, line, member, head, packed, starts_row && packed == 0, use);
        }
        item = has_packs ? item - items : item;
        starts_row = false;
        if (lines > 1 || !runs_as_one_member) tidy();
        tables.move(line, 1, 1);
      }
    });
  }

  static FANCY_HD int share_of(offset all, offset first, unsigned most) {
    return static_cast<int>(detail::min_of<std::make_signed_t<offset>>(
        static_cast<std::make_signed_t<offset>>(all - first), most));
  }

  /// Finds how far a line's indices move each leaf, and returns whether packs can go there. A bad index is
  /// left to the single elements.
  template <class Tree>
  FANCY_HD bool resolve(const pass<offset, Tree>& over, const offset (&line)[leaves_of<Tree>],
                        offset (&distances)[leaves_of<Tree>]) {
    bool missed = false;
    if constexpr (!Across && indexed<Tree>) {
      if (over.walk.columns < Width) return false;
      const fault_sink none;
      cursor<dense_code::resolving, Tree> at(over.walk, none, held, 1, line);
      at.resolved = distances;
      at.missed = &missed;
      detail::write_to<0>(over.statement.target, at, over.statement.load(at), discard{});
      if (parks_rows && over.walk.parks) {
        FANCY_UNROLL
        for (int leaf = 0; leaf < leaves_of<Tree>; ++leaf)
          if (leaf >= 64 || (Tree::facts.indexed_leaves >> leaf % 64 & 1) != 0)
            parked_.check(over.walk.uses[leaf], distances[leaf]);
        parked_.is_sound = parked_.is_sound && !missed;
      }
    }
    return !missed && parked_.is_sound;
  }

  template <int Batch, class Tree, class Use, class Tidy>
  FANCY_HD void walk_packs(const pass<offset, Tree>& over, offset (&offsets)[leaves_of<Tree>],
                           parked_place& parked, int trips, bool is_first, const Use& use,
                           const Tidy& tidy) const {
    const auto next = [&] {
      cursor<dense_code::packs, Tree> at(over.walk, launch.faults, held, row_lanes, offsets);
      at.is_first = is_first;
      at.parked = parked;
      is_first = false;
      over.walk.advance(offsets, 1, over.walk.trip);
      if constexpr (parks_rows) parked += launch.parked_trip_bytes;
      return at;
    };
    if constexpr (parks_rows) {
      if (over.walk.parks) park(over, offsets, parked, trips);
    } else if constexpr (!OnDevice && Across && indexed<Tree>) {
      ask_for_rows(over, offsets, trips);
    }
    if constexpr (Batch > 1) {
      const cursor<dense_code::packs, Tree> any(over.walk, launch.faults, held, row_lanes, offsets);
      FANCY_NO_UNROLL
      for (; trips >= Batch; trips -= Batch) {
        decltype(over.statement.load(any)) loaded[Batch];
        FANCY_UNROLL
        for (auto& values : loaded) values = over.statement.load(next());
        FANCY_UNROLL
        for (const auto& values : loaded) use(values, any);
        if (static_cast<unsigned>(trips) % untidy_trips < Batch) tidy();
      }
    }
    FANCY_NO_UNROLL
    for (; trips > 0; --trips) {
      const auto at = next();
      use(over.statement.load(at), at);
      if (Batch == 1 && static_cast<unsigned>(trips) % untidy_trips == 0) tidy();
    }
  }

  /// The elements of a line before and after its `packed` ones, one to a member.
  template <class Tree, class Use>
  FANCY_HD void walk_singles(const pass<offset, Tree>& over, const offset (&line)[leaves_of<Tree>],
                             unsigned member, unsigned head, offset packed, bool is_first,
                             const Use& use) const {
    FANCY_NO_UNROLL
    for (offset single = member; single < over.walk.columns - packed; single += this->size()) {
      cursor<dense_code::single, Tree> at(over.walk, launch.faults, held, 1, line);
      over.walk.move(at.first, 0, single < head ? single : single + packed);
      at.is_first = is_first && single == 0;
      use(over.statement.load(at), at);
    }
  }

  template <class Tree>
  FANCY_HD void park(const pass<offset, Tree>& over, const offset (&offsets)[leaves_of<Tree>],
                     parked_place parked, int trips) const {
    const cursor<dense_code::packs, Tree> at(over.walk, launch.faults, held, all_lanes<Width>, offsets);
    detail::for_each_read<Tree::value_leaf>(over.statement.value, at, [&](const auto* first, int leaf) {
      if constexpr (can_park(sizeof(*first) * Width)) {
        if (!over.walk.uses[leaf].fetches) return;
        parked_place to = parked + over.walk.uses[leaf].parked_at;
        FANCY_NO_UNROLL
        for (int trip = 0; trip < trips; ++trip, to += launch.parked_trip_bytes)
          detail::start_parking<sizeof(*first) * Width>(
              to, first + static_cast<unsigned>(trip) * over.walk.trip[leaf]);
      }
    });
    detail::finish_parking();
  }

  /// Gathered rows are too many for a CPU's hardware to follow.
  template <class Tree>
  FANCY_HD void ask_for_rows(const pass<offset, Tree>& over, const offset (&offsets)[leaves_of<Tree>],
                             int trips) const {
    const fault_sink none;
    cursor<dense_code::packs, Tree> at(over.walk, none, held, row_lanes, offsets);
    for (int trip = 0; trip < trips; ++trip, over.walk.advance(at.first, 1, over.walk.trip))
      detail::for_each_read<Tree::value_leaf>(over.statement.value, at, [&](const auto* first, int leaf) {
        if (over.walk.uses[leaf].fetches) detail::ask_for(first, 2 * Width * sizeof(*first));
      });
  }

  unsigned head_ = 0;  // elements of the row before the first that is aligned
  parking<offset> parked_;
};

}  // namespace fancy::detail
