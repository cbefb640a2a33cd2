// Segments as an index, reductions and scans within them, and bad offsets.
#include <fancy/prepare.hpp>
#include <fancy/segments.hpp>
#include <numeric>

#include "support/line_checks.hpp"

namespace segments_test {

struct ragged {
  ints offsets{0}, ids;

  explicit ragged(const ints& lengths) {
    for (const int length : lengths) {
      ids.insert(ids.end(), length, count());
      offsets.push_back(offsets.back() + length);
    }
  }
  int count() const { return static_cast<int>(offsets.size()) - 1; }
  int total() const { return offsets.back(); }
};

/// Lengths that end on tiles' edges, cross many tiles, and leave tiles with no element.
inline std::vector<ints> kinds_of_lengths() {
  ints skewed = drawn(600, 0, 12);
  skewed[7] = 9000;
  skewed[8] = 300;
  ints mostly_empty(9000);
  mostly_empty[5000] = 3;
  return {{}, {0, 0}, ints(5000, 1), ints(300, 31), skewed, mostly_empty, {0, 5, 40'000, 0, 1}};
}

template <class Body>
void for_each_segment_plan(const Body& body) {
#ifndef __CUDACC__
  body(fx::cpu{3});
#endif
  for (const auto strategy : {fx::detail::along_rows, fx::detail::down_columns}) {
    CAPTURE(strategy);
    body(gpu_like_executor{}.forcing({.strategy = strategy}));
  }
}

TEST_CASE("a CSR product, for each kind of lengths and each width") {
  for (const ints& lengths : kinds_of_lengths()) {
    for (const int width : {1, 3, 8, 37}) {
      const ragged data(lengths);
      INFO(data.count(), " segments of ", data.total(), " rows of ", width);
      const ints columns = drawn(data.total(), 0, 49);
      const floats weights = drawn<float>(data.total(), -2, 2, 2);
      const floats table = drawn<float>(std::int64_t{50} * width, -3, 3, 3);
      floats expected(lengths.size() * width);
      for (int k = 0; k < data.total(); ++k)
        for (int c = 0; c < width; ++c)
          expected[data.ids[k] * width + c] += table[columns[k] * width + c] * weights[k];
      const auto rows = fx::segments(upload(data.offsets), data.total());
      const auto products =
          upload(fx::shape{50, width}, table)(upload(columns)) * upload(weights)(_, newaxis);
      for_each_segment_plan(
          [&](const auto& exec) { CHECK(bool(contents(fx::sum(exec, products, rows)) == expected)); });
    }
  }
}

TEST_CASE("an index of whole rows may skip, or be bad, anywhere in a segment") {
  const gpu_like_executor exec;
  const auto rows = fx::segments(array_of({0, 6, 7}), 7);
  const auto table = counting<float>(3, 8);
  const auto columns = array_of({1, 2, 3, 1, 0, 3, 2});
  CHECK(values_of(fx::sum(exec, table(fx::or_fill(columns, 100)), rows)(_, 1)) == floats{236, 17});
  CHECK(index_error_of([&] { fx::sum(exec, table(columns), rows); }) == bad_index(3, 0, 3));
}

TEST_CASE("a softmax by segment weighs rows") {
  const auto rows = fx::segments(array_of({0, 4, 4, 5}), 5);
  const auto weights = fx::softmax(zeros<float>(5), rows);
  const auto means = fx::sum(gpu_like_executor{}, counting<float>(5, 8) * weights(_, newaxis), rows);
  CHECK(values_of(means(_, 0)) == floats{12, 0, 32});
}

TEST_CASE("each element's segment, and its place there") {
  for (const ints& lengths : kinds_of_lengths()) {
    const ragged data(lengths);
    const auto rows = fx::segments_of_lengths(upload(lengths), data.total());
    int64s places;
    for (int k = 0; k < data.total(); ++k) places.push_back(k - data.offsets[data.ids[k]]);
    const gpu_like_executor exec;
    CHECK(rows.count() == data.count());
    CHECK(bool(values_of(exec, rows) == int64s(data.ids.begin(), data.ids.end())));
    CHECK(bool(values_of(exec, rows.positions()) == places));
  }
}

TEST_CASE("every reduction, with empty segments") {
  const auto rows = fx::segments(array_of({0, 3, 3, 5}));
  const auto v = array_of<float>({2, 8, 8, -1, 3});
  const gpu_like_executor exec;
  CHECK(values_of(exec, rows.lengths()) == ints{3, 0, 2});
  CHECK(values_of(exec, fx::prod(v, rows)) == floats{128, 1, -3});
  CHECK(values_of(exec, fx::max(v, rows)) == floats{8, -infinity, 3});
  CHECK(values_of(exec, fx::argmax(v, rows)) == int64s{1, -1, 4});
  CHECK(identical(values_of(exec, fx::mean(v, rows)), floats{6, not_a_number, 1}));
  CHECK(identical(values_of(exec, fx::var(v, rows, fx::ddof{1})), floats{12, not_a_number, 8}));
  CHECK(values_of(exec, fx::cumulative_sum(v, rows)) == floats{2, 10, 18, -1, 2});
  CHECK(contains(message_of<fx::shape_error>([&] { fx::sum(v(slice(4)), rows); }),
                 "the segments hold 5 elements, but axis 0 of shape (4,) has 4"));
}

TEST_CASE("a softmax within each segment") {
  const ragged data({3, 0, 200, 1, 40});
  constexpr int heads = 8;
  const floats scores = drawn<float>(std::int64_t{data.total()} * heads, 90, 100);
  std::vector<double> totals(std::size_t{heads} * data.count());
  for (int k = 0; k < data.total() * heads; ++k)
    totals[data.ids[k / heads] * heads + k % heads] += std::exp(double{scores[k]});
  const auto rows = fx::segments(upload(data.offsets), data.total());
  for_each_segment_plan([&](const auto& exec) {
    const floats weights = contents(fx::softmax(exec, upload(fx::shape{data.total(), heads}, scores), rows));
    double worst = 0;
    for (int k = 0; k < data.total() * heads; ++k)
      worst = std::max(worst, std::abs(weights[k] * totals[data.ids[k / heads] * heads + k % heads] /
                                           std::exp(double{scores[k]}) -
                                       1));
    CHECK(worst < 1e-5);
  });
}

TEST_CASE("add_at through segments updates each row once, and only a segment with elements can miss") {
  const gpu_like_executor exec;
  const auto rows = fx::segments(array_of({0, 2, 2, 3, 3}), 3);
  const auto v = array_of<float>({1, 2, 4});
  const auto y = array_of<float>({10, 20, 30, 40, 50});
  fx::add_at(exec, y(rows), v);
  CHECK(contents(y) == floats{13, 20, 34, 40, 50});
  fx::add_at(exec, y(slice(3))(rows), v);
  CHECK(contents(y) == floats{16, 20, 38, 40, 50});
  CHECK(index_error_of([&] { fx::add_at(exec, y(slice(2))(rows), v); }) == bad_index(2, 0, 2));
}

TEST_CASE("a prepared index groups unsorted elements, and leaves out those that it skips") {
  const auto groups = fx::prepare(fx::or_skip(array_of({2, 0, -1, 2, 0, 7})), 4);
  const auto v = array_of<float>({1, 2, 4, 8, 16, 32});
  for_each_segment_plan([&](const auto& exec) {
    CHECK(values_of(exec, fx::sum(v, groups)) == floats{18, 0, 9, 0});
    CHECK(values_of(exec, fx::argmin(v, groups)) == int64s{1, -1, 0, -1});
  });
}

TEST_CASE("repeat with counts") {
  const auto x = counting(2, 3);
  CHECK(values_of(fx::repeat(x, array_of({2, 0, 1}), 1)) == ints{0, 0, 2, 3, 3, 5});
  CHECK(values_of(fx::repeat(x, array_of({2}), 0)) == ints{0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5});
  CHECK(contains(message_of<fx::shape_error>([&] { fx::repeat(x, array_of({1, 2}), 1); }),
                 "counts of shape (2,) do not fit axis 1 of shape (2, 3)"));
  CHECK(contains(message_of<fx::index_error>([&] { values_of(fx::repeat(x, array_of({2, -1, 1}), 1)); }),
                 "length -1 at position 1 is negative"));
}

TEST_CASE("bad offsets are reported with their position, and the executor goes on working") {
  const auto v = counting<float>(4);
  const auto message_for = [&](const ints& offsets) {
    return message_of<fx::index_error>(
        [&] { fx::sum(gpu_like_executor{}, v, fx::segments(upload(offsets), 4)); });
  };
  CHECK(contains(message_for({0, 3, 2, 4}), "offset 2 at position 2 is less than the one before it"));
  CHECK(contains(message_for({0, -5, 4}), "offset -5 at position 1 is negative"));
  CHECK(contains(message_for({1, 2, 4}), "offset 1 at position 0 is not 0"));
  CHECK(contains(message_for({0, 2, 9}), "offset 9 at position 2 is not the total"));
  CHECK(contains(message_for({0}), "offset 0 at position 0 is not the total"));
  CHECK(contains(message_of<fx::shape_error>([&] { fx::segments(upload(ints{}), 0); }),
                 "there are no offsets"));
  CHECK(contents(fx::sum(gpu_like_executor{}, v, fx::segments(array_of({0, 1, 4}), 4))) == floats{0, 6});
}

#ifdef __CUDACC__
// A CPU throws before it reads an element; a GPU's kernels run on, and may join parts that no tile wrote.
TEST_CASE("random offsets reach nothing outside the arrays" *
          doctest::test_suite("reads_unwritten_scratch")) {
  constexpr int total = 30'000;
  const auto rows = fx::segments(upload(drawn(5000, -100, total + 100)), total);
  const auto products =
      counting<float>(50, 8)(upload(drawn(total, 0, 49))) * counting<float>(total)(_, newaxis);
  for_each_segment_plan([&](const auto& exec) {
    CHECK(contains(message_of<fx::index_error>([&] { fx::sum(exec, products, rows); }), "segments: offset"));
  });
  CHECK(contains(message_of<fx::index_error>([&] { fx::eval(rows); }), "segments: offset"));
}

TEST_CASE("more than 2^32 elements" * doctest::test_suite("unsanitized")) {
  constexpr std::int64_t total = (std::int64_t{1} << 32) + 10;
  const auto rows = fx::segments(array_of<std::int64_t>({0, 3, total - 2, total}), total);
  CHECK(values_of(fx::max(fx::arange(total), rows)) == int64s{2, total - 3, total - 1});
  CHECK(values_of(rows(slice(-3, none))) == int64s{1, 2, 2});
}
#endif

}  // namespace segments_test
