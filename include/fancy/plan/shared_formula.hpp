// Whether the passes of a row group share a formula that is better parked than its leaves are.
#pragma once

#include <bit>

#include <fancy/plan/row_lanes.hpp>

namespace fancy::detail {

class shared_formula {
 public:
  shared_formula(const row_group& group, const row_lanes& lanes, const formula_facts& facts)
      : group_(group), lanes_(lanes), facts_(facts) {}

  /// Marks its uses in the passes. The first of those parks it.
  FANCY_OUT_OF_LINE void find() {
    if (facts_.leaves == 0 || lanes_.lanes_cross_rows()) return;
    const void* node = nullptr;
    bool is_recalled = false;
    for (grouped_pass& each : group_.passes) {
      each.formula_sites = facts_.find(each, node);
      if (first_.pass == nullptr) first_ = {&each, std::countr_zero(each.formula_sites)};
      if (!starts_at(*first_.pass, first_.leaf)) break;
      for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf)
        if (starts_at(each, leaf) && !is_met_alike({&each, leaf})) each.formula_sites ^= uint64_t{1} << leaf;
      is_recalled =
          is_recalled || (&each != first_.pass && each.derived_from == nullptr && each.formula_sites != 0);
    }
    if (is_recalled && first_.pass->reduction->type == facts_.first_stage &&
        streamed_bytes() > facts_.value_bytes &&
        (!lanes_.has_plain_rows || lanes_.is_loose || reads_only_vectors()) && !is_read_elsewhere())
      return;
    for (grouped_pass& each : group_.passes) each.formula_sites = 0;
  }

  bool exists() const { return group_.passes[0].formula_sites != 0; }
  int trip_bytes() const { return exists() ? facts_.value_bytes * lanes_.width * block_threads : 0; }

  bool covers(leaf_of_pass of) const {
    for (int first = largest(of.leaf - facts_.leaves + 1); first <= of.leaf; ++first)
      if (starts_at(*of.pass, first)) return true;
    return false;
  }

  /// Tells the passes, and returns how many evaluations that saves.
  FANCY_OUT_OF_LINE int mark() const {
    int uses = 0;
    for (const grouped_pass& each : group_.passes) {
      for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf)
        each.uses[leaf].recalls_formula = starts_at(each, leaf);
      uses += std::popcount(each.formula_sites);
    }
    return largest(uses - 1);
  }

 private:
  static bool starts_at(const grouped_pass& pass, int leaf) {
    return leaf < 64 && (pass.formula_sites >> leaf & 1) != 0;
  }

  const leaf_info& own_leaf(int k) const { return first_.pass->along.leaves[first_.leaf + k]; }

  /// Whether a use has the first one's elements, in the same packs of the same threads.
  bool is_met_alike(leaf_of_pass use) const {
    const grouped_pass& pass = *use.pass;
    if (pass.has_borders() || (pass.along_rank > 1 && pass.tree->slots.size > 0) ||
        !lanes_.are_cut_alike(pass, *first_.pass))
      return false;
    for (int k = 0; k < facts_.leaves; ++k)
      if (!row_group::are_equal(pass, use.leaf + k, *first_.pass, first_.leaf + k)) return false;
    return true;
  }

  /// Of an element, in the leaves that would otherwise be parked.
  int streamed_bytes() const {
    int bytes = 0;
    for (int k = 0; k < facts_.leaves; ++k) {
      const leaf_of_pass of{first_.pass, first_.leaf + k};
      bytes += own_leaf(k).is_read() && of.column_step() != 0 && of.differs_by_row() ? of.bytes() : 0;
    }
    return bytes;
  }

  /// The plain path has no code for others, unless it takes loose leaves.
  bool reads_only_vectors() const {
    for (int k = 0; k < facts_.leaves; ++k)
      if (own_leaf(k).is_read() && !own_leaf(k).is_vector && !first_.pass->tree->is_in_index(first_.leaf + k))
        return false;
    return true;
  }

  /// Such a leaf would come from memory again. Or it would look for a twin within a use that was recalled.
  bool is_read_elsewhere() const {
    for (const grouped_pass& each : group_.passes) {
      for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf) {
        const leaf_info& info = each.along.leaves[leaf];
        if (info.use == role::written || info.reduction != nullptr || covers({&each, leaf})) continue;
        for (int k = 0; k < facts_.leaves; ++k)
          if (own_leaf(k).address == info.address && own_leaf(k).map.base == info.map.base) return true;
      }
    }
    return false;
  }

  const row_group& group_;
  const row_lanes& lanes_;
  const formula_facts& facts_;
  leaf_of_pass first_;
};

}  // namespace fancy::detail
