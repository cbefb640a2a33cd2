// The GPU's kernel bodies and the choice among them. They are plain functors, so tests also run them on a
// CPU.
#pragma once

#include <fancy/exec/executor.hpp>
#include <fancy/exec/walk.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// The `rows` and `lanes` strategies.
template <class Statement, class Mode, int Width>
struct pack_kernel {
  using offset = typename Mode::offset;
  static constexpr int items_per_thread = 1;

  Statement statement;
  walk<offset, leaves_of<Statement>> path;

  FANCY_HD void operator()(thread_id id) const {
    offset item = offset{id.block} * path.trips * block_threads + id.thread;
    FANCY_NO_UNROLL
    for (int trip = 0; trip < path.trips && item < path.items; ++trip, item += block_threads) {
      offset row = item;
      const offset pack = path.strip_items.split_off(row) + id.strip * path.strip_items.divisor();
      statement.run(path.template pack_at<Mode, Width>(row, pack));
    }
  }
};

/// The `flat` strategy.
template <class Statement, class Mode>
struct flat_kernel {
  using offset = typename Mode::offset;
  static constexpr int items_per_thread = flat_width;

  Statement statement;
  walk<offset, leaves_of<Statement>> path;

  FANCY_HD void operator()(thread_id id) const {
    constexpr int trip_items = flat_width * block_threads;
    offset item = offset{id.block} * path.trips * trip_items + id.thread;
    FANCY_NO_UNROLL
    for (int trip = 0; trip < path.trips && item < path.items; ++trip, item += trip_items)
      statement.run(path.template elements_at<Mode, flat_width>(item, block_threads));
  }
};

template <class Statement, breadth Breadth>
constexpr statement_traits traits_of() {
  constexpr tree_facts facts = Statement::facts;
  constexpr bool tuned = Breadth == breadth::tuned;
  constexpr int width = lanes_in(vector_bytes, facts.widest);
  // Each lane of `lanes` holds an index too; more than two vectors of them cost too many registers.
  constexpr int lane_width = lesser(width, lanes_in(2 * vector_bytes, facts.widest_index));
  using writer = typename Statement::writer_type;
  bool vector_atomics = false;
  if constexpr (writer::accumulates) {
    using element = typename Statement::target_type::value_type;
    vector_atomics = has_vector_atomic<element, typename writer::operation> &&
                     std::is_same_v<element, typename Statement::value_node::value_type>;
  }
  return {.row_width = tuned || facts.slots == 0 ? width : 0,
          .lane_width = tuned && facts.slots > 0 && lane_width > 1 ? lane_width : 0,
          .narrow_kernels = tuned,
          .accumulates = writer::accumulates,
          .vector_atomics = vector_atomics};
}

template <class Kernel, class Machine, class Statement>
void run_kernel(Machine& machine, const surveyed<Statement>& tree, const plan& chosen) {
  const int64_t block_items = int64_t{block_threads} * Kernel::items_per_thread * chosen.trips;
  const fault_sink faults = Statement::facts.slots > 0 ? machine.faults() : fault_sink{};
  machine.run(grid_size{static_cast<unsigned>(ceil_div(chosen.items, block_items)),
                        static_cast<unsigned>(chosen.strips)},
              Kernel{tree.node, {tree, chosen, faults}});
}

template <class Offset, breadth Breadth, class Machine, class Statement>
void run_strategy(Machine& machine, const surveyed<Statement>& tree, const plan& chosen) {
  constexpr statement_traits traits = traits_of<Statement, Breadth>();
  using general = walk_mode<Offset, Machine::on_device, true, false>;
  using uniform = walk_mode<Offset, Machine::on_device, true, true>;
  if constexpr (traits.row_width > 0) {
    if (chosen.strategy == strategy::rows)
      run_kernel<pack_kernel<Statement, uniform, traits.row_width>>(machine, tree, chosen);
  }
  if constexpr (traits.lane_width > 0 && sizeof(Offset) == 4) {
    if (chosen.strategy == strategy::lanes)
      run_kernel<pack_kernel<Statement, general, traits.lane_width>>(machine, tree, chosen);
  }
  if constexpr (traits.narrow_kernels || traits.row_width == 0) {
    if (chosen.strategy == strategy::flat) run_kernel<flat_kernel<Statement, general>>(machine, tree, chosen);
  }
}

/// Plans a statement for a GPU and hands its kernel body to `machine`, which has `on_device`, `properties()`,
/// `faults()` and `run(grid, body)`.
template <breadth Breadth, class Statement, class Machine>
void launch_on(Machine& machine, const settings& options, const char* purpose, surveyed<Statement>& tree) {
  const plan chosen =
      plan_for_gpu(tree, traits_of<Statement, Breadth>(), machine.properties(), options.forced);
  if (options.dry_run != nullptr) return options.dry_run->launch(purpose, tree, chosen);
  tree.rebase();
  if constexpr (Statement::writer_type::accumulates)
    tree.node.writer.end =
        data_of(tree.node.target) + (reach_of(tree, 0).highest - tree.leaves[0].lowest + 1);
  if constexpr (Breadth == breadth::tuned) {
    if (!chosen.wide_offsets) return run_strategy<uint32_t, Breadth>(machine, tree, chosen);
  }
  run_strategy<uint64_t, Breadth>(machine, tree, chosen);
}

}  // namespace fancy::detail
