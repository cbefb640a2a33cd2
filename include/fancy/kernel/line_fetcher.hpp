// Brings a thread's packs of a line nearer before their turn: into shared memory, or into a cache.
#pragma once

#include <fancy/kernel/pass_cursor.hpp>
#include <fancy/node/mapped.hpp>

namespace fancy::detail {

template <bool OnDevice>
using dense_offset = std::conditional_t<OnDevice, uint32_t, uint64_t>;

/// The path as some code of a pass sees it.
FANCY_HD constexpr path_kind path_of(path_kind path, dense_code code, bool reduces) {
  path.has_lane_indices = path.has_lane_indices && !reduces;
  return code == dense_code::packs ? path : path_kind{};
}

/// A member's packs in one line.
template <class Offset, class Tree>
struct packs_of {
  const pass<Offset, Tree>& over;
  Offset (&offsets)[leaves_of<Tree>];
  parked_place& parked;
  int trips;
  bool is_first;
};

template <bool OnDevice, bool Across, int Width, class Held, path_kind Path>
class line_fetcher {
  using offset = dense_offset<OnDevice>;

 public:
  static constexpr bool parks_rows =
      dense_mode<offset, OnDevice, Across, dense_code::packs, Path>::parks_rows;

  static constexpr int short_width = detail::min_of(Width, 4);

  template <dense_code Code, class Tree, path_kind Own = Path>
  using cursor =
      pass_cursor<dense_mode<offset, OnDevice, Across, Code, detail::path_of(Own, Code, is_stage<Tree>)>,
                  Code == dense_code::packs         ? Width
                  : Code == dense_code::short_packs ? short_width
                                                    : 1,
                  leaves_of<Tree>, Held>;

  const row_launch<offset>& launch;
  Held held;
  lane_mask row_lanes = all_lanes<Width>;

  FANCY_HD explicit line_fetcher(const row_launch<offset>& plan) : launch(plan) {}

  /// Asks L2 for the `number`th cache line among the columns [start, end) of a line.
  template <class Tree>
  static FANCY_HD void ask_for_line(const pass<offset, Tree>& over, const offset (&line)[leaves_of<Tree>],
                                    offset start, offset end, unsigned number) {
    const auto ask = [&]<int Leaf>(const auto& source, leaf_number<Leaf> /*leaf*/) {
      const offset column =
          start + number * detail::largest(read_ahead::line_bytes / sizeof(*source.data), 1);
      if ((over.walk.asked_leaves >> Leaf & 1) != 0 && column < end)
        detail::ask_for(source.data + offset{line[Leaf] + column});
    };
    detail::for_each_source<Tree::value_leaf, entered::none>(over.statement.value, ask);
  }

  template <class Tree>
  FANCY_HD void park(const packs_of<offset, Tree>& packs, int trips) const {
    const auto& tables = packs.over.walk;
    const cursor<dense_code::packs, Tree> at(tables, launch.faults, held, all_lanes<Width>, packs.offsets);
    unsigned masked = 0;
    if constexpr (Across) {
      auto last = at;
      tables.advance(last.first, trips - 1, tables.trip);
      masked =
          tables.lone_chunks & detail::masked_leaves<Tree::value_leaf>(packs.over.statement.value, at, last);
    }
    detail::for_each_read<Tree::value_leaf>(packs.over.statement.value, at, [&](const auto* first, int leaf) {
      if constexpr (can_park(sizeof(*first) * Width)) {
        if (leaf < 32 && (masked >> leaf & 1) != 0) return;
        if (!tables.uses[leaf].fetches || (Across && tables.uses[leaf].parked_at < 0)) return;
        parked_place to = packs.parked + tables.uses[leaf].parked_at;
        const auto step = static_cast<std::int32_t>(tables.trip[leaf]);
        if constexpr (!Across && (!Path.is_plain || Path.takes_loose_leaves) &&
                      parks_by_words(sizeof(*first), Width)) {
          if (!tables.lanes.is_vector[leaf]) {
            FANCY_ROW_LOOP
            for (int trip = 0; trip < trips; ++trip, to += launch.parked_trip_bytes, first += step)
              detail::start_parking_words(to, first, Path.takes_loose_leaves ? tables.lanes.step[leaf] : 1);
            return;
          }
        }
        FANCY_ROW_LOOP
        for (int trip = 0; trip < trips; ++trip, to += launch.parked_trip_bytes, first += step)
          detail::start_parking<sizeof(*first) * Width>(to, first);
      }
    });
    detail::finish_parking();
  }

  /// Evaluates the formula for all of a member's packs, with the loads of a few in flight together.
  template <bool Loose, class Tree>
  FANCY_HD void park_formula(const packs_of<offset, Tree>& packs) const {
    constexpr path_kind own{.is_plain = Path.is_plain,
                            .rereads = false,
                            .has_only_vectors = Path.is_plain && !Loose,
                            .takes_vectors = !Loose,
                            .takes_loose_leaves = Loose};
    const auto& tables = packs.over.walk;
    cursor<dense_code::packs, Tree, own> at(tables, launch.faults, held, all_lanes<Width>, packs.offsets);
    parked_place to = packs.parked;
    const auto park_all = [&]<int Leaf>(const formula& node, leaf_number<Leaf> /*first*/) {
      using loads = decltype(detail::fetch<Leaf>(node, at));
      constexpr int batch =
          detail::largest(detail::min_of<int>(formula_bytes_in_flight / sizeof(loads), 4), 1);
      FANCY_NO_UNROLL
      for (int left = packs.trips; left > 0; left -= batch) {
        // Beyond the end it loads the last pack again: a branch would keep the loads apart.
        loads fetched[batch];
        FANCY_FOR(k, batch) {
          fetched[k] = detail::fetch<Leaf>(node, at);
          tables.advance(at.first, k + 1 < left ? 1 : 0, tables.trip);
        };
        FANCY_FOR(k, batch) {
          detail::park_words(to, detail::words_of(detail::computed(node, at, fetched[k])));
          to += k + 1 < left ? launch.parked_trip_bytes : 0;
        };
      }
    };
    detail::at_first_subtree<formula, Tree::value_leaf>(packs.over.statement.value, park_all);
  }

  /// Asks for a pack some trips ahead. A walk down columns reads more lines than a CPU's hardware can follow,
  /// so that also asks for the neighbours, which a later walk will read.
  template <class Tree>
  FANCY_HD void ask_for_later_pack(const packs_of<offset, Tree>& packs, unsigned trips_ahead) const {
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

 private:
  using formula = typename Held::parked_formula;

  /// With more, registers would spill, which costs more than the waits do.
  static constexpr int formula_bytes_in_flight = Path.is_plain ? 128 : 64;
};

}  // namespace fancy::detail
