// A rectangle on the CPU whose sources cross its rows, or whose rows are shorter than a pack. Tile by tile,
// sources are copied into buffers, and a copy of the statement reads its packs from there.
#pragma once

#include <fancy/exec/row_walker.hpp>

namespace fancy::detail {

template <class Statement, int Width>
struct tile_walker {
  using each_row = row_walker<Statement, Width>;
  using loops = typename each_row::loops;
  using resolved_cursor = typename each_row::resolved_cursor;

  /// The sum of the powers of two from the value's narrowest element to its widest, up to 8.
  static constexpr unsigned sizes = [] {
    constexpr tree_facts facts = Statement::value_node::facts;
    unsigned sum = 0;
    for (int bytes = 1; bytes <= min_of(facts.widest, 8); bytes *= 2)
      sum += bytes >= facts.narrowest ? bytes : 0;
    return Width > 1 && !each_row::only_copies && loops::packs_take_rows && facts.narrowest > 0 ? sum : 0;
  }();

  const cpu_part<Statement, Width>& part;

  bool takes(const resolved_cursor& corner, uint64_t columns) const {
    return part.plan.buffered_leaves != 0 && !loops::any_border_misses(corner) &&
           (part.plan.tiles.joins_rows ? columns == part.path.columns : columns >= Width);
  }

  /// It has at most a band's rows.
  [[gnu::noinline]] void run(const resolved_cursor& corner, uint64_t columns, uint64_t rows) const {
    const auto& tiles = part.plan.tiles;
    alignas(cpu_line_bytes) char buffers[cpu_tile_bytes];
    Statement statement = part.statement;
    auto across = corner.layout;
    auto down = loops::layout_with(part.row_step);
    for_each_buffer(buffers, [&](int leaf, const char* buffer) {
      point(statement, leaf, buffer);
      across.step[leaf] = 1;
      down.step[leaf] = tiles.columns;
    });
    for (int leaf = 0; leaf < leaves_of<Statement>; ++leaf) across.is_vector[leaf] = across.step[leaf] == 1;
    const auto packs = tiles.contiguous ? loops::template packs<true> : loops::template packs<false>;
    for (uint64_t left = 0; left < columns; left += tiles.columns) {
      const uint64_t width = detail::min_of<uint64_t>(tiles.columns, columns - left);
      const resolved_cursor top = part.moved(corner, left);
      resolved_cursor tile = loops::along(across, top);
      for_each_buffer(buffers, [&](int leaf, char* buffer) {
        fill(buffer, reinterpret_cast<const char*>(part.address_at(top, leaf)),
             part.tree.leaves[leaf].element_bytes,
             {detail::widen(width), 1, detail::widen(corner.layout.step[leaf])},
             {detail::widen(rows), tiles.columns, detail::widen(part.row_step[leaf])});
        tile.first[leaf] = 0;
      });
      const uint64_t length = tiles.joins_rows ? width * rows : width, count = tiles.joins_rows ? 1 : rows;
      packs(statement, tile, length / Width, count, down.step, {}, false);
      each_row{part}.run_ends(statement, packs, tile, length / Width * Width, length, down, count);
    }
  }

 private:
  template <class Use>
  void for_each_buffer(char* buffer, const Use& use) const {
    for (uint64_t rest = part.plan.buffered_leaves; rest != 0;
         rest &= rest - 1, buffer += part.plan.tiles.buffer_bytes)
      use(__builtin_ctzll(rest), buffer);
  }

  /// A leaf's pointer is at the same place in a copy as in the statement that was surveyed.
  void point(Statement& copy, int leaf, const char* data) const {
    const auto place = static_cast<const char*>(part.tree.leaves[leaf].field) -
                       reinterpret_cast<const char*>(&part.statement);
    ::memcpy(reinterpret_cast<char*>(&copy) + place, static_cast<const void*>(&data), sizeof(data));
  }

  template <unsigned Bytes = sizes & -sizes>
  static void fill(char* to, const char* from, unsigned bytes, copy_axis across, copy_axis down) {
    if constexpr (2 * Bytes <= sizes) {
      if (bytes > Bytes) return fill<2 * Bytes>(to, from, bytes, across, down);
    }
    if constexpr (Statement::facts.work >= least_work_to_join_rows) {
      if (across.from == 1)
        return detail::copy_rows({to, from, across.extent * uint64_t{Bytes}, down.in_bytes(Bytes), {}},
                                 false);
      if (down.from != 1) return detail::copy_singly<Bytes>(to, from, across, down);
    }
    detail::turn_rectangle<Bytes>(to, from, across, down);
  }
};

}  // namespace fancy::detail
