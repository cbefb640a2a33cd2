// Finds the operands that a grid reads in order, for kernel/read_ahead.hpp.
#pragma once

#include <fancy/kernel/read_ahead.hpp>
#include <fancy/plan/plan.hpp>
#include <fancy/plan/reach.hpp>

namespace fancy::detail {

inline bool can_read_ahead(const device_properties& device, const tuning& forced) {
  return device.compute_capability >= 90 && !forced.uncached;
}

/// How a grid goes through its axes.
struct grid_order {
  int64_t blocks;
  int64_t window_blocks = 0;  // neighbours that take their items in any order
  /// That a block reads of its streams. With more, L2 would lose some lines before it came to them.
  int64_t most_block_bytes = 36 << 10;
  int parts = 1;            // of the outermost axis, that are gone through side by side
  int64_t part_layers = 0;  // in each

  /// A smaller grid is resident almost all at once.
  bool is_long() const { return blocks >= 2048; }
};

struct found_streams {
  read_ahead requests;
  uint64_t leaves = 0;  // a bit for the first leaf of each stream, where one tree was searched
};

class stream_finder {
 public:
  explicit stream_finder(const grid_order& order) : order_(order) {}

  /// `walked` has the tree's leaves, on the axes that the grid goes through.
  FANCY_OUT_OF_LINE void search(const census& tree, const census& walked) {
    for (int leaf = 0; leaf < tree.leaves.size && order_.is_long(); ++leaf) {
      if (!walked.leaves[leaf].touches_memory()) continue;
      if (tree.leaves[leaf].use == role::written) {
        traffic_ += element_count(tree.extents) * tree.leaves[leaf].element_bytes;
      } else if (!tree.is_in_body(leaf) && !tree.is_empty(leaf)) {
        consider(tree, walked, leaf);
      }
    }
  }

  /// Whether so many indices are read that L2 has its hands full with what they name.
  bool has_many_indices() const { return 5 * index_traffic_ > traffic_; }

  FANCY_OUT_OF_LINE found_streams found() const {
    constexpr int64_t lead_bytes = 1 << 20, most_disorder = 3 << 20;  // of all traffic
    if (count_ == 0 || streamed_ > order_.most_block_bytes * order_.blocks) return {};
    const int64_t block_traffic = traffic_ / order_.blocks + 1;
    const int64_t late_blocks = order_.window_blocks + late_blocks_;
    if (late_blocks * block_traffic > most_disorder) return {};
    read_ahead all = found_;
    all.blocks_ahead = static_cast<unsigned>(late_blocks + lead_bytes / block_traffic);
    all.part_bits = __builtin_ctz(order_.parts);
    all.askers = count_ << all.part_bits;
    return {all, leaves_};
  }

 private:
  static constexpr int64_t line_bytes = read_ahead::line_bytes;

  void consider(const census& tree, const census& walked, int leaf) {
    constexpr int64_t fewest_bytes = 2 << 20;
    const leaf_info& info = tree.leaves[leaf];
    const reach touched = touched_bytes_of(tree, leaf);
    const int64_t start = touched.lowest, end = touched.highest + 1;
    const int64_t bytes = end - start;
    if (bytes < fewest_bytes || meets_a_stream(start, end)) return;
    const coverage sectors = coverage_of(tree, leaf);
    const int64_t covered = min_of(sectors.bytes, bytes);
    traffic_ += covered;
    index_traffic_ += tree.is_in_index(leaf) ? covered : 0;
    const int64_t astray = disorder(walked, leaf, bytes) + int64_t{info.margin} * info.element_bytes;
    if (10 * covered < 9 * bytes || sectors.skips_pages || 16 * astray * order_.parts > bytes ||
        count_ == read_ahead::most_streams)
      return;
    const int64_t layer = walked.leaves[leaf].map.step[walked.first_axis] * info.element_bytes;
    const int64_t part_lines = (order_.parts > 1 ? order_.part_layers * layer : bytes) / line_bytes;
    const int64_t first_line = ceil_div(start, line_bytes);
    found_.streams[count_++] = {
        static_cast<uint64_t>(first_line * line_bytes), static_cast<uint32_t>(end / line_bytes - first_line),
        static_cast<uint32_t>(part_lines),
        static_cast<uint32_t>((part_lines << read_ahead::fraction_bits) / order_.blocks)};
    streamed_ += bytes;
    leaves_ |= leaf < 64 ? uint64_t{1} << leaf : 0;
    late_blocks_ = max_of(late_blocks_, astray * order_.parts / (bytes / order_.blocks + 1));
  }

  bool meets_a_stream(int64_t start, int64_t end) const {
    for (unsigned k = 0; k < count_; ++k) {
      const auto first = static_cast<int64_t>(found_.streams[k].start);
      if (end > first && start < first + found_.streams[k].lines * line_bytes) return true;
    }
    return false;
  }

  struct coverage {
    int64_t bytes;     // of a leaf, in sectors that the tree reads, roughly
    bool skips_pages;  // which then need not exist
  };

  static coverage coverage_of(const census& tree, int leaf) {
    constexpr int64_t page_bytes = 4096;
    const leaf_info& info = tree.leaves[leaf];
    int64_t run = info.element_bytes, runs = 1, span = run, widest_gap = 0;
    for (int64_t step = next_step(tree, leaf, 0); step > 0; step = next_step(tree, leaf, step)) {
      int64_t moves = 0;
      tree.for_each_move(
          leaf, [&](int64_t each, int64_t extent) { moves += magnitude(each) == step ? extent - 1 : 0; });
      const int64_t apart = step * info.element_bytes;
      if (apart < run + sector_bytes) {
        run += apart * moves;
      } else {
        runs *= moves + 1;
      }
      widest_gap = max_of(widest_gap, apart - span);
      span += apart * moves;
    }
    // Other leaves may read on from where its runs end.
    int64_t joined = run;
    for (const leaf_info& other : tree.leaves)
      if (other.touches_memory() && other.map.step == info.map.step &&
          other.byte_at(other.map.base) == info.byte_at(info.map.base) + joined)
        joined += run;
    return {joined * runs, widest_gap >= page_bytes};
  }

  /// The shortest of a leaf's steps that is longer than `last`, or 0.
  static int64_t next_step(const census& tree, int leaf, int64_t last) {
    int64_t next = 0;
    tree.for_each_move(leaf, [&](int64_t step, int64_t /*extent*/) {
      if (magnitude(step) > last && (next == 0 || magnitude(step) < next)) next = magnitude(step);
    });
    return next;
  }

  /// How far a leaf's reads may be from an even sweep through its `bytes`.
  static int64_t disorder(const census& walked, int leaf, int64_t bytes) {
    const leaf_info& info = walked.leaves[leaf];
    int64_t least = bytes, drift = 0;
    for (int d = walked.first_axis; d < max_rank && info.map.step[d] > 0; ++d) {
      const int64_t layer = info.map.step[d] * info.element_bytes;
      drift += magnitude(bytes - layer * walked.extents[d]);
      bytes = layer;
      least = min_of(least, drift + bytes);
    }
    return least;
  }

  grid_order order_;
  read_ahead found_;
  unsigned count_ = 0;
  uint64_t leaves_ = 0;
  int64_t traffic_ = 0, index_traffic_ = 0, streamed_ = 0;  // in bytes
  int64_t late_blocks_ = 0;  // after its turn in an even sweep, that a line may be read
};

}  // namespace fancy::detail
