// The `flat` strategy: neighbouring threads take neighbouring elements, and each takes a few in layered
// lanes. Its kernel has no vectors and so few branches, which lets all of a tree's loads be in flight
// together.
#pragma once

#include <fancy/kernel/interior.hpp>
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

/// Whether a thread may go on along its lanes' axis for further packs, which then cost no new place. One with
/// indices, or with very many leaves, has no registers to keep its offsets in, and makes trips.
/// The facts come by value: with a reference to a template's, nvcc takes hundreds of megabytes more.
FANCY_HD constexpr bool flat_makes_rounds(tree_facts facts, bool specialised) {
  return facts.slots == 0 && facts.leaves - facts.picks <= 24 && !specialised;
}

template <class Statement, class Mode, int Width>
struct flat_kernel {
  static constexpr int leaves = leaves_of<Statement>;
  static constexpr bool reads_ahead = true;
  static constexpr bool makes_rounds = detail::flat_makes_rounds(Statement::facts, is_specialised);
  static constexpr bool has_interior = detail::has_interior_code(Statement::facts, is_specialised);

  Statement statement;
  walk<uint32_t, leaves> path;
  std::conditional_t<detail::has_interior_code(Statement::facts, false), interior_box, bool> interior = {};

  FANCY_HD void operator()(thread_id id) const {
    const int trips = makes_rounds || has_interior ? 1 : path.trips;
    uint32_t item = id.block * trips * block_threads + id.thread;
    if (overwrites_by_index<Statement> && path.is_in_a_gap(item)) return;
    FANCY_NO_UNROLL
    for (int trip = 0; trip < trips && item < path.items; ++trip, item += block_threads) {
      uint32_t element = overwrites_by_index<Statement> ? path.without_gaps(item) : item;
      const uint32_t lanes = path.layers.spread(element);
      if (lanes == 0) continue;
      if constexpr (has_interior) {
        if (!interior.is_empty() && try_interior(element)) return;
      }
      if constexpr (has_interior && !makes_rounds) {
        FANCY_NO_UNROLL
        for (uint32_t done = 0; done < lanes; done += Width)
          run_rounds(element + done * path.layers.apart.divisor(), lanes - done);
      } else {
        run_rounds(element, lanes);
      }
    }
  }

 private:
  FANCY_HD void run_rounds(uint32_t element, uint32_t left) const {
    layered_cursor<flat_mode<Mode>, Width, leaves> cursor{path.run, path.faults, 0, {}, {}, 0};
    const uint32_t column = path.strip_items.split_off(element);
    uint32_t row[] = {element};
    path.place(row, {column}, &cursor.first);
    FANCY_NO_UNROLL
    for (;; left -= Width) {
      const uint32_t lanes = detail::min_of<uint32_t>(left, Width);
      cursor.active = (lane_mask{1} << lanes) - 1;
      cursor.last_layer = lanes - 1;
      FANCY_FOR(lane, Width) { cursor.layer[lane] = static_cast<uint32_t>(lane) < lanes ? lane : 0; };
      statement.run(cursor);
      if (!makes_rounds || left <= Width) break;
      path.advance(cursor.first, Width, path.run.step);
    }
  }

  /// A warp goes one way, since it would otherwise take the time of both.
  FANCY_HD bool try_interior(uint32_t element) const {
    const uint32_t column = path.strip_items.split_off(element);
    if (detail::anyone_in_warp(!interior.contains(path, element, column))) return false;
    layered_cursor<interior_mode<flat_mode<Mode>>, Width, leaves> cursor{
        path.run, path.faults, all_lanes<Width>, {}, {}, Width - 1};
    FANCY_FOR(lane, Width) { cursor.layer[lane] = lane; };
    uint32_t row[] = {element};
    path.place(row, {column}, &cursor.first);
    if (interior.has_corrections) detail::correct_once<Mode>(statement, path, cursor.first);
    FANCY_NO_UNROLL
    for (uint32_t left = path.layers.depth;; left -= Width) {
      statement.run(cursor);
      if (left == Width) return true;
      path.advance(cursor.first, Width, path.run.step);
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
    const bool may_choose = element_count(tree.extents) < most_items / width;
    const bool goes_down_planes = may_choose && is_stencil_of_planes(tree, asked);
    const auto suits = [&](int d) {
      if (may_choose && keeps_to_a_row(tree)) return d == inner_axis;
      if (goes_down_planes) return d == inner_axis - 1;
      return d == outermost || layer_elements(tree, d) * tree.extents[d] >= int64_t{warp_threads} * width;
    };
    const int axis =
        element_count(tree.extents) < fewest_for_a_choice ? outermost : best_lane_axis(tree, width, suits);
    const bool may_have_interior = has_interior_code(asked.facts.all, asked.has_specialised_body());
    const bool makes_rounds =
        may_have_interior || flat_makes_rounds(asked.facts.all, asked.has_specialised_body());
    chosen.rounds = makes_rounds ? rounds_for(tree, asked, axis, width) : 1;
    const int64_t apart = layers_for_a_block(tree, axis, width * chosen.rounds);
    plan_layers(tree, axis, steps_have_signs(tree, axis, apart) ? apart : tree.extents[axis], width, chosen);
    if (axis < inner_axis) keep_rows_in_warps(tree, asked, chosen);
    plan_trips(tree, asked,
               streams_its_index(tree, asked) ? 1
               : asked.facts.has_one_target   ? 4
                                              : 2,
               512 / width, chosen);
    if (makes_rounds) chosen.trips = 1;
    chosen.has_interior = may_have_interior && (asked.must || interior(tree, chosen).is_worthwhile());
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    using narrow = narrow_mode<Machine::on_device, false>;
    using body =
        flat_kernel<Statement, std::conditional_t<Facts.flat_reaches_far(), far_reaching<narrow>, narrow>,
                    width_for(Facts)>;
    body kernel{statement, detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults)};
    if constexpr (body::has_interior) {
      if (chosen.has_interior) kernel.interior = interior(tree, chosen).box(chosen.rank);
    }
    machine.run(detail::grid_of(tree, chosen), kernel);
  }

  /// Four narrow elements of a small tree would keep too few bytes in flight.
  static constexpr int width_for(const statement_facts& facts) {
    return facts.is_tuned() && !facts.accumulates && facts.all.widest <= 2 && facts.all.leaves <= 4 ? 8 : 4;
  }

 private:
  /// Lanes that go down a plane's rows then find their neighbours in L1.
  static bool is_stencil_of_planes(const census& tree, const planning& asked) {
    return tree.first_axis < inner_axis - 1 && tree.extents[inner_axis] >= block_threads / 2 &&
           tree.extents[inner_axis - 1] >= 64 && asked.weighs_instructions(tree) &&
           reads_neighbouring_rows(tree);
  }

  /// Whether each element, or each row from a large table, has a lone index of its own in memory. Trips then
  /// find nothing in L1, and only spread a block over more rows.
  static bool streams_its_index(const census& tree, const planning& asked) {
    if (asked.facts.accumulates || tree.slots.size != 1 || tree.slots[0].index.count != 1) return false;
    if (tree.reads_indices_along(inner_axis)) return is_one_to_one(tree, tree.slots[0].index.first);
    if (tree.slots[0].body.count == 0 || !tree.reads_indices_along(inner_axis - 1)) return false;
    constexpr int64_t l1_bytes = 256 << 10;
    const reach table = byte_reach_of(tree, tree.slots[0].body.first);
    return table.highest - table.lowest > l1_bytes;
  }

  /// Rounds spread a block's bytes further, which slows a tree that only waits for memory by up to a tenth.
  static int rounds_for(const census& tree, const planning& asked, int axis, int width) {
    const tree_facts& all = asked.facts.all;
    const bool has_interior = has_interior_code(all, false), are_narrow = asked.facts.element_bytes <= 2;
    const bool corrects_once = has_interior && interior(tree, axis, 0).has_corrections();
    const int axes = max_rank - tree.first_axis, border_cost = 10 * tree.rewrites.borders;
    const int unplaced = all.picks + (axes <= 2 && has_interior ? all.borders : 0);
    const int cost = (tree.leaves.size - unplaced) * axes + all.work + (are_narrow ? border_cost : 0);
    const bool is_very_costly =
        has_interior && cost + (corrects_once && !are_narrow ? border_cost : 0) >= 160;
    const bool is_repeated = tree.leaves.size == 2 && tree.leaves[1].map.step[inner_axis] == 0;
    const int wanted = is_very_costly                                ? 8
                       : cost >= 44 || (corrects_once && are_narrow) ? 4
                       : cost >= 14 || (are_narrow && is_repeated)   ? 2
                                                                     : 1;
    const int64_t elements = element_count(tree.extents);
    const int64_t affordable =
        elements / (int64_t{32} * width * block_threads * asked.device.multiprocessors);
    const int64_t paying = min_of<int64_t>(affordable + 1, wanted);
    const int rounds = asked.forced.trips > 0 ? asked.forced.trips : static_cast<int>(paying);
    // An inner axis is filled up to whole items, and 32 bits must still count them.
    return axis > tree.first_axis && elements >= most_items / (width * rounds) ? 1 : rounds;
  }
};

#endif

}  // namespace fancy::detail
