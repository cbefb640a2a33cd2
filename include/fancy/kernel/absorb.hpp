// Taking a pack of elements into a reducer's state, for less than a merge each where the reducer allows.
#pragma once

#include <fancy/base/pack.hpp>
#include <fancy/kernel/reducers.hpp>

namespace fancy::detail {

template <class Reducer, class State, class T>
FANCY_HD State absorbed(const Reducer& reducer, const State& total, const T& element) {
  if constexpr (requires { reducer.append(total, element); }) {
    return reducer.append(total, element);
  } else {
    return reducer.merge(total, reducer.lift(element));
  }
}

/// Each active lane into a state of its own.
template <class Reducer, class State, class T, int Width>
FANCY_HD void absorb_each(const Reducer& reducer, pack<State, Width>& totals, const pack<T, Width>& values,
                          lane_mask active) {
  const auto absorb = [&](int lane) { totals[lane] = detail::absorbed(reducer, totals[lane], values[lane]); };
  if (active != all_lanes<Width>) return detail::for_lanes<Width>(active, absorb);
  FANCY_VECTOR_LOOP
  for (int lane = 0; lane < Width; ++lane) absorb(lane);
}

/// One test for the pack, since a branch for each lane is taken by some thread of almost every warp.
template <class Op, class T, class State, int Width>
FANCY_HD void absorb_each(const extreme_position<Op, T>& reducer, pack<State, Width>& totals,
                          const pack<positioned<T>, Width>& values, lane_mask active) {
  const auto next = detail::generate<Width>([&](int lane) { return reducer.lift(values[lane]); });
  int all_lose = 1;
  FANCY_FOR(lane, Width) { all_lose &= int{reducer.loses(next[lane].value, totals[lane].value)}; };
  if (all_lose == 0)
    detail::for_lanes<Width>(active,
                             [&](int lane) { totals[lane] = reducer.merge(totals[lane], next[lane]); });
}

/// The longest row whose members' sums are added plainly.
inline constexpr int longest_plain_row = 1 << 15;

/// The most packs that a state absorbs before it is tidied.
inline constexpr int untidy_trips = 16;
/// And if that is all of its row.
inline constexpr int most_plain_trips = 2 * untidy_trips;

template <class Reducer, class State, int Width>
FANCY_HD void tidy([[maybe_unused]] const Reducer& reducer, [[maybe_unused]] pack<State, Width>& totals) {
  if constexpr (requires { reducer.tidied(totals[0]); }) FANCY_FOR(lane, Width) {
      totals[lane] = reducer.tidied(totals[lane]);
    };
}

/// `join` over all lanes as a tree, whose steps overlap in a pipeline and make vector code on a CPU.
template <class T, int Width, class Join>
FANCY_HD T joined_lanes(const pack<T, Width>& values, const Join& join) {
  if constexpr (Width == 1) {
    return values[0];
  } else {
    return detail::joined_lanes(
        detail::generate<Width / 2>([&](int lane) { return join(values[lane], values[lane + Width / 2]); }),
        join);
  }
}

/// `each(lane)` where a lane is active, and `neutral` elsewhere.
template <int Width, class T, class Each>
FANCY_HD pack<T, Width> active_or(const T& neutral, lane_mask active, const Each& each) {
  pack<T, Width> lanes = detail::generate<Width>(each);
  if (active != all_lanes<Width>) detail::for_lanes<Width>(~active, [&](int lane) { lanes[lane] = neutral; });
  return lanes;
}

/// All active lanes into one state.
template <class Reducer, class State, class T, int Width>
FANCY_HD void absorb_all(const Reducer& reducer, State& total, const pack<T, Width>& values,
                         lane_mask active) {
  const auto merge = [&](const State& a, const State& b) { return reducer.merge(a, b); };
  const auto lifted = detail::active_or<Width>(reducer.identity(), active,
                                               [&](int lane) { return reducer.lift(values[lane]); });
  total = merge(total, detail::joined_lanes(lifted, merge));
}

/// The few lanes of a pack are added plainly, as the leaves of NumPy's pairwise sum are.
template <class Result, bool Mean, class State, class T, int Width>
FANCY_HD void absorb_all(const float_sum<Result, Mean>& reducer, State& total, const pack<T, Width>& values,
                         lane_mask active) {
  using number = compute_type<Result>;
  const auto numbers = detail::active_or<Width>(
      zero<number>(), active, [&](int lane) { return detail::convert<number>(values[lane]); });
  total = reducer.append(total, detail::joined_lanes(numbers, plus{}));
}

/// Most packs hold no new extreme, and then their positions are never made. Positions grow evenly along a
/// pack.
template <class Op, class T, class State, int Width>
FANCY_HD void absorb_all(const extreme_position<Op, T>& reducer, State& total,
                         const pack<positioned<T>, Width>& values, lane_mask active) {
  using number = compute_type<T>;
  const auto numbers = detail::active_or<Width>(extreme<Op, T>::identity(), active, [&](int lane) {
    return detail::convert<number>(values[lane].value);
  });
  const number best = detail::joined_lanes(
      numbers, [](const number& a, const number& b) { return extreme<Op, T>::merge(a, b); });
  if (reducer.loses(best, total.value)) return;
  unsigned winner = 0;
  if (active == all_lanes<Width> && !detail::is_nan(best)) {
    FANCY_UNROLL
    for (int lane = Width - 1; lane >= 0; --lane) winner = reducer.loses(numbers[lane], best) ? winner : lane;
  } else {
    const lane_mask winners =
        active & detail::lanes_where<Width>([&](int lane) { return !reducer.beats(best, numbers[lane]); });
    while (!detail::has_lane(winners, winner)) ++winner;
  }
  const int64_t apart = values[Width > 1 ? 1 : 0].position - values[0].position;
  total = reducer.merge(total, {best, values[0].position + winner * apart});
}

/// Gives each member of a team the totals of all. Each result is of `count` elements.
template <class Reducer, class State, int Rows, class Team>
FANCY_HD void merge_team(const Reducer& reducer, pack<State, Rows>& totals, const Team& team,
                         [[maybe_unused]] int64_t count) {
  if constexpr (keeps_a_rest<Reducer>) {
    // In a short row the merge is much of the work, and a tree of plain additions is as accurate as NumPy. So
    // it is for columns, which NumPy adds up one by one.
    if (Rows > 1 || Team::is_plain || count <= longest_plain_row) {
      if (Rows > 1 && team.size() == 1) return;
      auto sums = detail::generate<Rows>([&](int lane) { return reducer.whole(totals[lane]); });
      team.merge(sums, [](const auto& a, const auto& b) {
        return detail::generate<Rows>([&](int lane) { return plus{}(a[lane], b[lane]); });
      });
      totals = detail::generate<Rows>([&](int lane) { return reducer.lift(sums[lane]); });
      return;
    }
  }
  if (team.size() > 1 || team.layout.splits > 1) detail::tidy(reducer, totals);
  team.merge(totals, [&](const pack<State, Rows>& a, const pack<State, Rows>& b) {
    return detail::generate<Rows>([&](int lane) { return reducer.merge(a[lane], b[lane]); });
  });
}

}  // namespace fancy::detail
