// What can stand in an expression, and the entry points that the data types' members call.
#pragma once

#include <fancy/base/element.hpp>
#include <fancy/host/buffer.hpp>
#include <fancy/term/term.hpp>
#include <fancy/view/placement.hpp>

namespace fancy {

template <class T, int Rank, class Space>
class view;
template <class T, int Rank, class Space>
class array;
template <class Node, int Rank, int Owners>
class expression;

namespace detail {

/// Specialised for everything that is an operand, with `lower(x)`, which gives it as an fx::expression.
template <class T>
struct operand_traits {
  using unspecialised = void;
};

template <class T>
concept operand = !requires { typename operand_traits<T>::unspecialised; };

/// Built-in scalars adapt to their partner's type.
template <class T>
concept weak_scalar = std::is_arithmetic_v<T>;

/// An operand as an fx::expression; anything else as a constant.
template <class T>
auto lower(const T& x) {
  if constexpr (operand<T>) {
    return operand_traits<T>::lower(x);
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>,
                  "fancy: this is not a view, array, expression or scalar; wrap memory with fx::view_of, "
                  "fx::host_view or fx::device_view");
    return expression<constant<T>, 0, 0>({{{{}, x}, {}}, {}, {}}, {});
  }
}

template <class T>
using lowered = just<decltype(detail::lower(std::declval<const T&>()))>;

/// Has the value_type, space and rank of an operand or a scalar.
template <class T>
using described = std::conditional_t<operand<T>, T, expression<constant<T>, 0, 0>>;

template <class T>
using value_of = typename described<T>::value_type;

template <class T>
using space_of = typename described<T>::space;

template <class T>
inline constexpr int rank_of = described<T>::rank;

template <class Node, int Rank, int Owners>
expression<Node, Rank, Owners> make_expression(const term<Node, Rank>& tree, const owners<Owners>& arrays) {
  return {tree, arrays};
}

/// Stands for the result of a call that a static_assert has refused, so that no further error follows.
template <class T, int Rank, class Space>
expression<memory<T, Space>, Rank, 0> after_an_error();

/// Reaches the parts of the data types that users do not see.
struct access {
  template <class E>
  static FANCY_HD auto& term(E&& e) {
    return e.term_;
  }
  template <class E>
  static auto& arrays(E&& e) {
    return e.arrays_;
  }
  template <class E>
  static const auto& recipe(const E& e) {
    return e.recipe_;
  }
  template <class E>
  static const auto& elements(const E& e) {
    return e.elements_;
  }
  template <class E>
  static const auto& item(const E& e) {
    return e.item_;
  }
  template <class E, class Executor>
  static auto resolve(const E& e, const Executor& exec) {
    return e.resolve(exec);
  }
  template <class E, class... Parts>
  static E make(const Parts&... parts) {
    return E(access{}, parts...);
  }
};

template <class T>
concept basic_item = integer<T> || is_one_of<T, slice, whole_axis, newaxis_tag, none_tag, ellipsis_tag>;

template <class E, class... Items>
auto subscript(const E& source, const Items&... items);

template <class Target, class Value>
void assign_by_default(const Target& target, const Value& value);

template <class Array, class Executor, class E>
Array evaluate_as(const Executor& exec, const E& source);

/// <fancy/iterator.hpp> has the specialisation for every operand.
template <class E>
struct iterators {
  static_assert(never<E>, "fancy: begin() and end() need #include <fancy/iterator.hpp>");
  static typename E::value_type* at(const E& source, int64_t position);
};

template <class E>
auto iterator_at(const E& e, int64_t position) {
  return iterators<E>::at(e, position);
}

/// What `e[...]` is given in place of coordinates by someone who means a subscript.
template <class Item, int Rank>
concept not_coordinates = !std::is_convertible_v<const Item&, coordinates<Rank>>;

template <class E>
FANCY_HD E refuse_brackets(const E& e) {
  static_assert(never<E>,
                "fancy: write a subscript with parentheses, x(i); x[{i, j}] takes one integer for each axis");
  return e;
}

template <int Given, int Wanted>
FANCY_HD constexpr void refuse_rank() {
  static_assert(Given == Wanted,
                "fancy: the ranks differ; name the result with auto, or change its rank with fx::reshape, "
                "newaxis or fx::keepdims");
}

template <class T>
T refuse_conversion() {
  static_assert(never<T>,
                "fancy: an expression is not a number; write fx::item(e), which waits for its one "
                "element, or for a condition fx::item(fx::any(e)) or fx::item(fx::all(e))");
  return {};
}

/// Makes `float x = e` and `if (e)` say what to write. Only rank 0 converts implicitly, since a conversion
/// competes in the caller's overloads.
#define FANCY_REFUSE_CONVERSIONS(rank)          \
  template <detail::weak_scalar Number>         \
  explicit(rank != 0) operator Number() const { \
    return detail::refuse_conversion<Number>(); \
  }

template <class T>
constexpr void refuse_assignment_to_name() {
  static_assert(
      never<T>,
      "fancy: = on a name only rebinds it; to write its elements, write view(ellipsis) = expression");
}

}  // namespace detail
}  // namespace fancy
