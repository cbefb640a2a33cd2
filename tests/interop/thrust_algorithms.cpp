// Thrust's algorithms over fancy's iterators, with no policy named.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include <numeric>

#include "support/iterated.hpp"

namespace thrust_algorithms_test {
namespace {

struct squared {
  HOST_DEVICE int operator()(int value) const { return value * value; }
};

struct product_of_pair {
  HOST_DEVICE int operator()(const thrust::tuple<int, int>& pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

struct times {
  const int factor;  // const, so that the functor cannot be assigned, as a lambda cannot
  HOST_DEVICE int operator()(int value) const { return value * factor; }
};

using iterator = decltype(iterated{}.expression().begin());
static_assert(std::random_access_iterator<iterator> && std::output_iterator<iterator, int>);
#ifdef __CUDACC__
static_assert(std::is_same_v<thrust::iterator_system<iterator>::type, thrust::device_system_tag>);
static_assert(std::is_same_v<decltype(zeros(1).begin()), thrust::device_ptr<int>>);
#endif

}  // namespace

TEST_CASE("copy and transform, from a gather and into one") {
  const iterated data(true);
  const auto e = data.expression();
  const auto out = zeros(iterated::size);
  thrust::copy(e.begin(), e.end(), out.begin());
  CHECK(contents(out) == data.values);
  thrust::transform(out.begin(), out.end(), e.begin(), squared{});
  ints squares = data.values;
  for (int& value : squares) value *= value;
  CHECK(contents(data.table) == data.table_with(squares));
}

TEST_CASE("reduce, count, and transform_reduce over a zip") {
  const iterated data;
  const ints& v = data.values;
  const auto e = data.expression();
  CHECK(thrust::reduce(e.begin(), e.end()) == total_of(v));
  CHECK(thrust::count(e.begin(), e.end(), 7) == std::count(v.begin(), v.end(), 7));
  const auto pairs = thrust::make_zip_iterator(e.begin(), (e + 1).begin());
  CHECK(thrust::transform_reduce(pairs, pairs + e.size(), product_of_pair{}, 0, fx::plus{}) ==
        std::inner_product(v.begin(), v.end(), v.begin(), 0) + total_of(v));
}

TEST_CASE("scans and copy_if") {
  const iterated data;
  const auto e = data.expression();
  const auto out = zeros(iterated::size);
  ints expected(iterated::size);
  thrust::inclusive_scan(e.begin(), e.end(), out.begin());
  std::inclusive_scan(data.values.begin(), data.values.end(), expected.begin());
  CHECK(contents(out) == expected);
  thrust::exclusive_scan(e.begin(), e.end(), out.begin(), 5);
  std::exclusive_scan(data.values.begin(), data.values.end(), expected.begin(), 5);
  CHECK(contents(out) == expected);

  const auto kept = thrust::copy_if(e.begin(), e.end(), out.begin(), is_odd{}) - out.begin();
  expected.clear();
  std::copy_if(data.values.begin(), data.values.end(), std::back_inserter(expected), is_odd{});
  CHECK(first_of(contents(out), kept) == expected);
}

TEST_CASE("an assigned iterator has the other's function") {
  const auto x = counting(4);
  auto it = fx::map(times{1}, x).begin();
  it = fx::map(times{10}, x).begin() + 2;
  const auto out = zeros(2);
  thrust::copy(it, it + 2, out.begin());
  CHECK(contents(out) == ints{20, 30});
}

TEST_CASE("an algorithm writes straight into add_at") {
  const iterated data;
  const auto values = counting(iterated::size);
  thrust::copy(values.begin(), values.end(), fx::add_at_iterator(data.expression()));
  ints expected = data.whole;
  for (int k = 0; k != iterated::size; ++k) expected[data.positions[k]] += k;
  CHECK(contents(data.table) == expected);
}

TEST_CASE("a bad index inside an algorithm touches no memory, and is reported") {
  const auto whole = counting(3, 2);
  const auto ids = array_of({0, 2});
  const auto e = whole(slice(0, 2))(ids, slice(none, none, -1));
  const auto out = array_of({9, 9, 9, 9});
  CHECK(index_error_of([&] { thrust::transform(out.begin(), out.end(), e.begin(), squared{}); }) ==
        bad_index(2, 0, 2));
  CHECK(contents(whole) == ints{81, 81, 2, 3, 4, 5});
  CHECK(index_error_of([&] { thrust::copy(e.begin(), e.end(), out.begin()); }) == bad_index(2, 0, 2));
#ifdef __CUDACC__
  CHECK(contents(out) == ints{81, 81, 0, 0});
  CHECK_THROWS_AS(static_cast<void>(*e.begin()), std::logic_error);
#endif
}

}  // namespace thrust_algorithms_test
