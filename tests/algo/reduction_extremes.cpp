// min, max, argmin, argmax, any and all: ties, NaN, infinities and empty input, as in NumPy.
#include <fancy/reduce.hpp>

#include "support/line_checks.hpp"

namespace reduction_extremes_test {
namespace {

/// NumPy's argmax of `sign * line`: the first NaN, or else the first of the largest.
std::int64_t first_best(const floats& line, float sign) {
  std::int64_t best = 0;
  for (std::int64_t k = 0; k != std::ssize(line); ++k) {
    if (std::isnan(line[k])) return k;
    if (sign * line[k] > sign * line[best]) best = k;
  }
  return best;
}

void check_extremes(int rows, int width, const floats& values) {
  const auto x = upload(fx::shape{rows, width}, values);
  const auto first_min = [](const floats& line) { return first_best(line, -1); };
  const auto first_max = [](const floats& line) { return first_best(line, 1); };
  const auto smallest = [&](const floats& line) { return line[first_min(line)]; };
  const auto largest = [&](const floats& line) { return line[first_max(line)]; };
  for (const int axis : {0, 1}) {
    INFO(rows, " x ", width, ", axis ", axis);
    const auto expected = [&](const auto& summary) {
      return reduced(values, {rows, width}, {axis}, summary);
    };
    for_each_offset_width([&](const auto& exec) {
      CHECK(identical(contents(fx::min(exec, x, axis)), expected(smallest)));
      CHECK(identical(contents(fx::max(exec, x, axis)), expected(largest)));
      CHECK(contents(fx::argmin(exec, x, axis)) == expected(first_min));
      CHECK(contents(fx::argmax(exec, x, axis)) == expected(first_max));
    });
  }
  CHECK(fx::item(fx::argmax(x)) == first_max(values));
}

}  // namespace

TEST_CASE("the first of equal extremes wins, and the first NaN wins over them") {
  for (const auto& [rows, width] : {std::pair{1, 1}, {5, 7}, {36, 132}, {2, 9001}, {5001, 4}}) {
    floats values = drawn<float>(std::int64_t{rows} * width, 1, 40);
    check_extremes(rows, width, values);
    for (float& value : values) value = -value;
    for (const int k : drawn(5, 0, rows * width - 1)) values[k] = not_a_number;
    check_extremes(rows, width, values);
  }
}

TEST_CASE("lines of nothing but an infinity") {
  check_extremes(3, 50, floats(150, infinity));
  check_extremes(3, 50, floats(150, -infinity));
}

TEST_CASE("a position counts in the operand's row-major order, not in memory's") {
  const auto x = upload<float>(fx::shape{2, 3}, {1, 9, 2, 9, 0, 0});
  CHECK(fx::item(fx::argmax(fx::transpose(x))) == 1);
  CHECK(fx::item(fx::argmin(fx::transpose(x))) == 3);
  CHECK(values_of(fx::argmax(x(_, slice(none, none, -1)), 1)) == int64s{1, 2});
}

TEST_CASE("the limits of an integer type are found") {
  constexpr int lowest = std::numeric_limits<int>::min();
  CHECK(fx::item(fx::max(array_of({lowest, lowest}))) == lowest);
}

TEST_CASE("an empty axis has no extreme, but no lines have no results") {
  const auto x = zeros<float>(0, 3);
  CHECK_THROWS_AS(fx::max(x), fx::shape_error);
  CHECK_THROWS_AS(fx::min(x, 0), fx::shape_error);
  CHECK_THROWS_AS(fx::argmin(x), fx::shape_error);
  CHECK_THROWS_AS(fx::argmax(x, 0), fx::shape_error);
  CHECK(values_of(fx::max(x, 1)).empty());
}

TEST_CASE("any, all and count_nonzero take NaN as true and -0 as false") {
  const auto x = upload<float>(fx::shape{3, 2}, {0, -0.0F, not_a_number, 0.25F, 0, -2});
  const auto empty = zeros<float>(0);
  for_each_offset_width([&](const auto& exec) {
    CHECK(contents(fx::any(exec, x, 1)) == std::vector{false, true, true});
    CHECK(contents(fx::all(exec, x, 1)) == std::vector{false, true, false});
    CHECK(contents(fx::count_nonzero(exec, x, 1)) == int64s{0, 2, 1});
  });
  CHECK_FALSE(fx::item(fx::any(empty)));
  CHECK(fx::item(fx::all(empty)));
  CHECK(fx::item(fx::count_nonzero(empty)) == 0);
}

}  // namespace reduction_extremes_test
