// Sorting sixteen items in registers, and what an item is. No two items of a line are equal, because each
// holds its position, so any network is stable.
#pragma once

#include <fancy/base/pack.hpp>

namespace fancy::detail {

inline constexpr int network_bits = 4;
inline constexpr int network_lanes = 1 << network_bits;

/// The item of a 64-bit key. Any other is an unsigned number, with the key in its upper half.
struct wide_item {
  uint32_t position, low, high;

  FANCY_HD uint64_t key() const { return uint64_t{high} << 32 | low; }
  FANCY_HD bool operator<(const wide_item& other) const {
    return key() < other.key() || (key() == other.key() && position < other.position);
  }
};

template <class Item>
FANCY_HD Item item_of(uint64_t key, uint32_t position) {
  if constexpr (std::is_same_v<Item, wide_item>) {
    return {position, static_cast<uint32_t>(key), static_cast<uint32_t>(key >> 32)};
  } else {
    return static_cast<Item>(key) << 4 * sizeof(Item) | position;
  }
}

template <class Item>
FANCY_HD uint64_t key_in(Item item) {
  return item >> 4 * sizeof(Item);
}
FANCY_HD uint64_t key_in(const wide_item& item) { return item.key(); }

template <class Item>
FANCY_HD uint32_t position_in(Item item) {
  return static_cast<unsigned_of_size<sizeof(Item) / 2>>(item);
}
FANCY_HD uint32_t position_in(const wide_item& item) { return item.position; }

/// With a mask of all ones, this reverses the order of items.
template <class Item>
FANCY_HD Item flipped(Item item, uint32_t mask) {
  return item ^ static_cast<Item>(uint64_t{mask} << 32 | mask);
}
FANCY_HD wide_item flipped(const wide_item& item, uint32_t mask) {
  return {item.position ^ mask, item.low ^ mask, item.high ^ mask};
}

/// It sorts after every element.
template <class Item>
FANCY_HD Item padding_item() {
  return detail::flipped(Item{}, ~0U);
}

template <class Item>
FANCY_HD Item lesser(Item a, Item b) {
  return b < a ? b : a;
}

template <class Item>
FANCY_HD void put_in_order(Item& first, Item& second) {
  const Item a = first;
  const Item b = second;
  const bool swaps = b < a;
  first = swaps ? b : a;
  second = swaps ? a : b;
}

/// By halves: of whole numbers, nvcc makes a minimum and a maximum, and compares twice.
FANCY_HD void put_in_order(uint64_t& first, uint64_t& second) {
  const uint64_t a = first;
  const uint64_t b = second;
#if defined(__CUDA_ARCH__)
  asm("{ .reg .pred p; .reg .b32 a<2>, b<2>, c<2>, d<2>; setp.lt.u64 p, %3, %2;"
      "mov.b64 {a0, a1}, %2; mov.b64 {b0, b1}, %3;"
      "selp.b32 c0, b0, a0, p; selp.b32 c1, b1, a1, p; selp.b32 d0, a0, b0, p; selp.b32 d1, a1, b1, p;"
      "mov.b64 %0, {c0, c1}; mov.b64 %1, {d0, d1}; }"
      : "=l"(first), "=l"(second)
      : "l"(a), "l"(b));
#else
  first = b < a ? b : a;
  second = b < a ? a : b;
#endif
}

/// Compares lanes `Apart` apart, as the stage of Batcher's odd-even merge of two runs of `Run` lanes does.
template <int Run, int Apart, int Lane = 0, class Item>
FANCY_HD void compare_lanes(pack<Item, network_lanes>& items) {
  if constexpr (Lane + Apart < network_lanes) {
    if constexpr (Lane / (2 * Run) == (Lane + Apart) / (2 * Run) && ((Lane & Apart) == 0) == (Apart == Run))
      detail::put_in_order(items[Lane], items[Lane + Apart]);
    detail::compare_lanes<Run, Apart, Lane + 1>(items);
  }
}

template <int Run, int Apart = Run, class Item>
FANCY_HD void merge_runs(pack<Item, network_lanes>& items) {
  detail::compare_lanes<Run, Apart>(items);
  if constexpr (Apart > 1) detail::merge_runs<Run, Apart / 2>(items);
}

/// Sorts each run of `2^bits` lanes.
template <class Item>
FANCY_HD void sort_lanes(pack<Item, network_lanes>& items, int bits) {
  if (bits > 0) detail::merge_runs<1>(items);
  if (bits > 1) detail::merge_runs<2>(items);
  if (bits > 2) detail::merge_runs<4>(items);
  if (bits > 3) detail::merge_runs<8>(items);
}

/// The same where each run is bitonic.
template <class Item>
FANCY_HD void merge_bitonic_lanes(pack<Item, network_lanes>& items, int bits) {
  if (bits > 3) detail::compare_lanes<8, 8>(items);
  if (bits > 2) detail::compare_lanes<4, 4>(items);
  if (bits > 1) detail::compare_lanes<2, 2>(items);
  if (bits > 0) detail::compare_lanes<1, 1>(items);
}

}  // namespace fancy::detail
