// For NVRTC, which has no standard library: the little of it that the device layer uses. libcu++ would need
// the toolkit's headers beside every program, and take longer to read than a kernel takes to compile.
#pragma once

#if defined(__CUDACC_RTC__)

#define INT32_MAX 0x7FFFFFFF
#define INT64_MAX 0x7FFFFFFFFFFFFFFFL
#define UINT64_MAX 0xFFFFFFFFFFFFFFFFUL
#define INFINITY __builtin_bit_cast(float, 0x7F800000)
#define NAN __builtin_bit_cast(float, 0x7FC00000)

namespace fancy::std {

using size_t = unsigned long;
using uintptr_t = unsigned long;
using int8_t = signed char;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;

template <class T>
struct type_identity {
  using type = T;
};
template <class T>
using type_identity_t = typename type_identity<T>::type;

template <class T>
T&& declval();

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class A>
inline constexpr bool is_same_v<A, A> = true;

template <bool Condition, class A, class B>
struct conditional : type_identity<A> {};
template <class A, class B>
struct conditional<false, A, B> : type_identity<B> {};
template <bool Condition, class A, class B>
using conditional_t = typename conditional<Condition, A, B>::type;

template <class T>
struct remove_const : type_identity<T> {};
template <class T>
struct remove_const<const T> : type_identity<T> {};
template <class T>
using remove_const_t = typename remove_const<T>::type;
template <class T>
using remove_cv_t = remove_const_t<T>;  // No element is volatile.

template <class T>
struct remove_cvref : remove_const<T> {};
template <class T>
struct remove_cvref<T&> : remove_const<T> {};
template <class T>
struct remove_cvref<T&&> : remove_const<T> {};
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class T, class... Ts>
inline constexpr bool is_among = (is_same_v<remove_const_t<T>, Ts> || ...);

template <class T>
inline constexpr bool is_const_v = is_same_v<T, const T>;
template <class T>
inline constexpr bool is_floating_point_v = is_among<T, float, double>;
template <class T>
inline constexpr bool is_integral_v =
    is_among<T, bool, char, wchar_t, char8_t, char16_t, char32_t, signed char, short, int, long, long long,
             unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>;
template <class T>
inline constexpr bool is_arithmetic_v = is_integral_v<T> || is_floating_point_v<T>;
template <class T>
inline constexpr bool is_signed_v = requires { requires is_arithmetic_v<T> && T(-1) < T(0); };
template <class T>
inline constexpr bool is_unsigned_v = is_arithmetic_v<T> && !is_signed_v<T>;

template <class T, class One, class Two, class Four, class Eight, class LongLong>
using of_same_size = conditional_t<
    sizeof(T) < 4, conditional_t<sizeof(T) == 1, One, Two>,
    conditional_t<sizeof(T) == 4, Four, conditional_t<is_among<T, long, unsigned long>, Eight, LongLong>>>;
template <class T>
using make_signed_t = of_same_size<T, signed char, short, int, long, long long>;
template <class T>
using make_unsigned_t = of_same_size<T, uint8_t, uint16_t, uint32_t, uint64_t, unsigned long long>;

template <class Base, class T>
inline constexpr bool is_base_of_v = __is_base_of(Base, T);
template <class T>
inline constexpr bool is_empty_v = __is_empty(T);
template <class T, class... Ts>
inline constexpr bool is_constructible_v = __is_constructible(T, Ts...);
template <class T>
inline constexpr bool is_trivially_default_constructible_v = __is_trivially_constructible(T);
template <class From, class To>
inline constexpr bool is_convertible_v = __is_convertible_to(From, To);

template <class F, class... Ts>
inline constexpr bool is_invocable_v = requires { std::declval<F>()(std::declval<Ts>()...); };
template <class F, class... Ts>
using invoke_result_t = decltype(std::declval<F>()(std::declval<Ts>()...));
template <class... Ts>
using common_type_t = decltype((std::declval<Ts>() + ...));

template <class T, T... Values>
struct integer_sequence {};
template <class T, int Left, T... Later>
struct counting_down : counting_down<T, Left - 1, Left - 1, Later...> {};
template <class T, T... Values>
struct counting_down<T, 0, Values...> : type_identity<integer_sequence<T, Values...>> {};
template <class T, T Count>
using make_integer_sequence = typename counting_down<T, Count>::type;
template <size_t... Values>
using index_sequence = integer_sequence<size_t, Values...>;
template <size_t Count>
using make_index_sequence = make_integer_sequence<size_t, Count>;
template <class... Ts>
using index_sequence_for = make_index_sequence<sizeof...(Ts)>;

}  // namespace fancy::std

#endif
