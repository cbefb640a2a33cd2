// Memory, faults and arrays belong to the device that was current when they were made.
#include <cstdio>
#include <optional>

#include "support/harness.hpp"

namespace two_devices_test {
namespace {

void use_device(int ordinal) { REQUIRE(cudaSetDevice(ordinal) == cudaSuccess); }

int current_device() {
  int ordinal = -1;
  CHECK(cudaGetDevice(&ordinal) == cudaSuccess);
  return ordinal;
}

int device_of(const void* memory) {
  cudaPointerAttributes attributes{};
  CHECK(cudaPointerGetAttributes(&attributes, memory) == cudaSuccess);
  return attributes.device;
}

}  // namespace

TEST_CASE("state follows the current device") {
  int count = 0;
  REQUIRE(cudaGetDeviceCount(&count) == cudaSuccess);
  if (count < 2) {
    std::puts("skipped: this test needs two GPUs");
    return;
  }

  use_device(0);
  std::optional on_first = counting(3);
  CHECK(device_of(on_first->data()) == 0);
  fx::eval((*on_first)(array_of({7})));

  // The default streams of the two devices have one handle.
  use_device(1);
  const auto on_second = counting(3);
  CHECK(device_of(on_second.data()) == 1);
  CHECK(values_of(on_second(array_of({2, 0}))) == ints{2, 0});
  CHECK_THROWS_AS(fx::assign(on_second, *on_first), fx::cuda_error);
  CHECK_THROWS_AS(fx::assign(*on_first, on_second), fx::cuda_error);
  CHECK_THROWS_AS(fx::to_host(*on_first), fx::cuda_error);
  CHECK(contents(on_second) == ints{0, 1, 2});
  int can_access = 0;
  CHECK(cudaDeviceCanAccessPeer(&can_access, 1, 0) == cudaSuccess);
  if (can_access != 0) {
    use_device(0);
    fx::allow_peer_access(1);
    use_device(1);
    CHECK(values_of(fx::borrow(*on_first)) == ints{0, 1, 2});
  }
  fx::eval(on_second(array_of({9})));
  on_first.reset();
  CHECK(current_device() == 1);

  use_device(0);
  CHECK(index_error_of([] {}) == bad_index(7, 0, 3));
  use_device(1);
  CHECK(index_error_of([] {}) == bad_index(9, 0, 3));
  use_device(0);
}

}  // namespace two_devices_test
