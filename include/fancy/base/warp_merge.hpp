// Merging the updates of neighbouring threads that aim at one place, so that only one of them does the
// atomic.
#pragma once

#include <fancy/base/warp.hpp>

namespace fancy::detail {

/// Threads `period` apart are neighbours: they hold the same column of consecutive rows.
class warp_merger {
 public:
  warp_merger() = default;
  explicit warp_merger(int period) : period_(period) {
    for (unsigned lane = 0; period_ > 0 && lane < warp_threads; lane += period_) column_ |= 1U << lane;
  }

  /// Whether some thread's place equals its neighbour's.
  template <class Place>
  FANCY_HD bool is_useful([[maybe_unused]] bool takes_part, [[maybe_unused]] Place place) const {
#if defined(__CUDA_ARCH__)
    return followers_of(takes_part, place) != 0;
#else
    return false;
#endif
  }

  /// Merges each run of neighbours that take part and have one `place` into the first one's `value`, and
  /// returns whether this thread is such a first.
  template <class Place, class Value, class Merge>
  FANCY_HD bool leads(bool takes_part, [[maybe_unused]] Place place, [[maybe_unused]] Value& value,
                      [[maybe_unused]] const Merge& merge) const {
#if defined(__CUDA_ARCH__)
    const unsigned followers = followers_of(takes_part, place);
    if (followers == 0) return takes_part;
    const unsigned lane = threadIdx.x % warp_threads;
    const unsigned run_ends = ~(followers >> lane) & column_;
    FANCY_NO_UNROLL
    for (unsigned distance = period_; distance < warp_threads; distance *= 2) {
      const Value other = detail::from_other_lane<lane_apart::further_on>(value, distance);
      if ((run_ends & ((2U << distance) - 2)) == 0) value = merge(value, other);
    }
    return takes_part && (followers >> lane & 1U) == 0;
#else
    return takes_part;
#endif
  }

 private:
  static constexpr unsigned everyone = ~0U;

#if defined(__CUDACC__)
  /// The threads whose neighbour before has the same place; none if the warp has diverged.
  template <class Place>
  __device__ unsigned followers_of(bool takes_part, Place place) const {
    if (period_ == 0 || __activemask() != everyone) return 0;
    // No offset has this value: a narrow one counts up from 0, and a wide one is signed.
    constexpr Place none = sizeof(Place) == 4 ? ~Place{0} : ~(~Place{0} >> 1);
    const Place before = ::__shfl_up_sync(everyone, takes_part ? place : none, period_);
    return ::__ballot_sync(everyone, takes_part && before == place) >> period_ << period_;
  }
#endif

  unsigned period_ = 0;
  unsigned column_ = 0;  // a bit for every period_'th lane
};

}  // namespace fancy::detail
