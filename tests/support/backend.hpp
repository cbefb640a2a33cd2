// The memory space and the executors under test: the device under nvcc or FANCY_TEST_JIT, the host otherwise.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <cstring>
#include <fancy/core.hpp>
#include <ostream>
#include <type_traits>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

#if defined(__CUDACC__) || defined(FANCY_TEST_JIT)
#define TESTS_DEVICE
#else
#include "emulated_gpu.hpp"
#endif

#ifdef FANCY_TEST_JIT
#include <fancy/jit.hpp>
#endif

namespace fancy::test {

#ifdef FANCY_TEST_JIT
inline constexpr bool is_jit = true;
#else
inline constexpr bool is_jit = false;
#endif

/// Each plan costs fx::jit a compilation, so there the forced ones take turns.
inline bool is_its_turn(int one_in) {
  static int calls = 0;
  return !is_jit || ++calls % one_in == 0;
}

/// Runs `body(exec)` as the planner chooses, then with every strategy and offset width forced.
template <class Executor, class Body>
void for_each_tuning(const Executor& exec, const Body& body) {
  body(exec);
  for (const auto strategy : detail::gpu_strategies::names) {
    for (const bool wide_offsets : {false, true}) {
      // Only these two reach beyond 32 bits; the others would fall back to them.
      if (wide_offsets && strategy != "rows" && strategy != "flat") continue;
      if (!is_its_turn(37)) continue;
      INFO("forced strategy ", strategy, ", wide offsets ", wide_offsets);
      body(exec.forcing(detail::tuning{.strategy = strategy, .wide_offsets = wide_offsets}));
    }
  }
  if (is_its_turn(37)) {
    INFO("three trips");
    body(exec.forcing(detail::tuning{.trips = 3}));
  }
  INFO("unstraightened");
  if (is_its_turn(37)) body(exec.forcing(detail::tuning{.unstraightened = true}));
}

#ifdef TESTS_DEVICE

using space = device;
#ifdef FANCY_TEST_JIT
using plain_executor = jit;
#else
using plain_executor = gpu;
#endif
using gpu_like_executor = plain_executor;

template <class Body>
void for_each_executor(const Body& body) {
  for_each_tuning(plain_executor{}, body);
}

/// Waits for the statements so far, and throws their index errors.
inline void finish() { fancy::sync(plain_executor{}); }

/// Copies between the host and `space`, in either direction, without the library.
inline void copy_bytes(void* to, const void* from, std::size_t count) {
  REQUIRE(cudaMemcpy(to, from, count, cudaMemcpyDefault) == cudaSuccess);
}

#else

using space = host;
using plain_executor = cpu;
using gpu_like_executor = emulated_gpu;

template <class Body>
void for_each_executor(const Body& body) {
  for (const int threads : {1, 3}) {
    INFO("cpu, threads: ", threads);
    body(cpu{threads});
  }
  {
    INFO("cpu, as for operands beyond its caches");
    body(cpu{2}.forcing({.uncached = true}));
  }
  {
    INFO("cpu, unstraightened");
    body(cpu{1}.forcing({.unstraightened = true}));
  }
  INFO("emulated gpu");
  for_each_tuning(emulated_gpu{}, body);
}

inline void finish() {}

inline void copy_bytes(void* to, const void* from, std::size_t count) {
  if (count != 0) {
    std::memcpy(to, from, count);
  }
}

#endif

/// Runs `body(exec)` on every executor, with each way to share out the rows of a reduction forced.
template <class Body>
void for_each_reduction_plan(const Body& body) {
  const detail::tuning plans[] = {{},
                                  {.strategy = detail::along_rows},
                                  {.strategy = detail::along_rows, .trips = 1},
                                  {.strategy = detail::along_rows, .uncached = true},
                                  {.strategy = detail::along_rows, .splits = 3},
                                  {.strategy = detail::along_rows, .members = 2},
                                  {.strategy = detail::along_rows, .wide_offsets = true},
                                  {.strategy = detail::down_columns, .wide_offsets = true, .splits = 2},
                                  {.strategy = detail::down_columns},
                                  {.strategy = detail::down_columns, .members = 1},
                                  {.strategy = detail::down_columns, .splits = 20},
                                  {.strategy = detail::in_sheets},
                                  {.strategy = detail::in_sheets, .trips = 2, .members = 4},
                                  {.strategy = detail::in_pairs}};
  for (const detail::tuning& forced : plans) {
    // One more than the forced plans, so that each call takes another.
    if (&forced != plans && !is_its_turn(std::extent_v<decltype(plans)>)) continue;
    INFO("forced plan ", &forced - plans);
    body(gpu_like_executor{}.forcing(forced));
#ifndef TESTS_DEVICE
    INFO("cpu");
    if (forced.trips == 0 && !forced.uncached && forced.members == 0) body(cpu{3}.forcing(forced));
#endif
  }
}

}  // namespace fancy::test
