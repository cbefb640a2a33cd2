// The function objects behind diff, logsumexp and unique.
#pragma once

#include <fancy/node/math_functions.hpp>
#include <fancy/node/ordering.hpp>

namespace fancy::detail {

/// A tree's type cannot depend on the order, so it holds the slices that this one needs.
inline constexpr int max_difference_order = 8;

template <class T>
using difference = std::conditional_t<std::is_same_v<T, bool>, bit_xor, minus>;

/// Differences of differences, each rounded to T as NumPy's are. Binomial weights would give other bits.
template <class T>
struct repeated_difference {
  int order;

  FANCY_MAY_CALL_HOST
  template <class... Neighbours>
  FANCY_HD compute_type<T> operator()(const Neighbours&... neighbours) const {
    compute_type<T> row[] = {neighbours...};
    FANCY_UNROLL
    for (int last = 1; last <= max_difference_order; ++last) {
      if (last > order) break;
      // Now row[k] becomes the difference of order `last - k` that starts at neighbour k.
      FANCY_UNROLL
      for (int k = last - 1; k >= 0; --k)
        row[k] = detail::convert<compute_type<T>>(detail::convert<T>(difference<T>{}(row[k + 1], row[k])));
    }
    return row[0];
  }
};

struct finite_or_zero : ufunc {
  template <class T>
  FANCY_HD T operator()(const T& top) const {
    return isfinite_of{}(top) ? top : T{0};
  }
};

/// Whether an element of a sorted line differs from the one before it.
template <class T>
struct starts_run : ufunc {
  bool joins_nans;

  FANCY_HD bool operator()(const T& before, const T& element, int64_t position) const {
    return position == 0 || ordering<T>{}.key_of(before) != ordering<T>{}.key_of(element) ||
           (!joins_nans && ordering<T>::is_nan(element));
  }
};

}  // namespace fancy::detail
