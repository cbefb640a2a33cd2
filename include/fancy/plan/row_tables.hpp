// Turns the plan of a row group into the tables that its kernel reads.
#pragma once

#include <fancy/plan/row_lanes.hpp>

namespace fancy::detail {

/// A pass_walk of any number of leaves.
struct walk_tables {
  template <int Leaves>
  explicit walk_tables(pass_walk<Leaves>& walk)
      : extents(walk),
        base(walk.base),
        steps(reinterpret_cast<uint64_t*>(&walk.steps)),
        trip(walk.trip),

        lane_step(walk.lanes.step),
        is_vector(walk.lanes.is_vector),
        uses(walk.uses),
        leaves(Leaves) {}

  pass_extents& extents;
  uint64_t *base, *steps, *trip, *lane_step;
  bool* is_vector;
  leaf_use* uses;
  int leaves;
};

/// One launch of a row group.
struct row_round {
  const row_group& group;
  const row_lanes& lanes;
  team_plan teams;
  stage_role* roles;  // for each pass
  int passes_before;  // the depth of the first pass that it leaves out
  int turns = 1;
  int exchange_bytes = 0;
  int shared_bytes = 0;
  int fetched_trips = 0;

  bool runs(const grouped_pass& pass) const { return pass.depth < passes_before; }

  grid_size grid() const {
    return grid_size(ceil_div(lanes.row_items() * teams.splits, teams.block_parts) * turns);
  }

  FANCY_OUT_OF_LINE void fill(const walk_tables& to, const grouped_pass& pass) const {
    pass_extents& extents = to.extents;
    extents.columns = pass.columns();
    extents.line_items = lanes.line_items(pass);
    extents.items = lanes.items_along(pass);
    extents.split_items = static_cast<unsigned>(teams.split_items(lanes.items_along(pass)));
    const int64_t lines = pass.along.extents[inner_axis - 1];
    extents.stepped_lines =
        teams.members <= lanes.line_items(pass) && lines <= INT32_MAX ? static_cast<unsigned>(lines) : 0;
    extents.follows_lead = lanes.follows_lead(pass);
    extents.may_be_plain = lanes.may_be_plain(pass);
    extents.parks = false;
    extents.fetched_trips = 0;
    extents.axes.rank = pass.along_rank;
    for (int a = 0; a + 1 < pass.along_rank; ++a)
      extents.axes.extent[a] =
          divider<uint64_t>(a == 0 ? extents.line_items : pass.along.extents[inner_axis - a]);
    for (int leaf = 0; leaf < to.leaves; ++leaf) {
      const leaf_info& along = pass.along.leaves[leaf];
      const uint64_t step = along.map.step[inner_axis];
      fill_across(to, leaf, pass.across.leaves[leaf].map);
      for (int a = 0; a < pass.along_rank; ++a)
        to.steps[(pass_axes - 1 - a) * to.leaves + leaf] = along.map.step[inner_axis - a];
      to.trip[leaf] = step * teams.members * (lanes.is_across ? 1 : lanes.width);
      if (!lanes.is_across) to.lane_step[leaf] = step;
      to.is_vector[leaf] = along.is_vector;
      leaf_use& use = to.uses[leaf] = pass.uses[leaf];
      extents.parks = extents.parks || use.parked_at >= 0;
      if (use.parked_at < 0 && extents.split_items > 2U * teams.members && fetched_trips > 0 &&
          lanes.streams({&pass, leaf}, teams.splits > 1 && !teams.is_cluster))
        use.fetched = fetch::to_cache;
      if (use.fetched != fetch::nothing)
        extents.fetched_trips =
            largest(extents.fetched_trips, use.fetched == fetch::to_parking ? 1 << 20 : fetched_trips);
    }
  }

  /// Its trees have their addresses by now.
  FANCY_OUT_OF_LINE void fill(row_launch& to) const {
    const int64_t parts = lanes.row_items() * teams.splits;
    to.teams = {static_cast<uint64_t>(parts),
                {},
                {},
                static_cast<unsigned>(teams.splits),
                static_cast<unsigned>(teams.members),
                __builtin_ctz(teams.members),
                __builtin_ctz(teams.block_parts),
                teams.is_cluster};
    if (teams.splits > 1)
      to.teams.inner = divider<uint64_t>(lanes.is_across ? lanes.row_items() : teams.splits);
    if (turns > 1) to.teams.turns = divider<uint32_t>(turns);

    const full_shape& extents = group.rows_axes.extents;
    to.rows.axes.rank = group.rows_rank;
    for (int a = 0; a + 1 < group.rows_rank; ++a)
      to.rows.axes.extent[a] = divider<uint64_t>(
          lanes.is_across && inner_axis - a == lanes.lane_axis() ? lane_packs() : extents[inner_axis - a]);
    to.rows.columns = extents[lanes.lane_axis()];
    to.rows.pack_rows = pack_rows();
    to.rows.lane_rows = lane_rows();
    to.rows.is_spaced = lanes.is_spaced;
    if (lanes.is_across && group.rows_rank > 1)
      to.rows.packs = divider<uint64_t>(lanes.is_spaced ? lanes.row_items() / lane_packs() : lane_packs());

    to.anchor.follows_lead = lanes.anchor.pass != nullptr;
    if (to.anchor.follows_lead) fill_across(walk_tables(to.anchor), 0, lanes.anchor_map());
    to.first_parked_byte = exchange_bytes;
    to.parked_trip_bytes = teams.parks ? lanes.parked_trip_bytes() : 0;
    to.runs_statement = group.root().reduction == nullptr && runs(group.root());
  }

 private:
  int64_t lane_packs() const { return packs_for(group.rows_axes.extents[lanes.lane_axis()], lanes.width); }
  int64_t pack_rows() const { return lanes.is_across && !lanes.is_spaced ? lanes.width : 1; }
  int64_t lane_rows() const { return lanes.is_spaced ? lane_packs() : 1; }

  void fill_across(const walk_tables& to, int k, const affine<max_rank>& map) const {
    to.base[k] = map.base;
    for (int a = 0; a < group.rows_rank; ++a) {
      const int d = inner_axis - a;
      to.steps[(a + 1 == group.rows_rank ? 0 : a + 1) * to.leaves + k] =
          static_cast<uint64_t>(map.step[d]) * (d == lanes.lane_axis() ? pack_rows() : 1);
    }
    to.lane_step[k] = static_cast<uint64_t>(map.step[lanes.lane_axis()]) * lane_rows();
  }
};

}  // namespace fancy::detail
