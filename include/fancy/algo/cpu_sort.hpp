// A CPU's sort of one line, and its choice of the first few. It branches on the data as little as it can.
#pragma once

#include <algorithm>

#include <fancy/exec/line_steps.hpp>
#include <fancy/kernel/long_sort.hpp>

namespace fancy::detail {

/// Networks of sixteen, and then merges. Returns where the result is.
inline uint64_t* merge_sort_words(uint64_t* words, uint64_t* spare, int count) {
  for (int first = 0; first < count; first += network_lanes) {
    const int lanes = min_of(count - first, network_lanes);
    auto items = detail::generate<network_lanes>(
        [&](int lane) { return lane < lanes ? words[first + lane] : UINT64_MAX; });
    detail::sort_lanes(items, bits_to_count(lanes));
    for (int lane = 0; lane < lanes; ++lane) words[first + lane] = items[lane];
  }
  for (int run = network_lanes; run < count; run *= 2, std::swap(words, spare)) {
    for (int first = 0; first < count; first += 2 * run) {
      const uint64_t* const middle = words + min_of(first + run, count);
      const uint64_t* const end = words + min_of(first + 2 * run, count);
      const uint64_t* left = words + first;
      const uint64_t* right = middle;
      uint64_t* to = spare + first;
      while (left != middle && right != end) {
        const bool takes_right = *right < *left;
        *to++ = min_of(*left, *right);
        right += takes_right;
        left += !takes_right;
      }
      std::copy(right, end, std::copy(left, middle, to));
    }
  }
  return words;
}

inline constexpr int most_field_bytes = 5;

inline uint64_t* radix_sort_words(uint64_t* words, uint64_t* spare, int64_t count, word_layout layout) {
  const int bytes = (layout.field_bits + 7) / 8;
  int64_t starts[most_field_bytes][256] = {};
  for (int64_t k = 0; k < count; ++k) {
    uint64_t field = words[k] >> layout.position_bits;
    for (int byte = 0; byte < bytes; ++byte, field >>= 8) ++starts[byte][field & 255];
  }
  for (int byte = 0; byte < bytes; ++byte) {
    const int shift = layout.position_bits + 8 * byte;
    int64_t* next = starts[byte];
    if (next[words[0] >> shift & 255] == count) continue;
    for (int64_t digit = 0, before = 0; digit < 256; ++digit) before += std::exchange(next[digit], before);
    for (int64_t k = 0; k < count; ++k) spare[next[words[k] >> shift & 255]++] = words[k];
    std::swap(words, spare);
  }
  return words;
}

/// The words' positions rise.
FANCY_OUT_OF_LINE inline void sort_words(uint64_t* words, uint64_t* spare, int64_t count,
                                         word_layout layout) {
  if (count > network_lanes && std::is_sorted(words, words + count)) return;
  const uint64_t* sorted = count <= 128 ? merge_sort_words(words, spare, static_cast<int>(count))
                                        : radix_sort_words(words, spare, count, layout);
  if (sorted != words) std::copy(sorted, sorted + count, words);
}

/// A thread's memory for lines of keys.
template <class Key>
struct line_sorter {
  Key* keys;
  uint64_t *words, *spare;
  int key_bits, position_bits;

  uint64_t position(int64_t rank) const { return word_layout::low_bits(words[rank], position_bits); }

  /// Its low bits. A short key is still in its word, which spares a random read.
  uint64_t key(int64_t rank) const {
    return key_bits <= field_room() ? words[rank] >> position_bits
                                    : static_cast<uint64_t>(keys[position(rank)]);
  }

  /// Afterwards `position` knows the first `kept` ranks.
  void sort(int64_t length, int64_t kept) const {
    const int64_t groups = max_of<int64_t>(2 * kept, network_lanes);
    int64_t count = length;
    if (length >= 2 * groups) {
      count = list_up_to(bound_of(length, kept, groups), length, kept);
    } else {
      for (int64_t k = 0; k < length; ++k) words[k] = k;
    }
    order(keys, words, count, key_bits);
  }

 private:
  int field_room() const { return min_of(8 * most_field_bytes, 64 - position_bits); }

  /// Sorts positions by the low `bits` of their keys: by the top field, and where that ties, by the rest.
  void order(const Key* of, uint64_t* first, int64_t count, int bits) const {
    const word_layout layout{detail::min_of(bits, field_room()), position_bits};
    const int rest = bits - layout.field_bits;
    for (int64_t k = 0; k < count; ++k) {
      const uint64_t at = layout.position_in(first[k]);
      first[k] = layout.word_of(0, static_cast<uint64_t>(of[at] >> rest), at);
    }
    sort_words(first, spare, count, layout);
    for (int64_t begin = 0, end = 1; rest > 0 && end <= count; ++end) {
      if (end < count && layout.field_in(first[end]) == layout.field_in(first[begin])) continue;
      if (end - begin > 1) order(of, first + begin, end - begin, rest);
      begin = end;
    }
  }

  /// A key that `kept` elements reach: that rank among the bests of groups, which follow the line's keys.
  Key bound_of(int64_t length, int64_t kept, int64_t groups) const {
    Key* __restrict bests = keys + length;
    const Key* __restrict all = keys;
    std::copy(all, all + groups, bests);
    for (int64_t first = groups; first + groups <= length; first += groups)
      for (int64_t k = 0; k < groups; ++k) bests[k] = detail::min_of(bests[k], all[first + k]);
    for (int64_t k = 0; k < groups; ++k) words[k] = k;
    order(bests, words, groups, key_bits);
    return bests[position(kept - 1)];
  }

  int64_t list_up_to(Key bound, int64_t length, int64_t ties_left) const {
    const Key* __restrict all = keys;
    int64_t count = 0;
    for (int64_t first = 0; first < length; first += network_lanes) {
      // A line has room after it, for the bests.
      int reach = 0;
      FANCY_VECTOR_LOOP
      for (int lane = 0; lane < network_lanes; ++lane) reach |= all[first + lane] <= bound;
      for (int64_t k = first; reach != 0 && k < min_of(first + network_lanes, length); ++k) {
        const int is_tie = all[k] == bound;
        words[count] = k;
        count += int{all[k] < bound} | (is_tie & int{ties_left > 0});
        ties_left -= is_tie;
      }
    }
    return count;
  }
};

template <class Operand, class Key>
void sort_line(const sorted_lines<Operand>& lines, int64_t line, line_sorter<Key> sorter) {
  constexpr int width = 16;
  const auto& walk = lines.walk;
  const cpu_run<leaves_of<Operand> + 1> along(walk.faults, walk.along);
  const auto start = walk.start(line);
  const auto order = lines.order;
  int64_t k = 0;
  for (; k + width <= walk.length; k += width) {
    const auto values = lines.tree.load(along.template from<width>(start, k));
    FANCY_VECTOR_LOOP
    for (int lane = 0; lane < width; ++lane) sorter.keys[k + lane] = order.key_of(values[lane]);
  }
  for (; k < walk.length; ++k)
    sorter.keys[k] = order.key_of(lines.tree.load(along.template from<1>(start, k))[0]);
  sorter.sort(walk.length, lines.kept);
  for (int64_t rank = 0; rank < lines.kept; ++rank)
    lines.template put<false>(start, rank, sorter.position(rank), sorter.key(rank));
}

}  // namespace fancy::detail
