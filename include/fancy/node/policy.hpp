// Index policies: how an index value becomes a position along an axis, and what happens if it cannot.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/base/divider.hpp>
#include <fancy/base/element.hpp>

namespace fancy::detail {

/// A policy's `position(value, extent)` is unsigned and as wide as `extent`; it misses if it is not below it.
enum class on_miss : std::uint8_t { impossible, report, skip };

/// NumPy's rule: [-n, n) is valid, and anything else is an error.
struct checked_policy {
  static constexpr on_miss miss = on_miss::report;

  template <class I, class Unsigned>
  FANCY_HD Unsigned position(I value, Unsigned extent) const {
    return static_cast<Unsigned>(+value) + (detail::is_negative(value) ? extent : 0);
  }
};

template <on_miss Miss>
struct literal_policy {
  static constexpr on_miss miss = Miss;

  template <class I, class Unsigned>
  FANCY_HD Unsigned position(I value, Unsigned /*extent*/) const {
    return static_cast<Unsigned>(+value);
  }
};

using unchecked_policy = literal_policy<on_miss::impossible>;
using skip_policy = literal_policy<on_miss::skip>;
using nonnegative_policy = literal_policy<on_miss::report>;

template <class T>
struct fill_policy : skip_policy {
  T fill;
};

/// Whether a policy reads a value of its own where it skips.
template <class Policy>
concept fills_misses = requires(const Policy& policy) { policy.fill; };

/// Misses only on an empty axis, where there is nothing to clip to.
struct clip_policy {
  static constexpr on_miss miss = on_miss::report;

  template <class I, class Unsigned>
  FANCY_HD Unsigned position(I value, Unsigned extent) const {
    return detail::is_negative(value) ? 0
                                      : detail::min_of<Unsigned>(static_cast<Unsigned>(+value), extent - 1);
  }
};

/// Misses only on an empty axis.
struct wrap_policy {
  static constexpr on_miss miss = on_miss::report;

  divider<uint64_t> by_extent;

  template <class I, class Unsigned>
  FANCY_HD Unsigned position(I value, Unsigned extent) const {
    if constexpr (std::is_unsigned_v<I> && sizeof(I) == 8) {
      return static_cast<Unsigned>(value % by_extent.divisor());  // beyond the divider's range
    } else {
      const auto turns = static_cast<Unsigned>(floor_quotient(static_cast<int64_t>(+value), by_extent));
      return static_cast<Unsigned>(+value) - turns * extent;
    }
  }
};

/// Whether some value of type I misses an axis. If none does, the check is dropped.
template <class I, class Policy>
bool can_miss(int64_t extent) {
  if (std::is_same_v<Policy, clip_policy> || std::is_same_v<Policy, wrap_policy>) return extent == 0;
  if (std::is_signed_v<I> && (Policy::miss == on_miss::skip || std::is_same_v<Policy, nonnegative_policy>))
    return true;
  return !detail::exactly_less(highest<I>, extent);
}

}  // namespace fancy::detail
