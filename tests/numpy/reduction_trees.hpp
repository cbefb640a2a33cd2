// Runs the cases of one generated tree of reductions. reduction_trees.py has the same operands and digest.
#pragma once

#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace fancy::test {

struct tree_case {
  int64_t extents[3];
  int layouts[2];
  uint64_t digest;
};

inline subarray<int, 3, space> tree_operand(const tree_case& asked, int which) {
  const auto [i, j, k] = asked.extents;
  const int layout = asked.layouts[which];
  const shape<3> stored[] = {{i, j, k}, {i, j, k + 1}, {k, j, i}, {i, j, 2 * k}};
  ints values(stored[layout][0] * j * stored[layout][2]);
  for (int64_t n = 0; n < std::ssize(values); ++n)
    values[n] = static_cast<int>((n * n / 7 + n * (which == 0 ? 5 : 11)) % 23 - 11);
  const auto x = upload(stored[layout], values);
  const subarray<int, 3, space> seen[] = {x(ellipsis), x(ellipsis, "1:"_s), fancy::transpose(x),
                                          x(ellipsis, "::-2"_s)};
  return seen[layout];
}

inline array<int, 1, space> tree_indices(int64_t count) {
  ints values = sequence(count);
  for (int& value : values) value = value * 7 + 3;
  return upload(values);
}

template <class Tree>
void check_tree(const Tree& tree, std::initializer_list<tree_case> cases) {
  for (const tree_case& each : cases) {
    INFO("case ", &each - cases.begin());
    const auto value = tree(tree_operand(each, 0), tree_operand(each, 1), tree_indices(each.extents[0]),
                            tree_indices(each.extents[2]));
    for_each_reduction_plan([&](const auto& exec) {
      uint64_t digest = 0;
      uint64_t position = 0;
      for (const auto element : values_of(exec, value))
        digest += static_cast<uint64_t>(element) * (position++ % 1009 + 1);
      CHECK(digest == each.digest);
    });
  }
}

}  // namespace fancy::test

#define TREE_OF(...)                                                                                    \
  []([[maybe_unused]] const auto& a, [[maybe_unused]] const auto& b, [[maybe_unused]] const auto& rows, \
     [[maybe_unused]] const auto& columns) { return __VA_ARGS__; }
