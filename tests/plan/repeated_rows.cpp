// Rows that share a large broadcast operand run together, and give the same results.
#include <fancy/reduce.hpp>
#include <vector>

#include "support/harness.hpp"

namespace repeated_rows_test {

constexpr int batch = 2, positions = 1100, columns = 1001, table_rows = 7;

/// Small whole numbers, so that sums are exact in any order.
std::vector<float> pattern(int count, int period) {
  std::vector<float> values(count);
  for (int k = 0; k < count; ++k) values[k] = static_cast<float>(k % period);
  return values;
}

TEST_CASE("a batch goes inside the positions that it shares, if those outgrow L2") {
  const auto table = pattern(table_rows * columns, 5), added = pattern(positions * columns, 3);
  std::vector<int> names(std::size_t{batch} * positions);
  std::vector<float> sums(names.size()), summed, centred;
  for (int row = 0; row < batch * positions; ++row) {
    names[row] = row * row % table_rows;
    const auto element = [&](int k) {
      return table[names[row] * columns + k] + added[row % positions * columns + k];
    };
    for (int k = 0; k < columns; ++k) sums[row] += summed.emplace_back(element(k));
    for (int k = 0; k < columns; ++k) centred.push_back(element(k) - sums[row]);
  }
  const auto w = upload(fx::shape{table_rows, columns}, table),
             p = upload(fx::shape{positions, columns}, added);
  const auto ids = upload(fx::shape{batch, positions}, names);
  const auto y = zeros<float>(batch, positions, columns);
  const auto totals = zeros<float>(batch, positions);
  const auto h = w(ids) + p;
  const gpu_like_executor exec{};

  const auto order_of = [&](const auto& planner, int used) {
    const auto some = slice(used);
    return fx::explain(planner, y(_, some), w(ids(_, some)) + p(some)).launches.at(0).shape;
  };
  using extents = std::vector<std::int64_t>;
  CHECK(order_of(exec, 10) == extents{batch, 10, columns});
  CHECK(order_of(exec.forcing({.uncached = true}), positions) == extents{batch, positions, columns});
#ifndef TESTS_DEVICE  // A card may have any L2.
  CHECK(order_of(exec, positions) == extents{positions, batch, columns});
#endif

  fx::assign(exec, y, h);
  CHECK(contents(y) == summed);
  fx::assign(exec, totals, fx::sum(h, 2));
  CHECK(contents(totals) == sums);
  fx::assign(exec, y, h - fx::sum(h, 2, fx::keepdims));
  CHECK(contents(y) == centred);
}

TEST_CASE("a batch stays outside windows that overlap in a small source") {
  constexpr int side = 1200;
  const auto y = zeros<float>(batch, side, side);
  const auto windows = fx::sliding_window_view(zeros<float>(2 * side - 1), fx::shape{side}, {0});
  CHECK(fx::explain(gpu_like_executor{}, y, y + windows).launches.at(0).shape ==
        std::vector<std::int64_t>{batch, side, side});
}

}  // namespace repeated_rows_test
