// How many threads share a row, and into how many splits it is cut.
#pragma once

#include <bit>

#include <fancy/kernel/team.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

/// Of those that park rows, on a multiprocessor: one computes while the other loads.
inline constexpr int fewest_sharing_blocks = 2;

/// What one launch has to do.
struct row_work {
  int64_t row_items;
  int64_t items;  // along a row, in its longest pass
  int width;      // rows in an item
  bool is_across;
  bool may_split = true;
  bool only_merges = false;  // its items are partial states, which are few and in cache
  int reread_bytes = 0;      // of an item, that a later pass of the launch reads again
  bool can_park = false;     // those bytes
  bool may_cluster = false;
  int sharing_blocks = fewest_sharing_blocks;  // that a larger cluster should make room for
  int64_t gathered_bytes = 0;                  // of the narrow rows of a table that no cache holds
  bool parks_no_leaf = false;                  // but only a formula
  bool is_mostly_shared = false;               // rows read little that others do not, so memory is no limit
  bool has_plain_rows = false;                 // whose fixed costs are small
  bool streams_vectors = false;                // across rows, in its only long pass
  bool is_spaced = false;                      // along rows: neighbours then have single elements
  bool is_loose = false;                       // see lane_layout
  bool has_indices = false;                    // in its first pass
  bool has_one_reduction = false;              // so a member has one merge to pay for
  bool starts_slowly = false;                  // each member has several indices, and a row's odd ends
  int64_t read_bytes = 0;                      // of a row that is not written along; else 0
  int line_items = 0;  // across rows: the few whose elements alternate in memory; else 0
  /// Teams are not made larger for want of rows until a thread has more items than this. fx::jit then has one
  /// kernel for any number of rows, and its threads have all those items in flight at once.
  int items_at_once = 0;
  int resident_blocks = 4;  // of its kernel, on a multiprocessor
};

struct team_plan {
  int members = 1;
  int block_parts = block_threads;
  int64_t splits = 1;
  bool is_cluster = false;
  bool parks = false;
  bool has_whole_lines = false;  // a block has one split of all the rows, and some idle teams
  bool wants_rows = false;       // with more rows, teams would be smaller or splits fewer
};

inline constexpr int most_cluster_blocks = 8;
inline constexpr int most_splits = 1024;
inline constexpr int64_t longest_split = 1 << 26;  // items; an int counts their elements

/// Four blocks of that many bytes a thread share a multiprocessor.
inline constexpr int parked_thread_bytes = 208;

/// The threads that keep a device busy, at the registers that a reduction's kernel may take.
inline int64_t busy_threads(const device_properties& device) {
  return int64_t{1024} * device.multiprocessors;
}

/// Splits must fill these a whole number of times, since a few blocks more would take as long again.
inline int64_t resident_threads(const row_work& work, const device_properties& device) {
  return int64_t{work.resident_blocks} * block_threads * device.multiprocessors;
}

/// The loads of a few neighbours meet again in L1, if each has only a small share of the row.
inline int fewest_reading_members(const row_work& work) {
  if (work.is_spaced) return work.items >= 160 ? 16 : 8;
  const auto for_rows_of = [&](int64_t bytes_for_one, int64_t bytes_for_two, int64_t bytes_for_four) {
    const int64_t bytes = work.read_bytes;
    return bytes <= bytes_for_one ? 1 : bytes <= bytes_for_two ? 2 : bytes <= bytes_for_four ? 4 : 8;
  };
  if (work.starts_slowly) return for_rows_of(200, 704, 2112);
  if (!work.has_plain_rows) return for_rows_of(176, 352, 1408);
  if (work.has_indices && !work.is_loose) return for_rows_of(112, 448, INT64_MAX);
  return for_rows_of(112, 224, 672);
}

/// A few neighbours use a part of each cache line that they ask for, which costs stores most. Each member
/// pays for the ends of a row that is not plain.
inline int fewest_members(const row_work& work) {
  if (work.read_bytes > 0) return fewest_reading_members(work);
  if (work.is_spaced) return work.items >= 3 * warp_threads ? warp_threads : warp_threads / 2;
  if (work.items_at_once > 0) return work.items >= 8 ? 4 : work.items >= 4 ? 2 : 1;
  if (work.has_plain_rows) return work.items >= 24 ? 8 : work.items >= 8 ? 4 : work.items >= 4 ? 2 : 1;
  return work.items >= 36 ? 8 : work.items >= 11 ? 4 : work.items >= 3 ? 2 : 1;
}

/// The gathers drive a row's indices out of L2, and a lone thread would fetch those again as it goes.
inline int fewest_gathering_members(const row_work& work) {
  if (work.gathered_bytes == 0 || work.items < 6) return 1;
  // The wider the gathered rows, the fewer indices are in use at once.
  if (work.gathered_bytes > vector_bytes)
    return work.items >= 16 && work.gathered_bytes < 48 ? 4 : work.items > 8 ? 2 : 1;
  const int64_t with_three_each = min_of<int64_t>((work.items + 4) / 3, work.is_across ? warp_threads : 8);
  return static_cast<int>(std::bit_floor<uint64_t>(with_three_each));
}

/// A row's fixed costs, its merges and barriers, are spread over as many packs a thread as will stay on chip.
inline int most_trips_along(const row_work& work, bool parks) {
  constexpr int cached_trips = 8, streamed_trips = 32;
  const bool costs_little = work.has_plain_rows || (work.has_one_reduction && work.items > 8 * warp_threads);
  if (parks) return min_of(parked_thread_bytes / work.reread_bytes, costs_little ? 8 : 16);
  if (work.reread_bytes > 0) return cached_trips;
  if (work.items_at_once > 0) return work.items_at_once;
  // What all rows share comes from L1, and fastest if a whole warp reads the same.
  return work.is_mostly_shared ? 8 * streamed_trips : streamed_trips;
}

inline team_plan teams_along_rows(const row_work& work, const device_properties& device,
                                  const tuning& forced) {
  const bool wants_parking = work.can_park && !forced.uncached;
  const int64_t trips = forced.trips > 0 ? forced.trips : most_trips_along(work, wants_parking);
  const int64_t busy = busy_threads(device);
  team_plan chosen;
  const auto threads = [&] { return chosen.members * chosen.splits; };
  // Notes it, if the answer is yes.
  const auto wants_more_threads = [&](int64_t enough) {
    const bool wants = work.row_items * threads() < enough && work.items > work.items_at_once * threads();
    chosen.wants_rows = chosen.wants_rows || wants;
    return wants;
  };
  const int fewest = max_of(fewest_members(work), fewest_gathering_members(work));
  while (chosen.members < block_threads && chosen.members < work.items &&
         (work.items > trips * chosen.members || chosen.members < fewest || wants_more_threads(busy)))
    chosen.members *= 2;
  if (forced.members > 0) chosen.members = forced.members;
  chosen.block_parts = block_threads / chosen.members;

  const auto parked_bytes = [&] {
    return ceil_div(work.items, threads()) * work.reread_bytes * block_threads;
  };
  const auto is_short_of_threads = [&] {
    return work.items > 4 * threads() && wants_more_threads(busy / 2 + 1);
  };
  const auto fits = [&](int blocks) { return parked_bytes() <= device.shared_bytes / blocks - (2 << 10); };
  const auto outgrows_l2 = [&] {
    return work.items * work.reread_bytes / threads() * resident_threads(work, device) >
           device.l2_bytes * 3 / 4;
  };
  // A cluster's barriers cost more than large blocks do, so it is only as large as its row needs.
  const auto is_too_long = [&] { return wants_parking ? !fits(work.sharing_blocks) : outgrows_l2(); };
  if (work.may_cluster) {
    while (chosen.splits < most_cluster_blocks && chosen.members == block_threads &&
           (is_too_long() || is_short_of_threads()))
      chosen.splits *= 2;
    chosen.is_cluster = chosen.splits > 1;
  }
  // A second launch costs about as much as this many trips of a thread.
  constexpr int64_t launch_trips = 16;
  // Clusters that cannot park their rows gain less by a cache than a wave that is part empty costs; and
  // nothing, if L2 does not hold those rows either.
  const int64_t all_threads = work.row_items * threads(), resident = resident_threads(work, device);
  const int64_t filling = resident / max_of<int64_t>(work.row_items * chosen.members, 1);
  const bool splits_fill_more =
      filling >= 4 && 2 * filling >= 3 * chosen.splits && work.items >= 4 * launch_trips * threads();
  const bool gains_by_splits = all_threads > resident  ? 2 * all_threads < 3 * resident
                               : work.reread_bytes > 0 ? outgrows_l2()
                                                       : splits_fill_more;
  const bool gives_up_clusters = chosen.is_cluster && !(wants_parking && fits(fewest_sharing_blocks)) &&
                                 gains_by_splits && work.row_items * chosen.members <= busy / 2;
  if (work.may_split && work.items > (chosen.is_cluster ? launch_trips : launch_trips / 2) * threads() &&
      (gives_up_clusters || wants_more_threads(busy / 2 + 1))) {
    chosen.is_cluster = false;
    chosen.splits = min_of<int64_t>(min_of(filling, work.items / (4 * chosen.members)), most_splits);
    return chosen;
  }
  // Parking passes L1 by, so it would fetch a sector twice if two trips shared one.
  const bool fills_sectors = chosen.members >= (work.has_plain_rows || work.items_at_once > 0 ? 2 : 4);
  const bool leaves_pay = (fills_sectors || forced.members > 0) && ceil_div(work.items, threads()) > 1;
  chosen.parks = wants_parking && (leaves_pay || work.parks_no_leaf) && fits(fewest_sharing_blocks);
  return chosen;
}

/// Neighbouring teams stay a warp wide where there are enough, so that their loads coalesce.
inline team_plan teams_across_rows(const row_work& work, const device_properties& device,
                                   const tuning& forced) {
  const int64_t busy = busy_threads(device);
  int most = block_threads;
  for (int wide = 1; !work.only_merges && wide < min_of<int64_t>(work.row_items, warp_threads); wide *= 2)
    most /= 2;
  const int64_t resident = resident_threads(work, device);
  team_plan chosen;
  // More members would leave a last wave of blocks part empty.
  const auto fills_one_wave = [&] {
    const int64_t threads = work.row_items * chosen.members;
    const int tenths = 2 * chosen.members == most ? 5 : 7;
    return work.reread_bytes == 0 && !work.is_mostly_shared && threads <= resident &&
           10 * threads > tenths * resident;
  };
  while (chosen.members < most && work.row_items * chosen.members < 2 * busy && !fills_one_wave() &&
         largest(work.items_at_once, 2) * chosen.members < work.items)
    chosen.members *= 2;
  chosen.wants_rows = chosen.members > 1 && chosen.members < most;
  chosen.members = max_of(chosen.members, fewest_gathering_members(work));
  // Behind a few rows the next are far away, so there a warp's neighbours in memory are members.
  while (work.line_items > 0 && 2 * chosen.members * work.line_items <= block_threads &&
         16 * chosen.members <= work.items)
    chosen.members *= 2;
  // What all threads have read must still be in L2 for the next pass.
  const int64_t cached_trips = work.reread_bytes > 0 ? device.l2_bytes / 2 / (busy * work.reread_bytes) : 0;
  while (work.items <= cached_trips * most && work.items > cached_trips * chosen.members) chosen.members *= 2;
  // Better still, it is parked, while eight neighbours, or a line's few, still fill a cache line.
  const int64_t parked_trips =
      work.can_park && !forced.uncached ? (parked_thread_bytes - 16) / work.reread_bytes : 0;
  const int neighbours = work.line_items > 0 ? min_of<int>(std::bit_ceil<unsigned>(work.line_items), 8) : 8;
  const bool fits = work.items <= parked_trips * (block_threads / neighbours);
  while (fits && work.items > parked_trips * chosen.members) chosen.members *= 2;
  // Too few threads for the device, and too many for splits: two waves or more do better. Eight neighbours'
  // vectors still fill a cache line.
  const int64_t threads = work.row_items * chosen.members;
  if (work.streams_vectors && (chosen.members == 4 || chosen.members == 8) && 2 * threads > resident &&
      5 * threads <= 4 * resident && work.items >= 256)
    chosen.members *= 4;
  if (forced.members > 0) chosen.members = forced.members;
  chosen.block_parts = block_threads / chosen.members;
  if (work.may_split && work.row_items * chosen.members < resident) {
    const int64_t splits =
        min_of(resident / (work.row_items * chosen.members), work.items / (8 * chosen.members));
    chosen.splits = min_of<int64_t>(max_of<int64_t>(splits, 1), most_splits);
    // Two blocks that each have a part of a short line would share most of its sectors.
    chosen.has_whole_lines = chosen.splits > 1 && work.row_items <= chosen.block_parts &&
                             5 * work.row_items > 3 * chosen.block_parts;
    if (chosen.has_whole_lines) chosen.splits = min_of(chosen.splits, resident / block_threads);
  }
  chosen.parks =
      chosen.splits == 1 && work.items > chosen.members && work.items <= parked_trips * chosen.members;
  return chosen;
}

/// Splits give threads work, and down columns they bring the sweep of kernel/column_sweep.hpp. They do not
/// depend on the threads, so neither do the bits.
inline team_plan teams_on_cpu(const row_work& work) {
  constexpr int64_t spare_states = 1 << 18, block_items = 1 << 12, shortest_sweep = 32;
  team_plan chosen;
  if (work.may_split && !work.only_merges) {
    const int64_t affordable = min_of<int64_t>(spare_states / (work.row_items * work.width), 256);
    chosen.splits = max_of<int64_t>(
        min_of(work.items / (work.is_across ? 8 * shortest_sweep : 4 * block_items), affordable), 1);
    if (work.is_across && work.width > 1 && work.items >= 2 * shortest_sweep)
      chosen.splits = max_of<int64_t>(chosen.splits, 2);
  }
  while (chosen.block_parts > 1 && chosen.block_parts * (work.items / chosen.splits) > 2 * block_items)
    chosen.block_parts /= 2;
  return chosen;
}

/// `device` is null on the CPU.
FANCY_OUT_OF_LINE inline team_plan plan_teams(const row_work& work, const device_properties* device,
                                              const tuning& forced) {
  team_plan chosen = device == nullptr ? teams_on_cpu(work)
                     : work.is_across  ? teams_across_rows(work, *device, forced)
                                       : teams_along_rows(work, *device, forced);
  if (forced.splits > 0 && work.may_split && !work.only_merges) {
    chosen.splits = forced.splits;
    chosen.is_cluster = chosen.parks = false;
  }
  if (work.items > longest_split * chosen.splits) {
    chosen.splits = ceil_div(work.items, longest_split);
    chosen.is_cluster = false;
  }
  return chosen;
}

}  // namespace fancy::detail
