// fancy with Thrust and CUB: expressions as ranges, Thrust's data as operands, and fused reductions.
// The program checks its own results. The manual quotes the parts between [name] and [/name].
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <fancy/fancy.hpp>
#include <stdexcept>
#include <vector>

namespace fx = fancy;
using namespace fancy::indexing;

namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

template <class Array>
void expect(const char* what, const Array& result, const std::vector<typename Array::value_type>& expected) {
  require(std::ranges::equal(fx::to_host(result), expected), what);
}

template <class T>
fx::array<T, 1, fx::device> on_device(const std::vector<T>& values) {
  return fx::to_device(fx::view_of(values));
}

void expressions_as_ranges() {
  const auto x = on_device<float>({5, 0, 3, 0, 1});
  const auto i = on_device<int>({0, 2, 4});

  // [reduce]
  const auto doubled = x(i) * 2;  // nothing is computed yet
  const float total = thrust::reduce(doubled.begin(), doubled.end());
  // [/reduce]
  require(total == 18, "reduce");

  // [sort_in_place]
  thrust::sort(x(i).begin(), x(i).end());  // x[i] = np.sort(x[i])
  // [/sort_in_place]
  expect("sort_in_place", x, {1, 0, 3, 0, 5});

  // [cub]
  const fx::array<float, 1, fx::device> sums(3);
  std::size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, doubled.begin(), sums.begin(), 3);
  const fx::array<char, 1, fx::device> storage(bytes);
  cub::DeviceScan::InclusiveSum(storage.data(), bytes, doubled.begin(), sums.begin(), 3);
  fx::sync();  // throws if the algorithm met a bad index
  // [/cub]
  expect("cub", sums, {2, 8, 18});

  const auto bins = on_device<int>({1, 3, 1});
  // [add_at_iterator]
  thrust::copy(sums.begin(), sums.end(), fx::add_at_iterator(x(bins)));  // np.add.at(x, bins, sums)
  // [/add_at_iterator]
  expect("add_at_iterator", x, {1, 20, 3, 8, 5});
}

void thrust_data_as_operands() {
  // [operands]
  thrust::device_vector<float> v = std::vector<float>{10, 20, 30, 40};
  const auto positions = fx::view_of(thrust::make_counting_iterator(1), 2);
  const auto middle = fx::eval(fx::view_of(v)(positions));
  // [/operands]
  expect("operands", middle, {20, 30});

  // [mdspan]
  const auto matrix = fx::view_of(v.begin(), fx::shape{2, 2});
  const auto span = fx::to_mdspan(matrix(_, 1));      // a cuda::std::mdspan with layout_stride
  const auto column = fx::view_of<fx::device>(span);  // and back
  // [/mdspan]
  require(fx::item(column(1)) == 40, "mdspan");
}

void reductions_and_prepared_indices() {
  const auto table = fx::reshape(on_device<float>({1, 2, 10, 20, 100, 200}), 3, 2);
  const auto ids = fx::reshape(on_device<int>({0, 2, 1, 1}), 2, 2);

  // [embedding_bag]
  const auto bags = fx::eval(fx::sum(table(ids), 1));  // one kernel; table(ids) is never stored
  // [/embedding_bag]
  expect("embedding_bag", bags, {101, 202, 20, 40});

  const auto src = on_device<int>({0, 1, 2});
  const auto dst = on_device<int>({1, 0, 1});
  // [prepare]
  const auto sorted_dst = fx::prepare(dst, 2);                                    // sorts once
  for (int step = 0; step < 2; ++step) fx::add_at(bags(sorted_dst), table(src));  // no atomics
  // [/prepare]
  expect("prepare", bags, {121, 242, 222, 444});
}

}  // namespace

int main() try {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("Skipped: there is no GPU.");
    return 77;
  }
  expressions_as_ranges();
  thrust_data_as_operands();
  reductions_and_prepared_indices();
  std::puts("All results are right.");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "thrust_and_cub: %s\n", error.what());
  return 1;
}
