// Which kernel a row group takes, and which way its threads run.
#pragma once

#include <fancy/plan/derived_passes.hpp>
#include <fancy/plan/formula_sites.hpp>
#include <fancy/plan/lane_layout.hpp>
#include <fancy/plan/pairs.hpp>
#include <fancy/plan/row_reads.hpp>
#include <fancy/plan/sheets.hpp>

namespace fancy::detail {

inline constexpr int longest_short_row = 20;

struct row_kernel_facts;
using sheet_trial = bool(sheet_plan& sheets, lane_layout& lanes, const grouped_pass& longest,
                         const row_kernel_facts& facts, const device_properties& device,
                         const tuning& forced);

/// What is known of a statement's kernels from its type.
struct row_kernel_facts {
  int width_along;   // or 0, if there is only the general kernel
  int width_across;  // or 0, if there is only ever one row
  path_kind plain_across, plain_along;
  formula_facts formula;
  derivation_facts derives_along, derives_across;
  sheet_trial* try_sheets;  // or null, if it has no code for them
  bool writes_sheets;
  pair_facts pairs;
  int work;  // of all passes on an element; see tree_facts
  bool accumulates;
  int resident_blocks[3];  // by row_kernel
};

class row_lanes : public lane_layout {
 public:
  /// `device` is null on the CPU.
  FANCY_OUT_OF_LINE row_lanes(const row_group* group, const row_kernel_facts& facts,
                              const device_properties* device, bool is_specialised, const tuning& forced)
      : lane_layout(group, device != nullptr, is_specialised), sheets(group) {
    takes_lane_indices_ = reads_tables() && facts.plain_across.has_lane_indices;
    may_splice_ = facts.plain_along.splices_target && !facts.accumulates && !forced.uncached;
    const grouped_pass* longest = group_.passes.items;
    for (const grouped_pass& each : group_.passes)
      if (each.length() > longest->length()) longest = &each;
    for (const grouped_pass& each : group_.passes) long_passes += 2 * each.length() > longest->length();
    if (on_device_) row_bytes = own_row_bytes(group_);
    if (facts.width_along == 0) {
      is_across = forced.strategy == down_columns;
      become_general(*longest, forced);
      return;
    }
    is_in_pairs = facts.pairs.stage != nullptr && pairs.try_plan(*this, facts.pairs, *device, forced);
    if (is_in_pairs) return;
    is_in_sheets =
        facts.try_sheets != nullptr && facts.try_sheets(sheets, *this, *longest, facts, *device, forced);
    if (!is_in_sheets) {
      choose_kernel(*longest, facts, forced);
      for (const grouped_pass& each : group_.passes)
        if (lanes_cross_rows()) mark_swept_leaves(each, on_device_);
      if (on_device_ && is_across) count_line_items(*longest);
      if (reads_tables()) refine(*longest, facts);
    }
    if (!forced.unstraightened) derive(*longest, facts);
  }

  int long_passes = 0;
  int64_t row_bytes = INT32_MAX;  // that a row reads, and other rows do not
  int digest_bytes = 0;           // of the state that a derived pass leaves
  int line_items_across = 0;      // see row_work
  bool has_plain_rows = false;    // if their teams allow; see row_launch

  sheet_plan sheets;
  pair_plan pairs;
  bool is_in_sheets = false, is_in_pairs = false;

  std::string_view method() const {
    return is_in_sheets ? in_sheets : is_in_pairs ? in_pairs : is_across ? down_columns : along_rows;
  }

  /// Whether the plain path along rows takes a pass's elements one by one.
  bool goes_singly(const grouped_pass& pass) const {
    return has_plain_rows && !is_across && !is_plain_along(pass);
  }

 private:
  /// Its kernel is a GPU's, and was compiled before its tables were known.
  bool reads_tables() const { return on_device_ && !is_specialised_; }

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
    if (reads_tables() && is_free &&
        (crosses ? !group_.writes_rows() : is_across || longest.along_rank > 1)) {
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
      if (!is_across && facts.plain_along.takes_loose_leaves) try_loosen(longest);
      if (is_across || (facts.plain_along.takes_singles && is_tiny(longest))) {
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
    has_plain_rows =
        kernel != row_kernel::general && !has_leads() &&
        std::all_of(group_.passes.begin(), group_.passes.end(), [&](const grouped_pass& each) {
          return is_across ? is_plain_across(each, facts.plain_across)
                           : is_plain_along(each) || (facts.plain_along.takes_singles && is_tiny(each));
        });
  }

  void derive(const grouped_pass& longest, const row_kernel_facts& facts) {
    if (kernel == row_kernel::general || (lanes_cross_rows() && has_plain_rows)) return;
    const derivation_facts& own = lanes_cross_rows() ? facts.derives_across : facts.derives_along;
    if (own.stage == nullptr || (is_in_sheets && !own.is_from_spread)) return;
    derive_passes(group_, own);
    digest_bytes = own.state_bytes;
    for (const grouped_pass& each : group_.passes)
      long_passes -= each.derived_from != nullptr && 2 * each.length() > longest.length();
  }

  /// Whether long rows mostly read a table that they share, and the members of a team would each need lines
  /// of their own in it. Side by side across the rows, a warp reads one place.
  bool shares_a_strided_table(const grouped_pass& pass) const {
    if (group_.writes_rows() || group_.rows() < warp_threads || row_bytes >= 2 * items_along(pass))
      return false;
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
    if (is_loose || (pass.reduction == nullptr && pass.length() == 1)) return true;
    for (const leaf_info& leaf : pass.along.leaves)
      if (leaf.is_read() && !leaf.is_vector && leaf.map.step[inner_axis] != 0) return false;
    return is_one_line(pass) && pass.columns() % width == 0;
  }

  /// Whether packs along a row would be part empty; or on a GPU, few beside its ends, or no vectors. A thread
  /// would then have `thread_rows`, which must stay in its part of L1.
  bool wastes_packs(const grouped_pass& longest, int thread_rows) const {
    constexpr int most_thread_bytes = 240;
    const int cached_thread_bytes = group_.writes_rows() ? most_thread_bytes : 160;
    if (reads_tables() && longest.along_rank > 1 && row_distance(longest) * thread_rows > most_thread_bytes)
      return false;
    if (longest.columns() < width) return true;
    if (!on_device_) return false;
    if (longest.along_rank > 1) {
      const bool resolves_each_pack = longest.columns() == width && longest.tree->slots.size > 0;
      return longest.columns() < int64_t{4} * width &&
             (longest.columns() % width != 0 || resolves_each_pack) && !group_.writes_rows();
    }
    if (longest.columns() > longest_short_row || row_bytes * thread_rows > cached_thread_bytes) return false;
    const grouped_pass& last = group_.root();
    const bool scatters_stores =
        last.reduction == nullptr && last.columns() > 1 && !last.along.leaves[0].is_vector;
    return longest.columns() % width != 0 || has_leads() || scatters_stores ||
           (reads_tables() && longest.tree->slots.size == 0 && has_poor_whole_packs(longest));
  }

  /// Whether they are loaded by single elements, or a row's one small pack would pay for several passes.
  bool has_poor_whole_packs(const grouped_pass& pass) const {
    for (leaf_of_pass of{&pass, 0}; of.leaf < pass.tree->leaves.size; ++of.leaf)
      if (of.across().is_read() && of.differs_by_row() && of.column_step() != 0 && !is_vector(of))
        return true;
    return pass.columns() == width && width <= 4 && long_passes > 1 && !group_.writes_rows();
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

  /// Whether so few rows alternate in memory that a warp's packs across them would be in many cache lines,
  /// more than L1 keeps until their next trip; or would each use half a sector.
  bool has_thin_lines(const grouped_pass& pass) const {
    if (group_.rows_rank == 1 || pass.along_rank > 1 || pass.tree->slots.size > 0) return false;
    for (leaf_of_pass of{&pass, 0}; of.leaf < pass.tree->leaves.size; ++of.leaf) {
      const int64_t rows = group_.rows_axes.extents[inner_axis], line_bytes = rows * of.bytes();
      if (!of.across().is_read() || of.across().map.step[inner_axis] != 1 || of.column_step() != rows)
        continue;
      if (rows <= 4 && line_bytes <= vector_bytes && pass.length() > 12) return true;
      if (line_bytes == 3 * vector_bytes && pass.length() > 2 * most_plain_trips) return true;
    }
    return false;
  }

  bool packs_pay(const grouped_pass& longest) const {
    bool has_vectors = false, has_neighbours = false, streams_across = false, has_strides = false;
    for (int leaf = 0; leaf < longest.tree->leaves.size; ++leaf) {
      const leaf_of_pass of{&longest, leaf};
      const leaf_info& info = longest.along.leaves[leaf];
      if (!info.is_read() || (!is_across && !of.differs_by_row())) continue;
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
      // Where columns are written, the other choice is the general kernel, which only many lanes lose to.
      const bool beats_general = group_.writes_rows() && width <= 4 && rows >= 4 * width;
      if (share_nothing && streams_across && !is_specialised_ && !beats_general) return false;
      if (streams_across && reads_tables() && !group_.writes_rows() && has_thin_lines(longest)) return false;
      // Each thread of the general kernel would set up its own few indices.
      const int spare_lanes = !has_indices ? 0 : longest.length() < 4 && reads_tables() ? width / 2 : 1;
      return is_spaced || (share_nothing ? rows >= 4 * width : 2 * rows + spare_lanes > width);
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
};

}  // namespace fancy::detail
