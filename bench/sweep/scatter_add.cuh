// add.at(out, index, v). It is checked on zeros and ones, whose sums are exact in any order, and timed on
// noise.
#pragma once

#include "sweep/point.cuh"

namespace bench::sweep {

// Ones are thinned to about this many for each target: bfloat16 counts exactly to 256 and half to 2048.
// A byte wraps, which is exact.
template <class T>
inline constexpr unsigned ones_per_target = std::is_same_v<T, __half> ? 1024
                                            : sizeof(T) == 2          ? 128
                                                                      : 1 << 22;

// Fills `out` and `v` for the check, and `sums` with what `out` must become. `hits` has a place for each row.
template <class T>
void prepare_exact_sums(const point& at, const int64_t* index, T* out, T* v, unsigned* hits, int* sums) {
  const int64_t width = at.width;
  require(cudaMemset(hits, 0, at.rows * sizeof *hits));
  for_each(at.count, [=] __device__(int64_t k) { atomicAdd(&hits[index[k]], 1U); });
  for_each(at.rows * width, [=] __device__(int64_t k) {
    sums[k] = static_cast<int>(scrambled(-k) % 8);
    out[k] = static_cast<T>(sums[k]);
  });
  for_each(at.count * width, [=] __device__(int64_t k) {
    const int64_t row = index[k / width];
    const bool one = scrambled(k) % (2 + hits[row] / ones_per_target<T>) == 0;
    v[k] = static_cast<T>(one ? 1 : 0);
    if (one) atomicAdd(&sums[row * width + k % width], 1);
  });
}

template <class T>
int64_t count_wrong_sums(const T* out, int64_t size, const int* sums) {
  return count_mismatches(out, size, [sums] __device__(int64_t k) { return static_cast<T>(sums[k]); });
}

template <class T>
job make_scatter_add(dataset& data, const point& at, index_view index) {
  const auto out = allocate_rows<T>(data, at, at.rows);
  const auto v = allocate_rows<T>(data, at, at.count);
  auto* hits = data.allocate<unsigned>(at.rows);
  auto* sums = data.allocate<int>(out.size());
  const auto statement = [=](auto exec) { fx::add_at(exec, out(index), v); };
  return {.run = statement,
          .explain = [=](fx::gpu exec) { return fx::explain(exec, statement); },
          .count_wrong =
              [=](fx::gpu exec) {
                prepare_exact_sums(at, index.data(), out.data(), v.data(), hits, sums);
                statement(exec);
                fx::sync(exec);
                fill_noise(v.data(), v.size());
                return count_wrong_sums(out.data(), out.size(), sums);
              }};
}

}  // namespace bench::sweep
