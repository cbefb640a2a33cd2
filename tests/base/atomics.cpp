// fx::atomic_add and its kin in the caller's own kernels, and on the caller's own host threads.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <thread>

#include "support/harness.hpp"

namespace atomics_test {
namespace {

constexpr int callers = 1024;

#ifdef __CUDACC__
template <class Body>
__global__ void call_in_each_thread(Body body) {
  body(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

/// Calls `body(0)` to `body(callers - 1)` at once, from threads that all share the scope.
template <class Scope, class Body>
void contend(Scope /*scope*/, Body body) {
  const int blocks = std::is_same_v<const Scope, decltype(fx::block_scope)> ? 1 : 16;
  call_in_each_thread<<<blocks, callers / blocks>>>(body);
  REQUIRE(cudaGetLastError() == cudaSuccess);
}
#else
template <class Scope, class Body>
void contend(Scope /*scope*/, Body body) {
  constexpr int thread_count = 4;
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int first = 0; first != thread_count; ++first) {
    threads.emplace_back([=] {
      for (int k = first; k < callers; k += thread_count) body(k);
    });
  }
}
#endif

/// Each operation has one element, so narrow ones contend for their words too.
template <class T, class Scope>
void check_integers(Scope scope) {
  std::vector<T> expected{5, 1, 100, 0, static_cast<T>(-1), 0, 9, 42};
  const auto cells = upload(expected);
  auto* p = cells.data();
  contend(scope, [=] HOST_DEVICE(int k) {
    fx::atomic_add(p, k % 7, scope);
    fx::atomic_multiply(p + 1, k % 3 * 2 + 1, scope);
    fx::atomic_min(p + 2, k % 90 - 20, scope);
    fx::atomic_max(p + 3, k % 90 - 20, scope);
    fx::atomic_and(p + 4, ~(2 << k % 4), scope);
    fx::atomic_or(p + 5, 4 << k % 3, scope);
    fx::atomic_xor(p + 6, k % 101, scope);
  });
  for (int k = 0; k != callers; ++k) {
    expected[0] = static_cast<T>(expected[0] + k % 7);
    expected[1] = static_cast<T>(static_cast<std::uint64_t>(expected[1]) * (k % 3 * 2 + 1));
    expected[2] = std::min(expected[2], static_cast<T>(k % 90 - 20));
    expected[3] = std::max(expected[3], static_cast<T>(k % 90 - 20));
    expected[4] &= static_cast<T>(~(2 << k % 4));
    expected[5] |= static_cast<T>(4 << k % 3);
    expected[6] ^= static_cast<T>(k % 101);
  }
  CHECK(contents(cells) == expected);
}

template <class T, class Scope>
void check_floats(Scope scope) {
  const T nan = std::numeric_limits<T>::quiet_NaN();
  const auto cells = array_of<T>({1, 3, 0, -2000, 0, 0, nan, nan});
  auto* p = cells.data();
  contend(scope, [=] HOST_DEVICE(int k) {
    fx::atomic_add(p, 0.5, scope);
    fx::atomic_multiply(p + 1, k < 5 ? -2 : 1, scope);
    fx::atomic_min(p + 2, 500 - k, scope);
    fx::atomic_max(p + 3, -1 - k, scope);
    fx::atomic_min(p + 4, k == 600 ? nan : T(500 - k), scope);
    fx::atomic_max(p + 5, k == 600 ? nan : T(k - 500), scope);
    fx::atomic_min(p + 6, 500 - k, scope);
    fx::atomic_max(p + 7, 500 - k, scope);
  });
  const std::vector<T> after = contents(cells);
  CHECK(std::vector(after.begin(), after.begin() + 4) == std::vector<T>{513, -96, -523, -1});
  for (int k = 4; k != 8; ++k) CHECK(std::isnan(after[k]));
}

template <class T>
void check_tickets() {
  const auto counter = zeros<T>(4);
  const auto tickets = zeros(callers);
  T* p = counter.data();
  int* out = tickets.data();
  contend(fx::device_scope, [=] HOST_DEVICE(int k) { out[k] = static_cast<int>(fx::atomic_add(p + 1, 1)); });
  ints drawn = contents(tickets);
  std::sort(drawn.begin(), drawn.end());
  CHECK(drawn == sequence(callers));
  CHECK(contents(counter) == std::vector<T>{0, callers, 0, 0});
}

struct add_up_to_2000 {
  HOST_DEVICE int operator()(int old, int value) const { return old + value < 2000 ? old + value : 2000; }
};

#ifdef __CUDACC__
__global__ void count_in_shared_memory(std::uint8_t* counts, float* peak) {
  alignas(4) __shared__ std::uint8_t bins[8];
  __shared__ float highest;
  if (threadIdx.x < 8) bins[threadIdx.x] = 0;
  if (threadIdx.x == 0) highest = -1000;
  __syncthreads();
  fx::atomic_add(bins + threadIdx.x % 5, 1, fx::block_scope);
  fx::atomic_max(&highest, -1.0F - threadIdx.x, fx::block_scope);
  __syncthreads();
  if (threadIdx.x < 8) fx::atomic_add(counts + threadIdx.x, bins[threadIdx.x]);
  if (threadIdx.x == 0) fx::atomic_add(peak, highest);
}
#endif

}  // namespace

TEST_CASE_TEMPLATE("integers", T, std::int8_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t) {
  check_integers<T>(fx::device_scope);
  check_integers<T>(fx::block_scope);
}

TEST_CASE_TEMPLATE("floats", T, float, double) {
  check_floats<T>(fx::device_scope);
  check_floats<T>(fx::block_scope);
}

TEST_CASE_TEMPLATE("each caller gets the value before its own update", T, std::int16_t, int, float) {
  check_tickets<T>();
}

TEST_CASE("atomic_update takes the caller's operation") {
  const auto cells = zeros(2);
  auto* p = cells.data();
  contend(fx::device_scope, [=] HOST_DEVICE(int) {
    fx::atomic_update(p, 1, add_up_to_2000{});
    fx::atomic_update(p + 1, 3, add_up_to_2000{});
  });
  CHECK(contents(cells) == ints{callers, 2000});
}

#ifdef __CUDACC__
TEST_CASE("block scope works on shared memory") {
  const auto counts = zeros<std::uint8_t>(8);
  const auto peak = zeros<float>(1);
  count_in_shared_memory<<<3, 128>>>(counts.data(), peak.data());
  REQUIRE(cudaGetLastError() == cudaSuccess);
  CHECK(contents(counts) == std::vector<std::uint8_t>{78, 78, 78, 75, 75, 0, 0, 0});
  CHECK(contents(peak) == floats{-3});
}
#endif

}  // namespace atomics_test
