// The kernel along rows, with a block's operands in sheets.
#pragma once

#include <fancy/kernel/reduction_kernel.hpp>
#include <fancy/kernel/sheet_runner.hpp>
#include <fancy/kernel/thread_block.hpp>

namespace fancy::detail {

template <class Along>
struct sheet_kernel;

template <int Width, class Statement, class... Stages>
struct sheet_kernel<reduction_kernel<true, row_kernel::along, Width, Statement, Stages...>> {
  using along_kernel = reduction_kernel<true, row_kernel::along, Width, Statement, Stages...>;
  using results = typename along_kernel::results;
  static constexpr bool reads_ahead = true;
  static constexpr int resident_blocks = along_kernel::resident_blocks;

  along_kernel along;
  sheet_layout sheets;

  FANCY_HD void operator()(thread_id id, unsigned char* shared) const {
    if constexpr (sheets_may_miss<Statement, typename Stages::stage_type...>) {
      if (sheets.rounds == 0 || !try_sheets(id, shared)) along(id, shared);
    } else {
      try_sheets(id, shared);
    }
  }

 private:
  /// Returns false, having written nothing, if the block's indices do not allow them.
  FANCY_HD bool try_sheets(thread_id id, unsigned char* shared) const {
    const thread_block threads{id.thread};
    // On a CPU, the first thread has left its answer there.
    if (threads.is_stood_in_for()) return *shared != 0;
    const row_launch<uint32_t>& launch = along.all.launch;
    const sheet_block block(sheets, id.block, launch.teams.parts, shared);
    const bool runs = !sheets.has_lists || !threads.any([&](unsigned thread) {
      return !list_rows(block, thread, std::index_sequence_for<Stages...>{});
    });
    if (runs) {
      threads.each([&](unsigned thread) { block.copy_in(thread); });
      threads.each([&](unsigned thread) {
        FANCY_NO_UNROLL
        for (unsigned round = 0; round < sheets.rounds; ++round) {
          sheet_runner<results> part(launch, block, sheets.stretch,
                                     {id.block * sheets.rounds + round, 0, thread});
          along.run_passes(part);
        }
      });
      threads.each_alone([&](unsigned thread) { block.copy_out(thread); });
    }
    if (!runs_as_one_member) *shared = runs ? 1 : 0;
    return runs;
  }

  template <std::size_t... Ks>
  FANCY_HD bool list_rows(const sheet_block& block, unsigned thread,
                          std::index_sequence<Ks...> /*each*/) const {
    const auto& all = along.all;
    bool are_sound = true;
    FANCY_NO_UNROLL
    for (unsigned row = thread; row < block.rows; row += block_threads) {
      const auto list = [&](const auto& over) {
        are_sound &= detail::list_row<results>(over, all.launch, block, row);
      };
      (for_instances(detail::part<Ks>(all.stages), list), ...);
      if constexpr (writes_sheets<Statement>) {
        if (all.launch.runs_statement) list(all.last);
      }
    }
    return are_sound;
  }

  template <class Stage, int Most, class Use>
  static FANCY_HD void for_instances(const stage_passes<uint32_t, Stage, Most>& kind, const Use& use) {
    FANCY_NO_UNROLL
    for (int instance = 0; instance < (Most == 1 ? 1 : kind.count); ++instance)
      if (kind.roles[instance].turn < 0) use(kind.passes[instance]);
  }
};

}  // namespace fancy::detail
