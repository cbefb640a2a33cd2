#include "harness/fill.cuh"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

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

// A key is (random bits, position) in mixed radix, so sorting shuffles the positions.
void fill_permutation(int64_t* out, int64_t count, int seed) {
  constexpr int64_t draws = int64_t{1} << 28;
  for_each(count, [=] __device__(int64_t k) {
    out[k] = static_cast<int64_t>(random_bits(seed, k) % draws) * count + k;
  });
  bench::sort(out, count);
  for_each(count, [=] __device__(int64_t k) { out[k] %= count; });
}

template void fill_normal(float*, int64_t, int);
template void fill_uniform(int64_t*, int64_t, int64_t, int);

}  // namespace bench
