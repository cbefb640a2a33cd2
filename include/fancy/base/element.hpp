// Kinds of element, NumPy's promotion between them, and conversion.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/base/subnormals.hpp>

// CUDA's half types are only named here: the caller includes their headers, which are slow to compile.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace fancy::detail {

template <class T>
concept half_float = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

template <class T>
concept real_number = std::is_floating_point_v<T> || half_float<T>;

template <class T>
concept complex_number = std::is_floating_point_v<typename T::value_type> && requires(const T& z) {
  z.real();
  z.imag();
};

/// A complex number that is just its two parts, which NumPy's formulas can take apart and put together. Any
/// other, such as a quaternion, keeps its own operators and functions.
template <class T>
concept plain_complex = complex_number<T> && sizeof(T) == 2 * sizeof(typename T::value_type) &&
                        requires(typename T::value_type part) { T{part, part}; };

/// In NumPy's order: a later kind absorbs an earlier one. Opaque elements can only be moved.
enum class kind : std::uint8_t { boolean, integer, real, complex, opaque };

template <class T>
inline constexpr kind kind_of = std::is_same_v<T, bool> ? kind::boolean
                                : integer<T>            ? kind::integer
                                : real_number<T>        ? kind::real
                                : complex_number<T>     ? kind::complex
                                                        : kind::opaque;

template <class T>
concept number = kind_of<T> != kind::opaque;

template <std::size_t Bytes>
using unsigned_of_size = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

/// The type in which arithmetic on T is done.
template <class T>
using compute_type = std::conditional_t<half_float<T>, float, T>;

template <class Complex, class Part>
struct with_part_type;
template <template <class> class Complex, class Old, class Part>
struct with_part_type<Complex<Old>, Part> : std::type_identity<Complex<Part>> {};

template <class A, class B>
constexpr auto promotion() {
  using std::type_identity;
  if constexpr (std::is_same_v<A, B>) {
    return type_identity<A>{};
  } else if constexpr (kind_of<A> < kind_of<B>) {
    return promotion<B, A>();
  } else if constexpr (!number<A>) {
    static_assert(never<A, B>, "fancy: these element types have no common type; convert one with fx::astype");
    return type_identity<A>{};
  } else if constexpr (complex_number<A> && complex_number<B>) {
    return type_identity<std::conditional_t<sizeof(A) < sizeof(B), B, A>>{};
  } else if constexpr (complex_number<A>) {
    return with_part_type<A, typename decltype(promotion<typename A::value_type, B>())::type>{};
  } else if constexpr (kind_of<A> != kind_of<B>) {
    return type_identity<A>{};
  } else if constexpr (half_float<A> && half_float<B>) {
    return type_identity<float>{};
  } else if constexpr (real_number<A> || std::is_signed_v<A> == std::is_signed_v<B>) {
    return type_identity<std::conditional_t<sizeof(A) < sizeof(B), B, A>>{};
  } else if constexpr (std::is_unsigned_v<A>) {
    return promotion<B, A>();
  } else {
    static_assert(sizeof(B) < 8,
                  "fancy: no integer type holds both uint64 and a signed type; convert one with fx::astype");
    return type_identity<std::make_signed_t<unsigned_of_size<largest(sizeof(A), 2 * sizeof(B))>>>{};
  }
}

template <class A, class B>
using promoted = typename decltype(promotion<A, B>())::type;

template <class To, class From>
FANCY_HD To bits_as(const From& value) {
  return __builtin_bit_cast(To, value);
}

/// The element whose bytes are all zero.
template <class T>
FANCY_HD T zero() {
  if constexpr (std::is_trivially_default_constructible_v<T>) {
    return T{};
  } else {
    struct bytes {
      unsigned char each[sizeof(T)];
    };
    return detail::bits_as<T>(bytes{});
  }
}

template <integer I>
FANCY_HD constexpr bool is_negative(I value) {
  if constexpr (std::is_signed_v<I>) {
    return value < 0;
  } else {
    return false;
  }
}

template <integer I>
inline constexpr I highest = static_cast<I>(~uint64_t{0} >> (64 - 8 * sizeof(I) + std::is_signed_v<I>));

template <integer I>
inline constexpr I lowest = static_cast<I>(~highest<I>);

/// `a < b` for the integers' true values, whatever their signedness.
template <integer A, integer B>
FANCY_HD constexpr bool exactly_less(A a, B b) {
  if constexpr (std::is_signed_v<A> == std::is_signed_v<B>) {
    return a < b;
  } else {
    using both = unsigned_of_size<largest(sizeof(A), sizeof(B))>;
    return detail::is_negative(a) || (!detail::is_negative(b) && static_cast<both>(a) < static_cast<both>(b));
  }
}

template <integer To, integer From>
FANCY_HD constexpr bool fits(From value) {
  const auto narrowed = static_cast<To>(+value);
  return !detail::exactly_less(narrowed, value) && !detail::exactly_less(value, narrowed);
}

/// Truncates a float. NumPy on x86-64 goes through int32, or int64 for the types that int32 cannot hold, and
/// wraps from there. Beyond that range its result is undefined: this saturates, and gives 0 for NaN.
template <integer To, class From>
FANCY_HD To truncated(From value) {
  using wide = std::conditional_t<(highest<To> <= highest<int>), int, int64_t>;
  constexpr From end = -static_cast<From>(lowest<wide>);
  if constexpr (sizeof(To) == 8 && std::is_unsigned_v<To>) {
    if (value >= end && value < 2 * end) return static_cast<To>(value);
  }
  // A precise type has values between -end - 1 and -end, which truncate to -end.
  constexpr bool precise = -end - 1 < -end;
  const bool above = value >= end;
  const bool below = precise ? value <= -end - 1 : value < -end;
#if defined(__CUDA_ARCH__)
  // The instructions saturate, but only the one between 32-bit types gives 0 for NaN.
  wide whole = 0;
  if constexpr (sizeof(From) == 4) {
    whole = sizeof(wide) == 4 ? ::__float2int_rz(value) : ::__float2ll_rz(value);
  } else {
    whole = sizeof(wide) == 4 ? ::__double2int_rz(value) : ::__double2ll_rz(value);
  }
  if (sizeof(From) + sizeof(wide) > 8 && value != value) whole = 0;
  if (sizeof(To) == sizeof(wide) && std::is_signed_v<To>) return static_cast<To>(whole);
  return above ? highest<To> : below ? lowest<To> : static_cast<To>(whole);
#else
  const bool from_start = precise ? value > -end - 1 : value >= -end;
  From inside = 0;
  if constexpr (sizeof(From) <= 8) {
    // g++ would turn a choice into a branch around the conversion, and then not vectorise.
    using bits = unsigned_of_size<sizeof(From)>;
    inside = detail::bits_as<From>(detail::bits_as<bits>(value) & (bits{0} - (from_start & !above)));
  } else if (from_start && !above) {
    inside = value;
  }
  return static_cast<To>(static_cast<To>(static_cast<wide>(inside)) | (above ? highest<To> : To{0}) |
                         (below ? lowest<To> : To{0}));
#endif
}

/// PyTorch's flags remove the half types' conversions, but not CUDA's functions for them. Those may be
/// declared after these templates, so they are found by their arguments.
namespace half_lookup {

template <class Half, class Real>
struct bound_for {
  Real value;
  FANCY_HD operator Real() const { return value; }
};

template <class Half>
FANCY_HD float widened(const Half& value) {
  if constexpr (std::is_same_v<Half, __half>) {
    return __half2float(value);
  } else {
#if defined(__CUDA_ARCH__)
    // Any other spelling takes two instructions for the upper one of a pair.
    float wide;
    asm("mov.b32 %0, {%1, %2};"
        : "=f"(wide)
        : "h"(std::uint16_t{0}), "h"(detail::bits_as<std::uint16_t>(value)));
    return wide;
#else
    return __bfloat162float(value);
#endif
  }
}

template <class Half, class Real>
FANCY_HD Half rounded(Real value) {
  const bound_for<Half, Real> real{value};
  if constexpr (std::is_same_v<Half, __half> && std::is_same_v<Real, float>) {
    return __float2half(real);
  } else if constexpr (std::is_same_v<Half, __half>) {
    return __double2half(real);
  } else if constexpr (std::is_same_v<Real, float>) {
    return __float2bfloat16(real);
  } else {
    return __double2bfloat16(real);
  }
}

}  // namespace half_lookup

/// NumPy's cast of one element.
FANCY_MAY_CALL_HOST
template <class To, class From>
FANCY_HD To convert(const From& value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (half_float<From>) {
    return detail::convert<To>(half_lookup::widened(value));
  } else if constexpr (complex_number<From> && complex_number<To>) {
    using part = typename To::value_type;
    return To(unflushed::cast<part>(value.real()), unflushed::cast<part>(value.imag()));
  } else if constexpr (complex_number<From> && std::is_same_v<To, bool>) {
    return detail::convert<bool>(value.real()) || detail::convert<bool>(value.imag());
  } else if constexpr (complex_number<From>) {
    return detail::convert<To>(value.real());
  } else if constexpr (complex_number<To>) {
    return To(detail::convert<typename To::value_type>(value));
  } else if constexpr (half_float<To>) {
    // A double goes straight to half: through float it would be rounded twice.
    return half_lookup::rounded<To>(
        static_cast<std::conditional_t<std::is_same_v<From, double>, double, float>>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, bool>) {
    return !unflushed::equal(value, From{0});
  } else if constexpr (std::is_floating_point_v<From> && integer<To> && sizeof(To) <= 8) {
    return detail::truncated<To>(value);
  } else if constexpr (std::is_floating_point_v<From> && std::is_floating_point_v<To>) {
    return unflushed::cast<To>(value);
  } else if constexpr (std::is_constructible_v<To, From>) {
    return static_cast<To>(value);
  } else {
    static_assert(never<To, From>, "fancy: the value's element type does not convert to the target's");
  }
}

}  // namespace fancy::detail
