// The kernel that sorts the lines of a tile, or finds the first few of each.
#pragma once

#include <fancy/kernel/sorted_lines.hpp>
#include <fancy/kernel/tile_network.hpp>

namespace fancy::detail {

enum class sort_result : std::uint8_t { values, positions, first_few };

/// The first few may come from long lines, whose positions take 32 bits.
template <class T, sort_result Result>
using item_for = std::conditional_t<
    sizeof(T) == 8, wide_item,
    std::conditional_t<sizeof(T) == 4 || Result == sort_result::first_few, uint64_t, uint32_t>>;

template <class Operand, sort_result Result>
struct tile_sort_kernel {
  using T = typename Operand::value_type;
  using item = item_for<T, Result>;
  using key = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  static constexpr bool selects = Result == sort_result::first_few;
  /// Keys alone are faster than items, and give the same values unless a tile has -0 or NaN.
  static constexpr bool tries_keys = Result == sort_result::values;
  static constexpr int resident_blocks = sizeof(item) <= 8 ? 4 : 3;

  union shared_memory {
    item_tile<item> items;
    item_tile<key> keys;
  };

  sorted_lines<Operand> lines;
  tile_network network;
  // The rounds of a tournament: dense lines of items in place of the operand, and in place of the results.
  const item* given;
  item* winners;

  FANCY_HD void operator()(thread_id id, unsigned char* memory) const {
    const thread_block block{id.thread};
    if (block.is_stood_in_for()) return;
    auto& shared = *reinterpret_cast<shared_memory*>(memory);
    const int64_t first_line = int64_t{id.block} << line_bits();
    const auto own_lines =
        static_cast<unsigned>(detail::min_of<int64_t>(lines.walk.lines - first_line, 1 << line_bits()));
    if constexpr (tries_keys) {
      if (sorted_as_keys(block, shared, first_line)) return;
    }
    if constexpr (!tries_keys || real_number<T>) sort_as_items(block, shared.items, first_line, own_lines);
  }

 private:
  FANCY_HD int line_bits() const { return sort_tile_bits - network.position_bits; }

  FANCY_HD bool sorted_as_keys(const thread_block& block, shared_memory& shared, int64_t first_line) const {
    const bool needs_items = block.any([&](unsigned thread) {
      bool loses_bits = false;
      fill(shared.keys, thread, first_line, [&](const T& value, unsigned /*position*/) {
        loses_bits = loses_bits || lines.order.is_lost(value);
        return lines.order.key_of(value);
      });
      return loses_bits;
    });
    if (real_number<T> && needs_items) return false;
    network.run<false>(block, shared.keys);
    write_all(block, shared.keys, first_line, lines.values, [&](key sorted) {
      return lines.order.value_of(static_cast<typename ordering<T>::key>(sorted));
    });
    return true;
  }

  FANCY_HD void sort_as_items(const thread_block& block, item_tile<item>& tile, int64_t first_line,
                              unsigned own_lines) const {
    const auto slot = [&](unsigned element) -> item& {
      return tile[detail::tile_slot<banked_as<item>>(element)];
    };
    block.each([&](unsigned thread) {
      if (selects && given != nullptr) {
        const item* first = given + (first_line << network.position_bits);
        FANCY_UNROLL
        for (unsigned k = 0; k < 1U << sort_tile_bits; k += block_threads)
          slot(k + thread) =
              k + thread < own_lines << network.position_bits ? first[k + thread] : padding_item<item>();
      } else {
        fill(tile, thread, first_line, [&](const T& value, unsigned position) {
          return detail::item_of<item>(lines.order.key_of(value), position);
        });
      }
    });
    network.run<selects>(block, tile);
    if (selects && winners != nullptr) {
      return block.each_alone([&](unsigned thread) {
        for (unsigned k = thread; k < own_lines << network.kept_bits; k += block_threads)
          winners[(first_line << network.kept_bits) + k] = slot(k);
      });
    }
    if constexpr (Result == sort_result::positions) {
      write_all(block, tile, first_line, lines.positions,
                [](const item& sorted) { return detail::position_in(sorted); });
    } else {
      put_each(block, tile, first_line, own_lines);
    }
  }

  FANCY_HD tile_place place_at(int64_t first_line) const {
    return {first_line, 0, static_cast<int>(lines.walk.length)};
  }

  template <class Item, int Slots, class Make>
  FANCY_HD void fill(pack<Item, Slots>& tile, unsigned thread, int64_t first_line, const Make& make) const {
    const tile_layout& layout = lines.walk.tile;
    const unsigned apart = layout.lanes_cross_lines ? 0 : 1U << layout.lane_bits;
    detail::fill_tile<banked_as<Item>, network_lanes>(
        lines.tree, lines.walk, thread, place_at(first_line), tile,
        [&](const T& value, int lane) -> Item {
          return make(value, layout.position_of(thread) + lane * apart);
        },
        padding_item<Item>());
  }

  template <class Item, int Slots, class Element, class Make>
  FANCY_HD void write_all(const thread_block& block, const pack<Item, Slots>& tile, int64_t first_line,
                          Element* results, const Make& make) const {
    block.each_alone([&](unsigned thread) {
      lines.walk.template for_each_pack<banked_as<Item>, network_lanes, network_lanes>(
          thread, place_at(first_line), [&](const auto& cursor, int /*first*/, const auto& slot_of) {
            detail::places_at<0>(results, cursor)
                .store(detail::generate<network_lanes>(
                    [&](int lane) -> Element { return make(tile[slot_of(lane)]); }));
          });
    });
  }

  FANCY_HD void put_each(const thread_block& block, const item_tile<item>& tile, int64_t first_line,
                         unsigned own_lines) const {
    const bool by_lines = lines.walk.tile.lines_are_minor;
    const int minor_bits = by_lines ? line_bits() : network.kept_bits;
    block.each_alone([&](unsigned thread) {
      for (unsigned k = thread; k < 1U << (line_bits() + network.kept_bits); k += block_threads) {
        const unsigned minor = k & ((1U << minor_bits) - 1);
        const unsigned line = by_lines ? minor : k >> minor_bits;
        const unsigned rank = by_lines ? k >> minor_bits : minor;
        if (line >= own_lines || rank >= static_cast<unsigned>(lines.kept)) continue;
        const item& sorted = tile[detail::tile_slot<banked_as<item>>(line << network.kept_bits | rank)];
        lines.template put<true>(lines.walk.start(first_line + line), rank, detail::position_in(sorted),
                                 detail::key_in(sorted));
      }
    });
  }
};

}  // namespace fancy::detail
