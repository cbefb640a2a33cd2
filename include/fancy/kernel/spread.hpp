// The digest of a variance: the *spread* of its elements, taken before their mean is known.
#pragma once

#include <fancy/kernel/absorb.hpp>

namespace fancy::detail {

/// Sums of the deviations from a centre, and of their squares. The centre follows the elements' own mean, so
/// the sums cancel nothing when it moves, however far from zero those lie.
template <class T>
struct spread_reducer {
  using sum = float_sum<T, false>;
  struct state {
    T centre, deviations;
    typename sum::state squares;
    unsigned count;
  };

  static FANCY_HD state identity() { return {}; }

  template <int Width>
  static FANCY_HD state with_lanes(const state& own, const pack<T, Width>& values, lane_mask active) {
    const auto over_lanes = [&](const auto& each) { return detail::active_or<Width>(T{0}, active, each); };
    unsigned lanes = 0;
    detail::for_lanes<Width>(active, [&](int /*lane*/) { ++lanes; });
    const T total = detail::joined_lanes(over_lanes([&](int lane) { return values[lane]; }), plus{});
    const state old = about(
        own, own.centre + (total - static_cast<T>(lanes) * own.centre) * roughly_one_over(own.count + lanes));
    const auto apart = over_lanes([&](int lane) { return values[lane] - old.centre; });
    T squares = apart[0] * apart[0];
    FANCY_FOR(lane, Width - 1) { squares += apart[lane + 1] * apart[lane + 1]; };
    return {old.centre, old.deviations + detail::joined_lanes(apart, plus{}),
            sum::append(old.squares, squares), own.count + lanes};
  }

  static FANCY_HD state tidied(const state& own) {
    return {own.centre, own.deviations, sum::tidied(own.squares), own.count};
  }

  static FANCY_HD state merge(const state& a, const state& b) {
    const T share = static_cast<T>(b.count) * roughly_one_over(detail::max_of(a.count + b.count, 1U));
    const T centre = a.count == 0 ? b.centre : a.centre + (b.centre - a.centre) * share;
    const state x = about(a, centre), y = about(b, centre);
    return {centre, x.deviations + y.deviations, sum::merge(x.squares, y.squares), a.count + b.count};
  }

  /// If the mean is finite then so is every element, and NaN can only have come from squares that overflowed.
  static FANCY_HD T sum_about(const state& own, T mean) {
    const T squares = sum::whole(about(own, mean).squares);
    if (detail::is_nan(squares)) return detail::is_nan(mean * 0) ? squares : T(INFINITY);
    return detail::max_of(squares, T{0});
  }

 private:
  static FANCY_HD state about(const state& own, T centre) {
    const T shift = own.centre - centre, deviations = own.deviations + static_cast<T>(own.count) * shift;
    return {centre, deviations, sum::append(own.squares, shift * (own.deviations + deviations)), own.count};
  }

  /// It only chooses a centre, and any near one will do.
  static FANCY_HD T roughly_one_over(unsigned count) {
#if defined(__CUDA_ARCH__)
    float inverse = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(static_cast<float>(count)));
    return inverse;
#else
    return 1 / static_cast<float>(count);
#endif
  }
};

template <class T, class State, int Width>
FANCY_HD void absorb_all(const spread_reducer<T>& reducer, State& total, const pack<T, Width>& values,
                         lane_mask active) {
  total = reducer.with_lanes(total, values, active);
}

/// Lanes with no row take zeros, so one count serves them all.
template <class T, class State, int Width>
FANCY_HD void absorb_each(const spread_reducer<T>& reducer, pack<State, Width>& totals,
                          const pack<T, Width>& values, lane_mask /*active*/) {
  const auto count = totals[0].count;
  FANCY_FOR(lane, Width) {
    totals[lane].count = count;
    totals[lane] =
        reducer.with_lanes(totals[lane], detail::generate<1>([&](int) { return values[lane]; }), 1);
  };
}

}  // namespace fancy::detail
