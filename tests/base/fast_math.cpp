// Built with --use_fast_math, which flushes subnormals in arithmetic. Stored ones must still order and
// convert.
#include <cuda_bf16.h>

#include <bit>
#include <cstdint>
#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>
#include <vector>

#include "support/harness.hpp"

namespace fast_math_test {
namespace {

constexpr float tiny = 0x1p-149F;
const floats mixed{3 * tiny, -tiny, 0, -5 * tiny, tiny, -0.0F};

}  // namespace

TEST_CASE("fast math is in effect") { CHECK(values_of(array_of({tiny}) * array_of({3.0F})) == floats{0}); }

TEST_CASE("subnormals sort by their values") {
  CHECK(contents(fx::argsort(upload(mixed))) == int64s{3, 1, 2, 5, 4, 0});
  CHECK(contents(fx::sort(upload(mixed))) == floats{-5 * tiny, -tiny, 0, 0, tiny, 3 * tiny});
  CHECK(contents(fx::argsort(array_of<float>({NAN, tiny, -INFINITY, -tiny}))) == int64s{2, 3, 1, 0});

  std::vector<__nv_bfloat16> halves;
  for (const std::uint16_t bits : {0x0003, 0x8001, 0x0000, 0x8005})
    halves.push_back(std::bit_cast<__nv_bfloat16>(bits));
  CHECK(contents(fx::argsort(upload(halves))) == int64s{3, 1, 2, 0});
}

TEST_CASE("subnormals compare by their values") {
  const auto x = upload(mixed);
  CHECK(values_of(x < 0) == std::vector{false, true, false, true, false, false});
  CHECK(values_of(x >= tiny) == std::vector{true, false, false, false, true, false});
  CHECK(values_of(x == 0) == std::vector{false, false, true, false, false, true});
  CHECK(values_of(fx::sign(x)) == floats{1, -1, 0, -1, 1, 0});
  CHECK(values_of(fx::abs(x)) == floats{3 * tiny, tiny, 0, 5 * tiny, tiny, 0});
  CHECK(values_of(fx::clip(x, -tiny, 2 * tiny)) == floats{2 * tiny, -tiny, 0, -tiny, tiny, 0});
}

TEST_CASE("subnormals can be extremes") {
  const auto x = upload(mixed);
  CHECK(fx::item(fx::min(x)) == -5 * tiny);
  CHECK(fx::item(fx::argmin(x)) == 3);

  const auto slots = array_of({0, 0, 0, 1, 1, 1});
  for_each_executor([&](const auto& exec) {
    const auto most = zeros<float>(2);
    fx::maximum_at(exec, most(slots), x);
    CHECK(contents(most) == floats{3 * tiny, tiny});
  });
}

TEST_CASE("subnormals survive casts") {
  const auto x = array_of({-tiny, 0.0F});
  CHECK(values_of(fx::astype<bool>(x)) == std::vector{true, false});
  CHECK(values_of(fx::astype<double>(x)) == std::vector{-0x1p-149, 0.0});
  CHECK(values_of(fx::astype<float>(array_of({0x1p-149}))) == floats{tiny});
}

}  // namespace fast_math_test
