// Exact sums over every kind of axis and layout, so that each element must be counted once.
#include <fancy/reduce.hpp>

#include "support/line_checks.hpp"

namespace reductions_test {
namespace {

/// Checks the sums of a matrix that holds `values`.
template <class Matrix>
void check_sums(const Matrix& x, const ints& values) {
  const int64s extents = extents_of(x);
  CAPTURE(extents);
  const int64s columns = reduced(values, extents, {0}, total_of);
  const int64s rows = reduced(values, extents, {1}, total_of);
  for_each_offset_width([&](const auto& exec) {
    CHECK(contents(fx::sum(exec, x, 0)) == columns);
    CHECK(contents(fx::sum(exec, x, -1)) == rows);
    CHECK(contents(fx::sum(exec, x)) == int64s{total_of(values)});
  });
}

void check_matrix(int rows, int width) {
  const ints values = drawn(std::int64_t{rows} * width, -1000, 1000);
  check_sums(upload(fx::shape{rows, width}, values), values);
}

}  // namespace

TEST_CASE("rows and columns on each side of a pack, a warp and a block") {
  for (const int length : {0, 1, 2, 3, 4, 5, 8, 31, 32, 33, 64, 127, 129, 256, 257, 1024, 1027, 4100}) {
    for (const int lines : {1, 3, 36}) {
      check_matrix(lines, length);
      check_matrix(length, lines);
    }
  }
}

TEST_CASE("few long lines take a second launch, and short ones do not") {
  check_matrix(1, 300'001);
  check_matrix(3, 40'000);
  check_matrix(40'001, 3);
  check_matrix(3001, 68);
  const auto launches = [](const auto& x, int axis) {
    return fx::explain(gpu_like_executor{}, zeros<std::int64_t>(3), fx::sum(x, axis)).launches.size();
  };
  CHECK(launches(zeros(3, 400'000), 1) == 2);
  CHECK(launches(zeros(40'001, 3), 0) == 2);
  CHECK(launches(zeros(3, 40), 1) == 1);
}

TEST_CASE("misaligned, stepped, reversed and transposed rows") {
  constexpr int rows = 9;
  for (const int width : {72, 75}) {
    const ints values = drawn(std::int64_t{rows} * width, -1000, 1000);
    const auto x = upload(fx::shape{rows, width}, values);
    for (const int first : {0, 1, 2, 4, 70}) {
      for (const int step : {1, 3, -1}) {
        INFO("from ", first, " by ", step);
        ints kept;
        for (int row = 0; row != rows; ++row)
          for (int k = first; k >= 0 && k < width; k += step) kept.push_back(values[row * width + k]);
        check_sums(x(_, slice(first, none, step)), kept);
      }
    }
    ints transposed;
    for (int k = 0; k != rows * width; ++k) transposed.push_back(values[k % rows * width + k / rows]);
    check_sums(fx::transpose(x), transposed);
  }
}

TEST_CASE("any one, two or three axes of four, in any order") {
  for (const int64s& extents : {int64s{2, 3, 4, 5}, int64s{7, 1, 33, 8}, int64s{40, 3, 50, 4}}) {
    const ints values = drawn(extents[0] * extents[1] * extents[2] * extents[3], -1000, 1000);
    const auto x = upload(fx::shape{extents[0], extents[1], extents[2], extents[3]}, values);
    for_each_offset_width([&](const auto& exec) {
      for (int a = 0; a != 4; ++a) {
        const int b = (a + 1) % 4;
        const int c = (a + 2) % 4;
        INFO("extents ", extents, ", from axis ", a);
        CHECK(contents(fx::sum(exec, x, a)) == reduced(values, extents, {a}, total_of));
        CHECK(contents(fx::sum(exec, x, a, b)) == reduced(values, extents, {a, b}, total_of));
        CHECK(contents(fx::sum(exec, x, a, c - 4)) == reduced(values, extents, {a, c}, total_of));
        CHECK(contents(fx::sum(exec, x, c, a, b)) == reduced(values, extents, {a, b, c}, total_of));
      }
    });
  }
}

TEST_CASE("the result has the kept axes, and a wrong axis is refused") {
  const auto x = counting(2, 3, 4);
  CHECK(extents_of(fx::sum(x, 1)) == int64s{2, 4});
  CHECK(extents_of(fx::sum(x, 2, 0)) == int64s{3});
  CHECK_THROWS_AS(fx::sum(x, 3), fx::shape_error);
  CHECK_THROWS_AS(fx::sum(x, -4), fx::shape_error);
  CHECK_THROWS_AS(fx::sum(x, 1, -2), fx::shape_error);
}

}  // namespace reductions_test
