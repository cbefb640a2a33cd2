// fx::explain: the schedules of some work, read and not run.
#pragma once

#include <fancy/op/assign.hpp>
#include <fancy/plan/explanation.hpp>

namespace fancy {

namespace detail {

template <class Explanation>
struct report_writer final : explainer {
  Explanation report;

  void read(const schedule& work) override { detail::explain_schedule(work, report); }
};

}  // namespace detail

/// The plan of whatever `work` does, with the executor that it is given or any other. Nothing is written.
template <detail::executor Executor, class Work>
  requires(!detail::operand<Work>)
auto explain(Executor exec, const Work& work) {
  detail::report_writer<std::conditional_t<detail::never<Work>, void, explanation>> writer;
  const detail::explaining_scope everything(&writer);
  exec.plain().settings.explaining = &writer;
  work(exec);
  writer.report.scratch_bytes += writer.array_bytes();
  using machine = detail::machine_of<detail::plain_executor_of<Executor>>;
  if constexpr (requires { machine::template architecture_built_for<Executor>(); }) {
    writer.report.built_for = machine::template architecture_built_for<Executor>();
    writer.report.runs_on = machine::properties().compute_capability;
  }
  return std::move(writer.report);
}

/// The plan of `target = value`.
template <detail::executor Executor, class Target, class Value>
explanation explain(const Executor& exec, const Target& target, const Value& value) {
  return fancy::explain(exec,
                        [&](const Executor& dry) { detail::assigner<Target>::run(dry, target, value); });
}

template <detail::operand Target, class Value>
explanation explain(const Target& target, const Value& value) {
  return fancy::explain(detail::executor_of<Target, Value>(), target, value);
}

}  // namespace fancy
