// CUB's device algorithms over fancy's iterators.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>

#include "support/iterated.hpp"

namespace cub_algorithms_test {
namespace {

/// Calls once for the size of the storage, and once to run.
template <class Call>
void with_storage(const Call& call) {
  std::size_t bytes = 0;
  REQUIRE(call(nullptr, bytes) == cudaSuccess);
  const fx::array<std::uint8_t, 1, fx::device> storage(bytes);
  REQUIRE(call(storage.data(), bytes) == cudaSuccess);
  finish();
}

struct descending {
  HOST_DEVICE bool operator()(int a, int b) const { return a > b; }
};

}  // namespace

TEST_CASE("DeviceReduce, also past 2^32 elements") {
  const iterated data;
  const auto out = zeros<std::int64_t>(1);
  const auto sum = [&](const auto& e) {
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(storage, bytes, e.begin(), out.data(), e.size());
    });
    return contents(out)[0];
  };
  CHECK(sum(data.expression()) == total_of(data.values));
  CHECK(sum(fx::broadcast_to(counting(3), 1'500'000'000, 3)) == 4'500'000'000);
}

TEST_CASE("DeviceScan, into a gather") {
  const iterated source;
  const iterated target(true);
  with_storage([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, source.expression().begin(),
                                         target.expression().begin(), iterated::size);
  });
  ints expected(iterated::size);
  std::inclusive_scan(source.values.begin(), source.values.end(), expected.begin());
  CHECK(contents(target.table) == target.table_with(expected));
}

TEST_CASE("DeviceSelect, with computed flags") {
  const iterated data;
  const auto e = data.expression();
  const auto out = zeros(iterated::size);
  const auto count = zeros(1);
  with_storage([&](void* storage, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(storage, bytes, e.begin(), (e % 2 == 1).begin(), out.begin(),
                                      count.data(), e.size());
  });
  ints expected;
  std::copy_if(data.values.begin(), data.values.end(), std::back_inserter(expected), is_odd{});
  CHECK(first_of(contents(out), contents(count)[0]) == expected);
}

TEST_CASE("DeviceSegmentedReduce, with generated offsets, into add_at") {
  constexpr int segments = 4;
  constexpr int length = iterated::size / segments;
  const iterated data;
  const auto offsets = (fx::arange(segments + 1) * length).begin();
  const auto out = array_of({100, 200});
  const auto owners = array_of({1, 0, 1, 1});
  with_storage([&](void* storage, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(storage, bytes, data.expression().begin(),
                                           fx::add_at_iterator(out(owners)), segments, offsets, offsets + 1);
  });
  const int64s sums = reduced(data.values, {segments, length}, {1}, total_of);
  CHECK(contents(out)[0] == 100 + sums[1]);
  CHECK(contents(out)[1] == 200 + sums[0] + sums[2] + sums[3]);
}

TEST_CASE("DeviceMergeSort, in place through a gather") {
  const iterated data(true);
  with_storage([&](void* storage, std::size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(storage, bytes, data.expression().begin(), iterated::size,
                                          descending{});
  });
  ints sorted = data.values;
  std::sort(sorted.begin(), sorted.end(), descending{});
  CHECK(contents(data.table) == data.table_with(sorted));
}

}  // namespace cub_algorithms_test
