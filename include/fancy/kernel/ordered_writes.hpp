// The small kernels of deterministic() and of prepared indices.
#pragma once

#include <fancy/kernel/segment_kernel.hpp>
#include <fancy/kernel/walk.hpp>
#include <fancy/node/segment_of.hpp>

namespace fancy::detail {

/// One thread for each line: the elements that agree along every axis that moves the target directly.
/// Lines share no place, so walking each in order needs neither atomics nor a sort.
template <class Statement, bool OnDevice>
struct line_kernel {
  Statement statement;
  walk<uint64_t, leaves_of<Statement>> path;
  uint64_t lines;

  FANCY_HD void operator()(int64_t line) const {
    FANCY_NO_UNROLL
    for (auto item = static_cast<uint64_t>(line); item < path.items; item += lines)
      statement.run(path.template element_at<walk_mode<uint64_t, OnDevice, true, false>>(item));
  }
};

/// Takes the key from every subscript that a later one repeats.
struct keep_last_kernel {
  sorted_runs runs;
  int64_t* unsorted_keys;

  FANCY_HD void operator()(int64_t k) const {
    if (runs.keys[k] == runs.keys[k + 1]) unsorted_keys[runs.order[k]] = runs.absent;
  }
};

/// The length of the run of equal keys that starts at a position, or 0 within a run.
struct run_length_at {
  sorted_runs runs;

  FANCY_HD int64_t operator()(int64_t start) const {
    const int64_t key = runs.keys[start];
    if (key == runs.absent || (start > 0 && runs.keys[start - 1] == key)) return 0;
    int64_t inside = start;
    int64_t outside = runs.count;
    while (outside - inside > 1) {
      const int64_t middle = inside + (outside - inside) / 2;
      (runs.keys[middle] == key ? inside : outside) = middle;
    }
    return outside - start;
  }
};

struct find_offsets {
  sorted_runs runs;
  int64_t* offsets;

  FANCY_HD void operator()(int64_t key) const {
    offsets[key] = detail::partition_point(0, runs.count, [&](int64_t k) { return runs.keys[k] < key; });
  }
};

}  // namespace fancy::detail
