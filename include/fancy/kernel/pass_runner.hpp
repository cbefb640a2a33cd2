// Evaluates the trees of a launch over one thread's part of a row.
#pragma once

#include <fancy/kernel/pass_cursor.hpp>

namespace fancy::detail {

template <class Tree>
struct pass {
  union {  // So that a launch can leave it out.
    Tree statement;
  };
  pass_walk<leaves_of<Tree>> walk;

  pass() {}  // NOLINT(modernize-use-equals-default): the union would delete it
};

/// What a launch is, apart from its trees.
struct row_launch {
  team_layout teams;
  row_items rows;
  fault_sink faults;
  int first_parked_byte;  // in shared memory
  int parked_trip_bytes;  // of all leaves and threads
  pass_walk<1> anchor;    // its offset is that of a row's first element from an aligned one
  bool runs_statement;
};

template <bool OnDevice, bool Across, int Width, class Held>
class pass_runner : public row_part<Across, Width> {
 public:
  FANCY_HD pass_runner(const team<Across>& place, const row_launch& launch)
      : row_part<Across, Width>(place, launch.rows), launch_(launch) {
    if (parks_rows && launch.anchor.follows_lead) {
      uint64_t misalignment[1];
      launch.anchor.place(misalignment, launch.rows, this->item);
      this->lead = misalignment[0] % Width;
    }
  }

  Held held;

  template <class Statement>
  FANCY_HD void run_statement(const pass<Statement>& last) {
    if constexpr (!Across) {
      // A row that is one element needs no walk.
      if (last.walk.columns == 1 && last.walk.items == 1) {
        if (this->member != 0 || this->split != 0 || !this->exists) return;
        uint64_t offsets[leaves_of<Statement>];
        last.walk.place(offsets, launch_.rows, this->item);
        cursor<pass_code::general, Statement, 1> at(last.walk, launch_.faults, held, 1, offsets);
        at.is_first = true;
        return last.statement.run(at);
      }
    }
    for_each_pack(last, [&](const auto& at) { last.statement.run(at); });
  }

  /// Calls `visit(cursor)` for each of this thread's items.
  template <class Tree, class Visit>
  FANCY_HD void for_each_pack(const pass<Tree>& over, const Visit& visit) {
    constexpr int leaves = leaves_of<Tree>;
    const pass_walk<leaves>& walk = over.walk;
    this->as_members([&](unsigned member, unsigned thread) {
      parked_place parked = {};
      if constexpr (parks_rows)
        parked = detail::first_parked_place(this->shared + launch_.first_parked_byte, thread);
      this->for_each_line(walk, member, [&](const stretch<leaves>& own) {
        uint64_t first[leaves];
        FANCY_UNROLL
        for (int leaf = 0; leaf < leaves; ++leaf)
          first[leaf] = own.line[leaf] + own.first_element * walk.steps[pass_axes - 1][leaf];
        // Packs that are part empty come last, so that a warp goes through the plain loop together.
        uint64_t distances[leaves] = {};
        const bool is_plain =
            walk.may_be_plain && this->row_lanes == all_lanes<Width> && resolve(over, own, distances);
        const int plain_start = is_plain && own.first_lanes != all_lanes<Width> ? 1 : 0;
        const int plain_end = is_plain ? own.full_trips : 0;
        if (is_plain) {
          walk.advance(distances, 1, first);
          run_plain(over, distances, parked, plain_start, plain_end, own.starts_row, visit);
        }
        FANCY_NO_UNROLL
        for (int trip = plain_start > 0 ? 0 : plain_end; trip < own.trips;
             trip = detail::max_of(trip + 1, plain_end)) {
          cursor<pass_code::general, Tree> at(walk, launch_.faults, held, this->lanes_of(own, trip), first,
                                              trip);
          at.is_first = own.starts_row && trip == 0;
          visit(at);
        }
        if constexpr (parks_rows) parked += own.trips * launch_.parked_trip_bytes;
      });
    });
  }

 private:
  static constexpr bool parks_rows = OnDevice && !Across;

  template <pass_code Code, class Tree, int Lanes = Width>
  using cursor = pass_cursor<pass_mode<OnDevice, Across, Code>, Lanes, leaves_of<Tree>, Held>;

  /// Finds how far a line's indices move each leaf, and returns whether the plain loop can go there. A bad
  /// index is left to the general one.
  template <class Tree>
  FANCY_HD bool resolve(const pass<Tree>& over, const stretch<leaves_of<Tree>>& own,
                        uint64_t (&distances)[leaves_of<Tree>]) {
    bool missed = false;
    if constexpr (!Across && indexed<Tree>) {
      const fault_sink none;
      cursor<pass_code::resolving, Tree, 1> at(over.walk, none, held, 1, own.line);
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

  template <class Tree, class Visit>
  FANCY_HD void run_plain(const pass<Tree>& over, const uint64_t (&first)[leaves_of<Tree>],
                          parked_place parked, int trip, int end, bool starts_row, const Visit& visit) const {
    const auto at_trip = [&](const fault_sink& faults, int number) {
      cursor<pass_code::plain, Tree> at(over.walk, faults, held, all_lanes<Width>, first, number);
      if constexpr (parks_rows) at.parked = parked + number * launch_.parked_trip_bytes;
      at.is_first = starts_row && number == 0;
      return at;
    };
    FANCY_NO_UNROLL
    while (trip < end) {
      int stop = end;
      if (over.walk.fetched_trips > 0) {
        stop = detail::min_of(end, trip + over.walk.fetched_trips);
        const fault_sink none;
        FANCY_NO_UNROLL
        for (int later = trip; later < stop; ++later)
          detail::fetch_ahead<Tree::value_leaf>(over.statement.value, at_trip(none, later));
        if constexpr (parks_rows) detail::finish_parking();
      }
      FANCY_NO_UNROLL
      for (; trip < stop; ++trip) visit(at_trip(launch_.faults, trip));
    }
  }

  const row_launch& launch_;
  parking parked_;
};

}  // namespace fancy::detail
