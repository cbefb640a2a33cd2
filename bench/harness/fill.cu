#include "harness/fill.cuh"

#include <cuda_fp16.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

namespace bench {
namespace {

using std::uint64_t;

// Element k of the seed's sequence: a Weyl step, then multiply-xorshift rounds.
__device__ uint64_t random_bits(int seed, int64_t k) {
  uint64_t bits = ((static_cast<uint64_t>(seed) << 40) + static_cast<uint64_t>(k)) * 0x9e3779b97f4a7c15;
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31)) * 0xd1342543de82ef95;
  return bits ^ (bits >> 32);
}

// In (0, 1).
__device__ double random_fraction(int seed, int64_t k) {
  return (static_cast<double>(random_bits(seed, k) >> 12) + 0.5) * 0x1p-52;
}

template <class T>
struct is_wrong {
  const T* values;
  const double* expected;
  double tolerance;

  __host__ __device__ bool operator()(int64_t k) const {
    return !(fabs(static_cast<double>(values[k]) - expected[k]) <= tolerance);
  }
};

}  // namespace

template <class T>
void fill_normal(T* out, int64_t count, int seed) {
  for_each(count, [=] __device__(int64_t k) {
    out[k] = static_cast<T>(static_cast<float>(normcdfinv(random_fraction(seed, k))));
  });
}

template <class T>
void fill_uniform(T* out, int64_t count, int64_t high, int seed) {
  for_each(count, [=] __device__(int64_t k) { out[k] = static_cast<T>(random_bits(seed, k) % high); });
}

void fill_zipf(int64_t* out, int64_t count, int64_t high, int seed) {
  for_each(count, [=] __device__(int64_t k) {
    const auto rank = static_cast<int64_t>(pow(static_cast<double>(high + 1), random_fraction(seed, k)) - 1);
    out[k] = rank < high ? rank : high - 1;
  });
}

void sort(int64_t* values, int64_t count) { thrust::sort(thrust::device, values, values + count); }

// One sort shuffles every line: a key is (line, random bits, position) in mixed radix.
template <class T>
void fill_permutations(T* out, int64_t outer, int64_t length, int64_t inner, int seed) {
  constexpr int64_t draws = int64_t{1} << 28;
  const int64_t count = outer * length * inner;
  thrust::device_vector<int64_t> storage(count);
  int64_t* keys = storage.data().get();
  for_each(count, [=] __device__(int64_t k) {
    const auto draw = static_cast<int64_t>(random_bits(seed, k) % draws);
    keys[k] = (k / length * draws + draw) * length + k % length;
  });
  bench::sort(keys, count);
  for_each(count, [=] __device__(int64_t k) {
    const int64_t line = k / length;
    out[(line / inner * length + k % length) * inner + line % inner] = static_cast<T>(keys[k] % length);
  });
}

template <class T>
int64_t count_distinct(const T* values, int64_t count) {
  thrust::device_vector<int64_t> storage(count);
  int64_t* sorted = storage.data().get();
  for_each(count, [=] __device__(int64_t k) { sorted[k] = values[k]; });
  bench::sort(sorted, count);
  return thrust::unique_count(thrust::device, sorted, sorted + count);
}

template <class T>
int64_t count_wrong(const T* values, const double* expected, int64_t count, double tolerance) {
  const thrust::counting_iterator<int64_t> first(0);
  return thrust::count_if(thrust::device, first, first + count, is_wrong<T>{values, expected, tolerance});
}

template void fill_normal(float*, int64_t, int);
template void fill_normal(__half*, int64_t, int);
template void fill_uniform(uint8_t*, int64_t, int64_t, int);
template void fill_uniform(int32_t*, int64_t, int64_t, int);
template void fill_uniform(int64_t*, int64_t, int64_t, int);
template void fill_permutations(int32_t*, int64_t, int64_t, int64_t, int);
template void fill_permutations(int64_t*, int64_t, int64_t, int64_t, int);
template int64_t count_distinct(const int32_t*, int64_t);
template int64_t count_distinct(const int64_t*, int64_t);
template int64_t count_wrong(const float*, const double*, int64_t, double);
template int64_t count_wrong(const __half*, const double*, int64_t, double);
template int64_t count_wrong(const uint8_t*, const double*, int64_t, double);

}  // namespace bench
