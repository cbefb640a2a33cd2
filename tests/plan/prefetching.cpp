// Which operands a GPU's thread asks for, one trip ahead.
#include <cstdint>
#include <string>

#include "support/harness.hpp"

namespace prefetching_test {
namespace {

/// Nothing runs, so the views need no memory, only addresses far apart.
auto floats(std::uintptr_t region, auto... extents) {
  return fx::host_view(reinterpret_cast<float*>(region << 40), extents...);
}

/// A letter for each operand that is read.
std::string prefetches(const auto& target, const auto& value, int trips = 4) {
  const auto plan =
      fx::explain(gpu_like_executor{}.forcing({.strategy = "rows", .trips = trips}), target, value);
  std::string letters;
  for (const auto& operand : plan.launches.at(0).operands)
    if (operand.role == "value") letters += operand.prefetched ? 'y' : 'n';
  return letters;
}

constexpr int rows = 100'000;

TEST_CASE("an operand is prefetched if it streams, and not if many threads share it") {
  const auto y = floats(1, rows, 250), x = floats(2, rows, 300)(_, "1:251"_s);
  CHECK(prefetches(y, x * floats(3, 250)) == "yn");
  CHECK(prefetches(y, x * floats(3, rows, 1)) == "yy");
  CHECK(prefetches(floats(1, rows, 2000), floats(2, rows, 2003)(_, "3:"_s) * floats(3, rows, 1)) == "yn");
}

TEST_CASE("of the shifted views of one array, the one in front is prefetched") {
  const auto x = floats(2, rows, 253);
  CHECK(prefetches(floats(1, rows, 251), x(_, ":-2"_s) + x(_, "2:"_s) + x(_, "1:-1"_s)) == "nyn");
}

TEST_CASE("a join's parts are prefetched only where their next rows lie beyond the border") {
  const auto a = floats(2, rows, 252), b = floats(3, rows, 252);
  CHECK(prefetches(floats(1, rows, 504), fx::concatenate(fx::axis{1}, a, b)) == "yy");
  CHECK(prefetches(floats(1, 2 * rows, 252), fx::concatenate(fx::axis{0}, a, b)) == "nn");
}

TEST_CASE("nothing is prefetched for a lone trip, or for plain vectors") {
  CHECK(prefetches(floats(1, rows, 250), floats(2, rows, 300)(_, "1:251"_s) * floats(3, 250), 1) == "nn");
  const auto x = floats(2, rows, 1024);
  CHECK(prefetches(floats(1, rows, 512), fx::exp(x(_, ":512"_s)) * fx::tanh(x(_, "512:"_s))) == "nn");
}

}  // namespace
}  // namespace prefetching_test
