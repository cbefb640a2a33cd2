// sort, argsort and topk along each axis and within segments: stable, with NaN last and -0 equal to 0.
#include <fancy/segments.hpp>
#include <fancy/sort.hpp>

#include "support/line_checks.hpp"

namespace sorting_test {
namespace {

template <class T>
int64s stable_order(const std::vector<T>& line, fx::sort_order direction) {
  int64s order = sequence<std::int64_t>(std::ssize(line));
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    if (direction == fx::descending) std::swap(a, b);
    return line[a] < line[b] || (std::isnan(line[b]) && !std::isnan(line[a]));
  });
  return order;
}

template <class Body>
void for_each_sorter(const Body& body) {
#ifndef __CUDACC__
  body(fx::cpu{3});
#endif
  body(gpu_like_executor{});
}

template <class T>
struct sorted_array {
  std::vector<T> values;
  int64s positions;

  /// The first `k` of each line.
  sorted_array(const std::vector<T>& from, int64s extents, int axis, std::int64_t k,
               fx::sort_order direction) {
    const auto lines = lines_along(extents, {axis});
    extents[axis] = k;
    const auto results = lines_along(extents, {axis});
    values.resize(extents[0] * extents[1] * extents[2]);
    positions.resize(values.size());
    for (std::size_t line = 0; k > 0 && line != lines.size(); ++line) {
      const int64s order = stable_order(picked(from, lines[line]), direction);
      for (std::int64_t rank = 0; rank < k; ++rank) {
        positions[results[line][rank]] = order[rank];
        values[results[line][rank]] = from[lines[line][order[rank]]];
      }
    }
  }
};

template <class T>
void check_sort(const std::vector<T>& values, const int64s& extents, int axis, fx::sort_order direction) {
  INFO("extents ", extents, ", axis ", axis);
  const auto x = upload(fx::shape{extents[0], extents[1], extents[2]}, values);
  const sorted_array<T> expected(values, extents, axis, extents[axis], direction);
  for_each_sorter([&](const auto& exec) {
    CHECK(bool(contents(fx::argsort(exec, x, axis, direction)) == expected.positions));
    CHECK(identical(contents(fx::sort(exec, x, axis - 3, direction)), expected.values));
  });
}

template <class T>
void check_topk(const std::vector<T>& values, const int64s& extents, int axis, std::int64_t k,
                fx::sort_order direction) {
  INFO("extents ", extents, ", axis ", axis, ", k ", k);
  const auto x = upload(fx::shape{extents[0], extents[1], extents[2]}, values);
  const sorted_array<T> expected(values, extents, axis, k, direction);
  for_each_sorter([&](const auto& exec) {
    const auto [first, indices] = fx::topk(exec, x, k, axis, direction);
    CHECK(bool(contents(indices) == expected.positions));
    CHECK(identical(contents(first), expected.values));
  });
}

/// Sorts arrays of a few shapes, filled from `choices` so that ties are many.
template <class T>
void check_sorts(const std::vector<T>& choices) {
  for (const int64s& extents :
       {int64s{1, 1, 1}, {2, 0, 3}, {3, 4, 5}, {1, 2, 6001}, {4100, 1, 2}, {257, 3, 20}}) {
    const std::int64_t size = extents[0] * extents[1] * extents[2];
    const auto values = picked(choices, drawn<std::int64_t>(size, 0, static_cast<int>(choices.size()) - 1));
    for (const int axis : {0, 1, 2}) {
      if (extents[axis] < 3 && size > 100) continue;
      const auto direction = (axis + size) % 2 == 0 ? fx::ascending : fx::descending;
      check_sort(values, extents, axis, direction);
      check_topk(values, extents, axis, std::min<std::int64_t>(extents[axis] / 2, 700), direction);
    }
  }
}

}  // namespace

TEST_CASE_TEMPLATE("floats, with both zeros and both signs of NaN", T, float, double) {
  constexpr T tiny = std::numeric_limits<T>::denorm_min();
  check_sorts<T>({0.0, -0.0, not_a_number, -not_a_number, infinity, -infinity, 1.5, -1.5, -2, tiny, -tiny});
}

TEST_CASE("64-bit keys that differ only in their high or low bits") {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  check_sorts<std::int64_t>({0, -1, 1, most, most - 1, -most - 1, -most, most / 2, -(most / 2)});
}

TEST_CASE("short keys") { check_sorts<std::int16_t>({0, -1, 1, 32767, -32768, 256, -256}); }

TEST_CASE("lines of every size of network") {
  for (std::int64_t length = 2; length <= 4096; length *= 2) {
    for (const std::int64_t extent : {length - length / 4, length}) {
      const std::int64_t lines = 4096 / length + 1;
      check_sort(drawn<float>(lines * extent, -3000, 3000), {1, lines, extent}, 2, fx::ascending);
    }
  }
}

TEST_CASE("more long lines than one radix sort takes") {
  check_sort(drawn<float>(std::int64_t{258} * 4097, -9, 9), {1, 258, 4097}, 2, fx::descending);
}

TEST_CASE("the first k, from a part of a network to several rounds of a tournament") {
  for (const std::int64_t length : {9, 31, 256, 3000, 9000, 140'000}) {
    const std::int64_t lines = length > 10'000 ? 1 : 3;
    const floats values = drawn<float>(lines * length, -30'000, 30'000);
    for (const std::int64_t k : {0, 1, 2, 8, 9, 17, 200, 300, 2048, 2049})
      if (k <= length && (lines > 1 || k % 2 == 0))
        check_topk(values, {1, lines, length}, 2, k, fx::descending);
  }
}

TEST_CASE("the first k of equal, rising and mostly masked lines") {
  constexpr int length = 5000;
  floats values(std::size_t{3} * length, -infinity);
  for (int k = 0; k < length; ++k) {
    values[k] = 1;
    values[length + k] = static_cast<float>(k);
  }
  values.back() = 0;
  check_topk(values, {1, 3, length}, 2, 50, fx::descending);
}

TEST_CASE("topk takes the largest along the last axis unless told, and refuses a k that does not fit") {
  const auto x = upload<float>(fx::shape{2, 3}, {1, 3, 3, 6, 5, 4});
  CHECK(contents(fx::topk(x, 2).indices) == int64s{1, 2, 0, 1});
  CHECK(contents(fx::topk(x, 1, fx::ascending).values) == floats{1, 4});
  CHECK(contains(message_of<fx::shape_error>([&] { fx::topk(x, 4); }),
                 "k is 4, but axis 1 of shape (2, 3) has 3 elements"));
  CHECK(contains(message_of<fx::shape_error>([&] { fx::topk(x, -1, 0); }), "k is -1, but axis 0"));
  CHECK(contains(message_of<fx::shape_error>([&] { fx::topk(x, 1, 2); }), "axis 2 is out of bounds"));
}

TEST_CASE("within segments") {
  const auto rows = fx::segments(array_of({0, 3, 3, 5}), 5);
  const auto v = upload<double>(fx::shape{5, 2}, {2, 0, 8, -1, 2, 7, -1, 4, -3, 5});
  for_each_sorter([&](const auto& exec) {
    CHECK(contents(fx::argsort(exec, v, rows)) == int64s{0, 1, 2, 0, 1, 2, 4, 3, 3, 4});
    CHECK(contents(fx::sort(exec, v, rows, fx::descending)) ==
          std::vector<double>{8, 7, 2, 0, 2, -1, -1, 5, -3, 4});
  });
}

TEST_CASE("unsigned keys, along the last axis unless told") {
  const auto x = upload<std::uint8_t>(fx::shape{2, 3}, {200, 0, 127, 255, 128, 1});
  CHECK(contents(fx::argsort(x)) == int64s{1, 2, 0, 2, 1, 0});
  CHECK(values_of(fx::astype<int>(fx::sort(gpu_like_executor{}, x > 127, fx::axis{0}))) ==
        ints{1, 0, 0, 1, 1, 0});
  CHECK_THROWS_AS(fx::argsort(x, 2), fx::shape_error);
}

TEST_CASE("rows are ordered by a key in one line") {
  const auto key = array_of({0.5F, -1.0F, 0.25F});
  CHECK(values_of(counting<float>(3, 2)(fx::argsort(key))) == floats{2, 3, 4, 5, 0, 1});
}

}  // namespace sorting_test
