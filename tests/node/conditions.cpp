// Joined conditions, which a GPU holds as bits, and masks of the position, which are tested at their ends.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace conditions_test {

TEST_CASE("joined conditions hold where they should, whichever of them are broadcast") {
  constexpr int rows = 7;
  for (const int columns : {3, 16, 43}) {
    INFO(columns, " columns");
    const auto x = counting<std::int16_t>(rows, columns);
    const int64s lefts{0, 5, -2, 14, 9, 40, 1};
    const auto left = upload(lefts);
    const auto flags = table_of<int64_t>(rows, columns, [](int i, int j) { return (i + j) % 3 == 0; });
    const auto flag = upload_mask(fx::shape{rows, columns}, flags);
    const auto i = fx::arange(rows)(_, newaxis);
    const auto j = fx::arange(columns) - left(_, newaxis);
    const auto chosen = fx::where((((i >= 1) & (i < 6)) && ((j >= 0) & (j < 6))) ^ (flag | (x == 4)), x, -1);
    const auto expected = table_of<std::int16_t>(rows, columns, [&](int row, int column) {
      const int place = row * columns + column;
      const bool in_box = row >= 1 && row < 6 && column >= lefts[row] && column < lefts[row] + 6;
      return in_box != (flags[place] != 0 || place == 4) ? place : -1;
    });
    int64s sums(columns);
    for (int k = 0; k < rows * columns; ++k) sums[k % columns] += expected[k];
    for_each_executor([&](const auto& exec) { CHECK(values_of(exec, chosen) == expected); });
    for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, fx::sum(chosen, 0)) == sums); });
  }
}

TEST_CASE("a mask of the position chooses rightly before, at and after the place where it changes") {
  constexpr int rows = 6;
  for (const int columns : {5, 32, 75}) {
    INFO(columns, " columns");
    const auto x = counting<float>(rows, columns);
    const int64s lengths{0, 17, INT64_MIN, 16, INT64_MAX, 31};
    const auto length = upload(lengths);
    const auto bounds = table_of<int64_t>(rows, columns, [](int, int j) { return j % 7 == 3 ? 0 : 99; });
    const auto bound = upload(fx::shape{rows, columns}, bounds);
    const auto t = fx::arange(columns);
    const auto check = [&](const auto& chosen, const auto& takes_x) {
      const auto expected = table_of<float>(
          rows, columns, [&](int i, int j) { return takes_x(i, j) ? 2 * (i * columns + j) : -1; });
      floats sums(rows);
      for (int k = 0; k < rows * columns; ++k) sums[k / columns] += expected[k];
      for_each_executor([&](const auto& exec) { CHECK(values_of(exec, chosen) == expected); });
      for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, fx::sum(chosen, 1)) == sums); });
    };
    const auto own_length = fx::broadcast_to(length(_, newaxis), rows, columns);
    check(fx::where(t < own_length, x * 2, -1), [&](int i, int j) { return j < lengths[i]; });
    check(fx::where(t < bound, x * 2, -1), [](int, int j) { return j % 7 != 3; });
    check(fx::where(fx::arange(0, 9 * rows, 9)(_, newaxis) >= fx::flip(t, 0), -1, x * 2),
          [&](int i, int j) { return 9 * i < columns - 1 - j; });
  }
}

TEST_CASE("a mask of the position chooses rightly down columns, whose masked packs are not parked") {
  constexpr int steps = 43, columns = 24;
  const int64s lengths{0, 17, 43, 4, 1};
  const int batch = static_cast<int>(lengths.size());
  const auto x = counting<float>(batch, steps, columns);
  const auto t = fx::arange(steps)(_, newaxis);
  const auto length = upload(lengths)(_, newaxis, newaxis);
  // `term(x, b, step, column)` is what is summed.
  const auto check = [&](const auto& summed, const auto& term) {
    const auto sums = table_of<float>(batch, columns, [&](int b, int j) {
      int sum = 0;
      for (int step = 0; step < steps; ++step) sum += term((b * steps + step) * columns + j, b, step, j);
      return sum;
    });
    for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, fx::sum(summed, 1)) == sums); });
  };
  const auto tokens = fx::where(t < length, x, -1);
  check(tokens, [&](int own, int b, int step, int) { return step < lengths[b] ? own : -1; });
  check(tokens + x, [&](int own, int b, int step, int) { return (step < lengths[b] ? own : -1) + own; });
  check(fx::where(t < fx::arange(columns), -1, x),
        [](int own, int, int step, int j) { return step < j ? -1 : own; });
  // This one holds only between the ends of some chunks.
  const auto bounds = table_of<int64_t>(steps, 1, [](int step, int) { return step % 4 == 1 ? 99 : 0; });
  check(fx::where(t < upload(fx::shape{1, steps, 1}, bounds), x, -1),
        [](int own, int, int step, int) { return step % 4 == 1 ? own : -1; });
}

TEST_CASE("a bad index is reported where a mask of the position does not choose it") {
  const auto x = counting<float>(2, 64);
  const auto ids = array_of({0, 2});
  const auto chosen = fx::where(fx::arange(64) < fx::arange(64, -1, -64)(_, newaxis), x(ids), 0);
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(index_error_of([&] { fx::eval(exec, fx::sum(chosen, 1)); }) == bad_index(2, 0, 2));
  });
}

}  // namespace conditions_test
