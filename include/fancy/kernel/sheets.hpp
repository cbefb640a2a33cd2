// A *sheet* is a block's rows of one operand, copied to shared memory. The copies are coalesced whatever the
// rows' length and alignment, and they need nothing from a tree's type.
#pragma once

#include <fancy/kernel/bulk_copy.hpp>

namespace fancy::detail {

/// Of a pack that is read from sheets.
inline constexpr int sheet_width = 4;

inline constexpr int most_sheets = 10;

/// Shared memory starts with an arrival for each sheet. Each list then has an offset for every row of the
/// block.
inline constexpr int first_list_byte = most_sheets * arrival_bytes;

enum class sheet_copy : std::uint8_t {
  run,  // its rows follow each other, and lie as far from an aligned place as they do in the sheet
  words,
  bytes,
};

/// Offsets count elements from `data`. A unit is the word or the byte that a copy takes at a time.
struct sheet {
  unsigned char* data;
  unsigned element_bytes;
  unsigned most_rows;  // 1 if all rows are alike
  unsigned at, pitch;  // in bytes of shared memory
  unsigned threads;    // that have a part in its copy
  int list;            // which has its rows' offsets; -1 for a run whose rows are all `row_step` apart
  sheet_copy copy;
  uint32_t first, row_step;

  // Where it is no run.
  unsigned units;             // of a row
  unsigned unit_bits;         // of the units in an element
  int64_t unit_step;          // bytes from those to the next
  divider<uint32_t> walkers;  // threads on a row
  unsigned trip_list_bytes, trip_bytes;
};

struct sheet_layout {
  unsigned rounds = 0;  // rows that a team takes in turn; 0 if the launch has no sheets
  unsigned block_rows;
  unsigned stretch;  // the columns of one member
  // The sheets are the sources that are no runs, those that are, and then the targets.
  unsigned first_run, first_target, count;
  bool has_lists;
  sheet sheets[most_sheets];
};

/// One block's sheets.
class sheet_block {
 public:
  FANCY_HD sheet_block(const sheet_layout& layout, unsigned block, uint32_t all_rows, unsigned char* shared)
      : first_row(block * layout.block_rows),
        rows(detail::min_of(all_rows - first_row, layout.block_rows)),
        layout_(layout),
        start_(detail::kept_in_register(detail::parked_place_of(shared))) {}

  const uint32_t first_row;
  const unsigned rows;

  FANCY_HD parked_place start() const { return start_; }

  FANCY_HD uint32_t& listed(unsigned list, unsigned row) const {
    return *detail::parked_elements<uint32_t>(listed_at(list, row));
  }

  FANCY_HD void copy_in(unsigned thread) const {
    for_runs<bulk_copy::copiers>(layout_.first_run, layout_.first_target, thread, [](const run& own) {
      bulk_copy::start(own.copier, own.sheet + own.head, own.data + own.head, own.body, own.arrival);
    });
    FANCY_NO_UNROLL
    for (unsigned k = 0; k < layout_.first_run; ++k) {
      const sheet& own = layout_.sheets[k];
      // A warp waits for single bytes, so each sheet starts with another.
      const unsigned turn = (thread + k * warp_threads) % block_threads;
      if (turn >= own.threads) continue;
      if (own.copy == sheet_copy::words) {
        for_units<4>(own, turn);
      } else {
        for_units<1>(own, turn);
      }
    }
    for_runs<bulk_copy::copiers>(layout_.first_run, layout_.first_target, thread, [](const run& own) {
      own.for_odd_byte(copy_in_of<1>{});
      bulk_copy::finish(own.copier, own.body, own.arrival);
    });
    detail::finish_parking();
  }

  FANCY_HD void copy_out(unsigned thread) const {
    for_runs<block_threads>(layout_.first_target, layout_.count, thread, [](const run& own) {
      own.for_odd_byte(
          [](parked_place from, unsigned char* to) { *to = *detail::parked_elements<unsigned char>(from); });
      FANCY_NO_UNROLL
      for (unsigned place = own.copier * vector_bytes; place < own.body; place += parked_unit_bytes)
        detail::words_at<vector_words<vector_bytes>>(own.data + own.head + place) =
            detail::parked_words<vector_bytes>(own.sheet + own.head + place);
    });
  }

 private:
  /// A copier's view of a run, whose body is its aligned vectors.
  struct run {
    unsigned copier;
    parked_place sheet, arrival;
    unsigned char* data;
    unsigned head, body, bytes;

    template <class Copy>
    FANCY_HD void for_odd_byte(const Copy& copy) const {
      const unsigned odd = copier < head ? copier : copier + body;
      if (odd < bytes) copy(sheet + odd, data + odd);
    }
  };

  FANCY_HD parked_place listed_at(unsigned list, unsigned row) const {
    return start_ + first_list_byte + (list * layout_.block_rows + row) * unsigned{sizeof(uint32_t)};
  }

  template <std::size_t Bytes>
  struct copy_in_of {
    FANCY_HD void operator()(parked_place to, const unsigned char* from) const {
      if constexpr (Bytes == 1) {
        *detail::parked_elements<unsigned char>(to) = *from;
      } else {
        detail::start_copy<Bytes>(to, from);
      }
    }
  };

  /// Each group of `Copiers` takes some runs. The last have least to do with listed rows, and so come first.
  template <unsigned Copiers, class Use>
  FANCY_HD void for_runs(unsigned first, unsigned end, unsigned thread, const Use& use) const {
    constexpr unsigned groups = block_threads / Copiers;
    const unsigned copier = thread % Copiers;
    FANCY_NO_UNROLL
    for (unsigned k = first + groups - 1 - thread / Copiers; k < end; k += groups) {
      const sheet& own = layout_.sheets[k];
      if (groups == 1 && copier >= own.threads) continue;
      const uint32_t offset = own.list >= 0 ? listed(own.list, 0) : own.first + first_row * own.row_step;
      const unsigned bytes = detail::min_of(rows, own.most_rows) * own.pitch;
      const unsigned head = detail::min_of((0 - own.at) % vector_bytes, bytes);
      use(run{copier, start_ + own.at, start_ + k * arrival_bytes,
              detail::opaque(own.data + uint64_t{offset} * own.element_bytes), head,
              (bytes - head) / vector_bytes * vector_bytes, bytes});
    }
  }

  /// A thread keeps to its column, so that only the row's offset changes from trip to trip.
  template <unsigned UnitBytes>
  FANCY_HD void for_units(const sheet& own, unsigned thread) const {
    const unsigned first_unit = own.walkers.split_off(thread);
    const auto end = listed_at(own.list, detail::min_of(rows, own.most_rows));
    FANCY_NO_UNROLL
    for (unsigned unit = first_unit; unit < own.units; unit += block_threads) {
      const unsigned char* const column = detail::opaque(own.data + (unit >> own.unit_bits) * own.unit_step +
                                                         (unit & ((1U << own.unit_bits) - 1)) * UnitBytes);
      parked_place to = start_ + own.at + thread * own.pitch + unit * UnitBytes;
      parked_place row = listed_at(own.list, thread);
      copy_listed<UnitBytes, 4>(own, column, row, end, to);
      copy_listed<UnitBytes, 1>(own, column, row, end, to);
    }
  }

  /// Copies while `Batch` rows are left. A copy that follows a read of the list has to wait for it.
  template <unsigned UnitBytes, int Batch>
  static FANCY_HD void copy_listed(const sheet& own, const unsigned char* column, parked_place& row,
                                   parked_place end, parked_place& to) {
    FANCY_NO_UNROLL
    while (row + (Batch - 1) * own.trip_list_bytes < end) {
      uint32_t offsets[Batch];
      FANCY_FOR(k, Batch) {
        offsets[k] = *detail::parked_elements<uint32_t>(row);
        row += own.trip_list_bytes;
      };
      FANCY_FOR(k, Batch) {
        copy_in_of<UnitBytes>{}(to, column + uint64_t{offsets[k]} * own.element_bytes);
        to += own.trip_bytes;
      };
    }
  }

  const sheet_layout& layout_;
  parked_place start_;
};

}  // namespace fancy::detail
