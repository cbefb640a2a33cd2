// The steps of a sort. A GPU gives short lines to a tile's network, and long ones to a tournament if it wants
// few of their elements, or else to CUB's radix sort.
#pragma once

#if defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>
#endif

#include <fancy/algo/cpu_sort.hpp>
#include <fancy/algo/cub_call.hpp>
#include <fancy/kernel/tile_sort.hpp>
#include <fancy/plan/network.hpp>

namespace fancy::detail {

/// A radix sort's two buffers. Only its run tells which has the result.
struct word_buffers {
  uint64_t* each[2];
  int current = 0;
};

/// Stable, by the bits [low, high).
template <class Executor>
void add_word_sort(scheduler<Executor>& work, word_buffers& buffers, int64_t count, int low, int high) {
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    work.add({.purpose = "sort", .method = "cpu", .items = count},
             [=, &buffers](const running<Executor>& now) {
               uint64_t* words = now.real(buffers.each[buffers.current]);
               std::stable_sort(words, words + count, [&](uint64_t a, uint64_t b) {
                 return a >> low << (64 - high + low) < b >> low << (64 - high + low);
               });
             });
  } else {
#if defined(__CUDACC__)
    detail::add_cub_call(work, "sort", "cub::DeviceRadixSort", count,
                         [=, &buffers](const running<Executor>& now, void* storage, std::size_t& bytes) {
                           cub::DoubleBuffer<uint64_t> words(now.real(buffers.each[buffers.current]),
                                                             now.real(buffers.each[1 - buffers.current]));
                           const auto status = cub::DeviceRadixSort::SortKeys(storage, bytes, words, count,
                                                                              low, high, now.exec.stream);
                           if (storage != nullptr) buffers.current ^= words.selector;
                           return status;
                         });
#else
    detail::refuse_cub_call<Executor>();
#endif
  }
}

template <sort_result Result, class Executor, class Operand>
class sort_steps {
  using lines_type = sorted_lines<Operand>;
  using T = typename lines_type::T;
  using item = item_for<T, Result>;
  using space = typename Executor::space;
  using running_now = running<Executor>;
  using tree_type = surveyed<typename lines_type::tree_type>;

 public:
  /// `values` and `positions` are row-major, and have the shape `results`, which is not empty. Either may be
  /// null.
  sort_steps(scheduler<Executor>& work, const full_term<Operand>& operand, int axis,
             const full_shape& results, bool descends, T* values, int64_t* positions, int group_bits = 0)
      : work_(work),
        tree_(detail::hold_lines(work, full_term<iota<int64_t>>{{}, results, {{0, row_major(results)}}},
                                 operand)),
        lines_(work.storage.template make<lines_type>(
            lines_type{tree_.root(),
                       detail::lines_along<leaves_of<Operand> + 1>(tree_, axis, 1, true),
                       {},
                       values,
                       positions,
                       results[axis]})),
        length_bits_(detail::bits_to_count(lines_.walk.length)),
        key_bits_(8 * int{sizeof(T)} + group_bits) {
    if (descends) lines_.order.flip = highest<typename ordering<T>::key>;
  }

  void add() {
    if constexpr (!runs_on_device<Executor>) {
      add_loop();
    } else {
      const bool are_neighbours = detail::lines_are_neighbours(tree_, lines_.walk.along, 1);
      const int tile_bits = min_of(length_bits_, sort_tile_bits);
      detail::lay_tile(lines_.walk, network_lanes,
                       {tile_bits, are_neighbours, true, min_of(sort_tile_bits - tile_bits, 5)});
      if constexpr (Result == sort_result::first_few) {
        if (is_worth_a_tournament()) return add_tournament(nullptr, lines_.walk.length, nullptr);
      }
      if constexpr (std::is_same_v<T, typename Operand::value_type>) {
        if (length_bits_ <= sort_tile_bits)
          return add_tiles(lines_.walk.tile.position_bits, nullptr, nullptr);
      }
      add_radix_sort();
    }
  }

 private:
  /// Gives the lines as they are when a step runs.
  auto real_lines() const {
    return [&tree = tree_, &planned = lines_](const running_now& now) {
      return lines_type{tree.root(),
                        detail::with_faults(now, planned.walk),
                        planned.order,
                        now.real(planned.values),
                        now.real(planned.positions),
                        planned.kept};
    };
  }

  template <class Element>
  Element* scratch_of(int64_t rows, int64_t columns) const {
    return scratch<Element, space>(work_, shape{rows, columns}).data();
  }

  place_numbering numbering(int64_t lines, int64_t length) const {
    const bool by_lines = lines_.walk.tile.lines_are_minor;
    return {divider<uint64_t>(by_lines ? lines : length), by_lines};
  }

  int wanted_bits() const { return detail::bits_to_count(lines_.kept); }

  void add_loop() {
    using key = typename lines_type::order_type::key;
    const int64_t length = lines_.walk.length;
    const int64_t count = lines_.walk.lines;
    const int64_t parts =
        detail::min_of(detail::min_of<int64_t>(detail::threads_available(work_.exec), count),
                       ceil_div(count * length, 1 << 14));
    const int64_t room =
        length + length / 2 + 64;  // for the groups' bests, and so that threads share no cache line
    const line_sorter<key> first{scratch_of<key>(parts, room), scratch_of<uint64_t>(parts, length + 8),
                                 scratch_of<uint64_t>(parts, length + 8), key_bits_, max_of(length_bits_, 1)};
    detail::add_host_loop(work_, "sort", parts, count * length,
                          [=, real = real_lines()](const running_now& now, int64_t begin, int64_t end) {
                            const line_sorter<key> sorter{now.real(first.keys) + begin * room,
                                                          now.real(first.words) + begin * (length + 8),
                                                          now.real(first.spare) + begin * (length + 8),
                                                          first.key_bits, first.position_bits};
                            const lines_type lines = real(now);
                            for (int64_t line = count * begin / parts; line < count * end / parts; ++line)
                              detail::sort_line(lines, line, sorter);
                          });
  }

  void add_tiles(int position_bits, const item* given, item* winners) {
    const tile_network network =
        detail::plan_network(position_bits, Result == sort_result::first_few ? wanted_bits() : position_bits);
    detail::add_blocks(
        work_, "sort", "network", fancy::ceil_div(lines_.walk.lines, 1 << (sort_tile_bits - position_bits)),
        [=, real = real_lines()](const running_now& now) {
          return tile_sort_kernel<Operand, Result>{real(now), network, now.real(given), now.real(winners)};
        });
  }

  /// Even a tile's lines are, if they are many and lose nearly all their elements.
  bool is_worth_a_tournament() const {
    if (length_bits_ > sort_tile_bits) return wanted_bits() < sort_tile_bits && length_bits_ < 32;
    return length_bits_ >= detail::max_of(wanted_bits() + 6, 8) &&
           lines_.walk.lines * lines_.walk.length >= 1 << 22;
  }

  /// Puts the first of the players, or of the operand, in `winners`, or in the results.
  void add_tournament(const item* players, int64_t length, item* winners) {
    const int bits = bits_to_count(length);
    if (players != nullptr && bits <= sort_tile_bits) return add_tiles(bits, players, winners);
    const int64_t lines = lines_.walk.lines;
    const int member_bits = detail::min_of(detail::min_of(detail::max_of((bits - wanted_bits()) / 2, 1), 5),
                                           sort_tile_bits - wanted_bits());
    const int group_bits = bits - member_bits;
    const int winner_bits = detail::max_of(wanted_bits(), network_bits);
    const auto add_round = [&](const char* purpose, const item* chosen, int result_bits) {
      item* results = scratch_of<item>(lines, 1 << result_bits);
      const place_numbering places = players != nullptr
                                         ? place_numbering{divider<uint64_t>(1 << result_bits), false}
                                         : numbering(lines, 1 << result_bits);
      detail::add_items(work_, purpose, "items", lines << result_bits,
                        [=, real = real_lines()](const running_now& now) {
                          return tournament_kernel<Operand, item>{
                              real(now),   now.real(players), static_cast<uint32_t>(length),
                              group_bits,  now.real(chosen),  winner_bits,
                              member_bits, now.real(results), result_bits,
                              places};
                        });
      return results;
    };
    item* best_groups = scratch_of<item>(lines, 1 << winner_bits);
    add_tournament(add_round("find each group's best", nullptr, group_bits), 1 << group_bits, best_groups);
    const int member_list_bits = wanted_bits() + member_bits;
    add_tiles(member_list_bits, add_round("list the best groups", best_groups, member_list_bits), winners);
  }

  /// Lines go in batches, since every eight bits of their number cost a pass.
  void add_radix_sort() {
    using kernel = word_kernel<Operand>;
    const int64_t length = lines_.walk.length;
    const int64_t all_lines = lines_.walk.lines;
    const int most_line_bits = length_bits_ > 22 ? 0 : min_of(26 - length_bits_, all_lines > 4096 ? 16 : 8);
    const int line_bits = min_of(bits_to_count(all_lines), most_line_bits);
    const int position_bits = max_of(length_bits_, 1);
    const word_layout layout{min_of(key_bits_, (64 - position_bits - line_bits) / 8 * 8), position_bits};
    const int64_t batch = min_of(all_lines, int64_t{1} << line_bits);
    auto& buffers = work_.storage.template make<word_buffers>(
        word_buffers{{scratch_of<uint64_t>(batch, length), scratch_of<uint64_t>(batch, length)}});
    for (int64_t first = 0; first < all_lines; first += batch) {
      const int64_t lines = min_of(batch, all_lines - first);
      const auto add_words = [&](const char* purpose, typename kernel::job does, int shift, int64_t each) {
        detail::add_items(
            work_, purpose, "items", lines * each,
            [=, &buffers, real = real_lines(), places = numbering(lines, each)](const running_now& now) {
              return kernel{real(now), layout, places, now.real(buffers.each[buffers.current]),
                            first,     shift,  does};
            });
      };
      // The first field is the short one, so that the last ends right under the line.
      int shift = 0;
      for (int bits = (key_bits_ - 1) % layout.field_bits + 1;;
           shift += std::exchange(bits, layout.field_bits)) {
        const bool is_last = shift + bits == key_bits_;
        add_words("make the keys", shift == 0 ? kernel::job::make : kernel::job::refill, shift, length);
        detail::add_word_sort(work_, buffers, lines * length, position_bits,
                              position_bits + bits + (is_last ? line_bits : 0));
        if (is_last) break;
      }
      add_words("write", kernel::job::write, shift, lines_.kept);
    }
  }

  scheduler<Executor>& work_;
  tree_type& tree_;
  lines_type& lines_;
  int length_bits_, key_bits_;
};

}  // namespace fancy::detail
