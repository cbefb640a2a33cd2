// A thread's work within one line of a row, in packs whose lanes share their indices. These kernels are
// limited by their instructions before their memory, so the plan has settled whatever it can.
#pragma once

#include <fancy/base/cpu_features.hpp>
#include <fancy/kernel/absorb_run.hpp>
#include <fancy/kernel/line_fetcher.hpp>

namespace fancy::detail {

/// Nothing is done to what a tree reads until it is reduced, so several of its loads can be in flight.
template <class Node>
inline constexpr bool only_loads = plain_gather<Node>;
template <class Values, class Positions>
inline constexpr bool only_loads<mapped<with_position, Values, Positions>> = plain_gather<Values>;

/// A specialised pass has no branches to keep its loads behind its arithmetic.
template <class Node>
inline constexpr bool loads_ahead =
    !unrolls_rows && (only_loads<Node> || (is_specialised && leaves_of<Node> <= 6));

template <class Node>
FANCY_HD const Node* without_positions(const Node* node) {
  return node;
}
template <class Values, class Positions>
FANCY_HD const Values* without_positions(const mapped<with_position, Values, Positions>* node) {
  return &detail::part<0>(node->children);
}

template <bool OnDevice, bool Across, int Width, class Held, path_kind Path>
class line_packs : public line_fetcher<OnDevice, Across, Width, Held, Path> {
  using offset = dense_offset<OnDevice>;
  using fetcher = line_fetcher<OnDevice, Across, Width, Held, Path>;

 public:
  using fetcher::held;
  using fetcher::launch;
  using fetcher::parks_rows;
  using fetcher::row_lanes;
  using fetcher::short_width;

  template <dense_code Code, class Tree, path_kind Own = Path>
  using cursor = typename fetcher::template cursor<Code, Tree, Own>;

  /// A batch is the packs that a thread has in flight. With one, a formula of gathered rows is mostly
  /// waiting.
  template <class Node>
  static constexpr bool has_two_in_flight = OnDevice && !is_specialised && !Across && indexed<Node> &&
                                            !holds_reductions<Node> && leaves_of<Node> <= 4;
  template <class Node>
  static constexpr int batch_of =
      OnDevice && (indexed<Node> || !(Path.is_plain && Across)) && loads_ahead<Node> ? 4
      : has_two_in_flight<Node>                                                      ? 2
                                                                                     : 1;

  /// Whether a tree's pass may park it.
  template <class Tree>
  static constexpr bool has_formula = std::is_same_v<Tree, typename Held::first_stage> &&
                                      !std::is_same_v<typename Held::parked_formula, void>;

  FANCY_HD explicit line_packs(const row_launch<offset>& plan) : fetcher(plan) {}

  /// Finds how far a line's indices move each leaf, and returns whether packs can go there. A bad index is
  /// left to the single elements.
  template <class Tree>
  FANCY_HD bool resolve(const pass<offset, Tree>& over, const offset (&line)[leaves_of<Tree>],
                        offset (&distances)[leaves_of<Tree>]) {
    bool missed = false;
    if constexpr (!Across && indexed<Tree>) {
      if (over.walk.columns < Width) return false;
      if (parks_rows && holds_reductions<Tree> && !over.walk.needs_indices) {
        FANCY_FOR(leaf, leaves_of<Tree>) {
          if (may_be_gathered<Tree>(leaf)) distances[leaf] = parked_.distance_of(over.walk.uses[leaf]);
        };
        return parked_.is_sound;
      }
      const fault_sink none;
      cursor<dense_code::resolving, Tree> at(over.walk, none, held, 1, line);
      at.resolved = distances;
      at.missed = &missed;
      detail::write_to<0>(over.statement.target, at, over.statement.load(at), discard{});
      if (parks_rows && over.walk.parks) {
        FANCY_FOR(leaf, leaves_of<Tree>) {
          if (may_be_gathered<Tree>(leaf)) parked_.check(over.walk.uses[leaf], distances[leaf]);
        };
        parked_.is_sound = parked_.is_sound && !missed;
      }
    }
    return !missed && parked_.is_sound;
  }

  template <int Batch, class Tree, class Use, class Tidy>
  FANCY_HD void walk_packs(packs_of<offset, Tree>& packs, const Use& use, const Tidy& tidy) const {
    const auto& tables = packs.over.walk;
    row_values<Tree> kept;
    if constexpr (parks_rows && Across && !indexed<Tree>) {
      FANCY_NO_UNROLL
      for (int trips = packs.trips, later = 0; trips > 0; trips = later) {
        later = tables.parks_chunks ? detail::max_of(trips - chunk_trips, 0) : 0;
        if (tables.parks && tables.fetches && row_lanes == all_lanes<Width>) this->park(packs, trips - later);
        walk_trips<Batch>(packs, trips, later, kept, use, tidy);
        if (tables.parks_chunks) packs.parked -= (trips - later) * launch.parked_trip_bytes;
      }
    } else {
      if constexpr (parks_rows && !Across && is_stage<Tree>) {
        if (tables.fetches) this->park(packs, packs.trips);
        if constexpr (has_formula<Tree>) {
          constexpr bool has_own_code = Path.is_plain && Path.takes_loose_leaves;
          if (has_own_code && tables.parks_formula && !tables.reads_only_vectors) {
            this->template park_formula<has_own_code>(packs);
          } else if (tables.parks_formula) {
            this->template park_formula<false>(packs);
          }
        }
      }
      walk_trips<Batch>(packs, packs.trips, 0, kept, use, tidy);
    }
  }

  /// A CPU reduces neighbours where they lie, and anything else from a buffer.
  template <class Stage, class State>
  FANCY_HD void absorb_runs(packs_of<offset, Stage>& packs, State& total) const {
    constexpr int buffered_trips = 64;
    constexpr int leaf = Stage::value_leaf;
    const Stage& stage = packs.over.statement;
    const auto& node = *detail::without_positions(&stage.value);
    using node_type = std::remove_cvref_t<decltype(node)>;
    using T = typename node_type::value_type;
    const bool lies_in_runs = plain_gather<node_type> && packs.over.walk.lanes.is_vector[leaf];
    // Each run ends in a merge of its lanes, so one that needs no buffer is as long as L1 keeps for argmax.
    const int run_trips = lies_in_runs ? 4 * buffered_trips : buffered_trips;
    for (; packs.trips > 0; packs.trips -= run_trips) {
      const int trips = detail::min_of(packs.trips, run_trips);
      const cursor<dense_code::packs, Stage> first(packs.over.walk, launch.faults, held, all_lanes<Width>,
                                                   packs.offsets);
      pack<T, Width * buffered_trips> buffer;
      const void* run = &buffer;
      if (lies_in_runs) {
        detail::for_each_read<leaf>(node, first, [&](const auto* start, int /*leaf*/) { run = start; });
        packs.over.walk.advance(packs.offsets, trips, packs.over.walk.trip);
      } else {
        int trip = 0;
        do detail::put_lanes(&buffer[trip * Width], node.template load<leaf>(next(packs)));
        while (++trip < trips);  // With the test first, g++ warns that the buffer may be empty.
      }
      const auto* values = static_cast<const run_element<T>*>(run);
      if constexpr (std::is_same_v<node_type, typename Stage::value_node>) {
        detail::absorb_run<T, Width>(stage.writer.reducer, total, values, trips * Width);
      } else {
        const auto positions =
            detail::part<1>(stage.value.children).template load<leaf + leaves_of<node_type>>(first);
        detail::absorb_run<T, Width>(stage.writer.reducer, total, values, trips * Width, positions[0],
                                     positions[1] - positions[0]);
      }
    }
  }

  /// The elements of a line before and after its `packed` ones, one to a member.
  template <class Tree, class Use>
  FANCY_HD void walk_singles(const pass<offset, Tree>& over, const offset (&line)[leaves_of<Tree>],
                             unsigned member, unsigned members, unsigned head, offset packed, bool is_first,
                             const Use& use) const {
    FANCY_NO_UNROLL
    for (offset single = member; single < over.walk.columns - packed; single += members) {
      cursor<dense_code::single, Tree> at(over.walk, launch.faults, held, 1, line);
      over.walk.move(at.first, 0, single < head ? single : single + packed);
      at.is_first = is_first && single == 0;
      use(over.statement.load(at), at);
    }
  }

  /// What spaced packs leave over, as the last lanes of further ones. `item` is the member's next.
  template <class Tree, class Use>
  FANCY_HD void walk_left_over(const pass<offset, Tree>& over, offset (&offsets)[leaves_of<Tree>],
                               offset item, unsigned members, const Use& use) const {
    const offset before = over.walk.columns / Width * (Width - 1);
    FANCY_NO_UNROLL
    for (; before + item < over.walk.columns; item += members) {
      cursor<dense_code::left_over, Tree> at(over.walk, launch.faults, held, 1, offsets);
      over.walk.move(at.first, 0, before);
      at.is_first = before + item == 0;
      use(over.statement.load(at), at);
      over.walk.advance(offsets, 1, over.walk.trip);
    }
  }

  /// A line, by packs that each evaluate its indices. The last may be short; or, after spaced ones, the last
  /// few are single elements.
  template <class Tree, class Use>
  FANCY_HD void walk_short_packs(const pass<offset, Tree>& over, const offset (&line)[leaves_of<Tree>],
                                 offset item, unsigned members, const Use& use) const {
    const bool is_spaced = Path.takes_loose_leaves && over.walk.item_columns == 1;
    const offset packs = over.walk.columns / short_width;
    FANCY_NO_UNROLL
    for (;; item += members) {
      const bool is_single = is_spaced && item >= packs;
      const offset column = is_single ? item + packs * (short_width - 1) : item * short_width;
      if (column >= over.walk.columns) return;
      const auto lanes = detail::min_of<offset>(over.walk.columns - column, is_single ? 1 : short_width);
      cursor<dense_code::short_packs, Tree> at(over.walk, launch.faults, held, (1U << lanes) - 1, line);
      over.walk.move(at.first, 0, is_spaced && !is_single ? item : column);
      at.is_first = column == 0;
      use(over.statement.load(at), at);
    }
  }

 private:
  template <class Tree>
  static FANCY_HD bool may_be_gathered(int leaf) {
    return leaf >= 64 || (Tree::facts.indexed_leaves >> leaf % 64 & 1) != 0;
  }

  /// The functions of a row's results; see row_cursor.
  template <class Tree>
  struct row_values {
    using reader = row_cursor<cursor<dense_code::packs, Tree>, leaves_of<Tree>>;

    typename reader::row_values of_row = {};
    bool are_due = true;
  };

  /// Takes whole batches out of `trips`, and leaves at least `later`.
  template <int Batch, class Tree, class Use, class Tidy>
  FANCY_HD void walk_batches(packs_of<offset, Tree>& packs, unsigned& trips, unsigned later, const Use& use,
                             const Tidy& tidy) const {
    const pass<offset, Tree>& over = packs.over;
    // A plain line's other leaves stay in place. They are rare here, and a test would cost each load four
    // instructions.
    constexpr path_kind own{.is_plain = Path.is_plain,
                            .rereads = Path.rereads,
                            .has_only_vectors = Path.is_plain && !Across,
                            .takes_vectors = Path.takes_vectors,
                            .has_lane_indices = Path.has_lane_indices,
                            .takes_loose_leaves = Path.takes_loose_leaves};
    const cursor<dense_code::packs, Tree, own> any(over.walk, launch.faults, held, row_lanes, packs.offsets);
    FANCY_NO_UNROLL
    for (; (!own.has_only_vectors || over.walk.reads_only_vectors) && trips >= later + Batch;
         trips -= Batch) {
      if constexpr (loads_ahead<typename Tree::value_node>) {
        decltype(over.statement.load(any)) loaded[Batch];
        FANCY_UNROLL
        for (auto& values : loaded) values = over.statement.load(next<own>(packs));
        FANCY_UNROLL
        for (const auto& values : loaded) use(values, any);
      } else {
        const auto early = detail::fetch<Tree::value_leaf>(over.statement.value, next<own>(packs));
        const auto late = detail::fetch<Tree::value_leaf>(over.statement.value, next<own>(packs));
        use(detail::computed(over.statement.value, any, early), any);
        use(detail::computed(over.statement.value, any, late), any);
      }
      if (trips % untidy_trips < Batch) tidy();
    }
  }

  /// Makes trips until `later` of `trips` are left.
  template <int Batch, class Tree, class Use, class Tidy>
  FANCY_HD void walk_trips(packs_of<offset, Tree>& packs, unsigned trips, unsigned later,
                           [[maybe_unused]] row_values<Tree>& kept, const Use& use, const Tidy& tidy) const {
    const pass<offset, Tree>& over = packs.over;
    if constexpr (Batch > 1) walk_batches<Batch>(packs, trips, later, use, tidy);
    // A bag of two or three rows would otherwise wait for each.
    if constexpr (Batch > 2 && Across && Path.is_plain && !is_specialised)
      walk_batches<2>(packs, trips, later, use, tidy);
    // Only gathered packs are worth asking for before their own trip.
    [[maybe_unused]] constexpr unsigned ahead = !indexed<Tree> ? 0 : OnDevice ? 8 : 16;
    constexpr bool asks_ahead =
        Across && Batch == 1 && (!OnDevice || (!is_specialised && is_stage<Tree> && indexed<Tree>));
    if constexpr (asks_ahead && ahead > 0) {
      FANCY_NO_UNROLL
      for (unsigned trip = OnDevice ? 1 : 0; over.walk.fetches && trip < detail::min_of(trips, ahead); ++trip)
        this->ask_for_later_pack(packs, trip);
    }
    // Tested for on every trip, tidying would take a GPU its instructions on each.
    constexpr bool has_stretches =
        OnDevice && !is_specialised && !Across && !Path.is_plain && Batch == 1 && is_stage<Tree>;
    FANCY_NO_UNROLL
    for (;;) {
      const unsigned left =
          has_stretches ? detail::max_of(trips, later + untidy_trips) - untidy_trips : later;
      FANCY_ROW_LOOP
      for (; trips > left; --trips) {
        if constexpr (asks_ahead) {
          if (over.walk.fetches && trips > ahead) this->ask_for_later_pack(packs, ahead);
        }
        const auto at = next(packs);
        if constexpr (holds_reductions<Tree> && !is_specialised) {
          use(over.statement.load(typename row_values<Tree>::reader{at, kept.of_row, kept.are_due}), at);
          kept.are_due = Across && over.walk.reads_stored_results;
        } else {
          use(over.statement.load(at), at);
        }
        if (Batch == 1 && !has_stretches && trips % untidy_trips == 0) tidy();
      }
      if (left == later) return;
      tidy();
    }
  }

  template <path_kind Own = Path, class Tree>
  FANCY_HD auto next(packs_of<offset, Tree>& packs) const {
    // Left to themselves, a GPU's optimiser gives each lane's bit a register, and a CPU's does not see that a
    // pack along a row is whole.
    const lane_mask lanes = !Across                      ? all_lanes<Width>
                            : OnDevice && !Path.is_plain ? detail::made_afresh(row_lanes)
                                                         : row_lanes;
    cursor<dense_code::packs, Tree, Own> at(packs.over.walk, launch.faults, held, lanes, packs.offsets);
    at.is_first = packs.is_first;
    at.parked = packs.parked;
    packs.is_first = false;
    packs.over.walk.advance(packs.offsets, 1, packs.over.walk.trip);
    if constexpr (parks_rows) packs.parked += launch.parked_trip_bytes;
    return at;
  }

  parking<offset> parked_;
};

}  // namespace fancy::detail
