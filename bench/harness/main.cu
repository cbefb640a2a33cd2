// Checks and times the chosen workloads. The exit status is 1 if any result is wrong.
#include <algorithm>
#include <cstdio>

#include "harness/options.cuh"
#include "harness/report.hpp"
#include "harness/timing.cuh"
#include "harness/workload.cuh"

namespace bench {
namespace {

void copy_on_device(void* target, const void* source, int64_t bytes) {
  require(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice));
}

// Counts bytes read plus bytes written.
double measure_copy_rate(const options& chosen) {
  dataset data;
  const auto source = data.normal<float>(256 * mebi);
  const auto target = data.poisoned<float>(256 * mebi);
  const auto copy = [&] { copy_on_device(target.data(), source.data(), bytes_of(source)); };
  copy();
  return static_cast<double>(bytes_of(source, target)) /
         microseconds_per_call(copy, chosen.batch_milliseconds);
}

double check_then_time(const trial& job, fx::gpu exec, const options& chosen) {
  job.statement.run(exec);
  fx::sync(exec);
  if (const int64_t wrong = job.check.count_wrong(); wrong != 0) {
    throw std::runtime_error(std::to_string(wrong) + " elements are wrong");
  }
  const double time = microseconds_per_call([&] { job.statement.run(exec); }, chosen.batch_milliseconds);
  fx::sync(exec);
  return time;
}

row measure(const workload& work, const options& chosen, double copy_rate) {
  dataset data;
  const trial job = work.prepare(data);
  char* initial_target = data.allocate<char>(job.check.target_bytes);
  copy_on_device(initial_target, job.check.target, job.check.target_bytes);
  if (job.check.count_wrong() == 0) throw std::logic_error(work.name + " passes its check without running");

  row result{work.name, static_cast<double>(job.compulsory_bytes) / copy_rate, work.bar_microseconds, {}};
  for (const auto& [label, exec] : chosen.variants) {
    copy_on_device(job.check.target, initial_target, job.check.target_bytes);
    try {
      if (chosen.explain) {
        std::printf("%s, %s:\n%s\n", work.name.c_str(), label.c_str(), job.statement.explain(exec).c_str());
      }
      result.times.emplace_back(check_then_time(job, exec, chosen));
    } catch (const std::exception& error) {
      std::printf("%s, %s: FAILED: %s\n", work.name.c_str(), label.c_str(), error.what());
      result.times.emplace_back();
    }
  }
  return result;
}

report measure_all(const options& chosen) {
  cudaDeviceProp card{};
  require(cudaGetDeviceProperties(&card, 0));
  report results{card.name, measure_copy_rate(chosen), {}, {}};
  for (const variant& column : chosen.variants) results.variants.push_back(column.label);
  for (const workload& work : workloads()) {
    if (chosen.names.empty() || std::count(chosen.names.begin(), chosen.names.end(), work.name) != 0) {
      results.rows.push_back(measure(work, chosen, results.copy_bytes_per_microsecond));
    }
  }
  return results;
}

bool has_failure(const row& result) {
  return std::count(result.times.begin(), result.times.end(), std::nullopt) != 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const bench::options chosen = bench::parse_options({argv + 1, argv + argc});
  if (chosen.help) {
    std::fputs(bench::usage().c_str(), stdout);
    return 0;
  }
  const bench::report results = bench::measure_all(chosen);
  bench::print_table(results);
  if (!chosen.json_path.empty()) bench::write_json(results, chosen.json_path);
  return std::any_of(results.rows.begin(), results.rows.end(), bench::has_failure) ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fancy_bench: %s\n", error.what());
  return 2;
}
