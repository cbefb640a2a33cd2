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
      if (!asked.must && flat_turns(tree, asked, thin)) return false;
      plan_patches(tree, thin, width, chosen);
      return true;
    }
    const bool repays_slides = slides && width > 4 && tree.extents[inner_axis] >= int64_t{4} * width;
    if (!asked.must && !repays_slides && (flat_is_lean(tree, asked) || !pays(tree, asked))) return false;
    plan_spaced_packs(tree, width, width, chosen, scattering_threads(tree, asked));
    plan_pack_trips(tree, asked, chosen);
    chosen.slides = slides;
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    rows_strategy::launch<Facts>(machine, statement, tree, chosen, faults);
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

  /// Whether one or two packs of `flat` hold a whole column of narrow elements.
  static bool flat_turns(const census& tree, const planning& asked, thin_columns thin) {
    const int64_t rows = tree.extents[thin.axis];
    return flat_is_lean(tree, asked) && asked.facts.all.widest <= 2 && thin.axis == tree.first_axis &&
           rows <= 16 && 20 * rows >= 17 * 8 * packs_for(rows, 8);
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
    const int element_bytes = tree.leaves[0].element_bytes, thread_bytes = largest(6, 3 * element_bytes / 2);
    const auto threads = static_cast<int>(std::bit_floor<uint64_t>(
        min_of<int64_t>(tree.extents[inner_axis] * element_bytes / thread_bytes, warp_threads)));
    return threads * element_bytes >= sector_bytes ? threads : 1;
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
    const bool fills_sectors = columns * magnitude(tree.leaves[0].map.step[inner_axis]) * element_bytes >=
                               int64_t{sector_bytes} * width;
    return fills_sectors || (asked.is_specialised && 2 * columns >= width && places_are_costly(tree));
  }
};

}  // namespace fancy::detail

#endif
