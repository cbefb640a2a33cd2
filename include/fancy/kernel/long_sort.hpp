// The kernels around a sort of lines that no tile holds: the words of a radix sort, and the rounds of a
// tournament.
#pragma once

#include <fancy/kernel/sort_network.hpp>
#include <fancy/kernel/sorted_lines.hpp>

namespace fancy::detail {

/// A word holds, from the top, its line in a batch, a field of its key, and its position. Only the first two
/// are sorted on, so the positions ride along for nothing.
struct word_layout {
  int field_bits, position_bits;

  FANCY_HD uint64_t word_of(uint64_t line, uint64_t field, uint64_t position) const {
    return (line << field_bits | low_bits(field, field_bits)) << position_bits | position;
  }
  FANCY_HD uint64_t line_in(uint64_t word) const { return word >> position_bits >> field_bits; }
  FANCY_HD uint64_t field_in(uint64_t word) const { return low_bits(word >> position_bits, field_bits); }
  FANCY_HD uint64_t position_in(uint64_t word) const { return low_bits(word, position_bits); }

  static FANCY_HD uint64_t low_bits(uint64_t word, int bits) { return word & ((uint64_t{1} << bits) - 1); }
};

/// Makes a batch's words, or gives them the next field of their keys; at last it writes the results.
template <class Operand>
struct word_kernel {
  enum class job : std::uint8_t { make, refill, write };

  sorted_lines<Operand> lines;
  word_layout layout;
  place_numbering numbering;
  uint64_t* words;
  int64_t first_line;
  int field_shift;
  job does;

  FANCY_HD void operator()(int64_t item) const {
    auto [line, position] = numbering(item);
    if (does == job::write) {
      const uint64_t word = words[line * lines.walk.length + position];
      return lines.template put<true>(lines.walk.start(first_line + line), position, layout.position_in(word),
                                      layout.field_in(word), field_shift == 0);
    }
    if (does == job::refill) {
      line = layout.line_in(words[item]);
      position = layout.position_in(words[item]);
    }
    const auto key =
        lines.order.key_of(lines.template element<true>(lines.walk.start(first_line + line), position));
    words[item] = layout.word_of(line, static_cast<uint64_t>(key >> field_shift), position);
  }
};

/// A line's positions fall into `2^group_bits` groups by their low bits. Its first k elements are all in the
/// k groups with the best members, and neighbours in a sorted line are in different groups, so no order of
/// the data is slow.
///
/// This finds each group's best; or, given the winners among those, lists their groups' members.
template <class Operand, class Item>
struct tournament_kernel {
  sorted_lines<Operand> lines;
  const Item* players;  // dense lines of `length`, or null for the operand
  uint32_t length;
  int group_bits;
  const Item* winners;
  int winner_bits, member_bits;  // of a line's winners, and of a group's members
  Item* results;
  int result_bits;
  place_numbering numbering;

  FANCY_HD void operator()(int64_t item) const {
    const auto [line, place] = numbering(item);
    auto position = static_cast<uint32_t>(place);
    Item best = padding_item<Item>();
    if (winners == nullptr) {
      best = best_of<pack_width_for<Operand, 8>>(
          line, position, static_cast<int>(((length - 1 - position) >> group_bits) + 1));
    } else if (const uint32_t rank = position & ((1U << (result_bits - member_bits)) - 1);
               rank < lines.kept) {
      const uint32_t group =
          detail::position_in(winners[(line << winner_bits) + rank]) & ((1U << group_bits) - 1);
      position = position >> (result_bits - member_bits) << group_bits | group;
      if (position < length) best = best_of<1>(line, position, 1);
    }
    results[(line << result_bits) + place] = best;
  }

 private:
  template <int Width>
  FANCY_HD Item best_of(uint64_t line, uint32_t position, int members) const {
    Item best = padding_item<Item>();
    if (players != nullptr) {
      for (int k = 0; k < members; ++k)
        best = detail::lesser(best, players[line * length + position + (k << group_bits)]);
      return best;
    }
    constexpr int leaves = leaves_of<Operand> + 1;
    uint64_t apart[leaves];
    FANCY_UNROLL
    for (int leaf = 0; leaf < leaves; ++leaf) apart[leaf] = lines.walk.along[leaf] << group_bits;
    auto at = lines.walk.at(lines.walk.start(line), position);
    FANCY_NO_UNROLL
    for (; members > 0; members -= Width, at = lines.walk.moved(at, Width, apart)) {
      const auto values = lines.tree.load(lines.walk.template spaced<true, Width>(at, apart, members));
      FANCY_UNROLL
      for (int lane = 0; lane < Width; ++lane, position += 1U << group_bits)
        if (lane < members)
          best = detail::lesser(best, detail::item_of<Item>(lines.order.key_of(values[lane]), position));
    }
    return best;
  }
};

}  // namespace fancy::detail
