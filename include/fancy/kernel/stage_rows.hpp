// A team's rows in one reduction, and the partial states by which their splits meet.
#pragma once

#include <fancy/kernel/pass.hpp>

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
  int64_t count;    // elements behind each result
  int turn;         // of the blocks that run it, or -1 for all
  bool stores;      // its results in scratch
  bool is_derived;  // from a digest, which is then its state too; see digests.hpp
};

/// `Rows` are those of an item.
template <int Rows, class Offset, class Stage, class Runner>
struct stage_rows {
  const pass<Offset, Stage>& over;
  const stage_role& role;
  const row_launch<Offset>& launch;
  const Runner& part;

  FANCY_HD bool come_from_splits() const { return !Runner::is_plain && role.from.data != nullptr; }
  FANCY_HD bool are_whole() const { return Runner::is_plain || role.to.data == nullptr; }

  /// One member of the team calls `use(lane, row)`.
  template <class Use>
  FANCY_HD void for_each_once(const Use& use) const {
    if (part.member == 0 && part.exists) for_each(first_row(), use);
  }

  template <class State>
  FANCY_HD void leave(uint64_t row, const State& total) const {
    static_cast<State*>(role.to.data)[row * role.to.row_step + part.split * role.to.split_step] = total;
  }

  /// Each member takes some of them.
  template <class Reducer, class State>
  FANCY_HD void merge_splits(const Reducer& reducer, pack<State, Rows>& totals) const {
    const auto* states = static_cast<const State*>(role.from.data);
    const Offset first = first_row();
    part.as_members([&](unsigned member, unsigned /*thread*/) {
      FANCY_NO_UNROLL
      for (unsigned split = member; split < role.from.splits; split += part.size())
        for_each(first, [&](int lane, uint64_t row) {
          totals[lane] =
              reducer.merge(totals[lane], states[row * role.from.row_step + split * role.from.split_step]);
        });
    });
  }

 private:
  FANCY_HD Offset first_row() const {
    Offset first[leaves_of<Stage>];
    over.walk.place(first, launch.rows, part.item);
    return first[0];
  }

  template <class Use>
  FANCY_HD void for_each(Offset first, const Use& use) const {
    detail::for_lanes<Rows>(part.row_lanes,
                            [&](int lane) { use(lane, first + lane * over.walk.lanes.step[0]); });
  }
};

}  // namespace fancy::detail
