// The `flat` strategy: single elements, several a thread, with neighbouring threads on neighbouring elements.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <fancy/plan/gpu.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

inline constexpr int flat_width = 4;

template <class Statement, class Mode>
struct flat_kernel {
  using offset = typename Mode::offset;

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

#if !defined(__CUDACC_RTC__)

struct flat_strategy {
  static constexpr std::string_view name = "flat";

  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.is_tuned() || facts.all.slots > 0;
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    if (!asked.is_narrow && asked.facts.is_tuned()) return false;
    chosen.width = flat_width;
    chosen.strip_items = tree.extents[inner_axis];
    chosen.items = element_count(tree.extents);
    plan_trips(tree, asked, 4, 512, chosen);
    return true;
  }

  /// A wide distance for each lane is slow, so only the kernel that stands alone has them.
  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    using narrow = narrow_mode<Machine::on_device, false>;
    using body = flat_kernel<Statement, std::conditional_t<Facts.is_tuned(), narrow, far_reaching<narrow>>>;
    machine.run(detail::grid_of(chosen, flat_width),
                body{statement, detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults)});
  }
};

#endif

}  // namespace fancy::detail
