// The manual's page on segments.
#include <fancy/prepare.hpp>
#include <fancy/segments.hpp>

#include "support/harness.hpp"

namespace manual_segments_test {

TEST_CASE("segments as an index and as an axis") {
  const auto offsets = array_of({0, 3, 3, 5});
  const auto v = array_of<float>({2, 8, 8, -1, 3});
  const auto p = array_of({10, 20, 30});
  // [segments]
  // offsets is [0, 3, 3, 5], v is [2, 8, 8, -1, 3] and p is [10, 20, 30].
  const auto rows = fx::segments(offsets, 5);  // [0, 0, 0, 2, 2]
  auto spread = p(rows);                       // [10, 10, 10, 30, 30]
  auto totals = fx::sum(v, rows);              // [18, 0, 2]
  auto running = fx::cumulative_sum(v, rows);  // [2, 10, 18, -1, 2]
  auto centred = v - fx::mean(v, rows)(rows);  // [-4, 2, 2, -2, 2]
  // [/segments]
  CHECK(values_of(rows) == int64s{0, 0, 0, 2, 2});
  CHECK(values_of(spread) == ints{10, 10, 10, 30, 30});
  CHECK(values_of(totals) == floats{18, 0, 2});
  CHECK(values_of(running) == floats{2, 10, 18, -1, 2});
  CHECK(values_of(centred) == floats{-4, 2, 2, -2, 2});
}

TEST_CASE("bags of embeddings, as torch.nn.functional.embedding_bag gives them") {
  const auto starts = array_of({0, 3, 3});
  const auto ids = array_of({2, 0, 1, 2, 0});
  const auto w = array_of<float>({2, 8, 8, -1, 3});
  const auto table = upload<float>(fx::shape{3, 2}, {-2, -1, 0, 1, 2, 3});
  const auto y = zeros<float>(3, 2);
  // [bags]
  const auto rows = fx::segments(fx::concat(starts, fx::list(ids.size())), ids.size());
  y(ellipsis) = fx::sum(table(ids) * w(_, newaxis), rows);  // per_sample_weights=w
  auto means = fx::where(rows.lengths()(_, newaxis) > 0, fx::mean(table(ids), rows), 0);  // mode="mean"
  // [/bags]
  CHECK(contents(y) == floats{-12, 6, 0, 0, -8, -6});
  CHECK(values_of(means) == floats{0, 1, 0, 0, 0, 1});
}

TEST_CASE("unsorted groups") {
  const auto label = array_of({2, 0, 1, 2, 0});
  const auto v = array_of<float>({2, 8, 8, -1, 3});
  // [groups]
  const auto groups = fx::prepare(label, 4);  // label is [2, 0, 1, 2, 0]
  auto totals = fx::sum(v, groups);           // [11, 8, 1, 0]
  auto best = fx::argmax(v, groups);          // [1, 2, 0, -1]
  // [/groups]
  CHECK(values_of(totals) == floats{11, 8, 1, 0});
  CHECK(values_of(best) == int64s{1, 2, 0, -1});
}

}  // namespace manual_segments_test
