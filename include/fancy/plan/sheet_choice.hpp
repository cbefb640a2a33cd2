// When a row group goes through sheets. A file that has no kernel for them compiles none of their planning.
#pragma once

#include <fancy/plan/row_lanes.hpp>

namespace fancy::detail {

class sheet_choice {
 public:
  template <bool HasKernel>
  static constexpr sheet_trial* trial() {
    if constexpr (HasKernel) {
      return try_sheets;
    } else {
      return nullptr;
    }
  }

 private:
  static bool try_sheets(sheet_plan& sheets, lane_layout& lanes, const grouped_pass& longest,
                         const row_kernel_facts& facts, const device_properties& device,
                         const tuning& forced) {
    const bool must = forced.strategy == in_sheets;
    if (!must && !(forced.leaves_rows_free() && has_many_short_rows(lanes, longest, facts.width_along)))
      return false;
    const grouped_pass& last = lanes.group().root();
    if (last.reduction == nullptr && last.length() != 1 && !facts.writes_sheets) return false;
    lanes.choose_lanes(longest, false, facts.width_along);
    if (!lanes.is_dense() || (!must && packs_will_do(lanes, longest, facts.work))) return false;
    // Sheets would copy gathered rows word by word.
    if (!must && lanes.splices_target && longest.tree->slots.size > 0) return false;
    if (!must && facts.plain_along.takes_loose_leaves && suits_loose_packs(lanes, longest) &&
        lanes.try_loosen(longest))
      return false;
    if (!sheets.try_plan(facts.work, device, forced)) return false;
    if (!must && !sheets.repays_its_copies(lanes.group().writes_rows())) return false;
    sheets.place();
    return true;
  }

  /// Still shorter ones share their set-up better in the kernel across rows, and so do their indices.
  static bool has_many_short_rows(const lane_layout& lanes, const grouped_pass& longest, int width) {
    constexpr int64_t fewest_elements = 1 << 21;
    const bool has_indices = lanes.group().root().tree->slots.size + longest.tree->slots.size > 0;
    const int fewest_columns = (width > 8 ? 8 : width > 4 ? 5 : 4) + (has_indices ? 2 : 0);
    return longest.along_rank == 1 && longest.columns() >= fewest_columns &&
           lanes.group().rows() * longest.columns() >= fewest_elements && !lanes.runs_across(longest);
  }

  /// Not if they leave elements over; nor if each single load of a warp would go to many cache lines, one for
  /// each of its rows.
  static bool suits_loose_packs(const lane_layout& lanes, const grouped_pass& pass) {
    for (int leaf = 0; leaf < pass.tree->leaves.size && pass.columns() < int64_t{8} * lanes.width; ++leaf) {
      const leaf_of_pass of{&pass, leaf};
      const leaf_info& info = pass.along.leaves[leaf];
      if (info.is_read() && !info.is_vector && of.column_step() != 0 && of.differs_by_row()) return false;
    }
    return pass.columns() % lanes.width == 0;
  }

  /// Plain rows need no sheets, unless one small pack would pay for a row's set-up, or their few threads
  /// would write sectors in parts. Nor do long ones that are written as vectors, where arithmetic is the
  /// limit.
  static bool packs_will_do(const lane_layout& lanes, const grouped_pass& longest, int work) {
    int bytes = 0;
    for (const grouped_pass& pass : lanes.group().passes) {
      for (const leaf_info& leaf : pass.along.leaves) {
        if (!leaf.touches_memory() || leaf.map.step[inner_axis] == 0) continue;
        if (!leaf.is_vector) return false;
        bytes = max_of(bytes, leaf.element_bytes);
      }
    }
    const bool writes = lanes.group().writes_rows(), is_arithmetic = work > 6 * bytes;
    if (lanes.has_leads() || longest.columns() % lanes.width != 0)
      return writes && is_arithmetic && longest.columns() > int64_t{16} * lanes.width;
    const int64_t packs = longest.columns() / lanes.width;
    if (packs == 1 && bytes >= 4) return longest.tree->slots.size > 0;
    const bool cuts_sectors =
        packs == 2 ? bytes >= 4 && lanes.group().depth() == 1 : packs % 2 == 1 && packs > 1 && packs < 16;
    return !writes || !cuts_sectors || is_arithmetic || longest.tree->slots.size > 0;
  }
};

}  // namespace fancy::detail
