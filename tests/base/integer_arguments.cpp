// An integer argument that does not fit is refused, never wrapped.
#include <fancy/dynamic.hpp>
#include <fancy/prepare.hpp>
#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>

#include "support/harness.hpp"

TEST_CASE("the highest unsigned value is not -1") {
  constexpr std::uint64_t huge = UINT64_MAX;
  const auto x = counting(2, 3);
  const auto i = array_of({0, 1});
  CHECK_THROWS_AS(fx::flip(x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::transpose(x, huge, 0), fx::shape_error);
  CHECK_THROWS_AS(fx::swapaxes(x, 0, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::moveaxis(x, huge, 0), fx::shape_error);
  CHECK_THROWS_AS(fx::expand_dims(x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::squeeze(x(_, ":1"_s), huge), fx::shape_error);
  CHECK_THROWS_AS(fx::diagonal(x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::reshape(x, 2, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::roll(x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::roll(x, 1, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::repeat(x, 2, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::sliding_window_view(x, 2, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::take(x, i, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::take_along_axis(x, x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::concatenate(fx::axis{huge}, x, x), fx::shape_error);
  CHECK_THROWS_AS(fx::sum(x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::sort(x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::cumsum(x, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::prepare(i, huge), fx::shape_error);
  CHECK_THROWS_AS(fx::strides{huge}, fx::shape_error);
  CHECK_THROWS_AS(x(huge), fx::index_error);
}

TEST_CASE("an axis is not cut to 32 bits") {
  constexpr std::int64_t wide = std::int64_t{1} << 32;
  const auto x = counting(2, 3);
  CHECK_THROWS_AS(fx::flip(x, wide), fx::shape_error);
  CHECK_THROWS_AS(fx::take(x, 0, wide), fx::shape_error);
  CHECK_THROWS_AS(fx::roll(x, 1, wide + 1), fx::shape_error);
  CHECK_THROWS_AS(fx::stack(fx::axis{wide}, x, x), fx::shape_error);
  CHECK_THROWS_AS(fx::sum(x, wide), fx::shape_error);
  CHECK_THROWS_AS(fx::cpu{wide + 1}, std::invalid_argument);
}

TEST_CASE("a slice bound is clamped at its true value, as in Python") {
  const auto x = counting(3);
  CHECK(x(slice(0, UINT64_MAX)).size() == 3);
  CHECK(x(slice(UINT64_MAX, none)).size() == 0);
}
