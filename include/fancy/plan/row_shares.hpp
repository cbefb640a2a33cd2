// How a pass deals a row out to the splits and members that it has.
#pragma once

#include <bit>

#include <fancy/plan/row_lanes.hpp>

namespace fancy::detail {

/// A share is some lines of a row, or one stretch of each of them. Its *walkers* are the members that go
/// through it together. They are the whole team, unless lines are too short to keep that busy.
struct row_shares {
  int walkers;
  int cut_bits = 31;  // a line is cut into 2^cut_bits stretches, at most
  int64_t lines = 1;
  /// The others may have a line less. That leaves none idle, so the splits' blocks end together.
  int64_t full_shares = UINT32_MAX;
  int64_t items;  // of each line. The general kernel sees a row as one.

  FANCY_OUT_OF_LINE row_shares(const row_lanes& lanes, const grouped_pass& pass, const team_plan& teams)
      : walkers(teams.members), items(lanes.items_along(pass)) {
    int64_t cuts = teams.splits;
    if (pass.along_rank > 1) {
      walkers = best_walkers(lanes, pass, teams);
      cuts *= teams.members / walkers;
    }
    if (pass.along_rank > 1 && lanes.kernel != row_kernel::general) {
      const int64_t all_lines = row_count(pass.along), shares = cuts;
      cuts = static_cast<int64_t>(std::bit_floor<uint64_t>(max_of<int64_t>(shares / all_lines, 1)));
      cut_bits = std::countr_zero<uint64_t>(cuts);
      lines = ceil_div(all_lines, shares / cuts);
      full_shares = all_lines - (lines - 1) * (shares / cuts);
      items = lanes.line_items(pass);
      if (cuts == 1) return;
    }
    // Whole trips, so that every stretch starts as well aligned as the first.
    items = packs_for(ceil_div(items, cuts), walkers) * walkers;
  }

  /// The most that one walker makes.
  int64_t trips() const { return packs_for(lines * items, walkers); }

 private:
  static int best_walkers(const row_lanes& lanes, const grouped_pass& pass, const team_plan& teams) {
    constexpr int line_trips = 3, enough_trips = 4;  // what starting a line costs, and what repays it
    const bool is_general = lanes.kernel == row_kernel::general;
    const int64_t all_lines = row_count(pass.along);
    const int64_t line_packs = packs_for(lanes.line_items(pass), is_general ? general_width : 1);
    // Fewer neighbours would use a part of each sector that they ask for. A line's ends go one by one.
    const int64_t pieces = lanes.line_items(pass) + pass.columns() % lanes.item_elements();
    const int64_t fewest = lanes.is_across ? 1 : min_of<int64_t>(is_general ? 8 : 4, pieces);
    const auto shares = [&](int count) { return teams.splits * (teams.members / count); };
    const auto cost = [&](int count) {
      return ceil_div(all_lines, shares(count)) * (line_trips + packs_for(line_packs, count));
    };
    int best = teams.members;
    for (int count = best / 2;
         count >= fewest && shares(count) <= all_lines && line_packs < int64_t{2} * count * enough_trips;
         count /= 2)
      if (cost(count) < cost(best)) best = count;
    return best;
  }
};

}  // namespace fancy::detail
