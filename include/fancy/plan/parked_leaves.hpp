// Which leaves of a row group, or which formula of them, wait in shared memory: between its passes, or until
// a pass comes to them.
#pragma once

#include <fancy/plan/row_tables.hpp>
#include <fancy/plan/shared_formula.hpp>

namespace fancy::detail {

class parked_leaves {
 public:
  parked_leaves(const row_group& group, const row_lanes& lanes, const formula_facts& facts)
      : group_(group), lanes_(lanes), formula_(group, lanes, facts) {}

  /// Finds what several passes read, and returns the bytes of one pack of each.
  FANCY_OUT_OF_LINE int find_shared_leaves() {
    formula_.find();
    const int most = most_parked_leaves - (formula_.exists() ? 1 : 0);
    for (const grouped_pass& first : group_.passes) {
      for (int leaf = 0; leaf < first.tree->leaves.size && count_ < most; ++leaf) {
        const leaf_of_pass candidate{&first, leaf};
        bool is_new = may_park(candidate) && !formula_.covers(candidate);
        for (int k = 0; k < count_; ++k) is_new = is_new && !is_same(leaves_[k], candidate);
        if (is_new && is_read_later(candidate)) leaves_[count_++] = candidate;
      }
    }
    return trip_bytes() / block_threads;
  }

  bool has_only_a_formula() const { return formula_.exists() && count_ == 0; }

  int trip_bytes() const {
    int bytes = formula_.trip_bytes();
    for (int k = 0; k < count_; ++k) bytes += leaves_[k].bytes() * lanes_.width * block_threads;
    return bytes;
  }

  int64_t bytes(const team_plan& teams) const {
    int64_t trips = formula_.exists() ? row_shares(lanes_, group_.passes[0], teams).trips() : 0;
    for (int k = 0; k < count_; ++k)
      trips = max_of(trips, row_shares(lanes_, *leaves_[k].pass, teams).trips());
    return trips * trip_bytes();
  }

  /// Gives each parked leaf its room. Returns how many evaluations of the formula that saves.
  FANCY_OUT_OF_LINE int park() const {
    int offset = formula_.trip_bytes();
    for (int k = 0; k < count_; ++k) {
      for (const grouped_pass& each : group_.passes)
        for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf)
          if (may_park({&each, leaf}) && is_same(leaves_[k], {&each, leaf}))
            each.uses[leaf] = {.parked_at = offset};
      leaves_[k].pass->uses[leaves_[k].leaf].fetches = true;
      offset += leaves_[k].bytes() * lanes_.width * block_threads;
    }
    const int recalls = formula_.mark();
    for (grouped_pass& each : group_.passes)
      each.needs_indices =
          !finds_gathers_parked(each) || (lanes_.spaces_columns && each.columns() % lanes_.width != 0);
    return recalls;
  }

  /// Has each pass that walks in a launch park what it reads once, in chunks. Returns the bytes of a trip.
  FANCY_OUT_OF_LINE int park_chunks(const row_round& round) const {
    int bytes = 0;
    for (int k = 0; k < group_.passes.size; ++k) {
      const grouped_pass& each = group_.passes[k];
      if (!round.walks(k)) continue;
      const row_shares shares(lanes_, each, round.teams);
      if (shares.items >= int64_t{chunk_trips} * shares.walkers && !waits_anyway(each))
        bytes = max_of(bytes, park_single_reads(each));
    }
    return bytes;
  }

 private:
  /// Whether each trip loads something from memory that cannot be parked, and that no other rows have loaded.
  bool waits_anyway(const grouped_pass& pass) const {
    for (int leaf = 0; leaf < pass.tree->leaves.size; ++leaf) {
      const leaf_info& info = pass.along.leaves[leaf];
      if (info.use == role::value && info.touches_memory() && info.map.step[inner_axis] != 0 &&
          pass.across.leaves[leaf].map.step != strides<max_rank>{} && !may_park({&pass, leaf}))
        return true;
    }
    return false;
  }

  int park_single_reads(const grouped_pass& pass) const {
    int offset = 0, count = 0;
    for (int leaf = 0; leaf < pass.tree->leaves.size && count < most_parked_leaves; ++leaf) {
      const leaf_of_pass first{&pass, leaf};
      if (pass.uses[leaf].parked_at >= 0 || !may_park(first) || !first.is_read_once()) continue;
      for (int other = leaf; other < pass.tree->leaves.size; ++other)
        if (may_park({&pass, other}) && is_same(first, {&pass, other}))
          pass.uses[other] = {.parked_at = offset};
      pass.uses[leaf].fetches = true;
      offset += first.bytes() * lanes_.width * block_threads;
      ++count;
    }
    return offset;
  }

  bool may_park(leaf_of_pass of) const {
    const leaf_info& info = of.pass->along.leaves[of.leaf];
    return of.pass->tree->leaves[of.leaf].is_source && info.use == role::value && !of.pass->has_borders() &&
           of.pass->derived_from == nullptr && (info.is_vector || may_park_words(of)) &&
           can_park(of.bytes() * lanes_.width) && of.differs_by_row() && index_of(of) != 1 &&
           (lanes_.is_across ? may_park_across(of)
                             : of.pass->along_rank == 1 || !of.pass->tree->is_indexed(of.leaf));
  }

  bool may_park_words(leaf_of_pass of) const {
    return !lanes_.is_across && (!lanes_.has_plain_rows || lanes_.is_loose) && of.column_step() == 1 &&
           parks_by_words(of.bytes(), lanes_.width) && of.across().is_aligned_to_size();
  }

  /// Whether an earlier pass is known to have parked all that this one gathers.
  bool finds_gathers_parked(const grouped_pass& pass) const {
    for (const slot_info& slot : pass.tree->slots) {
      const leaf_of_pass gathered{&pass, slot.body.first};
      if (&pass != group_.passes.items && slot.body.count > 0 && formula_.covers(gathered)) continue;
      const auto has_parked = [&](leaf_of_pass earlier) {
        return earlier.pass < &pass && is_same(earlier, gathered) && are_moved_alike(earlier, gathered);
      };
      if (slot.body.count != 1 || pass.uses[gathered.leaf].parked_at < 0 ||
          std::none_of(leaves_, leaves_ + count_, has_parked))
        return false;
    }
    return true;
  }

  /// Parking passes L1 by, so neighbouring threads must fill sectors. It reads a trip's step as signed.
  bool may_park_across(leaf_of_pass of) const {
    return of.pass->tree->slots.size == 0 && of.column_step() != 0 &&
           magnitude(of.column_step()) * (of.pass->columns() - 1) <= INT32_MAX &&
           group_.rows_axes.extents[inner_axis] * of.bytes() >= 2 * vector_bytes;
  }

  /// The memory that a leaf's first index reads; 0 if it has none, and 1 if that has no leaves. Whether two
  /// gathers by computed indices are really one is left to the kernel.
  static std::uintptr_t index_of(leaf_of_pass of) {
    for (const slot_info& slot : of.pass->tree->slots)
      if (slot.body.contains(of.leaf))
        return slot.index.count > 0 ? of.pass->along.leaves[slot.index.first].address + 2 : 1;
    return 0;
  }

  bool is_same(leaf_of_pass a, leaf_of_pass b) const {
    return row_group::walk_alike(*a.pass, a.leaf, *b.pass, b.leaf) && index_of(a) == index_of(b) &&
           lanes_.are_cut_alike(*a.pass, *b.pass);
  }

  bool is_read_later(leaf_of_pass first) const {
    for (const grouped_pass* later = first.pass + 1; later != group_.passes.end(); ++later)
      for (int leaf = 0; leaf < later->tree->leaves.size; ++leaf)
        if (may_park({later, leaf}) && is_same(first, {later, leaf})) return true;
    return false;
  }

  const row_group& group_;
  const row_lanes& lanes_;
  shared_formula formula_;
  leaf_of_pass leaves_[most_parked_leaves];
  int count_ = 0;
};

}  // namespace fancy::detail
