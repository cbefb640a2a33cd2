// What the two units offer each other, and the checks that each runs on the other.
#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <fancy/core.hpp>
#include <fancy/iterator.hpp>
#include <fancy/reduce.hpp>
#include <ostream>
#include <vector>

#include "support/describe.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

using ints = std::vector<int>;
using host_ints = fx::array<int, 1, fx::host>;
using device_ints = fx::array<int, 1, fx::device>;
using host_span = fx::view<int, 1, fx::host>;
using lazy_gather = decltype(std::declval<host_ints>()(std::declval<host_span>()));

inline ints elements(host_span x) { return {x.begin(), x.end()}; }

/// Each unit's own functions. Their statements are the same, and so are the library's functions behind them.
struct unit {
  host_ints (*tens)(const fx::cpu& exec, int count);
  lazy_gather (*gather)(const host_ints& x, host_span i);
  host_ints (*evaluate)(const lazy_gather& picked);
  void (*count)(const fx::cpu& exec, host_span bins, host_span i);
  std::int64_t (*total)(host_span x);
  int (*default_threads)();
};

// A template over a type of the caller's, so that these functions alone are not shared.
template <class Local>
unit make_unit() {
  return {
      [](const fx::cpu& exec, int count) -> host_ints { return fx::eval(exec, fx::arange<int>(count) * 10); },
      [](const host_ints& x, host_span i) { return x(i); },
      [](const lazy_gather& picked) -> host_ints { return picked; },
      [](const fx::cpu& exec, host_span bins, host_span i) { fx::add_at(exec, bins(i), 1); },
      [](host_span x) -> std::int64_t { return fx::item(fx::sum(x)); },
      [] { return fx::detail::default_executor<fx::host>().threads; },
  };
}

unit cxx_unit();
unit nvcc_unit();

// Defined in the nvcc unit, for the C++ unit to call.
device_ints device_tens(const fx::gpu& exec, int count);
ints device_gather(const fx::gpu& exec, fx::view<int, 1, fx::device> x, ints i);

// Defined in the C++ unit, for the nvcc unit to call.
fx::subarray<int, 1, fx::device> reversed(const device_ints& x);
void destroy(device_ints& x);
void sync_without_cuda();

/// Passes data, executors and exceptions between the calling unit's functions and the other's.
template <class Local>
void check_host_statements(const unit& other) {
  const unit own = make_unit<Local>();
  ints picks{3, -1, 0, 3};
  const host_span i = fx::view_of(picks);

  // The array is made in one unit, and lives on in an expression that the other evaluates and destroys.
  CHECK(elements(own.evaluate(other.gather(own.tens(fx::cpu{1}, 5), i))) == ints{30, 40, 0, 30});
  CHECK(elements(other.evaluate(own.gather(other.tens(fx::cpu{3}, 5), i))) == ints{30, 40, 0, 30});

  ints bins(5);
  other.count(fx::cpu{2}, fx::view_of(bins), i);
  own.count(fx::cpu{2}, fx::view_of(bins), i);
  CHECK(bins == ints{2, 0, 0, 4, 2});

  // Enough elements for several threads.
  CHECK(other.total(own.tens(fx::cpu{3}, 200'000)) == std::int64_t{199'999} * 100'000 * 10);

  const fx::scope threads(fx::cpu{7});
  CHECK(other.default_threads() == 7);

  try {
    other.evaluate(own.gather(own.tens(fx::cpu{}, 3), i(slice(0, 1))));
    FAIL("no index error");
  } catch (const fx::index_error& error) {
    CHECK(error.value() == 3);
    CHECK(error.extent() == 3);
  }
}
