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
        next_line(walk.next_line),
        lane_step(walk.lanes.step),
        is_vector(walk.lanes.is_vector),
        uses(walk.uses),
        leaves(Leaves) {}

  pass_extents& extents;
  uint64_t *base, *steps, *trip, *next_line, *lane_step;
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

  bool runs(const grouped_pass& pass) const { return pass.depth < passes_before; }

  grid_size grid() const {
    return grid_size(ceil_div(lanes.row_items() * teams.splits, teams.block_parts) * turns);
  }

  /// The tables of a pass's leaves from `first` on, with offsets multiplied by `scale`.
  FANCY_OUT_OF_LINE void fill(const walk_tables& to, const grouped_pass& pass, int first = 0,
                              uint64_t scale = 1) const {
    pass_extents& extents = to.extents;
    extents.columns = pass.columns();
    extents.line_items = lanes.line_items(pass);
    extents.items = lanes.items_along(pass);
    extents.split_items = static_cast<unsigned>(teams.split_items(lanes.items_along(pass)));
    const int64_t lines = pass.along.extents[inner_axis - 1];
    extents.stepped_lines =
        teams.members <= lanes.line_items(pass) && lines <= INT32_MAX ? static_cast<unsigned>(lines) : 0;
    const int item_elements = lanes.is_across ? 1 : lanes.width;
    extents.follows_lead = lanes.follows_lead(pass);
    extents.holds_all = true;
    extents.axes.rank = pass.along_rank;
    for (int a = 0; a + 1 < pass.along_rank; ++a)
      extents.axes.extent[a] =
          divider<uint64_t>(a == 0 ? extents.line_items : pass.along.extents[inner_axis - a]);
    for (int k = 0; k < to.leaves; ++k) {
      const leaf_info& along = pass.along.leaves[first + k];
      const uint64_t step = scale * along.map.step[inner_axis];
      fill_across(to, k, pass.across.leaves[first + k].map, scale);
      for (int a = 0; a < pass.along_rank; ++a)
        to.steps[(pass_axes - 1 - a) * to.leaves + k] = scale * along.map.step[inner_axis - a];
      to.trip[k] = step * teams.members * item_elements;
      to.next_line[k] = scale * along.map.step[inner_axis - 1] - step * extents.line_items * item_elements;
      if (!lanes.is_across) to.lane_step[k] = step;
      to.is_vector[k] = along.is_vector;
      to.uses[k] = pass.uses[first + k];
      extents.holds_all = extents.holds_all && (along.reduction == nullptr || to.uses[k].held >= 0);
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
    if (to.anchor.follows_lead) fill_across(walk_tables(to.anchor), 0, lanes.anchor_map(), 1);
    to.parked.count = teams.parks ? lanes.parked_count : 0;
    to.parked.trip_bytes = 0;
    to.parked.first_byte = exchange_bytes;
    for (int k = 0; k < to.parked.count; ++k) {
      const leaf_of_pass& of = lanes.parked[k];
      fill(walk_tables(to.parked.leaves[k].walk), *of.pass, of.leaf, of.bytes());
      to.parked.leaves[k].walk.holds_all = true;
      to.parked.trip_bytes += of.bytes() * lanes.width * block_threads;
      to.parked.leaves[k].data =
          reinterpret_cast<const unsigned char*>(of.pass->tree->leaves[of.leaf].address);
      to.parked.leaves[k].element_bytes = of.bytes();
    }
    to.runs_statement = group.root().reduction == nullptr && runs(group.root());
  }

 private:
  int64_t lane_packs() const { return packs_for(group.rows_axes.extents[lanes.lane_axis()], lanes.width); }
  int64_t pack_rows() const { return lanes.is_across && !lanes.is_spaced ? lanes.width : 1; }
  int64_t lane_rows() const { return lanes.is_spaced ? lane_packs() : 1; }

  void fill_across(const walk_tables& to, int k, const affine<max_rank>& map, uint64_t scale) const {
    to.base[k] = scale * map.base;
    for (int a = 0; a < group.rows_rank; ++a) {
      const int d = inner_axis - a;
      to.steps[(a + 1 == group.rows_rank ? 0 : a + 1) * to.leaves + k] =
          scale * map.step[d] * (d == lanes.lane_axis() ? pack_rows() : 1);
    }
    to.lane_step[k] = scale * map.step[lanes.lane_axis()] * lane_rows();
  }
};

}  // namespace fancy::detail
