// What a plan is: the strategies, and the plain data that tells a kernel how to run one.
#pragma once

#include <fancy/base/index_math.hpp>
#include <fancy/plan/axes.hpp>
#include <fancy/plan/census.hpp>

namespace fancy::detail {

enum class strategy : std::uint8_t {
  automatic,
  rows,     // a pack a thread; no index varies along the pack, so each is read once
  lanes,    // a pack a thread; indices may differ from lane to lane
  flat,     // single elements, several a thread, neighbouring threads on neighbouring elements
  stacked,  // a thread takes one column of several rows, and merges their updates
  tile,     // a block turns a tile round in shared memory
  staged,   // a block copies the row that it gathers from into shared memory
  bins,     // a block scatters into shared memory, then writes what it collected
  cpu,
  // Under deterministic():
  lines,   // a thread walks each independent line of the target in order
  sorted,  // the subscripts are sorted by the place they name
};

inline constexpr strategy gpu_strategies[] = {strategy::automatic, strategy::rows,    strategy::lanes,
                                              strategy::flat,      strategy::stacked, strategy::tile,
                                              strategy::staged,    strategy::bins};

inline constexpr strategy ordered_strategies[] = {strategy::automatic, strategy::lines, strategy::sorted};

constexpr const char* name_of(strategy which) {
  constexpr const char* names[] = {"automatic", "rows", "lanes", "flat",  "stacked", "tile",
                                   "staged",    "bins", "cpu",   "lines", "sorted"};
  return names[static_cast<int>(which)];
}

/// Overrides for tests and benchmarks. A strategy that does not apply is ignored, and 0 means automatic.
struct tuning {
  detail::strategy strategy = detail::strategy::automatic;
  bool wide_offsets = false;
  int trips = 0;
  int strip_bytes = 0;
  bool patches = false;
  bool uncached = false;  // the CPU plans as if no operand fitted its caches
};

struct device_properties {
  int compute_capability;  // 90 for sm_90
  int multiprocessors;
  int64_t l2_bytes;
};

/// What the planner must know of a statement's type. A width of 0 says that the kernel does not exist.
struct statement_traits {
  int row_width = 0;            // lanes under `rows` and `tile`
  int lane_width = 0;           // under `lanes`, `staged` and `bins`
  bool narrow_kernels = false;  // whether the kernels with 32-bit offsets exist
  bool has_half_rows = false;   // whether `rows` also exists at half its width
  bool accumulates = false;
  bool vector_atomics = false;
  bool has_stacks = false;
  bool has_tile = false;
  int staged_leaf = -1;
  int bin_bytes = 0;
};

inline constexpr int block_threads = 256;
inline constexpr int flat_width = 4;
inline constexpr int stack_height = 8;
inline constexpr int64_t most_grid_rows = 65535;  // the limit of a grid's second dimension

/// How `staged` and `bins` divide the work. A group is the items that use one stretch of the leaf that moves
/// into shared memory; a block takes one chunk of one strip of one group.
struct block_plan {
  leaf_info outside;   // that leaf in global memory, at the start of the stretch
  int64_t places = 0;  // along the stretch
  int64_t stride = 1;  // between them in global memory
  int columns = 1;     // of a strip of bins
  int64_t group_items = 0;
  int64_t chunk_items = 0;
};

struct plan {
  detail::strategy strategy = detail::strategy::flat;
  int rank = 1;
  int width = 1;  // lanes of a pack
  int lead = 0;   // inactive lanes before each row, which align the target's packs
  int trips = 1;  // packs that a thread handles in turn
  int64_t strip_items =
      0;  // packs across a strip of columns, or elements in a row under `flat` and `stacked`
  int64_t strips = 1;
  bool patches = false;  // neighbouring blocks take neighbouring strips, and not more rows of one strip
  int64_t items = 0;     // packs in a strip, elements under `flat`, or stacks
  bool wide_offsets = true;
  int merge_period = 0;  // threads between two that may update one place; 0 if that is more than half a warp
  block_plan blocks;
  int threads = 1;       // on the CPU
  bool streams = false;  // on the CPU: the target is written past the caches
};

inline void mark_vectors(census& tree, const plan& chosen, bool must_align) {
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf)
    tree.leaves[leaf].is_vector = chosen.width > 1 && chosen.strategy != strategy::flat &&
                                  can_be_vector(tree, leaf, chosen.width, must_align, chosen.lead);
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
inline void cut_into_packs(const census& tree, plan& chosen, int64_t strip_items) {
  const int64_t packs = packs_for(tree.extents[inner_axis] + chosen.lead, chosen.width);
  chosen.strip_items =
      strip_items > 0 ? lesser(packs, greater_of(strip_items, ceil_div(packs, most_grid_rows))) : packs;
  chosen.strips = chosen.strip_items == packs ? 1 : ceil_div(packs, chosen.strip_items);
  chosen.items = chosen.strip_items * row_count(tree);
}

}  // namespace fancy::detail
