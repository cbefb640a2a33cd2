// The `turned` strategy: the kernel of `flat`, for a transpose whose columns are a few elements in memory.
// Neighbouring threads take neighbouring columns, and a thread's lanes go down its own.
#pragma once

#include <fancy/strategy/flat.hpp>

namespace fancy::detail {

struct turned_strategy {
  static constexpr std::string_view name = "turned";
  static constexpr bool reads_ahead = true;
  using kernel_of = flat_strategy;

  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.has_kernels_of(kernel_set::tuned) && facts.overwrites && flat_makes_rounds(facts.all, false);
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    if (!asked.must && !flat_is_lean(tree, asked)) return false;
    const int width = flat_strategy::width_for(asked.facts);
    const crossing source(tree);
    if (source.axis < 0 || !asked.is_narrow || asked.has_specialised_body()) return false;
    const int64_t rows = tree.extents[source.axis];
    // A column is filled up to whole items, and 32 bits must still count them.
    const int64_t filled_elements = element_count(tree.extents) / rows * (rows + 2 * width);
    if (filled_elements >= most_items || !steps_have_signs(tree, source.axis, 1)) return false;
    // Threads that share a column are a layer apart, so that must stay in L2 for them.
    const bool is_cached = source.apart * layer_elements(tree, source.axis) <= asked.device.l2_bytes / 4;
    if (!asked.must && !pays(tree, source, is_cached ? max_of(width / 2 + 1, 4) : 4)) return false;
    const int64_t packs = packs_for(rows, width);
    // Over many rounds two warps drift apart, and write their parts of a sector long after each other.
    const leaf_info& target = tree.leaves[0];
    const bool cuts_sectors = row_alignment(target, target.map.step[source.axis]) < sector_bytes;
    const int64_t most_rounds = asked.forced.trips > 0 ? asked.forced.trips
                                : is_cached            ? 2
                                : cuts_sectors         ? 6
                                                       : packs;
    chosen.rounds = static_cast<int>(ceil_div(packs, ceil_div(packs, most_rounds)));
    plan_layers(tree, source.axis, 1, width, chosen);
    return true;
  }

 private:
  static constexpr int longest_column = 96;  // in bytes, beyond which tiles are faster

  /// Packs do as well for columns of a few bytes or a plane of a few cache lines, and tiles where L1 would be
  /// the limit.
  static bool pays(const census& tree, const crossing& source, int fewest_rows) {
    const int64_t rows = tree.extents[source.axis], columns = tree.extents[inner_axis];
    if (rows < fewest_rows || rows * source.element_bytes > source.apart || source.apart < 8 ||
        source.apart > longest_column || tree.leaves[0].map.step[inner_axis] != 1 ||
        columns < 2 * warp_threads || source.apart * columns <= 3 << 10)
      return false;
    const int64_t words = source.apart / 4;
    return source.apart < 64 || l1_cycles(words, source.apart % 4 == 0 ? words : 1) <=
                                    memory_cycles(source.element_bytes + tree.leaves[0].element_bytes);
  }
};

}  // namespace fancy::detail
