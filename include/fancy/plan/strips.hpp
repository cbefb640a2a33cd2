// Cuts wide rows into strips of columns, so that what is read twice is still in a cache the second time.
#pragma once

#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// The bytes that all of a leaf's rows are aligned to, up to a cache line.
inline int64_t row_alignment(const leaf_info& leaf, int64_t row_step) {
  const int64_t starts = leaf.byte_at(leaf.map.base) | row_step * leaf.element_bytes | read_ahead::line_bytes;
  return starts & -starts;
}

/// Whether a cut between the target's packs may fall within a sector.
inline bool cuts_split_sectors(const census& tree) {
  return row_alignment(tree.leaves[0], tree.leaves[0].map.step[inner_axis - 1]) < sector_bytes;
}

/// The rows of a tree, of which neighbours that read the same of a leaf count as one.
inline int64_t separate_reads(const census& tree, int leaf) {
  int64_t rows = row_count(tree);
  for (int d = inner_axis - 1;
       d >= tree.first_axis && tree.leaves[leaf].map.step[d] == 0 && !tree.is_indexed_along(leaf, d); --d)
    rows /= tree.extents[d];
  return rows;
}

/// The width of a strip in bytes of the target, or 0 for whole rows. When the rows of a table are read more
/// than once, and the table is too large for L2, going through all reads strip by strip keeps a strip of it
/// there. The constants are from embed_fused, message_pass and the sweep's widest gathers.
FANCY_COLD inline int64_t best_strip_bytes(const census& tree, const device_properties& device) {
  constexpr int64_t cache_line = read_ahead::line_bytes;
  constexpr int64_t free_strip = 1024;  // so wide that it costs 1% where no row is read twice after all
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (info.use != role::value || info.map.step[inner_axis] != 1 || !tree.is_indexed(leaf)) continue;
    const indexed_stretch stretch(tree, leaf);
    // Rows that overlap, or that a border cuts short, take only the room between them.
    const int64_t row_bytes = min_of(tree.extents[inner_axis], stretch.stride) * info.element_bytes;
    int64_t table_rows = stretch.combinations;
    for (int d = tree.first_axis; d < inner_axis; ++d)
      table_rows *= info.map.step[d] != 0 ? tree.extents[d] : 1;
    const int64_t stray_bytes = cache_line - row_alignment(info, stretch.stride);  // on average
    // Strips that cut cache lines cost more than the misses of a table that L2 mostly holds.
    const int64_t cached_bytes = stray_bytes > 0 ? device.l2_bytes : device.l2_bytes / 2;
    const int64_t visits = separate_reads(tree, leaf);
    if (4 * visits < 3 * table_rows || table_rows * row_bytes <= cached_bytes) continue;
    const int64_t reads = visits / table_rows;
    // With fewer than two reads a row, only chance repeats one: a third of them, at one read a row.
    const bool by_chance = reads < 2;
    // Strips that cut cache lines are slower, which a few reads repay only if nearly all of them hit.
    const bool must_hit = !by_chance && reads < 8 && stray_bytes > 0;
    int64_t bytes = by_chance ? free_strip : must_hit ? 2 * cache_line : cache_line;
    while (!by_chance && 2 * bytes * table_rows <= device.l2_bytes / (must_hit ? 6 : 3)) bytes *= 2;
    const int64_t room =
        by_chance || reads >= 8 ? device.l2_bytes * 3 / 4 : device.l2_bytes / (must_hit ? 5 : 2);
    // The two parts of a sector are written long apart, which costs as much as several whole ones.
    if (!tree.is_indexed(0) && cuts_split_sectors(tree) && (by_chance || bytes < free_strip)) continue;
    if ((bytes + stray_bytes) * table_rows <= room &&
        (by_chance ? 4 * bytes <= row_bytes : bytes < row_bytes))
      return bytes / info.element_bytes * tree.leaves[0].element_bytes;
  }
  return 0;
}

/// A smaller statement cannot read the quarter of L2 that is asked for above, at 16 bytes an element.
inline bool is_large_enough_for_strips(const census& tree, const device_properties& device) {
  return row_count(tree) * tree.extents[inner_axis] >= device.l2_bytes / 64;
}

/// Whether two values are one or two rows apart in the same memory, as a stencil's are.
FANCY_COLD inline bool reads_neighbouring_rows(const census& tree) {
  const auto is_plain_rows = [&](int leaf) {
    const leaf_info& info = tree.leaves[leaf];
    return info.use == role::value && info.element_bytes > 0 && info.map.step[inner_axis] == 1 &&
           !tree.is_indexed(leaf);
  };
  const auto start_of = [](const leaf_info& leaf) {
    return static_cast<int64_t>(leaf.address) + leaf.map.base * leaf.element_bytes;
  };
  for (int a = 0; a < tree.leaves.size; ++a) {
    for (int b = 0; b < a; ++b) {
      const leaf_info &one = tree.leaves[a], &other = tree.leaves[b];
      const int64_t step = one.map.step[inner_axis - 1];
      if (step != other.map.step[inner_axis - 1] || !is_plain_rows(a) || !is_plain_rows(b)) continue;
      const int64_t pitch = magnitude(step) * one.element_bytes;
      const int64_t apart = magnitude(start_of(one) - start_of(other));
      if (2 * apart > pitch && 2 * apart < 5 * pitch) return true;
    }
  }
  return false;
}

/// A block that takes a patch of a few rows finds their neighbours in L1, where whole rows would get each
/// from L2 again and be limited by it.
inline constexpr int patch_packs = 128, patch_trips = 2;

inline bool patches_pay(const census& tree, int width) {
  return tree.extents[inner_axis] >= int64_t{4} * patch_packs * width &&
         row_count(tree) * patch_packs >= patch_trips * block_threads && reads_neighbouring_rows(tree);
}

/// Strips pay only where packs share their indices, which `rows` says.
inline void cut_into_strips(const census& tree, const device_properties& device, const tuning& forced,
                            bool rows, plan& chosen) {
  const bool large = is_large_enough_for_strips(tree, device);
  const int64_t bytes = forced.strip_bytes > 0 ? forced.strip_bytes
                        : rows && large        ? best_strip_bytes(tree, device)
                                               : 0;
  chosen.patches = forced.patches || (rows && bytes == 0 && patches_pay(tree, chosen.width));
  const int64_t packs = bytes > 0        ? bytes / (chosen.width * tree.leaves[0].element_bytes)
                        : chosen.patches ? patch_packs
                                         : 0;
  cut_into_packs(tree, chosen, packs);
}

}  // namespace fancy::detail
