// The overlap analysis against brute force. It may see an overlap where there is none, but never the reverse.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <fancy/core.hpp>
#include <vector>

#include "dice.hpp"

namespace overlap_analysis_test {
namespace {

namespace detail = fancy::detail;
using fancy::test::dice;
using std::int64_t;

constexpr int64_t memory_bytes = 1 << 13;

/// A statement as the planner sees it. Leaf 0 is written and leaf 1 read. Each has slots of its own, whose
/// index is leaf 2, which touches no memory and varies along the last axis.
struct drawn_tree : detail::census {
  static constexpr int most_slots = 40;

  detail::leaf_info all_leaves[3];
  detail::slot_info all_slots[most_slots];
  int64_t slot_steps[most_slots] = {};

  drawn_tree(dice& random, int rank, int slot_count, int64_t longest_step)
      : census{{1, 1, 1, 1, 1, 1, 1, 1}, {all_leaves, 3}, {all_slots, slot_count}} {
    const bool alike = random.one_in(2);
    const auto draw_step = [&] { return random.one_in(8) ? 0 : random.between(-longest_step, longest_step); };
    for (detail::leaf_info* leaf : {all_leaves, all_leaves + 1}) {
      leaf->element_bytes = static_cast<int>(random.one_of({1, 2, 3, 4, 8}));
      leaf->address = memory_bytes / 2 + random.below(random.one_of({1, 8, 64}));
      leaf->map.base = random.one_in(2) ? 0 : random.between(-longest_step, longest_step);
    }
    if (alike) all_leaves[1].element_bytes = all_leaves[0].element_bytes;
    if (alike && random.one_in(3)) all_leaves[1] = all_leaves[0];
    all_leaves[0].use = detail::role::written;
    all_leaves[2].map.step[7] = 1;
    for (int d = 8 - rank; d != 8; ++d) {
      extents[d] = random.between(1, 5);
      all_leaves[0].map.step[d] = draw_step();
      all_leaves[1].map.step[d] = alike && !random.one_in(4) ? all_leaves[0].map.step[d] : draw_step();
    }
    for (int k = 0; k != slot_count; ++k) {
      slot_steps[k] = draw_step();
      all_slots[k] = {{static_cast<int>(random.below(2)), 1}, {2, 1}, slot_steps + k, random.between(1, 3)};
    }
  }

  /// The first byte of a leaf's element at each coordinate, in row-major order, with every index 0.
  [[nodiscard]] std::vector<int64_t> starts(int leaf) const {
    const detail::leaf_info& info = all_leaves[leaf];
    std::vector<int64_t> all{static_cast<int64_t>(info.address) + info.map.base * info.element_bytes};
    for (int d = 0; d != 8; ++d) all = moved(all, info.map.step[d] * info.element_bytes, extents[d]);
    return all;
  }

  /// The distances in bytes that a leaf's indices can move it by.
  [[nodiscard]] std::vector<int64_t> jumps(int leaf) const {
    std::vector<int64_t> all{0};
    for (const detail::slot_info& slot : slots) {
      if (slot.body.first != leaf) continue;
      all = moved(all, *slot.steps * all_leaves[leaf].element_bytes, slot.extent);
      std::sort(all.begin(), all.end());
      all.erase(std::unique(all.begin(), all.end()), all.end());
    }
    return all;
  }

  /// Whether the target and the value can share a byte: at all, or at two different coordinates.
  [[nodiscard]] bool meet(bool at_different_coordinates) const {
    constexpr int several = -1;
    std::vector<int> writer(memory_bytes);
    for_each_byte(0, [&](int64_t byte, int coordinate) {
      writer[byte] = writer[byte] == 0 || writer[byte] == coordinate ? coordinate : several;
    });
    bool found = false;
    for_each_byte(1, [&](int64_t byte, int coordinate) {
      found = found || (writer[byte] != 0 && (!at_different_coordinates || writer[byte] != coordinate));
    });
    return found;
  }

 private:
  static std::vector<int64_t> moved(const std::vector<int64_t>& from, int64_t step, int64_t extent) {
    if (extent == 1) return from;
    std::vector<int64_t> all;
    for (const int64_t start : from)
      for (int64_t k = 0; k != extent; ++k) all.push_back(start + k * step);
    return all;
  }

  /// Coordinates are numbered from 1.
  template <class Visit>
  void for_each_byte(int leaf, const Visit& visit) const {
    const std::vector<int64_t> all_jumps = jumps(leaf);
    int coordinate = 0;
    for (const int64_t start : starts(leaf)) {
      ++coordinate;
      for (const int64_t jump : all_jumps)
        for (int k = 0; k != all_leaves[leaf].element_bytes; ++k) visit(start + jump + k, coordinate);
    }
  }
};

bool has_repeats(std::vector<int64_t> values) {
  std::sort(values.begin(), values.end());
  return std::adjacent_find(values.begin(), values.end()) != values.end();
}

}  // namespace

TEST_CASE("may_share_bytes is exact for small operands, and find_hazards misses nothing") {
  int sharing = 0;
  int safe_in_place = 0;
  constexpr int trials = 10000;
  for (int seed = 0; seed != trials; ++seed) {
    CAPTURE(seed);
    dice random(seed);
    const drawn_tree tree(random, seed % 4, static_cast<int>(random.one_of({0, 0, 1, 2})), seed % 23 + 1);
    const bool share = tree.meet(false);
    CHECK(detail::may_share_bytes(tree, 0, tree, 1) == share);
    CHECK(detail::may_share_bytes(tree, 1, tree, 0) == share);
    sharing += share ? 1 : 0;
    if (share && !detail::find_hazards(tree, 1).value) {
      CHECK(!tree.meet(true));
      ++safe_in_place;
    }
    if (!share) CHECK(!detail::find_hazards(tree, 1).any());
  }
  CHECK(sharing > trials / 4);
  CHECK(sharing < trials * 3 / 4);
  CHECK(safe_in_place > 100);
}

TEST_CASE("an overlap is found when there are more strides than the search has room or time for") {
  for (int seed = 0; seed != 300; ++seed) {
    CAPTURE(seed);
    dice random(seed);
    drawn_tree tree(random, 0, static_cast<int>(random.between(20, drawn_tree::most_slots)), 100'000);
    // The value is moved so that one of its elements lies on one of the target's.
    int64_t starts[] = {tree.starts(0)[0], tree.starts(1)[0]};
    for (const detail::slot_info& slot : tree.slots) {
      const int64_t position = random.one_in(2) ? random.below(slot.extent) : slot.extent - 1;
      starts[slot.body.first] += position * *slot.steps * tree.leaves[slot.body.first].element_bytes;
    }
    tree.leaves[0].address += 1 << 30;
    tree.leaves[1].address += (1 << 30) + starts[0] - starts[1];
    CHECK(detail::may_share_bytes(tree, 0, tree, 1));
  }
}

TEST_CASE("is_one_to_one never holds of a target that names a place twice") {
  int accepted = 0;
  int accepted_on_promise = 0;
  for (int seed = 0; seed != 10000; ++seed) {
    CAPTURE(seed);
    dice random(seed);
    drawn_tree tree(random, seed % 3 + 1, static_cast<int>(random.below(3)), seed % 29 + 1);
    if (detail::is_one_to_one(tree, 0)) {
      CHECK(!has_repeats(tree.starts(0)));
      CHECK((tree.jumps(0).size() == 1 || tree.starts(0).size() == 1));
      ++accepted;
    } else if (detail::is_one_to_one(tree, 0, true) && tree.leaves[0].map.step[7] == 0) {
      // The promise keeps the last axis apart only if each place tells the other coordinates and the jump.
      tree.extents[7] = 1;
      std::vector<int64_t> places;
      for (const int64_t jump : tree.jumps(0))
        for (const int64_t start : tree.starts(0)) places.push_back(start + jump);
      CHECK(!has_repeats(places));
      ++accepted_on_promise;
    }
  }
  CHECK(accepted > 1000);
  CHECK(accepted_on_promise > 100);
}

}  // namespace overlap_analysis_test
