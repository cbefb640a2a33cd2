// The ends of a source along one axis, and where a position beyond them leads.
#pragma once

#include <fancy/base/divider.hpp>

namespace fancy::detail {

/// What lies outside [0, extent) along one axis. Positions, and what corrections add to offsets, have room
/// to spare in 32 bits.
struct border {
  /// `folds` brings a position back in one move. `cycles` takes a division, for those that may need several.
  enum class effect : std::uint32_t { none, misses, folds, cycles };

  effect outside = effect::none;
  std::int32_t extent = INT32_MAX;
  /// A fold adds `slope * position`, and one of the other two. The slope is 0 to wrap, -1 to clamp and -2 to
  /// reflect.
  std::int32_t slope = 0, below = 0, above = 0;
  /// Of `cycles`: the extent to wrap round, and more to come back in reverse.
  divider<uint32_t> by_period;

  FANCY_HD bool corrects() const { return outside >= effect::folds; }
  FANCY_HD bool wraps() const { return corrects() && slope == 0; }
  FANCY_HD bool contains(std::int32_t position) const {
    return static_cast<uint32_t>(position) < static_cast<uint32_t>(extent);
  }

  /// From a position to the one that it stands for; it never rises as the position does. Unsigned, since an
  /// inactive lane may be anywhere.
  FANCY_HD uint32_t correction(std::int32_t position) const {
    return outside == effect::folds ? fold(position) : cycle(position);
  }
  FANCY_HD uint32_t fold(std::int32_t position) const {
    return contains(position) ? 0 : static_cast<uint32_t>(position) * slope + (position < 0 ? below : above);
  }
  FANCY_HD uint32_t cycle(std::int32_t position) const {
    const auto from = static_cast<uint32_t>(position);
    const uint32_t phase = from - detail::floor_quotient(position, by_period) * by_period.divisor();
    return (phase < static_cast<uint32_t>(extent) ? phase : above - phase) - from;
  }

  /// How many positions, `step` apart, stay on the side of the ends that the first is on. `step` is not 0.
  FANCY_HD uint64_t steps_to_cross(std::int32_t position, std::int32_t step) const {
    const std::int32_t ahead = step > 0 ? position : extent - 1 - position;
    if (ahead >= extent) return UINT64_MAX;
    return ((ahead < 0 ? 0 : extent) - 1 - ahead) / (step > 0 ? step : -step) + 1;
  }
};

}  // namespace fancy::detail
