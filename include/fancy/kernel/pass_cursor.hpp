// The cursor of a pass. It also knows the results that its thread holds, and the packs that it has parked.
#pragma once

#include <fancy/kernel/parking.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/node/reduced.hpp>

namespace fancy::detail {

template <bool OnDevice>
struct general_mode : walk_mode<uint64_t, OnDevice, false, false> {
  static constexpr bool is_across = false;
  static constexpr bool holds_results = true;
  static constexpr bool has_vectors = false;
  static constexpr bool is_plain = false;
};

/// A dense pass has its tree more than once.
enum class dense_code : std::uint8_t {
  packs,
  single,       // for the ends of a line
  left_over,    // the same after spaced packs, whose indices it shares
  short_packs,  // for a plain line that has indices, and makes no vectors
  resolving,    // for the indices that a whole line shares; see node/resolve.hpp
};

template <class Offset, bool OnDevice, bool Across, dense_code Code, path_kind Path = path_kind{}>
struct dense_mode : walk_mode<Offset, OnDevice, OnDevice, !Path.has_lane_indices> {
  static constexpr bool is_across = Across;
  static constexpr bool holds_results = true;
  static constexpr bool is_plain = Path.is_plain;
  static constexpr bool lanes_share_results = !Across;
  static constexpr bool holds_all_results = !Across || !Path.takes_stored_results;
  static constexpr bool skips_masked_packs = !Across || !Path.is_plain;
  static constexpr bool looks_for_broadcasts = Across && !is_specialised;  // its optimiser finds them
  static constexpr bool resolves_indices = Code == dense_code::resolving;
  static constexpr bool indices_are_resolved =
      (Code == dense_code::packs || Code == dense_code::left_over) && !Across;
  static constexpr bool has_plain_leaves = Path.is_plain && !Path.takes_loose_leaves && indices_are_resolved;
  static constexpr bool has_only_vectors = Path.has_only_vectors;
  static constexpr bool has_vectors = Path.takes_vectors && Code != dense_code::short_packs;
  static constexpr bool shares_loads = Across && (!Path.is_plain || Path.takes_short_packs);
  static constexpr bool parks_rows =
      OnDevice && Code == dense_code::packs && (Across ? !Path.is_plain && !is_specialised : Path.rereads);
  static constexpr int widest_spliced = Path.splices_target ? widest_spliced_row : 0;
};

template <class Stage, int Most, int Lanes>
struct held_results {
  pack<typename reducer_of<Stage>::result, Lanes> of_instance[Most];
};

/// Registers cannot be indexed.
template <class Stage, int Most, int Lanes>
FANCY_HD auto instance_of(const held_results<Stage, Most, Lanes>& all, int instance) {
  auto chosen = all.of_instance[0];
  FANCY_UNROLL
  for (int k = 1; k < Most; ++k)
    if (instance >= k) chosen = all.of_instance[k];
  return chosen;
}

template <class Mode, int Width, int Leaves, class Held>
struct pass_cursor : run_cursor<Mode, Width, Leaves> {
  using offset = typename Mode::offset;

  static constexpr bool steps_from_first = sizeof(offset) == 4 && !is_specialised;
  static constexpr bool is_never_off = Mode::is_plain;
  using parked_formula = std::conditional_t<Mode::parks_rows, typename Held::parked_formula, void>;

  const pass_walk<offset, Leaves>& walk;
  const Held& results;
  parked_place parked = {};  // this thread's packs of this item
  bool is_first = false;     // of its row
  // Only while resolving.
  offset* resolved = nullptr;
  bool* missed = nullptr;

  FANCY_HD pass_cursor(const pass_walk<offset, Leaves>& tables, const fault_sink& sink,
                       const Held& held_so_far, lane_mask lanes, const offset (&offsets)[Leaves])
      : run_cursor<Mode, Width, Leaves>{tables.lanes, sink, lanes, {}}, walk(tables), results(held_so_far) {
    FANCY_FOR(leaf, Leaves) { this->first[leaf] = offsets[leaf]; };
  }

  FANCY_HD const pass_cursor& root() const { return *this; }

  template <int Leaf>
  FANCY_HD bool holds() const {
    return Mode::holds_all_results || walk.uses[Leaf].held >= 0;
  }

  template <class Stage, int Leaf, int Lanes>
  FANCY_HD auto held() const {
    const auto chosen = detail::instance_of<Stage>(results, walk.uses[Leaf].held);
    return detail::generate<Lanes>([&](int lane) { return chosen[Mode::is_across ? lane : 0]; });
  }

  template <int Leaf>
  FANCY_HD bool is_parked() const {
    return walk.uses[Leaf].parked_at >= 0 && this->active == all_lanes<Width>;
  }

  template <int Leaf, std::size_t Bytes>
  FANCY_HD auto parked_words() const {
    return detail::parked_words<Bytes>(parked + walk.uses[Leaf].parked_at);
  }

  /// A formula has the first place.
  template <std::size_t Bytes>
  FANCY_HD auto words_of_formula() const {
    return detail::parked_words<Bytes>(parked);
  }

  /// A target with one place for a whole row is written by the row's first element alone.
  template <int Leaf>
  FANCY_HD lane_mask writing_lanes() const {
    if (!walk.uses[Leaf].is_one_place) return this->active;
    return !is_first ? 0 : Mode::is_across ? this->active : this->active & (0 - this->active);
  }
};

template <int Width, int Leaves>
using kept_row_values = kept_bytes<8 * Width>[Leaves];

/// A function of results alone is evaluated for a thread's first pack, and kept for its others. That pack has
/// at most `Widest` lanes, and no later one has more.
template <class Cursor, int Leaves, int Widest = Cursor::width>
struct row_cursor : Cursor {
  using row_values = kept_row_values<Widest, Leaves>;

  row_values& of_row;  // by the function's first leaf
  bool starts_row_values;

  template <class Pack>
  static FANCY_HD Pack of_own_row(const Pack& kept) {
    return kept;
  }
};

}  // namespace fancy::detail
