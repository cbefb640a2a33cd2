// The kernels that check the offsets of segments, and mark where to search them.
#pragma once

#include <fancy/kernel/lines.hpp>
#include <fancy/kernel/segment_cuts.hpp>

namespace fancy::detail {

/// Copies the offsets, within [0, total], so that later kernels know one type and never leave the arrays.
template <class Offsets, bool OnDevice>
struct check_offsets {
  Offsets given;
  line_walk<leaves_of<Offsets>> walk;
  int64_t* checked;
  int64_t count, total;
  bool are_summed_lengths;

  FANCY_HD void operator()(int64_t k) const {
    const auto offset_at = [&](int64_t position) {
      return given.template load<0>(walk.template element<OnDevice>(walk.at(walk.start(0), position)))[0];
    };
    const fault_sink& faults = walk.faults;
    const auto offset = offset_at(k);
    const auto before = offset_at(k > 0 ? k - 1 : 0);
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

struct find_landmarks {
  segment_bounds bounds;
  int64_t* landmarks;
  int bits;

  FANCY_HD void operator()(int64_t k) const {
    landmarks[k] = detail::partition_point(
        0, bounds.count - 1, [&](int64_t segment) { return bounds.offsets[segment + 1] <= k << bits; });
  }
};

/// Reports the segments from `first` on that hold elements.
struct report_segments_from {
  const int64_t* offsets;
  int64_t first;
  fault_sink faults;

  FANCY_HD void operator()(int64_t k) const {
    if (offsets[first + k + 1] > offsets[first + k]) faults.report(fault::of(first + k, 0, first));
  }
};

}  // namespace fancy::detail
