// ravel_index, in_bounds, unravel_index, ceil_div, linear_index and offsets.
#include <cstdint>
#include <limits>

#include "support/harness.hpp"

static_assert(fx::ravel_index({1, 3}, 4, 5) == 8);
static_assert(fx::ravel_index({1, 2, 3}, fx::shape{2, 3, 4}) == 23);
static_assert(fx::ravel_index({69999, 69999}, 70000, 70000U) == 4'899'999'999);

static_assert(fx::in_bounds({0, 0}, 4, 5) && fx::in_bounds({3, 4}, fx::shape{4, 5}));
static_assert(!fx::in_bounds({4, 0}, 4, 5) && !fx::in_bounds({0, 5}, 4, 5) && !fx::in_bounds({0}, 0));
static_assert(!fx::in_bounds({-1, 0}, 4U, 5U) && !fx::in_bounds({0, UINT64_MAX}, 4, 5));

static_assert(fx::unravel_index(23, 2, 3, 4) == fx::coordinates{1, 2, 3});
static_assert(fx::unravel_index(4'899'999'999, 70000, 70000) == fx::coordinates{69999, 69999});
static_assert(fx::unravel_index(std::uint8_t{255}, fx::shape{2, 200}) == fx::coordinates{1, 55});

static_assert(fx::ceil_div(0, 3) == 0 && fx::ceil_div(6, 3) == 2 && fx::ceil_div(7, std::size_t{3}) == 3);
static_assert(fx::ceil_div(-7, 2) == -3 && fx::ceil_div(7, -2) == -3 && fx::ceil_div(-7, -2) == 4);

TEST_CASE_TEMPLATE("ceil_div does not overflow at a type's maximum", T, std::int8_t, std::uint8_t,
                   std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
  constexpr T most = std::numeric_limits<T>::max();
  // Constant evaluation refuses a signed overflow.
  constexpr T quotients[] = {fx::ceil_div(most, T{1}), fx::ceil_div(most, T{2}), fx::ceil_div(most, most),
                             fx::ceil_div(most, T{most - 1})};
  CHECK(quotients[0] == most);
  CHECK(quotients[1] == most / 2 + 1);
  CHECK(quotients[2] == 1);
  CHECK(quotients[3] == 2);
}

TEST_CASE("ravel_index and unravel_index count as nested loops do") {
  int flat = 0;
  for (int i = 0; i != 3; ++i) {
    for (int j = 0; j != 5; ++j, ++flat) {
      CHECK(fx::ravel_index({i, 0, j}, 3, 1, 5) == flat);
      const auto [a, b, c] = fx::unravel_index(flat, 3, 1, 5);
      CHECK(int64s{a, b, c} == int64s{i, 0, j});
    }
  }
}

TEST_CASE("linear_index slices and gathers like an array") {
  for_each_executor([](const auto& exec) {
    const auto positions = fx::linear_index(3, 4, 5);
    CHECK(values_of(exec, positions) == sequence<std::int64_t>(60));
    CHECK(values_of(exec, positions("::-2"_s, 1, "3:"_s)) == int64s{48, 49, 8, 9});
    CHECK(values_of(exec, positions(array_of({-1, 1}), "2:"_s, 4)) == int64s{54, 59, 34, 39});
    CHECK(values_of(exec, fx::linear_index(1 << 20, 1 << 20)(-1, "-2:"_s)) ==
          int64s{(1LL << 40) - 2, (1LL << 40) - 1});
  });
}

TEST_CASE("linear_index refuses a type that cannot hold its last position") {
  CHECK(values_of(fx::linear_index<std::uint8_t>(16, 16)) == sequence<std::uint8_t>(256));
  CHECK_THROWS(fx::linear_index<std::uint8_t>(257));
}

TEST_CASE("offsets follow the strides and the placement rule") {
  const auto x = zeros<float>(2, 3, 4);
  const auto i = array_of({1, 0});
  const auto j = array_of({-1, 2});
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, fx::offsets(x(i, _, j))) == int64s{15, 19, 23, 2, 6, 10});
    const auto flipped = fx::borrow(x)(_, "::-1"_s);
    CHECK(values_of(exec, fx::offsets(flipped(i, _, j))) == int64s{15, 11, 7, 2, -2, -6});
    CHECK(values_of(exec, fx::offsets(flipped(i, _, j), x)) == int64s{23, 19, 15, 10, 6, 2});
    CHECK(index_error_of([&] { values_of(exec, fx::offsets(x(i, _, array_of({0, 4})))); }) ==
          bad_index(4, 2, 4));
  });
}

TEST_CASE("a skipped index has no offset") {
  CHECK(values_of(fx::offsets(zeros(3)(fx::or_skip(array_of({2, 3}))))) == int64s{2, fx::no_offset});
}

TEST_CASE("offsets of eight indexed axes take one launch") {
  const auto x = zeros<char>(2, 3, 2, 3, 2, 3, 2, 3);  // strides 648, 216, 108, 36, 18, 6, 3, 1
  const auto i = array_of({1, 0, -1});
  const auto j = array_of({0, 2, -1});
  const auto addressed = fx::offsets(x(i, j, i, j, i, j, i, j));
  for_each_executor([&](const auto& exec) {
    const auto out = zeros<std::int64_t>(3);
    CHECK(fx::explain(exec, out, addressed).launches.size() == 1);
    fx::assign(exec, out, addressed);
    CHECK(contents(out) == int64s{777, 518, 1295});
  });
}
