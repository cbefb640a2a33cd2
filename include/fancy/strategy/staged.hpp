// The `staged` strategy: the row that a gather runs along is copied to shared memory, and gathered from
// there.
#pragma once

#include <fancy/kernel/block_walk.hpp>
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
  static constexpr bool wants_many_threads = plain_gather<typename Statement::value_node>;
  static constexpr int per_vector = vector_bytes / sizeof(word);

  Statement statement;
  block_walk<leaves_of<Statement>> items;
  const word* source;
  uint32_t places, stride, vectors;

  template <int Phase>
  FANCY_HD void run(thread_id id, unsigned char* shared) const {
    if constexpr (Phase == 0) {
      const word* from = source + items.origin(id);
      auto* row = reinterpret_cast<word*>(shared);
      for (uint32_t k = id.thread; k < vectors; k += block_threads)
        copy_vector_to_shared(row + k * per_vector, from + k * per_vector);
      FANCY_NO_UNROLL
      for (uint32_t k = vectors * per_vector + id.thread; k < places; k += block_threads)
        ::memcpy(row + k, from + k * stride, sizeof(word));
      wait_for_copies_to_shared();
    } else {
      items.template for_each_pack<narrow_mode<OnDevice, false, Leaf>, Width>(
          id, [&](auto cursor, bool /*has_next*/) {
            cursor.staged = shared;
            statement.run(cursor);
          });
    }
  }

  /// Asynchronous where the hardware can, so that a thread has all its copies in flight at once.
  static FANCY_HD void copy_vector_to_shared(word* to, const word* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     static_cast<unsigned>(::__cvta_generic_to_shared(to))),
                 "l"(::__cvta_generic_to_global(from))
                 : "memory");
#else
    detail::store_vector(to, detail::pack_of<word, per_vector>(detail::load_words<per_vector>(from)));
#endif
  }

  static FANCY_HD void wait_for_copies_to_shared() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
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
    return (asked.must || (packs_pay(tree, asked, width) && aligning_lead(tree, width) == 0)) &&
           plan_blocks(tree, asked, leaf, width, chosen);
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    constexpr int leaf = gathered_leaf(Facts);
    using body = staged_kernel<Statement, Machine::on_device, Facts.lane_width(), leaf>;
    const auto items = detail::block_walk_of<leaves_of<Statement>>(tree, chosen, faults);
    const auto places = static_cast<uint32_t>(chosen.blocks.places);
    const auto* source = reinterpret_cast<const typename body::word*>(tree.leaves[leaf].address);
    machine.run(grid_size(items.blocks()),
                body{statement, items, source + tree.leaves[leaf].lowest, places,
                     static_cast<uint32_t>(chosen.blocks.stride),
                     chosen.blocks.outside.is_vector ? places / body::per_vector : 0},
                places * sizeof(*source));
  }

 private:
  static constexpr int gathered_leaf(const statement_facts& facts) {
    return facts.target.leaves + facts.value.gathered_leaf;
  }

  FANCY_COLD static bool plan_blocks(census& tree, const planning& asked, int leaf, int width, plan& chosen) {
    const indexed_stretch stretch(tree, leaf);
    // Seven such blocks fit on a multiprocessor of an H100.
    if (stretch.places * tree.leaves[leaf].element_bytes > 32 << 10) return false;
    int64_t group_rows = 1;
    for (int d = inner_axis - 1; d >= 0 && tree.leaves[leaf].map.step[d] == 0; --d)
      group_rows *= tree.extents[d];
    const int64_t group_elements = group_rows * tree.extents[inner_axis];
    const int64_t chunk_items = max_of<int64_t>(4 * block_threads, 4 * stretch.places / width);
    const int64_t block_elements = min_of(group_elements, chunk_items * width);
    const bool pays = tree.is_indexed_along(leaf, inner_axis) && tree.reads_indices_along(inner_axis) &&
                      stretch.stride == 1 && 2 * stretch.combinations >= stretch.places &&
                      2 * group_elements >= stretch.places &&
                      group_elements >= int64_t{block_threads} * width &&
                      element_count(tree.extents) / block_elements >= 2 * asked.device.multiprocessors;
    if (!asked.must && !pays) return false;
    chosen.width = width;
    cut_into_packs(tree, chosen, 0);
    chosen.blocks.group_items = group_rows * chosen.strip_items;
    chosen.blocks.chunk_items = chunk_items;
    const int64_t bytes = tree.leaves[leaf].element_bytes;
    move_to_shared(tree, leaf, stretch, 1, asked, chosen);
    mark_vectors(tree, chosen, true);
    leaf_info& outside = chosen.blocks.outside;
    auto address_bits = outside.address + outside.map.base * bytes;
    for (const int64_t step : outside.map.step) address_bits |= step * bytes;
    outside.is_vector = stretch.stride == 1 && address_bits % vector_bytes == 0;
    return true;
  }
};

#endif

}  // namespace fancy::detail
