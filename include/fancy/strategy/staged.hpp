// The `staged` strategy: the row that a gather runs along is copied to shared memory, and gathered from
// there.
#pragma once

#include <fancy/kernel/block_walk.hpp>
#include <fancy/kernel/parking.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <fancy/plan/shared_memory.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

template <class Statement, bool OnDevice, int Width, int Leaf>
struct staged_kernel {
  using word = unsigned_of_size<Statement::value_node::facts.gathered_bytes>;
  static constexpr int phases = 2;
  static constexpr bool takes_large_blocks = true;
  static constexpr int per_vector = vector_bytes / sizeof(word);

  Statement statement;
  block_walk<leaves_of<Statement>> items;
  const word* source;
  uint32_t places, stride, threads;

  /// The row lies as far from an aligned place there as it does in global memory.
  std::size_t shared_bytes() const { return (places + per_vector - 1) * sizeof(word); }

  template <int Phase>
  FANCY_HD void run(thread_id id, unsigned char* shared) const {
    const word* from = source + items.origin(id);
    const auto lead = static_cast<uint32_t>(reinterpret_cast<uint64_t>(from) % vector_bytes / sizeof(word));
    word* row = reinterpret_cast<word*>(shared) + lead;
    if constexpr (Phase == 0) {
      const uint32_t head = detail::min_of((0 - lead) % per_vector, places);
      const uint32_t body = stride == 1 ? (places - head) / per_vector * per_vector : 0;
      for (uint32_t k = head + id.thread * per_vector; k < head + body; k += threads * per_vector)
        detail::start_parking<vector_bytes>(
            detail::parked_place_of(reinterpret_cast<unsigned char*>(row + k)), from + k);
      FANCY_NO_UNROLL
      for (uint32_t single = id.thread; single < places - body; single += threads) {
        const uint32_t k = single < head ? single : single + body;
        ::memcpy(row + k, from + k * stride, sizeof(word));
      }
      detail::finish_parking();
    } else {
      items.template for_each_pack<narrow_mode<OnDevice, false, Leaf>, Width, true>(
          id,
          [&](auto cursor, bool /*has_next*/) {
            cursor.staged = row;
            statement.run(cursor);
          },
          threads);
    }
  }
};

#if !defined(__CUDACC_RTC__)

struct staged_strategy {
  static constexpr std::string_view name = "staged";

  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.has_kernels_of(kernel_set::one_axis) && facts.fills_plain_target() &&
           facts.value.gathered_leaf >= 0 && is_power_of_two(facts.value.gathered_bytes) &&
           facts.lane_width() > 1;
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    const int leaf = gathered_leaf(asked.facts);
    const int width = asked.facts.lane_width();
    if (tree.leaves[leaf].map.step[inner_axis] != 0 || !may_move_to_shared(asked) ||
        !tree.leaves[leaf].is_aligned_to_size())
      return false;
    for (const slot_info& slot : tree.slots)
      if (slot.extent == 0) return false;
    const bool has_vectors = packs_pay(tree, asked, width) && aligning_lead(tree, width) == 0;
    const bool is_spaced = !has_vectors && tree.leaves[0].map.step[inner_axis] == 1 &&
                           tree.extents[inner_axis] >= int64_t{warp_threads} * width;
    return (asked.must || has_vectors || is_spaced) && plan_blocks(tree, asked, leaf, is_spaced, chosen);
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    constexpr int leaf = gathered_leaf(Facts);
    using body = staged_kernel<Statement, Machine::on_device, Facts.lane_width(), leaf>;
    const block_plan& blocks = chosen.blocks;
    const auto* source = reinterpret_cast<const typename body::word*>(tree.leaves[leaf].address);
    const body kernel{statement,
                      detail::block_walk_of<leaves_of<Statement>>(tree, chosen, faults),
                      source + tree.leaves[leaf].lowest,
                      static_cast<uint32_t>(blocks.places),
                      static_cast<uint32_t>(blocks.stride),
                      static_cast<uint32_t>(blocks.threads)};
    grid_size grid(kernel.items.blocks());
    grid.threads = kernel.threads;
    machine.run(grid, kernel, kernel.shared_bytes());
  }

 private:
  static constexpr int gathered_leaf(const statement_facts& facts) {
    return facts.target.leaves + facts.value.gathered_leaf;
  }

  /// Where few rows fit on a multiprocessor, their blocks have more threads, if those all find a pack.
  static int threads_for(int64_t row_bytes, int64_t packs) {
    int threads = row_bytes > 32 << 10   ? most_block_threads
                  : row_bytes > 12 << 10 ? most_block_threads / 2
                                         : block_threads;
    while (threads > block_threads && threads > packs) threads /= 2;
    return threads;
  }

  FANCY_COLD static bool plan_blocks(census& tree, const planning& asked, int leaf, bool is_spaced,
                                     plan& chosen) {
    const int width = asked.facts.lane_width();
    const indexed_stretch stretch(tree, leaf);
    const int64_t row_bytes = stretch.places * tree.leaves[leaf].element_bytes + vector_bytes;
    if (row_bytes > asked.device.shared_bytes) return false;
    int64_t group_rows = 1;
    for (int d = inner_axis - 1; d >= 0 && tree.leaves[leaf].map.step[d] == 0; --d)
      group_rows *= tree.extents[d];
    const int64_t group_elements = group_rows * tree.extents[inner_axis];
    const int threads = threads_for(row_bytes, group_elements / width);
    const int64_t chunk_items = max_of<int64_t>(4 * threads, 4 * stretch.places / width);
    const int64_t block_elements = min_of(group_elements, chunk_items * width);
    const int fewest_blocks =
        (2 * row_bytes > asked.device.shared_bytes ? 1 : 2) * asked.device.multiprocessors;
    // L1 serves a small row well enough that single stores would cost more, and most those of bytes.
    const bool repays_singles = row_bytes >= (asked.facts.element_bytes > 1 ? 4 : 16) << 10;
    const bool pays = tree.is_indexed_along(leaf, inner_axis) && tree.reads_indices_along(inner_axis) &&
                      stretch.stride == 1 && 2 * stretch.combinations >= stretch.places &&
                      2 * group_elements >= stretch.places && group_elements >= int64_t{threads} * width &&
                      element_count(tree.extents) / block_elements >= fewest_blocks &&
                      (!is_spaced || repays_singles);
    if (!asked.must && !pays) return false;
    if (is_spaced) {
      plan_spaced_packs(tree, width, width, chosen);
    } else {
      chosen.width = width;
      cut_into_packs(tree, chosen, 0);
    }
    chosen.blocks.threads = threads;
    chosen.blocks.group_items = group_rows * chosen.strip_items;
    chosen.blocks.chunk_items = chunk_items;
    move_to_shared(tree, leaf, stretch, 1, asked, chosen);
    if (!is_spaced) mark_vectors(tree, chosen, true);
    return true;
  }
};

#endif

}  // namespace fancy::detail
