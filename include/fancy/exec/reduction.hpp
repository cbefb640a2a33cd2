// The kernels of a statement that holds reductions. This is all the host code that its type needs.
#pragma once

#include <fancy/exec/execute.hpp>
#include <fancy/exec/row_steps.hpp>
#include <fancy/kernel/sheet_kernel.hpp>
#include <fancy/plan/factor_stages.hpp>
#include <fancy/plan/reuse.hpp>
#include <fancy/plan/sheet_choice.hpp>
#include <fancy/plan/stage_list.hpp>

namespace fancy::detail {

/// `y = reduction`
template <class Stage>
using copy_of_results = statement<overwrite, typename Stage::target_type, reduced<Stage>>;

template <class... Stages>
struct first_in_pairs : std::type_identity<void> {};
template <class Stage, class... Later>
struct first_in_pairs<Stage, Later...>
    : std::conditional_t<Stage::writer_type::rows == row_kind::pairs, std::type_identity<Stage>,
                         first_in_pairs<Later...>> {};

/// Without `Dense`, it has the general kernel alone.
template <class Machine, class Statement, bool Dense = true, class Stages = stages_under<Statement>>
struct reduction_launcher;

template <class Machine, class Statement, bool Dense, class... Stages>
struct reduction_launcher<Machine, Statement, Dense, type_list<Stages...>> {
  static constexpr bool on_device = Machine::on_device;
  static constexpr bool has_across =
      Dense && ((Stages::stage_type::writer_type::rows != row_kind::one) || ...);
  static constexpr bool may_fault =
      indexed<Statement> ||
      ((indexed<typename Stages::stage_type> || reports_faults<reducer_of<typename Stages::stage_type>>) ||
       ...);
  static constexpr tree_facts operands = (Stages::stage_type::value_node::facts + ...);
  static constexpr int widest_state =
      detail::largest(int{sizeof(typename reducer_of<typename Stages::stage_type>::state)}...);

  /// The narrowest operand fills a vector, so that what it is widened or multiplied by does not halve every
  /// load of it.
  static constexpr int vector_width =
      on_device
          ? detail::min_of(detail::lanes_in(vector_bytes, operands.narrowest > 0 ? operands.narrowest : 1),
                           detail::lanes_in(4 * vector_bytes, operands.widest > 0 ? operands.widest : 16))
          : detail::min_of(detail::lanes_in(128, operands.widest), 16);
  /// A loop whose length is data costs as much as four lanes' work in it.
  static constexpr bool shares_loops = on_device && !compiles_late<Machine> && operands.loops > 0;
  static constexpr int width_along = shares_loops && vector_width == 4 ? 8 : vector_width;
  /// Eight lanes that each had a label of their own would spill.
  static constexpr bool has_labels =
      on_device && !compiles_late<Machine> && takes_lane_indices<Statement, typename Stages::stage_type...>;
  /// Across rows each lane has a state, and registers are few.
  static constexpr int width_across =
      detail::min_of(has_labels ? detail::min_of(vector_width, 4) : vector_width,
                     1 << (31 - __builtin_clz(detail::largest((on_device ? 64 : 128) / widest_state, 1))));

  template <row_kernel Kind>
  using body = reduction_kernel<on_device, Kind,
                                Kind == row_kernel::along    ? width_along
                                : Kind == row_kernel::across ? width_across
                                                             : general_width,
                                Statement, Stages...>;

  using along_body = body<row_kernel::along>;
  using parked_formula = std::conditional_t<Dense && !compiles_late<Machine>,
                                            typename along_body::results::parked_formula, void>;

  /// One pass over one operand, or over gathered rows, gains too little by sheets to repay their code.
  static constexpr bool has_sheets = [] {
    constexpr tree_facts all = Statement::facts + operands;
    return on_device && has_across && !compiles_late<Machine> && !is_specialised && all.leaves <= 48 &&
           all.borders + all.loops + all.segment_searches == 0 &&
           (along_body::rereads || (operands.leaves > 1 && operands.slots == 0));
  }();
  /// A kernel of their own keeps sheets from taking the registers of other rows.
  using unsheeted_body =
      std::conditional_t<has_sheets && sheets_may_miss<Statement, typename Stages::stage_type...>,
                         sheet_kernel<along_body>, along_body>;

  /// Pairs run a statement that reads little but their results. Under another reduction they are stored, if
  /// they are too long for a loop.
  using paired_stage = typename first_in_pairs<typename Stages::stage_type...>::type;
  static constexpr bool pairs_run_statement = sizeof...(Stages) == 1 && !indexed<Statement> &&
                                              leaves_of<Statement> <= Statement::facts.reductions + 2;
  static constexpr bool has_pairs = on_device && has_across && !compiles_late<Machine> && !is_specialised &&
                                    !std::is_void_v<paired_stage> &&
                                    (pairs_run_statement || operands.loops > 0);

  template <class Stage>
  using pair_launcher =
      reduction_launcher<Machine, std::conditional_t<pairs_run_statement, Statement, copy_of_results<Stage>>>;
  template <class Stage>
  using pair_body = pair_kernel<typename pair_launcher<Stage>::template body<row_kernel::across>>;

  static constexpr pair_facts facts_of_pairs() {
    if constexpr (has_pairs) {
      using paired = pair_body<paired_stage>;
      return {&type_mark<paired_stage>, paired::width, paired::shared_bytes, pairs_run_statement};
    } else {
      return {};
    }
  }

  /// A specialised kernel mostly takes fewer registers than it may.
  template <row_kernel Kind>
  static constexpr int resident_blocks = [] {
    if constexpr (on_device && !compiles_late<Machine>) {
      return body<Kind>::resident_blocks;
    } else {
      return row_work{}.resident_blocks;
    }
  }();

  template <row_kernel Kind>
  static constexpr derivation_facts derivation = facts_of_derivation<
      std::conditional_t<Dense && !compiles_late<Machine>, typename body<Kind>::digests, void>>;

  template <class Offset, class Tree>
  static void fill(pass<Offset, Tree>& to, const grouped_pass& from, const row_round& round) {
    ::memcpy(static_cast<void*>(&to.statement), from.tree->node, sizeof(Tree));
    round.fill(walk_tables<Offset>(to.walk), from);
  }

  template <class Offset, class Stage, int Most>
  FANCY_OUT_OF_LINE static void fill(stage_passes<Offset, Stage, Most>& to, const row_round& round) {
    to.count = 0;
    to.roles[0].turn = INT32_MAX;
    for (int k = 0; k < round.group.passes.size; ++k) {
      const grouped_pass& each = round.group.passes[k];
      if (each.reduction == nullptr || each.reduction->type != &type_mark<Stage>) continue;
      to.count = each.instance + 1;
      if (round.runs(each)) {
        to.roles[each.instance] = round.roles[k];
        fill(to.passes[each.instance], each, round);
      } else {
        to.roles[each.instance].turn = INT32_MAX;
      }
    }
  }

  template <class Offset>
  FANCY_OUT_OF_LINE static auto passes_of(Machine& machine, const row_round& round) {
    fused_passes<Offset, Statement, Stages...> all;
    round.fill(all.launch);
    all.launch.faults = may_fault ? machine.faults() : fault_sink{};
    [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      (fill(detail::part<Ks>(all.stages), round), ...);
    }(std::index_sequence_for<Stages...>{});
    if (all.launch.runs_statement) fill(all.last, round.group.root(), round);
    return all;
  }

  template <class Body>
  static void run(Machine& machine, const row_round& round, const Body& kernel) {
    machine.run_teams(
        round.grid(), kernel,
        {round.shared_bytes, round.teams.is_cluster ? static_cast<int>(round.teams.splits) : 1});
  }

  template <class Body>
  static void launch_as(Machine& machine, const row_round& round) {
    run(machine, round, Body{passes_of<typename Body::offset>(machine, round)});
  }

  static void launch(Machine& machine, const row_round& round) {
    constexpr bool has_own_along = std::is_same_v<unsheeted_body, along_body>;
    if constexpr (has_pairs) {
      if (round.lanes.is_in_pairs)
        return run(machine, round,
                   pair_body<paired_stage>{
                       {pair_launcher<paired_stage>::template passes_of<uint32_t>(machine, round)},
                       round.lanes.pairs.layout});
    }
    if constexpr (has_sheets) {
      if (round.lanes.is_in_sheets || (!has_own_along && round.lanes.kernel == row_kernel::along)) {
        sheet_kernel<along_body> kernel{{passes_of<uint32_t>(machine, round)}, {}};
        if (round.lanes.is_in_sheets) round.lanes.sheets.fill(kernel.sheets);
        return run(machine, round, kernel);
      }
    }
    if constexpr (Dense && has_own_along) {
      if (round.lanes.kernel == row_kernel::along) return launch_as<along_body>(machine, round);
    }
    if constexpr (has_across && compiles_late<Machine>) {
      if (round.lanes.kernel == row_kernel::across && round.lanes.width == 1)
        return launch_as<reduction_kernel<true, row_kernel::across, 1, Statement, Stages...>>(machine, round);
    }
    if constexpr (has_across) {
      if (round.lanes.kernel == row_kernel::across)
        return launch_as<body<row_kernel::across>>(machine, round);
    }
    launch_as<body<row_kernel::general>>(machine, round);
  }

  static constexpr stage_kind kinds[] = {{&type_mark<typename Stages::stage_type>, Stages::most}...};
  static constexpr reduction_kernels<Machine> kernels{
      {kinds, sizeof...(Stages)},
      {.width_along = Dense ? width_along : 0,
       .width_across = has_across ? width_across : 0,
       .plain_across = detail::plain_path_across<Statement, typename Stages::stage_type...>(),
       .plain_along = along_body::plain_path,
       .formula = facts_of_formula<parked_formula, Statement, typename Stages::stage_type...>,
       .derives_along = derivation<row_kernel::along>,
       .derives_across = derivation<(has_across ? row_kernel::across : row_kernel::general)>,
       .try_sheets = sheet_choice::trial<has_sheets>(),
       .writes_sheets = writes_sheets<Statement>,
       .pairs = facts_of_pairs(),
       .work = Statement::facts.work + operands.work,
       .accumulates = Statement::writer_type::accumulates,
       .resident_blocks = {resident_blocks<row_kernel::along>, resident_blocks<row_kernel::across>,
                           resident_blocks<row_kernel::general>}},
      launch,
      Machine::template has_clusters<std::conditional_t<Dense, unsheeted_body, body<row_kernel::general>>>};
};

/// Runs a reduction into row-major scratch. Its kernels are those of `y = reduction`.
template <bool Dense = true, class Executor, class Stage>
auto* stored_results(scheduler<Executor>& work, const reduced<Stage>& results,
                     const char* purpose = "reduce into scratch") {
  pending_reduction* source = results.source;
  row_steps<Executor>::store(work,
                             reduction_launcher<machine_of<Executor>, copy_of_results<Stage>, Dense>::kernels,
                             {&source, 1}, purpose);
  return static_cast<typename reduced<Stage>::value_type*>(results.source->stored);
}

template <class Stage>
reduced<Stage> pending_leaf(schedule& work, surveyed<Stage>& tree, const full_shape& results) {
  using reducer = reducer_of<Stage>;
  auto& pending = work.storage.make<pending_reduction>(
      &tree, results, &type_mark<Stage>, sizeof(typename reducer::state), sizeof(typename reducer::result));
  pending.column_total_bytes = pending.state_bytes / (keeps_a_rest<reducer> ? 2 : 1);
  return {{}, &pending};
}

/// The results of reducing `value` along the axes where `results` has one element. Nothing runs yet,
/// unless its computed indices cannot be straightened. `RowAxes` counts the results' axes, up to two.
template <int RowAxes, class Executor, class Value, class Reducer>
auto pending_results(scheduler<Executor>& work, const full_shape& results, const full_term<Value>& value,
                     const Reducer& reducer) {
  using plain =
      stage<Reducer, RowAxes == 0 ? row_kind::one : row_kind::many, Value, typename Executor::space>;
  using root = std::conditional_t<RowAxes == 2 && runs_on_device<Executor> &&
                                      may_pair<typename straightest<plain>::type::value_node>,
                                  stage<Reducer, row_kind::pairs, Value, typename Executor::space>, plain>;
  using numbers = typename root::target_type;
  auto& tree = work.storage.template make<surveyed<root>>(
      root{{reducer}, {}, value.node},
      full_term<numbers>{{}, results, {{0, row_major(results)}}}.broadcast(value.extents), value);
  if constexpr (worth_straightening<root>) {
    if (auto* straight = detail::straightened(work, tree))
      return detail::pending_leaf(work, *straight, results);
    // Stored results are alike whatever made them, so their readers need no kernels for this tree.
    const reduced<root> crooked = detail::pending_leaf(work, tree, results);
    detail::stored_results<false>(work, crooked);
    return reduced<typename straightest<root>::type>{{}, crooked.source};
  } else {
    return detail::pending_leaf(work, tree, results);
  }
}

/// How a statement's targets lie in its rows.
struct row_targets {
  uint64_t one_place = 0;  // a bit for each tied target that stays in place along a row
  bool are_distinct = true;

  FANCY_OUT_OF_LINE row_targets(const census& tree, const strides<max_rank>& row_step, bool is_tied,
                                bool unique_indices) {
    census rows = tree;
    for (int d = 0; d < max_rank; ++d)
      if (row_step[d] == 0) rows.extents[d] = 1;
    for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
      if (tree.leaves[leaf].use != role::written) continue;
      bool stays = is_tied && leaf < 64 && !tree.is_indexed(leaf);
      for (int d = 0; d < max_rank; ++d)
        stays = stays && (rows.extents[d] == tree.extents[d] || tree.leaves[leaf].map.step[d] == 0);
      if (stays) one_place |= uint64_t{1} << leaf;
      are_distinct = are_distinct && is_one_to_one(stays ? rows : tree, leaf, unique_indices);
    }
  }
};

template <bool Ordered, class Executor, class Statement>
bool try_fuse_as_it_is(scheduler<Executor>& work, surveyed<Statement>& tree) {
  using target = typename Statement::target_type;
  constexpr bool accumulates = Statement::writer_type::accumulates;
  const strides<max_rank> row_step = detail::rows_of_statement(tree);
  const row_targets written(tree, row_step, has_several_targets<target> && !accumulates,
                            names_places_once<target>);
  // Teams run in any order, and a CPU has no atomics.
  if (!written.are_distinct && (Ordered || !runs_on_device<Executor>)) return false;
  if constexpr (accumulates && runs_on_device<Executor>)
    tree.template node_as<Statement>().writer.bounds = detail::bounds_of(tree);
  row_steps<Executor>::fuse(work, reduction_launcher<machine_of<Executor>, Statement>::kernels, tree,
                            row_step, written.one_place);
  return true;
}

template <class Statement, class Stages = stages_under<Statement>>
inline constexpr bool has_large_pass = false;
template <class Statement, class... Stages>
inline constexpr bool has_large_pass<Statement, type_list<Stages...>> =
    (is_large_pass<Statement> || ... || is_large_pass<typename Stages::stage_type>);

template <bool Ordered, class Executor, class Statement>
bool try_fuse_factored(scheduler<Executor>& work, surveyed<Statement>& tree) {
  if constexpr (runs_on_device<Executor> && has_large_pass<Statement>) {
    if constexpr (!std::is_same_v<typename pass_factoring<Statement>::type, Statement>) {
      if (auto* factored = work.exec.settings.forced.unstraightened ? nullptr : stage_rule{work}.hold(tree))
        return detail::try_fuse_as_it_is<Ordered>(work, *factored);
    }
  }
  return detail::try_fuse_as_it_is<Ordered>(work, tree);
}

template <class Executor, class Statement>
void store_reductions(scheduler<Executor>& work, surveyed<Statement>& tree) {
  for (leaf_info& leaf : tree.leaves) {
    if (leaf.reduction == nullptr) continue;
    row_steps<Executor>::store(
        work, reduction_launcher<machine_of<Executor>, typename straightest<Statement>::type>::kernels,
        {&leaf.reduction, 1});
    leaf.reduction->show_in(leaf);
  }
}

template <bool Ordered, class Executor, class Statement>
bool try_fuse_reductions(scheduler<Executor>& work, surveyed<Statement>& tree) {
  if constexpr (worth_straightening<Statement>) {
    if (auto* straight = detail::straightened(work, tree))
      return detail::try_fuse_factored<Ordered>(work, *straight);
    if (Ordered && !detail::writes_each_place_once(tree, names_places_once<typename Statement::target_type>))
      return false;
    detail::store_reductions(work, tree);
    detail::add_held<kernel_set::fallback>(work, "fused", tree);
    return true;
  } else {
    return detail::try_fuse_factored<Ordered>(work, tree);
  }
}

}  // namespace fancy::detail
