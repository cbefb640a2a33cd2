// Reductions down columns that make no vectors, against plain loops. The elements are small whole numbers, so
// every sum is exact.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace odd_columns_test {
namespace {

auto first_launch(const auto& value) {
  return fx::explain(gpu_like_executor{}, [&](auto exec) { fx::eval(exec, value); }).launches.at(0);
}

TEST_CASE("long columns are summed and searched by any team, in the kernel along rows") {
  using fx::detail::along_rows, fx::detail::down_columns;
  for (const auto& [shape, method] : {std::pair{fx::shape{2, 67, 129}, down_columns},
                                      {fx::shape{1, 1030, 71}, down_columns},
                                      {fx::shape{11, 203, 7}, down_columns},
                                      {fx::shape{30, 77, 3}, along_rows},
                                      {fx::shape{90, 15, 2}, along_rows},
                                      {fx::shape{70, 67, 4}, along_rows},
                                      {fx::shape{20, 70, 12}, down_columns}}) {
    INFO(shape);
    const int64_t length = shape[1], columns = shape[2];
    const floats values = small_numbers(shape[0] * length * columns), weights = small_numbers(length);
    floats sums(shape[0] * columns), best(sums.size(), -100);
    int64s places(sums.size());
    for (int64_t k = 0; k < std::ssize(values); ++k) {
      const int64_t result = k / (length * columns) * columns + k % columns, place = k / columns % length;
      sums[result] += values[k] * weights[place];
      if (values[k] > best[result]) places[result] = place;
      best[result] = std::max(best[result], values[k]);
    }
    const auto x = upload(shape, values);
    const auto weighted = fx::sum(x * upload(weights)(_, newaxis), 1);
    CHECK(first_launch(weighted).strategy == method);
    CHECK(first_launch(weighted).offset_bits == 32);
    for (const fx::detail::tuning forced :
         {fx::detail::tuning{}, {.members = 1}, {.members = 64}, {.splits = 3, .members = 4}}) {
      const auto exec = gpu_like_executor{}.forcing(forced);
      CHECK(values_of(exec, weighted) == sums);
      CHECK(values_of(exec, fx::argmax(x, 1)) == places);
    }
  }
}

TEST_CASE("the idle teams beside a tall matrix's few columns neither read nor write") {
  constexpr int length = 4099;
  for (const int columns : {19, 24, 50}) {
    CAPTURE(columns);
    const floats values = small_numbers(int64_t{length} * columns);
    floats totals(columns), expected;
    for (std::size_t k = 0; k < values.size(); ++k) totals[k % columns] += values[k];
    for (std::size_t k = 0; k < values.size(); ++k) expected.push_back(values[k] - totals[k % columns]);
    const auto x = upload(fx::shape{length, columns}, values);
    for (const int splits : {0, 1, 5})
      CHECK(values_of(gpu_like_executor{}.forcing({.splits = splits}), x - fx::sum(x, 0)) == expected);
  }
}

TEST_CASE("where packs of short columns overlap, no element is updated twice") {
  constexpr int planes = 2, length = 3;
  for (const int columns : {257, 258, 259}) {
    CAPTURE(columns);
    const floats values = small_numbers(int64_t{planes} * length * columns);
    floats sums(std::size_t{planes} * columns), raised;
    const auto result_of = [&](int k) { return k / (length * columns) * columns + k % columns; };
    for (int k = 0; k < std::ssize(values); ++k) sums[result_of(k)] += values[k];
    for (int k = 0; k < std::ssize(values); ++k) raised.push_back(values[k] + sums[result_of(k)]);
    const auto x = upload(fx::shape{planes, length, columns}, values);
    const gpu_like_executor exec;
    CHECK(values_of(exec, fx::sum(x, 1)) == sums);
    CHECK(values_of(exec, x + fx::sum(x, 1, fx::keepdims)) == raised);

    const auto added = zeros<float>(planes, columns);
    fx::add_at(exec, added(array_of({0, 1})), fx::sum(x, 1));
    CHECK(contents(added) == sums);
    fx::assign(exec, x, x + fx::sum(x, 1, fx::keepdims));
    CHECK(contents(x) == raised);
  }
}

TEST_CASE("rows that mostly read a shared, strided table have their threads side by side") {
  constexpr int points = 70, centres = 301;
  const floats places = small_numbers(int64_t{2} * (points + centres));
  int64s expected;
  for (int p = 0; p < points; ++p) {
    floats distances;
    for (int c = 0; c < centres; ++c) distances.push_back(std::abs(places[p] - places[points + 2 * c]));
    expected.push_back(std::min_element(distances.begin(), distances.end()) - distances.begin());
  }
  const auto all = upload(places);
  const auto nearest =
      fx::argmin(fx::abs(all(slice(points))(_, newaxis) - all(slice(points, points + 2 * centres, 2))), 1);
  for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, nearest) == expected); });
#if !defined(FANCY_TEST_JIT)
  CHECK(fx::explain(gpu_like_executor{}, zeros<int64_t>(points), nearest).launches.at(0).strategy ==
        "reduce down columns");
#endif
}

TEST_CASE("rows of one pack are walked across if it is no vector, or has several passes") {
  constexpr int rows = 50;
  const floats values = small_numbers(4 * rows + 1);
  const auto all = upload(values);
  for (const int lead : {0, 1}) {
    floats sums(rows), both(rows, -100);
    for (int k = 0; k < 4 * rows; ++k) {
      sums[k / 4] += values[lead + k];
      both[k / 4] = std::max(both[k / 4], values[lead + k]);
    }
    for (int row = 0; row < rows; ++row) both[row] += sums[row];
    const fx::view<float, 2, space> x(all.data() + lead, fx::shape{rows, 4});
    CHECK(values_of(gpu_like_executor{}, fx::sum(x, 1)) == sums);
    CHECK(values_of(gpu_like_executor{}, fx::sum(x, 1) + fx::max(x, 1)) == both);
    if (fx::detail::is_specialised) continue;
    CHECK((first_launch(fx::sum(x, 1)).strategy == fx::detail::down_columns) == (lead == 1));
    CHECK(first_launch(fx::sum(x, 1) + fx::max(x, 1)).strategy == fx::detail::down_columns);
  }
}

TEST_CASE("rows of short lines that lie far apart are walked along") {
  const floats values = small_numbers(50 * 40 * 4);
  floats sums(50);
  for (std::size_t k = 0; k < values.size(); ++k) sums[k / 160] += k % 4 < 3 ? values[k] : 0;
  const auto total = fx::sum(upload(fx::shape{50, 40, 4}, values)(ellipsis, ":3"_s), 1, 2);
  CHECK(first_launch(total).strategy == fx::detail::along_rows);
  CHECK(first_launch(total).offset_bits == 32);
  CHECK(values_of(gpu_like_executor{}, total) == sums);
}

}  // namespace
}  // namespace odd_columns_test
