// What a plan is: the plain data that tells a kernel how to run.
#pragma once

#include <string_view>

#include <fancy/base/ceil_div.hpp>
#include <fancy/base/target_atomic.hpp>
#include <fancy/kernel/grid.hpp>
#include <fancy/plan/axes.hpp>

namespace fancy::detail {

/// The ways in which a statement with reductions runs.
inline constexpr std::string_view along_rows = "reduce along rows", down_columns = "reduce down columns",
                                  in_sheets = "reduce in sheets", in_pairs = "reduce in pairs";

/// Overrides for tests and benchmarks. A strategy that does not apply is ignored, and 0 means automatic.
struct tuning {
  std::string_view strategy = {};
  bool wide_offsets = false;    // the plan is made as if 32 bits could not count the statement
  bool unstraightened = false;  // computed indices and repeats stay as they were written
  int trips = 0;
  int strip_bytes = 0;
  bool patches = false;
  /// The CPU plans as if no operand fitted its caches. A GPU has no parked rows, sheets, pairs, backward
  /// passes or reordered rows, and reads nothing ahead.
  bool uncached = false;
  int splits = 0;   // of each row of a reduction
  int members = 0;  // threads on each, a power of two

  /// Whether a reduction may go through shared memory, where that pays.
  bool leaves_rows_free() const { return strategy.empty() && !uncached && !wide_offsets && splits == 0; }
};

struct device_properties {
  int compute_capability;  // 90 for sm_90
  int multiprocessors;
  int64_t l2_bytes;
  int shared_bytes;  // the most that a block can ask for
};

/// A machine that compiles only the kernels that it runs, so that one more choice of kernel costs little.
template <class Machine>
concept compiles_late = Machine::compiles_late;

/// What a block gets without asking for more.
inline constexpr int plain_shared_bytes = 48 << 10;

/// What the blocks of a kernel that works in teams need.
struct block_needs {
  int shared_bytes;
  int cluster_blocks;
};

inline constexpr int64_t most_grid_rows = 65535;  // the limit of a grid's second dimension

struct grid_size {
  unsigned blocks;
  unsigned strips;
  unsigned threads = block_threads;  // more only for a body that `takes_large_blocks`
  read_ahead ahead;

  explicit grid_size(int64_t block_count, int64_t strip_count = 1)
      : blocks(static_cast<unsigned>(block_count)), strips(static_cast<unsigned>(strip_count)) {
    if (block_count > INT32_MAX)
      throw_shape_error("launch", block_count, " blocks are more than a grid can hold");
  }
};

/// How `staged` and `bins` divide the work. A group is the items that use one stretch of the leaf that moves
/// into shared memory; a block takes one chunk of one strip of one group.
struct block_plan {
  leaf_info outside;   // that leaf in global memory, at the start of the stretch
  int64_t places = 0;  // along the stretch
  int64_t stride = 1;  // between them in global memory
  int columns = 1;     // of a strip of bins
  int64_t group_items = 0;
  int64_t chunk_items = 0;
  int threads = block_threads;
};

/// An item is what a thread takes at a time: a pack, unless the strategy says otherwise.
struct plan {
  std::string_view strategy;
  int rank = 1;
  int width = 1;  // lanes of a pack
  int lead = 0;   // inactive lanes before each row, which align the target's packs
  int lane_axis = inner_axis;
  int64_t lane_layers = 1;             // of that axis, from one lane of a pack to the next
  int64_t lane_axis_extent = 0;        // where lanes are layered, as kernels count it; else 0
  int rounds = 1;                      // packs of an item, which follow each other along that axis
  int trips = 1;                       // items that a thread handles in turn
  int64_t trip_items = block_threads;  // from one of those to the next
  int64_t trip_layers = 0;             // the same along the outermost axis, if it moves along no other
  int thread_items = 1;                // that it takes on each trip
  int warp_gap = 0;                    // empty items at the end of each warp, which `items` counts
  unsigned prefetched_leaves = 0;      // a bit for each whose next trip is asked for
  int64_t strip_items = 0;             // across a strip of columns
  int64_t strips = 1;
  bool patches = false;  // neighbouring blocks take neighbouring strips, and not more rows of one strip
  int64_t items = 0;     // in a strip
  int spare_blocks = 0;  // after those of the items
  bool may_read_ahead = false;
  bool slides = false;         // its indices, along a pack; see node/sliding.hpp
  bool splices_packs = false;  // of the target; see base/spliced_store.hpp
  bool has_interior = false;   // see kernel/interior.hpp
  bool wide_offsets = true;
  int merge_period = 0;  // threads between two that may update one place; 0 if that is more than half a warp
  target_bounds bounds;
  block_plan blocks;
  int threads = 0;               // on the CPU
  bool bypasses_caches = false;  // on the CPU, when it writes the target
  uint64_t buffered_leaves = 0;  // on the CPU, a bit for each that is read from a tile's buffer
};

FANCY_OUT_OF_LINE inline void mark_vectors(census& tree, const plan& chosen, bool must_align) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
    tree.leaves[leaf].is_vector =
        chosen.width > 1 && can_be_vector(tree, leaf, chosen.width, must_align, chosen.lead);
}

FANCY_OUT_OF_LINE inline int64_t row_count(const census& tree) {
  int64_t rows = 1;
  for (int d = tree.first_axis; d < inner_axis; ++d) rows *= tree.extents[d];
  return rows;
}

/// A width is a power of two, and a division would show in the time of a launch.
inline int64_t packs_for(int64_t elements, int width) {
  return (elements + width - 1) >> __builtin_ctz(width);
}

/// Cuts the rows into packs, and the columns into strips of at most `strip_items` packs.
FANCY_OUT_OF_LINE inline void cut_into_packs(const census& tree, plan& chosen, int64_t strip_items) {
  const int64_t packs = packs_for(tree.extents[inner_axis] + chosen.lead, chosen.width);
  chosen.strip_items =
      strip_items > 0 ? min_of(packs, max_of(strip_items, ceil_div(packs, most_grid_rows))) : packs;
  chosen.strips = chosen.strip_items == packs ? 1 : ceil_div(packs, chosen.strip_items);
  chosen.items = chosen.strip_items * row_count(tree);
}

}  // namespace fancy::detail
