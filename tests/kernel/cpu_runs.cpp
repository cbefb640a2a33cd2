// The CPU's vector loops: reductions along rows and down columns, and exp.
#include <bit>
#include <cmath>
#include <fancy/reduce.hpp>
#include <numeric>

#include "support/line_checks.hpp"

namespace cpu_runs_test {
namespace {

/// Line k has `planted` at place k and again at its end, and ones elsewhere.
floats planted_lines(int length, float planted, int axis) {
  floats values(static_cast<std::size_t>(length) * length, 1);
  for (int line = 0; line < length; ++line)
    for (const int place : {line, length - 1})
      values[axis == 1 ? line * length + place : place * length + line] = planted;
  return values;
}

}  // namespace

TEST_CASE("an extreme or a NaN is found at every place of a line") {
  for (const int length : {16, 48, 67, 179}) {
    int64s in_order(length);
    std::iota(in_order.begin(), in_order.end(), 0);
    for (const int axis : {0, 1}) {
      for (const float planted : {2.0F, infinity, not_a_number}) {
        INFO(length, " long, axis ", axis, ", ", planted);
        const floats values = planted_lines(length, planted, axis);
        const auto x = fx::host_view(values.data(), length, length);
        CHECK(identical(values_of(fx::max(x, axis)), floats(length, planted)));
        CHECK(identical(values_of(fx::min(-x, axis)), floats(length, -planted)));
        CHECK(values_of(fx::argmax(x, axis)) == in_order);
        CHECK(values_of(fx::argmin(-x, axis)) == in_order);
      }
    }
  }
}

TEST_CASE("exp is within one unit in the last place, over all kinds of float") {
  floats values{infinity, -infinity, 88.72283F, 88.72284F, -103.97F, -103.98F};
  for (std::uint64_t bits = 0; bits >> 32 == 0; bits += 40009)
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  const floats results = values_of(fx::exp(fx::view_of(values)));
  floats wrong;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double exact = std::exp(double{values[k]});
    const auto nearest = static_cast<float>(exact);
    const bool is_right = std::isnan(exact)
                              ? std::isnan(results[k])
                              : results[k] == nearest || std::abs(results[k] - exact) <
                                                             std::nextafter(nearest, infinity) - nearest;
    if (!is_right) wrong.push_back(values[k]);
  }
  CHECK(wrong == floats{});
}

TEST_CASE("columns are summed through any number of lines, gathered or not") {
  constexpr int columns = 2100;  // more than one sweep takes
  const floats values = drawn<float>(std::int64_t{71} * columns, 1, 40);
  const auto x = fx::host_view(values.data(), 71, columns);
  for (const int lines : {5, 17, 64, 70}) {
    INFO(lines, " lines");
    std::vector<int> downwards(lines);
    std::iota(downwards.rbegin(), downwards.rend(), 0);
    floats sums(columns);
    for (int k = 0; k < lines * columns; ++k) sums[k % columns] += values[k];
    CHECK(values_of(fx::sum(x(slice(0, lines)), 0)) == sums);
    CHECK(values_of(fx::sum(x(slice(lines - 1, none, -1)), 0)) == sums);
    CHECK(values_of(fx::sum(x(fx::view_of(downwards)), 0)) == sums);

    // Rows are asked for before their turn, but a bad index is reported in its own.
    downwards[2] = 90;
    downwards[4] = 99;
    CHECK(index_error_of([&] { values_of(fx::sum(x(fx::view_of(downwards)), 0)); }) == bad_index(90, 0, 71));
  }
}

TEST_CASE("a line that its index misses counts as the fill") {
  constexpr int length = 200;
  const floats values = drawn<float>(std::int64_t{length} * length, 1, 40);
  const auto x = fx::host_view(values.data(), length, length);
  for (const int lines : {5, 64, 130}) {
    INFO(lines, " lines");
    std::vector<int> picks(lines);
    std::iota(picks.begin(), picks.end(), 0);
    picks[0] = picks[3] = length;
    floats down(length), along(lines), largest_along(lines);
    for (int line = 0; line < lines; ++line) {
      for (int column = 0; column < length; ++column) {
        const float value = picks[line] == length ? 77 : values[line * length + column];
        down[column] += value;
        along[line] += value;
        largest_along[line] = std::max(largest_along[line], value);
      }
    }
    const auto filled = x(fx::or_fill(fx::view_of(picks), 77.0F));
    CHECK(values_of(fx::sum(filled, 0)) == down);
    CHECK(values_of(fx::sum(filled, 1)) == along);
    CHECK(values_of(fx::max(filled, 0)) == floats(length, 77));
    CHECK(values_of(fx::max(filled, 1)) == largest_along);
    CHECK(values_of(fx::argmax(filled, 0)) == int64s(length, 0));
  }
}

}  // namespace cpu_runs_test
