// A bitonic network over the lines of a tile. It sorts them, or keeps the first few of each, at a cost that
// does not depend on the data.
//
// An element's number has three digits of four bits. In a pass, a thread takes the sixteen items that differ
// in one digit. Runs that should descend are stored flipped, so that every comparison ascends.
#pragma once

#include <fancy/kernel/line_tile.hpp>
#include <fancy/kernel/sort_network.hpp>

namespace fancy::detail {

inline constexpr int sort_tile_bits = 3 * network_bits;

/// What an item is to the banks of shared memory.
template <class Item>
using banked_as = std::conditional_t<sizeof(Item) == 8, uint64_t, uint32_t>;

template <class Item>
using item_tile = pack<Item, detail::tile_slot<banked_as<Item>>((1 << sort_tile_bits) - 1) + 1>;

struct network_pass {
  unsigned digit, threads;
  int sorted_bits, merged_bits;
  /// If not 0, it first keeps the better half of each two runs of this length, and the tile shrinks.
  unsigned halved_run;
  unsigned flip_before, flip_after;  // an odd count of these bits in a thread's elements flips them
};

struct tile_network {
  int position_bits, kept_bits;  // of a line, before and after
  int count;
  network_pass passes[28];

  template <bool Halves, class Item, int Slots>
  FANCY_HD void run(const thread_block& block, pack<Item, Slots>& tile) const {
    FANCY_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      const network_pass& pass = passes[k];
      const bool halves = Halves && pass.halved_run != 0;
      per_thread<pack<Item, network_lanes>> own;
      if (halves) {
        block.each([&](unsigned thread) {
          if (thread < pass.threads) own[thread] = better_half(tile, thread * network_lanes, pass.halved_run);
        });
      }
      block.each([&](unsigned thread) {
        if (thread >= pass.threads) return;
        auto& items = own[thread];
        if (!halves)
          for_each_slot<Halves>(tile, pass.digit, thread, [&](int lane, Item& slot) { items[lane] = slot; });
        flip(items, thread, pass.flip_before);
        detail::sort_lanes(items, pass.sorted_bits);
        detail::merge_bitonic_lanes(items, pass.merged_bits);
        flip(items, thread, pass.flip_after);
        for_each_slot<Halves>(tile, pass.digit, thread, [&](int lane, Item& slot) { slot = items[lane]; });
      });
    }
  }

 private:
  template <int Digit, class Item, int Slots, class Use>
  static FANCY_HD void for_each_lane(pack<Item, Slots>& tile, unsigned first, const Use& use) {
    Item* slots = &tile[detail::tile_slot<banked_as<Item>>(first)];
    FANCY_UNROLL
    for (int lane = 0; lane < network_lanes; ++lane)
      use(lane, slots[detail::tile_slot<banked_as<Item>>(lane << network_bits * Digit)]);
#if defined(__CUDA_ARCH__)
    // Or nvcc merges the digits' accesses, and keeps their addresses in registers.
    asm volatile("// digit %0" : : "n"(Digit) : "memory");
#endif
  }

  template <bool Halves, class Item, int Slots, class Use>
  static FANCY_HD void for_each_slot(pack<Item, Slots>& tile, unsigned digit, unsigned thread,
                                     const Use& use) {
    if (digit == 0) {
      for_each_lane<0>(tile, thread * network_lanes, use);
    } else if (digit == 1) {
      unsigned top = thread >> network_bits;
      // Then the two halves of a warp use different banks.
      if (!Halves && sizeof(Item) != 8) top = (top & 12) | (top & 1) << 1 | (top & 2) >> 1;
      for_each_lane<1>(tile, top << 2 * network_bits | (thread & (network_lanes - 1)), use);
    } else {
      for_each_lane<2>(tile, thread, use);
    }
  }

  /// One run ascends and the other descends, so the result is bitonic.
  template <class Item, int Slots>
  static FANCY_HD auto better_half(const pack<Item, Slots>& tile, unsigned first, unsigned run) {
    first += first & (0 - run);
    const Item* rising = &tile[detail::tile_slot<banked_as<Item>>(first)];
    const Item* falling = &tile[detail::tile_slot<banked_as<Item>>(first + run)];
    return detail::generate<network_lanes>(
        [&](int lane) { return detail::lesser(rising[lane], detail::flipped(falling[lane], ~0U)); });
  }

  /// `bits` has at most two.
  template <class Item>
  static FANCY_HD void flip(pack<Item, network_lanes>& items, unsigned thread, unsigned bits) {
    if (bits == 0) return;
    const unsigned set = thread * network_lanes & bits;
    const uint32_t mask = set != 0 && (set & (set - 1)) == 0 ? ~0U : 0;
    FANCY_UNROLL
    for (int lane = 0; lane < network_lanes; ++lane) items[lane] = detail::flipped(items[lane], mask);
  }
};

}  // namespace fancy::detail
