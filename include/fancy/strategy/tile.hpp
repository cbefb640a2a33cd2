// The `tile` strategy: a block turns a tile round in shared memory.
#pragma once

#include <fancy/kernel/walk.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <fancy/plan/gpu.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

/// A tile is this many packs, with 128 or 256 bytes along the value's axis.
inline constexpr int tile_packs = 1024;
constexpr int tile_packs_across(int width) { return width >= 8 ? 8 : 16; }

/// The value is evaluated in packs along its own contiguous axis, and written in packs along the target's.
template <class Statement, bool OnDevice, int Width>
struct tile_kernel {
  using element = typename Statement::target_type::value_type;
  using mode = narrow_mode<OnDevice, true>;
  static constexpr unsigned packs_across = tile_packs_across(Width);
  static constexpr unsigned across = packs_across * Width;      // elements along the value's axis
  static constexpr unsigned along = tile_packs / packs_across;  // and along the target's

  static constexpr int phases = 2;

  Statement statement;
  walk<uint32_t, leaves_of<Statement>> writing, reading;
  divider<uint32_t> first_tiles, second_tiles;  // along the axis that blocks go along first, and the other
  bool goes_along_first;
  /// Of a target that takes no vectors. Packs then stay as they were read, and neighbouring threads write
  /// neighbouring elements.
  bool writes_across;

  template <int Phase>
  FANCY_HD void run(thread_id id, unsigned char* shared) const {
    unsigned plane = id.block;
    const unsigned fast = first_tiles.split_off(plane), slow = second_tiles.split_off(plane);
    const unsigned first_across = (goes_along_first ? slow : fast) * across;
    const unsigned first_along = (goes_along_first ? fast : slow) * along;
    auto* tile = reinterpret_cast<element*>(shared);
// Unrolling gains 1%, which is worth the compile time only for a plain copy.
#if defined(__CUDA_ARCH__)
#pragma unroll leaves_of < Statement> == 2 ? tile_packs / block_threads : 1
#endif
    for (unsigned trip = 0; trip < tile_packs / block_threads; ++trip) {
      const unsigned item = trip * block_threads + id.thread;
      if constexpr (Phase == 0) {
        const unsigned a = item / packs_across;
        const unsigned b = item % packs_across * Width;
        if (first_along + a >= writing.columns) break;
        const auto values = statement.load(reading.template pack_at<mode, Width>(
            plane * writing.columns + first_along + a, (first_across + b) / Width));
        detail::store_vector(tile + position(a, b), detail::generate<Width>([&](int lane) {
                               return detail::convert<element>(values[lane]);
                             }));
      } else if (writes_across) {
        const unsigned a = item % along;
        const unsigned b = item / along * Width;
        if (first_along + a >= writing.columns) break;
        statement.write(reading.template pack_at<mode, Width>(plane * writing.columns + first_along + a,
                                                              (first_across + b) / Width),
                        detail::pack_of<element, Width>(detail::load_words<Width>(tile + position(a, b))));
      } else {
        // A warp takes eight packs from each of four rows: whole cache lines, and no bank twice.
        const unsigned a = (item % 8 + item / (8 * across) * 8) * Width;
        const unsigned b = item / 8 % across;
        if (first_across + b >= reading.columns || first_along + a >= writing.columns) continue;
        const element* column = tile + position(a, b);
        const auto cursor = writing.template pack_at<mode, Width>(plane * reading.columns + first_across + b,
                                                                  (first_along + a) / Width);
        statement.write(cursor, detail::generate<Width>([&](int lane) { return column[lane * across]; }));
      }
    }
  }

  /// The packs of each row are shuffled, differently for each of the rows that eight neighbouring threads
  /// read, to spread a column over the banks.
  FANCY_HD unsigned position(unsigned a, unsigned b) const {
    return a * across + (b ^ ((writes_across ? a : a / Width) % 8 * Width));
  }
};

#if !defined(__CUDACC_RTC__)

struct tile_strategy {
  static constexpr std::string_view name = "tile";

  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.has_kernels_of(kernel_set::tuned) && facts.fills_plain_target() && facts.value.widest > 0;
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    const crossing source(tree);
    const int across = source.axis;
    if (across < 0 || !asked.is_narrow || tree.any_index_varies_along(inner_axis)) return false;
    if (!asked.must && !pays(tree, asked, across, source.element_bytes)) return false;
    for (int d = across; d < inner_axis - 1; ++d) swap_axes(tree, d, d + 1);
    chosen.width = asked.facts.row_width();
    cut_into_packs(tree, chosen, 0);
    mark_vectors(tree, chosen, true);
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    using body = tile_kernel<Statement, Machine::on_device, Facts.row_width()>;
    const bool writes_across = !tree.leaves[0].is_vector;
    const tiling tiles(tree, body::along, body::across);
    auto writing = detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults);
    auto reading = detail::walk_of<uint32_t, leaves_of<Statement>>(tree, turn(tree, chosen), faults);
    turn(tree, chosen);                                         // back, since a step may be rehearsed
    writing.has_whole_packs = reading.has_whole_packs = false;  // the last tiles reach beyond the rows
    machine.run(
        tiles.grid,
        body{statement, writing, reading, tiles.goes_along_first ? tiles.along : tiles.across,
             tiles.goes_along_first ? tiles.across : tiles.along, tiles.goes_along_first, writes_across},
        tile_packs * Facts.row_width() * Facts.element_bytes);
  }

 private:
  struct tiling {
    divider<uint32_t> along, across;
    grid_size grid;
    /// Two tiles share a sector of a target whose rows start within one, and must both find it in L2.
    bool goes_along_first;

    FANCY_COLD tiling(const census& tree, int64_t columns, int64_t rows)
        : along(static_cast<uint32_t>(ceil_div(tree.extents[inner_axis], columns))),
          across(static_cast<uint32_t>(ceil_div(tree.extents[inner_axis - 1], rows))),
          grid(row_count(tree) / tree.extents[inner_axis - 1] * along.divisor() * across.divisor()),
          goes_along_first((!tree.leaves[0].is_vector || cuts_split_sectors(tree)) &&
                           along.divisor() < across.divisor()) {}
  };

  /// A thin tile idles most of its threads, and the caches do as well for it, if they can hold a row's lines
  /// until the next row needs them.
  FANCY_COLD static bool pays(const census& tree, const planning& asked, int across, int leaf_bytes) {
    const int width = asked.facts.row_width();
    const int64_t rows = tree.extents[across], columns = tree.extents[inner_axis];
    if (tree.leaves[0].map.step[inner_axis] != 1 || columns < 4 * width) return false;
    const int64_t column_bytes = rows * leaf_bytes;
    if (column_bytes >= 10 * asked.facts.element_bytes &&
        column_bytes * columns > asked.device.l2_bytes / 2 && !thin_columns(tree, asked.device))
      return true;
    // A tile would read a straight source crosswise, where packs find the other's small plane in L1.
    if (column_bytes * columns <= 32 << 10 && has_straight_source(tree, across)) return false;
    const int tile_rows = tile_packs_across(width) * width,
              tile_columns = tile_packs / tile_packs_across(width);
    const int64_t tiles = ceil_div(rows, tile_rows) * ceil_div(columns, tile_columns);
    const int least_percent =
        column_bytes * columns <= 12 << 10 && leaf_bytes >= 4 ? 60 : 26;  // L1 holds such a plane
    return rows >= 4 * width && column_bytes >= 64 &&
           100 * rows * columns >= least_percent * tiles * tile_packs * width;
  }

  static bool has_straight_source(const census& tree, int across) {
    return std::any_of(tree.leaves.begin(), tree.leaves.end(), [&](const leaf_info& leaf) {
      return leaf.is_read() && leaf.map.step[inner_axis] == 1 && leaf.map.step[across] != 0;
    });
  }

  /// Swaps the last two axes of the tree, and plans to walk it that way.
  FANCY_COLD static plan turn(census& tree, plan chosen) {
    swap_axes(tree, inner_axis - 1, inner_axis);
    cut_into_packs(tree, chosen, 0);
    mark_vectors(tree, chosen, true);
    return chosen;
  }
};

#endif

}  // namespace fancy::detail
