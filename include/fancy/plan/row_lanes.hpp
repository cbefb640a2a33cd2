// Which kernel a row group takes, and which way its lanes and its threads run.
#pragma once

#include <optional>

#include <fancy/plan/row_vectors.hpp>
#include <fancy/plan/sheets.hpp>

namespace fancy::detail {

inline constexpr int longest_short_row = 20;

class row_lanes;
struct row_kernel_facts;
using sheet_trial = bool(row_lanes& lanes, const grouped_pass& longest, const row_kernel_facts& facts,
                         const device_properties& device, const tuning& forced);

/// What is known of a statement's kernels from its type.
struct row_kernel_facts {
  int width_along;   // or 0, if there is only the general kernel
  int width_across;  // or 0, if there is only ever one row
  path_kind plain_across;
  bool plain_takes_singles;  // along rows
  sheet_trial* try_sheets;   // or null, if it has no code for them
  bool writes_sheets;
  int work;  // of all passes on an element; see tree_facts
  bool accumulates;
  int resident_blocks[3];  // by row_kernel
};

class row_lanes : public row_vectors {
 public:
  /// `device` is null on the CPU.
  FANCY_OUT_OF_LINE row_lanes(const row_group* group, const row_kernel_facts& facts,
                              const device_properties* device, bool is_specialised, const tuning& forced)
      : row_vectors(group, device != nullptr), sheets(group), is_specialised_(is_specialised) {
    const grouped_pass* longest = group_.passes.items;
    for (const grouped_pass& each : group_.passes)
      if (each.length() > longest->length()) longest = &each;
    for (const grouped_pass& each : group_.passes) long_passes += 2 * each.length() > longest->length();
    if (on_device_) row_bytes = measure_row();
    if (facts.width_along == 0) {
      is_across = forced.strategy == down_columns;
      become_general(*longest, forced);
      return;
    }
    is_in_sheets = facts.try_sheets != nullptr && facts.try_sheets(*this, *longest, facts, *device, forced);
    if (is_in_sheets) return;
    choose_kernel(*longest, facts, forced);
    if (kernel == row_kernel::across) mark_swept_leaves();
    if (on_device_ && is_across) count_line_items(*longest);
    if (reads_tables()) refine(*longest, facts);
  }

  bool is_across = false;      // memory runs across the rows, and so do neighbouring threads
  int lane_axis = inner_axis;  // of the rows, that lanes across them run along
  int long_passes = 0;
  int64_t row_bytes = INT32_MAX;  // that a row reads, and other rows do not
  int line_items_across = 0;      // see row_work
  bool has_plain_rows = false;    // if their teams allow; see row_launch

  sheet_plan sheets;
  bool is_in_sheets = false;

  /// The elements of a line in an item, and the rows in one.
  int item_elements() const { return kernel == row_kernel::along ? width : 1; }
  int item_rows() const { return kernel == row_kernel::across ? width : 1; }

  int64_t line_items(const grouped_pass& pass) const { return packs_for(pass.columns(), item_elements()); }
  int64_t items_along(const grouped_pass& pass) const { return line_items(pass) * row_count(pass.along); }

  bool writes_rows() const { return group_.root().reduction == nullptr && group_.root().length() > 1; }

  /// Whether the plain path along rows takes a pass's elements one by one.
  bool goes_singly(const grouped_pass& pass) const {
    return has_plain_rows && !is_across && !is_plain_along(pass);
  }

  /// What all rows share stays in L1 by itself.
  bool differs_by_row(leaf_of_pass of) const {
    const census& across = of.pass->across;
    return group_.rows() == 1 || across.moves_along({of.leaf, 1}, inner_axis) ||
           across.is_indexed_along(of.leaf, inner_axis);
  }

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

 private:
  friend class sheet_choice;

  /// Its kernel is a GPU's, and was compiled before its tables were known.
  bool reads_tables() const { return on_device_ && !is_specialised_; }
  int64_t lane_extent() const { return group_.rows_axes.extents[lane_axis]; }

  void choose_kernel(const grouped_pass& longest, const row_kernel_facts& facts, const tuning& forced) {
    const auto lay_out = [&](bool across) {
      choose_lanes(longest, across, across ? facts.width_across : facts.width_along);
    };
    const bool is_free = forced.strategy.empty();
    const auto will_do = [&] { return is_dense() && (!is_free || packs_pay(longest)); };
    const bool may_cross = facts.width_across > 0 && forced.strategy != along_rows;
    lay_out(may_cross && (forced.strategy == down_columns || runs_across(longest)));
    if (may_cross && !is_across && group_.rows() >= 4 * facts.width_across &&
        wastes_packs(longest, is_specialised_ ? 1 : facts.width_across)) {
      lay_out(true);
      if (on_device_ && !will_do()) lay_out(false);
    }
    if (forced.wide_offsets) return become_general(longest, forced);
    if (will_do()) return;
    // However poor its packs are, the kernel along rows takes fewer instructions than the general one. But
    // its stores down columns are slower, and so are its loads of one strided line.
    const bool crosses = is_across && longest.length() > 1;
    if (reads_tables() && is_free && (crosses ? !writes_rows() : is_across || longest.along_rank > 1)) {
      const bool threads_cross = crosses && !interleaves_few_rows(longest);
      if (is_across) lay_out(false);
      is_across = threads_cross;
      if (is_dense()) return;
    }
    become_general(longest, forced);
  }

  /// Finds the cheaper ways that the chosen kernel has.
  void refine(const grouped_pass& longest, const row_kernel_facts& facts) {
    if (kernel == row_kernel::along) {
      is_across = is_across || shares_a_strided_table(longest);
      if (is_across || (facts.plain_takes_singles && is_tiny(longest))) {
        drop_leads();
        mark_vectors();
      }
      if (is_across) return;
    }
    // A short pack would send its warp down the slow path, once in each line. Writing a row twice is
    // harmless.
    overlaps_ = is_spaced && lane_axis > max_rank - group_.rows_rank &&
                longest.length() <= most_plain_trips && !has_whole_packs() && !facts.accumulates &&
                !group_.reads_its_targets();
    has_plain_rows = kernel != row_kernel::general && !has_leads() &&
                     std::all_of(group_.passes.begin(), group_.passes.end(), [&](const grouped_pass& each) {
                       return is_across
                                  ? is_plain_across(each, facts.plain_across)
                                  : is_plain_along(each) || (facts.plain_takes_singles && is_tiny(each));
                     });
  }

  /// Whether long rows mostly read a table that they share, and the members of a team would each need lines
  /// of their own in it. Side by side across the rows, a warp reads one place.
  bool shares_a_strided_table(const grouped_pass& pass) const {
    if (writes_rows() || group_.rows() < warp_threads || row_bytes >= items_along(pass)) return false;
    return std::any_of(pass.along.leaves.begin(), pass.along.leaves.end(), [&](const leaf_info& leaf) {
      return leaf.is_read() && magnitude(leaf.map.step[inner_axis]) > 1;
    });
  }

  /// Whether a few rows alternate in memory. A warp then finds their lines in L1.
  bool interleaves_few_rows(const grouped_pass& pass) const {
    if (group_.rows_rank == 1) return false;
    for (const leaf_info& leaf : pass.along.leaves)
      if (leaf.is_read() && magnitude(leaf.map.step[inner_axis]) * leaf.element_bytes > vector_bytes)
        return false;
    return true;
  }

  void choose_lanes(const grouped_pass& longest, bool across, int lanes) {
    kernel = across ? row_kernel::across : row_kernel::along;
    is_across = across;
    width = lanes;
    drop_leads();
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

  void space_lanes(std::optional<int> axis) {
    is_spaced = axis.has_value();
    lane_axis = axis.value_or(inner_axis);
  }

  int64_t measure_row() const {
    const leaf_info* counted[8];
    const leaf_info** end = counted;
    int64_t bytes = 0;
    for (const grouped_pass& pass : group_.passes) {
      for (int leaf = 0; leaf < pass.tree->leaves.size && end != std::end(counted); ++leaf) {
        const leaf_info& info = pass.along.leaves[leaf];
        const auto is_same = [&](const leaf_info* other) {
          return other->address == info.address && other->map.base == info.map.base;
        };
        if (!info.is_read() || !differs_by_row({&pass, leaf}) || std::any_of(counted, end, is_same)) continue;
        for (const slot_info& slot : pass.tree->slots)
          if (slot.index.count == 0 && slot.step_of(leaf) != 0) bytes += slot.extent * info.element_bytes;
        if (info.map.step[inner_axis] == 0) continue;
        *end++ = &info;
        const int64_t apart = magnitude(info.map.step[inner_axis]) * info.element_bytes;
        bytes += max_of<int64_t>(min_of<int64_t>(apart, sector_bytes), info.element_bytes) * pass.length();
      }
    }
    return bytes;
  }

  /// Unless it gathers, a thread has only one pack in flight there, so all but a few of its loads must find
  /// their lines in cache.
  bool is_plain_across(const grouped_pass& pass, path_kind path) const {
    for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
      const leaf_info& info = pass.along.leaves[leaf];
      if (info.is_vector && !path.takes_vectors) return false;
      if (!info.is_read()) continue;
      if (pass.columns() >= 4 && magnitude(info.map.step[inner_axis]) * info.element_bytes > 64) return false;
      if (info.is_vector && pass.length() > 4 && leaf_of_pass{&pass, leaf}.is_read_once()) return false;
    }
    return pass.length() <= most_plain_trips && (is_spaced || path.takes_short_packs || has_whole_packs());
  }

  /// Where an index keeps such rows from the kernel across them, the plain path takes their elements singly.
  static bool is_tiny(const grouped_pass& pass) {
    return pass.along_rank == 1 && pass.columns() <= longest_short_row;
  }

  bool is_plain_along(const grouped_pass& pass) const {
    if (pass.reduction == nullptr && pass.length() == 1) return true;
    for (const leaf_info& leaf : pass.along.leaves)
      if (leaf.is_read() && !leaf.is_vector && leaf.map.step[inner_axis] != 0) return false;
    return pass.along_rank == 1 && !pass.has_borders() && pass.columns() % width == 0 &&
           pass.columns() <= longest_plain_row;
  }

  /// Whether packs along a row would be part empty; or on a GPU, few beside its ends, or no vectors. A thread
  /// would then have `thread_rows`, which must stay in its part of L1.
  bool wastes_packs(const grouped_pass& longest, int thread_rows) const {
    constexpr int most_thread_bytes = 240;
    const int cached_thread_bytes = writes_rows() ? most_thread_bytes : 160;
    if (reads_tables() && longest.along_rank > 1 && row_distance(longest) * thread_rows > most_thread_bytes)
      return false;
    if (longest.columns() < width) return true;
    if (!on_device_) return false;
    if (longest.along_rank > 1) {
      const bool resolves_each_pack = longest.columns() == width && longest.tree->slots.size > 0;
      return longest.columns() < int64_t{4} * width &&
             (longest.columns() % width != 0 || resolves_each_pack) && !writes_rows();
    }
    if (longest.columns() > longest_short_row || row_bytes * thread_rows > cached_thread_bytes) return false;
    const grouped_pass& last = group_.root();
    const bool scatters_stores =
        last.reduction == nullptr && last.columns() > 1 && !last.along.leaves[0].is_vector;
    return longest.columns() % width != 0 || has_leads() || scatters_stores;
  }

  /// The most bytes from one row to the next, in what a pass walks through.
  static int64_t row_distance(const grouped_pass& pass) {
    int64_t bytes = 0;
    for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
      const leaf_info& info = pass.across.leaves[leaf];
      if (info.is_read() && pass.along.leaves[leaf].map.step[inner_axis] != 0)
        bytes = max_of(bytes, magnitude(info.map.step[inner_axis]) * info.element_bytes);
    }
    return bytes;
  }

  bool has_index_across() const {
    for (const grouped_pass& pass : group_.passes)
      if (pass.across.any_index_varies_along(lane_axis)) return true;
    return false;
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

  bool packs_pay(const grouped_pass& longest) const {
    bool has_vectors = false, has_neighbours = false, streams_across = false, has_strides = false;
    for (int leaf = 0; leaf < longest.tree->leaves.size; ++leaf) {
      const leaf_of_pass of{&longest, leaf};
      const leaf_info& info = longest.along.leaves[leaf];
      if (!info.is_read() || (!is_across && !differs_by_row(of))) continue;
      has_vectors = has_vectors || info.is_vector;
      has_neighbours = has_neighbours || magnitude(info.map.step[inner_axis]) == 1;
      streams_across =
          streams_across || (is_across && of.across().map.step[inner_axis] == 1 && of.is_read_once());
      has_strides = has_strides || info.map.step[inner_axis] != 0;
    }
    if (is_across) {
      const int64_t rows = group_.rows_axes.extents[inner_axis];
      // Lanes that share neither a vector nor an index only take threads away from a long row.
      const bool has_indices = longest.tree->slots.size > 0;
      const bool share_nothing = on_device_ && width > 1 && !has_vectors && !has_indices &&
                                 longest.length() > most_plain_trips && group_.rows() > 2 * warp_threads;
      if (share_nothing && streams_across && !is_specialised_) return false;
      return is_spaced || (share_nothing ? rows >= 4 * width : 2 * rows + (has_indices ? 1 : 0) > width);
    }
    if (on_device_ && has_neighbours) return longest.columns() >= width || longest.along_rank == 1;
    return longest.columns() >= width && (has_vectors || !has_strides);
  }

  void become_general(const grouped_pass& longest, const tuning& forced) {
    kernel = row_kernel::general;
    if (forced.strategy.empty()) is_across = runs_across(longest);
    space_lanes(std::nullopt);
    width = general_width;
    drop_leads();
  }

  void count_line_items(const grouped_pass& pass) {
    const int64_t rows = group_.rows_axes.extents[inner_axis];
    for (int leaf = 0; leaf < pass.tree->leaves.size && group_.rows_rank > 1 && rows < 128; ++leaf) {
      const leaf_info& info = pass.along.leaves[leaf];
      if (info.is_read() && pass.across.leaves[leaf].map.step[inner_axis] == 1 &&
          pass.length() > most_plain_trips && info.map.step[inner_axis] != 0 &&
          magnitude(info.map.step[inner_axis]) * info.element_bytes < 128)
        line_items_across = static_cast<int>(is_spaced ? rows : packs_for(rows, item_rows()));
    }
  }

  /// A GPU's request brings a whole cache line, of which a narrow gathered row would use little.
  void mark_swept_leaves() const {
    const auto fills_lines = [&](const leaf_info& leaf) {
      return !on_device_ ||
             2 * group_.rows_axes.extents[inner_axis] * leaf.element_bytes > read_ahead::line_bytes;
    };
    for (const grouped_pass& pass : group_.passes)
      for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf)
        pass.uses[leaf].fetches =
            pass.along.leaves[leaf].is_vector && fills_lines(pass.along.leaves[leaf]) &&
            !is_small_table(pass, leaf) &&
            (pass.along.moves_along({leaf, 1}, inner_axis) || pass.along.is_indexed_along(leaf, inner_axis));
  }

  /// It stays in L2 by itself, and requests for its few lines would queue up there.
  bool is_small_table(const grouped_pass& pass, int leaf) const {
    if (!on_device_ || pass.tree->slots.size == 0) return false;
    const reach bytes = byte_reach_of(*pass.tree, leaf);
    return bytes.highest - bytes.lowest < 4 << 20;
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

  bool is_specialised_;  // its kernel is compiled for these tables
  /// Spaced packs across rows are all whole, and so a few rows are in two.
  bool overlaps_ = false;
};

}  // namespace fancy::detail
