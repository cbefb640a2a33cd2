// cumsum along each axis, and the top-p filter that it makes with sort.
#include <fancy/sort.hpp>
#include <numeric>

#include "support/line_checks.hpp"

// The last shape has enough neighbouring lines that the GPU gives each a thread.
TEST_CASE("short and long lines along each axis, summed in 64 bits") {
  for (const int64s& extents : {int64s{1, 1, 1}, {2, 0, 3}, {3, 32, 33}, {2, 1, 20'001}, {33, 128, 128}}) {
    const ints values = drawn(extents[0] * extents[1] * extents[2], -1000, 2'000'000'000);
    const auto x = upload(fx::shape{extents[0], extents[1], extents[2]}, values);
    for (const int axis : {0, 1, 2}) {
      INFO("extents ", extents, ", axis ", axis);
      int64s expected(values.size());
      for (const int64s& line : lines_along(extents, {axis})) {
        std::int64_t total = 0;
        for (const std::int64_t position : line) expected[position] = total += values[position];
      }
      CHECK(contents(fx::cumsum(gpu_like_executor{}, x, axis)) == expected);
    }
  }
}

TEST_CASE("with no axis, the sum runs through all elements of an expression") {
  const auto a = upload<int>(fx::shape{2, 3}, {4, 9, 1, 7, 3, 8});
  const auto sums = fx::cumsum(a(array_of({1, 0}), slice(none, none, -1)) * 2);
  CHECK(extents_of(sums) == int64s{6});
  CHECK(contents(sums) == int64s{16, 22, 36, 38, 56, 64});
}

TEST_CASE("NaN spreads to the end of its own line only") {
  for (const int length : {4, 100}) {
    floats values(std::size_t{2} * length, 1);
    values[2] = not_a_number;
    floats expected(values.size(), not_a_number);
    std::iota(expected.begin(), expected.begin() + 2, 1.0F);
    std::iota(expected.begin() + length, expected.end(), 1.0F);
    CHECK(identical(contents(fx::cumsum(upload(fx::shape{2, length}, values), 1)), expected));
  }
}

TEST_CASE("a top-p filter keeps the likeliest entries of each row until they reach p") {
  const auto p = upload<float>(fx::shape{2, 4}, {0.125F, 0.5F, 0.0625F, 0.3125F, 0.25F, 0.25F, 0.25F, 0.25F});
  const auto order = fx::argsort(-p, 1);
  const auto ranked = fx::eval(fx::take_along_axis(p, order, 1));
  fx::put_along_axis(p, order, fx::where(fx::cumsum(ranked, 1) - ranked < 0.75, ranked, 0), 1);
  CHECK(contents(p) == floats{0, 0.5F, 0, 0.3125F, 0.25F, 0.25F, 0.25F, 0});
}
