// A reduction as steps of a schedule: one over its operand and, if that was split, one over the partial
// results.
#pragma once

#include <fancy/exec/scratch.hpp>
#include <fancy/plan/reduction.hpp>

namespace fancy::detail {

/// All that scheduling knows of a reduction's type.
template <class Machine>
struct reduction_kernels {
  reduction_traits traits;
  bool counts_in_32_bits;
  int64_t state_bytes;
  void (*launch)(Machine& machine, const census& tree, const reduction_round& round);
};

template <class Machine, class Statement>
struct reduction_launcher {
  using state = typename Statement::writer_type::reducer_type::state;
  static constexpr bool on_device = Machine::on_device;
  static constexpr bool merges_states = Statement::writer_type::merges_states;
  static constexpr bool counts_in_32_bits = on_device && !merges_states;

  static constexpr int state_budget = on_device ? 64 : 128;  // bytes of registers for a pack of states
  static constexpr int most_lanes = merges_states || sizeof(state) > state_budget / 2
                                        ? 1
                                        : min_of(1 << (31 - __builtin_clz(state_budget / sizeof(state))), 16);
  static constexpr int width =
      detail::min_of(detail::lanes_in(on_device ? vector_bytes : 64,
                                      detail::largest(Statement::value_node::facts.widest, 1)),
                     most_lanes);
  /// The lanes of a pack share their indices. With none, a GPU runs a short axis in packs that are part
  /// empty.
  static constexpr bool has_single_lanes = width > 1 && (indexed<Statement> || !on_device);

  static void launch(Machine& machine, const census& tree, const reduction_round& round) {
    using mode = far_reaching<
        walk_mode<std::conditional_t<counts_in_32_bits, uint32_t, uint64_t>, on_device, on_device, true>>;
    const auto path =
        detail::reduction_walk_of<typename mode::offset, leaves_of<Statement>>(round, machine.faults());
    const auto& root = tree.node_as<Statement>();
    if constexpr (has_single_lanes) {
      if (round.chosen.packed().width == 1)
        return machine.run(round.grid(), reduction_kernel<Statement, mode, 1>{root, path});
    }
    machine.run(round.grid(), reduction_kernel<Statement, mode, width>{root, path});
  }

  static constexpr reduction_kernels<Machine> kernels{
      {width, has_single_lanes, Statement::value_leaf, !merges_states},
      counts_in_32_bits,
      sizeof(state),
      launch};
};

/// `splits` states for each result, split by split; or none, if the step has written the results themselves.
struct partial_results {
  void* states = nullptr;
  int64_t splits = 0;
};

template <class Executor>
class reduction_step {
 public:
  using machine = machine_of<Executor>;

  /// `tree` has the operand's shape, and `results` the same with 1 along the reduced axes.
  FANCY_OUT_OF_LINE static partial_results add(scheduler<Executor>& work, const char* purpose, census& tree,
                                               const full_shape& results, int64_t count,
                                               const reduction_kernels<machine>& kernels) {
    // An empty operand needs no pieces, however long its other axes are.
    for (int d = 0; d < max_rank && count == 0; ++d) tree.extents[d] = min_of(tree.extents[d], results[d]);
    auto& state = work.storage.template make<reduction_step>(&work, tree, results, count, &kernels);
    work.add({.purpose = purpose,
              .method = state.chosen_.method(),
              .items = detail::element_count(tree.extents),
              .pieces = state.parts_.count()},
             [&state, &tree](const running<Executor>& now) { state.run(now, tree); });
    return state.partials_;
  }

  reduction_step(scheduler<Executor>* work, const census& tree, const full_shape& results, int64_t count,
                 const reduction_kernels<machine>* kernels)
      : kernels_(kernels),
        results_(results),
        count_(count),
        parts_(kernels->counts_in_32_bits ? pieces(tree, work->exec.settings.forced.wide_offsets)
                                          : pieces(tree.extents)),
        piece_(detail::copy_of(tree, work->storage)),
        chosen_{detail::copy_of(tree, work->storage), detail::copy_of(tree, work->storage), {}, {}} {
    if constexpr (machine::on_device) device_ = machine::properties();
    plan_piece(tree, 0);
    // A piece may have few of the results, but there are partial ones for all.
    constexpr int64_t most_states = 1 << 20;
    if (parts_.count() > 1)
      chosen_.live_splits =
          min_of(chosen_.live_splits, max_of<int64_t>(most_states / detail::element_count(results), 2));
    bool is_split = chosen_.splits > 1;
    for (int d = 0; d < max_rank; ++d) is_split = is_split || (results[d] == 1 && parts_.cuts(d));
    if (!is_split) return;
    const shape<3> bytes{chosen_.live_splits, detail::element_count(results), kernels->state_bytes};
    partials_ = {work->add_scratch(detail::bytes_for<char>("scratch", bytes)), chosen_.live_splits};
  }

 private:
  /// Returns whether earlier pieces have had the same results.
  bool plan_piece(const census& tree, int64_t number) {
    const coordinates<max_rank> start = parts_.cut(tree, number, piece_);
    detail::measure_reach(piece_);
    reduction_traits traits = kernels_->traits;
    traits.may_split = traits.may_split && (number == 0 || partials_.splits > 0);
    detail::plan_reduction(piece_, results_, traits, machine::on_device ? &device_ : nullptr, chosen_);
    if (number > 0) detail::keep_live_splits(chosen_, max_of<int64_t>(partials_.splits, 1));
    bool follows = false;
    for (int d = 0; d < max_rank; ++d) follows = follows || (results_[d] == 1 && start[d] > 0);
    return follows;
  }

  void run(const running<Executor>& now, const census& tree) {
    // Scratch has only now got its addresses.
    for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
      piece_.leaves[leaf].address = tree.leaves[leaf].address;
    for (int64_t number = 0; number < parts_.count(); ++number) {
      const bool follows = number > 0 && plan_piece(tree, number);
      piece_.rebase();
      if constexpr (!machine::on_device)
        now.machine.expect_elements_per_item(min_of(chosen_.split_items, chosen_.reduced.items) *
                                             chosen_.packed().width);
      char* states = static_cast<char*>(now.real(partials_.states));
      if (states != nullptr) states += piece_.leaves[0].lowest * kernels_->state_bytes;
      for (int64_t first = 0; first < chosen_.splits; first += chosen_.live_splits)
        kernels_->launch(
            now.machine, piece_,
            {chosen_, first, count_, states, detail::element_count(results_), follows || first > 0});
    }
  }

  const reduction_kernels<machine>* kernels_;
  full_shape results_;
  int64_t count_;
  pieces parts_;
  census piece_;
  reduction_plan chosen_;
  device_properties device_ = {};
  partial_results partials_;
};

/// The row-major numbers of `results`, broadcast to `extents`.
FANCY_OUT_OF_LINE inline full_term<iota<int64_t>> numbers_of(const full_shape& results,
                                                             const full_shape& extents) {
  return full_term<iota<int64_t>>{{}, results, {{0, row_major(results)}}}.broadcast(extents);
}

template <bool Merging, class Executor, class Target, class Value, class Reducer>
partial_results add_reduction_step(scheduler<Executor>& work, const char* purpose,
                                   const full_term<Target>& target, const full_term<Value>& value,
                                   const Reducer& reducer, int64_t count) {
  using root = statement<reduce_with<Reducer, Merging>, numbered<Target>, Value>;
  auto& tree =
      work.hold(root{{reducer}, {target.node}, value.node}, detail::numbers_of(target.extents, value.extents),
                target.broadcast(value.extents), value);
  return reduction_step<Executor>::add(work, purpose, tree, target.extents, count,
                                       reduction_launcher<machine_of<Executor>, root>::kernels);
}

template <class Executor, class Target, class Reducer>
FANCY_OUT_OF_LINE void add_merge(scheduler<Executor>& work, const full_term<Target>& target,
                                 const full_shape& operand, partial_results partials, const Reducer& reducer,
                                 int64_t count) {
  using state = const typename Reducer::state;
  full_term<memory<state, typename Executor::space>> stored{
      {static_cast<state*>(partials.states)},
      target.extents,
      {detail::numbers_of(target.extents, target.extents).maps[0]}};
  // The splits take the place of one reduced axis.
  int axis = 0;
  while (operand[axis] == target.extents[axis]) ++axis;
  stored.extents[axis] = partials.splits;
  stored.maps[0].step[axis] = detail::element_count(target.extents);
  detail::add_reduction_step<true>(work, "merge the partial results", target, stored, reducer, count);
}

/// Reduces `value` along the axes where `target`, which it must not overlap, has one element and it does not.
template <class Executor, class Target, class Value, class Reducer>
void add_reduction(scheduler<Executor>& work, const char* purpose, const full_term<Target>& target,
                   const full_term<Value>& value, const Reducer& reducer) {
  const int64_t results = detail::element_count(target.extents);
  if (results == 0) return;
  const int64_t count = detail::element_count(value.extents) / results;
  const partial_results partials =
      detail::add_reduction_step<false>(work, purpose, target, value, reducer, count);
  if (partials.splits > 0) detail::add_merge(work, target, value.extents, partials, reducer, count);
}

}  // namespace fancy::detail
