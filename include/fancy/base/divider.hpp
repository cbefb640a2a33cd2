// Division by a number known only at run time, as one multiplication and one shift.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

/// Exact for divisors in [1, 2^(bits-1)] and dividends in [0, 2^(bits-1)].
template <class Unsigned>
class divider {
  static_assert(std::is_same_v<Unsigned, uint32_t> || std::is_same_v<Unsigned, uint64_t>);
  static constexpr int bits = 8 * sizeof(Unsigned);
  using twice_as_wide = std::conditional_t<bits == 32, uint64_t, __uint128_t>;

  template <class>
  friend class divider;

 public:
  divider() = default;

  explicit divider(Unsigned divisor) : divisor_(divisor) {
    while ((Unsigned{1} << shift_) < divisor) ++shift_;
    const twice_as_wide excess = (Unsigned{1} << shift_) - divisor;
    multiplier_ = static_cast<Unsigned>((excess << bits) / divisor + 1);
  }

  FANCY_HD Unsigned divisor() const { return divisor_; }
  FANCY_HD Unsigned quotient(Unsigned n) const {
    return (high_product(n) + n) >> static_cast<unsigned>(shift_);
  }
  FANCY_HD Unsigned remainder(Unsigned n) const { return n - quotient(n) * divisor_; }

  /// The same divider, for a divisor that 32 bits allow.
  FANCY_HD divider<uint32_t> narrowed() const {
    divider<uint32_t> narrow;
    narrow.divisor_ = static_cast<uint32_t>(divisor_);
    narrow.multiplier_ = static_cast<uint32_t>((multiplier_ - 1) >> (bits - 32)) + 1;
    narrow.shift_ = static_cast<uint32_t>(shift_);
    return narrow;
  }

  /// Returns the remainder and leaves the quotient in `n`.
  FANCY_HD Unsigned split_off(Unsigned& n) const {
    const Unsigned whole = n;
    n = quotient(whole);
    return whole - n * divisor_;
  }

 private:
  FANCY_HD Unsigned high_product(Unsigned n) const {
#if defined(__CUDA_ARCH__) && !defined(FANCY_SPECIALISED)  // The optimiser cannot fold these.
    if constexpr (bits == 32) {
      return ::__umulhi(n, multiplier_);
    } else {
      return ::__umul64hi(n, multiplier_);
    }
#else
    return static_cast<Unsigned>(twice_as_wide{n} * multiplier_ >> bits);
#endif
  }

  Unsigned divisor_ = 1;
  Unsigned multiplier_ = 1;
  Unsigned shift_ = 0;  // as wide as the others, so that equal dividers have equal bytes
};

/// Division of a signed number, rounded toward minus infinity.
template <class Unsigned>
FANCY_HD std::make_signed_t<Unsigned> floor_quotient(std::make_signed_t<Unsigned> n,
                                                     const divider<Unsigned>& by) {
  // floor(n / d) == ~(~n / d) for negative n, and ~n cannot overflow.
  const Unsigned flip = n < 0 ? ~Unsigned{0} : 0;
  return static_cast<std::make_signed_t<Unsigned>>(by.quotient(static_cast<Unsigned>(n) ^ flip) ^ flip);
}

}  // namespace fancy::detail
