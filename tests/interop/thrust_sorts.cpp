// Thrust's algorithms that sort or group, in place through a gathered view.
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "support/iterated.hpp"

TEST_CASE("sort moves only the gathered elements") {
  const iterated data(true);
  const auto e = data.expression();
  thrust::sort(e.begin(), e.end());
  ints sorted = data.values;
  std::sort(sorted.begin(), sorted.end());
  CHECK(contents(data.table) == data.table_with(sorted));
}

TEST_CASE("sort_by_key moves gathered values with gathered keys") {
  const iterated keys(true);
  const iterated values(true);
  ints descending = sequence(iterated::size);
  std::reverse(descending.begin(), descending.end());
  copy_bytes(keys.table.data(), keys.table_with(descending).data(), keys.whole.size() * sizeof(int));
  thrust::sort_by_key(keys.expression().begin(), keys.expression().end(), values.expression().begin());
  CHECK(contents(keys.table) == keys.table_with(sequence(iterated::size)));
  CHECK(contents(values.table) == values.table_with({values.values.rbegin(), values.values.rend()}));
}

TEST_CASE("reduce_by_key and unique find the runs") {
  const iterated data(true);
  ints heads;
  ints totals;
  for (const int value : data.values) {
    if (heads.empty() || heads.back() != value) {
      heads.push_back(value);
      totals.push_back(0);
    }
    totals.back() += value;
  }
  const auto e = data.expression();
  const auto keys = zeros(iterated::size);
  const auto sums = zeros(iterated::size);
  const auto runs =
      thrust::reduce_by_key(e.begin(), e.end(), e.begin(), keys.begin(), sums.begin()).first - keys.begin();
  CHECK(first_of(contents(keys), runs) == heads);
  CHECK(first_of(contents(sums), runs) == totals);

  const auto kept = thrust::unique(e.begin(), e.end()) - e.begin();
  CHECK(first_of(picked(contents(data.table), data.positions), kept) == heads);
}
