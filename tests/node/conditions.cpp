// Joined conditions, which a GPU holds as bits.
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

}  // namespace conditions_test
