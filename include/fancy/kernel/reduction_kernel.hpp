// The kernel behind every statement that holds a reduction. A team takes a row, runs one pass over it for
// each reduction, keeps the results in registers, and ends with the statement's own pass.
#pragma once

#include <fancy/kernel/column_sweep.hpp>
#include <fancy/kernel/dense_runner.hpp>
#include <fancy/kernel/general_runner.hpp>
#include <fancy/kernel/stage_rows.hpp>

namespace fancy::detail {

/// The reductions of one type share their code. `Most` is how many a launch can run.
template <class Stage, int Most>
struct stage_room {
  using stage_type = Stage;
  static constexpr int most = Most;
};

template <class Offset, class Stage, int Most>
struct stage_passes {
  pass<Offset, Stage> passes[Most];
  stage_role roles[Most];
  int count;
};

/// `Stages` are stage_rooms, each after those whose results it reads.
template <class Offset, class Statement, class... Stages>
struct fused_passes {
  row_launch<Offset> launch;
  subtrees<stage_passes<Offset, typename Stages::stage_type, Stages::most>...> stages;
  pass<Offset, Statement> last;
};

template <bool OnDevice, row_kernel Kind>
using row_offset = dense_offset<OnDevice && Kind != row_kernel::general>;

template <class... Trees>
inline constexpr bool any_indexed = (indexed<Trees> || ...);

/// Whether each row may have an index of its own, as a label is, although lanes cross the rows.
template <class Statement, class... Stages>
inline constexpr bool takes_lane_indices = !is_specialised && indexed<typename Statement::value_node> &&
                                           !any_indexed<typename Statement::target_type, Stages...>;

/// Each test costs windows and short rows a twentieth of their speed. So vectors are for gathers and for lone
/// reductions of several leaves, and short packs for where an index may switch lanes off anyway.
/// As a variable, this crashes nvcc 12.4.
template <class Statement, class... Stages>
FANCY_HD constexpr path_kind plain_path_across() {
  path_kind path;
  path.is_plain = true;
  path.has_lane_indices = takes_lane_indices<Statement, Stages...>;
  path.takes_short_packs = any_indexed<Statement, Stages...>;
  path.takes_vectors = path.takes_short_packs ||
                       (leaves_of<Statement> == 2 && sizeof...(Stages) == 1 && (leaves_of<Stages> + ...) > 2);
  return path;
}

template <int Width, class First, class... Later>
struct formula_of_passes
    : repeated_formula<Width, typename First::value_node, type_list<typename Later::value_node...>> {};

template <bool OnDevice, row_kernel Kind, int Width, class Statement, class... Stages>
struct reduction_kernel {
  using offset = row_offset<OnDevice, Kind>;
  static constexpr bool reads_ahead = Kind != row_kernel::general;
  static constexpr int rows_in_item = Kind == row_kernel::across ? Width : 1;
  static constexpr int offset_registers =
      sizeof(offset) / 4 * detail::largest(offsets_of<Statement>, offsets_of<typename Stages::stage_type>...);
  static constexpr int widest_state =
      detail::largest(int{sizeof(typename reducer_of<typename Stages::stage_type>::state)}...);
  /// Across rows each lane would have a digest, and more than four take too many registers.
  using digests = std::conditional_t<
      OnDevice && !is_specialised && Kind != row_kernel::general && rows_in_item <= 4,
      held_digests<rows_in_item, Kind == row_kernel::across, typename Stages::stage_type...>,
      held_digests<rows_in_item, true>>;
  /// Three blocks leave them more registers. A norm across channels gains 30% by that, but a softmax of a few
  /// halves would lose 9%.
  static constexpr bool holds_many_results = rows_in_item >= (digests::are_spreads ? 4 : 8) &&
                                             sizeof...(Stages) > 1 &&
                                             !(is_from_exponentials<typename Stages::stage_type> || ...);
  /// A long formula of eight lanes would spill from 64 registers.
  static constexpr bool has_long_formula =
      Width >= 8 && detail::largest(Statement::facts.work, Stages::stage_type::facts.work...) > 48;
  static constexpr bool is_small = !digests::are_spreads && offset_registers <= 6 &&
                                   rows_in_item * widest_state <= 8 &&
                                   (Stages::stage_type::facts.loops + ...) == 0;
  static constexpr int resident_blocks = has_long_formula && offset_registers <= 50     ? 2
                                         : is_small                                     ? 5
                                         : offset_registers <= 20 && holds_many_results ? 3
                                         : offset_registers <= 20                       ? 4
                                         : offset_registers <= 50                       ? 2
                                                                                        : 1;

  static constexpr bool rereads =
      (Stages::most + ...) > 1 || leaves_of<typename Statement::value_node> > Statement::facts.reductions;
  /// Rows with no index do better with leads, and the code for more lanes would slow vectors.
  static constexpr bool takes_loose_leaves = OnDevice && !is_specialised && Kind == row_kernel::along &&
                                             Width > 1 && Width <= 4 &&
                                             any_indexed<Statement, typename Stages::stage_type...>;
  /// A softmax gains at most 5% by it, and the code slows aligned ones by 3%.
  static constexpr bool splices_target = OnDevice && Kind == row_kernel::along && rereads &&
                                         !(is_from_exponentials<typename Stages::stage_type> || ...);
  static constexpr path_kind any_path{
      .rereads = rereads,
      .has_lane_indices = OnDevice && Kind == row_kernel::across &&
                          takes_lane_indices<Statement, typename Stages::stage_type...>,
      .takes_loose_leaves = takes_loose_leaves,
      .splices_target = splices_target};
  static constexpr path_kind plain_path =
      Kind == row_kernel::across
          ? detail::plain_path_across<Statement, typename Stages::stage_type...>()
          : path_kind{.is_plain = true,
                      .rereads = rereads,
                      .takes_singles = any_indexed<Statement, typename Stages::stage_type...>,
                      .takes_loose_leaves = takes_loose_leaves,
                      .splices_target = splices_target};

  struct results : held_results<typename Stages::stage_type, Stages::most, rows_in_item>..., digests {
    using first_stage = type_at<0, typename Stages::stage_type...>;
    using parked_formula =
        typename std::conditional_t<OnDevice && Kind == row_kernel::along && !is_specialised,
                                    formula_of_passes<Width, typename Stages::stage_type..., Statement>,
                                    std::type_identity<void>>::type;
  };

  fused_passes<offset, Statement, Stages...> all;

  /// The later threads of a block are in no team.
  FANCY_HD unsigned busy_threads() const {
    return 1U << (all.launch.teams.part_bits + all.launch.teams.member_bits);
  }

  FANCY_HD void operator()(thread_id id, unsigned char* shared = nullptr) const {
    // The usual short row has a path of its own, since the other's tests would take longer than its elements.
    if constexpr (OnDevice && Kind != row_kernel::general && !is_specialised) {
      if (all.launch.is_plain) {
        dense_runner<true, Kind == row_kernel::across, Width, results, plain_path> part(all.launch, id,
                                                                                        shared);
        if (part.applies()) return run_passes(part);
      }
    }
    std::conditional_t<Kind == row_kernel::general, general_runner<OnDevice, results>,
                       dense_runner<OnDevice, Kind == row_kernel::across, Width, results, any_path>>
        part(all.launch, id, shared);
    run_passes(part);
  }

  template <class Runner>
  FANCY_HD void run_passes(Runner& part) const {
    run_passes(part, std::index_sequence_for<Stages...>{});
  }

 private:
  template <class Runner, std::size_t... Ks>
  FANCY_HD void run_passes(Runner& part, std::index_sequence<Ks...> /*each*/) const {
    if (part.is_idle()) return;
    (run_instances(detail::part<Ks>(all.stages), part), ...);
    if (all.launch.runs_statement) part.run(all.last);
  }

  template <class Stage, int Most, class Runner>
  FANCY_HD void run_instances(const stage_passes<offset, Stage, Most>& kind, Runner& part) const {
    // Tables that a loop chooses among take registers, and a parked formula's loads leave none.
    if constexpr (Most == 2 && requires { requires Runner::template has_formula<Stage>; }) {
      run_instance(kind, 0, part);
      if (kind.count > 1) run_instance(kind, 1, part);
    } else {
      FANCY_FOR_TABLE(instance, Most, Most == 1 ? 1 : kind.count) { run_instance(kind, instance, part); };
    }
  }

  template <class Stage, int Most, class Runner>
  FANCY_HD void run_instance(const stage_passes<offset, Stage, Most>& kind, int instance,
                             Runner& part) const {
    held_results<Stage, Most, rows_in_item>& own = part.held;
    const stage_role& role = kind.roles[instance];
    if (role.turn < 0 || (!Runner::is_plain && role.turn == static_cast<int>(part.turn))) {
      const auto finished = run_stage(kind.passes[instance], role, part);
      FANCY_UNROLL
      for (int slot = 0; slot < Most; ++slot)
        if (slot == instance) own.of_instance[slot] = finished;
    }
  }

  template <class Stage, class Runner>
  FANCY_HD auto run_stage(const pass<offset, Stage>& over, const stage_role& role, Runner& part) const {
    using reducer_type = reducer_of<Stage>;
    const reducer_type& reducer = over.statement.writer.reducer;
    const stage_rows<rows_in_item, offset, Stage, Runner> rows{over, role, all.launch, part};
    const auto no_results = [] {
      return detail::generate<rows_in_item>([](int) { return zero<typename reducer_type::result>(); });
    };
    if constexpr (!OnDevice && Kind == row_kernel::across && !holds_reductions<Stage>) {
      if (role.to.data != nullptr && role.from.data == nullptr) {
        detail::sweep_columns<Width>(over, part,
                                     [&](uint64_t row, const auto& total) { rows.leave(row, total); });
        return no_results();
      }
    }

    auto totals = detail::generate<rows_in_item>([&](int) { return reducer.identity(); });
    bool is_derived = false;
    if constexpr (std::is_same_v<Stage, typename digests::derived_stage> && keeps_digests<Runner>) {
      is_derived = role.is_derived;
      if (is_derived && !try_derive(rows, part.held, totals)) return no_results();
    }
    if (!is_derived && rows.come_from_splits()) {
      rows.merge_splits(reducer, totals);
    } else if (!is_derived) {
      part.reduce(over, totals);
    }
    if constexpr (!Runner::is_alone) {
      if constexpr (indexed<Stage>) detail::rejoin_warp();
      detail::merge_team(reducer, totals, part, role.count);
    }

    const bool is_whole = rows.are_whole();
    constexpr bool may_finish_anything = std::is_empty_v<reducer_type> && !reports_faults<reducer_type>;
    const auto finished = detail::generate<rows_in_item>([&](int lane) {
      return may_finish_anything || (is_whole && part.exists && detail::has_lane(part.row_lanes, lane))
                 ? reducer.finish(totals[lane], role.count, all.launch.faults)
                 : zero<typename reducer_type::result>();
    });
    if (role.stores || !is_whole) {
      rows.for_each_once([&](int lane, uint64_t row) {
        if (is_whole) {
          over.statement.target.data[row] = finished[lane];
        } else {
          rows.leave(row, totals[lane]);
        }
      });
    }
    return finished;
  }

  /// A split does not know its row's centre. It leaves its digest for a later launch, and returns false.
  template <class Rows, class Totals>
  static FANCY_HD bool try_derive(const Rows& rows, results& held, Totals& totals) {
    const typename digests::digester digester;
    if (rows.come_from_splits()) {
      held.clear_digests();
      rows.merge_splits(digester, held.of_rows);
    }
    if (!rows.are_whole()) {
      detail::merge_team(digester, held.of_rows, rows.part, rows.role.count);
      rows.for_each_once([&](int lane, uint64_t row) { rows.leave(row, held.of_rows[lane]); });
      return false;
    }
    const leaf_use& centre = rows.over.walk.uses[leaves_of<typename digests::derived_stage> - 1];
    const auto centres = detail::instance_of<typename digests::centre_stage>(held, centre.held);
    const auto& stage = rows.over.statement;
    FANCY_FOR(lane, rows_in_item) {
      totals[lane] = stage.writer.reducer.lift(held.sum_about(lane, stage, centres[lane]));
    };
    return true;
  }
};

}  // namespace fancy::detail
