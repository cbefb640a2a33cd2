// The `spaced` strategy: the kernel of `rows`, with the lanes of a pack spaced out along the row. Where the
// target takes no vectors, stores are coalesced as under `flat`, yet a pack still shares its place and
// indices.
#pragma once

#include <fancy/strategy/rows.hpp>

#if !defined(__CUDACC_RTC__)

#include <bit>

namespace fancy::detail {

struct spaced_strategy {
  static constexpr std::string_view name = "spaced";
  static constexpr bool reads_ahead = true;
  using kernel_of = rows_strategy;

  /// Updates merge across a warp only where each lane has a place of its own.
  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.is_tuned() && !facts.accumulates && facts.row_width() > 1;
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    const int width = asked.facts.row_width();
    if (!asked.is_whole) return false;
    const bool slides = indices_slide(tree, asked);
    if (tree.any_index_varies_along(inner_axis) && !slides)
      return try_plan_layers(tree, asked, width, chosen);
    if (const thin_columns thin(tree, asked.device); thin && !slides) {
      plan_patches(tree, thin, width, chosen);
      return true;
    }
    const bool repays_slides = slides && width > 4 && tree.extents[inner_axis] >= int64_t{4} * width;
    const bool shares_many = shares_many_indices(tree, asked);
    if (!asked.must && !repays_slides && !shares_many && (flat_is_lean(tree, asked) || !pays(tree, asked)))
      return false;
    // Idle lanes leave more neighbours to write together.
    const int lanes = shares_many && !fills_sectors(tree, width) ? width * 3 / 4 : width;
    plan_spaced_packs(tree, width, lanes, chosen, scattering_threads(tree, asked));
    // In so long a row a further trip would not find its index in L1.
    plan_pack_trips(tree, asked, tree.extents[inner_axis] >= 4 * block_threads ? 1 : 2, chosen);
    chosen.slides = slides;
    return true;
  }

 private:
  /// Where indices vary along the rows, lanes can still share them along another axis.
  FANCY_OUT_OF_LINE static bool try_plan_layers(census& tree, const planning& asked, int width,
                                                plan& chosen) {
    if (!asked.must && keeps_to_a_row(tree)) return false;
    const int axis = best_lane_axis(tree, width, [&](int d) {
      return !tree.any_index_varies_along(d) && tree.extents[d] > 1 &&
             (asked.must || (layer_elements(tree, d) >= warp_threads && 2 * tree.extents[d] > width));
    });
    if (axis < 0) return false;
    plan_layers(tree, axis, 1, width, chosen);
    plan_trips(tree, asked, 2, 64, chosen);
    return true;
  }

  /// A block takes all the rows that share some cache lines, and few enough of those to stay in L1.
  FANCY_COLD static void plan_patches(census& tree, thin_columns thin, int width, plan& chosen) {
    for (int d = thin.axis; d < inner_axis - 1; ++d) swap_axes(tree, d, d + 1);
    plan_spaced_packs(tree, width, width, chosen);
    int64_t packs = block_threads;
    while (packs > warp_threads && packs * width * thin.apart > 16 << 10) packs /= 2;
    chosen.patches = true;
    chosen.strips = ceil_div(chosen.lane_layers, packs);
    chosen.strip_items = chosen.strips > 8 ? packs : ceil_div(chosen.lane_layers, chosen.strips);
    chosen.lane_layers = chosen.strip_items * chosen.strips;
    chosen.items = chosen.strip_items * row_count(tree);
    const int64_t patch_items = chosen.strip_items * min_of(tree.extents[inner_axis - 1], thin.apart);
    chosen.trips = static_cast<int>(
        ceil_div(max_of(patch_items, ceil_div(chosen.items, most_grid_rows)), block_threads));
  }

  /// The neighbours that write a scattered row together, so that few of its sectors are cut: up to a warp,
  /// while each still has some bytes. It is 1 if they would not fill a sector.
  static int scattering_threads(const census& tree, const planning& asked) {
    if (!scatters_odd_rows(tree, asked)) return 1;
    const int element_bytes = tree.leaves[0].element_bytes, thread_bytes = largest(4, 3 * element_bytes / 2);
    const auto threads = static_cast<int>(std::bit_floor<uint64_t>(
        min_of<int64_t>(tree.extents[inner_axis] * element_bytes / thread_bytes, warp_threads)));
    return threads * element_bytes >= sector_bytes ? threads : 1;
  }

  /// Whether `flat` would take longer over the indices of narrow elements than stores that cut sectors do.
  static bool shares_many_indices(const census& tree, const planning& asked) {
    const int width = asked.facts.row_width();
    return tree.slots.size >= 3 && width == 8 && tree.extents[inner_axis] >= 3 * width &&
           asked.weighs_instructions(tree) && !is_masked(tree) && !tree.is_indexed(0);
  }

  /// Whether the threads on a row write a sector or more with each lane.
  static bool fills_sectors(const census& tree, int width) {
    const leaf_info& target = tree.leaves[0];
    return tree.extents[inner_axis] * magnitude(target.map.step[inner_axis]) * target.element_bytes >=
           int64_t{sector_bytes} * width;
  }

  /// Where places cost nothing and elements are wide, or stores wait for a mask, `flat` is up to a fifth
  /// faster. So it is for a few packs of values that take more than a vector, and for a join of wide
  /// elements.
  static bool pays(const census& tree, const planning& asked) {
    const statement_facts& facts = asked.facts;
    const int width = facts.row_width(), element_bytes = tree.leaves[0].element_bytes;
    const int64_t columns = tree.extents[inner_axis];
    if (is_masked(tree) || (tree.slots.size + tree.rewrites.borders == 0 && element_bytes >= 4)) return false;
    if (asked.weighs_instructions(tree) && width <= 4 && has_bordered_sources(tree, facts)) return false;
    if (scattering_threads(tree, asked) > 1) return true;
    if (width * facts.all.widest > vector_bytes && columns < int64_t{4} * width) return false;
    return fills_sectors(tree, width) ||
           (asked.is_specialised && 2 * columns >= width && places_are_costly(tree));
  }
};

}  // namespace fancy::detail

#endif
