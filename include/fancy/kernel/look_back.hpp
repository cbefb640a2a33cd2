// How the tiles of one line learn the total of those before them, within one launch. Totals form a tree whose
// shape is fixed, so the bits are the same on every run, which they are not in CUB's scan.
#pragma once

#include <fancy/kernel/thread_block.hpp>

namespace fancy::detail {

/// Each half word of a state travels with a mark of its own, so no fence is needed. Zero is not yet posted.
template <class State>
struct posted_total {
  static constexpr int words = (sizeof(State) + 3) / 4;

  uint64_t marked[words];

  FANCY_HD void post(const State& total) {
    uint32_t halves[words] = {};
    ::memcpy(halves, &total, sizeof(State));
    FANCY_UNROLL
    for (int k = 0; k < words; ++k)
      *static_cast<volatile uint64_t*>(&marked[k]) = uint64_t{1} << 32 | halves[k];
  }

  /// The poster's block has a lower number, so it has started.
  FANCY_HD void await(State& total) const {
    uint32_t halves[words];
    for (uint64_t all_marks = 0; all_marks == 0;) {
      all_marks = uint64_t{1} << 32;
      FANCY_UNROLL
      for (int k = 0; k < words; ++k) {
        const uint64_t word = *static_cast<const volatile uint64_t*>(&marked[k]);
        all_marks &= word;
        halves[k] = static_cast<uint32_t>(word);
      }
    }
    ::memcpy(static_cast<void*>(&total), halves, sizeof(State));
  }
};

/// A node of the tree has a child for each of the `2^member_bits` threads that a line has in a block.
struct look_back_tree {
  int member_bits;
  int64_t tiles;  // along a line
  int64_t lines;

  FANCY_HD int64_t parents_of(int64_t nodes) const { return ((nodes - 1) >> member_bits) + 1; }

  FANCY_HD int64_t totals() const {
    int64_t count = 0;
    for (int64_t nodes = tiles; nodes > 1; nodes = parents_of(nodes)) count += nodes * lines;
    return count;
  }

  /// Puts in `before[line]` the total of the tiles before this one, whose own is `total_of(line)`.
  template <class Reducer, class State, class TotalOf>
  FANCY_HD void run(const thread_block& block, const Reducer& reducer, posted_total<State>* level,
                    int64_t tile, int64_t first_line, const TotalOf& total_of, State* before,
                    warp_totals<State>& shared) const {
    const unsigned last = (1U << member_bits) - 1;
    per_thread<State> subtree;
    block.each_alone([&](unsigned thread) {
      if ((thread & last) != last) return;
      subtree[thread] = total_of(thread >> member_bits);
      before[thread >> member_bits] = reducer.identity();
    });
    bool ends_subtree = true;
    for (int64_t nodes = tiles; nodes > 1; nodes = parents_of(nodes), tile >>= member_bits) {
      const auto elder_siblings = static_cast<unsigned>(tile & last);
      per_thread<State> sibling;
      block.each_alone([&](unsigned thread) {
        const int64_t line = first_line + (thread >> member_bits);
        const unsigned member = thread & last;
        if (member == last && ends_subtree) level[line * nodes + tile].post(subtree[thread]);
      });
      block.each_alone([&](unsigned thread) {
        const int64_t line = first_line + (thread >> member_bits);
        const unsigned member = thread & last;
        sibling[thread] = reducer.identity();
        if (member < elder_siblings)
          level[line * nodes + tile - elder_siblings + member].await(sibling[thread]);
      });
      block.scan(reducer, sibling, [&](unsigned thread) { return (thread & last) == 0; }, shared);
      block.each([&](unsigned thread) {
        if ((thread & last) != last) return;
        before[thread >> member_bits] = reducer.merge(sibling[thread], before[thread >> member_bits]);
        subtree[thread] = reducer.merge(sibling[thread], subtree[thread]);
      });
      ends_subtree = ends_subtree && elder_siblings == last;
      level += nodes * lines;
    }
  }
};

struct clear_word {
  uint64_t* words;
  FANCY_HD void operator()(int64_t k) const { words[k] = 0; }
};

}  // namespace fancy::detail
