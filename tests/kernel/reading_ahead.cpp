// Statements so large that their blocks ask L2 for later blocks' bytes. tests/plan/streams.cpp has which.
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>

#include "support/harness.hpp"

namespace reading_ahead_test {

TEST_CASE("operands that are read ahead give the same results, up to their last bytes") {
  constexpr int rows = 2'500'001, columns = 4;
  ints values(std::size_t{rows} * columns);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = static_cast<int>(k * 7919 % 101) - 50;
  ints squares;
  int64s sums(rows), running;
  for (std::size_t k = 0; k < values.size(); ++k) {
    squares.push_back(values[k] * values[k]);
    sums[k / columns] += values[k];
    running.push_back((k > 0 ? running.back() : 0) + values[k]);
  }
  const auto x = upload(fx::shape{rows, columns}, values);
  const auto y = zeros(rows, columns);
  const gpu_like_executor exec;
  const auto square = [&](const auto& on) { fx::assign(on, y, x * x); };
  int generation = 0;
  REQUIRE(cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess);
  CHECK(fx::explain(exec, square).launches.at(0).operands.at(1).prefetched == (generation >= 9));
  square(exec);
  CHECK((contents(y) == squares));
  CHECK((values_of(exec, fx::sum(x, 1)) == sums));
  CHECK((values_of(exec, fx::cumulative_sum(upload(values))) == running));
}

}  // namespace reading_ahead_test
