// A type as data, from which its C++ can be written again for NVRTC.
#pragma once

#include <string_view>

#include <fancy/node/produced.hpp>
#include <fancy/plan/census.hpp>

// In no namespace, since g++ would leave that out of T's name.
template <class T>
constexpr const char* fancy_signature_with() {
  return __PRETTY_FUNCTION__;
}

namespace fancy::detail {

enum class spelled_as : std::uint8_t {
  named,     // a built-in type or one of the device layer's, with any template arguments
  value,     // of its one argument
  constant,  // its one argument, const
  // The caller's elements, which NVRTC gets stand-ins for. The first two are made of their one argument.
  complex,
  enumeration,
  opaque,
};

struct spelling {
  spelled_as kind;
  std::string_view name = {};  // with no template arguments
  list_ref<const spelling* const> arguments = {};
  int64_t number = 0;  // a value, or a stand-in's size
  int alignment = 0;
};

/// The compiler's name for a type, up to any template arguments.
struct type_name {
  char letters[48] = {};
  int length = 0;

  consteval explicit type_name(const char* signature) {
    while (*signature++ != '=') continue;
    for (++signature; *signature != '<' && *signature != ']' && length < int{sizeof letters}; ++signature)
      letters[length++] = *signature;
  }

  constexpr std::string_view view() const { return {letters, static_cast<std::size_t>(length)}; }

  consteval bool is_fancys() const {
    return view().starts_with("fancy::detail::") || (view().starts_with("fancy::") && view().rfind(':') == 6);
  }
};

template <class T>
inline constexpr type_name own_name{::fancy_signature_with<T>()};

template <auto Value>
struct value_argument {};

template <class... Arguments>
struct argument_list {};

/// The arguments of each form of template that a kernel's type has.
template <class T>
struct arguments_of : std::type_identity<argument_list<>> {};
template <template <class...> class T, class... As>
struct arguments_of<T<As...>> : std::type_identity<argument_list<As...>> {};
template <template <auto> class T, auto V>
struct arguments_of<T<V>> : std::type_identity<argument_list<value_argument<V>>> {};
template <template <class, auto...> class T, class A, auto V, auto... Vs>
struct arguments_of<T<A, V, Vs...>>
    : std::type_identity<argument_list<A, value_argument<V>, value_argument<Vs>...>> {};
template <template <class, class, auto...> class T, class A, class B, auto V, auto... Vs>
struct arguments_of<T<A, B, V, Vs...>>
    : std::type_identity<argument_list<A, B, value_argument<V>, value_argument<Vs>...>> {};
template <template <class, class, class, auto> class T, class A, class B, class C, auto V>
struct arguments_of<T<A, B, C, V>> : std::type_identity<argument_list<A, B, C, value_argument<V>>> {};
template <template <class, auto, class> class T, class A, auto V, class B>
struct arguments_of<T<A, V, B>> : std::type_identity<argument_list<A, value_argument<V>, B>> {};
template <template <class, class, auto, class> class T, class A, class B, auto V, class C>
struct arguments_of<T<A, B, V, C>> : std::type_identity<argument_list<A, B, value_argument<V>, C>> {};
template <template <auto, auto, auto, class...> class T, auto U, auto V, auto W, class... As>
struct arguments_of<T<U, V, W, As...>>
    : std::type_identity<argument_list<value_argument<U>, value_argument<V>, value_argument<W>, As...>> {};

/// A producer is host code, of which a kernel needs two types.
template <class Producer>
  requires requires(Producer source) { source.operand; }
struct arguments_of<produced<Producer>>
    : std::type_identity<argument_list<results_of<typename Producer::result, typename Producer::space>>> {};

/// Whether T has a call operator, which may be a template: if so, it clashes with another base's.
struct with_call {
  void operator()();
};
template <class T>
struct with_both_calls : T, with_call {};
template <class T>
concept callable = std::is_function_v<std::remove_pointer_t<T>> || requires {
  &T::operator();
} || (std::is_class_v<T> && !std::is_final_v<T> && !requires { &with_both_calls<T>::operator(); });

/// `text` is T's spelling; `needs_nvcc` says that T holds code which NVRTC cannot be given.
template <class T>
struct spelled;

template <class List>
struct spelled_list;
template <class... Ts>
struct spelled_list<argument_list<Ts...>> {
  static constexpr bool needs_nvcc = (spelled<Ts>::needs_nvcc || ...);
  static constexpr const spelling* each[] = {&spelled<Ts>::text..., nullptr};
  static constexpr list_ref<const spelling* const> all{each, sizeof...(Ts)};
};

template <class T>
concept known_to_nvrtc =
    std::is_arithmetic_v<T> || std::is_void_v<T> || half_float<T> || own_name<T>.is_fancys();

template <class T>
struct spelled {
  static constexpr bool needs_nvcc = callable<T> || complex_number<T>;
  static constexpr spelling text{spelled_as::opaque, {}, {}, sizeof(T), alignof(T)};
};

template <class T>
  requires(known_to_nvrtc<T> && !std::is_const_v<T>)
struct spelled<T> {
  using arguments = spelled_list<typename arguments_of<T>::type>;
  static constexpr bool needs_nvcc = arguments::needs_nvcc || requires { requires T::needs_nvcc; };
  static constexpr spelling text{spelled_as::named, own_name<T>.view(), arguments::all};
};

template <spelled_as Kind, class Of, auto Number = 0, int Alignment = 0>
struct spelled_by {
  static constexpr bool needs_nvcc = spelled<Of>::needs_nvcc;
  static constexpr spelling text{
      Kind, {}, spelled_list<argument_list<Of>>::all, static_cast<int64_t>(Number), Alignment};
};

template <class T>
struct spelled<const T> : spelled_by<spelled_as::constant, T> {};
template <auto Value>
struct spelled<value_argument<Value>> : spelled_by<spelled_as::value, decltype(Value), Value> {};
template <class T>
  requires(plain_complex<T> && !std::is_const_v<T>)
struct spelled<T> : spelled_by<spelled_as::complex, typename T::value_type, sizeof(T), alignof(T)> {};
template <class T>
  requires(std::is_enum_v<T> && !std::is_const_v<T> && !known_to_nvrtc<T>)
struct spelled<T> {
  static constexpr bool needs_nvcc = false;
  static constexpr spelling text = spelled_by<spelled_as::enumeration, std::underlying_type_t<T>>::text;
};

}  // namespace fancy::detail
