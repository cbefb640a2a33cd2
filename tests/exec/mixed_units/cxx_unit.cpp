// The unit that knows nothing of CUDA.
#include "units.hpp"

namespace {
struct local;
}

unit cxx_unit() { return make_unit<local>(); }

fx::subarray<int, 1, fx::device> reversed(const device_ints& x) { return x("::-1"_s); }

void destroy(device_ints& x) { x = device_ints(); }

void sync_without_cuda() { fx::sync(); }

TEST_CASE("the C++ unit shares host data with the nvcc unit") {
  check_host_statements<local>(nvcc_unit());
  CHECK_NOTHROW(sync_without_cuda());
}

TEST_CASE("the C++ unit holds, slices and destroys a device array" * doctest::test_suite("device")) {
  const auto x = reversed(device_tens(fx::gpu{}, 5));
  CHECK(x.extent(0) == 5);
  CHECK(device_gather(fx::gpu{}, x, {0, -1, 1}) == ints{40, 0, 30});
  CHECK_THROWS_AS(device_gather(fx::gpu{}, x, {5}), fx::index_error);
}
