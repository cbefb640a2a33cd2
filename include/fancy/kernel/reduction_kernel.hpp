// The kernel behind every statement that holds a reduction. A team takes a row, runs one pass over it for
// each reduction, keeps the results in registers, and ends with the statement's own pass.
#pragma once

#include <fancy/base/tuple.hpp>
#include <fancy/kernel/absorb.hpp>
#include <fancy/kernel/parking.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/reduced.hpp>

namespace fancy::detail {

/// A pass has its tree twice: `Plain`, for full packs, with few tests; and for the rest, with little code.
template <bool OnDevice, bool Across, bool Plain>
struct pass_mode : walk_mode<uint64_t, OnDevice, OnDevice, false> {
  static constexpr bool is_across = Across;
  static constexpr bool holds_results = true;
  static constexpr bool lanes_share_results = Plain && !Across;
  static constexpr bool parks_rows = OnDevice && Plain && !Across;
  static constexpr bool has_vectors = Plain || !OnDevice;
  static constexpr bool steps_through_lanes = OnDevice;
};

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

template <class Statement>
struct pass {
  union {  // So that a launch can leave it out.
    Statement statement;
  };
  pass_walk<leaves_of<Statement>> walk;

  pass() {}  // NOLINT(modernize-use-equals-default): the union would delete it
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

template <class Stage, int Most, int Lanes>
struct held_results {
  pack<typename reducer_of<Stage>::result, Lanes> of_instance[Most];
};

template <class Mode, int Width, int Leaves, class Held>
struct pass_cursor : run_cursor<Mode, Width, Leaves> {
  const pass_walk<Leaves>& walk;
  const Held& results;
  parked_place parked;  // this thread's packs of this item
  bool is_first;        // of its row

  FANCY_HD pass_cursor(const pass_walk<Leaves>& tables, const fault_sink& sink, const Held& held_so_far,
                       parked_place packs, lane_mask lanes, bool starts_row,
                       const uint64_t (&offsets)[Leaves])
      : run_cursor<Mode, Width, Leaves>{tables.lanes, sink, lanes, {}},
        walk(tables),
        results(held_so_far),
        parked(packs),
        is_first(starts_row) {
    FANCY_UNROLL
    for (int leaf = 0; leaf < Leaves; ++leaf) this->first[leaf] = offsets[leaf];
  }

  FANCY_HD const pass_cursor& root() const { return *this; }

  template <int Leaf>
  FANCY_HD bool holds() const {
    return Mode::lanes_share_results || walk.uses[Leaf].held >= 0;
  }

  template <class Stage, int Leaf, int Lanes>
  FANCY_HD auto held() const {
    const auto chosen = instance_of<Stage>(results, walk.uses[Leaf].held);
    return detail::generate<Lanes>([&](int lane) { return chosen[Mode::is_across ? lane : 0]; });
  }

  template <int Leaf>
  FANCY_HD bool is_parked() const {
    return walk.uses[Leaf].parked_at >= 0;
  }

  template <int Leaf, std::size_t Bytes>
  FANCY_HD auto parked_words() const {
    return detail::parked_words<Bytes>(parked + walk.uses[Leaf].parked_at);
  }

  /// A target with one place for a whole row is written by the row's first element alone.
  template <int Leaf>
  FANCY_HD lane_mask writing_lanes() const {
    if (!walk.uses[Leaf].is_one_place) return this->active;
    return !is_first ? 0 : Mode::is_across ? this->active : this->active & (0 - this->active);
  }

 private:
  /// Registers cannot be indexed.
  template <class Stage, int Most, int Lanes>
  static FANCY_HD auto instance_of(const held_results<Stage, Most, Lanes>& all, int instance) {
    auto chosen = all.of_instance[0];
    FANCY_UNROLL
    for (int k = 1; k < Most; ++k)
      if (k == instance) chosen = all.of_instance[k];
    return chosen;
  }
};

/// What a launch is, apart from its trees.
struct row_launch {
  team_layout teams;
  row_items rows;
  fault_sink faults;
  parking parked;
  pass_walk<1> anchor;  // its offset is that of a row's first element from an aligned one
  bool runs_statement;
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
  using part_type = row_part<Across, Width>;
  static constexpr int rows_in_item = Across ? Width : 1;
  static constexpr int resident_blocks = 4;

  struct results : held_results<typename Stages::stage_type, Stages::most, rows_in_item>... {};

  using fused_passes<Statement, Stages...>::launch;
  using fused_passes<Statement, Stages...>::stages;
  using fused_passes<Statement, Stages...>::last;

  FANCY_HD void operator()(thread_id id, unsigned char* shared = nullptr) const {
    const team<Across> place(launch.teams, id, shared);
    if (place.is_idle()) return;
    part_type part(place, launch.rows);
    if constexpr (parks_rows) {
      if (launch.anchor.follows_lead) {
        uint64_t misalignment[1];
        launch.anchor.place(misalignment, launch.rows, part.item);
        part.lead = misalignment[0] % Width;
      }
      launch.parked.park(part);
    }
    results held;
    run_stages(part, held, std::index_sequence_for<Stages...>{});
    if (launch.runs_statement)
      for_each_pack(last, part, held, [&](const auto& cursor) { last.statement.run(cursor); });
  }

 private:
  template <std::size_t... Ks>
  FANCY_HD void run_stages(const part_type& part, results& held, std::index_sequence<Ks...> /*each*/) const {
    (run_instances(detail::part<Ks>(stages), part, held), ...);
  }

  template <class Tree, class Visit>
  FANCY_HD void for_each_pack(const pass<Tree>& over, const part_type& part, const results& held,
                              const Visit& visit) const {
    part.as_members([&](unsigned member, unsigned thread) {
      parked_place parked = parks_rows ? launch.parked.first_place(part.shared, thread) : parked_place{};
      uint64_t offsets[leaves_of<Tree>] = {};
      part.for_each_item(over.walk, member, offsets, [&](auto is_plain, lane_mask active, bool is_first) {
        visit(pass_cursor<pass_mode<OnDevice, Across, decltype(is_plain)::value>, Width, leaves_of<Tree>,
                          results>(over.walk, launch.faults, held, parked, active, is_first, offsets));
        if constexpr (parks_rows) parked += launch.parked.trip_bytes;
      });
    });
  }

  template <class Stage, int Most>
  FANCY_HD void run_instances(const stage_passes<Stage, Most>& all, const part_type& part,
                              results& held) const {
    held_results<Stage, Most, rows_in_item>& own = held;
    FANCY_NO_UNROLL
    for (int k = 0; k < Most && k < all.count; ++k) {
      const int instance = Most == 1 ? 0 : k;
      const stage_role& role = all.roles[instance];
      if (role.turn >= 0 && role.turn != static_cast<int>(part.turn)) continue;
      const auto finished = run_stage(all.passes[instance], role, part, held);
      FANCY_UNROLL
      for (int slot = 0; slot < Most; ++slot)
        if (slot == instance) own.of_instance[slot] = finished;
    }
  }

  template <class Stage>
  FANCY_HD auto run_stage(const pass<Stage>& over, const stage_role& role, const part_type& part,
                          const results& held) const {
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
      for_each_pack(over, part, held, [&](const auto& cursor) {
        // A lane with no row may reduce zeros, unless the operation is the caller's.
        detail::absorb_each(reducer, totals, over.statement.load(cursor),
                            std::is_empty_v<reducer_type> ? all_lanes<Width> : cursor.active);
      });
    } else {
      for_each_pack(over, part, held, [&](const auto& cursor) {
        detail::absorb_all(reducer, totals[0], over.statement.load(cursor), cursor.active);
      });
    }
    part.merge(totals, [&](const auto& a, const auto& b) {
      return detail::generate<rows_in_item>([&](int lane) { return reducer.merge(a[lane], b[lane]); });
    });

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
