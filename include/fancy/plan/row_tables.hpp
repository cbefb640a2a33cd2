// Turns the plan of a row group into the tables that its kernel reads.
#pragma once

#include <fancy/plan/row_shares.hpp>
#include <fancy/plan/streams.hpp>

namespace fancy::detail {

/// A pass_walk of any number of leaves.
template <class Offset>
struct walk_tables {
  template <int Leaves>
  explicit walk_tables(pass_walk<Offset, Leaves>& walk)
      : extents(walk),
        base(walk.base),
        steps(reinterpret_cast<Offset*>(&walk.steps)),
        trip(walk.trip),
        lane_step(walk.lanes.step),
        is_vector(walk.lanes.is_vector),
        uses(walk.uses),
        leaves(Leaves) {}

  pass_extents<Offset>& extents;
  Offset *base, *steps, *trip, *lane_step;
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
  bool may_read_ahead = false;
  bool plans_for_caches = false;  // those of a GPU, in a kernel that reads its tables
  int exchange_bytes = 0;
  int parked_trip_bytes = 0;
  int shared_bytes = 0;
  int64_t thread_elements = 0;  // on average over a block

  bool runs(const grouped_pass& pass) const { return pass.depth < passes_before; }

  /// Whether the pass of that number reads its operands, and not a digest, or the states that an earlier
  /// launch has left.
  bool walks(int k) const {
    return runs(group.passes[k]) &&
           (group.passes[k].reduction == nullptr || (roles[k].from.data == nullptr && !roles[k].is_derived));
  }

  bool is_plain() const {
    if (lanes.is_in_pairs) return true;
    if (!lanes.has_plain_rows || teams.splits > 1 || (lanes.is_across && teams.members > 1)) return false;
    for (int k = 0; k < group.passes.size; ++k) {
      const grouped_pass& pass = group.passes[k];
      if (!runs(pass) || lanes.items_along(pass) > int64_t{most_plain_trips} * teams.members) return false;
      if (pass.reduction == nullptr) continue;
      if (roles[k].from.data != nullptr || roles[k].to.data != nullptr) return false;
    }
    return true;
  }

  FANCY_OUT_OF_LINE grid_size grid() const {
    if (lanes.is_in_pairs) return grid_size(lanes.pairs.blocks);
    const int64_t rounds = lanes.is_in_sheets ? lanes.sheets.rounds : 1;
    grid_size all(ceil_div(split_parts() * teams.splits, teams.block_parts * rounds) * turns);
    if (!may_read_ahead || (teams.splits > 1 && !teams.is_cluster) || lanes.kernel == row_kernel::general)
      return all;
    grid_order order{all.blocks};
    if (has_outer_lanes()) {
      order.parts = lanes.width;
      order.part_layers = lanes.lane_rows();
    } else {
      order.window_blocks = lanes.lane_rows() / teams.block_parts;
    }
    // A block asks for all that it parks at once; but along rows it comes to the rest slowly.
    const bool parks = teams.parks || lanes.is_in_sheets;
    if (parks || !lanes.is_across) order.most_block_bytes = (parks ? 72 : 16) << 10;
    stream_finder streams(order);
    for (int k = 0; k < group.passes.size; ++k)
      if (walks(k)) streams.search(*group.passes[k].tree, group.passes[k].across);
    all.ahead = streams.found().requests;
    return all;
  }

  template <class Offset>
  FANCY_OUT_OF_LINE void fill(const walk_tables<Offset>& to, const grouped_pass& pass) const {
    const row_shares shares(lanes, pass, teams);
    fill(to.extents, pass, shares);
    const auto lane_columns = static_cast<Offset>(lanes.spaces_columns ? lanes.line_items(pass) : 1);
    for (int leaf = 0; leaf < to.leaves; ++leaf) {
      const leaf_info& along = pass.along.leaves[leaf];
      const auto step = static_cast<Offset>(along.map.step[inner_axis]);
      to.steps[(pass_axes - 2) * to.leaves + leaf] = 0;
      fill_across(to, leaf, pass.across.leaves[leaf].map);
      to.base[leaf] -= static_cast<Offset>(pass.tree->leaves[leaf].lowest);
      for (int a = 0; a < pass.along_rank; ++a)
        to.steps[(pass_axes - 1 - a) * to.leaves + leaf] =
            static_cast<Offset>(along.map.step[inner_axis - a]);
      to.trip[leaf] = step * shares.walkers * to.extents.item_columns * (1 - 2 * to.extents.back_lines);
      if (lanes.kernel != row_kernel::across)
        to.lane_step[leaf] = lanes.kernel == row_kernel::along ? step * lane_columns : to.trip[leaf];
      if (leaf < 64 && to.lane_step[leaf] != 0) to.extents.moving_leaves |= uint64_t{1} << leaf;
      to.is_vector[leaf] = along.is_vector;
      to.uses[leaf] = pass.uses[leaf];
      to.extents.reads_only_vectors &=
          along.is_vector || !along.touches_memory() || pass.tree->is_in_index(leaf);
      to.extents.fetches |= pass.uses[leaf].fetches;
      to.extents.lists_rows |= pass.uses[leaf].sheet.list >= 0;
      to.extents.reads_stored_results |= pass.reads_stored_results(leaf);
      to.extents.parks |= pass.uses[leaf].parked_at >= 0 || pass.uses[leaf].recalls_formula;
    }
    to.extents.asked_leaves = asked_leaves(pass, shares);
    to.extents.parks_formula = &pass == group.passes.items && teams.parks && pass.formula_sites != 0;
    to.extents.parks_chunks = to.extents.parks && !teams.parks;
    to.extents.lone_chunks = to.extents.parks_chunks ? lone_parked_leaves(pass) : 0;
  }

  template <class Offset>
  FANCY_OUT_OF_LINE void fill(row_launch<Offset>& to) const {
    to.teams = {static_cast<Offset>(split_parts() * teams.splits),
                static_cast<Offset>(lanes.row_items()),
                {},
                {},
                static_cast<unsigned>(teams.splits),
                static_cast<unsigned>(teams.members),
                __builtin_ctz(teams.members),
                __builtin_ctz(teams.block_parts),
                lanes.is_across,
                teams.is_cluster,
                teams.wants_rows || has_outermost_axis(group.passes[0])};
    if (teams.splits > 1) to.teams.inner = divider_by<Offset>(lanes.is_across ? split_parts() : teams.splits);
    if (turns > 1) to.teams.turns = divider<uint32_t>(turns);

    const full_shape& extents = group.rows_axes.extents;
    to.rows.axes.rank = group.rows_rank;
    for (int a = 0; a + 1 < group.rows_rank; ++a)
      to.rows.axes.extent[a] = divider_by<Offset>(
          inner_axis - a == lanes.lane_axis ? lanes.lane_packs() : extents[inner_axis - a]);
    to.rows.columns = static_cast<Offset>(extents[lanes.lane_axis]);
    to.rows.pack_rows = static_cast<Offset>(lanes.pack_rows());
    to.rows.lane_rows = static_cast<Offset>(lanes.lane_rows());
    to.rows.has_whole_packs = lanes.has_whole_packs();
    to.rows.has_outer_lanes = has_outer_lanes();
    if (lanes.kernel == row_kernel::across && group.rows_rank > 1)
      to.rows.packs = divider_by<Offset>(to.rows.has_outer_lanes ? lanes.row_items() / lanes.lane_packs()
                                                                 : lanes.lane_packs());

    to.anchor.follows_lead = lanes.anchor.pass != nullptr;
    if (to.anchor.follows_lead) fill_across(walk_tables<Offset>(to.anchor), 0, lanes.anchor.absolute_map());
    const leaf_info& target = group.root().tree->leaves[0];
    to.target_lead = lanes.follows_target(group.root())
                         ? static_cast<unsigned>(target.address / target.element_bytes + target.lowest)
                         : 0;
    to.writes_as_warps = writes_as_warps();
    to.column_reciprocal =
        to.writes_as_warps ? (1U << 16) / static_cast<unsigned>(group.root().columns()) + 1 : 0;
    to.is_plain = is_plain();
    to.first_parked_byte = exchange_bytes;
    to.parked_trip_bytes = parked_trip_bytes;
    to.runs_statement = group.root().reduction == nullptr && runs(group.root());
  }

 private:
  /// A pass then starts on what the one before has left in cache.
  bool goes_back(const grouped_pass& pass, const row_shares& shares) const {
    return plans_for_caches && lanes.kernel != row_kernel::general && pass.depth % 2 == 1 &&
           lanes.long_passes > 1 && !teams.parks && !is_plain() && shares.trips() >= 4;
  }

  /// A member with a few trips in a line would wait for memory on each. Longer lines would not stay in L2.
  unsigned asked_leaves(const grouped_pass& pass, const row_shares& shares) const {
    const int64_t line_trips = packs_for(shares.items, shares.walkers);
    const bool walks_lines = lanes.kernel == row_kernel::along && !lanes.is_across && !lanes.has_plain_rows;
    if (!plans_for_caches || !walks_lines || teams.parks || line_trips < 3 || line_trips > 16) return 0;
    unsigned leaves = 0;
    for (int leaf = 0; leaf < min_of(pass.tree->leaves.size, most_asking_leaves); ++leaf) {
      const leaf_info& info = pass.along.leaves[leaf];
      if (info.is_read() && info.map.step[inner_axis] == 1 &&
          pass.columns() * info.element_bytes >= read_ahead::line_bytes &&
          leaf_of_pass{&pass, leaf}.differs_by_row() && !was_just_read({&pass, leaf}, shares.lines == 1))
        leaves |= 1U << leaf;
    }
    return leaves;
  }

  static unsigned lone_parked_leaves(const grouped_pass& pass) {
    unsigned leaves = 0;
    for (int leaf = 0; leaf < min_of(pass.tree->leaves.size, 32); ++leaf) {
      const auto is_there = [&](const leaf_use& use) { return use.parked_at == pass.uses[leaf].parked_at; };
      leaves |= std::count_if(pass.uses, pass.uses + pass.tree->leaves.size, is_there) == 1 ? 1U << leaf : 0;
    }
    return leaves;
  }

  /// By an earlier leaf of its pass; or, where a thread's share stays in cache, of an earlier pass.
  bool was_just_read(leaf_of_pass of, bool stays_in_cache) const {
    for (int k = 0; &group.passes[k] <= of.pass; ++k) {
      const grouped_pass& each = group.passes[k];
      const int earlier = &each == of.pass             ? of.leaf
                          : stays_in_cache && walks(k) ? each.tree->leaves.size
                                                       : 0;
      for (int leaf = 0; leaf < earlier; ++leaf)
        if (each.along.leaves[leaf].is_read() && row_group::walk_alike(each, leaf, *of.pass, of.leaf))
          return true;
    }
    return false;
  }

  bool has_outer_lanes() const { return lanes.is_spaced && lanes.lane_axis == max_rank - group.rows_rank; }

  int64_t split_parts() const {
    return teams.has_whole_lines && teams.splits > 1 ? teams.block_parts : lanes.row_items();
  }

  bool writes_as_warps() const {
    const grouped_pass& last = group.root();
    for (int leaf = 0; leaf < last.tree->leaves.size; ++leaf)
      if (last.reads_stored_results(leaf)) return false;
    return lanes.lanes_cross_rows() && (lanes.is_spaced || lanes.width == 1) && teams.members == 1 &&
           teams.splits == 1 && last.along_rank == 1 && last.columns() > 1 &&
           last.columns() <= warp_threads && last.along.leaves[0].map.step[inner_axis] == 1;
  }

  static bool has_outermost_axis(const grouped_pass& pass) {
    int outermost = 0;
    while (outermost < inner_axis && pass.tree->extents[outermost] == 1) ++outermost;
    return pass.row_step[outermost] == 0;
  }

  template <class Offset>
  static divider<Offset> divider_by(int64_t divisor) {
    return divider<Offset>(static_cast<Offset>(divisor));
  }

  template <class Offset>
  void fill(pass_extents<Offset>& to, const grouped_pass& pass, const row_shares& shares) const {
    to.columns = static_cast<Offset>(pass.columns());
    to.lines = static_cast<Offset>(row_count(pass.along));
    to.item_columns = lanes.spaces_columns ? 1 : lanes.item_elements();
    to.share_items = static_cast<unsigned>(shares.items);
    to.share_lines = static_cast<unsigned>(shares.lines);
    to.full_shares = plans_for_caches ? static_cast<unsigned>(shares.full_shares) : UINT32_MAX;
    to.walker_bits = __builtin_ctz(shares.walkers);
    to.cut_bits = shares.cut_bits;
    const auto line_trips = static_cast<unsigned>(packs_for(shares.items, shares.walkers));
    to.untidy_lines = (untidy_trips - 1U) >> min_of<int>(std::bit_width(line_trips), 4);
    to.lead_step = lanes.follows_lead(pass) ? lanes.lead_step(pass) : 0;
    to.follows_lead = lanes.follows_lead(pass);
    to.follows_target = lanes.follows_target(pass);
    to.parks = to.fetches = to.reads_stored_results = to.lists_rows = false;
    to.makes_digest = std::any_of(group.passes.begin(), group.passes.end(),
                                  [&](const grouped_pass& each) { return each.derived_from == &pass; });
    to.needs_indices = pass.needs_indices;
    to.back_lines = goes_back(pass, shares) ? 1 : 0;
    to.back_items = to.back_lines * shares.walkers;
    to.reads_only_vectors = true;
    to.moving_leaves = 0;
    to.has_plain_packs = pass.columns() > 1 && !lanes.goes_singly(pass);
    to.has_outermost_axis = has_outermost_axis(pass);
    to.axes.rank = pass.along_rank;
    for (int a = 0; a + 1 < pass.along_rank && (lanes.kernel == row_kernel::general || pass.along_rank > 2);
         ++a)
      to.axes.extent[a] = divider_by<Offset>(pass.along.extents[inner_axis - a]);
  }

  template <class Offset>
  void fill_across(const walk_tables<Offset>& to, int leaf, const affine<max_rank>& map) const {
    to.base[leaf] = static_cast<Offset>(map.base);
    for (int a = 0; a < group.rows_rank; ++a) {
      const int d = inner_axis - a;
      to.steps[(a + 1 == group.rows_rank ? 0 : a + 1) * to.leaves + leaf] =
          static_cast<Offset>(map.step[d]) *
          static_cast<Offset>(d == lanes.lane_axis ? lanes.pack_rows() : 1);
    }
    to.lane_step[leaf] =
        static_cast<Offset>(map.step[lanes.lane_axis]) * static_cast<Offset>(lanes.lane_rows());
  }
};

}  // namespace fancy::detail
