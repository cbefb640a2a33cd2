// The GPU's strategies, and the choice among them. A strategy has:
//   name
//   reads_ahead                    if it launches `grid_of` its plan
//   has_kernel(facts)              whether statements of a type get its kernel
//   accept(tree, asked, chosen)    plans a statement, or declines it
//   launch<Facts>(machine, statement, tree, chosen, faults)    which leaves the tree as it was
//   kernel_of                      in place of that, another strategy, whose `launch` it uses
#pragma once

#include <fancy/strategy/bins.hpp>
#include <fancy/strategy/flat.hpp>
#include <fancy/strategy/lanes.hpp>
#include <fancy/strategy/rows.hpp>
#include <fancy/strategy/spaced.hpp>
#include <fancy/strategy/spans.hpp>
#include <fancy/strategy/stacked.hpp>
#include <fancy/strategy/staged.hpp>
#include <fancy/strategy/tile.hpp>
#include <fancy/strategy/turned.hpp>

namespace fancy::detail {

/// A strategy that a statement's type has. A plan is only ever made together with one, so it has its kernel.
template <class Machine>
struct strategy_entry {
  std::string_view name;
  bool reads_ahead = false;
  bool (*accept)(census& tree, const planning& asked, plan& chosen) = nullptr;
  void (*launch)(Machine& machine, census& tree, const plan& chosen) = nullptr;
};

template <class Strategy>
struct kernel_owner : std::type_identity<Strategy> {};
template <class Strategy>
  requires requires { typename Strategy::kernel_of; }
struct kernel_owner<Strategy> : std::type_identity<typename Strategy::kernel_of> {};

template <class Strategy, class Machine, class Statement, kernel_set Kernels>
void launch_strategy(Machine& machine, census& tree, const plan& chosen) {
  auto& root = tree.node_as<Statement>();
  if constexpr (Statement::writer_type::accumulates) {
    root.writer.bounds = chosen.bounds;
    root.writer.merger = warp_merger(chosen.merge_period);
  }
  Strategy::template launch<facts_of<Statement, Kernels>>(
      machine, root, tree, chosen, indexed<Statement> ? machine.faults() : fault_sink{});
}

template <class Strategy, class Machine, class Statement, kernel_set Kernels>
constexpr strategy_entry<Machine> entry_of() {
  if constexpr (!Strategy::has_kernel(facts_of<Statement, Kernels>)) {
    return {};
  } else {
    return {Strategy::name, reads_ahead<Strategy>, Strategy::accept,
            launch_strategy<typename kernel_owner<Strategy>::type, Machine, Statement, Kernels>};
  }
}

template <class... Strategies>
struct strategy_list {
  static constexpr std::string_view names[sizeof...(Strategies)] = {Strategies::name...};

  template <class Machine>
  struct table {
    statement_facts facts;
    strategy_entry<Machine> entries[sizeof...(Strategies)];
  };

  template <class Machine, class Statement, kernel_set Kernels>
  static constexpr table<Machine> table_of{facts_of<Statement, Kernels>,
                                           {detail::entry_of<Strategies, Machine, Statement, Kernels>()...}};
};

/// The first that pays is taken.
using gpu_strategies =
    strategy_list<bins_strategy, staged_strategy, turned_strategy, tile_strategy, stacked_strategy,
                  rows_strategy, spans_strategy, lanes_strategy, spaced_strategy, flat_strategy>;

/// Takes the strategy that is forced if it can work; else one that pays; else any that can work.
template <class Machine>
const strategy_entry<Machine>& choose_strategy(const gpu_strategies::table<Machine>& table, census& tree,
                                               planning asked, plan& chosen) {
  enum round : std::uint8_t { forced, paying, working };
  for (int now = asked.forced.strategy.empty() ? paying : forced; now <= working; ++now) {
    asked.must = now != paying;
    for (const strategy_entry<Machine>& each : table.entries) {
      if (each.accept == nullptr || (now == forced && each.name != asked.forced.strategy)) continue;
      if (!each.accept(tree, asked, chosen)) continue;
      chosen.strategy = each.name;
      if (each.reads_ahead) detail::plan_reading_ahead(tree, asked, chosen);
      return each;
    }
  }
  throw std::logic_error("fancy: none of this statement's kernels can run it");
}

}  // namespace fancy::detail
