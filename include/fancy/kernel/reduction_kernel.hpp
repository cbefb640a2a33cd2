// The kernel behind every statement that holds a reduction. A team takes a row, runs one pass over it for
// each reduction, keeps the results in registers, and ends with the statement's own pass.
#pragma once

#include <fancy/base/tuple.hpp>
#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/pass_runner.hpp>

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

/// The reductions of one type. They share their code, and `Most` is how many a launch can run.
template <class Stage, int Most>
struct stage_passes {
  using stage_type = Stage;
  static constexpr int most = Most;

  pass<Stage> passes[Most];
  stage_role roles[Most];
  int count;
};

/// `Stages` are stage_passes, each after those whose results it reads.
template <class Statement, class... Stages>
struct fused_passes {
  row_launch launch;
  subtrees<Stages...> stages;
  pass<Statement> last;
};

template <bool OnDevice, bool Across, int Width, class Statement, class... Stages>
struct reduction_kernel : fused_passes<Statement, Stages...> {
  static constexpr bool parks_rows = OnDevice && !Across;
  static constexpr int rows_in_item = Across ? Width : 1;
  /// Each leaf's offset takes two registers.
  static constexpr int most_leaves =
      detail::largest(leaves_of<Statement>, leaves_of<typename Stages::stage_type>...);
  static constexpr int resident_blocks = most_leaves <= 12   ? 4
                                         : most_leaves <= 20 ? 3
                                         : most_leaves <= 36 ? 2
                                                             : 1;

  struct results : held_results<typename Stages::stage_type, Stages::most, rows_in_item>... {};
  using runner = pass_runner<OnDevice, Across, Width, results>;

  using fused_passes<Statement, Stages...>::launch;
  using fused_passes<Statement, Stages...>::stages;
  using fused_passes<Statement, Stages...>::last;

  FANCY_HD void operator()(thread_id id, unsigned char* shared = nullptr) const {
    const team<Across> place(launch.teams, id, shared);
    if (place.is_idle()) return;
    runner part(place, launch);
    run_stages(part, std::index_sequence_for<Stages...>{});
    if (launch.runs_statement) part.run_statement(last);
  }

 private:
  template <std::size_t... Ks>
  FANCY_HD void run_stages(runner& part, std::index_sequence<Ks...> /*each*/) const {
    (run_instances(detail::part<Ks>(stages), part), ...);
  }

  template <class Stage, int Most>
  FANCY_HD void run_instances(const stage_passes<Stage, Most>& all, runner& part) const {
    held_results<Stage, Most, rows_in_item>& own = part.held;
    FANCY_NO_UNROLL
    for (int k = 0; k < Most && k < all.count; ++k) {
      const int instance = Most == 1 ? 0 : k;
      const stage_role& role = all.roles[instance];
      if (role.turn >= 0 && role.turn != static_cast<int>(part.turn)) continue;
      const auto finished = run_stage(all.passes[instance], role, part);
      FANCY_UNROLL
      for (int slot = 0; slot < Most; ++slot)
        if (slot == instance) own.of_instance[slot] = finished;
    }
  }

  template <class Stage>
  FANCY_HD auto run_stage(const pass<Stage>& over, const stage_role& role, runner& part) const {
    using reducer_type = reducer_of<Stage>;
    using state = typename reducer_type::state;
    const reducer_type& reducer = over.statement.writer.reducer;
    const auto first_row = [&] {
      uint64_t first[leaves_of<Stage>];
      over.walk.place(first, launch.rows, part.item);
      return first[0];
    };
    const auto for_rows = [&](uint64_t first, const auto& use) {
      detail::for_lanes<rows_in_item>(part.row_lanes,
                                      [&](int lane) { use(lane, first + lane * over.walk.lanes.step[0]); });
    };

    auto totals = detail::generate<rows_in_item>([&](int) { return reducer.identity(); });
    if (role.from.data != nullptr) {
      const auto* states = static_cast<const state*>(role.from.data);
      const uint64_t row = first_row();
      part.as_members([&](unsigned member, unsigned /*thread*/) {
        FANCY_NO_UNROLL
        for (unsigned split = member; split < role.from.splits; split += part.size())
          for_rows(row, [&](int lane, uint64_t own) {
            totals[lane] =
                reducer.merge(totals[lane], states[own * role.from.row_step + split * role.from.split_step]);
          });
      });
    } else if constexpr (Across) {
      part.for_each_pack(over, [&](const auto& cursor) {
        // A lane with no row may reduce zeros, unless the operation is the caller's.
        detail::absorb_each(reducer, totals, over.statement.load(cursor),
                            std::is_empty_v<reducer_type> ? all_lanes<Width> : cursor.active);
      });
    } else {
      part.for_each_pack(over, [&](const auto& cursor) {
        detail::absorb_all(reducer, totals[0], over.statement.load(cursor), cursor.active);
      });
    }
    detail::merge_team(reducer, totals, part);

    const bool is_whole = role.to.data == nullptr;
    const auto finished = detail::generate<rows_in_item>([&](int lane) {
      return is_whole && part.exists && detail::has_lane(part.row_lanes, lane)
                 ? reducer.finish(totals[lane], role.count, launch.faults)
                 : zero<typename reducer_type::result>();
    });
    if ((role.stores || !is_whole) && part.member == 0 && part.exists) {
      for_rows(first_row(), [&](int lane, uint64_t row) {
        if (is_whole) {
          over.statement.target.data[row] = finished[lane];
        } else {
          static_cast<state*>(role.to.data)[row * role.to.row_step + part.split * role.to.split_step] =
              totals[lane];
        }
      });
    }
    return finished;
  }
};

}  // namespace fancy::detail
