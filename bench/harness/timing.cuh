// Times a call that launches device work.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>

#include "harness/plain_cuda.cuh"

namespace bench {

// The median of five batches of back-to-back calls, by the host's clock, so that launch costs count.
inline double microseconds_per_call(const std::function<void()>& call, double batch_milliseconds) {
  const auto time_batch = [&](int calls) {
    require(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < calls; ++k) call();
    require(cudaDeviceSynchronize());
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
           calls;
  };
  const int calls = static_cast<int>(std::clamp(batch_milliseconds * 1e3 / time_batch(3), 2.0, 500.0));
  std::array<double, 5> times{};
  for (double& time : times) time = time_batch(calls);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace bench
