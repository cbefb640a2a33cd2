// The `bins` strategy: a block scatters into shared memory, then writes what it collected.
#pragma once

#include <fancy/kernel/block_walk.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/statement.hpp>

#if !defined(__CUDACC_RTC__)
#include <fancy/plan/shared_memory.hpp>
#include <fancy/plan/walks.hpp>
#endif

namespace fancy::detail {

/// What a statement's values are until they meet the target: elements, or updates, which may be wider.
template <class Statement>
using pending_type =
    typename std::conditional_t<Statement::writer_type::accumulates, typename Statement::value_node,
                                typename Statement::target_type>::value_type;

/// What a bin holds. Sums of narrow elements are widened to a type that has atomics in shared memory.
template <class Statement, class T = pending_type<Statement>>
using bin_type = std::conditional_t<!Statement::writer_type::accumulates || sizeof(T) >= 4, T,
                                    std::conditional_t<half_float<T>, float, int>>;

template <class Statement, bool OnDevice, int Width>
struct bins_kernel {
  using writer = typename Statement::writer_type;
  using element = typename Statement::target_type::value_type;
  using pending = pending_type<Statement>;
  using bin = bin_type<Statement>;
  static constexpr int phases = 3;
  static constexpr bool takes_large_blocks = true;

  Statement statement;
  block_walk<leaves_of<Statement>> items;
  element* target;
  divider<uint32_t> columns;
  uint32_t count, stride, threads;

  std::size_t shared_bytes() const { return flag_bytes() + count * sizeof(bin); }

  template <int Phase>
  FANCY_HD void run(thread_id id, unsigned char* shared) const {
    unsigned char* written = shared;
    auto* bins = reinterpret_cast<bin*>(shared + flag_bytes());
    const uint32_t first_column = items.strip(id) * columns.divisor();
    if constexpr (Phase == 0) {
      for (uint32_t k = id.thread; k < count; k += threads) {
        if constexpr (writer::accumulates) {
          bins[k] = identity_of<typename writer::operation, bin>();
        } else {
          written[k] = 0;
        }
      }
    } else if constexpr (Phase == 1) {
      items.template for_each_pack<narrow_mode<OnDevice, false>, Width>(
          id,
          [&](const auto& cursor, bool has_next) {
            if (has_next && threads > block_threads && !items.path.has_rows) ask_for_next_pack(cursor.first);
            const auto values = statement.load(cursor);
            statement.target.template locate<0>(cursor, [&](const auto& where) {
              const auto collect_lanes = [&](const warp_merger& merger) {
                detail::for_lanes<Width>(all_lanes<Width>, [&](int lane) {
                  collect(merger, detail::has_lane(where.active, lane), bins, written,
                          where.offset[lane] - first_column,
                          detail::convert<bin>(detail::convert<pending>(values[lane])));
                });
              };
              if constexpr (writer::accumulates) {
                // One look stands for all the lanes, which are much alike. The other path has no trace of
                // merging.
                const warp_merger& merger = statement.writer.merger;
                if (merger.is_useful(detail::has_lane(where.active, 0), where.offset[0]))
                  return collect_lanes(merger);
              }
              collect_lanes({});
            });
          },
          threads);
    } else {
      const uint32_t origin = items.origin(id);
      for (uint32_t k = id.thread; k < count; k += threads) {
        uint32_t place = k;
        const uint32_t column = columns.split_off(place) + first_column;
        deliver(origin + place * stride + column * items.column_step(), bins + k, written + k);
      }
    }
  }

  FANCY_HD uint32_t flag_bytes() const { return writer::accumulates ? 0 : (count + 7) / 8 * 8; }

  /// A thread waits for its atomics and then for memory, and large blocks are too few to hide that. Its next
  /// pack is further along one row.
  FANCY_HD void ask_for_next_pack(const uint32_t (&offsets)[leaves_of<Statement>]) const {
    const auto ask = [&]<class Source, int Leaf>([[maybe_unused]] const Source& source,
                                                 leaf_number<Leaf> /*leaf*/) {
      if constexpr (bare_memory<Source>) {
        const uint32_t ahead = threads * Width * items.path.column_step[Leaf];
        if (ahead != 0)
          detail::ask_for(source.data, std::size_t{offsets[Leaf] + ahead} * sizeof(*source.data));
      }
    };
    using target_type = typename Statement::target_type;
    if constexpr (has_slots<target_type>)
      detail::for_each_source_in<leaves_of<decltype(target_type::body)>, entered::none>(
          statement.target.slots, ask);
    detail::for_each_source<Statement::value_leaf, entered::none>(statement.value, ask);
  }

  FANCY_HD void collect([[maybe_unused]] const warp_merger& merger, bool active, bin* bins,
                        [[maybe_unused]] unsigned char* written, uint32_t k, bin value) const {
    if constexpr (writer::accumulates) {
      const auto& op = statement.writer.op;
      if (merger.leads(active, k, value, op))
        detail::atomic_combine<OnDevice>(bins + k, value, op, block_scope_tag{});
    } else if (active) {
      // Of several writers of a bin, the one that sets its flag wins.
      const unsigned flag = 1U << k % 4 * 8;
      if ((atomic_or(reinterpret_cast<unsigned*>(written) + k / 4, flag, block_scope_tag{}) & flag) == 0)
        bins[k] = value;
    }
  }

  FANCY_HD void deliver(uint32_t offset, const bin* collected,
                        [[maybe_unused]] const unsigned char* written) const {
    if constexpr (writer::accumulates) {
      using bits = unsigned_of_size<sizeof(bin)>;
      if (detail::bits_as<bits>(*collected) !=
          detail::bits_as<bits>(identity_of<typename writer::operation, bin>()))
        detail::atomic_combine_within(statement.writer.bounds, target + offset,
                                      detail::convert<pending>(*collected), statement.writer.op);
    } else if (*written != 0) {
      target[offset] = *collected;
    }
  }
};

#if !defined(__CUDACC_RTC__)

struct bins_strategy {
  static constexpr std::string_view name = "bins";

  static constexpr bool has_kernel(const statement_facts& facts) {
    return (facts.overwrites || facts.merges_updates) && facts.packs_elements() && facts.target.slots > 0;
  }

  /// Small blocks are tried first, since the phases of several overlap on a multiprocessor.
  FANCY_COLD static bool accept(census& tree, const planning& asked, plan& chosen) {
    if (!may_move_to_shared(asked)) return false;
    const indexed_stretch stretch(tree, 0);
    const int most = asked.device.shared_bytes;
    return plan_blocks(tree, asked, stretch, {block_threads, plain_shared_bytes}, chosen) ||
           plan_blocks(tree, asked, stretch, {most_block_threads / 2, most / 2 - (1 << 10)}, chosen) ||
           plan_blocks(tree, asked, stretch, {most_block_threads, most}, chosen);
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    const block_plan& blocks = chosen.blocks;
    const bins_kernel<Statement, Machine::on_device, Facts.lane_width()> body{
        statement,
        detail::block_walk_of<leaves_of<Statement>>(tree, chosen, faults),
        detail::data_of(statement.target),
        divider<uint32_t>(blocks.columns),
        static_cast<uint32_t>(blocks.places * blocks.columns),
        static_cast<uint32_t>(blocks.stride),
        static_cast<uint32_t>(blocks.threads)};
    grid_size grid(body.items.blocks());
    grid.threads = body.threads;
    machine.run(grid, body, body.shared_bytes());
  }

 private:
  struct block_size {
    int threads, shared_bytes;
  };

  FANCY_COLD static bool plan_blocks(census& tree, const planning& asked, const indexed_stretch& stretch,
                                     block_size size, plan& chosen) {
    const statement_facts& facts = asked.facts;
    const strides<max_rank>& step = tree.leaves[0].map.step;
    // An overwritten bin has a flag, so that places that no index named are left alone.
    const int bin_bytes = facts.accumulates ? largest(facts.value_bytes, 4) : facts.element_bytes + 1;
    const int64_t room = (size.shared_bytes - 8) / bin_bytes / stretch.places;  // less the flags' padding
    const int width = facts.lane_width();
    const bool has_columns = step[inner_axis] != 0;
    if (room < (has_columns ? width : 1)) return false;
    const int64_t row_packs = ceil_div(tree.extents[inner_axis], width);
    // A power of two keeps the strips on whole sectors.
    int strip_items = 1;
    while (has_columns && strip_items < min_of<int64_t>(row_packs, 16) && 2 * strip_items * width <= room)
      strip_items *= 2;
    const int64_t strips = has_columns ? ceil_div(row_packs, strip_items) : 1;
    if (strips > most_grid_rows) return false;

    int64_t groups = 1;
    for (int d = 0; d < inner_axis; ++d) groups *= step[d] != 0 ? tree.extents[d] : 1;
    const int64_t updates =
        (has_columns ? row_count(tree) : element_count(tree.extents)) / groups;  // of one column
    const int64_t blocks = groups * strips;
    const bool whole_sectors = strips == 1 || strip_items * width * tree.leaves[0].element_bytes >= 32;
    const int64_t block_elements = updates * (has_columns ? strip_items * width : 1);
    // Bins pay when they absorb many updates each, or when they turn scattered writes into whole sectors.
    const bool is_large = size.threads > block_threads;
    const int multiprocessors = asked.device.multiprocessors;
    // Many bins are not hot, so atomics in L2 beat a few multiprocessors, or narrow strips of columns.
    const bool absorbs =
        facts.accumulates && updates >= 16 * stretch.places &&
        (!is_large || (!has_columns && blocks * (updates / (2 * stretch.places)) >= multiprocessors / 4));
    const bool orders = tree.is_indexed_along(0, inner_axis) && 2 * updates >= stretch.places &&
                        blocks >= 2 * multiprocessors;
    // One wave of blocks comes first. Small ones go on to more waves, while each has 20 updates for a bin.
    const int64_t wave = (is_large ? most_block_threads / size.threads : 1) * multiprocessors / blocks;
    const int64_t waves = is_large ? 0 : int64_t{64} * multiprocessors / blocks;
    const int64_t splits = largest(min_of(wave, updates / (2 * stretch.places)),
                                   min_of(waves, updates / (20 * stretch.places)), 1);
    const bool needs_more_threads = !is_large && !has_columns && facts.accumulates &&
                                    blocks * splits < 4 * multiprocessors &&
                                    updates / splits > int64_t{64} * size.threads * width;
    const bool fills_blocks = whole_sectors && block_elements >= int64_t{size.threads} * width;
    if (!asked.must && (!fills_blocks || needs_more_threads || !(absorbs || orders))) return false;

    // The axes that tell groups apart go outside those that a group's updates run along.
    int first = max_rank - chosen.rank;
    for (int d = first; d < inner_axis; ++d) {
      if (step[d] == 0) continue;
      for (int at = d; at > first; --at) swap_axes(tree, at, at - 1);
      ++first;
    }
    chosen.width = width;
    cut_into_packs(tree, chosen, has_columns ? strip_items : 0);
    chosen.blocks.group_items = chosen.items / groups;
    chosen.blocks.threads = size.threads;
    chosen.blocks.chunk_items =
        ceil_div(ceil_div(chosen.blocks.group_items, splits), size.threads) * size.threads;
    move_to_shared(tree, 0, stretch, has_columns ? static_cast<int>(chosen.strip_items) * width : 1, asked,
                   chosen);
    tree.leaves[0].map.step[inner_axis] = has_columns ? 1 : 0;
    chosen.merge_period = has_columns ? static_cast<int>(chosen.strip_items) : 1;
    mark_vectors(tree, chosen, true);
    return true;
  }
};

#endif

}  // namespace fancy::detail
