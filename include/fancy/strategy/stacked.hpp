// The `stacked` strategy: a thread takes one column of several rows, and merges the updates that meet there.
// Atomics on one cache line run one after another, and rows this wide have no neighbours in their warp.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <fancy/plan/gpu.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

inline constexpr int stack_height = 8;

template <class Statement, bool OnDevice>
struct stacked_kernel {
  Statement statement;
  walk<uint32_t, leaves_of<Statement>> path;
  uint32_t rows;

  FANCY_HD void operator()(thread_id id) const {
    const uint32_t item = id.block * block_threads + id.thread;
    if (item >= path.items) return;
    const auto cursor = path.template stack_at<narrow_mode<OnDevice, false>, stack_height>(item, rows);
    auto values = statement.load(cursor);
    // A merger that is known to be idle compiles to nothing.
    auto writer = statement.writer;
    writer.merger = {};
    statement.target.template locate<0>(cursor, [&]<class Places>(const Places& where) {
      auto firsts = where.cursor;
      merge_lanes(firsts, values);
      writer(Places{where.data, firsts}, values);
    });
  }

  /// Merges each value into an earlier lane that has the same place, and switches its own lane off.
  template <class Cursor, class Values>
  FANCY_HD void merge_lanes(Cursor& target, Values& values) const {
    uint32_t place[stack_height];
    // No offset has all its bits set.
    FANCY_UNROLL
    for (int lane = 0; lane < stack_height; ++lane)
      place[lane] = detail::has_lane(target.active, lane) ? target.template at<0>(lane) : UINT32_MAX;
    FANCY_UNROLL
    for (int late = stack_height - 1; late > 0; --late) {
      bool stays = place[late] != UINT32_MAX;
      FANCY_UNROLL
      for (int early = late - 1; early >= 0; --early) {
        if (!stays || place[early] != place[late]) continue;
        values[early] = detail::combine<OnDevice>(statement.writer.op, values[early], values[late]);
        stays = false;
      }
      if (!stays) target.active &= ~(lane_mask{1} << late);
    }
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
    if (!asked.is_narrow || !(asked.must || pays(tree))) return false;
    chosen.width = stack_height;
    chosen.strip_items = tree.extents[inner_axis];
    chosen.items = chosen.strip_items * ceil_div(row_count(tree), stack_height);
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    machine.run(detail::grid_of(chosen),
                stacked_kernel<Statement, Machine::on_device>{
                    statement, detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults),
                    static_cast<uint32_t>(detail::row_count(tree))});
  }

 private:
  /// Whether neighbouring rows may name one row of the target, and are too wide for a warp to merge them.
  static bool pays(const census& tree) {
    const strides<max_rank>& step = tree.leaves[0].map.step;
    return tree.extents[inner_axis] > longest_merge_period && tree.extents[inner_axis - 1] >= stack_height &&
           step[inner_axis] != 0 && step[inner_axis - 1] == 0 && !tree.is_indexed_along(0, inner_axis);
  }
};

#endif

}  // namespace fancy::detail
