// The steps that a statement takes once for its segments: checking the offsets, and marking where to search.
#pragma once

#include <fancy/algo/segment_steps.hpp>
#include <fancy/kernel/segment_offsets.hpp>

namespace fancy::detail {

template <class Executor, class Node>
segment_bounds add_offset_check(scheduler<Executor>& work, const full_term<Node>& offsets, int64_t total,
                                bool are_summed_lengths) {
  const int64_t count = offsets.extents[inner_axis] - 1;
  auto& given = work.hold(offsets);
  const line_walk<leaves_of<Node>> walk =
      detail::lines_along<leaves_of<Node>>(given, inner_axis, 1, runs_on_device<Executor>);
  int64_t* checked = scratch<int64_t, typename Executor::space>(work, shape{count + 1}).data();
  detail::add_items(work, "check the offsets", "items", count + 1, [=, &given](const running<Executor>& now) {
    check_offsets<Node, runs_on_device<Executor>> check{given.root(), walk,  now.real(checked),
                                                        count,        total, are_summed_lengths};
    check.walk.faults = now.machine.faults();
    return check;
  });
  return {checked, count, total};
}

/// The term of each element's segment. Landmarks are a few segments apart, so there are fewer than segments.
template <class Executor>
FANCY_OUT_OF_LINE auto add_landmarks(scheduler<Executor>& work, const segment_bounds& bounds) {
  using space = typename Executor::space;
  const int bits = max_of(bits_to_count(bounds.total / max_of<int64_t>(bounds.count, 1)) + 1, 3);
  const int64_t count = (bounds.total >> min_of(bits, 61)) + 2;
  const find_landmarks find{bounds, scratch<int64_t, space>(work, shape{count}).data(), min_of(bits, 61)};
  detail::add_items(work, "mark the segments", "items", count, [=](const running<Executor>& now) {
    return find_landmarks{detail::real_bounds(now, find.bounds), now.real(find.landmarks), find.bits};
  });
  return term<segment_of<space>, 1>{
      {{}, {bounds.offsets}, {find.landmarks}, find.bits}, {bounds.total}, {{0, {1}}}};
}

}  // namespace fancy::detail
