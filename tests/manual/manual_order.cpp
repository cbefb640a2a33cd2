// The manual's page on sorts, searches and scans.
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>
#include <fancy/sets.hpp>
#include <fancy/sort.hpp>

#include "support/harness.hpp"

namespace manual_order_test {

TEST_CASE("sorts, searches, sets and scans") {
  const auto v = array_of({3, 1, 4, 1, 3});
  const auto edges = array_of({2, 4});
  // [order]
  // v is [3, 1, 4, 1, 3] and edges is [2, 4].
  auto order = fx::argsort(v, fx::descending);   // [2, 0, 4, 1, 3]
  auto [best, places] = fx::topk(v, 2);          // [4, 3] and [2, 0]
  auto [values, counts] = fx::unique_counts(v);  // [1, 3, 4] and [2, 2, 1]
  auto bucket = fx::searchsorted(edges, v);      // [1, 0, 1, 0, 1], lazy
  auto histogram = fx::bincount(bucket, 3);      // [2, 3, 0]
  auto on_edge = fx::isin(v, edges);             // [false, false, true, false, false], lazy
  auto running = fx::cumulative_sum(v);          // [3, 4, 8, 9, 12], lazy
  // [/order]
  CHECK(contents(order) == int64s{2, 0, 4, 1, 3});
  CHECK(contents(best) == ints{4, 3});
  CHECK(contents(places) == int64s{2, 0});
  CHECK(contents(values) == ints{1, 3, 4});
  CHECK(contents(counts) == int64s{2, 2, 1});
  CHECK(values_of(bucket) == int64s{1, 0, 1, 0, 1});
  CHECK(contents(histogram) == int64s{2, 3, 0});
  CHECK(values_of(fx::astype<int>(on_edge)) == ints{0, 0, 1, 0, 0});
  CHECK(values_of(running) == int64s{3, 4, 8, 9, 12});
}

TEST_CASE("a scan fuses with what follows it") {
  const auto p = upload<float>(fx::shape{2, 3}, {0.5F, 0.25F, 0.25F, 0.125F, 0.125F, 0.75F});
  const auto u = array_of({0.6F, 0.6F});
  // [draw]
  auto token = fx::count_nonzero(fx::cumulative_sum(p, 1) < u(_, newaxis), 1);  // a draw from each row of p
  // [/draw]
  CHECK(values_of(token) == int64s{1, 2});
}

}  // namespace manual_order_test
