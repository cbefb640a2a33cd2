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
  const auto blocks_for = [](int64_t items, int sharing_blocks = 2) {
    const auto teams = teams_of({.row_items = 4000,
                                 .items = items,
                                 .width = 1,
                                 .is_across = false,
                                 .reread_bytes = 16,
                                 .can_park = true,
                                 .may_cluster = true,
                                 .sharing_blocks = sharing_blocks});
    CHECK(teams.parks);
    CHECK(teams.is_cluster == (teams.splits > 1));
    return teams.splits;
  };
  // Half a multiprocessor's shared memory holds about 7000 packs.
  CHECK(blocks_for(6500) == 1);
  CHECK(blocks_for(7500) == 2);
  CHECK(blocks_for(16000) == 4);
  CHECK(blocks_for(6500, 4) == 2);
}

TEST_CASE("columns get no more members than fill one wave, unless a later pass reads them again") {
  const auto members_for = [](int64_t columns, int reread_bytes) {
    return teams_of({.row_items = columns,
                     .items = 500,
                     .width = 1,
                     .is_across = true,
                     .reread_bytes = reread_bytes})
        .members;
  };
  CHECK(members_for(120'000, 0) == 1);
  CHECK(members_for(30'000, 0) == 4);
  CHECK(members_for(120'000, 16) > 1);
}

TEST_CASE("columns that read little of their own get members for several waves") {
  const auto members_for = [](bool is_mostly_shared) {
    return teams_of({.row_items = 30000,
                     .items = 500,
                     .width = 1,
                     .is_across = true,
                     .is_mostly_shared = is_mostly_shared})
        .members;
  };
  CHECK(members_for(false) == 4);
  CHECK(members_for(true) == 8);
}

TEST_CASE("the indices of a row that gathers from memory are read by several threads at once") {
  for (const bool is_across : {false, true}) {
    const auto members_for = [&](int64_t items, int64_t gathered_bytes) {
      return teams_of({.row_items = 4'000'000,
                       .items = items,
                       .width = 1,
                       .is_across = is_across,
                       .gathered_bytes = gathered_bytes,
                       .read_bytes = 100})
          .members;
    };
    CHECK(members_for(8, 0) == 1);
    CHECK(members_for(3, 8) == 1);
    CHECK(members_for(8, 8) == 4);
    CHECK(members_for(20, 8) == 8);
    CHECK(members_for(30, 8) == 8);
    CHECK(members_for(96, 8) == (is_across ? 32 : 8));
    CHECK(members_for(8, 24) == 1);
    CHECK(members_for(30, 24) == 4);
    CHECK(members_for(30, 56) == 2);
  }
}

TEST_CASE("rows too long to park are split in two launches, unless their clusters fill many waves") {
  const auto is_cluster = [](int64_t rows) {
    return teams_of({.row_items = rows,
                     .items = 1 << 18,
                     .width = 1,
                     .is_across = false,
                     .reread_bytes = 16,
                     .can_park = true,
                     .may_cluster = true})
        .is_cluster;
  };
  // A wave has 66 clusters of eight blocks.
  CHECK_FALSE(is_cluster(60));
  CHECK_FALSE(is_cluster(80));
  CHECK(is_cluster(128));
}

TEST_CASE("long rows that are read once take clusters only where those fill a wave as well as splits") {
  const auto is_cluster = [](int64_t rows, int64_t items) {
    return teams_of({.row_items = rows, .items = items, .width = 1, .is_across = false, .may_cluster = true})
        .is_cluster;
  };
  CHECK(is_cluster(120, 1 << 18));
  CHECK_FALSE(is_cluster(80, 1 << 18));
  CHECK(is_cluster(80, 1 << 14));
}

TEST_CASE("long columns of vectors that would part fill one wave get members for several") {
  const auto members_for = [](bool streams_vectors) {
    return teams_of({.row_items = 10'000,
                     .items = 512,
                     .width = 8,
                     .is_across = true,
                     .streams_vectors = streams_vectors})
        .members;
  };
  CHECK(members_for(false) == 8);
  CHECK(members_for(true) == 32);
}

TEST_CASE("long plain rows get more members, unless they are gathered as vectors") {
  const auto members_for = [](int64_t bytes, bool has_indices, bool is_loose = false) {
    return teams_of({.row_items = 1'000'000,
                     .items = bytes / 16,
                     .width = 1,
                     .is_across = false,
                     .has_plain_rows = true,
                     .is_loose = is_loose,
                     .has_indices = has_indices,
                     .read_bytes = bytes})
        .members;
  };
  CHECK(members_for(256, false) == 4);
  CHECK(members_for(256, true) == 2);
  CHECK(members_for(1024, false) == 8);
  CHECK(members_for(1024, true) == 4);
  CHECK(members_for(1024, true, true) == 8);
}

TEST_CASE("a row that takes each member long to start has fewer of them") {
  const auto members_for = [](int64_t bytes, bool starts_slowly) {
    return teams_of({.row_items = 1'000'000,
                     .items = bytes / 32,
                     .width = 1,
                     .is_across = false,
                     .starts_slowly = starts_slowly,
                     .read_bytes = bytes})
        .members;
  };
  CHECK(members_for(500, false) == 4);
  CHECK(members_for(500, true) == 2);
  CHECK(members_for(1800, false) == 8);
  CHECK(members_for(1800, true) == 4);
}

TEST_CASE("spaced packs along a row get enough neighbours to coalesce single elements") {
  const auto members_for = [](int64_t items, bool is_spaced) {
    return teams_of({.row_items = 1'000'000,
                     .items = items,
                     .width = 1,
                     .is_across = false,
                     .has_plain_rows = true,
                     .is_spaced = is_spaced})
        .members;
  };
  CHECK(members_for(64, false) == 8);
  CHECK(members_for(64, true) == 16);
  CHECK(members_for(100, true) == 32);
}

}  // namespace
}  // namespace teams_test
