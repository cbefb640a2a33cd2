// Building pointwise expressions: broadcasting, promotion and weak scalars.
#pragma once

#include <fancy/node/functions.hpp>
#include <fancy/view/expression.hpp>
#include <fancy/view/gather.hpp>

namespace fancy {
namespace detail {

/// Fills in an expression's maps and owners from those of its operands, one after another.
template <int Rank>
struct operand_appender {
  affine<Rank>* maps;
  owner* arrays;

  template <int From>
  FANCY_OUT_OF_LINE void append(const shape<From>& extents, const affine<From>* from, int leaves,
                                const owner* first, const owner* last) noexcept {
    detail::broadcast_leaves(from, leaves, extents, maps);
    maps += leaves;
    arrays = detail::copy_owners(first, last, arrays);
  }
};

/// Every operator comes here. It builds its result in place, since each temporary would be code in every
/// instance.
template <class F, class... Nodes, int... Ranks, int... Owners>
FANCY_OUT_OF_LINE auto map_lowered(const char* operation, const F& function,
                                   const expression<Nodes, Ranks, Owners>&... operands) {
  require_one_space<typename Nodes::space...>();
  constexpr int rank = detail::largest(Ranks...);
  auto result = access::make<expression<mapped<F, Nodes...>, rank, (Owners + ... + 0)>>(
      mapped<F, Nodes...>{function, {{access::term(operands).node}...}},
      detail::broadcast_shapes(operation, access::term(operands).extents...));
  [[maybe_unused]] operand_appender<rank> next{access::term(result).maps, access::arrays(result).begin()};
  (next.append(access::term(operands).extents, access::term(operands).maps, leaves_of<Nodes>,
               access::arrays(operands).begin(), access::arrays(operands).end()),
   ...);
  return result;
}

template <class F>
struct pointwise {
  const char* operation;
  F function;

  template <class... Settled>
  auto operator()(const Settled&... operands) const {
    return detail::map_lowered(operation, function, detail::as_expression(operands)...);
  }
};

/// That of the first operand that has one, and is not broadcast to a higher rank.
template <int Rank, class... Operands>
struct first_driver : std::type_identity<void> {};
template <int Rank, class First, class... Rest>
struct first_driver<Rank, First, Rest...>
    : std::conditional_t<driven<First> && rank_of<First> == Rank, driver_in<First>,
                         first_driver<Rank, Rest...>> {};

template <class F, class... Operands>
struct recipe_driver<lifted<pointwise<F>, Operands...>>
    : first_driver<detail::largest(rank_of<Operands>...), Operands...> {};

template <class F, class... Operands>
auto map_operands(const char* operation, const F& function, const Operands&... operands) {
  if constexpr ((is_deferred<Operands> || ...)) {
    return detail::lift(pointwise<F>{operation, function}, operands...);
  } else {
    return detail::map_lowered(operation, function, detail::as_expression(operands)...);
  }
}

/// NumPy's result type for two operands. A weak scalar counts only if it is of a later kind.
template <class A, class B>
constexpr auto common_of_two() {
  using std::type_identity;
  if constexpr (weak_scalar<A> && !weak_scalar<B>) {
    return common_of_two<B, A>();
  } else if constexpr (!weak_scalar<B>) {
    return type_identity<promoted<value_of<A>, value_of<B>>>{};
  } else if constexpr (weak_scalar<A>) {
    using both =
        promoted<std::conditional_t<integer<A>, int64_t, A>, std::conditional_t<integer<B>, int64_t, B>>;
    return type_identity<both>{};
  } else if constexpr (kind_of<B> <= kind_of<value_of<A>>) {
    return type_identity<value_of<A>>{};
  } else {
    return type_identity<std::conditional_t<integer<B>, int64_t, B>>{};
  }
}

template <class A, class B = A>
using common_element = typename decltype(common_of_two<A, B>())::type;

/// A weak scalar as a T, and so any scalar for an integer T, which must hold it. Other operands as they are.
template <class T, class Operand>
decltype(auto) adapted(const Operand& x) {
  if constexpr (weak_scalar<Operand> || (integer<T> && !operand<Operand> && number<Operand>)) {
    return detail::scalar_as<T>(x);
  } else {
    return (x);
  }
}

/// The ufunc `op` computed in type `Common`.
template <class Common, class Op, class... Operands>
auto apply_in(const char* operation, const Op& op, const Operands&... operands) {
  static_assert(!complex_number<Common> || alignof(Common) == sizeof(Common) ||
                    !(std::is_same_v<space_of<Operands>, device> || ...),
                "fancy: std::complex has no arithmetic on the device; use cuda::std::complex");
  if constexpr (is_defined_for<Op, Common>()) {
    return detail::map_operands(operation, in_type<Op, Common>{{}, op}, detail::adapted<Common>(operands)...);
  } else {
    return after_an_error<Common, detail::largest(rank_of<Operands>...),
                          common_space<space_of<Operands>...>>();
  }
}

/// NumPy has no bool loop for these, and computes in int8.
template <class Op, class Common>
using loop_type = std::conditional_t<std::is_same_v<Common, bool> &&
                                         is_one_of<Op, divides, modulus, shift_left, shift_right>,
                                     std::int8_t, Common>;

template <class Op, class A, class B>
auto apply_binary(const char* operation, const Op& op, const A& a, const B& b) {
  using common = loop_type<Op, common_element<A, B>>;
  constexpr bool in_divider_range = integer<common> && (std::is_signed_v<common> || sizeof(common) < 8);
  if constexpr (is_one_of<Op, divides, modulus> && weak_scalar<B> && in_divider_range) {
    return detail::map_operands(
        operation, by_scalar<common, std::is_same_v<Op, modulus>>(detail::scalar_as<common>(b)), a);
  } else {
    return detail::apply_in<common>(operation, op, a, b);
  }
}

/// Integers are compared by their true values, so no scalar is out of range.
template <class Op, class A, class B>
auto apply_comparison(const char* operation, const Op& op, const A& a, const B& b) {
  if constexpr (integer<value_of<A>> && integer<value_of<B>>) {
    return detail::map_operands(operation, op, a, b);
  } else {
    return detail::apply_in<common_element<A, B>>(operation, op, a, b);
  }
}

template <class T>
concept argument = operand<T> || number<T>;

/// Arguments of which at least one is ours, so that our overloads never capture plain scalars.
template <class... Ts>
concept arguments = (operand<Ts> || ...) && (argument<Ts> && ...);

}  // namespace detail

/// A rank-0 expression whose type counts in promotion, as a built-in scalar's does not.
template <class T>
auto scalar(const T& value) {
  return detail::lower(value);
}

/// `function` applied to the operands' elements, broadcast together. It may be called any number of times
/// for an element, in any order.
template <class F, class... Operands>
auto map(const F& function, const Operands&... operands) {
  return detail::map_operands("map", function, operands...);
}

template <class T, detail::operand E>
auto astype(const E& source) {
  return detail::map_operands("astype", detail::cast_to<T>{}, source);
}

namespace detail {

template <class T, class E>
auto converted(const E& source) {
  if constexpr (std::is_same_v<value_of<E>, T>) {
    return source;
  } else {
    return fancy::astype<T>(source);
  }
}

}  // namespace detail

/// Both sides are evaluated, as in NumPy.
template <class Condition, class A, class B>
auto where(const Condition& condition, const A& a, const B& b) {
  using common = detail::common_element<A, B>;
  return detail::map_operands("where", detail::select_as<common>{}, condition, detail::adapted<common>(a),
                              detail::adapted<common>(b));
}

}  // namespace fancy
