// Which subtrees are formulas of the position, and what a straightener makes of each.
#pragma once

#include <fancy/node/functions.hpp>
#include <fancy/node/mapped.hpp>
#include <fancy/plan/straightener.hpp>

namespace fancy::detail {

/// `of(node, first_leaf, work)` is the node's formula. `divides` says that it holds a division.
template <class Node>
struct formula_traits {
  static constexpr bool is_formula = false;
  static constexpr bool divides = false;
};

template <class Node>
concept position_formula = formula_traits<Node>::is_formula;

template <class T>
concept position_type = integer<T> && sizeof(T) <= sizeof(int64_t);

/// Arithmetic that wraps round is not affine.
template <class T>
formula fitting(const formula& result, straightener& work) {
  work.require(!detail::exactly_less(result.values.lowest, lowest<T>) &&
               !detail::exactly_less(highest<T>, result.values.highest));
  return result;
}

/// The formula of an operand that is converted to T.
template <class T = int64_t, class Node>
formula formula_of(const Node& node, int first, straightener& work) {
  return detail::fitting<T>(
      detail::fitting<typename Node::value_type>(formula_traits<Node>::of(node, first, work), work), work);
}

template <class T, class Value>
int64_t number_in(const constant<Value>& node, straightener& work) {
  const auto value = static_cast<T>(node.function.value);
  work.require(!detail::exactly_less(INT64_MAX, value) && static_cast<int64_t>(value) != INT64_MIN);
  return static_cast<int64_t>(value) != INT64_MIN ? static_cast<int64_t>(value) : 0;
}

template <bool Divides>
struct formula_kind {
  static constexpr bool is_formula = true;
  static constexpr bool divides = Divides;
};

template <position_type T>
struct formula_traits<iota<T>> : formula_kind<false> {
  static formula of(const iota<T>& /*node*/, int first, straightener& work) { return work.position(first); }
};

template <position_type T, position_formula A>
struct formula_traits<mapped<cast_to<T>, A>> : formula_kind<formula_traits<A>::divides> {
  static formula of(const mapped<cast_to<T>, A>& node, int first, straightener& work) {
    return detail::formula_of(detail::part<0>(node.children), first, work);
  }
};

template <position_type T, bool Remainder>
int64_t divisor_of(const by_scalar<T, Remainder>& function) {
  return static_cast<int64_t>(static_cast<T>(function.divisor));
}

template <position_type T, bool Remainder, position_formula A>
struct formula_traits<mapped<by_scalar<T, Remainder>, A>> : formula_kind<true> {
  static formula of(const mapped<by_scalar<T, Remainder>, A>& node, int first, straightener& work) {
    return work.divided(detail::formula_of<T>(detail::part<0>(node.children), first, work),
                        detail::divisor_of(node.function), Remainder);
  }
};

template <position_formula A>
struct formula_traits<mapped<digit_of, A>> : formula_kind<true> {
  static formula of(const mapped<digit_of, A>& node, int first, straightener& work) {
    const formula whole = detail::formula_of(detail::part<0>(node.children), first, work);
    const formula above = work.divided(whole, static_cast<int64_t>(node.function.by_stride.divisor()), false);
    return work.divided(above, static_cast<int64_t>(node.function.by_extent.divisor()), true);
  }
};

template <class Op>
concept adds_or_subtracts = is_one_of<Op, plus, minus>;

template <class Op>
concept keeps_affine = is_one_of<Op, plus, minus, multiplies>;

template <class Op>
inline constexpr int64_t sign_of_second = std::is_same_v<Op, minus> ? -1 : 1;

template <adds_or_subtracts Op, position_type T, position_formula A, position_formula B>
struct formula_traits<mapped<in_type<Op, T>, A, B>>
    : formula_kind<formula_traits<A>::divides || formula_traits<B>::divides> {
  static formula of(const mapped<in_type<Op, T>, A, B>& node, int first, straightener& work) {
    const formula a = detail::formula_of<T>(detail::part<0>(node.children), first, work);
    const formula b = detail::formula_of<T>(detail::part<1>(node.children), first + leaves_of<A>, work);
    return work.sum(a, work.scaled(b, 0, sign_of_second<Op>));
  }
};

template <keeps_affine Op, position_type T, position_formula A, position_type Value>
struct formula_traits<mapped<in_type<Op, T>, A, constant<Value>>> : formula_kind<formula_traits<A>::divides> {
  static formula of(const mapped<in_type<Op, T>, A, constant<Value>>& node, int first, straightener& work) {
    const formula a = detail::formula_of<T>(detail::part<0>(node.children), first, work);
    const int64_t b = detail::number_in<T>(detail::part<1>(node.children), work);
    return adds_or_subtracts<Op> ? work.scaled(a, sign_of_second<Op> * b, 1) : work.scaled(a, 0, b);
  }
};

template <keeps_affine Op, position_type T, position_type Value, position_formula B>
struct formula_traits<mapped<in_type<Op, T>, constant<Value>, B>> : formula_kind<formula_traits<B>::divides> {
  static formula of(const mapped<in_type<Op, T>, constant<Value>, B>& node, int first, straightener& work) {
    const int64_t a = detail::number_in<T>(detail::part<0>(node.children), work);
    const formula b = detail::formula_of<T>(detail::part<1>(node.children), first, work);
    return adds_or_subtracts<Op> ? work.scaled(b, a, sign_of_second<Op>) : work.scaled(b, 0, a);
  }
};

}  // namespace fancy::detail
