// Adding a statement, or a body for each item, to a schedule of any executor.
#pragma once

#include <fancy/exec/cpu_statement.hpp>
#include <fancy/exec/gpu.hpp>
#include <fancy/exec/gpu_statement.hpp>
#include <fancy/plan/factor.hpp>
#include <fancy/plan/straighten.hpp>
#include <fancy/term/compose.hpp>

namespace fancy::detail {

template <kernel_set Kernels, class Executor, class Statement>
void add_as_it_is(scheduler<Executor>& work, const char* purpose, surveyed<Statement>& tree) {
  if constexpr (runs_on_device<Executor>) {
    detail::add_gpu_step(work, purpose, tree,
                         gpu_strategies::table_of<machine_of<Executor>, Statement, Kernels>);
  } else {
    detail::add_cpu_statement<Kernels>(work, purpose, tree);
  }
}

/// A CPU predicts the tests for twins.
template <class Executor, class Statement>
concept is_factored_by = runs_on_device<Executor> && worth_factoring<Statement>;

template <kernel_set Kernels, class Executor, class Statement>
void add_factored(scheduler<Executor>& work, const char* purpose, surveyed<Statement>& tree) {
  if constexpr (Kernels != kernel_set::fallback && is_factored_by<Executor, Statement>) {
    if (!work.exec.settings.forced.unstraightened) {
      if (auto* factored =
              detail::hold_with_picks<factoring<Statement>>(work, tree, tree.root(), tree.leaves.items))
        return detail::add_as_it_is<Kernels>(work, purpose, *factored);
    }
    // The other kernels of a large formula are slow to compile, and little faster than the commonest.
    constexpr bool keeps_few = !compiles_late<machine_of<Executor>> && leaves_of<Statement> > 16 &&
                               !Statement::writer_type::accumulates;
    detail::add_as_it_is<keeps_few ? kernel_set::crooked : Kernels>(work, purpose, tree);
  } else {
    detail::add_as_it_is<Kernels>(work, purpose, tree);
  }
}

/// The straight form of a tree, held by `work`; or null.
template <class Executor, class Statement>
auto* straightened(scheduler<Executor>& work, const surveyed<Statement>& tree) {
  const bool is_wanted = !work.exec.settings.forced.unstraightened && detail::element_count(tree.extents) > 0;
  return is_wanted ? straight_statement<Statement>::hold(work, tree) : nullptr;
}

/// `tree` is held by `work`, and reads nothing that it writes.
template <kernel_set Kernels, class Executor, class Statement>
void add_held(scheduler<Executor>& work, const char* purpose, surveyed<Statement>& tree) {
  if (work.exec.settings.forced.unstraightened) tree.forget_twins();
  if constexpr (Kernels != kernel_set::fallback && !holds_reductions<Statement> &&
                worth_straightening<Statement>) {
    if (auto* straight = detail::straightened(work, tree))
      return detail::add_factored<kernel_set::straightened>(work, purpose, *straight);
    detail::add_as_it_is<kernel_set::crooked>(work, purpose, tree);
  } else {
    detail::add_factored<Kernels>(work, purpose, tree);
  }
}

template <class Writer, class Target, class Value>
auto& hold_statement(schedule& work, const Writer& writer, const full_term<Target>& target,
                     const full_term<Value>& value) {
  return work.hold(statement<Writer, Target, Value>{writer, target.node, value.node}, target, value);
}

/// Adds a statement that is known to read nothing that it writes.
template <kernel_set Kernels, class Executor, class Writer, class Target, class Value>
void add_launch(scheduler<Executor>& work, const char* purpose, const Writer& writer,
                const full_term<Target>& target, const full_term<Value>& value) {
  if (detail::element_count(target.extents) > 0)
    detail::add_held<Kernels>(work, purpose, detail::hold_statement(work, writer, target, value));
}

/// Adds `make_body(running)(k)` for each k in [0, items), in parallel.
template <class Executor, class MakeBody>
void add_items(scheduler<Executor>& work, const char* purpose, const char* method, int64_t items,
               const MakeBody& make_body) {
  if (items == 0) return;
  const grid_size grid(fancy::ceil_div(items, block_threads));
  work.add({.purpose = purpose, .method = method, .items = items}, [=](const running<Executor>& now) {
    now.machine.run(grid, item_kernel<decltype(make_body(now))>{make_body(now), items});
  });
}

}  // namespace fancy::detail
