// What is known of a statement from its type, as plain data.
#pragma once

#include <fancy/base/spliced_store.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// Which of a statement's kernels are compiled, from most to fewest.
enum class kernel_set : std::uint8_t {
  straightened,  // all, since a computed index may become any layout
  tuned,
  one_axis,  // the same, less those that need two axes
  crooked,   // the commonest, for the rare statement that cannot be straightened or factored
  fallback,  // one that runs anything: for single elements, and for the paths that only overlap reaches
};

template <int Rank>
inline constexpr kernel_set kernels_for_rank = Rank == 0   ? kernel_set::fallback
                                               : Rank == 1 ? kernel_set::one_axis
                                                           : kernel_set::tuned;

struct statement_facts {
  kernel_set kernels;
  tree_facts all, target, value;
  int element_bytes;  // of the target
  int value_bytes;
  bool has_one_target;
  bool overwrites;
  bool accumulates;
  bool merges_updates = false;  // they are real numbers, and may meet each other before they meet the target
  bool vector_atomics = false;

  constexpr bool is_tuned() const { return kernels != kernel_set::fallback; }

  constexpr bool has_kernels_of(kernel_set set) const { return kernels <= set; }

  /// Whether `flat`, and not `rows`, has the kernel for what 32 bits cannot hold. A wide distance for each
  /// lane is slow, and so is a wide count in the kernel that nearly always runs.
  constexpr bool flat_reaches_far() const {
    return is_tuned() ? all.slots == 0 && all.has_wide_counts : all.slots > 0;
  }

  /// The lanes of a pack that shares its indices. A narrow target fills a vector, so that a wide scale or
  /// label does not halve every store; but wide values take registers, and may take only so many.
  constexpr int row_width() const {
    const int for_target =
        min_of(lanes_in(vector_bytes, target.widest), lanes_in(4 * vector_bytes, all.widest));
    return largest(lanes_in(vector_bytes, all.widest), accumulates ? 1 : min_of(for_target, 8));
  }

  /// The lanes of a pack that holds an index for each. More than two vectors of indices cost too many
  /// registers, unless the pack would otherwise fall below 8 bytes and keep too few in flight.
  constexpr int lane_width() const {
    const int vector_lanes = lanes_in(vector_bytes, all.widest);
    return min_of(vector_lanes, largest(lanes_in(2 * vector_bytes, all.widest_index), vector_lanes / 2));
  }

  /// Whether it has a kernel for sliding indices.
  constexpr bool may_slide() const {
    return value.slides && has_kernels_of(kernel_set::tuned) && !accumulates && row_width() > 1;
  }

  /// Whether the target's elements fill vectors.
  constexpr bool packs_elements() const {
    return is_tuned() && row_width() > 1 && has_one_target && is_power_of_two(element_bytes);
  }

  /// Whether it is also `y = ...`, with no index in `y`.
  constexpr bool fills_plain_target() const { return packs_elements() && overwrites && target.slots == 0; }

  /// Whether `rows` has the code of base/spliced_store.hpp. Other statements have `spans` for such a target.
  constexpr bool may_splice_packs() const {
    return fills_plain_target() && has_kernels_of(kernel_set::tuned) && all.slots > 0 &&
           element_bytes <= widest_spliced_gather && row_width() * element_bytes == vector_bytes;
  }
};

template <class Statement, kernel_set Kernels>
inline constexpr statement_facts facts_of = [] {
  using writer = typename Statement::writer_type;
  using target = typename Statement::target_type;
  using value = typename Statement::value_node;
  using element = typename target::value_type;
  statement_facts facts{.kernels = Kernels,
                        .all = Statement::facts,
                        .target = target::facts,
                        .value = value::facts,
                        .element_bytes = sizeof(element),
                        .value_bytes = sizeof(typename value::value_type),
                        .has_one_target = !has_several_targets<target>,
                        .overwrites = std::is_same_v<writer, overwrite>,
                        .accumulates = writer::accumulates};
  if constexpr (writer::accumulates && !has_several_targets<target>) {
    using operation = typename writer::operation;
    constexpr bool merges = can_merge_updates<operation, element, typename value::value_type>;
    facts.merges_updates = merges && !complex_number<element>;
    facts.vector_atomics =
        merges &&
        has_vector_atomic<element, operation, detail::lanes_in(vector_bytes, Statement::facts.widest)>;
  }
  return facts;
}();

}  // namespace fancy::detail
