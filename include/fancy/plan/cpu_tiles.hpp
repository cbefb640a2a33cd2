// Chooses the sources that the CPU copies into buffers, so that a statement which has no packs as it lies
// gets them.
#pragma once

#include <fancy/plan/cpu_bands.hpp>

namespace fancy::detail {

struct tile_sources {
  uint64_t leaves = 0;
  int count = 0;
  int widest = 0;
  bool leave_all_contiguous = true;

  int buffer_bytes() const { return cpu_tile_bytes / count / cpu_line_bytes * cpu_line_bytes; }
};

/// The leaves that packs cannot read as they lie, or none if a buffer cannot stand for one of them. With
/// `joins_rows`, a pack runs on into the next row; without, a buffer is filled only by turning.
inline tile_sources sources_to_buffer(const census& tree, const cpu_traits& traits, bool joins_rows) {
  tile_sources found;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (tree.is_in_index(leaf) || info.is_border_position()) continue;
    const int64_t across = info.map.step[inner_axis], down = info.map.step[row_axis];
    if ((!info.touches_memory() || magnitude(across) <= 1) &&
        (!joins_rows || down == across * tree.extents[inner_axis])) {
      found.leave_all_contiguous = found.leave_all_contiguous && across == 1;
      continue;
    }
    const bool has_loop =
        is_power_of_two(info.element_bytes) && (traits.buffered_sizes & info.element_bytes) != 0;
    if (info.use != role::value || leaf >= 64 || !has_loop || !(joins_rows || down == 1)) return {};
    found.leaves |= uint64_t{1} << leaf;
    ++found.count;
    found.widest = largest(found.widest, info.element_bytes);
  }
  return found;
}

/// Rows shorter than a pack are joined, and longer ones have their crossing sources turned.
inline bool try_tiles(const census& tree, const cpu_traits& traits, cpu_plan& chosen) {
  constexpr int fewest_elements = 512, most_sources = 8, turned_column_bytes = 256;
  const int64_t columns = tree.extents[inner_axis], plane_rows = tree.extents[row_axis];
  if (columns * plane_rows < fewest_elements || tree.leaves[0].map.step[inner_axis] != 1 ||
      !can_join_box(tree, row_axis))
    return false;
  const bool joins_rows = columns < traits.width;
  const tile_sources sources = sources_to_buffer(tree, traits, joins_rows);
  if (sources.count == 0 || sources.count > most_sources) return false;
  // A buffer's copy costs about as much as an operation. Only a costly formula repays that for short rows, or
  // for a few crossed rows of wide elements, which are read almost in order as they lie.
  const bool is_costly = traits.work >= largest(least_work_to_join_rows, sources.count + 2);
  const bool is_thin = plane_rows < 16 && sources.widest >= (plane_rows > most_interleaved ? 4 : 8);
  if (!is_costly && (joins_rows || is_thin)) return false;

  const int64_t room = sources.buffer_bytes() / sources.widest;
  const auto in_whole_packs = [&](int64_t count) { return count / traits.width * traits.width; };
  chosen.band_rows = joins_rows ? in_whole_packs(room / columns)
                                : min_of<int64_t>(plane_rows, turned_column_bytes / sources.widest);
  chosen.buffered_leaves = sources.leaves;
  chosen.tiles = {joins_rows ? columns : in_whole_packs(room / chosen.band_rows), sources.buffer_bytes(),
                  sources.leave_all_contiguous, joins_rows};
  return true;
}

}  // namespace fancy::detail
