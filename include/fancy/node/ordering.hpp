// NumPy's order as unsigned keys: -0 equals 0, and every NaN comes last.
#pragma once

#include <fancy/base/element.hpp>

namespace fancy::detail {

template <class T>
concept sortable = number<T> && !complex_number<T> && sizeof(T) <= 8;

/// It goes by the bits alone, which no fast-math flag can flush or assume finite.
template <class T>
struct ordering {
  using value = T;
  using key = unsigned_of_size<sizeof(T)>;
  static constexpr key sign = key{1} << (8 * sizeof(T) - 1);

  key flip = 0;  // all ones to descend

  FANCY_HD key key_of(const T& element) const {
    auto bits = detail::bits_as<key>(element);
    if constexpr (real_number<T>) {
      bits = is_nan(element) ? highest<key> : turned(bits, bits);
    } else if constexpr (std::is_signed_v<T>) {
      bits ^= sign;
    }
    return bits ^ flip;
  }

  FANCY_HD T value_of(key bits) const {
    bits ^= flip;
    if constexpr (std::is_same_v<T, bool>) bits &= 1;  // padding has any bits
    if constexpr (real_number<T>) {
      bits = turned(bits, static_cast<key>(~bits));
    } else if constexpr (std::is_signed_v<T>) {
      bits ^= sign;
    }
    return detail::bits_as<T>(bits);
  }

  /// Whether several values have this key.
  FANCY_HD bool is_shared(key bits) const {
    return real_number<T> && ((bits ^ flip) == sign || (bits ^ flip) == highest<key>);
  }

  /// Whether `value_of` may give other bits back.
  static FANCY_HD bool is_lost(const T& element) {
    return real_number<T> && (detail::bits_as<key>(element) == sign || is_nan(element));
  }

  static FANCY_HD T value_in(const T& element) { return element; }

  static FANCY_HD bool is_nan(const T& element) {
    return real_number<T> && (detail::bits_as<key>(element) & (sign - 1)) > infinity_bits;
  }
  static FANCY_HD T infinity() { return detail::bits_as<T>(key{infinity_bits}); }

 private:
  /// Minus `bits` if `choice` has its top bit, and otherwise `bits ^ sign`. A branch would go either way.
  static FANCY_HD key turned(key bits, key choice) {
    const auto negates = static_cast<key>(0 - (choice >> (8 * sizeof(T) - 1)));
    return static_cast<key>(((bits ^ negates) - negates) ^ (sign & ~negates));
  }

  static constexpr int fraction_bits = std::is_same_v<T, __half> ? 10
                                       : sizeof(T) <= 2          ? 7
                                       : sizeof(T) == 4          ? 23
                                                                 : 52;
  static constexpr key infinity_bits = (sign - 1) >> fraction_bits << fraction_bits;
};

template <class T>
struct in_group {
  T value;
  int64_t group;
};

/// By group, always ascending, and then by value.
template <class T>
struct ordering<in_group<T>> : ordering<T> {
  using key = __uint128_t;

  FANCY_HD key key_of(const in_group<T>& element) const {
    return static_cast<key>(element.group) << 8 * sizeof(T) | ordering<T>::key_of(element.value);
  }
  static FANCY_HD T value_in(const in_group<T>& element) { return element.value; }
};

}  // namespace fancy::detail
