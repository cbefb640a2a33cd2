// linspace, eye, triangles, meshgrid and broadcasts of several operands. The literal results are NumPy's.
#include <cmath>

#include "support/harness.hpp"

TEST_CASE("linspace has NumPy's bits") {
  using reals = std::vector<double>;
  CHECK(values_of(fx::linspace(0.1, 0.7, 8)) == reals{0.1, 0.18571428571428572, 0.27142857142857146,
                                                      0.3571428571428571, 0.44285714285714284,
                                                      0.5285714285714286, 0.6142857142857142, 0.7});
  CHECK(values_of(fx::linspace(-1, 0.3, 6, fx::endpoint{false})) ==
        reals{-1, -0.7833333333333333, -0.5666666666666667, -0.35, -0.1333333333333333, 0.08333333333333348});
  CHECK(values_of(fx::linspace(0, 1e-323, 6)) == reals{0, 0, 5e-324, 5e-324, 1e-323, 1e-323});
  CHECK(values_of(fx::linspace(2, 3, 1)) == reals{2});
  CHECK(std::signbit(fx::linspace(-0., -1, 2)[0]));
  CHECK(fx::linspace(2, 3, 0).size() == 0);
  CHECK(fx::linspace(0.1F, 0.7F, 8)[2] == 0.27142855525016785F);
  CHECK(fx::linspace<float>(0.1, 0.7, 8)[2] == 0.27142858505249023F);
  CHECK(values_of(fx::linspace<int>(-3, 2, 5)) == ints{-3, -2, -1, 0, 2});
  CHECK(fx::linspace<std::uint8_t>(0, 256, 4, fx::endpoint{false})[3] == 192);
  CHECK_THROWS_AS(fx::linspace<std::uint8_t>(0, 256, 4), std::overflow_error);
  CHECK_THROWS_WITH(fx::linspace(0, 1, -2), "linspace: the number of values, -2, is negative");
}

TEST_CASE("tril, triu and eye cut along any diagonal") {
  const auto x = counting(2, 3, 4);
  for (const std::int64_t k : int64s{INT64_MIN, -3, -2, -1, 0, 1, 3, 4, INT64_MAX}) {
    CAPTURE(k);
    ints lower, upper, ones;
    for (int value = 0; value < 24; ++value) {
      const int diagonal = value % 4 - value / 4 % 3;
      lower.push_back(diagonal <= k ? value : 0);
      upper.push_back(diagonal >= k ? value : 0);
      if (value < 12) ones.push_back(diagonal == k ? 1 : 0);
    }
    CHECK(values_of(fx::tril(x, k)) == lower);
    CHECK(values_of(fx::triu(x, k)) == upper);
    CHECK(values_of(fx::eye<int>(3, 4, k)) == ones);
  }
  CHECK(fx::tril(fx::full(fx::shape{2, 2}, NAN))[{0, 1}] == 0);
  CHECK(extents_of(fx::triu(zeros(0, 3))) == int64s{0, 3});
  static_assert(std::is_same_v<decltype(fx::eye(2))::value_type, double>);
  static_assert(std::is_same_v<decltype(fx::tril(x > 0))::value_type, bool>);
  CHECK_THROWS_WITH(fx::eye(2, -1), "eye: shape (2, -1) has a negative extent");
}

TEST_CASE("meshgrid") {
  const auto a = array_of({1, 2, 3});
  const auto b = array_of({7, 8});
  const auto [x, y] = fx::meshgrid(a, b);
  CHECK((extents_of(x) == int64s{2, 3} && x.data() == a.data()));
  CHECK(values_of(x) == ints{1, 2, 3, 1, 2, 3});
  CHECK(values_of(y) == ints{7, 7, 7, 8, 8, 8});
  const auto [i, j] = fx::meshgrid(fx::mesh_indexing::ij, a, b);
  CHECK(values_of(i) == ints{1, 1, 2, 2, 3, 3});
  CHECK(values_of(j) == ints{7, 8, 7, 8, 7, 8});
  const auto [p, q, r] = fx::meshgrid(a, b, fx::linear_index(2, 2));
  CHECK((extents_of(p) == int64s{2, 3, 4} && r[{1, 1, 3}] == 3));
  const auto [alone] = fx::meshgrid(a);
  CHECK(extents_of(alone) == int64s{3});
}

TEST_CASE("broadcast_arrays and broadcast_shapes") {
  const auto [column, row, number] = fx::broadcast_arrays(counting(2, 1), counting(3), 2.5);
  CHECK(values_of(column) == ints{0, 0, 0, 1, 1, 1});
  CHECK(values_of(row) == ints{0, 1, 2, 0, 1, 2});
  CHECK((extents_of(number) == int64s{2, 3} && number[{1, 2}] == 2.5));
  static_assert(std::is_same_v<decltype(row.data()), const int*>);
  CHECK(fx::broadcast_shapes(fx::shape{5, 1, 1}, fx::shape{0}, fx::shape{4, 1}) == fx::shape{5, 4, 0});
  CHECK(fx::broadcast_shapes() == fx::shape<0>{});
  CHECK_THROWS_WITH(fx::broadcast_shapes(fx::shape{2}, fx::shape{3}),
                    "broadcast_shapes: shapes (2,) (3,) cannot be broadcast together");
  CHECK_THROWS_WITH(fx::broadcast_arrays(zeros(2), zeros(3)),
                    "broadcast_arrays: shapes (2,) (3,) cannot be broadcast together");
}
