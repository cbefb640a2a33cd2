// Statements that hold reductions, over views of any layout, against plain loops. The values are small whole
// numbers, so no order of summing changes a result.
#include <algorithm>
#include <array>
#include <fancy/reduce.hpp>

#include "dice.hpp"
#include "support/harness.hpp"

namespace random_reductions_test {

using triple = std::array<int64_t, 3>;

int64_t size_of(const triple& n) { return n[0] * n[1] * n[2]; }

/// The place in `steps` of the `k`th element in row-major order.
int64_t offset_of(int64_t k, const triple& n, const triple& steps) {
  return k / (n[1] * n[2]) * steps[0] + k / n[2] % n[1] * steps[1] + k % n[2] * steps[2];
}

/// One axis is long enough to be parked or split.
triple any_extents(dice& rng) {
  triple n = {rng.one_of({1, 2, 5}), rng.one_of({1, 3, 8, 36}), rng.between(70, 700)};
  if (rng.one_in(2)) n[2] -= n[2] % 4;
  rng.shuffle(n.data(), 3);
  return n;
}

/// Drawn values in a view whose axes may be reordered, reversed, stepped, padded and misaligned.
class operand {
 public:
  operand(dice& rng, const triple& n) : n_(n) {
    int order[] = {2, 1, 0};
    if (rng.one_in(6)) rng.shuffle(order, 3);
    int64_t pitch = 1;
    first_ = rng.one_of({0, 0, 0, 1, 2});
    for (const int d : order) {
      const int64_t step = pitch * (rng.one_in(12) ? 2 : 1);
      const bool is_reversed = rng.one_in(pitch == 1 ? 10 : 4);
      steps_[d] = is_reversed ? -step : step;
      first_ += is_reversed ? step * (n[d] - 1) : 0;
      pitch = step * n[d] + rng.one_of({0, 0, 0, 0, 1, 4});
    }
    room_ = tabulated(pitch + 2, [&](int) { return static_cast<float>(rng.between(-4, 4)); });
    uploaded_ = upload(room_);
  }

  [[nodiscard]] fx::view<float, 3, space> view() const {
    return {uploaded_.data() + first_, fx::shape{n_[0], n_[1], n_[2]}, {steps_[0], steps_[1], steps_[2]}};
  }

  float& operator[](int64_t k) { return room_[first_ + offset_of(k, n_, steps_)]; }

  /// Whether all its memory, the gaps too, is as `operator[]` has left it. Then it is spoilt again.
  bool was_written_as_expected() {
    const bool agrees = contents(uploaded_) == room_;
    fx::assign(view(), 99);
    return agrees;
  }

 private:
  triple n_, steps_{};
  int64_t first_;
  floats room_;
  fx::array<float, 1, space> uploaded_;
};

/// Each element less the largest product, in its row, of an element and the sum of that row.
template <class Values>
void check_three_passes(dice& rng, const triple& n, const Values& lazy, floats known) {
  const int first = static_cast<int>(rng.below(3)), second = (first + 1) % 3;
  const bool has_two_axes = rng.one_in(3);
  triple row_steps = {n[1] * n[2], n[2], 1};
  row_steps[first] = 0;
  if (has_two_axes) row_steps[second] = 0;
  floats sums(known.size()), highest(known.size(), -1e30F);
  const auto row_of = [&](int64_t k) { return offset_of(k, n, row_steps); };
  for (int64_t k = 0; k < size_of(n); ++k) sums[row_of(k)] += known[k];
  for (int64_t k = 0; k < size_of(n); ++k)
    highest[row_of(k)] = std::max(highest[row_of(k)], known[k] * sums[row_of(k)]);
  operand target(rng, n);
  for (int64_t k = 0; k < size_of(n); ++k) target[k] = known[k] - highest[row_of(k)];
  const auto check = [&](auto... axes) {
    for_each_reduction_plan([&](const auto& exec) {
      const auto scaled = lazy * fx::sum(lazy, axes..., fx::keepdims);
      fx::assign(exec, target.view(), lazy - fx::max(scaled, axes..., fx::keepdims));
      CHECK(target.was_written_as_expected());
    });
  };
  has_two_axes ? check(first, second) : check(first);
}

template <class Trial>
void for_each_seed(const Trial& trial) {
  for (int seed = 1; seed <= trial_count(is_jit ? 8 : 40); ++seed) {
    INFO("seed ", seed);
    dice rng(seed);
    trial(rng, any_extents(rng));
  }
}

TEST_CASE("three passes over two operands") {
  for_each_seed([](dice& rng, const triple& n) {
    operand a(rng, n), b(rng, n);
    check_three_passes(rng, n, a.view() + b.view(),
                       tabulated(size_of(n), [&](int k) { return a[k] + b[k]; }));
  });
}

TEST_CASE("three passes over gathered rows, alone and in a formula") {
  for_each_seed([](dice& rng, const triple& n) {
    const int64_t rows = rng.between(1, 7), plane = n[1] * n[2];
    operand table(rng, {rows, n[1], n[2]});
    const ints ids = tabulated(n[0], [&](int) { return static_cast<int>(rng.between(-rows, rows - 1)); });
    const auto uploaded = upload(ids);
    const auto gathered = [&](int k) { return table[(ids[k / plane] + rows) % rows * plane + k % plane]; };
    check_three_passes(rng, n, table.view()(uploaded), tabulated(size_of(n), gathered));
    operand b(rng, n);
    check_three_passes(rng, n, table.view()(uploaded) + b.view(),
                       tabulated(size_of(n), [&](int k) { return gathered(k) + b[k]; }));
  });
}

}  // namespace random_reductions_test
