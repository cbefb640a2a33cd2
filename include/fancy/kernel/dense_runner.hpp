// Walks rows of one or two axes in packs whose lanes share their indices. These kernels are limited by their
// instructions before their memory, so the plan has settled whatever it can.
#pragma once

#include <fancy/base/cpu_features.hpp>
#include <fancy/kernel/absorb_run.hpp>
#include <fancy/kernel/fetch.hpp>
#include <fancy/kernel/pass_cursor.hpp>
#include <fancy/kernel/warp_rows.hpp>
#include <fancy/node/mapped.hpp>

namespace fancy::detail {

template <bool OnDevice>
using dense_offset = std::conditional_t<OnDevice, uint32_t, uint64_t>;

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

template <bool OnDevice, bool Across, int Width, class Held, bool Plain = false>
class dense_runner : public team<dense_offset<OnDevice>, Plain> {
  using offset = dense_offset<OnDevice>;
  /// A CPU, with packs along a row.
  static constexpr bool has_vector_loops = !OnDevice && !Across && Width > 1;

 public:
  const row_launch<offset>& launch;
  Held held;
  lane_mask row_lanes = all_lanes<Width>;

  FANCY_HD dense_runner(const row_launch<offset>& plan, thread_id id, unsigned char* shared_memory)
      : team<offset, Plain>(plan.teams, Across, id, shared_memory), launch(plan) {
    const row_items<offset>& rows = launch.rows;
    if constexpr (Across) {
      const offset pack = rows.axes.rank == 1 ? this->item
                          : rows.is_spaced    ? rows.packs.quotient(this->item)
                                              : rows.packs.remainder(this->item);
      const offset first = pack * rows.pack_rows;
      if (!(is_specialised && rows.has_whole_packs) && first + (Width - 1) * rows.lane_rows >= rows.columns)
        row_lanes = detail::lanes_where<Width>(
            [&](int lane) { return first + lane * rows.lane_rows < rows.columns; });
    } else if (OnDevice && !Plain && launch.anchor.follows_lead) {
      offset misalignment[1];
      launch.anchor.place(misalignment, rows, this->item);
      head_ = (0 - misalignment[0]) % Width;
    }
  }

  template <class Stage, class Totals>
  FANCY_HD void reduce(const pass<offset, Stage>& over, Totals& totals) {
    const auto& reducer = over.statement.writer.reducer;
    const auto absorb = [&](const auto& values, const auto& at) {
      if constexpr (Across) {
        // A lane with no row may reduce zeros, unless the operation is the caller's.
        detail::absorb_each(reducer, totals, values,
                            std::is_empty_v<reducer_of<Stage>> ? all_lanes<Width> : at.active);
      } else {
        detail::absorb_all(reducer, totals[0], values, at.active);
      }
    };
    const auto tidy = [&] {
      if (!Plain) detail::tidy(reducer, totals);
    };
    walk(over, absorb, tidy, [&](packs_of<Stage>& packs) {
      if constexpr (!has_vector_loops) {
        walk_packs<batch_of<typename Stage::value_node>>(packs, absorb, tidy);
      } else {
        detail::with_wide_vectors([&] { absorb_runs(packs, totals[0]); });
      }
    });
  }

  template <class Statement>
  FANCY_HD void run(const pass<offset, Statement>& last) {
#if defined(__CUDA_ARCH__)
    constexpr bool reads_more_than_results = (leaves_of<Statement> > Statement::facts.reductions + 1);
    if constexpr (OnDevice && Across && (Width == 1 || !is_specialised) && reads_more_than_results) {
      if (launch.writes_as_warps)
        return detail::run_rows_as_a_warp<cursor<dense_code::packs, Statement>>(
            last, launch, this->item, this->exists ? row_lanes : 0, held);
    }
#endif
    const auto write = [&](const auto& values, const auto& at) { last.statement.write(at, values); };
    const auto nothing = [] {};
    walk(last, write, nothing, [&](packs_of<Statement>& packs) {
      if constexpr (!has_vector_loops) {
        walk_packs<1>(packs, write, nothing);
      } else {
        detail::with_wide_vectors([&] { walk_packs<1>(packs, write, nothing); });
      }
    });
  }

 private:
  static constexpr int lanes = Across ? 1 : Width;  // elements of a line in an item
  static constexpr bool parks_rows = OnDevice && !Across;

  /// A batch is the packs that a thread has in flight. With one, a formula of gathered rows is mostly
  /// waiting.
  template <class Node>
  static constexpr bool comes_in_pairs =
      Plain && indexed<Node> && !holds_reductions<Node> && leaves_of<Node> <= 4;
  template <class Node>
  static constexpr int batch_of = OnDevice && loads_ahead<Node> ? 4
                                  : comes_in_pairs<Node>        ? 2
                                                                : 1;

  template <dense_code Code, class Tree>
  using cursor = pass_cursor<dense_mode<offset, OnDevice, Across, Code, Code == dense_code::packs && Plain>,
                             Code == dense_code::packs ? Width : 1, leaves_of<Tree>, Held>;

  /// A member's packs in one line.
  template <class Tree>
  struct packs_of {
    const pass<offset, Tree>& over;
    offset (&offsets)[leaves_of<Tree>];
    parked_place& parked;
    int trips;
    bool is_first;
  };

  template <class Tree>
  FANCY_HD auto next(packs_of<Tree>& packs) const {
    cursor<dense_code::packs, Tree> at(packs.over.walk, launch.faults, held, row_lanes, packs.offsets);
    at.is_first = packs.is_first;
    at.parked = packs.parked;
    packs.is_first = false;
    packs.over.walk.advance(packs.offsets, 1, packs.over.walk.trip);
    if constexpr (parks_rows) packs.parked += launch.parked_trip_bytes;
    return at;
  }

  /// Calls `use_packs` for this thread's packs in each line, `use(values, cursor)` for its other elements,
  /// and `tidy()` between lines. A row's items go round its team, from line to line.
  template <class Tree, class Use, class Tidy, class UsePacks>
  FANCY_HD void walk(const pass<offset, Tree>& over, const Use& use, const Tidy& tidy,
                     const UsePacks& use_packs)
    requires(!Plain)
  {
    const auto& tables = over.walk;
    const unsigned head = !Across && tables.follows_lead ? head_ : 0;
    const offset packs = (tables.columns - head) / lanes;
    const offset first_item = offset{this->split} * tables.item_stride;
    const offset first_line = offset{this->split} * tables.line_stride;
    const int items = share_of(packs, first_item, tables.split_items);
    this->as_members([&](unsigned member, unsigned thread) {
      parked_place parked = {};
      if constexpr (parks_rows)
        parked = detail::first_parked_place(this->shared + launch.first_parked_byte, thread);
      offset line[leaves_of<Tree>];
      tables.place(line, launch.rows, this->item);
      tables.move(line, 1, first_line);
      auto item = static_cast<int>(member);
      bool starts_row = this->split == 0;
      FANCY_ROW_LOOP
      for (int lines = share_of(tables.lines, first_line, tables.split_lines); lines > 0; --lines) {
        offset offsets[leaves_of<Tree>] = {};
        const bool has_packs = resolve(over, line, offsets);
        // Where the members share the items evenly, a specialised kernel knows how many each has.
        const bool is_even = is_specialised && items > 0 && (items & (this->size() - 1)) == 0;
        if (has_packs && (is_even || item < items)) {
          tables.advance(offsets, 1, line);
          tables.move(offsets, 0, head + (first_item + item) * lanes);
          const int trips = ((items - (is_even ? 0 : item) - 1) >> this->layout.member_bits) + 1;
          packs_of<Tree> own{over, offsets, parked, trips, starts_row && item == 0};
          use_packs(own);
          item += trips << this->layout.member_bits;
        }
        if constexpr (!Across) {
          const offset packed = has_packs ? packs * Width : 0;
          if (packed < tables.columns && first_item == 0)
            walk_singles(over, line, member, head, packed, starts_row && packed == 0, use);
        }
        item = has_packs ? item - items : item;
        starts_row = false;
        if (lines > 1 || !runs_as_one_member) tidy();
        tables.move(line, 1, 1);
      }
    });
  }

  /// The same for one whole line. Only a statement's one element, or a missed index, leaves it to singles.
  template <class Tree, class Use, class Tidy, class UsePacks>
  FANCY_HD void walk(const pass<offset, Tree>& over, const Use& use, const Tidy& /*tidy*/,
                     const UsePacks& use_packs)
    requires Plain
  {
    const auto& tables = over.walk;
    this->as_members([&](unsigned member, unsigned thread) {
      offset line[leaves_of<Tree>];
      tables.place(line, launch.rows, this->item);
      offset offsets[leaves_of<Tree>] = {};
      if ((is_stage<Tree> || tables.columns > 1) && resolve(over, line, offsets)) {
        const int trips = (tables.columns / Width + this->size() - 1 - member) >> this->layout.member_bits;
        if (trips == 0) return;
        parked_place parked = detail::first_parked_place(this->shared + launch.first_parked_byte, thread);
        tables.advance(offsets, 1, line);
        tables.move(offsets, 0, member * Width);
        packs_of<Tree> own{over, offsets, parked, trips, member == 0};
        use_packs(own);
      } else if constexpr (!is_stage<Tree> || indexed<Tree>) {
        walk_singles(over, line, member, 0, 0, true, use);
      }
    });
  }

  static FANCY_HD int share_of(offset all, offset first, unsigned most) {
    return static_cast<int>(detail::min_of<std::make_signed_t<offset>>(
        static_cast<std::make_signed_t<offset>>(all - first), most));
  }

  /// Finds how far a line's indices move each leaf, and returns whether packs can go there. A bad index is
  /// left to the single elements.
  template <class Tree>
  FANCY_HD bool resolve(const pass<offset, Tree>& over, const offset (&line)[leaves_of<Tree>],
                        offset (&distances)[leaves_of<Tree>]) {
    bool missed = false;
    if constexpr (!Across && indexed<Tree>) {
      if (over.walk.columns < Width) return false;
      const fault_sink none;
      cursor<dense_code::resolving, Tree> at(over.walk, none, held, 1, line);
      at.resolved = distances;
      at.missed = &missed;
      detail::write_to<0>(over.statement.target, at, over.statement.load(at), discard{});
      if (parks_rows && over.walk.parks) {
        FANCY_FOR(leaf, leaves_of<Tree>) {
          if (leaf >= 64 || (Tree::facts.indexed_leaves >> leaf % 64 & 1) != 0)
            parked_.check(over.walk.uses[leaf], distances[leaf]);
        };
        parked_.is_sound = parked_.is_sound && !missed;
      }
    }
    return !missed && parked_.is_sound;
  }

  template <int Batch, class Tree, class Use, class Tidy>
  FANCY_HD void walk_packs(packs_of<Tree>& packs, const Use& use, const Tidy& tidy) const {
    const pass<offset, Tree>& over = packs.over;
    auto trips = static_cast<unsigned>(packs.trips);
    if constexpr (parks_rows) {
      if (over.walk.fetches) park(packs);
    }
    if constexpr (Batch > 1) {
      const cursor<dense_code::packs, Tree> any(over.walk, launch.faults, held, row_lanes, packs.offsets);
      FANCY_NO_UNROLL
      for (; trips >= Batch; trips -= Batch) {
        if constexpr (loads_ahead<typename Tree::value_node>) {
          decltype(over.statement.load(any)) loaded[Batch];
          FANCY_UNROLL
          for (auto& values : loaded) values = over.statement.load(next(packs));
          FANCY_UNROLL
          for (const auto& values : loaded) use(values, any);
        } else {
          const auto early = detail::fetch<Tree::value_leaf>(over.statement.value, next(packs));
          const auto late = detail::fetch<Tree::value_leaf>(over.statement.value, next(packs));
          use(detail::computed(over.statement.value, any, early), any);
          use(detail::computed(over.statement.value, any, late), any);
        }
        if (trips % untidy_trips < Batch) tidy();
      }
    }
    // Only gathered packs are worth asking for before their own trip.
    [[maybe_unused]] constexpr unsigned ahead = !indexed<Tree> ? 0 : OnDevice ? 8 : 16;
    constexpr bool asks_ahead =
        Across && Batch == 1 && (!OnDevice || (!is_specialised && is_stage<Tree> && indexed<Tree>));
    if constexpr (asks_ahead && ahead > 0) {
      FANCY_NO_UNROLL
      for (unsigned trip = OnDevice ? 1 : 0; over.walk.fetches && trip < detail::min_of(trips, ahead); ++trip)
        ask_for_later_pack(packs, trip);
    }
    using row = row_cursor<cursor<dense_code::packs, Tree>, leaves_of<Tree>>;
    [[maybe_unused]] typename row::row_values of_row = {};
    [[maybe_unused]] bool starts_row_values = true;
    FANCY_ROW_LOOP
    for (; trips > 0; --trips) {
      if constexpr (asks_ahead) {
        if (over.walk.fetches && trips > ahead) ask_for_later_pack(packs, ahead);
      }
      const auto at = next(packs);
      if constexpr (holds_reductions<Tree> && !is_specialised) {
        use(over.statement.load(row{at, of_row, starts_row_values}), at);
        starts_row_values = Across && over.walk.reads_stored_results;
      } else {
        use(over.statement.load(at), at);
      }
      if (Batch == 1 && trips % untidy_trips == 0) tidy();
    }
  }

  /// A CPU reduces neighbours where they lie, and anything else from a buffer.
  template <class Stage, class State>
  FANCY_HD void absorb_runs(packs_of<Stage>& packs, State& total) const {
    constexpr int run_trips = 64;
    constexpr int leaf = Stage::value_leaf;
    const Stage& stage = packs.over.statement;
    const auto& node = *detail::without_positions(&stage.value);
    using node_type = std::remove_cvref_t<decltype(node)>;
    using T = typename node_type::value_type;
    for (; packs.trips > 0; packs.trips -= run_trips) {
      const int trips = detail::min_of(packs.trips, run_trips);
      const cursor<dense_code::packs, Stage> first(packs.over.walk, launch.faults, held, all_lanes<Width>,
                                                   packs.offsets);
      pack<T, Width * run_trips> buffer;
      const void* run = &buffer;
      if (plain_gather<node_type> && packs.over.walk.lanes.is_vector[leaf]) {
        detail::for_each_read<leaf>(node, first, [&](const auto* start, int /*leaf*/) { run = start; });
        packs.over.walk.advance(packs.offsets, trips, packs.over.walk.trip);
      } else {
        buffer[0] = zero<T>();  // or g++ warns that it may be empty
        for (int trip = 0; trip < trips; ++trip)
          detail::put_lanes(&buffer[trip * Width], node.template load<leaf>(next(packs)));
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
                             unsigned member, unsigned head, offset packed, bool is_first,
                             const Use& use) const {
    FANCY_NO_UNROLL
    for (offset single = member; single < over.walk.columns - packed; single += this->size()) {
      cursor<dense_code::single, Tree> at(over.walk, launch.faults, held, 1, line);
      over.walk.move(at.first, 0, single < head ? single : single + packed);
      at.is_first = is_first && single == 0;
      use(over.statement.load(at), at);
    }
  }

  template <class Tree>
  FANCY_HD void park(const packs_of<Tree>& packs) const {
    const auto& tables = packs.over.walk;
    const cursor<dense_code::packs, Tree> at(tables, launch.faults, held, all_lanes<Width>, packs.offsets);
    detail::for_each_read<Tree::value_leaf>(packs.over.statement.value, at, [&](const auto* first, int leaf) {
      if constexpr (can_park(sizeof(*first) * Width)) {
        if (!tables.uses[leaf].fetches) return;
        parked_place to = packs.parked + tables.uses[leaf].parked_at;
        FANCY_ROW_LOOP
        for (int trip = 0; trip < packs.trips;
             ++trip, to += launch.parked_trip_bytes, first += tables.trip[leaf])
          detail::start_parking<sizeof(*first) * Width>(to, first);
      }
    });
    detail::finish_parking();
  }

  /// Asks for a pack some trips ahead. A walk down columns reads more lines than a CPU's hardware can follow,
  /// so that also asks for the neighbours, which a later walk will read.
  template <class Tree>
  FANCY_HD void ask_for_later_pack(const packs_of<Tree>& packs, unsigned trips_ahead) const {
    const auto& tables = packs.over.walk;
    const fault_sink none;
    cursor<dense_code::packs, Tree> later(tables, none, held, row_lanes, packs.offsets);
    tables.advance(later.first, trips_ahead, tables.trip);
    detail::for_each_read<Tree::value_leaf>(packs.over.statement.value, later,
                                            [&](const auto* first, int leaf) {
                                              if (!tables.uses[leaf].fetches) return;
                                              if (indexed<Tree>) detail::ask_for(first, 0);
                                              if (!OnDevice) detail::ask_for(first, 128);
                                            });
  }

  unsigned head_ = 0;  // elements of the row before the first that is aligned
  parking<offset> parked_;
};

}  // namespace fancy::detail
