// Casts, scalars and functions at their edges, in whole statements.
#include <cmath>
#include <complex>
#include <cstdint>
#include <fancy/dynamic.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef __CUDACC__
#include <cuda/std/complex>
#endif

#include "support/harness.hpp"
#include "support/one_by_one.hpp"

namespace edge_cases_test {
namespace {

#ifdef __CUDACC__
using complex = cuda::std::complex<double>;
#else
using complex = std::complex<double>;
#endif

using bytes = std::vector<std::uint8_t>;

/// Has a complex number's members, but three parts, and operations that NumPy's formulas would not give.
struct alignas(16) triple {
  using value_type = float;
  float a, b, c;

  [[nodiscard]] HOST_DEVICE float real() const { return a; }
  [[nodiscard]] HOST_DEVICE float imag() const { return b; }
  friend HOST_DEVICE bool operator==(const triple& x, const triple& y) { return x.c == y.c; }
  friend HOST_DEVICE triple operator*(const triple& x, const triple& y) { return {0, 0, x.c * y.c}; }
  friend HOST_DEVICE triple exp(const triple& x) { return {0, 0, x.c + 1}; }
  friend HOST_DEVICE triple pow(const triple& x, const triple& y) { return {0, 0, x.c - y.c}; }
};

}  // namespace

TEST_CASE("a float wraps into a narrow integer, and saturates where NumPy's result is undefined") {
  const auto x = array_of<float>({-3, -1.5F, 7.9F, 260, NAN, 1e10F, -1e10F, INFINITY});
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, fx::astype<std::uint8_t>(x)) == bytes{253, 255, 7, 4, 0, 255, 0, 255});
  });
  const auto whole = zeros(8);
  whole(_) = x;
  CHECK(contents(whole) == ints{-3, -1, 7, 260, 0, INT32_MAX, INT32_MIN, INT32_MAX});
}

TEST_CASE("a scalar's whole part must fit an integer target") {
  const auto x = zeros(2);
  const auto message = [&](double value) { return message_of<std::overflow_error>([&] { x(0) = value; }); };
  CHECK(message(NAN) == "the float nan does not fit in int32");
  CHECK(message(1e10) == "the float 10000000000 does not fit in int32");
  for (const double value : {2147483648.0, -2147483649.0, HUGE_VAL, -HUGE_VAL}) {
    CAPTURE(value);
    CHECK(contains(message(value), "does not fit"));
  }
  CHECK(contents(x) == ints{0, 0});
  x(0) = 2147483647.9;
  x(1) = -2147483648.9;
  CHECK(contents(x) == ints{INT32_MAX, INT32_MIN});
}

TEST_CASE("the limits of a scalar are exact for every width") {
  const fx::shape one{1};
  CHECK(one_by_one(fx::full<std::uint8_t>(one, -0.9)) == bytes{0});
  CHECK(one_by_one(fx::full<std::uint8_t>(one, 255.9)) == bytes{255});
  CHECK_THROWS_AS(fx::full<std::uint8_t>(one, -1.0), std::overflow_error);
  CHECK_THROWS_AS(fx::full<std::uint8_t>(one, 256.0), std::overflow_error);
  CHECK(one_by_one(fx::full<std::int64_t>(one, -0x1p63F)) == int64s{INT64_MIN});
  CHECK_THROWS_AS(fx::full<std::int64_t>(one, 0x1p63F), std::overflow_error);
  CHECK_THROWS_AS(fx::full<std::int64_t>(one, -0x1.000002p63F), std::overflow_error);
  CHECK(one_by_one(fx::full<std::uint64_t>(one, 0x1p63)) == std::vector{std::uint64_t{1} << 63});
  CHECK_THROWS_AS(fx::full<std::uint64_t>(one, 0x1p64), std::overflow_error);
}

TEST_CASE("every other way to store a scalar checks it too") {
  const auto x = zeros(2);
  const auto i = array_of({0, 5});
  CHECK_THROWS_AS(fx::copy_where(x, NAN, x == 0), std::overflow_error);
  CHECK_THROWS_AS(x(fx::or_fill(i, NAN)), std::overflow_error);
  CHECK_THROWS_AS(fx::pad(x, 1, fx::pad_mode::constant, 1e10), std::overflow_error);
  const fx::dynamic_view<int, space> any_rank(x.data(), {2});
  CHECK_THROWS_AS(any_rank(std::vector<fx::dynamic_item<space>>{0}) = NAN, std::overflow_error);
  CHECK(contents(x) == ints{0, 0});
}

TEST_CASE("the sign of a complex number is its direction, and 0 to the power 0 is 1") {
  const auto z = array_of<complex>({{0, 1}, {3, 4}, {0, 0}});
  CHECK(one_by_one(fx::sign(z)) == std::vector<complex>{{0, 1}, {0.6, 0.8}, {0, 0}});
  CHECK(one_by_one(fx::pow(z, 0)) == std::vector<complex>(3, 1));
  CHECK(one_by_one(fx::pow(z, 2)) == std::vector<complex>{{-1, 0}, {-7, 24}, {0, 0}});
}

TEST_CASE("a bound of clip that limits nothing need not fit") {
  const auto x = array_of<std::uint8_t>({3, 90, 255});
  CHECK(values_of(fx::clip(x, 10, 300)) == bytes{10, 90, 255});
  CHECK(values_of(fx::clip(x, -5, 100)) == bytes{3, 90, 100});
  CHECK_THROWS_AS(fx::clip(x, 300, 400), std::overflow_error);
  CHECK(one_by_one(fx::clip(x, 300, 400.5)) == std::vector<double>{300, 300, 300});
}

TEST_CASE("a type that only resembles a complex number keeps its own operations") {
  const auto x = array_of<triple>({{1, 2, 3}});
  const auto y = array_of<triple>({{1, 2, 5}});
  CHECK(one_by_one(x * y)[0].c == 15);
  CHECK(one_by_one(fx::exp(x))[0].c == 4);
  CHECK(one_by_one(fx::pow(x, y))[0].c == -2);
  CHECK(one_by_one(x == y) == std::vector{false});
}

}  // namespace edge_cases_test
