// What is constant in each kind of kernel. Nothing that follows from the outermost extent is.
#pragma once

#include <fancy/base/ceil_div.hpp>
#include <fancy/jit/tree_fields.hpp>
#include <fancy/kernel/line_tile.hpp>
#include <fancy/kernel/reduction_kernel.hpp>
#include <fancy/kernel/walk.hpp>

namespace fancy::detail {

class body_fields {
 public:
  template <class Body>
  const field_list& of(const Body& body) {
    start(&body);
    list_body(body);
    return finish(&body);
  }

 private:
  FANCY_OUT_OF_LINE void start(const void* body) {
    list_.start(body);
    trees_.start(list_);
    knows_rows_ = true;
    longest_row_ = 0;
    faults_ = nullptr;
  }

  FANCY_OUT_OF_LINE const field_list& finish(const void* body) {
    trees_.list_repeated_scalars();
    if (trees_.indexes_a_table) list_.start(body);
    if (list_.all().empty()) return list_;
    list_.unrolling("FANCY_UNROLLS_AXES", trees_.short_loop_trips <= 8);
    list_.unrolling("FANCY_UNROLLS_ROWS", knows_rows_ && longest_row_ <= most_unrolled_trips);
    const bool defers_faults = faults_ != nullptr && trees_.checks_indices && trees_.repeats_an_address();
    list_.macro("FANCY_DEFERS_FAULTS", defers_faults);
    if (defers_faults) list_.sink(*faults_);
    return list_;
  }

  template <class Tree>
  FANCY_OUT_OF_LINE void list_tree(const Tree& tree) {
    const_cast<Tree&>(tree).visit(trees_, 0, role::value);
    if constexpr (requires { tree.writer.merger; }) list_.size(nullptr, tree.writer.merger);
  }

  template <class Body>
  void list_body(const item_kernel<Body>& kernel) {
    list_body(kernel.body);
  }

  /// The kinds of body are told apart by the tables that they walk.
  template <class Body>
  void list_body([[maybe_unused]] const Body& body) {
    if constexpr (requires { body.all.launch; }) {
      list_passes(body.all);
    } else if constexpr (requires { body.tree.operand, body.walk; }) {
      list_tree(body.tree);
      list_lines(body.walk);
      if constexpr (requires { body.is_usual; }) list_.form(nullptr, body.is_usual);
    } else if constexpr (requires { body.writing; }) {
      list_tree(body.statement);
      list_walk(body.writing, false);
      list_walk(body.reading, false);
      list_.form(nullptr, body.goes_along_first, body.writes_across, body.writing.has_whole_packs,
                 body.reading.has_whole_packs);
    } else if constexpr (requires { body.statement, body.items.path; }) {
      list_tree(body.statement);
      list_walk(body.items.path, body.items.path.has_rows);
    } else if constexpr (requires { body.statement, body.path; } && !requires { body.runs; }) {
      list_tree(body.statement);
      const bool has_rows = body.path.has_rows;
      list_walk(body.path, has_rows);
      faults_ = &body.path.faults;
      if constexpr (requires { body.spans; }) {
        list_.form(nullptr, body.spans.lead, body.spans.pitch, body.spans.row_lanes, body.spans.reciprocal);
        const bool has_spans = body.spans.packs.divisor() < body.path.items;
        if (has_spans) {
          list_.size("spans", body.spans.elements);
          list_.size(nullptr, body.spans.packs, body.spans.rows);
        }
        // A lone span of whole rows of whole packs has them at any length.
        const bool keeps_whole = has_spans || (has_rows && body.path.columns % Body::width == 0);
        if (keeps_whole) list_.form(nullptr, body.spans.are_whole);
      } else {
        list_.form(nullptr, body.path.trip_items, body.path.trip_layers);
        // A statement with no index makes one trip, however large it is.
        if (!indexed<decltype(body.statement)>) list_.size("trips", body.path.trips);
      }
    }
  }

  template <class Offset, int Leaves>
  FANCY_OUT_OF_LINE void list_layout(const run_layout<Offset, Leaves>& lanes, bool has_fixed_steps = true) {
    list_.steps("lanes' steps", lanes.step, Leaves, has_fixed_steps);
    for (const bool& is_vector : lanes.is_vector) list_.form("vectors", is_vector);
  }

  /// Without `fixes_columns`, they may be the outermost axis.
  template <class Offset, int Leaves>
  FANCY_OUT_OF_LINE void list_walk(const walk<Offset, Leaves>& path, bool fixes_columns) {
    list_.form(nullptr, path.middle_axes, path.patches, path.lead, path.pack_columns);
    if (fixes_columns) {
      list_.size("extents", path.columns);
      list_.size(nullptr, path.strip_items, path.warp_gap);
      list_.form(nullptr, path.has_whole_packs, path.has_strips);
    }
    for (int m = 0; m < path.middle_axes; ++m) list_.size("extents", path.middle[m].extent);
    list_.zero(path.layers.elements);
    if (path.layers.elements != 0) list_.size(nullptr, path.layers.apart, path.layers.stretch);
    const bool has_fixed_lanes = fixes_columns || path.lane_columns <= 1;
    list_.steps(nullptr, &path.lane_columns, 1, has_fixed_lanes);
    list_layout(path.run, has_fixed_lanes);
    list_.steps(nullptr, path.base, Leaves, false);
    list_.steps("steps", path.column_step, Leaves);
    for (int m = 0; m < path.middle_axes; ++m) list_.steps("steps", path.middle[m].step, Leaves);
    list_.steps("steps", path.outermost_step, Leaves);
  }

  template <int Leaves>
  FANCY_OUT_OF_LINE void list_lines(const line_walk<Leaves>& lines) {
    list_.form(nullptr, lines.inner_axes);
    list_layout(lines.across);
    list_.steps(nullptr, lines.base, Leaves, false);
    list_.steps("steps", lines.along, Leaves);
    for (int axis = 0; axis < lines.inner_axes; ++axis) {
      list_.size("extents", lines.inner[axis].extent);
      list_.steps("steps", lines.inner[axis].step, Leaves);
    }
    list_.steps("steps", lines.outermost, Leaves);
  }

  template <int Leaves>
  FANCY_OUT_OF_LINE void list_lines(const tile_walk<Leaves>& lines) {
    list_lines(static_cast<const line_walk<Leaves>&>(lines));
    const tile_layout& tile = lines.tile;
    list_.size("tile bits", tile.line_bits, tile.position_bits);
    list_.size(nullptr, tile.minor_bits, tile.lane_bits);
    list_.form(nullptr, tile.lines_are_minor, tile.lanes_cross_lines);
    for (const auto& slots : tile.lane_slots)
      for (const unsigned& slot : slots) list_.size(nullptr, slot);
    list_.steps(nullptr, lines.lane_step, Leaves);
  }

  template <class Offset, class Statement, class... Stages>
  FANCY_OUT_OF_LINE void list_passes(const fused_passes<Offset, Statement, Stages...>& all) {
    list_launch(all.launch);
    detail::unpack(all.stages, [&](const auto&... kinds) { (list_stages(all.launch, kinds), ...); });
    if (all.launch.runs_statement) {
      list_tree(all.last.statement);
      list_pass(all.launch, all.last.walk);
    }
    faults_ = &all.launch.faults;
  }

  template <class Offset, class Stage, int Most>
  FANCY_OUT_OF_LINE void list_stages(const row_launch<Offset>& launch,
                                     const stage_passes<Offset, Stage, Most>& kind) {
    list_.form(nullptr, kind.count);
    for (int k = 0; k < detail::largest(kind.count, 1); ++k) {
      const stage_role& role = kind.roles[k];
      list_.form(nullptr, role.turn);
      if (role.turn == INT32_MAX) continue;
      list_.form(nullptr, role.stores);
      list_.zero(role.from.data);
      list_.zero(role.to.data);
      if (!kind.passes[k].walk.has_outermost_axis) list_.size(nullptr, role.count);
      list_tree(kind.passes[k].statement);
      list_pass(launch, kind.passes[k].walk);
    }
  }

  template <class Offset>
  FANCY_OUT_OF_LINE void list_launch(const row_launch<Offset>& launch) {
    const team_layout<Offset>& teams = launch.teams;
    list_.form(nullptr, teams.turns, teams.is_across, teams.is_cluster, launch.runs_statement,
               launch.writes_as_warps, launch.first_parked_byte, launch.parked_trip_bytes,
               launch.anchor.follows_lead);
    if (teams.splits == 1) list_.form(nullptr, teams.splits);
    fixes_teams_ = !teams.follows_batch;
    if (fixes_teams_) {
      list_.size("team", teams.members);
      list_.size(nullptr, teams.member_bits, teams.part_bits);
      if (teams.is_cluster) list_.size("cluster", teams.splits);
      if (teams.is_cluster) list_.size(nullptr, teams.inner);
    }
    const row_items<Offset>& rows = launch.rows;
    list_.form(nullptr, rows.axes.rank, rows.has_outer_lanes, rows.pack_rows);
    for (int a = 0; a + 1 < rows.axes.rank; ++a) list_.size("extents", rows.axes.extent[a]);
    if (rows.axes.rank > 1) list_.size(nullptr, rows.packs);
    if (rows.axes.rank > 1 && !rows.has_outer_lanes) {
      list_.size(nullptr, rows.columns);
      list_.form(nullptr, rows.has_whole_packs);
    }
    if (!rows.has_outer_lanes) list_.form(nullptr, rows.lane_rows);
  }

  template <class Offset, int Leaves>
  FANCY_OUT_OF_LINE void list_pass(const row_launch<Offset>& launch, const pass_walk<Offset, Leaves>& pass) {
    const int rank = pass.axes.rank;
    list_.form(nullptr, pass.axes.rank, pass.follows_lead, pass.follows_target, pass.parks, pass.fetches,
               pass.needs_indices);
    if (!pass.has_outermost_axis || rank > 1) list_.size("extents", pass.columns);
    if (!pass.has_outermost_axis || rank == 1) list_.size(rank > 1 ? "extents" : nullptr, pass.lines);
    // A dense kernel, which counts in 32 bits, has these only for a third axis.
    for (int a = 0; a + 1 < rank && (sizeof(Offset) == 8 || rank > 2); ++a)
      list_.size(nullptr, pass.axes.extent[a]);
    const bool is_fixed =
        fixes_teams_ && !pass.has_outermost_axis && (launch.teams.splits == 1 || launch.teams.is_cluster);
    const bool has_fixed_walkers = is_fixed || (fixes_teams_ && rank == 1);
    if (is_fixed) list_.size(nullptr, pass.share_items, pass.untidy_lines);
    if (is_fixed || rank == 1) list_.size(nullptr, pass.share_lines, pass.cut_bits);
    if (has_fixed_walkers) list_.size(nullptr, pass.walker_bits);
    list_.size(nullptr, pass.lead_step);
    list_.steps(nullptr, pass.base, Leaves, false);
    for (int a = 0; a < launch.rows.axes.rank; ++a) list_.steps("steps", pass.steps[a], Leaves);
    // A dense pass moves along two axes, though it may have one.
    for (int a = 0; a < largest(rank, 2) && pass_axes - 1 - a >= launch.rows.axes.rank; ++a)
      list_.steps("steps", pass.steps[pass_axes - 1 - a], Leaves);
    list_.steps(nullptr, pass.trip, Leaves, has_fixed_walkers);
    list_layout(pass.lanes, !launch.rows.has_outer_lanes && (has_fixed_walkers || sizeof(Offset) == 4));
    for (const leaf_use& use : pass.uses)
      list_.form(nullptr, use.parked_at, use.fetches, use.held, use.is_one_place);
    knows_rows_ = knows_rows_ && is_fixed;
    longest_row_ = detail::max_of(
        longest_row_, fancy::ceil_div(pass.share_items, pass.walkers()) * int64_t{pass.share_lines});
  }

  field_list list_;
  tree_fields trees_;
  bool fixes_teams_ = true;
  bool knows_rows_ = true;
  int64_t longest_row_ = 0;  // in trips of a thread
  const fault_sink* faults_ = nullptr;
};

}  // namespace fancy::detail
