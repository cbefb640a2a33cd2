// Exits behind kernels that outlast the test's time limit, as after a stuck collective.
#include <cuda/std/chrono>

#include "support/graph.hpp"
#include "support/harness.hpp"

namespace prompt_exit_test {

__global__ void wait_two_minutes() {
  using clock = cuda::std::chrono::system_clock;
  for (const auto start = clock::now(); clock::now() - start < cuda::std::chrono::minutes(2);) continue;
}

TEST_CASE("exit does not wait for the device" * doctest::test_suite("unsanitized")) {
  CHECK(values_of(counting(3)(fx::list(2))) == ints{2});
  const stream side;
  wait_two_minutes<<<1, 1, 0, side.handle()>>>();
  wait_two_minutes<<<1, 1>>>();
  CHECK(cudaGetLastError() == cudaSuccess);
}

}  // namespace prompt_exit_test
