// The plain data that tells the CPU's walkers how to run a statement.
#pragma once

#include <fancy/plan/plan.hpp>

namespace fancy::detail {

inline constexpr int row_axis = inner_axis - 1;

/// Of all a tile's buffers, which stay in the first cache.
inline constexpr int cpu_tile_bytes = 32 << 10;

/// A cheaper formula has no code to fill a buffer but by turning.
inline constexpr int least_work_to_join_rows = 4;

/// The lanes of a narrow pack, which takes what is too short for a whole one.
inline constexpr int narrow_width = 4;

/// What the planner must know of a statement's type.
struct cpu_traits {
  int width;  // the lanes of a pack, or 1 if only the element walk exists
  bool unique_indices;
  /// Only then may threads share a target with duplicates: a mask can hide the first element of a row, and
  /// with it the row's owner.
  bool plain_target;
  bool can_bypass;
  bool only_copies;
  bool may_repeat;  // it overwrites, and calls no function of the caller's, who may count the calls
  bool has_narrow_packs;
  bool compares_counts;  // as the mask of a triangle does
  int work;
  unsigned buffered_sizes;  // the sum of the element sizes that its buffers can take, each a power of two
};

/// How threads keep out of each other's way. Each place meets its updates in row-major order, as in NumPy,
/// so the result does not depend on the number of threads.
struct cpu_plan : plan {
  int64_t grain = 1;          // elements that must stay with one thread
  bool owns_rows = false;     // every thread reads all the indices, and takes the rows whose place is its own
  bool whole_rows = false;    // no index varies along a row
  bool contiguous = false;    // every operand but an index or a border has step 1 along a row
  bool takes_planes = false;  // one loop covers many rows: they are short, crossed, or in bands
  bool takes_narrow_packs = false;
  bool may_write_twice = false;  // an element would get the same value again
  int crossing_leaf = -1;        // one that is contiguous from row to row, as in a transpose

  int64_t band_rows = 0;  // if not 0, the planes are run in bands of at most this many rows
  int64_t depth = 1;      // a band takes its rows from this many planes, one step of `deep_axis` apart
  int deep_axis = 0;
  int64_t block_rows = 1;  // in such a step
  bool borders_move_along[max_rank] = {};

  // A tile is a band's rows by `columns`. Each of the `buffered_leaves` has a buffer for one.
  struct {
    int64_t columns = 0;
    int buffer_bytes = 0;
    bool contiguous = false;  // once they are in their buffers
    bool joins_rows = false;  // they follow each other in every operand or its buffer, and run as one
  } tiles;

  // What is done about memory that the caches cannot hold.
  bool gathers_far = false;  // an index points into such memory
  bool prefetches = false;   // gathered elements are asked for one by one
  int rows_ahead = 0;        // if not 0, whole rows are asked for, this many before their turn
  int leaf_ahead = -1;       // a leaf without indices whose rows are asked for too
  struct {
    int leaf = 0;
    int64_t lowest_byte = 0;
    int64_t bytes_a_column = 0;
  } stretch;  // what the next row will gather most of
};

}  // namespace fancy::detail
