// sum, prod, mean and the caller's operation: result types, accuracy and empty input.
#include <fancy/reduce.hpp>
#include <numeric>

#include "support/line_checks.hpp"

namespace reduction_totals_test {
namespace {

template <class T>
using matrix = fx::view<T, 2, space>;

template <class Result, class T>
constexpr bool holds = std::is_same_v<typename Result::value_type, T>;

static_assert(holds<decltype(fx::sum(matrix<bool>{})), std::int64_t>);
static_assert(holds<decltype(fx::sum(matrix<std::int8_t>{})), std::int64_t>);
static_assert(holds<decltype(fx::prod(matrix<std::uint8_t>{})), std::uint64_t>);
static_assert(holds<decltype(fx::sum(matrix<const float>{}, 0)), float>);
static_assert(holds<decltype(fx::mean(matrix<float>{})), float>);
static_assert(holds<decltype(fx::mean(matrix<int>{})), double>);
static_assert(holds<decltype(fx::min(matrix<std::int8_t>{})), std::int8_t>);
static_assert(holds<decltype(fx::argmax(matrix<float>{})), std::int64_t>);
static_assert(holds<decltype(fx::any(matrix<float>{})), bool>);
static_assert(holds<decltype(fx::reduce(matrix<float>{}, fx::plus{}, 0.0)), float>);

struct add {
  HOST_DEVICE int operator()(int a, int b) const { return a + b; }
};

}  // namespace

TEST_CASE("narrow integers are summed and multiplied in 64 bits") {
  const auto bytes = upload(std::vector<std::uint8_t>(1001, 255));
  for_each_offset_width([&](const auto& exec) {
    CHECK(fx::item(fx::sum(exec, bytes)) == 255'255);
    CHECK(fx::item(fx::prod(exec, array_of({100'000, -100'000, 3}))) == -30'000'000'000);
    CHECK(fx::item(fx::mean(exec, array_of({2'000'000'000, 2'000'000'001}))) == 2'000'000'000.5);
  });
}

// Added one by one in float, these sums would be wrong from the fourth digit.
TEST_CASE("float sums are within two roundings of a double sum along rows, and four down columns") {
  constexpr int length = 1 << 18;
  floats values = drawn<float>(std::int64_t{3} * length, 0, 3);
  for (float& value : values) value = value * 0.001F + 0.1F;
  const auto in_double = [](const floats& line) { return std::accumulate(line.begin(), line.end(), 0.0); };
  for (const int axis : {0, 1}) {
    const int64s extents = axis == 0 ? int64s{length, 3} : int64s{3, length};
    const auto x = upload(fx::shape{extents[0], extents[1]}, values);
    const std::vector<double> exact = reduced(values, extents, {axis}, in_double);
    const double most_error = axis == 0 ? 0x1p-22 : 0x1p-23;  // a team merges columns by plain additions
    for_each_offset_width([&](const auto& exec) {
      const floats sums = contents(fx::sum(exec, x, axis));
      const floats means = contents(fx::mean(exec, x, axis));
      for (int k = 0; k != 3; ++k) {
        CHECK(std::abs(sums[k] / exact[k] - 1) < most_error);
        CHECK(std::abs(double{means[k]} * length / exact[k] - 1) < most_error);
      }
    });
  }
}

TEST_CASE("infinities and NaN go through a float sum") {
  const auto x =
      upload<float>(fx::shape{4, 2}, {1, infinity, infinity, -infinity, not_a_number, 1, -3e38F, -3e38F});
  for_each_offset_width([&](const auto& exec) {
    CHECK(identical(contents(fx::sum(exec, x, 1)), {infinity, not_a_number, not_a_number, -infinity}));
  });
}

TEST_CASE("empty input gives the identity, and a mean of NaN") {
  CHECK(identical(values_of(fx::sum(zeros<float>(2, 0), 1)), {0, 0}));
  CHECK(values_of(fx::prod(zeros(0, 2), 0)) == int64s{1, 1});
  CHECK(std::isnan(fx::item(fx::mean(zeros<float>(0)))));
}

TEST_CASE("the initial value of the caller's operation enters each result once") {
  for (const int length : {0, 1, 33, 50'000}) {
    CAPTURE(length);
    const auto ones = upload(fx::shape{2, length}, ints(std::size_t{2} * length, 1));
    for_each_offset_width([&](const auto& exec) {
      CHECK(contents(fx::reduce(exec, ones, add{}, 100, 1)) == ints(2, 100 + length));
      CHECK(contents(fx::reduce(exec, ones, add{}, 100, 0)) == ints(length, 102));
      CHECK(contents(fx::reduce(exec, ones, add{}, 100)) == ints{100 + 2 * length});
    });
  }
}

}  // namespace reduction_totals_test
