// The `stacked` strategy: a thread takes one pack of several rows, and merges the updates that meet there.
// Atomics on one cache line run one after another, and rows this wide have no neighbours in their warp.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <fancy/plan/gpu.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

/// An item is a pack of `path.trips` rows.
template <class Statement, bool OnDevice, int Width>
struct stacked_kernel {
  using mode = narrow_mode<OnDevice, true, -1, true>;
  using element = typename Statement::target_type::value_type;
  using target_cursor = run_cursor<mode, Width, 1>;

  Statement statement;
  walk<uint32_t, leaves_of<Statement>> path;
  element* target;
  run_layout<uint32_t, 1> target_layout;
  uint32_t rows;

  /// An update waits for as long as those of the next rows have its place.
  FANCY_HD void operator()(thread_id id) const {
    uint32_t stack = id.block * block_threads + id.thread;
    if (stack >= path.items) return;
    const uint32_t pack = path.strip_items.split_off(stack) + id.strip * path.strip_items.divisor();
    const uint32_t end = detail::min_of((stack + 1) * path.trips, rows);
    target_cursor waiting{target_layout, path.faults, 0, {}};
    auto total =
        detail::generate<Width>([](int) { return zero<typename Statement::value_node::value_type>(); });
    FANCY_NO_UNROLL
    for (uint32_t row = stack * path.trips; row < end; ++row) {
      const auto cursor = path.template spaced_pack_at<mode, Width>(row, pack);
      const auto values = statement.load(cursor);
      statement.target.template locate<0>(cursor, [&](const auto& where) {
        if (where.offset[0] == waiting.first[0] && where.active == waiting.active) {
          total = detail::generate<Width>([&](int lane) {
            return detail::combine<OnDevice>(statement.writer.op, total[lane], values[lane]);
          });
          return;
        }
        write(waiting, total);
        waiting.first[0] = where.offset[0];
        waiting.active = where.active;
        total = values;
      });
    }
    write(waiting, total);
  }

  template <class Values>
  FANCY_HD void write(const target_cursor& at, const Values& values) const {
    // A merger that is known to be idle compiles to nothing.
    auto writer = statement.writer;
    writer.merger = {};
    if (at.active != 0) writer(detail::places_at<0>(target, at), values);
  }
};

#if !defined(__CUDACC_RTC__)

struct stacked_strategy {
  static constexpr std::string_view name = "stacked";

  /// Elements that share a word are a quarter slower in stacks, unless their targets are hot.
  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.has_kernels_of(kernel_set::tuned) && facts.merges_updates && facts.packs_elements() &&
           facts.target.slots > 0 && facts.element_bytes >= 4;
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    if (!asked.is_narrow || tree.any_index_varies_along(inner_axis) || !(asked.must || pays(tree)))
      return false;
    const int width = asked.facts.row_width();
    plan packs = chosen;
    if (packs_pay(tree, asked, width)) {
      plan_packs(tree, asked, {.width = width}, packs);
      if (!asked.must && packs.merge_period > 0) return false;
    } else {
      // Atomics cost by the request and the sector, so a row has whole warps. Gathered values keep a thread
      // waiting, and a short row of them cannot spare so many.
      const bool shares_warps = tree.extents[inner_axis] < warp_threads && tree.slots.size > 1;
      plan_spaced_packs(tree, width, width, packs, shares_warps ? warp_threads / 2 : warp_threads);
    }
    chosen = packs;
    chosen.patches = false;
    // Stacks are as high as still fills the device.
    const int64_t height = chosen.items * chosen.strips / (int64_t{4096} * asked.device.multiprocessors);
    chosen.trips =
        asked.forced.trips > 0 ? asked.forced.trips : largest(min_of<int64_t>(height, highest_stack), 2);
    chosen.items = chosen.strip_items * ceil_div(row_count(tree), chosen.trips);
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    const auto path = detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults);
    machine.run(grid_size(ceil_div(chosen.items, block_threads), chosen.strips),
                stacked_kernel<Statement, Machine::on_device, Facts.row_width()>{
                    statement,
                    path,
                    detail::data_of(statement.target),
                    {{path.run.step[0]}, {path.run.is_vector[0]}},
                    static_cast<uint32_t>(detail::row_count(tree))});
  }

 private:
  static constexpr int highest_stack = 8;

  /// Whether neighbouring rows may name one row of the target, and are too wide for a warp to merge them.
  static bool pays(const census& tree) {
    const strides<max_rank>& step = tree.leaves[0].map.step;
    return tree.extents[inner_axis] > longest_merge_period && tree.extents[inner_axis - 1] >= highest_stack &&
           step[inner_axis] != 0 && step[inner_axis - 1] == 0;
  }
};

#endif

}  // namespace fancy::detail
