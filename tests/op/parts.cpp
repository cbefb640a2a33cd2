// split, unstack, diff and the array API's permutations. The literal results are NumPy's.
#include "support/harness.hpp"

TEST_CASE("split and unstack give views that can be written") {
  const auto x = counting(2, 4);
  const auto [left, right] = fx::split<2>(x, -1);
  CHECK((extents_of(right) == int64s{2, 2} && right.data() == x.data() + 2));
  left(ellipsis) = right;
  CHECK(contents(x) == ints{2, 3, 2, 3, 6, 7, 6, 7});
  const auto [top, bottom] = fx::unstack<2>(counting(2, 3));
  CHECK(values_of(top) == ints{0, 1, 2});
  CHECK(values_of(bottom) == ints{3, 4, 5});
  CHECK(values_of(fx::unstack<3>(counting(2, 3), 1)[2]) == ints{2, 5});
  CHECK(fx::unstack<3>(fx::arange(3))[1][{}] == 1);
  CHECK(extents_of(fx::split<3>(zeros(0, 2))[2]) == int64s{0, 2});
  CHECK_THROWS_WITH(fx::split<3>(x, 1), "split: axis 1 of shape (2, 4) does not divide into 3 equal parts");
  CHECK_THROWS_WITH(fx::unstack<3>(x), "unstack: axis 0 of shape (2, 4) has extent 2, not 3");
  CHECK_THROWS_WITH(fx::split<2>(x, 2), "split: axis 2 is out of bounds for rank 2");
}

TEST_CASE("diff of each order has the bits of repeated differences") {
  floats expected{1e8F, 0.1F, -3.7F, 1e-3F, 77777.7F, 1.F / 3, -1e7F, 5.5F, 0.7F, 123456.F, 9e-5F};
  const auto x = upload(expected);
  for (int n = 0; n <= 8; ++n) {
    CAPTURE(n);
    CHECK(values_of(fx::diff(x, n)) == expected);
    if (n == 1) CHECK(values_of(fx::diff(x)) == expected);
    for (std::size_t k = 0; k + 1 < expected.size(); ++k) expected[k] = expected[k + 1] - expected[k];
    expected.pop_back();
  }
  CHECK(values_of(fx::diff(zeros<float>(3), 5)).empty());
  CHECK_THROWS_WITH(fx::diff(x, 9), "diff: the order 9 is not between 0 and 8");
  CHECK_THROWS_WITH(fx::diff(x, -1), "diff: the order -1 is not between 0 and 8");
  CHECK_THROWS_WITH(fx::diff(x, 1, 1), "diff: axis 1 is out of bounds for rank 1");
}

TEST_CASE("diff takes an axis, wraps integers and compares bools") {
  const auto x = upload(fx::shape{3, 2}, ints{1, 2, 4, 8, 16, 32});
  CHECK(values_of(fx::diff(x)) == ints{1, 4, 16});
  CHECK(values_of(fx::diff(x, fx::axis{0})) == ints{3, 6, 12, 24});
  CHECK(values_of(fx::diff(x, 2, 0)) == ints{9, 18});
  CHECK(extents_of(fx::diff(zeros(2, 0))) == int64s{2, 0});
  CHECK(fx::diff(fx::list(INT32_MIN, INT32_MAX))[0] == -1);
  const auto bytes = fx::diff(fx::astype<std::uint8_t>(fx::list(0, 255, 1, 128)), 2);
  CHECK((bytes[0] == 3 && bytes[1] == 125));
  const auto flags = fx::list(true, false, false, true, false);
  CHECK((fx::diff(flags)[0] && !fx::diff(flags)[1] && fx::diff(flags, 2)[1] && !fx::diff(flags, 2)[2]));
}

TEST_CASE("a first difference reads two slices") {
  const auto plan = fx::explain(zeros(7), fx::diff(zeros(8)));
  REQUIRE(plan.launches.size() == 1);
  CHECK(plan.launches.front().operands.size() == 3);
}

TEST_CASE("the array API's permutations") {
  const auto x = zeros(2, 3, 4, 5);
  CHECK(fx::permute_dims(x, 1, -1, 0, 2).strides() == fx::strides{20, 1, 60, 5});
  CHECK(fx::matrix_transpose(x).strides() == fx::strides{60, 20, 1, 5});
  CHECK(extents_of(fx::moveaxis(x, {0, 1}, {-1, -3})) == int64s{4, 3, 5, 2});
  const int last_two[] = {2, 3};
  CHECK(extents_of(fx::moveaxis(x, last_two, {1, 0})) == int64s{5, 4, 2, 3});
  CHECK(extents_of(fx::concat(fx::axis{-1}, x, x)) == int64s{2, 3, 4, 10});
  CHECK_THROWS_WITH(fx::moveaxis(x, {0, 1}, {3, -1}), "moveaxis: axis 3 is repeated");
  CHECK_THROWS_WITH(fx::permute_dims(x, 0, 1, 2, 4), "permute_dims: axis 4 is out of bounds for rank 4");
}
