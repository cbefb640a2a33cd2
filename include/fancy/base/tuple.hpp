// A tuple that device code can read and that stays trivially copyable; std::tuple is neither.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

template <std::size_t Position, class T>
struct tuple_part {
  T part;
};

template <class Positions, class... Ts>
struct tuple_parts;

template <std::size_t... Positions, class... Ts>
struct tuple_parts<std::index_sequence<Positions...>, Ts...> : tuple_part<Positions, Ts>... {};

/// What a node holds its subtrees in. nvcc visits a base once for each class that it is under, so with one
/// more level of them its time would double with each level of a tree.
template <class... Ts>
using subtrees = tuple_parts<std::index_sequence_for<Ts...>, Ts...>;

template <class... Ts>
struct tuple : subtrees<Ts...> {};

/// For host code, where parts may own memory.
template <class... Ts>
constexpr tuple<Ts...> tuple_of(const Ts&... parts) {
  return {{{parts}...}};
}

template <std::size_t Position, class T>
FANCY_HD constexpr const T& part(const tuple_part<Position, T>& from) {
  return from.part;
}

template <std::size_t Position, class T>
FANCY_HD constexpr T& part(tuple_part<Position, T>& from) {
  return from.part;
}

template <std::size_t Position, class... Ts>
using type_at = std::remove_cvref_t<decltype(detail::part<Position>(std::declval<tuple<Ts...>&>()))>;

/// Calls the host function `f` with the parts of a tuple.
template <class F, std::size_t... Positions, class... Ts>
decltype(auto) unpack(const tuple_parts<std::index_sequence<Positions...>, Ts...>& from, F&& f) {
  return f(detail::part<Positions>(from)...);
}

template <class... Ts>
struct type_list {
  template <class... Others>
  constexpr type_list<Ts..., Others...> operator+(type_list<Others...> /*later*/) const {
    return {};
  }
};

/// The sum of the first `Count` of `Values`.
template <std::size_t Count, int... Values>
inline constexpr int sum_of_first = [] {
  const int values[] = {Values..., 0};
  int sum = 0;
  for (int k = 0; k < static_cast<int>(Count); ++k) sum += values[k];
  return sum;
}();

}  // namespace fancy::detail
