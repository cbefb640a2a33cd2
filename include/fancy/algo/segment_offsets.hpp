// The steps that a statement takes once for its segments: checking the offsets, and marking where to search.
#pragma once

#include <fancy/algo/segment_steps.hpp>
#include <fancy/exec/flattened.hpp>

namespace fancy::detail {

/// Copies the offsets, within [0, total], so that later kernels know one type and never leave the arrays.
template <class Offsets>
struct check_offsets {
  Offsets given;
  int64_t* checked;
  int64_t count, total;
  bool are_summed_lengths;
  fault_sink faults;

  FANCY_HD void operator()(int64_t k) const {
    const auto offset = given.load(k);
    const auto before = given.load(k > 0 ? k - 1 : 0);
    const bool is_beyond = detail::exactly_less(total, offset);
    const int64_t clamped = detail::is_negative(offset) ? 0
                            : is_beyond                 ? total
                                                        : static_cast<int64_t>(offset);
    checked[k] = clamped;
    const bool misses_total = k == count && (is_beyond || clamped != total);
    if (are_summed_lengths) {
      const auto length = static_cast<int64_t>(static_cast<uint64_t>(offset) - static_cast<uint64_t>(before));
      if (length < 0) {
        faults.report(
            fault::in_segments(fault_kind::negative_length, static_cast<decltype(offset)>(length), k - 1));
      } else if (misses_total || offset < before) {
        faults.report(fault::in_segments(fault_kind::lengths_miss_total, offset, k - 1));
      }
    } else if (detail::is_negative(offset) || (k == 0 && offset != 0) || offset < before || misses_total) {
      faults.report(fault::in_segments(detail::is_negative(offset) ? fault_kind::negative_offset
                                       : offset < before           ? fault_kind::falling_offset
                                       : k == 0 && offset != 0     ? fault_kind::first_offset
                                                                   : fault_kind::last_offset,
                                       offset, k));
    }
  }
};

template <class Executor, class Node>
segment_bounds add_offset_check(scheduler<Executor>& work, const full_term<Node>& offsets, int64_t total,
                                bool are_summed_lengths) {
  const int64_t count = offsets.extents[inner_axis] - 1;
  const auto& given = work.hold(offsets);
  int64_t* checked = scratch<int64_t, typename Executor::space>(work, shape{count + 1}).data();
  detail::add_items(work, "check the offsets", "items", count + 1, [=, &given](const running<Executor>& now) {
    const fault_sink faults = now.machine.faults();
    return check_offsets<flattened<Node, 1>>{
        {given.term(), faults}, now.real(checked), count, total, are_summed_lengths, faults};
  });
  return {checked, count, total};
}

struct find_landmarks {
  segment_bounds bounds;
  int64_t* landmarks;
  int bits;

  FANCY_HD void operator()(int64_t k) const {
    landmarks[k] = detail::partition_point(
        0, bounds.count - 1, [&](int64_t segment) { return bounds.offsets[segment + 1] <= k << bits; });
  }
};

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
