// The `lanes` strategy: a pack a thread, with an index for each lane.
#pragma once

#include <fancy/kernel/pack_kernel.hpp>

#if !defined(__CUDACC_RTC__)

#include <fancy/plan/gpu.hpp>
#include <fancy/plan/walks.hpp>

namespace fancy::detail {

struct lanes_strategy {
  static constexpr std::string_view name = "lanes";
  static constexpr bool reads_ahead = true;

  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.has_kernels_of(kernel_set::one_axis) && facts.lane_width() > 1 && facts.all.slots > 0;
  }

  /// Its packs may be narrower than those of `rows`, and so also fit rows that those do not.
  static bool accept(census& tree, const planning& asked, plan& chosen) {
    const int width = asked.facts.lane_width();
    // `flat` checks all the indices of a gather at once, which repays its single loads where they are many.
    const bool has_many_indices = tree.slots.size >= 4 && asked.weighs_instructions(tree);
    if (!asked.is_narrow || !(asked.must || (!has_many_indices && packs_pay(tree, asked, width))))
      return false;
    plan_packs(tree, asked, {.width = width, .shares_indices = false}, chosen);
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    using body = pack_kernel<Statement, narrow_mode<Machine::on_device, false>, Facts.lane_width()>;
    machine.run(detail::grid_of(tree, chosen),
                body{statement, detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults)});
  }
};

}  // namespace fancy::detail

#endif
