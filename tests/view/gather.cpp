// Reads where comparable libraries have gone wrong. The literal results are NumPy's.
#include <cstdint>
#include <limits>

#include "support/harness.hpp"

namespace gather_test {
namespace {

template <class Expression>
void check_read(const Expression& e, const int64s& extents, const ints& values) {
  CHECK(extents_of(e) == extents);
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, e) == values); });
}

}  // namespace

TEST_CASE("index arrays broadcast together, and are not an outer product") {
  const auto a = counting(3, 4);
  check_read(a(array_of({0, 2}), array_of({1, 3})), {2}, {1, 11});
  check_read(a(array_of({0, 2})(_, newaxis), array_of({1, 3})), {2, 2}, {1, 3, 9, 11});
}

TEST_CASE("an integer counts as an index array when the gathered axes are placed") {
  const auto a = counting(2, 3, 4);
  const auto i = array_of({3, 0, 2});
  // Square on purpose: a wrong placement keeps the shape and transposes the data.
  check_read(a(1, _, i), {3, 3}, {15, 19, 23, 12, 16, 20, 14, 18, 22});
  check_read(a(1)(_, i), {3, 3}, {15, 12, 14, 19, 16, 18, 23, 20, 22});
}

TEST_CASE("a new axis, or an ellipsis of no axes, separates index arrays") {
  const auto a = counting(2, 3, 4);
  const auto i = array_of({2, 0});
  const auto j = array_of({1, 3});
  check_read(a(_, i, j), {2, 2}, {9, 3, 21, 15});
  check_read(a(_, i, ellipsis, j), {2, 2}, {9, 21, 3, 15});
  check_read(a(_, i, newaxis, j), {2, 2, 1}, {9, 21, 3, 15});
  check_read(a(newaxis, 1, i), {1, 2, 4}, {20, 21, 22, 23, 12, 13, 14, 15});
}

TEST_CASE("slice bounds are clamped") {
  const auto a = counting(7);
  check_read(a("5:2"_s), {0}, {});
  check_read(a("4:-1:-1"_s), {0}, {});
  check_read(a("4::-1"_s), {5}, {4, 3, 2, 1, 0});
  check_read(a("99:-99:-3"_s), {3}, {6, 3, 0});
  check_read(a("-99::-1"_s), {0}, {});
  check_read(a(slice(none, 2)), {2}, {0, 1});
  check_read(a(slice(-2, none)), {2}, {5, 6});
  check_read(a(slice(std::size_t{1}, std::int8_t{-4})), {2}, {1, 2});
}

TEST_CASE("extreme slice bounds and steps do not overflow") {
  constexpr auto lowest = std::numeric_limits<std::int64_t>::min();
  constexpr auto highest = std::numeric_limits<std::int64_t>::max();
  const auto a = counting(7, 3)(_, 0);
  check_read(a(slice(none, none, lowest)), {1}, {18});
  check_read(a(slice(2, none, highest)), {1}, {6});
  check_read(a(slice(lowest, highest)), {7}, {0, 3, 6, 9, 12, 15, 18});
  check_read(a(slice(highest, lowest, -3)), {3}, {18, 9, 0});
}

TEST_CASE("a slice keeps its step beside an index array") {
  check_read(counting(2, 7)(array_of({1, 0}), "5::-2"_s), {2, 3}, {12, 10, 8, 5, 3, 1});
}

TEST_CASE("a negative index wraps by its own axis, and the index array is left alone") {
  const auto i = array_of({-1, -2});
  check_read(counting(2, 5)(i, i), {2}, {9, 3});
  CHECK(contents(i) == ints{-1, -2});
}

TEST_CASE("empty sources and empty indices give empty results") {
  check_read(zeros(3, 0)(array_of({2, 2})), {2, 0}, {});
  check_read(zeros(3, 2)(zeros(0, 4)), {0, 4, 2}, {});
  check_read(zeros(0, 2)(zeros(0)), {0, 2}, {});
}

TEST_CASE("rank 0") {
  const auto a = counting(2, 3);
  CHECK(fx::item(a(1, -1)) == 5);
  check_read(a(1, 2, ellipsis)(newaxis), {1}, {5});
  check_read(a(array_of({0, 1})(1)), {3}, {3, 4, 5});
  check_read(a(array_of({1})), {1, 3}, {3, 4, 5});
}

TEST_CASE("rank 8, with no two axes that merge") {
  ints bit_reversed;
  for (int position = 0; position != 256; ++position) {
    int reversed = 0;
    for (int bit = 0; bit != 8; ++bit) reversed |= ((position >> bit) & 1) << (7 - bit);
    bit_reversed.push_back(reversed);
  }
  check_read(fx::transpose(counting(2, 2, 2, 2, 2, 2, 2, 2)), int64s(8, 2), bit_reversed);
}

TEST_CASE("an index array may have negative and zero strides") {
  const auto a = array_of({10, 20, 30, 40, 50, 60});
  const auto i = upload(fx::shape{2, 3}, ints{0, 5, 1, 4, 2, 3});
  check_read(a(fx::transpose(i)("::-1"_s)), {3, 2}, {20, 40, 60, 30, 10, 50});
  check_read(a(fx::broadcast_to(i(_, "1:2"_s), 2, 3)), {2, 3}, {60, 60, 60, 30, 30, 30});
}

TEST_CASE("steps and gathers compose") {
  const auto chain = counting(2, 20)(_, "1::3"_s)(_, "::-2"_s)(fx::list(1, 1, 0))(_, array_of({3, 0}));
  check_read(chain, {3, 2}, {21, 39, 21, 39, 1, 19});
}

TEST_CASE("transpose permutes the axes of a gather") {
  const auto rows = counting(3, 2, 2)(array_of({2, 0}));
  check_read(fx::transpose(rows, 1, 2, 0), {2, 2, 2}, {8, 0, 9, 1, 10, 2, 11, 3});
}

TEST_CASE("a paged read computes its indices inside the statement") {
  const auto cache = counting(4, 2, 2);
  const auto pages = upload(fx::shape{2, 2}, ints{3, 0, 1, 2});
  const auto position = fx::arange(3);
  check_read(cache(pages(_, position / 2), position % 2), {2, 3, 2},
             {12, 13, 14, 15, 0, 1, 4, 5, 6, 7, 8, 9});
}

TEST_CASE("an expression is subscripted like an array") {
  const auto sums = counting(3, 1) * 10 + counting(4);
  check_read(sums(array_of({2, 0}), "::-2"_s), {2, 2}, {23, 21, 3, 1});
}

TEST_CASE("take_along_axis") {
  const auto a = counting(2, 3);
  const auto i = upload(fx::shape{2, 2}, ints{2, 0, -2, 1});
  check_read(fx::take_along_axis(a, i, 1), {2, 2}, {2, 0, 4, 4});
  check_read(fx::take_along_axis(a, i("1:"_s), -1), {2, 2}, {1, 1, 4, 4});
  check_read(fx::take_along_axis(a, upload(fx::shape{1, 3}, ints{1, 0, 1}), 0), {1, 3}, {3, 1, 5});
}

TEST_CASE("gathers of many blocks, with rows of every awkward width") {
  constexpr int rows = 101;
  for (const int width : {1, 2, 3, 4, 33, 1024}) {
    CAPTURE(width);
    ints picks;
    ints expected;
    for (int k = 0; k != 40000 / width; ++k) {
      picks.push_back(k * 7 % rows);
      for (int column = 0; column != width; ++column) expected.push_back(picks.back() * width + column);
    }
    check_read(counting(rows, width)(upload(picks)), {40000 / width, width}, expected);
  }
}

}  // namespace gather_test
