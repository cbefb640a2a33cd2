// What statement.py calls in a workload's library. The workload's source includes this file, so that fancy's
// headers are compiled once for both.
#include <exception>
#include <sstream>
#include <string>

#include "harness/statement.hpp"
#include "harness/strategies.hpp"
#include "harness/tuning.hpp"

#if defined(__CUDACC__) || defined(BENCH_JIT)
#include "harness/timing.cuh"
#endif

namespace bench {

// The layout of `Request` in statement.py.
struct request {
  const operand* operands;
  const char* forced;  // as --force has it; empty for the planner's own choice
  double batch_milliseconds;
  const char* answer;  // or the error's message; it lasts until the next call
};

namespace {

// No exception may reach Python. The scope is for statements that name no executor.
template <class Job>
bool serve(request& asked, const Job& job) {
  static std::string answer;
  bool succeeded = true;
  try {
    const executor exec = executor{}.forcing(parse_tuning(asked.forced));
    const statement run = make_statement(asked.operands);
    const fx::scope by_default(exec);
    answer = job(run, exec);
    fx::sync(exec);
  } catch (const std::exception& error) {
    answer = error.what();
    succeeded = false;
  }
  asked.answer = answer.c_str();
  return succeeded;
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" bool bench_run_once(request* asked) {
  return serve(*asked, [](const statement& run, executor exec) {
    run(exec, true);
    return std::string();
  });
}

// Answers with the strategies on one line, and the whole plan below it.
extern "C" bool bench_explain(request* asked) {
  return serve(*asked, [](const statement& run, executor exec) {
    const fx::explanation plan = fx::explain(exec, [&](executor dry) { run(dry, false); });
    std::ostringstream text;
    text << strategies_of(plan) << '\n' << plan;
    return text.str();
  });
}

#if defined(__CUDACC__) || defined(BENCH_JIT)
// Answers in nanoseconds, since a whole number reads the same in every locale.
extern "C" bool bench_time(request* asked) {
  return serve(*asked, [asked](const statement& run, executor exec) {
    const double microseconds = microseconds_per_call([&] { run(exec, false); }, asked->batch_milliseconds);
    return std::to_string(static_cast<int64_t>(microseconds * 1e3));
  });
}
#endif

#pragma GCC visibility pop

}  // namespace bench
