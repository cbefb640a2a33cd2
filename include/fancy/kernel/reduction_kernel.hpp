// The kernel behind every statement that holds a reduction. A team takes a row, runs one pass over it for
// each reduction, keeps the results in registers, and ends with the statement's own pass.
#pragma once

#include <fancy/kernel/column_sweep.hpp>
#include <fancy/kernel/dense_runner.hpp>
#include <fancy/kernel/general_runner.hpp>

namespace fancy::detail {

/// The states that the splits of each row have left, for a later launch to merge.
struct partial_states {
  void* data;
  uint64_t row_step, split_step;
  unsigned splits;
};

/// What one launch does about a reduction. It reads the operand, unless there is a state to come `from`; and
/// it holds the results, unless there is one to go `to`.
struct stage_role {
  partial_states from, to;
  int64_t count;  // elements behind each result
  int turn;       // of the blocks that run it, or -1 for all
  bool stores;    // its results in scratch
};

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
  /// Three blocks leave them more registers. A norm across channels gains 30% by that, and a softmax of three
  /// halves loses 9%.
  static constexpr bool holds_many_results = rows_in_item >= 8 && sizeof...(Stages) > 1;
  /// A long formula of eight lanes would spill from 64 registers.
  static constexpr bool has_long_formula =
      Width >= 8 && detail::largest(Statement::facts.work, Stages::stage_type::facts.work...) > 48;
  static constexpr bool is_small = offset_registers <= 6 && rows_in_item * widest_state <= 8 &&
                                   (Stages::stage_type::facts.loops + ...) == 0;
  static constexpr int resident_blocks = has_long_formula && offset_registers <= 50     ? 2
                                         : is_small                                     ? 5
                                         : offset_registers <= 20 && holds_many_results ? 3
                                         : offset_registers <= 20                       ? 4
                                         : offset_registers <= 50                       ? 2
                                                                                        : 1;

  static constexpr bool rereads =
      (Stages::most + ...) > 1 || leaves_of<typename Statement::value_node> > Statement::facts.reductions;
  static constexpr path_kind any_path{
      .rereads = rereads,
      .has_lane_indices = OnDevice && Kind == row_kernel::across &&
                          takes_lane_indices<Statement, typename Stages::stage_type...>};
  static constexpr path_kind plain_path =
      Kind == row_kernel::across
          ? detail::plain_path_across<Statement, typename Stages::stage_type...>()
          : path_kind{.is_plain = true,
                      .rereads = rereads,
                      .takes_singles = any_indexed<Statement, typename Stages::stage_type...>};

  struct results : held_results<typename Stages::stage_type, Stages::most, rows_in_item>... {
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
    using state = typename reducer_type::state;
    const reducer_type& reducer = over.statement.writer.reducer;
    const auto first_row = [&] {
      offset first[leaves_of<Stage>];
      over.walk.place(first, all.launch.rows, part.item);
      return first[0];
    };
    const auto for_rows = [&](offset first, const auto& use) {
      detail::for_lanes<rows_in_item>(part.row_lanes,
                                      [&](int lane) { use(lane, first + lane * over.walk.lanes.step[0]); });
    };

    const auto leave = [&](uint64_t row, const state& total) {
      static_cast<state*>(role.to.data)[row * role.to.row_step + part.split * role.to.split_step] = total;
    };
    if constexpr (!OnDevice && Kind == row_kernel::across && !holds_reductions<Stage>) {
      if (role.to.data != nullptr && role.from.data == nullptr) {
        detail::sweep_columns<Width>(over, part, leave);
        return detail::generate<Width>([](int) { return zero<typename reducer_type::result>(); });
      }
    }

    auto totals = detail::generate<rows_in_item>([&](int) { return reducer.identity(); });
    if (!Runner::is_plain && role.from.data != nullptr) {
      const auto* states = static_cast<const state*>(role.from.data);
      const offset row = first_row();
      part.as_members([&](unsigned member, unsigned /*thread*/) {
        FANCY_NO_UNROLL
        for (unsigned split = member; split < role.from.splits; split += part.size())
          for_rows(row, [&](int lane, uint64_t own) {
            totals[lane] =
                reducer.merge(totals[lane], states[own * role.from.row_step + split * role.from.split_step]);
          });
      });
    } else {
      part.reduce(over, totals);
    }
    if constexpr (!Runner::is_alone) {
      if constexpr (indexed<Stage>) detail::rejoin_warp();
      detail::merge_team(reducer, totals, part, role.count);
    }

    const bool is_whole = Runner::is_plain || role.to.data == nullptr;
    constexpr bool may_finish_anything = std::is_empty_v<reducer_type> && !reports_faults<reducer_type>;
    const auto finished = detail::generate<rows_in_item>([&](int lane) {
      return may_finish_anything || (is_whole && part.exists && detail::has_lane(part.row_lanes, lane))
                 ? reducer.finish(totals[lane], role.count, all.launch.faults)
                 : zero<typename reducer_type::result>();
    });
    if ((role.stores || !is_whole) && part.member == 0 && part.exists) {
      for_rows(first_row(), [&](int lane, uint64_t row) {
        if (is_whole) {
          over.statement.target.data[row] = finished[lane];
        } else {
          leave(row, totals[lane]);
        }
      });
    }
    return finished;
  }
};

}  // namespace fancy::detail
