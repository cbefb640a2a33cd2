// Runs a job on the inputs that numpy/jobs.py drew, and checks its results and its number of launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "numpy/tables.hpp"
#include "support/harness.hpp"

namespace fancy::test {

/// The GPU numbers the keys before CUB sorts them; the host's sort is a single step.
inline constexpr int sort_launches = std::is_same_v<space, device> ? 2 : 1;
/// Of lines that a tile holds.
inline constexpr int argsort_launches = 1;

struct job_data {
  std::string job;
  bool dry_run;  // nothing is computed, so there is nothing to compare

  template <class T, int Rank>
  [[nodiscard]] array<T, Rank, space> input(const char* name) const {
    const std::vector<double> extents = numpy_row(job + "." + name + ".shape");
    REQUIRE(extents.size() == Rank);
    shape<Rank> whole;
    for (int d = 0; d != Rank; ++d) whole[d] = static_cast<std::int64_t>(extents[d]);

    const std::vector<double> values = numpy_row(job + "." + name);
    const auto staging = std::make_unique<T[]>(values.size());  // std::vector<bool> has no data()
    for (std::size_t k = 0; k != values.size(); ++k) staging[k] = static_cast<T>(values[k]);
    const array<T, Rank, space> result(whole);
    copy_bytes(result.data(), staging.get(), values.size() * sizeof(T));
    return result;
  }

  template <class T, int Rank>
  void expect(const char* name, const array<T, Rank, space>& result, double tolerance = 0) const {
    const int64s extents = extents_of(result);
    CHECK(std::vector<double>(extents.begin(), extents.end()) == numpy_row(job + "." + name + ".shape"));
    if (dry_run) return;
    std::vector<double> values;
    for (const T& value : contents(result)) {
      // The narrow floats convert through float.
      values.push_back(static_cast<std::conditional_t<std::is_class_v<T>, float, double>>(value));
    }
    check_against_numpy(job + "." + name, values, tolerance);
  }
};

/// NumPy's `full(extents, value)`, made without a launch.
template <class T, int Rank>
array<T, Rank, space> filled(const shape<Rank>& extents, double value) {
  std::size_t size = 1;
  for (int d = 0; d != Rank; ++d) size *= extents[d];
  return upload(extents, std::vector<T>(size, static_cast<T>(value)));
}

struct launch_counts {
  int on_gpu, on_cpu;

  launch_counts(int both) : on_gpu(both), on_cpu(both) {}
  launch_counts(int gpu_launches, int cpu_steps) : on_gpu(gpu_launches), on_cpu(cpu_steps) {}
};

/// Calls `work(exec, data)` under fx::explain and then for real, on the CPU and as the GPU does.
/// A call to CUB counts as one launch.
template <class Work>
void check_job(const char* job, launch_counts counts, const Work& work) {
  const auto check_on = [&](const auto& exec, int launches) {
    const explanation plan = explain(exec, [&](const auto& dry) { work(dry, job_data{job, true}); });
    INFO(plan);
    CHECK(std::ssize(plan.launches) == launches);
    work(exec, job_data{job, false});
  };
#ifndef __CUDACC__
  check_on(cpu{3}, counts.on_cpu);
#endif
  check_on(gpu_like_executor{}, counts.on_gpu);
}

}  // namespace fancy::test
