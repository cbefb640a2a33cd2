// Owns one job's device memory and hands it out as filled row-major views, the same on every run.
#pragma once

#include <fancy/core.hpp>

#include <vector>

#include "harness/fill.cuh"

namespace fx = fancy;

namespace bench {

inline constexpr int64_t mebi = 1 << 20;

class dataset {
 public:
  dataset() = default;
  dataset(const dataset&) = delete;
  dataset& operator=(const dataset&) = delete;
  ~dataset() {
    for (void* block : blocks_) cudaFree(block);
  }

  template <class T>
  T* allocate(int64_t count) {
    require(cudaMalloc(&blocks_.emplace_back(), count * sizeof(T)));
    return static_cast<T*>(blocks_.back());
  }

  // All bits set, which is NaN in every floating type: an element left unwritten fails the check.
  template <class T, class... Extents>
  auto poisoned(Extents... extents) {
    const auto out = empty<T>(extents...);
    require(cudaMemset(out.data(), 0xff, out.size() * sizeof(T)));
    return out;
  }

  template <class T, class... Extents>
  auto normal(Extents... extents) {
    const auto out = empty<T>(extents...);
    fill_normal(out.data(), out.size(), ++seed_);
    return out;
  }

  template <class T, class... Extents>
  auto uniform(int64_t high, Extents... extents) {
    const auto out = empty<T>(extents...);
    fill_uniform(out.data(), out.size(), high, ++seed_);
    return out;
  }

  // The values of [0, count) in random order.
  auto permutation(int64_t count) {
    const auto out = empty<int64_t>(count);
    fill_permutation(out.data(), count, ++seed_);
    return out;
  }

  // The array whose element k is value_at(k), a device function.
  template <class T, class Function>
  T* tabulate(int64_t count, Function value_at) {
    T* out = allocate<T>(count);
    for_each(count, store<T, Function>{out, value_at});
    return out;
  }

  template <class T>
  struct load {
    const T* source;
    __device__ T operator()(int64_t k) const { return source[k]; }
  };

  template <class T, class Function>
  struct store {
    T* out;
    Function value_at;
    __device__ void operator()(int64_t k) const { out[k] = static_cast<T>(value_at(k)); }
  };

 private:
  template <class T, class... Extents>
  fx::view<T, sizeof...(Extents), fx::device> empty(Extents... extents) {
    return fx::device_view(allocate<T>((int64_t{1} * ... * extents)), extents...);
  }

  std::vector<void*> blocks_;
  int seed_ = 0;
};

template <class... Views>
int64_t bytes_of(const Views&... views) {
  return (... + (views.size() * int64_t{sizeof(typename Views::value_type)}));
}

}  // namespace bench
