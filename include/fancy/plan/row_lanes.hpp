// Which way the lanes of a row group run, and which of its leaves are vectors.
#pragma once

#include <algorithm>
#include <optional>

#include <fancy/plan/row_group.hpp>
#include <fancy/plan/teams.hpp>

namespace fancy::detail {

struct leaf_of_pass {
  const grouped_pass* pass = nullptr;
  int leaf = 0;

  const leaf_info& across() const { return pass->across.leaves[leaf]; }
  int bytes() const { return across().element_bytes; }

  bool is_read_once() const { return is_one_to_one(*pass->tree, leaf); }

  /// Its offset in each row, in elements from address 0.
  affine<max_rank> absolute_map() const {
    affine<max_rank> map = across().map;
    map.base += static_cast<int64_t>(across().address / bytes());
    return map;
  }
};

inline constexpr int longest_short_row = 20;

class row_lanes {
 public:
  FANCY_OUT_OF_LINE row_lanes(const row_group* group, int width_along, int width_across,
                              path_kind plain_across, bool on_device, bool is_specialised,
                              const tuning& forced)
      : group_(*group), on_device_(on_device), is_specialised_(is_specialised) {
    const grouped_pass* longest = group_.passes.items;
    for (const grouped_pass& each : group_.passes)
      if (each.length() > longest->length()) longest = &each;
    for (const grouped_pass& each : group_.passes) long_passes += 2 * each.length() > longest->length();
    if (on_device && longest->length() <= 1024) row_bytes = measure_row();
    if (width_along == 0) {
      is_across = forced.strategy == down_columns;
      become_general(*longest, forced);
      return;
    }
    const auto lay_out = [&](bool across) {
      choose_lanes(*longest, across, across ? width_across : width_along);
    };
    const bool may_choose =
        width_across > 0 && forced.strategy != along_rows && forced.strategy != down_columns;
    lay_out(may_choose ? runs_across(*longest) : width_across > 0 && forced.strategy == down_columns);
    if (may_choose && !is_across && group_.rows() >= 4 * width_across &&
        wastes_packs(*longest, is_specialised ? 1 : width_across)) {
      lay_out(true);
      if (on_device && !is_dense(*longest, forced)) lay_out(false);
    }
    if (forced.wide_offsets || !is_dense(*longest, forced)) become_general(*longest, forced);
    if (kernel == row_kernel::across) mark_swept_leaves();
    if (on_device && is_across) count_line_items(*longest);
    if (on_device && !is_specialised && kernel == row_kernel::along && plain_across.takes_short_packs &&
        is_tiny(*longest)) {
      anchor = {};
      target_leads_ = false;
      mark_vectors();
    }
    has_plain_rows = on_device && !is_specialised && kernel != row_kernel::general &&
                     anchor.pass == nullptr && !target_leads_ &&
                     std::all_of(group_.passes.begin(), group_.passes.end(), [&](const grouped_pass& each) {
                       return is_across
                                  ? is_plain_across(each, plain_across)
                                  : is_plain_along(each) || (plain_across.takes_short_packs && is_tiny(each));
                     });
  }

  row_kernel kernel;
  bool is_across;  // memory runs across the rows, and so do neighbouring threads
  /// Lanes across rows are far apart, so that threads are neighbours where lanes could not be one vector.
  bool is_spaced = false;
  int lane_axis = inner_axis;  // of the rows, that such lanes run along
  int width;
  int long_passes = 0;
  int64_t row_bytes = INT32_MAX;  // that a short row reads, and other rows do not
  int line_items_across = 0;      // see row_work
  bool has_plain_rows = false;    // if their teams allow; see row_launch
  leaf_of_pass anchor;  // the leaf that each row's packs are aligned to, if its rows are not all aligned

  bool follows_lead(const grouped_pass& pass) const {
    return follows_target(pass) || (anchor.pass != nullptr && could_follow(pass));
  }
  /// Whether a pass's packs are aligned to its own target, where the anchor's would not be.
  bool follows_target(const grouped_pass& pass) const { return target_leads_ && &pass == &group_.root(); }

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

  /// How much further from an aligned place each line of a pass starts than the one before.
  int lead_step(const grouped_pass& pass) const {
    for (int leaf = 0; leaf < pass.tree->leaves.size && pass.along_rank == 2; ++leaf)
      if (can_anchor(pass, leaf))
        return static_cast<int>(pass.along.leaves[leaf].map.step[inner_axis - 1] & (width - 1));
    return 0;
  }

  /// What all rows share stays in L1 by itself.
  bool differs_by_row(leaf_of_pass of) const {
    const census& across = of.pass->across;
    return group_.rows() == 1 || across.moves_along({of.leaf, 1}, inner_axis) ||
           across.is_indexed_along(of.leaf, inner_axis);
  }

  int64_t row_items() const {
    const int64_t extent = group_.rows_axes.extents[lane_axis];
    return kernel == row_kernel::across ? group_.rows() / extent * packs_for(extent, width) : group_.rows();
  }

 private:
  static bool is_read(const leaf_info& leaf) { return leaf.touches_memory() && leaf.use != role::written; }

  void choose_lanes(const grouped_pass& longest, bool across, int lanes) {
    kernel = across ? row_kernel::across : row_kernel::along;
    is_across = across;
    width = lanes;
    anchor = {};
    target_leads_ = false;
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

  void mark_vectors() {
    for (const grouped_pass& each : group_.passes)
      for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf)
        each.along.leaves[leaf].is_vector = is_vector({&each, leaf});
  }

  void space_lanes(std::optional<int> axis) {
    is_spaced = axis.has_value();
    lane_axis = axis.value_or(inner_axis);
  }

  int64_t measure_row() const {
    constexpr int64_t sector_bytes = 32;
    const leaf_info* counted[8];
    const leaf_info** end = counted;
    int64_t bytes = 0;
    for (const grouped_pass& pass : group_.passes) {
      for (int leaf = 0; leaf < pass.tree->leaves.size && end != std::end(counted); ++leaf) {
        const leaf_info& info = pass.along.leaves[leaf];
        const auto is_same = [&](const leaf_info* other) {
          return other->address == info.address && other->map.base == info.map.base;
        };
        if (!is_read(info) || !differs_by_row({&pass, leaf}) || std::any_of(counted, end, is_same)) continue;
        for (const slot_info& slot : pass.tree->slots)
          if (slot.index.count == 0 && slot.step_of(leaf) != 0) bytes += slot.extent * info.element_bytes;
        if (info.map.step[inner_axis] == 0) continue;
        *end++ = &info;
        const int64_t apart = magnitude(info.map.step[inner_axis]) * info.element_bytes;
        bytes += max_of<int64_t>(min_of(apart, sector_bytes), info.element_bytes) * pass.length();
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
      if (!is_read(info)) continue;
      if (pass.columns() >= 4 && magnitude(info.map.step[inner_axis]) * info.element_bytes > 64) return false;
      if (info.is_vector && pass.length() > 4 && leaf_of_pass{&pass, leaf}.is_read_once()) return false;
    }
    return pass.length() <= most_plain_trips &&
           (is_spaced || path.takes_short_packs || group_.rows_axes.extents[lane_axis] % width == 0);
  }

  /// Where an index keeps such rows from the kernel across them, the plain path takes their elements singly.
  static bool is_tiny(const grouped_pass& pass) {
    return pass.along_rank == 1 && pass.columns() <= longest_short_row;
  }

  bool is_plain_along(const grouped_pass& pass) const {
    if (pass.reduction == nullptr && pass.length() == 1) return true;
    for (const leaf_info& leaf : pass.along.leaves)
      if (is_read(leaf) && !leaf.is_vector && leaf.map.step[inner_axis] != 0) return false;
    return pass.along_rank == 1 && !pass.has_borders() && pass.columns() % width == 0 &&
           pass.columns() <= longest_plain_row;
  }

  /// Whether packs along a row would be part empty; or on a GPU, few beside its ends, or no vectors. A thread
  /// would then have `thread_rows`, which must stay in its part of L1.
  bool wastes_packs(const grouped_pass& longest, int thread_rows) const {
    const int cached_thread_bytes = writes_rows() ? 240 : 160;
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
    return longest.columns() % width != 0 || anchor.pass != nullptr || target_leads_ || scatters_stores;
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

  bool is_dense(const grouped_pass& longest, const tuning& forced) const {
    if (on_device_ && !group_.is_narrow) return false;
    if (is_across && width > 1 && has_index_across()) return false;
    for (const grouped_pass& pass : group_.passes) {
      if (pass.along_rank > (on_device_ && is_across ? 3 : 2)) return false;
      if (!is_across && pass.along.any_index_varies_along(inner_axis)) return false;
      // A line's indices are resolved at its first element, which a border may hide.
      if (!is_across && pass.has_borders() && pass.tree->slots.size > 0 && pass.columns() >= width)
        return false;
      if (pass.along_rank > 1 && line_items(pass) > longest_split) return false;
      for (int leaf = 0; leaf < pass.tree->leaves.size && !is_across; ++leaf)
        if (pass.reads_stored_results(leaf)) return false;
    }
    return !forced.strategy.empty() || packs_pay(longest);
  }

  bool packs_pay(const grouped_pass& longest) const {
    bool has_vectors = false, has_neighbours = false, streams_across = false, has_strides = false;
    for (int leaf = 0; leaf < longest.tree->leaves.size; ++leaf) {
      const leaf_of_pass of{&longest, leaf};
      const leaf_info& info = longest.along.leaves[leaf];
      if (!is_read(info) || (!is_across && !differs_by_row(of))) continue;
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
    anchor = {};
    target_leads_ = false;
  }

  void count_line_items(const grouped_pass& pass) {
    const int64_t rows = group_.rows_axes.extents[inner_axis];
    for (int leaf = 0; leaf < pass.tree->leaves.size && group_.rows_rank > 1 && rows < 128; ++leaf) {
      const leaf_info& info = pass.along.leaves[leaf];
      if (is_read(info) && pass.across.leaves[leaf].map.step[inner_axis] == 1 &&
          pass.length() > most_plain_trips && info.map.step[inner_axis] != 0 &&
          magnitude(info.map.step[inner_axis]) * info.element_bytes < 128)
        line_items_across = static_cast<int>(is_spaced ? rows : packs_for(rows, item_rows()));
    }
  }

  void mark_swept_leaves() const {
    for (const grouped_pass& pass : group_.passes)
      for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf)
        pass.uses[leaf].fetches =
            pass.along.leaves[leaf].is_vector && !is_small_table(pass, leaf) &&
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

  bool could_follow(const grouped_pass& pass) const {
    return pass.along_rank <= 2 && pass.columns() >= 2 * width;
  }

  bool can_anchor(const grouped_pass& pass, int leaf) const {
    return can_be_vector(pass.along, leaf, width, false) && pass.along.leaves[leaf].is_aligned_to_size() &&
           !pass.tree->is_indexed(leaf);
  }

  /// One anchor for all passes lets the statement read what the others have parked. If none suits both the
  /// source and the target, each keeps its vectors, and the statement reads the source by single elements.
  void find_anchor(const grouped_pass& pass) {
    const grouped_pass& last = group_.root();
    leaf_of_pass source, target;
    for (int leaf = pass.tree->leaves.size - 1; leaf >= 0 && could_follow(pass); --leaf)
      if (is_read(pass.along.leaves[leaf]) && can_anchor(pass, leaf)) source = {&pass, leaf};
    if (last.reduction == nullptr && could_follow(last) && can_anchor(last, 0)) target = {&last, 0};
    const bool has_uneven_lines =
        std::any_of(group_.passes.begin(), group_.passes.end(),
                    [&](const grouped_pass& each) { return could_follow(each) && lead_step(each) != 0; });
    const auto suits = [&](leaf_of_pass of) { return of.pass == nullptr || is_vector(of); };
    const auto suits_both = [&](leaf_of_pass chosen) {
      anchor = chosen;
      return suits(source) && suits(target);
    };
    if (!has_uneven_lines && suits_both({})) return;
    if ((source.pass != nullptr && suits_both(source)) || target.pass == nullptr || suits_both(target))
      return;
    anchor = source;
    target_leads_ = true;
  }

  bool is_vector(leaf_of_pass of) const {
    const census& packed = is_across ? of.pass->across : of.pass->along;
    if (width == 1 || is_spaced || !can_be_vector(packed, of.leaf, width, false)) return false;
    if (!on_device_) return true;
    // Packs start where the anchor is aligned, so what counts is a leaf's distance from it.
    affine<max_rank> lead;
    strides<max_rank> along = of.pass->along.leaves[of.leaf].map.step;
    if (!is_across && follows_lead(*of.pass)) {
      lead = (follows_target(*of.pass) ? leaf_of_pass{of.pass, 0} : anchor).absolute_map();
      along[inner_axis - 1] -= lead_step(*of.pass);
    }
    const leaf_info& across = of.across();
    uint64_t elements = across.address / of.bytes() + across.map.base - lead.base;
    for (int d = 0; d < max_rank; ++d) {
      if (d < inner_axis || !is_across) elements |= across.map.step[d] - lead.step[d];
      if (d < inner_axis || is_across) elements |= along[d];
    }
    elements |= across.jumps;
    for (const slot_info& slot : packed.slots) elements |= slot.step_of(of.leaf);
    return across.is_aligned_to_size() &&
           elements * of.bytes() % min_of(width * of.bytes(), vector_bytes) == 0;
  }

  const row_group& group_;
  bool target_leads_ = false;
  bool on_device_;
  bool is_specialised_;  // its kernel is compiled for these tables
};

}  // namespace fancy::detail
