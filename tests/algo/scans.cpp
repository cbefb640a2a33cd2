// Lazy scans: every way to tile their lines, the statements that run in their kernels, and what stops that.
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>
#include <numeric>

#include "support/line_checks.hpp"

namespace scans_test {

template <class Body>
void for_each_scan_plan(const Body& body) {
#ifndef __CUDACC__
  body(fx::cpu{3});
#endif
  for (const int splits : {1, 2}) {
    CAPTURE(splits);
    body(gpu_like_executor{}.forcing({.splits = splits}));
  }
}

/// x -> a * x + b, modulo 2^32. Composing two is associative, and does not commute.
struct affine_map {
  unsigned a, b;
  bool operator==(const affine_map&) const = default;
};

struct then {
  HOST_DEVICE affine_map operator()(const affine_map& f, const affine_map& g) const {
    return {g.a * f.a, g.a * f.b + g.b};
  }
};

TEST_CASE("running sums of floats along each axis, from lines of one element to one line of many tiles") {
  for (const int64s& extents :
       {int64s{2, 0, 3}, {700, 3, 5}, {3, 257, 40}, {1, 9000, 33}, {2, 1, 9001}, {1, 1'100'000, 1}}) {
    const floats values = drawn<float>(extents[0] * extents[1] * extents[2], -3, 4);
    const auto x = upload(fx::shape{extents[0], extents[1], extents[2]}, values);
    for (const int axis : {0, 1, 2}) {
      if (extents[axis] == 1 && values.size() > 100'000) continue;
      INFO("extents ", extents, ", axis ", axis);
      floats expected(values.size());
      for (const int64s& line : lines_along(extents, {axis})) {
        float total = 0;
        for (const std::int64_t position : line) expected[position] = total += values[position];
      }
      for_each_scan_plan(
          [&](const auto& exec) { CHECK(bool(contents(fx::cumulative_sum(exec, x, axis)) == expected)); });
    }
  }
}

TEST_CASE("a scan keeps its operands in order") {
  std::vector<affine_map> maps;
  for (const unsigned k : drawn<unsigned>(5000, 0, 1000)) maps.push_back({2 * k + 1, k});
  std::vector<affine_map> expected(maps.size());
  std::partial_sum(maps.begin(), maps.end(), expected.begin(), then{});
  const auto x = upload(maps);
  for_each_scan_plan([&](const auto& exec) { CHECK(bool(contents(fx::scan(exec, x, then{})) == expected)); });
}

TEST_CASE("products, the initial value, and a total of -0") {
  const gpu_like_executor exec;
  const auto x = upload<int>(fx::shape{2, 3}, {2, 3, 4, 100'000, 100'000, -1});
  CHECK(values_of(exec, fx::cumulative_prod(x, 1, fx::include_initial)) ==
        int64s{1, 2, 6, 24, 1, 100'000, 10'000'000'000, -10'000'000'000});
  CHECK(values_of(exec, fx::cumulative_prod(x(_, slice(0)), 1, fx::include_initial)) == int64s{1, 1});
  CHECK(std::signbit(values_of(exec, fx::cumulative_sum(upload<float>(fx::shape{1, 1, 1}, {-0.0F}), 2))[0]));
  CHECK(contains(message_of<fx::shape_error>([&] { fx::cumulative_sum(x, 2); }),
                 "axis 2 is out of bounds for rank 2"));
}

TEST_CASE(
    "a statement runs in its scan's kernel, unless it broadcasts the results or writes what they read") {
  const gpu_like_executor exec;
  const auto x = upload<float>(fx::shape{2, 3}, {1, 2, 3, 4, 5, 6});
  const auto y = zeros<float>(2, 3);
  const auto exclusive = [&](const auto& from) { return fx::cumulative_sum(from, 1) - from; };
  CHECK(fx::explain(exec, y, exclusive(x)).launches.size() == 1);
  fx::assign(exec, y, exclusive(x));
  CHECK(contents(y) == floats{0, 1, 3, 0, 4, 9});
  fx::assign(exec, y, exclusive(upload<float>(fx::shape{1, 3}, {5, 6, 7})));
  CHECK(contents(y) == floats{0, 5, 11, 0, 5, 11});
  fx::assign(exec, fx::flip(x, 0), exclusive(x));
  CHECK(contents(x) == floats{0, 4, 9, 0, 1, 3});
}

TEST_CASE("a reduction of a scan along the same axis, and across it") {
  for (const int length : {1, 7, 300, 9000}) {
    constexpr int rows = 19;
    const floats values = drawn<float>(std::int64_t{rows} * length, 0, 3);
    const floats limits = drawn<float>(rows, 0, 2 * length, 2);
    int64s in_rows(rows);
    int64s in_columns(length);
    for (int row = 0; row < rows; ++row) {
      float total = 0;
      for (int k = 0; k < length; ++k) {
        total += values[row * length + k];
        in_rows[row] += total < limits[row];
        in_columns[k] += total < limits[row];
      }
    }
    const auto below =
        fx::cumulative_sum(upload(fx::shape{rows, length}, values), 1) < upload(limits)(_, newaxis);
    for_each_scan_plan([&](const auto& exec) {
      CAPTURE(length);
      CHECK(values_of(exec, fx::sum(below, 1)) == in_rows);
      CHECK(values_of(exec, fx::sum(below, 0)) == in_columns);
    });
  }
}

}  // namespace scans_test
