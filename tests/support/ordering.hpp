// The executors and the repeated indices on which deterministic() is tested.
#pragma once

#include <algorithm>
#include <fancy/deterministic.hpp>
#include <random>

#include "harness.hpp"

namespace fancy::test {

/// Runs `body(exec)` with deterministic executors: the CPU's, and each way that the GPU keeps an order.
template <class Body>
void for_each_ordering(const Body& body) {
#ifndef TESTS_DEVICE
  {
    INFO("cpu");
    body(cpu{3}.deterministic());
  }
#endif
  for (const std::string_view strategy : {"lines", "sorted"}) {
    INFO("forced strategy ", strategy);
    body(gpu_like_executor{}.forcing({.strategy = strategy}).deterministic());
  }
  INFO("sorted, with wide offsets");
  body(gpu_like_executor{}.forcing({.strategy = "sorted", .wide_offsets = true}).deterministic());
}

/// An index in which slot k occurs `counts[k]` times, in no order.
inline ints shuffled_runs(const ints& counts) {
  ints slots;
  for (std::size_t k = 0; k != counts.size(); ++k) slots.insert(slots.end(), counts[k], static_cast<int>(k));
  std::shuffle(slots.begin(), slots.end(), std::mt19937(7));
  return slots;
}

/// Calls `body(slots, width)` for indices into `hot_rows` rows. Sorted entries are cut into chunks of 32, and
/// their partial results again, so runs start and end on each side of those cuts.
inline constexpr int hot_rows = 4;

template <class Body>
void for_each_hot_index(const Body& body) {
  for (const int run : {1, 31, 32, 33, 34, 63, 64, 65, 66, 1024, 1025, 1057, 1089, 3001}) {
    for (const ints& counts : {ints{0, run, 0, 0}, ints{1, run, 0, 34}, ints{31, run, 0, run}}) {
      for (const int width : run < 100 ? ints{1, 3, 4, 8}
                                       : ints{counts[0] == 0   ? 8
                                              : counts[0] == 1 ? 3
                                                               : 1}) {
        INFO("runs of ", counts[0], ", ", run, " and ", counts[3], ", width ", width);
        body(shuffled_runs(counts), width);
      }
    }
  }
}

/// `target[slots[k], :] = combined(target[slots[k], :], values[k, :])` for each k in turn, where it is in
/// range.
template <class T, class Combined>
std::vector<T> applied_in_order(std::vector<T> target, const ints& slots, const std::vector<T>& values,
                                const Combined& combined) {
  const std::size_t width = values.size() / slots.size();
  for (std::size_t k = 0; k != values.size(); ++k) {
    const int row = slots[k / width];
    if (row < 0 || row * width >= target.size()) continue;
    T& place = target[row * width + k % width];
    place = combined(place, values[k]);
  }
  return target;
}

inline constexpr auto newer = [](auto /*old*/, auto value) { return value; };

}  // namespace fancy::test
