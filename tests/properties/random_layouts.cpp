// Compositions of rearrangements, straightened and not, against plain loops.
#include <cstdint>

#include "rearranging.hpp"

namespace random_layouts_test {

using namespace rearranging;

/// Writes into a view with any alignment and gaps between its rows, which must stay as they were.
template <class Executor, class E>
void check_write(const Executor& exec, const twin<E>& x, int64_t lead, int64_t gap) {
  using T = typename E::value_type;
  const triple& n = x.known.n;
  const int64_t pitch = n[2] + gap, size = lead + n[0] * n[1] * pitch + 16;
  std::vector<T> expected(size, T{99});
  const auto whole = upload(expected);
  const fx::view<T, 3, space> target(whole.data() + lead, shape_of(n), {n[1] * pitch, pitch, 1});
  for (std::size_t k = 0; k < x.known.values.size(); ++k)
    expected[lead + k / n[2] * pitch + k % n[2]] = static_cast<T>(x.known.values[k]);
  fx::assign(exec, target, x.lazy);
  CHECK(contents(whole) == expected);
}

/// `least_folded` is the share of trials, in percent, that must be straightened for the check to mean much.
template <class T, class Compose>
void check_compositions(int least_folded, const Compose& compose) {
  const int trials = trial_count(40);
  int folded = 0;
  for (int seed = 1; seed <= trials; ++seed) {
    dice rng(seed);
    const auto x = compose(rng, sliced(rng, source<T>(rng, any_extents(rng))));
    const int64_t lead = rng.one_of({0, 0, 1, 6}), gap = rng.one_of({0, 0, 0, 3});
    INFO("seed ", seed, ":", x.known.history);
    for_each_executor([&](const auto& exec) { check_write(exec, x, lead, gap); });
    const auto plan =
        fx::explain(gpu_like_executor{}, fx::array<T, 3, space>(shape_of(x.known.n))(ellipsis), x.lazy);
    folded += !plan.launches.empty() && plan.launches.front().folded_indices > 0;
  }
  CHECK(100 * folded >= least_folded * trials);
}

TEST_CASE("reshapes of transposes") {
  check_compositions<std::int16_t>(30, [](dice& rng, const auto& x) {
    return sliced(rng, reshaped(rng, transposed(rng, reshaped(rng, transposed(rng, x)))));
  });
}

TEST_CASE("pads under other views") {
  check_compositions<std::uint8_t>(40, [](dice& rng, const auto& x) {
    return reshaped(rng, sliced(rng, transposed(rng, padded(rng, x))));
  });
}

TEST_CASE("rolls of rolls, and of a gather") {
  check_compositions<float>(
      60, [](dice& rng, const auto& x) { return sliced(rng, rolled(rng, rolled(rng, gathered(rng, x)))); });
}

TEST_CASE("repeats and tiles") {
  check_compositions<std::int16_t>(30, [](dice& rng, const auto& x) {
    return sliced(rng, repeated(rng, transposed(rng, tiled(rng, x))));
  });
}

TEST_CASE("gathers from a concatenation with a pad") {
  check_compositions<int>(
      40, [](dice& rng, const auto& x) { return gathered(rng, joined(rng, padded(rng, x))); });
}

TEST_CASE("quotients and remainders of the position") {
  check_compositions<std::int16_t>(
      30, [](dice& rng, const auto& x) { return sliced(rng, resampled(rng, cycled(rng, x))); });
}

TEST_CASE("a named formula of a pad") {
  check_compositions<int>(
      40, [](dice& rng, const auto& x) { return sliced(rng, named(rng, transposed(rng, padded(rng, x)))); });
}

}  // namespace random_layouts_test
