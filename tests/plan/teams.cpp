// How many threads and splits a long row gets.
#include <fancy/plan/teams.hpp>

#include "support/harness.hpp"

namespace teams_test {
namespace {

constexpr fx::detail::device_properties h100{90, 132, 50 << 20, 227 << 10};

fx::detail::team_plan teams_of(const fx::detail::row_work& work) {
  return fx::detail::plan_teams(work, &h100, {});
}

TEST_CASE("splits fill a kernel's resident blocks, and start no wave that is nearly empty") {
  for (const int resident_blocks : {2, 3, 4, 5}) {
    for (const bool is_across : {false, true}) {
      INFO(resident_blocks, " blocks, across: ", is_across);
      const int64_t rows = is_across ? 96 : 7;
      const auto teams = teams_of({.row_items = rows,
                                   .items = 1 << 22,
                                   .width = 1,
                                   .is_across = is_across,
                                   .resident_blocks = resident_blocks});
      const double waves =
          static_cast<double>(rows * teams.splits) / teams.block_parts / (132 * resident_blocks);
      CHECK(waves <= std::round(waves));
      CHECK(waves > 0.95 * std::round(waves));
    }
  }
}

TEST_CASE("a cluster is only as large as its row needs to be parked") {
  const auto blocks_for = [](int64_t items) {
    const auto teams = teams_of({.row_items = 4000,
                                 .items = items,
                                 .width = 1,
                                 .is_across = false,
                                 .reread_bytes = 16,
                                 .can_park = true,
                                 .may_cluster = true});
    CHECK(teams.parks);
    CHECK(teams.is_cluster == (teams.splits > 1));
    return teams.splits;
  };
  // Half a multiprocessor's shared memory holds about 7000 packs.
  CHECK(blocks_for(6500) == 1);
  CHECK(blocks_for(7500) == 2);
  CHECK(blocks_for(16000) == 4);
}

}  // namespace
}  // namespace teams_test
