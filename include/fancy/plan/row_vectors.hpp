// Where the packs of a row group start, and which of its leaves are then vectors.
#pragma once

#include <algorithm>

#include <fancy/plan/leaf_of_pass.hpp>

namespace fancy::detail {

class row_vectors {
 public:
  row_kernel kernel = row_kernel::general;
  int width = 1;
  /// Lanes across rows are far apart, so that threads are neighbours where lanes could not be one vector.
  bool is_spaced = false;
  bool spaces_columns = false;  // the same along rows: a pack has a column from each part of its line
  leaf_of_pass anchor;  // the leaf that each row's packs are aligned to, if its rows are not all aligned
  bool splices_target = false;  // see base/spliced_store.hpp

  const row_group& group() const { return group_; }
  bool has_leads() const { return anchor.pass != nullptr || target_leads_; }
  bool lanes_cross_rows() const { return kernel == row_kernel::across; }

  bool follows_lead(const grouped_pass& pass) const {
    return follows_target(pass) || (anchor.pass != nullptr && could_follow(pass));
  }
  /// Whether a pass's packs are aligned to its own target, where the anchor's would not be.
  bool follows_target(const grouped_pass& pass) const { return target_leads_ && &pass == &group_.root(); }

  /// How much further from an aligned place each line of a pass starts than the one before.
  int lead_step(const grouped_pass& pass) const {
    for (int leaf = 0; leaf < pass.tree->leaves.size && pass.along_rank == 2; ++leaf)
      if (can_anchor(pass, leaf))
        return static_cast<int>(pass.along.leaves[leaf].map.step[inner_axis - 1] & (width - 1));
    return 0;
  }

  /// Whether the packs of two passes start at the same places.
  bool are_cut_alike(const grouped_pass& a, const grouped_pass& b) const {
    return lead_step(a) == lead_step(b) && follows_target(a) == follows_target(b);
  }

  bool streams_vectors(const grouped_pass& pass) const {
    for (leaf_of_pass of{&pass, 0}; of.leaf < pass.tree->leaves.size; ++of.leaf)
      if (of.across().is_read() && of.differs_by_row() && is_vector(of)) return true;
    return false;
  }

 protected:
  row_vectors(const row_group* group, bool on_device) : group_(*group), on_device_(on_device) {}

  void drop_leads() {
    anchor = {};
    target_leads_ = splices_target = false;
  }

  void mark_vectors() {
    for (const grouped_pass& each : group_.passes)
      for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf)
        each.along.leaves[leaf].is_vector = is_vector({&each, leaf});
  }

  /// One anchor for all passes lets the statement read what the others have parked. If none suits both the
  /// source and the target, a narrow target may be spliced. Else it is the anchor, where the source can be
  /// parked all the same. Otherwise each keeps its vectors, and the statement reads the source by single
  /// elements.
  void find_anchor(const grouped_pass& pass) {
    const grouped_pass& last = group_.root();
    leaf_of_pass source, target;
    for (int leaf = pass.tree->leaves.size - 1; leaf >= 0 && could_follow(pass); --leaf)
      if (pass.along.leaves[leaf].is_read() && can_anchor(pass, leaf)) source = {&pass, leaf};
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
    if (source.pass != nullptr && (suits_both(source) || target.pass == nullptr || suits_both(target)))
      return;
    if (target.pass == nullptr || try_splice(source, target) || suits_both(target)) return;
    constexpr int64_t longest_parked_bytes = 512 << 10;
    if (source.pass != nullptr && parks_by_words(source.bytes(), width) &&
        pass.length() * source.bytes() <= longest_parked_bytes)
      return;
    anchor = source;
    target_leads_ = true;
  }

  bool is_vector(leaf_of_pass of) const {
    const census& packed = lanes_cross_rows() ? of.pass->across : of.pass->along;
    if (width == 1 || is_spaced || spaces_columns || !can_be_vector(packed, of.leaf, width, false))
      return false;
    if (!on_device_) return true;
    // Packs start where the anchor is aligned, so what counts is a leaf's distance from it.
    affine<max_rank> lead;
    strides<max_rank> along = of.pass->along.leaves[of.leaf].map.step;
    if (!lanes_cross_rows() && follows_lead(*of.pass)) {
      lead = (follows_target(*of.pass) ? leaf_of_pass{of.pass, 0} : anchor).absolute_map();
      along[inner_axis - 1] -= lead_step(*of.pass);
    }
    const leaf_info& across = of.across();
    uint64_t elements = across.address / of.bytes() + across.map.base - lead.base;
    for (int d = 0; d < max_rank; ++d) {
      if (d < inner_axis || !lanes_cross_rows()) elements |= across.map.step[d] - lead.step[d];
      if (d < inner_axis || lanes_cross_rows()) elements |= along[d];
    }
    elements |= across.jumps;
    for (const slot_info& slot : packed.slots) elements |= slot.step_of(of.leaf);
    return across.is_aligned_to_size() &&
           elements * of.bytes() % min_of(width * of.bytes(), vector_bytes) == 0;
  }

  const row_group& group_;
  bool on_device_;
  bool may_splice_ = false;

 private:
  /// Whether the statement reads vectors with no anchor. Splicing loses to single loads where the source
  /// needs a lead, and in shorter rows, whose small teams cut the target's sectors.
  bool try_splice(leaf_of_pass source, leaf_of_pass target) {
    constexpr int64_t fewest_packs = 3 * warp_threads;
    anchor = {};
    if (source.pass != nullptr && !is_vector(source)) return false;
    splices_target = may_splice_ && target.bytes() <= widest_spliced_row &&
                     makes_spliceable_pack(target.bytes(), width) &&
                     target.pass->columns() >= fewest_packs * width && streams_vectors(*target.pass);
    return splices_target;
  }

  bool could_follow(const grouped_pass& pass) const {
    return pass.along_rank <= 2 && pass.columns() >= 2 * width;
  }

  bool can_anchor(const grouped_pass& pass, int leaf) const {
    return can_be_vector(pass.along, leaf, width, false) && pass.along.leaves[leaf].is_aligned_to_size() &&
           !pass.tree->is_indexed(leaf);
  }

  bool target_leads_ = false;
};

}  // namespace fancy::detail
