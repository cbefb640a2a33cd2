// A statement as a step on a GPU.
#pragma once

#include <fancy/exec/scheduler.hpp>
#include <fancy/plan/pieces.hpp>
#include <fancy/plan/repeated_rows.hpp>
#include <fancy/strategy/list.hpp>

namespace fancy::detail {

FANCY_OUT_OF_LINE inline target_bounds bounds_of(const census& tree) {
  int targets = 0;
  for (const leaf_info& leaf : tree.leaves) {
    if (leaf.use != role::written) continue;
    ++targets;
    if (!leaf.is_aligned_to_size())
      throw_shape_error("reduce_at",
                        "an atomic update needs the target's elements to be aligned to their size, ",
                        leaf.element_bytes, " bytes");
  }
  if (targets > 1) return {};
  const reach bytes = byte_reach_of(tree, 0);
  int64_t covered = tree.leaves[0].element_bytes;
  const bool distinct = moves_are_distinct(tree, 0);
  if (distinct) tree.for_each_move(0, [&](int64_t /*step*/, int64_t extent) { covered *= extent; });
  return {static_cast<std::uintptr_t>(bytes.lowest), static_cast<std::uintptr_t>(bytes.highest) + 1,
          covered == bytes.highest - bytes.lowest + 1};
}

template <class Executor>
using strategy_table = gpu_strategies::table<machine_of<Executor>>;

/// Each piece is planned when its turn comes, since there may be very many.
template <class Executor>
FANCY_COLD void add_gpu_pieces(scheduler<Executor>& work, const char* purpose, const census& tree,
                               const strategy_table<Executor>& table, const plan& begun) {
  const tuning& forced = work.exec.settings.forced;
  pieces parts(tree, forced.wide_offsets);
  if (begun.rank == max_rank && tree.slots.size > 0) parts.spare_an_axis();
  census& piece = work.storage.template make<census>(detail::copy_of(tree, work.storage));
  plan& chosen = work.storage.template make<plan>();
  const auto plan_piece = [=, &tree, &table, &forced, &piece, &chosen,
                           device = machine_of<Executor>::properties()](int64_t number) {
    parts.cut(tree, number, piece);
    chosen = begun;
    chosen.rank = detail::simplify_axes(piece, false);
    const bool is_narrow = detail::measure_reach(piece) && !forced.wide_offsets;
    return detail::choose_strategy(
        table, piece, {table.facts, device, forced, is_narrow, false, compiles_late<machine_of<Executor>>},
        chosen);
  };
  work.add({.purpose = purpose,
            .method = plan_piece(0).name,
            .tree = &piece,
            .chosen = &chosen,
            .pieces = parts.count()},
           [=, &piece, &chosen](const running<Executor>& now) {
             for (int64_t number = 0; number < parts.count(); ++number) {
               const auto launch = plan_piece(number).launch;
               piece.rebase();
               launch(now.machine, piece, chosen);
             }
           });
}

template <class Executor>
FANCY_OUT_OF_LINE void add_gpu_step(scheduler<Executor>& work, const char* purpose, census& tree,
                                    const strategy_table<Executor>& table) {
  const tuning& forced = work.exec.settings.forced;
  plan& chosen = work.storage.template make<plan>();
  if (table.facts.accumulates) chosen.bounds = detail::bounds_of(tree);
  chosen.rank = detail::simplify_axes(tree, false);
  chosen.wide_offsets = !detail::measure_reach(tree) || forced.wide_offsets ||
                        detail::element_count(tree.extents) >= most_items;
  if (chosen.wide_offsets) return detail::add_gpu_pieces(work, purpose, tree, table, chosen);
  const device_properties device = machine_of<Executor>::properties();
  // A kernel that is compiled for its tables would then depend on the outermost extent.
  if (table.facts.fills_plain_target() && !forced.uncached && !compiles_late<machine_of<Executor>>)
    detail::bring_repeats_together(tree, device);
  const auto& taken = detail::choose_strategy(
      table, tree, {table.facts, device, forced, true, true, compiles_late<machine_of<Executor>>}, chosen);
  work.add(
      {.purpose = purpose, .method = taken.name, .tree = &tree, .chosen = &chosen},
      [&taken, &tree, &chosen](const running<Executor>& now) { taken.launch(now.machine, tree, chosen); });
}

}  // namespace fancy::detail
