// Merging the updates of neighbouring threads that aim at one place, so that only one of them does the
// atomic.
#pragma once

#include <cstring>

#include <fancy/base/config.hpp>

namespace fancy::detail {

/// Threads `period` apart are neighbours: they hold the same column of consecutive rows.
class warp_merger {
 public:
  warp_merger() = default;
  explicit warp_merger(int period) : period_(period) {
    for (int lane = 0; period > 0 && lane < warp; lane += period) column_ |= 1U << lane;
  }

  /// Merges each run of neighbours with one `place` into the first one's `value`, and returns whether this
  /// thread is that one. Whichever threads of the warp arrive together take part.
  template <class Place, class Value, class Merge>
  FANCY_HD bool leads([[maybe_unused]] Place place, [[maybe_unused]] Value& value,
                      [[maybe_unused]] const Merge& merge) const {
#if defined(__CUDA_ARCH__)
    if (period_ == 0) return true;
    const unsigned present = __activemask();
    const int lane = threadIdx.x % warp;
    const Place before = __shfl_up_sync(present, place, period_);
    const bool follows = before == place && (present << period_ >> lane & 1U) != 0;
    const unsigned followers = __ballot_sync(present, follows);
    if (followers == 0) return true;
    const unsigned run_ends = ~(followers >> lane) & column_;
    FANCY_NO_UNROLL
    for (int distance = period_; distance < warp; distance *= 2) {
      unsigned words[(sizeof(Value) + 3) / 4] = {};
      memcpy(words, &value, sizeof(Value));
      for (unsigned& word : words) word = __shfl_down_sync(present, word, distance);
      Value other = value;
      memcpy(static_cast<void*>(&other), words, sizeof(Value));
      if ((run_ends & ((2U << distance) - 2)) == 0) value = merge(value, other);
    }
    return !follows;
#else
    return true;
#endif
  }

 private:
  static constexpr int warp = 32;

  int period_ = 0;
  unsigned column_ = 0;  // a bit for every period_'th lane
};

}  // namespace fancy::detail
