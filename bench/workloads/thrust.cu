// Thrust's reduce over fancy's iterator and over its own, and thrust::gather on two of fancy's workloads.
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/reduce.h>

#include <fancy/iterator.hpp>

#include "harness/opaque.cuh"
#include "harness/workload.cuh"

namespace bench {
namespace {

constexpr int64_t samples = 64 * mebi;

auto policy_of(fx::gpu exec) { return thrust::cuda::par_nosync.on(exec.stream); }

// The sum of x[i], read through the iterator `gathered(x, i)`.
template <class Gathered>
trial reduce_through(dataset& data, Gathered gathered) {
  constexpr int64_t chunk = 8192;
  const auto x = data.normal<float>(samples);
  const auto i = data.uniform<int32_t>(samples, samples);
  const auto y = data.poisoned<float>(1);
  double* expected = data.tabulate(1, [] __device__(int64_t) { return 0.0; });
  for_each(samples / chunk, [expected, x = x.data(), i = i.data()] __device__(int64_t c) {
    double total = 0;
    for (int64_t k = c * chunk; k < (c + 1) * chunk; ++k) total += x[i[k]];
    atomicAdd(expected, total);
  });
  const auto reduce = [=](fx::gpu exec) {
    const auto first = gathered(x, i);
    const float total = thrust::reduce(policy_of(exec), first, first + samples);
    require(cudaMemcpy(y.data(), &total, sizeof total, cudaMemcpyHostToDevice));
  };
  return {opaque(reduce), {y, expected, 0.5}, count_distinct(i) * int64_t{sizeof(float)} + bytes_of(i)};
}

struct fancy_gather {
  auto operator()(const auto& x, const auto& i) const { return x(i).begin(); }
};

struct thrust_permutation {
  auto operator()(const auto& x, const auto& i) const {
    return thrust::make_permutation_iterator(x.data(), i.data());
  }
};

// y = x[i]
template <class Source, class Index>
trial gather(dataset& data, Source x, Index i, int64_t source_bytes) {
  const auto y = data.poisoned<typename Source::value_type>(i.size());
  const auto reference = [x = x.data(), i = i.data()] __device__(int64_t k) { return x[i[k]]; };
  const auto run = [=](fx::gpu exec) {
    thrust::gather(policy_of(exec), i.data(), i.data() + i.size(), x.data(), y.data());
  };
  return {.statement = opaque(run),
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = source_bytes + bytes_of(i, y)};
}

trial take_random_thrust(dataset& data) {
  const auto x = data.normal<float>(samples);
  const auto i = data.uniform<int32_t>(samples, samples);
  return gather(data, x, i, count_distinct(i) * int64_t{sizeof(float)});
}

trial lut_thrust(dataset& data) {
  const auto table = data.uniform<uint8_t>(256, 256);
  return gather(data, table, data.uniform<uint8_t>(256, 256 * mebi), bytes_of(table));
}

const registration family{
    {"thrust_reduce_gather", std::nullopt,
     [](dataset& data) { return reduce_through(data, fancy_gather{}); }},
    {"thrust_reduce_permutation", std::nullopt,
     [](dataset& data) { return reduce_through(data, thrust_permutation{}); }},
    {"take_random_thrust", std::nullopt, take_random_thrust},
    {"lut_thrust", std::nullopt, lut_thrust},
};

}  // namespace
}  // namespace bench
