// The `flat` strategy: neighbouring threads take neighbouring elements, and each takes a few in layered
// lanes. Its kernel has no vectors and so few branches, which lets all of a tree's loads be in flight
// together.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <fancy/plan/gpu.hpp>
#include <fancy/plan/layers.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

template <class Mode>
struct flat_mode : Mode {
  static constexpr bool masks_often = true;
};

template <class Statement, class Mode, int Width>
struct flat_kernel {
  static constexpr int leaves = leaves_of<Statement>;
  static constexpr bool reads_ahead = true;

  Statement statement;
  walk<uint32_t, leaves> path;

  FANCY_HD void operator()(thread_id id) const {
    uint32_t item = id.block * path.trips * block_threads + id.thread;
    FANCY_NO_UNROLL
    for (int trip = 0; trip < path.trips && item < path.items; ++trip, item += block_threads) {
      uint32_t row[] = {item};
      const uint32_t lanes = path.layers.template spread<Width>(row[0]);
      if (lanes == 0) continue;
      layered_cursor<flat_mode<Mode>, Width, leaves> cursor{
          path.run, path.faults, (lane_mask{1} << lanes) - 1, {}, {}};
      const uint32_t column = path.strip_items.split_off(row[0]);
      path.place(row, {column}, &cursor.first);
      FANCY_FOR(lane, Width) { cursor.layer[lane] = static_cast<uint32_t>(lane) < lanes ? lane : 0; };
      statement.run(cursor);
    }
  }
};

#if !defined(__CUDACC_RTC__)

struct flat_strategy {
  static constexpr std::string_view name = "flat";
  static constexpr bool reads_ahead = true;

  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.is_tuned() || facts.all.slots > 0;
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    constexpr int64_t fewest_for_a_choice = 1 << 12;  // with fewer elements, idle lanes cost no time
    if (!asked.is_narrow && !asked.facts.flat_reaches_far()) return false;
    const int width = width_for(asked.facts), outermost = min_of(tree.first_axis, inner_axis);
    const auto suits = [&](int d) {
      if (keeps_to_a_row(tree) && element_count(tree.extents) < most_items / width) return d == inner_axis;
      return d == outermost || layer_elements(tree, d) * tree.extents[d] >= int64_t{warp_threads} * width;
    };
    const int axis =
        element_count(tree.extents) < fewest_for_a_choice ? outermost : best_lane_axis(tree, width, suits);
    const int64_t apart = layers_for_a_block(tree, axis, width);
    plan_layers(tree, axis, steps_have_signs(tree, axis, apart) ? apart : tree.extents[axis], width, chosen);
    plan_trips(tree, asked, 4, 512 / width, chosen);
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    using narrow = narrow_mode<Machine::on_device, false>;
    using body =
        flat_kernel<Statement, std::conditional_t<Facts.flat_reaches_far(), far_reaching<narrow>, narrow>,
                    width_for(Facts)>;
    machine.run(detail::grid_of(tree, chosen),
                body{statement, detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults)});
  }

 private:
  /// Four narrow elements of a small tree would keep too few bytes in flight.
  static constexpr int width_for(const statement_facts& facts) {
    return facts.is_tuned() && !facts.accumulates && facts.all.widest <= 2 && facts.all.leaves <= 4 ? 8 : 4;
  }
};

#endif

}  // namespace fancy::detail
