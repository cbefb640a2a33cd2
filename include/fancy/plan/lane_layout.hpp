// The lanes of a row group's packs: along its rows or across them, and how far apart.
#pragma once

#include <optional>

#include <fancy/plan/row_vectors.hpp>
#include <fancy/plan/teams.hpp>

namespace fancy::detail {

class lane_layout : public row_vectors {
 public:
  bool is_across = false;      // memory runs across the rows, and so do neighbouring threads
  bool is_loose = false;       // plain rows, although some of their leaves are no vectors
  int lane_axis = inner_axis;  // of the rows, that lanes across them run along

  void choose_lanes(const grouped_pass& longest, bool across, int lanes) {
    kernel = across ? row_kernel::across : row_kernel::along;
    is_across = across;
    width = lanes;
    drop_leads();
    is_loose = spaces_columns = false;
    space_lanes(std::nullopt);
    if (across && on_device_) space_lanes(best_spacing(longest));
    // A specialised kernel has all of a short row's loads in flight, and needs no lanes for that.
    if (across && is_specialised_ && (is_spaced || has_index_across())) {
      space_lanes(std::nullopt);
      width = 1;
    }
    if (!across && on_device_) find_anchor(longest);
    mark_vectors();
  }

  void choose_neighbouring_rows(int lanes) {
    kernel = row_kernel::across;
    is_across = true;
    width = lanes;
    mark_vectors();
  }

  /// Gives up the leads of rows of one line, if none aligns all their leaves. Long ones are then spaced,
  /// which coalesces every leaf. Short ones need a vector: their target, whose sectors would be cut, or else
  /// a source. Only long rows that are written repay the single elements at their ends.
  FANCY_OUT_OF_LINE bool try_loosen(const grouped_pass& longest) {
    const bool writes = group_.writes_rows();
    const int64_t packs = longest.columns() / width;
    const bool is_long = packs >= 2 * warp_threads;
    if (!writes && packs < 8) return false;
    bool has_loose_leaf = false;
    for (const grouped_pass& each : group_.passes) {
      const bool has_end = each.columns() > 1 && each.columns() % width != 0;
      if (!is_one_line(each) || (has_end && !(writes && is_long))) return false;
      for (const leaf_info& leaf : each.along.leaves)
        has_loose_leaf =
            has_loose_leaf || (leaf.touches_memory() && leaf.map.step[inner_axis] == 1 && !leaf.is_vector);
    }
    if (!has_loose_leaf) return false;
    drop_leads();
    const bool keeps_vectors = writes ? is_vector({&group_.root(), 0}) : streams_vectors(longest);
    spaces_columns = is_long || (!keeps_vectors && packs >= (writes ? 3 * warp_threads / 2 : warp_threads));
    is_loose = spaces_columns || keeps_vectors;
    if (!is_loose) find_anchor(longest);
    mark_vectors();
    return is_loose;
  }

  bool runs_across(const grouped_pass& pass) const {
    if (group_.rows() == 1 || pass.length() <= 1) return group_.rows() > 1;
    for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
      const int64_t across = magnitude(pass.across.leaves[leaf].map.step[inner_axis]);
      const int64_t along = magnitude(pass.along.leaves[leaf].map.step[inner_axis]);
      if (pass.along.leaves[leaf].touches_memory() && across != 0 && along != 0)
        return across < along + (on_device_ ? 1 : 0);
    }
    // Gathered rows, or no memory at all: the operand's last axis decides.
    int last = inner_axis;
    while (pass.tree->extents[last] == 1) --last;
    return pass.row_step[last] != 0;
  }

  /// Whether the kernel along or across rows can run it.
  bool is_dense() const {
    const bool across = lanes_cross_rows();
    if (on_device_ && !group_.is_narrow) return false;
    if (across && width > 1 && has_index_across()) return false;
    for (const grouped_pass& pass : group_.passes) {
      if (pass.along_rank > (on_device_ && across ? 3 : 2)) return false;
      const census& packed = across ? pass.across : pass.along;
      if (on_device_ && !steps_have_signs(packed, lane_axis, packs_for(packed.extents[lane_axis], width)))
        return false;
      if (!across && pass.along.any_index_varies_along(inner_axis)) return false;
      // A line's indices are resolved at its first element, which a border may hide.
      if (!across && pass.has_borders() && pass.tree->slots.size > 0 && pass.columns() >= width) return false;
      if (pass.along_rank > 1 && line_items(pass) > longest_split) return false;
      for (int leaf = 0; leaf < pass.tree->leaves.size && !across; ++leaf)
        if (pass.reads_stored_results(leaf)) return false;
    }
    return true;
  }

  /// The elements of a line in an item, and the rows in one.
  int item_elements() const { return kernel == row_kernel::along ? width : 1; }
  int item_rows() const { return kernel == row_kernel::across ? width : 1; }

  /// Spaced columns leave the last few of a line over, as single elements.
  int64_t line_items(const grouped_pass& pass) const {
    return spaces_columns ? largest(pass.columns() / width, 1) : packs_for(pass.columns(), item_elements());
  }
  int64_t items_along(const grouped_pass& pass) const { return line_items(pass) * row_count(pass.along); }

  /// Along the lanes' axis: the packs, and the rows from one pack, and one lane, to the next.
  int64_t lane_packs() const {
    return overlaps_ ? lane_extent() - (width - 1) * lane_rows() : packs_for(lane_extent(), item_rows());
  }
  int64_t pack_rows() const { return is_spaced ? 1 : item_rows(); }
  int64_t lane_rows() const {
    return !is_spaced ? 1 : packs_for(lane_extent() - (overlaps_ ? width - 1 : 0), width);
  }
  bool has_whole_packs() const { return overlaps_ || (lane_extent() & (item_rows() - 1)) == 0; }

  int64_t row_items() const {
    return lanes_cross_rows() ? group_.rows() / lane_extent() * lane_packs() : group_.rows();
  }

 protected:
  lane_layout(const row_group* group, bool on_device, bool is_specialised)
      : row_vectors(group, on_device), is_specialised_(is_specialised) {}

  static bool is_one_line(const grouped_pass& pass) {
    return pass.along_rank == 1 && !pass.has_borders() && pass.columns() <= longest_plain_row;
  }

  void space_lanes(std::optional<int> axis) {
    is_spaced = axis.has_value();
    lane_axis = axis.value_or(inner_axis);
  }

  bool is_specialised_;  // its kernel is compiled for these tables
  /// Spaced packs across rows are all whole, and so a few rows are in two.
  bool overlaps_ = false;
  bool takes_lane_indices_ = false;  // in the statement's pass

 private:
  int64_t lane_extent() const { return group_.rows_axes.extents[lane_axis]; }

  bool has_index_across() const {
    if (takes_lane_indices_) return false;  // no other pass has an index
    for (const grouped_pass& pass : group_.passes)
      if (pass.across.any_index_varies_along(lane_axis)) return true;
    return false;
  }

  /// Along the innermost axis, lanes still share what is broadcast along it; but a warp needs a long one.
  std::optional<int> best_spacing(const grouped_pass& pass) const {
    const auto has_room = [&](int axis, int packs) {
      return group_.rows_axes.extents[axis] >= int64_t{packs} * width &&
             !pass.across.any_index_varies_along(axis);
    };
    bool is_strided = false, has_neighbours = false, has_vectors = false;
    for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
      const leaf_info& info = pass.across.leaves[leaf];
      if (!info.touches_memory() || info.use != role::value) continue;
      is_strided = is_strided || info.map.step[inner_axis] != 0;
      has_neighbours = has_neighbours || info.map.step[inner_axis] == 1;
      has_vectors = has_vectors || is_vector({&pass, leaf});
    }
    // A specialised kernel loads once what the windows of neighbouring lanes share.
    const bool fits_lanes = !is_strided || has_vectors || (has_neighbours && is_specialised_);
    if (fits_lanes && group_.rows_axes.extents[inner_axis] >= width) return std::nullopt;
    const int outermost = max_rank - group_.rows_rank;
    const bool has_inner_room = !is_specialised_ && has_room(inner_axis, 2 * warp_threads);
    if (has_room(outermost, 4) && !(has_neighbours && has_inner_room)) return outermost;
    return has_inner_room ? std::optional(inner_axis) : std::nullopt;
  }
};

}  // namespace fancy::detail
