// Random writes through every strategy, against plain loops. A failure names its seed and its operands.
#include "trials.hpp"

namespace random_writes_test {

using std::int16_t, std::uint8_t;

TEST_CASE("scatters and accumulations") {
  run_trials<float>(5000, scatter_trial<float, one_index<float, int>>,
                    {"threads", "rows", "lanes", "flat", "stacked", "bins"});
  run_trials<int16_t>(6000, scatter_trial<int16_t, one_index<int16_t, int>>,
                      {"threads", "rows", "lanes", "flat", "bins"});
}

TEST_CASE("deterministic scatters and accumulations") {
  run_trials<int16_t>(7000, scatter_trial<int16_t, one_index<int16_t, int>, true>, {"lines", "sorted"});
}

TEST_CASE("+= through an index") {
  run_trials<int16_t>(8000, indexed_update_trial<int16_t, one_index<int16_t, int>>,
                      {"threads", "rows", "lanes", "flat", "staged", "bins"});
}

TEST_CASE("masked writes") {
  run_trials<uint8_t>(9000, masked_copy_trial<uint8_t>, {"rows", "flat", "tile"});
  run_trials<int16_t>(10000, masked_scatter_trial<int16_t, one_index<int16_t, int>>,
                      {"rows", "lanes", "flat", "bins"});
}

}  // namespace random_writes_test
