// The teams that work on a row group's sheets, and where those lie in shared memory.
#pragma once

#include <fancy/plan/sheet_list.hpp>
#include <fancy/plan/teams.hpp>

namespace fancy::detail {

class sheet_plan {
 public:
  explicit sheet_plan(const row_group* group) : group_(*group), sheets_(group) {}

  team_plan teams;
  int rounds = 1;  // see sheet_layout
  int shared_bytes = 0;

  /// The rows must suit the kernel along them, which runs any block in which an index misses. `work` is that
  /// of all passes on one element.
  FANCY_OUT_OF_LINE bool try_plan(int work, const device_properties& device, const tuning& forced) {
    for (const grouped_pass& each : sheets_.passes()) {
      columns_ = max_of(columns_, each.columns());
      has_indices_ = has_indices_ || each.tree->slots.size > 0;
    }
    if (columns_ == 0 || !sheets_.try_collect()) return false;
    // Where a thread takes long to start, it needs more elements, and three blocks share a multiprocessor.
    const auto room_among = [&](int blocks) { return device.shared_bytes / blocks - (2 << 10); };
    const bool starts_slowly = has_lists() || sheets_.end() - sheets_.begin() >= 5;
    if (!choose_team(work, room_among(starts_slowly ? 3 : 4), forced)) return false;
    // A block that runs without sheets has one round.
    while (!has_indices_ && bytes_for(2 * block_rows()) <= room_among(8) &&
           (forced.trips > 0 ? rounds < forced.trips : rounds * stretch_ < 32))
      rounds *= 2;
    for (planned_sheet& each : sheets_) each.is_run = each.is_run || is_a_run_in_each_block(each);
    return can_copy_all();
  }

  /// Runs cost little to copy. Listed rows go word by word, which takes several passes to repay, or a long
  /// row beside a run; and that leaves shared memory no time for a source whose rows start in a few banks.
  bool repays_its_copies(bool writes_rows) const {
    if (!has_lists()) return true;
    const auto is_crowded = [&](const planned_sheet& each) {
      return !each.is_target() && conflicts(each, teams.members, stretch_) >= 4;
    };
    const auto is_own_run = [](const planned_sheet& each) { return each.is_run && !each.is_shared; };
    return (writes_rows ? columns_ >= 7
                        : columns_ >= 16 && !has_indices_ &&
                              std::any_of(sheets_.begin(), sheets_.end(), is_own_run)) &&
           std::none_of(sheets_.begin(), sheets_.end(), is_crowded);
  }

  FANCY_OUT_OF_LINE void place() {
    shared_bytes = list_end(block_rows());
    for (planned_sheet& each : sheets_) {
      if (each.host != nullptr) {
        each.at = each.host->at;
        continue;
      }
      each.at = shared_bytes + ((each.lead - shared_bytes) & (bulk_line_bytes - 1));
      shared_bytes = each.at + rows_of(each) * each.pitch;
    }
    sheets_.tell_leaves();
  }

  FANCY_OUT_OF_LINE void fill(sheet_layout& to) const {
    to.rounds = rounds;
    to.block_rows = block_rows();
    to.stretch = stretch_;
    to.has_lists = has_lists();
    to.first_run = to.first_target = to.count = 0;
    for (const bool runs : {false, true}) {
      for (const planned_sheet& each : sheets_) {
        if (each.is_run != runs) continue;
        to.sheets[to.count++] = sheet_of(each);
        to.first_run += runs ? 0 : 1;
        to.first_target += each.is_target() ? 0 : 1;
      }
    }
  }

 private:
  static constexpr int list_bytes = sizeof(uint32_t);

  bool has_lists() const { return sheets_.lists > 0 || has_indices_; }
  int block_rows() const { return teams.block_parts * rounds; }
  int rows_of(const planned_sheet& each) const { return each.is_shared ? 1 : block_rows(); }

  int list_end(int rows) const { return first_list_byte + sheets_.lists * rows * list_bytes; }

  int bytes_for(int rows) const {
    int bytes = list_end(rows);
    for (const planned_sheet& each : sheets_)
      if (each.host == nullptr) bytes += bulk_line_bytes + (each.is_shared ? 1 : rows) * each.pitch;
    return bytes;
  }

  /// A larger team, or a longer stretch than it needs, may keep its members to different banks.
  bool choose_team(int work, int room, const tuning& forced) {
    int least_cost = INT32_MAX;
    bool tries_larger = true;
    for (int members = max_of(forced.members, 1); members <= warp_threads && tries_larger; members *= 2) {
      const auto shortest = static_cast<int>(packs_for(columns_, members));
      if (shortest > sheet_list::longest_stretch || bytes_for(block_threads / members) > room) continue;
      for (int stretch = shortest; stretch < shortest + (members > 1 ? sheet_width : 1); ++stretch) {
        const auto [instructions, bank_slots] = cost_of(members, stretch, work);
        tries_larger = tries_larger && forced.members == 0 && bank_slots > instructions;
        const int cost = members * max_of(instructions, bank_slots);
        if (cost >= least_cost) continue;
        least_cost = cost;
        teams = {.members = members, .block_parts = block_threads / members};
        stretch_ = stretch;
      }
    }
    return least_cost < INT32_MAX;
  }

  /// A member's instructions, and its turns at shared memory, which serves one warp while four issue.
  std::pair<int, int> cost_of(int members, int stretch, int work) const {
    // A warp makes the most trips of any member, and a single element costs as much as two of a pack.
    const auto last = static_cast<int>(columns_ % stretch);
    const int lanes =
        stretch / sheet_width * sheet_width + 2 * max_of(stretch % sheet_width, last % sheet_width);
    int instructions = 150 + group_.passes.size * (40 + 3 * lanes) + 2 * work * lanes, bank_slots = 0;
    for (const planned_sheet& each : sheets_) {
      instructions += each.readers * lanes;
      bank_slots += 4 * each.readers * lanes * conflicts(each, members, stretch);
    }
    return {instructions, bank_slots};
  }

  /// The most threads of a warp that meet in one bank.
  int conflicts(const planned_sheet& each, int members, int stretch) const {
    constexpr int banks = 32;
    const int word_bytes = max_of(each.of.bytes(), 4);
    const int step = each.of.column_step() != 0 ? each.of.bytes() : 0;
    int words[banks] = {}, most = 0, last = -1;
    for (int row = 0; row * members < (each.is_shared ? 1 : warp_threads); ++row) {
      for (int column = 0; column < columns_; column += stretch) {
        const int word = (row * each.pitch + column * step) >> __builtin_ctz(word_bytes);
        if (std::exchange(last, word) != word) most = max_of(most, ++words[word % banks]);
      }
    }
    return most;
  }

  /// Its list then tells where that starts.
  bool is_a_run_in_each_block(const planned_sheet& each) const {
    int64_t steps = 0;
    for (int d = 0; d < inner_axis; ++d) steps |= each.of.across().map.step[d];
    return each.has_dense_rows() && group_.rows_axes.extents[inner_axis] % block_rows() == 0 &&
           (steps | block_rows() * each.row_step()) * each.of.bytes() % vector_bytes == 0;
  }

  /// Every block's run must start as far from an aligned place, and a thread waits for each single byte.
  bool can_copy_all() const {
    int bytes = 0;
    for (const planned_sheet& each : sheets_) {
      if (each.is_run && !each.is_shared && block_rows() * each.pitch % vector_bytes != 0) return false;
      if (!each.is_run && !each.makes_words()) bytes += each.pitch * (each.is_shared ? 1 : teams.block_parts);
    }
    return bytes <= 16 * block_threads;
  }

  sheet sheet_of(const planned_sheet& each) const {
    const leaf_info& info = each.of.pass->tree->leaves[each.of.leaf];
    const int bytes = each.of.bytes();
    const int unit_bytes = each.makes_words() ? 4 : 1;
    const int units = each.row_bytes / unit_bytes, walkers = min_of(units, block_threads);
    const int trip_rows = min_of(block_threads / walkers, rows_of(each));
    const int threads = each.is_run ? max_of(rows_of(each) * each.pitch / vector_bytes, 2 * vector_bytes)
                                    : trip_rows * walkers;
    const auto whole = [](int number) { return static_cast<unsigned>(number); };
    return {.data = reinterpret_cast<unsigned char*>(info.byte_at(info.lowest)),
            .element_bytes = whole(bytes),
            .most_rows = whole(rows_of(each)),
            .at = whole(each.at),
            .pitch = whole(each.pitch),
            .threads = whole(threads),
            .list = each.list,
            .copy = each.is_run       ? sheet_copy::run
                    : unit_bytes == 4 ? sheet_copy::words
                                      : sheet_copy::bytes,
            .first = static_cast<uint32_t>(each.of.across().map.base - info.lowest),
            .row_step = static_cast<uint32_t>(each.row_step()),
            .units = whole(units),
            .unit_bits = whole(__builtin_ctz(max_of(bytes / unit_bytes, 1))),
            .unit_step = each.of.column_step() * max_of(unit_bytes, bytes),
            .walkers = divider<uint32_t>(walkers),
            .trip_list_bytes = whole(trip_rows * list_bytes),
            .trip_bytes = whole(trip_rows * each.pitch)};
  }

  const row_group& group_;
  sheet_list sheets_;
  int64_t columns_ = 0;
  int stretch_ = 0;
  bool has_indices_ = false;
};

}  // namespace fancy::detail
