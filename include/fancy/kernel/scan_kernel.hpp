// Running totals along lines. A block takes a few lines from end to end, or one tile of them if they are few.
#pragma once

#include <fancy/kernel/line_tile.hpp>
#include <fancy/kernel/look_back.hpp>

namespace fancy::detail {

/// The most lines in a tile that looks back, which leaves the tree eight children to a node.
inline constexpr int most_split_lines = 32;

/// An output that reduces each line, and has `add(total, cursor, results)` and `finish(total, cursor,
/// length)`.
template <class Output>
concept reduces_lines = requires { typename Output::line_total; };

template <class Output>
struct line_total_of : std::type_identity<char> {};
template <reduces_lines Output>
struct line_total_of<Output> : std::type_identity<typename Output::line_total> {};

template <class Tree, class Reducer>
struct scan_kernel {
  using state = typename Reducer::state;
  using output_type = decltype(Tree::output);
  using line_total = typename line_total_of<output_type>::type;
  static constexpr int lanes = tile_lanes<state>;
  static constexpr int resident_blocks = 5;
  static constexpr bool reads_ahead = true;

  struct shared_memory {
    tile_memory<state, lanes> states;
    warp_totals<state> warps;
    pack<state, most_split_lines> before;
    pack<line_total, reduces_lines<output_type> ? block_threads : 1> totals;
    warp_totals<line_total> warps_of_totals;
  };

  Tree tree;
  Reducer reducer;
  tile_walk<leaves_of<Tree>> walk;
  divider<uint32_t> line_groups;
  look_back_tree earlier;  // of one tile if lines are not split
  posted_total<state>* posted;

  FANCY_HD void operator()(thread_id id, unsigned char* memory) const {
    const thread_block block{id.thread};
    if (block.is_stood_in_for()) return;
    auto& shared = *reinterpret_cast<shared_memory*>(memory);
    const tile_layout& tile = walk.tile;
    const auto total_of = [&](unsigned line) {
      return shared.states[detail::tile_slot<state>(((line + 1) << tile.position_bits) - 1)];
    };
    uint32_t number = id.block;
    const uint32_t line_group = line_groups.split_off(number);
    const bool is_split = !reduces_lines<output_type> && earlier.tiles > 1;
    per_thread<state> carry;
    per_thread<line_total> totals;
    block.each_alone([&](unsigned thread) {
      carry[thread] = reducer.identity();
      if constexpr (reduces_lines<output_type>) totals[thread] = tree.output.reducer.identity();
    });
    int64_t position = int64_t{number} << tile.position_bits;
    do {
      const tile_place place = walk.place_of(line_group, position);
      block.each(
          [&](unsigned thread) { detail::load_states(tree, walk, reducer, thread, place, shared.states); });
      detail::scan_tile(block, reducer, shared.states, shared.warps,
                        [&](unsigned thread) { return detail::line_heads<lanes>(tile, thread); });
      if (is_split)
        earlier.run(block, reducer, posted, number, place.first_line, total_of, shared.before.lanes,
                    shared.warps);
      block.each([&](unsigned thread) {
        if (is_split) carry[thread] = shared.before[tile.line_of(thread)];
        write(thread, place, shared, carry[thread], totals[thread]);
        carry[thread] = reducer.merge(carry[thread], total_of(tile.line_of(thread)));
      });
      position += tile.positions();
    } while (!is_split && position < walk.length);
    if constexpr (reduces_lines<output_type>) finish_lines(block, line_group, shared, totals);
  }

 private:
  FANCY_HD void write(unsigned thread, const tile_place& place, const shared_memory& shared,
                      const state& carry, line_total& total) const {
    constexpr int width = detail::min_of(leaves_of<output_type> <= 4 ? 8 : 4, lanes);
    walk.template for_each_pack<state, lanes, width>(
        thread, place, [&](const auto& cursor, int /*first*/, const auto& slot_of) {
          if (cursor.active == 0) return;
          const auto results = detail::generate<width>([&](int lane) {
            return reducer.finish(reducer.merge(carry, shared.states[slot_of(lane)]), 0, walk.faults);
          });
          hand_over(total, cursor, results);
        });
  }

  /// nvcc 12.4 would compile both branches within a lambda.
  template <class Cursor, class Results>
  FANCY_HD void hand_over([[maybe_unused]] line_total& total, const Cursor& cursor,
                          const Results& results) const {
    if constexpr (reduces_lines<output_type>) {
      tree.output.add(total, cursor, results);
    } else {
      tree.output.run(cursor, results);
    }
  }

  /// No thread's lanes cross lines here.
  FANCY_HD void finish_lines(const thread_block& block, uint32_t line_group, shared_memory& shared,
                             per_thread<line_total>& totals) const {
    const int member_bits = 8 - walk.tile.line_bits;
    const unsigned last = (1U << member_bits) - 1;
    const auto& second = tree.output.reducer;
    block.each([&](unsigned thread) {
      shared.totals[walk.tile.line_of(thread) << member_bits | walk.tile.position_of(thread)] =
          totals[thread];
    });
    block.each_alone([&](unsigned thread) { totals[thread] = shared.totals[thread]; });
    block.scan(second, totals, [&](unsigned thread) { return (thread & last) == 0; }, shared.warps_of_totals);
    block.each_alone([&](unsigned thread) {
      const int64_t line = (int64_t{line_group} << walk.tile.line_bits) + (thread >> member_bits);
      if ((thread & last) != last || line >= walk.lines) return;
      const line_total own = shared.totals[thread];
      tree.output.finish(last == 0 ? own : second.merge(totals[thread], own),
                         walk.template element<true>(walk.start(line)), walk.length);
    });
  }
};

}  // namespace fancy::detail
