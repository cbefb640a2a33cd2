// Reductions whose rows are many lines or windows, or lie under and over rearrangements, against plain loops.
// The elements are small whole numbers, so every sum is exact.
#include <algorithm>
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace rearranged_reductions_test {

template <class Value>
auto only_launch(const Value& value) {
  const auto plan = fx::explain(gpu_like_executor{}, [&](auto exec) { fx::eval(exec, value); });
  REQUIRE(plan.launches.size() == 1);
  return plan.launches[0];
}

TEST_CASE("rows of many lines are right however long those are, and wherever each starts") {
  for (const auto& [count, length] : {std::pair{300, 2}, {70, 16}, {45, 23}, {10, 130}, {2, 4099}}) {
    constexpr int rows = 3;
    const int64_t lines = count, columns = length, size = lines * rows * columns;
    INFO(lines, " lines of ", columns);
    const floats values = small_numbers(size);
    const auto x = upload(fx::shape{lines, rows, columns}, values);
    const auto row_of = [&](int64_t k) { return k / columns % rows; };
    floats totals(rows);
    for (int64_t k = 0; k < size; ++k) totals[row_of(k)] += values[k];
    const floats expected = tabulated(size, [&](int64_t k) { return values[k] - totals[row_of(k)]; });
    const auto centred = x - fx::sum(x, 0, 2, fx::keepdims);
    for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, centred) == expected); });
    for (const int members : {4, 32, 256}) {
      for (const auto strategy : {fx::detail::along_rows, fx::detail::down_columns})
        CHECK(values_of(gpu_like_executor{}.forcing({.strategy = strategy, .members = members}), centred) ==
              expected);
    }
  }
  const auto blocks = zeros<float>(40, 128, 16, 64);
  CHECK(only_launch(blocks - fx::sum(blocks, 1, 3, fx::keepdims)).offset_bits == 32);
}

TEST_CASE("windows of three axes are reduced by a thread each") {
  for (const int columns : {5, 131, 600}) {
    const floats values = small_numbers(4 * 6 * 2 * columns);
    const auto volume = upload(fx::shape{4, 6, 2 * columns}, values);
    const auto pooled = fx::max(fx::reshape(volume, 2, 2, 2, 3, columns, 2), 1, 3, 5);
    floats expected(4 * columns, -100);
    for (int k = 0; k < std::ssize(values); ++k) {
      const int line = k / (2 * columns);
      float& best = expected[(line / 12 * 2 + line % 6 / 3) * columns + k % (2 * columns) / 2];
      best = std::max(best, values[k]);
    }
    for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, pooled) == expected); });
    if (columns > 100) CHECK(only_launch(pooled).offset_bits == 32);
  }
}

TEST_CASE("a reduction sees the borders of its operand") {
  for (const int columns : {3, 64, 517}) {
    constexpr int rows = 18;
    INFO("columns: ", columns);
    const floats values = small_numbers(int64_t{rows} * columns);
    const auto x = upload(fx::shape{rows, columns}, values);
    for (const fx::pad_mode mode : {fx::pad_mode::constant, fx::pad_mode::wrap, fx::pad_mode::edge}) {
      const auto padded = [&](int64_t i, int64_t j) {
        if (mode == fx::pad_mode::wrap) return values[(i + rows) % rows * columns + (j + columns) % columns];
        const int64_t row = std::clamp<int64_t>(i, 0, rows - 1),
                      column = std::clamp<int64_t>(j, 0, columns - 1);
        return mode == fx::pad_mode::edge || (row == i && column == j) ? values[row * columns + column] : 0;
      };
      floats window_sums(values.size()), row_sums(rows + 2);
      for (int k = 0; k < rows * columns; ++k)
        for (int tap = 0; tap < 9; ++tap)
          window_sums[k] += padded(k / columns + tap / 3 - 1, k % columns + tap % 3 - 1);
      for (int i = -1; i <= rows; ++i)
        for (int j = -1; j <= columns; ++j) row_sums[i + 1] += padded(i, j);
      const auto wide = fx::pad(x, {{1, 1}, {1, 1}}, mode);
      const auto blurred = fx::sum(fx::sliding_window_view(wide, fx::shape{3, 3}, {0, 1}), 2, 3);
      for_each_reduction_plan([&](const auto& exec) {
        CHECK(values_of(exec, blurred) == window_sums);
        CHECK(values_of(exec, fx::sum(wide, 1)) == row_sums);
      });
      CHECK(values_of(gpu_like_executor{}.forcing({.unstraightened = true}), blurred) == window_sums);
      CHECK(only_launch(blurred).borders == 2);
    }
  }
}

TEST_CASE("a result that is reshaped back stays in its kernel, unless no split of the axes gives it") {
  const floats values = small_numbers(35 * 48);
  const auto x = upload(fx::shape{35, 48}, values);
  const auto centred = [&](int length) {
    const auto groups = fx::reshape(x, -1, length);
    return fx::reshape(groups - fx::sum(groups, 1, fx::keepdims), 35, 48);
  };
  for (const int length : {4, 16, 240, 28}) {
    INFO("length: ", length);
    floats totals(values.size() / length);
    for (int k = 0; k < 35 * 48; ++k) totals[k / length] += values[k];
    const floats expected = tabulated(35 * 48, [&](int64_t k) { return values[k] - totals[k / length]; });
    for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, centred(length)) == expected); });
  }
  CHECK(only_launch(centred(16)).split_axes == 1);
  fx::assign(gpu_like_executor{}, x, centred(4));
  CHECK(contents(x)[5] == -(values[4] + values[6] + values[7]));
}

TEST_CASE("results that a border moves are read from where it says") {
  const floats values = small_numbers(3 * 4 * 40);
  floats totals(12);
  for (int k = 0; k < 480; ++k) totals[k / 40] += values[k];
  const auto first_row =
      fx::pad(fx::sum(upload(fx::shape{3, 4, 40}, values), 2), {{0, 0}, {0, 8}}, fx::pad_mode::wrap)(0);
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(values_of(exec, first_row) == tabulated(12, [&](int64_t k) { return totals[k % 4]; }));
  });
}

TEST_CASE("results are gathered by an index for each element") {
  const floats values = small_numbers(50 * 8);
  floats totals(50);
  for (int k = 0; k < 400; ++k) totals[k / 8] += values[k];
  std::vector<int> picks(3003);
  for (int k = 0; k < 3003; ++k) picks[k] = k * 31 % 50;
  const auto picked = fx::sum(upload(fx::shape{50, 8}, values), 1)(upload(fx::shape{3, 1001}, picks));
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(values_of(exec, picked) == tabulated(3003, [&](int64_t k) { return totals[picks[k]]; }));
  });
}

}  // namespace rearranged_reductions_test
