// Spellings that a user of NumPy or of the standard library tries first. The literal results are NumPy's.
#include <array>
#include <fancy/iterator.hpp>
#include <fancy/sets.hpp>
#include <span>

#include "support/harness.hpp"

namespace habits_test {

TEST_CASE("a shape may be in braces or in a container") {
  const auto x = counting(2, 3);
  const std::size_t three = 3;
  const int plain[] = {3, 2};
  const std::vector<short> unknown{3, 2};
  for (const int64s& extents :
       {extents_of(fx::reshape(x, {three, -1})), extents_of(fx::reshape(x, std::array{-1, 2})),
        extents_of(fx::reshape(x, plain)), extents_of(fx::reshape(x, std::span(plain))),
        extents_of(fx::reshape(x, fx::shape<2>(unknown))), extents_of(fx::broadcast_to(x(0, ":2"_s), {3, 2})),
        extents_of(fx::broadcast_to(7, std::array{3, 2})), extents_of(fx::tile(x(0, ":1"_s), {3, 2})),
        extents_of(fx::full({3, 2}, 1.0)), extents_of(fx::full<int>(std::array{3, 2}, 1)),
        extents_of(fx::linear_index<int>({3, 2})), extents_of(fx::indices({3, 2})(0)),
        extents_of(fx::host_view(plain, {3, 2}, {0, 1})), extents_of(fx::host_view(x.data(), {three, 2})),
        extents_of(fx::host_view(x.data(), plain, std::array{1, 3})),
        extents_of(fx::array<int, 2, space>(std::array{3, 2})), extents_of(fx::array<int, 2, space>(unknown)),
        extents_of(fx::array<int, 2, space>({three, 2})),
        extents_of(fx::array<int, 2, space>(fx::cpu{}, std::array{3, 2}))})
    CHECK(extents == int64s{3, 2});
  CHECK(extents_of(fx::reshape(x, {-1})) == int64s{6});
  CHECK(extents_of(fx::sliding_window_view(x, {2, 2})) == int64s{1, 2, 2, 2});
  CHECK(extents_of(fx::sliding_window_view(x, {1, 2}, {1, 0})) == int64s{1, 3, 1, 2});
  CHECK(extents_of(fx::sliding_window_view(x, std::array{2}, std::vector{1})) == int64s{2, 2, 2});
  CHECK(fx::broadcast_shapes({3, 1}, {2}) == fx::shape{3, 2});
  CHECK(fx::broadcast_shapes(std::array{3, 1}, fx::shape{2}) == fx::shape{3, 2});
  CHECK(fx::ravel_index({2, 1}, {3, 2}) == 5);
  CHECK(fx::unravel_index(5, {3, 2}) == fx::coordinates{2, 1});
  CHECK(!fx::in_bounds({1, 2}, {3, 2}));
  CHECK_THROWS_WITH(fx::shape<3>{unknown}, "shape: a list of 2 integers is given where 3 are needed");
  CHECK_THROWS_AS(fx::reshape(x, {~std::uint64_t{0}, 2}), fx::shape_error);
}

TEST_CASE("axes may be in braces or in a container") {
  const auto x = counting(2, 3);
  const ints turned{0, 3, 1, 4, 2, 5};
  CHECK(values_of(fx::transpose(x, {1, 0})) == turned);
  CHECK(values_of(fx::permute_dims(x, ints{-1, 0})) == turned);
  CHECK(values_of(fx::moveaxis(x, ints{0}, {1})) == turned);
  CHECK(values_of(fx::flip(x, {0, 1})) == ints{5, 4, 3, 2, 1, 0});
  CHECK(values_of(fx::flip(x, ints{})) == contents(x));
  CHECK(extents_of(fx::expand_dims(x, {0, 3})) == int64s{1, 2, 3, 1});
  CHECK(extents_of(fx::squeeze(x(newaxis), std::array{0})) == int64s{2, 3});
  CHECK(values_of(fx::roll(x, 1, {0, 1})) == ints{5, 3, 4, 2, 0, 1});
  CHECK(values_of(fx::roll(x, ints{1, -1, 3}, std::array{0, 1, 1})) == ints{4, 5, 3, 1, 2, 0});
  CHECK(values_of(fx::sum(counting(2, 2, 2), std::array{0, 2})) == int64s{10, 18});
  CHECK_THROWS_WITH(fx::roll(x, ints{1, 1, 1}, ints{0, 1}), "roll: 3 shifts cannot be paired with 2 axes");
  CHECK_THROWS_WITH(fx::moveaxis(x, ints{0, 1}, ints{1}), "moveaxis: 2 axes cannot be moved to 1 places");
  CHECK_THROWS_AS(fx::flip(x, ints(9)), fx::shape_error);
}

TEST_CASE("any one axis may be an fx::axis") {
  const auto x = counting(2, 2);
  const fx::axis last{1};
  for (const ints& swapped : {values_of(fx::flip(x, last)), values_of(fx::roll(x, 1, last)),
                              values_of(fx::take(x, fx::list(1, 0), last))})
    CHECK(swapped == ints{1, 0, 3, 2});
  CHECK(extents_of(fx::repeat(fx::expand_dims(x, last), 3, last)) == int64s{2, 3, 2});
}

TEST_CASE("zeros, ones, and arrays like another") {
  const auto x = fx::zeros_like(counting(3));
  x(1) = 5;
  CHECK(contents(x) == ints{0, 5, 0});
  CHECK(values_of(fx::ones({1, 2}) + fx::zeros<int>(2)) == std::vector{1.0, 1.0});
  CHECK(contents(fx::full_like(x, 2.7)) == ints{2, 2, 2});
  CHECK(extents_of(fx::empty_like<float>(x(newaxis))) == int64s{1, 3});
}

TEST_CASE("isclose, logic by name, and bincount with no length") {
  const double inf = INFINITY;
  const auto a = array_of({1.0, 1.0, 0.0, inf, inf, 1.0, inf - inf});
  const auto b = array_of({1.000009, 1.00002, 1e-9, inf, -inf, inf, inf - inf});
  CHECK(values_of(fx::isclose(a, b)) == std::vector{true, false, true, true, false, false, false});
  CHECK(values_of(fx::isclose(array_of<unsigned>({99, 97}), 100, 0, 2)) == std::vector{true, false});
  const auto k = counting(4);
  CHECK(values_of(fx::logical_or(fx::logical_not(k), fx::logical_and(k, k > 2))) ==
        std::vector{true, false, false, true});
  CHECK(contents(fx::bincount(array_of({3, 1, 3}))) == int64s{0, 1, 0, 2});
  CHECK(fx::bincount(zeros(0)).size() == 0);
  CHECK_THROWS_AS(fx::bincount(array_of({-2})), fx::index_error);
}

TEST_CASE("pad's widths may be nested braces, pairs or containers") {
  const auto v = array_of({7});
  CHECK(values_of(fx::pad(v, {{1, 2}})) == ints{0, 7, 0, 0});
  CHECK(values_of(fx::pad(v, std::pair{1, 2})) == ints{0, 7, 0, 0});
  CHECK(values_of(fx::pad(v, std::array{1, 2})) == ints{0, 7, 0, 0});
  CHECK(extents_of(fx::pad(counting(1, 1), {{1, 2}})) == int64s{4, 4});
  CHECK(extents_of(fx::pad(counting(1, 1), std::vector<ints>{{1, 2}, {0, 1}})) == int64s{4, 2});
  CHECK_THROWS_AS(fx::pad(v, std::vector<std::pair<int, int>>(2)), fx::shape_error);
}

TEST_CASE("clip may lack a bound") {
  const auto x = array_of<std::int8_t>({-5, 2, 9});
  CHECK(values_of(fx::clip(x, 2, none)) == std::vector<std::int8_t>{2, 2, 9});
  CHECK(values_of(fx::clip(x, none, 300)) == contents(x));
  CHECK(values_of(fx::clip(x, none, 2.5)) == std::vector{-5.0, 2.0, 2.5});
  CHECK(values_of(fx::clip(x, none, none)) == contents(x));
}

TEST_CASE("an accumulation takes its index as an argument") {
  const auto x = zeros(3);
  fx::add_at(x, array_of({0, 2, 2}), array_of({1, 2, 3}));
  fx::maximum_at(plain_executor{}, x, fx::or_skip(array_of({1, 9})), 4);
  CHECK(contents(x) == ints{1, 4, 5});
}

TEST_CASE("a reshape that needs no copy has data() and a view") {
  const auto x = counting(4, 3);
  CHECK(fx::reshape(x, 2, -1).data() == x.data());
  CHECK(fx::ravel(fx::reshape(x("1:"_s), 1, 9)).data() == x.data() + 3);
  const auto strided = fx::reshape(x(_, ":2"_s), 2, 2, 2);
  CHECK(fx::view_of(strided).strides() == fx::strides{6, 3, 1});
  CHECK(contains(message_of<fx::shape_error>([&] { strided.data(); }), "(6, 3, 1), which are not row-major"));
  CHECK(
      contains(message_of<fx::shape_error>([&] { fx::ravel(fx::transpose(x)).data(); }), "no strides give"));
  const auto kept = fx::view_of(fx::reshape(counting(2, 2), -1));
  CHECK(values_of(kept) == ints{0, 1, 2, 3});
}

TEST_CASE("an axis of one element keeps its stride") {
  CHECK(counting(3, 4)("1:2"_s).strides() == fx::strides{4, 1});
  CHECK(fx::transpose(counting(1, 4)).strides() == fx::strides{1, 4});
}

TEST_CASE("an iterator has ->") {
  struct point {
    int x, y;
  };
  const auto points = array_of<point>({{1, 2}, {3, 4}});
  const auto index = array_of({1, 5});
  points(index).begin()->x = 9;
  CHECK(contents(points)[1].x == 9);
  CHECK(std::make_reverse_iterator(points(fx::or_skip(index)).end())->y == 0);
  CHECK(fx::map([](int k) { return point{k, -k}; }, index).begin()->y == -1);
}

}  // namespace habits_test
