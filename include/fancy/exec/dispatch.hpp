// Which GPU kernels a statement's type has, and launching the one that its plan names.
#pragma once

#include <fancy/exec/bins_kernel.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/exec/kernels.hpp>
#include <fancy/exec/stacked_kernel.hpp>
#include <fancy/exec/staged_kernel.hpp>
#include <fancy/exec/tile_kernel.hpp>
#include <fancy/plan/gpu.hpp>

namespace fancy::detail {

template <class Statement, breadth Breadth>
constexpr statement_traits traits_of() {
  using writer = typename Statement::writer_type;
  using target = typename Statement::target_type;
  using element = typename target::value_type;
  constexpr tree_facts facts = Statement::facts;
  constexpr tree_facts of_value = Statement::value_node::facts;
  constexpr int width = lanes_in(vector_bytes, facts.widest);
  statement_traits traits{.row_width = facts.slots == 0 ? width : 0, .accumulates = writer::accumulates};
  if (Breadth == breadth::general) return traits;

  traits.row_width = width;
  // Each lane of `lanes` holds an index too; more than two vectors of them cost too many registers, unless
  // the pack would otherwise fall below 8 bytes and keep too few in flight.
  traits.lane_width = lesser(width, largest(lanes_in(2 * vector_bytes, facts.widest_index), width / 2));
  traits.narrow_kernels = true;
  constexpr bool plain_elements = width > 1 && has_one_place<target> && is_power_of_two(sizeof(element));
  bool binnable = std::is_same_v<writer, overwrite>;
  if constexpr (writer::accumulates) {
    constexpr bool merges =
        can_merge_updates<typename writer::operation, element, typename Statement::value_node::value_type>;
    traits.vector_atomics = merges && has_vector_atomic<element, typename writer::operation, width>;
    binnable = merges && !complex_number<element>;
  } else if (std::is_same_v<writer, overwrite> && plain_elements && target::facts.slots == 0) {
    traits.has_tile = of_value.widest > 0;
    traits.has_half_rows = is_plain_gather<typename Statement::value_node> && facts.slots > 0 && width >= 8;
    if (of_value.gathered_leaf >= 0 && is_power_of_two(of_value.gathered_bytes) && traits.lane_width > 1)
      traits.staged_leaf = Statement::value_leaf + of_value.gathered_leaf;
  }
  if (binnable && plain_elements && target::facts.slots > 0) traits.bin_bytes = bin_bytes<Statement>;
  // Elements that share a word are a quarter slower in stacks, unless their targets are hot.
  traits.has_stacks = traits.accumulates && traits.bin_bytes > 0 && sizeof(element) >= 4;
  return traits;
}

template <class Kernel, class Machine, class Statement>
FANCY_COLD void run_shared_kernel(Machine& machine, surveyed<Statement>& tree, const plan& chosen) {
  const Kernel body(tree, chosen, Statement::facts.slots > 0 ? machine.faults() : fault_sink{});
  machine.run(grid_size(body.blocks()), body, body.shared_bytes());
}

template <class Kernel, class Machine, class Statement>
void run_kernel(Machine& machine, const surveyed<Statement>& tree, const plan& chosen) {
  const int64_t block_items = int64_t{block_threads} * Kernel::items_per_thread * chosen.trips;
  const fault_sink faults = Statement::facts.slots > 0 ? machine.faults() : fault_sink{};
  const int64_t blocks = ceil_div(chosen.items, block_items);
  machine.run(chosen.patches ? grid_size(chosen.strips, blocks) : grid_size(blocks, chosen.strips),
              Kernel{tree.node, {tree, chosen, faults}});
}

template <class Offset, breadth Breadth, class Machine, class Statement>
void run_strategy(Machine& machine, surveyed<Statement>& tree, const plan& chosen) {
  constexpr statement_traits traits = traits_of<Statement, Breadth>();
  using general = walk_mode<Offset, Machine::on_device, true, false>;
  using uniform = walk_mode<Offset, Machine::on_device, true, true, -1, traits.accumulates>;
  if constexpr (traits.row_width > 0) {
    if (chosen.strategy == strategy::rows && chosen.width == traits.row_width)
      detail::run_kernel<pack_kernel<Statement, uniform, traits.row_width>>(machine, tree, chosen);
  }
  constexpr bool narrow = sizeof(Offset) == 4;
  if constexpr (narrow && traits.has_half_rows) {
    if (chosen.strategy == strategy::rows && chosen.width < traits.row_width)
      detail::run_kernel<pack_kernel<Statement, uniform, traits.row_width / 2>>(machine, tree, chosen);
  }
  if constexpr (narrow && traits.has_tile) {
    if (chosen.strategy == strategy::tile)
      detail::run_shared_kernel<tile_kernel<Statement, Machine::on_device, traits.row_width>>(machine, tree,
                                                                                              chosen);
  }
  if constexpr (narrow && traits.staged_leaf >= 0) {
    if (chosen.strategy == strategy::staged)
      detail::run_shared_kernel<
          staged_kernel<Statement, Machine::on_device, traits.lane_width, traits.staged_leaf>>(machine, tree,
                                                                                               chosen);
  }
  if constexpr (narrow && traits.bin_bytes > 0) {
    if (chosen.strategy == strategy::bins)
      detail::run_shared_kernel<bins_kernel<Statement, Machine::on_device, traits.lane_width>>(machine, tree,
                                                                                               chosen);
  }
  if constexpr (narrow && traits.has_stacks) {
    if (chosen.strategy == strategy::stacked)
      machine.run(
          grid_size(ceil_div(chosen.items, block_threads)),
          stacked_kernel<Statement, Machine::on_device>{
              tree.node, {tree, chosen, machine.faults()}, static_cast<uint32_t>(detail::row_count(tree))});
  }
  if constexpr (narrow && traits.lane_width > 1 && Statement::facts.slots > 0) {
    if (chosen.strategy == strategy::lanes)
      detail::run_kernel<pack_kernel<Statement, general, traits.lane_width>>(machine, tree, chosen);
  }
  if constexpr (traits.narrow_kernels || traits.row_width == 0) {
    if (chosen.strategy == strategy::flat)
      detail::run_kernel<flat_kernel<Statement, general>>(machine, tree, chosen);
  }
}

inline target_bounds bounds_of(const census& tree) {
  if (!tree.leaves[0].is_aligned_to_size())
    throw_shape_error("reduce_at",
                      "an atomic update needs the target's elements to be aligned to their size, ",
                      tree.leaves[0].element_bytes, " bytes");
  const reach bytes = byte_reach_of(tree, 0);
  int64_t covered = tree.leaves[0].element_bytes;
  const bool distinct = moves_are_distinct(tree, 0);
  if (distinct) tree.for_each_move(0, [&](int64_t /*step*/, int64_t extent) { covered *= extent; });
  return {static_cast<std::uintptr_t>(bytes.lowest), static_cast<std::uintptr_t>(bytes.highest) + 1,
          covered == bytes.highest - bytes.lowest + 1};
}

/// Plans a statement for a GPU and hands its kernel body to `machine`, which has `on_device`, `properties()`,
/// `faults()` and `run(grid, body[, shared_bytes])`.
template <breadth Breadth, class Statement, class Machine>
void launch_on(Machine& machine, const settings& options, const char* purpose, surveyed<Statement>& tree) {
  [[maybe_unused]] const target_bounds bounds =
      Statement::writer_type::accumulates ? detail::bounds_of(tree) : target_bounds{};
  const plan chosen =
      detail::plan_for_gpu(tree, traits_of<Statement, Breadth>(), machine.properties(), options.forced);
  if (options.dry_run() != nullptr) return options.dry_run()->launch(purpose, tree, chosen);
  tree.rebase();
  if constexpr (Statement::writer_type::accumulates) {
    tree.node.writer.bounds = bounds;
    tree.node.writer.merger = warp_merger(chosen.merge_period);
  }
  if constexpr (Breadth == breadth::tuned) {
    if (!chosen.wide_offsets) return detail::run_strategy<uint32_t, Breadth>(machine, tree, chosen);
  }
  detail::run_strategy<uint64_t, Breadth>(machine, tree, chosen);
}

}  // namespace fancy::detail
