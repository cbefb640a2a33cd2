// Leaves faults behind. uncollected_faults.cmake checks what the program then writes at exit.
#include <thread>

#include "support/graph.hpp"
#include "support/harness.hpp"

TEST_CASE("a fault that nobody collects is not given to another stream") {
  const auto table = counting(3);
  const auto out = zeros(1);
  const auto indices = array_of({101, 102, 103, 104});
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  const auto read_bad_index = [&](cudaStream_t on, int which) {
    fx::assign(fx::gpu{on}, out, table(indices(slice(which, which + 1))));
    CHECK(cudaStreamSynchronize(on) == cudaSuccess);
  };

  // The next stream, or the next thread, may get the same handle.
  read_bad_index(stream().handle(), 0);
  CHECK_NOTHROW(fx::sync(stream().exec()));
  std::thread([&] { CHECK_NOTHROW(read_bad_index(cudaStreamPerThread, 1)); }).join();
  std::thread([&] { CHECK_NOTHROW(fx::sync(fx::gpu{cudaStreamPerThread})); }).join();

  CHECK(index_error_of([&] { read_bad_index(nullptr, 2); }) == bad_index(103, 0, 3));

  // This one is still queued when main returns.
  delay(nullptr);
  fx::assign(out, table(indices("3:"_s)));
}
