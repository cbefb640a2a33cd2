// Work that 32 bits cannot count is cut into pieces. Far-apart positions force cuts without much memory.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace pieces_test {
namespace {

constexpr std::int64_t rows = 5;

/// The values `r * row_step + c * column_step`, from two leaves that reach that far.
auto spread(std::int64_t columns, std::int64_t row_step, std::int64_t column_step) {
  return fx::linear_index(rows * row_step)(slice(none, none, row_step), newaxis) +
         fx::linear_index(columns * column_step)(slice(none, none, column_step));
}

}  // namespace

TEST_CASE("statements and reductions in pieces meet every element once") {
  constexpr std::int64_t far = std::int64_t{1} << 31;
  for (const std::int64_t columns : {7, 40'001}) {
    for (const auto& [row_step, column_step] :
         {std::pair{far, std::int64_t{1}}, {1, 4 * far / columns}, {far, 4 * far / columns}}) {
      INFO(columns, " columns, steps ", row_step, " and ", column_step);
      int64s all;
      int64s row_sums(rows);
      int64s column_sums(columns);
      for (std::int64_t r = 0; r != rows; ++r) {
        for (std::int64_t c = 0; c != columns; ++c) {
          all.push_back(r * row_step + c * column_step);
          row_sums[r] += all.back();
          column_sums[c] += all.back();
        }
      }
      const auto x = spread(columns, row_step, column_step);
      const gpu_like_executor exec;
      CHECK(fx::explain(exec, [&](const auto& dry) { fx::eval(dry, x); }).launches.at(0).pieces > 1);
      CHECK(fx::explain(exec, [&](const auto& dry) { fx::sum(dry, x, 0); }).launches.at(0).offset_bits == 64);
      CHECK(values_of(exec, x) == all);
      CHECK(values_of(exec, fx::sum(x, 1)) == row_sums);
      CHECK(values_of(exec, fx::sum(x, 0)) == column_sums);
      CHECK(values_of(exec, fx::argmax(x)) == int64s{rows * columns - 1});
    }
  }
}

TEST_CASE("an empty operand is one piece, however long its other axes") {
  const auto nothing = fx::linear_index(0, std::int64_t{1} << 60);
  CHECK(values_of(gpu_like_executor{}, fx::sum(nothing)) == int64s{0});
}

}  // namespace pieces_test
