// arange, full and list, which have no memory and no space. The literal results are NumPy's.
#include "support/harness.hpp"

TEST_CASE("arange") {
  for_each_executor([](const auto& exec) {
    CHECK(values_of(exec, fx::arange(4)) == int64s{0, 1, 2, 3});
    CHECK(values_of(exec, fx::arange(-2, 1)) == int64s{-2, -1, 0});
    CHECK(values_of(exec, fx::arange(1, 8, 3)) == int64s{1, 4, 7});
    CHECK(values_of(exec, fx::arange(5, -1, -2)) == int64s{5, 3, 1});
    CHECK(values_of(exec, fx::arange(10)("::-4"_s)) == int64s{9, 5, 1});
    CHECK(values_of(exec, fx::arange<int>(1001)) == sequence(1001));
  });
  CHECK(fx::arange(3, 1).size() == 0);
  CHECK(fx::arange(-3).size() == 0);
}

TEST_CASE("a short arange may hold values beyond 32 bits") {
  constexpr std::int64_t large = std::int64_t{1} << 40;
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, fx::arange(large, large + 2)) == int64s{large, large + 1});
    CHECK(values_of(exec, fx::arange(0, 3 * large, large)) == int64s{0, large, 2 * large});
    CHECK(values_of(exec, fx::arange(large)(fx::list(-1, 5))) == int64s{large - 1, 5});
  });
}

TEST_CASE("arange has NumPy's length at the edges") {
  CHECK(fx::arange(0.F, .3F, .1F).size() == 3);
  CHECK(values_of(fx::arange(0., 1., INFINITY)) == std::vector{0.});
  CHECK(fx::arange(0., 1., -INFINITY).size() == 0);
  CHECK_THROWS_AS(fx::arange(0., NAN), fx::shape_error);
  constexpr std::int64_t step = std::int64_t{1} << 61;
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, fx::arange(std::int64_t{0}, INT64_MAX, step)) ==
          int64s{0, step, 2 * step, 3 * step});
    CHECK(values_of(exec, fx::arange(INT64_MIN, INT64_MAX, 3 * step)) == int64s{INT64_MIN, -step, 2 * step});
  });
  CHECK_THROWS_AS(fx::arange(INT64_MIN, INT64_MAX), fx::shape_error);
}

TEST_CASE("full") {
  const auto filled = fx::full(fx::shape{2, 3}, 1.5F);
  CHECK(extents_of(filled) == int64s{2, 3});
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, filled) == floats(6, 1.5F)); });
}

TEST_CASE("generators alone run on the host") {
  const fx::array<std::int64_t, 2, fx::host> table = fx::eval(fx::arange(2)(_, newaxis) * 10 + fx::arange(3));
  CHECK(contents(table) == int64s{0, 1, 2, 10, 11, 12});
}
