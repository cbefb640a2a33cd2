// The function objects of a position, behind generators and rearrangements.
#pragma once

#include <fancy/base/divider.hpp>
#include <fancy/base/invoke.hpp>
#include <fancy/base/specialised.hpp>

namespace fancy {

enum class pad_mode : std::uint8_t { constant, edge, wrap, reflect, symmetric };

namespace detail {

template <class T, int Count>
struct listed {
  T values[storage_for<Count>];

  FANCY_HD T operator()(int position) const {
    if constexpr (is_specialised) {
      T chosen = values[0];
      FANCY_FOR(k, Count) { chosen = k == position ? values[k] : chosen; };
      return chosen;
    } else {
      return values[position];
    }
  }
};

template <class T>
struct scaled : ufunc {
  double start, step;
  FANCY_HD T operator()(int64_t position) const {
    // The step of a single value may be infinite, and its start may be -0.
    return detail::convert<T>(position == 0 ? start : start + static_cast<double>(position) * step);
  }
};

template <class Real>
struct evenly_spaced : ufunc {
  int64_t stop_position;  // or -1
  int64_t divisor;        // of the position, where a step would underflow; or 0
  Real start, stop, step;
  Real minus_zero;

  FANCY_HD Real operator()(int64_t position) const {
    auto steps = static_cast<Real>(position);
    if (divisor != 0) steps /= static_cast<Real>(divisor);
    // NumPy rounds the product. If a compiler fuses it with a sum, that is the one which changes nothing.
    return position == stop_position ? stop : (steps * step + minus_zero) + start;
  }
};

/// One coordinate of a row-major position: `position / stride % extent`.
struct digit_of : ufunc {
  divider<uint64_t> by_stride, by_extent;

  digit_of(int64_t stride, int64_t extent)
      : by_stride(max_of<int64_t>(stride, 1)), by_extent(max_of<int64_t>(extent, 1)) {}
  FANCY_HD int64_t operator()(int64_t position) const {
    if (by_extent.divisor() == 1) return 0;  // as in every reshape that steps can express
    return static_cast<int64_t>(by_extent.remainder(by_stride.quotient(static_cast<uint64_t>(position))));
  }
};

/// The source position of a position along an extended axis. Under `constant` it may lie outside.
struct extended_position : ufunc {
  pad_mode mode;
  int64_t extent;
  divider<uint64_t> by_period;

  extended_position(pad_mode how, int64_t source_extent)
      : mode(how),
        extent(source_extent),
        by_period(max_of<int64_t>(how == pad_mode::reflect     ? 2 * extent - 2
                                  : how == pad_mode::symmetric ? 2 * extent
                                                               : extent,
                                  1)) {}

  FANCY_HD int64_t operator()(int64_t position) const {
    if (mode == pad_mode::constant || (position >= 0 && position < extent)) return position;
    if (mode == pad_mode::edge) return position < 0 ? 0 : extent - 1;
    const auto period = static_cast<int64_t>(by_period.divisor());
    const int64_t phase = position - floor_quotient(position, by_period) * period;
    return phase < extent ? phase : period - phase - (mode == pad_mode::symmetric ? 1 : 0);
  }
};

/// The one part that has an element, where the others have read zeros.
template <class T>
struct only_part : ufunc {
  template <class... Parts>
  FANCY_HD T operator()(const Parts&... parts) const {
    using bits = unsigned_of_size<sizeof(T)>;
    return detail::bits_as<T>(static_cast<bits>((detail::bits_as<bits>(detail::convert<T>(parts)) | ...)));
  }
};

/// The part that a position falls in.
template <class T, int Count>
struct part_at : ufunc {
  int64_t starts[Count];

  template <class... Parts>
  FANCY_HD T operator()(int64_t position, const Parts&... parts) const {
    T result = zero<T>();
    int k = 0;
    ((result = position >= starts[k++] ? detail::convert<T>(parts) : result), ...);
    return result;
  }
};

}  // namespace detail

}  // namespace fancy
