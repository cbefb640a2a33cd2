// The kernel across rows, for a table of distances or products: each row pairs a line of one operand with a
// line of another. A block takes a square of rows, and so reads each line once for many of them.
#pragma once

#include <fancy/kernel/reduction_kernel.hpp>
#include <fancy/kernel/sheet_runner.hpp>
#include <fancy/kernel/thread_block.hpp>

namespace fancy::detail {

template <class Operand>
concept may_pair = leaves_of<Operand> >= 2 && leaves_of<Operand> <= 4 && is_formula_of_memory<Operand>;

/// A square has so many items each way: packs across the innermost axis of the rows, and places down the
/// next.
inline constexpr unsigned square_side = 16;

/// A *panel* is a leaf's packs along one side, for some columns, in shared memory. Each thread brings one.
inline constexpr unsigned panel_columns = block_threads / square_side;
static_assert(panel_columns <= untidy_trips);

/// The pack to spare keeps the threads that fill a panel to different banks.
inline constexpr unsigned panel_pitch = square_side + 1;

/// The room of any leaf's pack.
FANCY_HD constexpr unsigned panel_pack_bytes(int bytes) {
  unsigned room = 4;
  while (room < static_cast<unsigned>(bytes)) room *= 2;
  return room;
}

struct pair_layout {
  uint32_t packs, height;  // the items of a table, across and down
  divider<uint32_t> squares_across, squares_down;
  unsigned leaves_across;  // a bit for each that moves that way; the others may move down
};

struct pair_mode : sheet_mode {
  static constexpr bool is_across = true;
  static constexpr bool lanes_share_results = false;
};

template <class T, int Width>
struct panel_pack {
  using words = vector_words<detail::panel_pack_bytes(sizeof(T) * Width)>;

  parked_place place;

  FANCY_HD auto load() const {
    const words whole = *detail::parked_elements<const words>(place);
    pack<T, Width> values;
    ::memcpy(static_cast<void*>(&values), &whole, sizeof(values));
    return values;
  }

  FANCY_HD void store(const pack<T, Width>& values) const {
    words whole{};
    ::memcpy(&whole, &values, sizeof(values));
    *detail::parked_elements<words>(place) = whole;
  }
};

/// It has no use for its offsets.
template <int Width, int Leaves, class Held>
struct panel_cursor : pass_cursor<pair_mode, Width, Leaves, Held> {
  const parked_place (&packs)[Leaves];  // in the first column
  unsigned shift;

  FANCY_HD const panel_cursor& root() const { return *this; }

  template <int Leaf, int, class T>
  FANCY_HD panel_pack<std::remove_const_t<T>, Width> in_sheet(T* /*data*/, lane_mask /*lanes*/) const {
    return {packs[Leaf] + shift};
  }
};

/// A thread's square, and its item there.
struct square_place {
  uint32_t first_pack, first_place, table;
  // A thread shares each pack with a near neighbour, which halves its turns at shared memory.
  unsigned across, down;

  FANCY_HD square_place(const pair_layout& pairs, thread_id id)
      : first_pack(pairs.squares_across.split_off(id.block) * square_side),
        first_place(pairs.squares_down.split_off(id.block) * square_side),
        table(id.block),
        across(id.thread / 2 % square_side),
        down(id.thread / (2 * square_side) * 2 + id.thread % 2) {}

  FANCY_HD bool exists(const pair_layout& pairs) const {
    return first_pack + across < pairs.packs && first_place + down < pairs.height;
  }

  /// The nearest that exists.
  FANCY_HD uint32_t item_at(const pair_layout& pairs, unsigned any_across, unsigned any_down) const {
    return (table * pairs.height + detail::min_of(first_place + any_down, pairs.height - 1)) * pairs.packs +
           detail::min_of(first_pack + any_across, pairs.packs - 1);
  }
};

template <int Width, class Held>
class pair_runner
    : public dense_runner<true, true, Width, Held, path_kind{.is_plain = true, .rereads = false}> {
  using plain_runner = dense_runner<true, true, Width, Held, path_kind{.is_plain = true, .rereads = false}>;

 public:
  using plain_runner::launch;

  FANCY_HD pair_runner(const row_launch<uint32_t>& plan, const pair_layout& pairs, square_place place,
                       unsigned own_thread, unsigned char* shared_memory)
      : plain_runner(plan, thread_of(place.item_at(pairs, place.across, place.down)), shared_memory),
        pairs_(pairs),
        place_(place),
        threads_{own_thread} {
    this->exists = place.exists(pairs);
  }

  template <class Stage>
  static constexpr unsigned pack_bytes = detail::panel_pack_bytes(Stage::value_node::facts.widest * Width);
  template <class Stage>
  static constexpr unsigned panel_bytes = panel_columns * panel_pitch * pack_bytes<Stage>;

  /// On a CPU each thread fills whole panels, since it has its totals to keep meanwhile.
  template <class Stage, class Totals>
  FANCY_HD void reduce(const pass<uint32_t, Stage>& over, Totals& totals) {
    const auto& reducer = over.statement.writer.reducer;
    parked_place packs[leaves_of<Stage>] = {};
    for (int leaf = Stage::value_leaf; leaf < leaves_of<Stage>; ++leaf)
      packs[leaf] = detail::kept_in_register(
          pack_in<Stage>(leaf, 0, (pairs_.leaves_across >> leaf & 1) != 0 ? place_.across : place_.down));
    const uint32_t no_offsets[leaves_of<Stage>] = {};
    const lane_mask absorbed = std::is_empty_v<reducer_of<Stage>> ? all_lanes<Width> : this->row_lanes;
    const auto absorb = [&](unsigned column) {
      const panel_cursor<Width, leaves_of<Stage>, Held> at{
          {over.walk, launch.faults, this->held, this->row_lanes, no_offsets},
          packs,
          column * panel_pitch * pack_bytes<Stage>};
      detail::absorb_each(reducer, totals, over.statement.load(at), absorbed);
    };
    per_thread<lines_of<Stage>> lines;
    threads_.each_alone([&](unsigned thread) { lines[thread] = lines_for(over, thread); });
    FANCY_NO_UNROLL
    for (uint32_t first = 0; first < over.walk.columns; first += panel_columns) {
      threads_.each([&](unsigned thread) { fill(over, lines[thread], first, thread); });
      const unsigned columns = this->exists ? detail::min_of(over.walk.columns - first, panel_columns) : 0;
      unsigned column = 0;
      FANCY_NO_UNROLL
      for (; column + batch <= columns; column += batch) {
        FANCY_FOR(k, batch) { absorb(column + k); };
      }
      FANCY_NO_UNROLL
      for (; column < columns; ++column) absorb(column);
      detail::tidy(reducer, totals);
      threads_.wait();
    }
  }

  template <class Statement>
  FANCY_HD void run(const pass<uint32_t, Statement>& last) {
    if (this->exists) plain_runner::run(last);
  }

 private:
  static constexpr int batch = Width <= 4 ? 4 : 2;  // of columns, whose loads are in flight together

  /// Where a thread's packs for the panels start.
  template <class Stage>
  struct lines_of {
    uint32_t first[leaves_of<Stage>];
    uint32_t last_lane;
  };

  static FANCY_HD thread_id thread_of(uint32_t item) {
    return {item / block_threads, 0, item % block_threads};
  }

  template <class Stage>
  FANCY_HD parked_place pack_in(int leaf, unsigned column, unsigned side_place) const {
    return detail::parked_place_of(this->shared) + (leaf - Stage::value_leaf) * panel_bytes<Stage> +
           (column * panel_pitch + side_place) * pack_bytes<Stage>;
  }

  /// No leaf moves both ways, so the items of the square's diagonal have all the lines.
  template <class Stage>
  FANCY_HD lines_of<Stage> lines_for(const pass<uint32_t, Stage>& over, unsigned thread) const {
    const unsigned side_place = thread / panel_columns;
    lines_of<Stage> lines;
    over.walk.place(lines.first, launch.rows, place_.item_at(pairs_, side_place, side_place));
    const uint32_t first_row = detail::min_of(place_.first_pack + side_place, pairs_.packs - 1) * Width;
    lines.last_lane = detail::min_of<uint32_t>(launch.rows.columns - first_row, Width) - 1;
    return lines;
  }

  template <class Stage>
  FANCY_HD void fill(const pass<uint32_t, Stage>& over, const lines_of<Stage>& lines, uint32_t first,
                     unsigned thread) const {
    const unsigned column = thread % panel_columns;
    if (first + column >= over.walk.columns) return;
    layered_cursor<narrow_mode<true, false>, Width, leaves_of<Stage>> at{
        over.walk.lanes, launch.faults, all_lanes<Width>, {}, {}, lines.last_lane};
    FANCY_FOR(leaf, leaves_of<Stage>) { at.first[leaf] = lines.first[leaf]; };
    FANCY_FOR(lane, Width) { at.layer[lane] = detail::min_of<uint32_t>(lane, lines.last_lane); };
    over.walk.move(at.first, 0, first + column);
    detail::for_each_source<Stage::value_leaf, entered::none>(
        over.statement.value, [&]<class Source, int Leaf>(const Source& source, leaf_number<Leaf> /*leaf*/) {
          panel_pack<typename Source::value_type, Width>{pack_in<Stage>(Leaf, column, thread / panel_columns)}
              .store(source.template load<Leaf>(at));
        });
  }

  const pair_layout& pairs_;
  square_place place_;
  thread_block threads_;
};

template <class Across>
struct pair_kernel;

template <int Width, class Statement, class Room>
struct pair_kernel<reduction_kernel<true, row_kernel::across, Width, Statement, Room>> {
  using across_kernel = reduction_kernel<true, row_kernel::across, Width, Statement, Room>;
  using runner = pair_runner<Width, typename across_kernel::results>;
  using stage_type = typename Room::stage_type;
  static constexpr int width = Width;
  static constexpr int resident_blocks = 4;
  static constexpr int shared_bytes =
      leaves_of<typename stage_type::value_node> * runner::template panel_bytes<stage_type>;

  across_kernel across;
  pair_layout pairs;

  FANCY_HD void operator()(thread_id id, unsigned char* shared) const {
    runner part(across.all.launch, pairs, square_place(pairs, id), id.thread, shared);
    across.run_passes(part);
  }
};

}  // namespace fancy::detail
