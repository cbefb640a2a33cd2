// The sheets that a row group's operands would need, if they can all have one; see kernel/sheets.hpp.
#pragma once

#include <fancy/kernel/sheets.hpp>
#include <fancy/plan/leaf_of_pass.hpp>

namespace fancy::detail {

struct planned_sheet {
  leaf_of_pass of;  // the first that has it
  int row_bytes, pitch;
  bool is_shared;  // by all rows
  bool is_run;
  int list = -1;
  int readers = 0;
  int at = 0;
  int lead = 0;                         // of `at`, from the start of a line; see bulk_line_bytes
  const planned_sheet* host = nullptr;  // the source that a target overwrites

  bool is_target() const { return of.across().use == role::written; }
  bool is_gathered() const { return of.pass->tree->is_in_body(of.leaf); }
  int64_t row_step() const { return of.across().map.step[inner_axis]; }

  /// Whether a row is contiguous, and the next along the innermost axis follows it.
  bool has_dense_rows() const {
    return !is_gathered() && pitch == row_bytes && (of.column_step() == 1 || pitch == of.bytes()) &&
           (row_step() * of.bytes() == pitch || is_shared);
  }

  /// Each element of the target then lies on the source's that its member has just read for the last time.
  bool can_host(const planned_sheet& target) const {
    const bool is_alike =
        of.bytes() == target.of.bytes() && row_bytes == target.row_bytes && pitch == target.pitch;
    return is_alike && !is_target() && !is_shared && of.column_step() != 0 &&
           (lead - target.lead) % (has_dense_rows() ? vector_bytes : 4) == 0;
  }

  bool makes_words() const {
    if (of.bytes() >= 4) return true;
    const affine<max_rank> map = of.absolute_map();
    int64_t elements = map.base | of.pass->columns();
    for (int d = 0; d < max_rank; ++d) elements |= map.step[d];
    for (const slot_info& slot : of.pass->tree->slots) elements |= slot.step_of(of.leaf);
    return of.column_step() == 1 && elements * of.bytes() % 4 == 0;
  }
};

class sheet_list {
 public:
  /// A member adds up this many plainly.
  static constexpr int longest_stretch = most_plain_trips * sheet_width;

  explicit sheet_list(const row_group* group) : group_(*group) {}

  int lists = 0;

  /// All but a statement that has one element for each row.
  list_ref<grouped_pass> passes() const {
    const bool is_lone = group_.root().reduction == nullptr && group_.root().length() == 1;
    return {group_.passes.items, group_.passes.size - (is_lone ? 1 : 0)};
  }

  const planned_sheet* begin() const { return sheets_; }
  const planned_sheet* end() const { return sheets_ + count_; }
  planned_sheet* begin() { return sheets_; }
  planned_sheet* end() { return sheets_ + count_; }

  /// The targets come last.
  FANCY_OUT_OF_LINE bool try_collect() {
    return !group_.writes_other_rows() && try_add_leaves(false) && try_add_leaves(true);
  }

  /// Tells each leaf where its sheet is.
  FANCY_OUT_OF_LINE void tell_leaves() {
    for (grouped_pass& pass : passes()) {
      for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
        const leaf_of_pass of{&pass, leaf};
        if (!needs_sheet(of)) continue;
        const planned_sheet& own = *find(of);
        const int list = own.of.pass == &pass && own.of.leaf == leaf ? own.list : -1;
        pass.uses[leaf].sheet = {static_cast<unsigned>(own.at),
                                 static_cast<std::uint16_t>(own.is_shared ? 0 : own.pitch),
                                 static_cast<std::uint8_t>(of.column_step() != 0 ? of.bytes() : 0),
                                 static_cast<std::int8_t>(list)};
      }
    }
  }

 private:
  static bool needs_sheet(leaf_of_pass of) {
    return of.across().touches_memory() && !of.pass->tree->is_in_index(of.leaf);
  }

  /// Indices are evaluated before the first pass, and then move only what is copied. So a plan must see which
  /// are the same.
  static bool has_plain_indices(const grouped_pass& pass) {
    for (const slot_info& slot : pass.tree->slots) {
      if (slot.plain_type == nullptr || slot.body.count == 0) return false;
      for (int leaf = slot.body.first; slot.body.contains(leaf); ++leaf)
        if (!needs_sheet({&pass, leaf})) return false;
    }
    return true;
  }

  planned_sheet* find(leaf_of_pass of) {
    return std::find_if(begin(), end(), [&](const planned_sheet& each) {
      return of.across().use == each.of.across().use &&
             row_group::walk_alike(*of.pass, of.leaf, *each.of.pass, each.of.leaf) &&
             are_moved_alike(of, each.of);
    });
  }

  bool try_add_leaves(bool targets) {
    for (const grouped_pass& pass : passes()) {
      if (pass.along_rank > 1 || pass.columns() == 0 || pass.columns() > longest_stretch * warp_threads ||
          !has_plain_indices(pass))
        return false;
      for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
        const leaf_of_pass of{&pass, leaf};
        if (of.across().use == role::addressed) return false;
        if (!needs_sheet(of) || (of.across().use == role::written) != targets) continue;
        planned_sheet* const own = find(of);
        if (own == end() && !try_add(of)) return false;
        ++own->readers;
      }
    }
    return true;
  }

  bool try_add(leaf_of_pass of) {
    const int bytes = of.bytes();
    if (count_ == most_sheets || !is_power_of_two(bytes) || bytes > vector_bytes ||
        !of.across().is_aligned_to_size())
      return false;
    planned_sheet& added = sheets_[count_++] = {of, 0, 0, false, false};
    // A value that stays along a row is there for each lane, and once more against bank conflicts.
    const int64_t elements = of.column_step() != 0 ? of.pass->columns()
                             : added.is_target()   ? 1
                                                   : sheet_width + 1;
    added.row_bytes = added.pitch = static_cast<int>(elements * bytes);
    added.is_shared = !added.is_gathered() && of.across().map.step == strides<max_rank>{};
    added.is_run = added.has_dense_rows() && has_even_rows(of);
    if (!added.is_run) added.list = lists++;
    // Rows of whole vectors would all start in a few banks.
    if (!added.is_run && added.pitch % vector_bytes == 0) added.pitch += max_of(bytes, 4);
    if (added.has_dense_rows())
      added.lead = static_cast<int>(of.absolute_map().base * bytes % bulk_line_bytes);
    if (!added.is_target()) return of.pass->tree->leaves[of.leaf].is_source;
    find_host(added);
    return added.is_run && (!added.is_shared || group_.rows() == 1) &&
           (elements == of.pass->columns() || of.pass->uses[of.leaf].is_one_place);
  }

  void find_host(planned_sheet& target) {
    planned_sheet* const host = std::find_if(begin(), end(), [&](const planned_sheet& each) {
      return each.can_host(target) &&
             std::none_of(begin(), end(), [&](const planned_sheet& other) { return other.host == &each; });
    });
    if (host == end()) return;
    host->lead = target.lead;
    target.host = host;
  }

  bool has_even_rows(leaf_of_pass of) const {
    const strides<max_rank>& step = of.across().map.step;
    for (int d = inner_axis; d > max_rank - group_.rows_rank; --d)
      if (step[d - 1] != step[d] * group_.rows_axes.extents[d]) return false;
    return true;
  }

  const row_group& group_;
  planned_sheet sheets_[most_sheets];
  int count_ = 0;
};

}  // namespace fancy::detail
