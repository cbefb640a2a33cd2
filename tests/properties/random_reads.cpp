// Random reads through every strategy, against plain loops. A failure names its seed and its operands.
#include "trials.hpp"

namespace random_reads_test {
namespace {

using std::int16_t, std::int64_t, std::int8_t, std::uint8_t;

/// Aligned to one byte, so that its base may have any offset.
struct loose_word {
  uint8_t parts[4];
  bool operator==(const loose_word&) const = default;
};

}  // namespace

TEST_CASE("copies") {
  run_trials<uint8_t>(1000, copy_trial<uint8_t>, {"threads", "rows", "flat", "tile"});
  run_trials<int16_t>(2000, update_trial<int16_t>, {"threads", "rows", "flat", "tile"});
}

TEST_CASE("gathers") {
  run_trials<loose_word>(3000, gather_trial<loose_word, one_index<loose_word, int>>,
                         {"threads", "rows", "lanes", "flat", "tile", "staged"});
  run_trials<uint8_t>(4000, gather_trial<uint8_t, two_indices<uint8_t, int8_t, int64_t>>,
                      {"threads", "rows", "lanes", "flat", "tile", "staged"});
}

TEST_CASE("selections by a mask") {
  run_trials<uint8_t>(11000, selection_trial<uint8_t>, {"reduce along rows"});
}

TEST_CASE("sums") {
  run_trials<int16_t>(12000, sum_trial<int16_t>, {"reduce along rows", "reduce down columns"});
  run_trials<int>(13000, gathered_sum_trial<int, one_index<int, int>>,
                  {"reduce along rows", "reduce down columns"});
}

}  // namespace random_reads_test
