// fx::explain: a dry run that records its launches.
#pragma once

#include <fancy/op/assign.hpp>
#include <fancy/plan/explanation.hpp>

namespace fancy {

namespace detail {

template <class Explanation>
class explainer final : public recorder {
 public:
  void launch(const char* purpose, const census& tree, const plan& chosen) override {
    detail::add_launch(report, purpose, tree, chosen);
  }
  void step(const char* purpose, const char* method, int64_t items) override {
    auto& launch = report.launches.emplace_back();
    launch.strategy = method;
    launch.purpose = purpose;
    launch.shape = {items};
  }
  void scratch(std::size_t bytes) override { report.scratch_bytes += bytes; }

  Explanation report;
};

}  // namespace detail

/// The plan of whatever `work` does, with the executor that it is given or any other. Nothing is written.
template <detail::executor Executor, class Work>
  requires(!detail::operand<Work>)
auto explain(Executor exec, const Work& work) {
  detail::explainer<std::conditional_t<detail::never<Work>, void, explanation>> dry_run;
  const detail::recording_scope everything(&dry_run);
  exec.plain().settings.recording = &dry_run;
  work(exec);
  return std::move(dry_run.report);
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
