// A row group as steps of a schedule: one launch if a team can finish a row, and else one for each link in
// its chain of reductions.
#pragma once

#include <fancy/exec/scratch.hpp>
#include <fancy/plan/parked_leaves.hpp>
#include <fancy/plan/row_tables.hpp>

namespace fancy::detail {

/// All that scheduling knows of the type of a statement that holds reductions.
template <class Machine>
struct reduction_kernels {
  list_ref<const stage_kind> stages;
  row_kernel_facts facts;
  void (*launch)(Machine& machine, const row_round& round);
  bool (*has_clusters)();
};

template <class Executor>
class row_steps {
  using machine = machine_of<Executor>;
  /// A GPU's kernel that is not specialised. One that is has many packs in flight, and parks none across
  /// rows.
  static constexpr bool reads_tables = machine::on_device && !compiles_late<machine> && !is_specialised;

 public:
  /// Runs the first of some reductions into scratch, unless that has been done, and with it as many of the
  /// others as its kernel has room for.
  FANCY_OUT_OF_LINE static void store(scheduler<Executor>& work, const reduction_kernels<machine>& kernels,
                                      reduction_list alike, const char* purpose = "reduce into scratch") {
    if (alike[0]->stored != nullptr || alike[0]->rows == 0) return;
    row_group& group = group_of(work, kernels, nullptr, alike, alike[0]->row_step());
    for (const grouped_pass& each : group.passes) {
      if (!each.stores) continue;
      pending_reduction& own = *each.reduction;
      own.stored = work.add_scratch(detail::bytes_for<char>("scratch", shape{own.rows, own.result_bytes}));
      own.show_in(own.tree->leaves[0]);
    }
    row_steps(work, kernels, group).add(purpose);
  }

  /// Runs a statement with the reductions that share its rows.
  FANCY_OUT_OF_LINE static void fuse(scheduler<Executor>& work, const reduction_kernels<machine>& kernels,
                                     census& statement, const strides<max_rank>& row_step,
                                     uint64_t one_place_targets) {
    row_group& group = group_of(work, kernels, &statement, {}, row_step);
    for (int leaf = 0; one_place_targets != 0; ++leaf, one_place_targets /= 2)
      group.root().uses[leaf].is_one_place = one_place_targets % 2 != 0;
    row_steps(work, kernels, group).add("fused");
  }

 private:
  static row_group& group_of(scheduler<Executor>& work, const reduction_kernels<machine>& kernels,
                             census* statement, reduction_list stored, const strides<max_rank>& row_step) {
    return work.storage.template make<row_group>(
        &work.storage, kernels.stages, statement, stored, row_step,
        [&](reduction_list others) { store(work, kernels, others); });
  }

  row_steps(scheduler<Executor>& work, const reduction_kernels<machine>& kernels, row_group& group)
      : work_(work),
        kernels_(kernels),
        group_(group),
        forced_(work.exec.settings.forced),
        device_(properties()),
        lanes_(work.storage.template make<row_lanes>(&group, kernels.facts, device(), compiles_late<machine>,
                                                     forced_)),
        parked_(group, lanes_, kernels.facts.formula),
        left_(work.storage.template uninitialised<partial_states>(group.passes.size)) {
    std::fill_n(left_, group.passes.size, partial_states{});
    for (const grouped_pass& each : group.passes) work.add_tree(*each.tree);
  }

  void add(const char* purpose) {
    const int last = group_.depth();
    if (lanes_.is_in_sheets) return add_round(purpose, lanes_.sheets.teams, last, false);
    if (lanes_.is_in_pairs) return add_round(purpose, {}, last, false);
    const team_plan whole = plan_whole_rows();
    if ((whole.splits == 1 || whole.is_cluster) && !group_.writes_other_rows()) {
      add_round(purpose, whole, last, false);
      if (reads_tables && lanes_.kernel == row_kernel::along && !lanes_.is_across && !forced_.uncached)
        group_.bring_repeats_together(device_);
      return;
    }
    const bool stores = group_.root().reduction != nullptr;
    for (int depth = 0; depth < last + (stores ? 1 : 0); ++depth) add_walk("reduce in splits", depth, true);
    if (stores) return add_round(purpose, plan_merge(last + 1), last, false);
    add_walk(purpose, last, false);
  }

  static device_properties properties() {
    if constexpr (machine::on_device) {
      return machine::properties();
    } else {
      return {};
    }
  }

  const device_properties* device() const { return machine::on_device ? &device_ : nullptr; }

  team_plan plan(const row_work& asked) const { return detail::plan_teams(asked, device(), forced_); }

  row_work work_of(int64_t items) const {
    return {.row_items = lanes_.row_items(),
            .items = items,
            .width = lanes_.item_rows(),
            .is_across = lanes_.is_across,
            .line_items = lanes_.line_items_across,
            .items_at_once = compiles_late<machine> ? most_unrolled_trips : 0,
            .resident_blocks = kernels_.facts.resident_blocks[static_cast<int>(lanes_.kernel)]};
  }

  team_plan plan_whole_rows() {
    row_work asked = work_of(0);
    for (const grouped_pass& each : group_.passes)
      asked.items = max_of(asked.items, lanes_.items_along(each));
    if (machine::on_device && lanes_.kernel == row_kernel::along && !lanes_.is_across) {
      const bool has_singles =
          std::any_of(group_.passes.begin(), group_.passes.end(),
                      [&](const grouped_pass& each) { return lanes_.goes_singly(each); });
      const int shared_bytes = has_singles ? 0 : parked_.find_shared_leaves();
      asked.can_park = shared_bytes > 0;
      asked.reread_bytes = asked.can_park ? shared_bytes : lanes_.long_passes > 1 ? vector_bytes : 0;
      asked.parks_no_leaf = parked_.has_only_a_formula();
      asked.may_cluster = device_.compute_capability >= 90;
      // More blocks hide the waits of a pass that writes, but each merge costs a cluster two barriers.
      if (group_.writes_rows()) asked.sharing_blocks = group_.passes.size > 2 ? 3 : 4;
    } else if (lanes_.kernel == row_kernel::across && lanes_.long_passes > 1 && !lanes_.has_plain_rows) {
      const int shared_bytes = reads_tables ? parked_.find_shared_leaves() : 0;
      asked.can_park = shared_bytes > 0;
      asked.reread_bytes = asked.can_park ? shared_bytes : vector_bytes;
    }
    asked.has_plain_rows = lanes_.has_plain_rows;
    asked.is_spaced = lanes_.spaces_columns;
    const grouped_pass& first = group_.passes[0];
    if (machine::on_device) asked.gathered_bytes = narrow_gathered_bytes(first, 2 * device_.l2_bytes);
    asked.streams_vectors = reads_tables && lanes_.lanes_cross_rows() && lanes_.long_passes == 1 &&
                            first.tree->slots.size == 0 && lanes_.streams_vectors(first);
    asked.is_loose = lanes_.is_loose;
    asked.has_indices = first.tree->slots.size > 0;
    asked.has_one_reduction = reads_tables && group_.passes.size == 2;
    asked.starts_slowly = reads_tables && first.tree->slots.size > 1 && first.columns() % lanes_.width != 0;
    asked.read_bytes = !lanes_.is_across && !group_.writes_rows() ? lanes_.row_bytes : 0;
    asked.is_mostly_shared = !group_.writes_rows() && lanes_.row_bytes > 0 && lanes_.row_bytes < asked.items;
    team_plan chosen = plan(asked);
    if (chosen.is_cluster && !kernels_.has_clusters()) {
      asked.may_cluster = false;
      chosen = plan(asked);
    }
    // Shares of whole lines may be uneven, and then need more room than the team's average.
    chosen.parks = chosen.parks && parked_.bytes(chosen) <= device_.shared_bytes - (4 << 10);
    return chosen;
  }

  int64_t most_splits_before(int depth) const {
    int64_t most = 1;
    for (int k = 0; k < group_.passes.size; ++k)
      if (group_.passes[k].depth < depth) most = max_of<int64_t>(most, left_[k].splits);
    return most;
  }

  team_plan plan_merge(int depth) const {
    row_work asked = work_of(most_splits_before(depth));
    asked.may_split = false;
    asked.only_merges = true;
    asked.line_items = 0;
    return plan(asked);
  }

  /// Walks the passes of one depth. Every team merges its row's earlier splits again, unless they are so many
  /// that a launch to merge them once costs less.
  void add_walk(const char* purpose, int depth, bool leaves_states) {
    int64_t items = 0;
    for (const grouped_pass& each : group_.passes)
      if (each.depth == depth) items = max_of(items, lanes_.items_along(each));
    if (items <= 1 && depth > 0) return add_round(purpose, plan_merge(depth), depth, leaves_states);
    const team_plan teams = plan(work_of(items));
    if (most_splits_before(depth) > 8 * teams.members)
      add_round("merge the partial results", plan_merge(depth), depth - 1, true);
    add_round(purpose, teams, depth, leaves_states);
  }

  /// A launch of the passes up to `depth`. With `leaves_states`, the deepest do not finish.
  void add_round(const char* purpose, const team_plan& teams, int depth, bool leaves_states) {
    auto* roles = work_.storage.template uninitialised<stage_role>(group_.passes.size);
    auto& round = work_.storage.template make<row_round>(row_round{group_, lanes_, teams, roles, depth + 1});
    int siblings = 0;
    int reductions = 0, twins = 0;
    rewrite_counts rewrites;
    int64_t elements = 0;
    for (int k = 0; k < group_.passes.size; ++k) {
      const grouped_pass& each = group_.passes[k];
      if (!round.runs(each)) continue;
      if (left_[k].data == nullptr) {
        elements = max_of(elements, each.length());
        twins += each.tree->twins + (each.derived_from != nullptr ? 1 : 0);
        rewrites += each.tree->rewrites;
        reductions += each.reduction != nullptr ? 1 : 0;
      }
      if (each.reduction == nullptr) continue;
      roles[k] = {left_[k],
                  {},
                  each.reduction->count,
                  -1,
                  each.stores && !leaves_states,
                  each.derived_from != nullptr};
      const bool leaves_state = leaves_states && each.depth == depth;
      const bool leaves_digest = leaves_state && roles[k].is_derived;
      const int state_bytes = leaves_digest ? lanes_.digest_bytes : each.reduction->state_bytes;
      const int total_bytes =
          lanes_.item_rows() > 1 && !leaves_digest ? each.reduction->column_total_bytes : state_bytes;
      const int exchanged = detail::exchange_bytes(total_bytes * lanes_.item_rows(), lanes_.is_across);
      if (machine::on_device && teams.members > 1)
        round.exchange_bytes = detail::max_of(round.exchange_bytes, ceil_div(exchanged, 128) * 128);
      if (!leaves_state) continue;
      // Siblings run in neighbouring blocks, so the second finds in cache what the first has read.
      roles[k].turn = leaves_digest ? roles[each.derived_from - group_.passes.items].turn : siblings++;
      const auto splits = static_cast<unsigned>(teams.splits);
      const auto rows = static_cast<uint64_t>(group_.rows());
      roles[k].to = left_[k] = {work_.add_scratch(detail::bytes_for<char>(
                                    "scratch", shape{group_.rows(), teams.splits, state_bytes})),
                                lanes_.is_across ? 1 : splits, lanes_.is_across ? rows : 1, splits};
    }
    round.thread_elements = elements / teams.splits * teams.block_parts * lanes_.item_rows() / block_threads;
    round.may_read_ahead = detail::can_read_ahead(device_, forced_);
    round.plans_for_caches = reads_tables && !forced_.uncached && !lanes_.is_in_sheets;
    round.turns = largest(siblings, 1);
    round.shared_bytes = lanes_.is_in_sheets  ? lanes_.sheets.shared_bytes
                         : lanes_.is_in_pairs ? kernels_.facts.pairs.shared_bytes
                                              : round.exchange_bytes;
    if (teams.parks) {
      round.parked_trip_bytes = parked_.trip_bytes();
      round.shared_bytes += static_cast<int>(parked_.bytes(teams));
      twins += parked_.park();
    } else if (reads_tables && lanes_.kernel == row_kernel::across && !forced_.uncached &&
               !round.is_plain()) {
      round.parked_trip_bytes = parked_.park_chunks(round);
      round.shared_bytes += chunk_trips * round.parked_trip_bytes;
    }
    work_.add({.purpose = purpose,
               .method = lanes_.method(),
               .items = elements * group_.rows(),
               .reductions = reductions,
               .twins = twins,
               .rewrites = rewrites,
               .offset_bits = machine::on_device && lanes_.kernel != row_kernel::general ? 32 : 64,
               .splices_target = lanes_.splices_target && !lanes_.is_in_sheets && round.runs(group_.root())},
              [&round, launch = kernels_.launch](const running<Executor>& now) {
                for (int k = 0; k < round.group.passes.size; ++k) {
                  if (!round.runs(round.group.passes[k]) || round.group.passes[k].reduction == nullptr)
                    continue;
                  round.roles[k].from.data = now.real(round.roles[k].from.data);
                  round.roles[k].to.data = now.real(round.roles[k].to.data);
                }
                if constexpr (!machine::on_device)
                  now.machine.expect_elements_per_item(round.thread_elements);
                launch(now.machine, round);
              });
  }

  scheduler<Executor>& work_;
  const reduction_kernels<machine>& kernels_;
  row_group& group_;
  const tuning& forced_;
  device_properties device_;
  const row_lanes& lanes_;
  parked_leaves parked_;
  partial_states* left_;  // by each pass, so far
};

}  // namespace fancy::detail
