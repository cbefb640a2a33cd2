// A GPU's kernels make a range's values in 32 bits, unless some do not fit.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace counts_test {

TEST_CASE("a range has its values on either side of what 32 bits hold") {
  constexpr int64_t limit = int64_t{1} << 31;
  constexpr int count = 40;
  const auto flags = counting<std::uint8_t>(3, count);
  const auto backwards = upload(sequence<int>(count, -count));
  for (const auto& [first, step] : {std::pair<int64_t, int64_t>{limit - count, 1},
                                    {limit - count + 1, 1},
                                    {count - 1 - limit, -1},
                                    {count - 2 - limit, -1},
                                    {-limit, 2 * limit / count},
                                    {5, 2 * limit},
                                    {-3, -7}}) {
    INFO("from ", first, " by ", step);
    const auto range = fx::arange(first, first + count * step, step);
    int64s values, sums(3), column_sums;
    for (int k = 0; k < 3 * count; ++k) {
      values.push_back(first + k % count * step + k);
      sums[k / count] += values.back();
    }
    for (int k = 0; k < count; ++k) column_sums.push_back(3 * values[k] + 3 * count);
    for_each_executor([&](const auto& exec) {
      CHECK(values_of(exec, range + flags) == values);
      CHECK(values_of(exec, range(backwards) + flags) == values);
    });
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(values_of(exec, fx::sum(range + flags, 1)) == sums);
      CHECK(values_of(exec, fx::sum(range + flags, 0)) == column_sums);
    });
  }
}

}  // namespace counts_test
