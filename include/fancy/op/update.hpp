// Statements that use the old value: the compound assignments and the `*_at` accumulations.
#pragma once

#include <fancy/op/assign.hpp>

namespace fancy {

namespace detail {

/// NumPy's `same_kind` rule, under which a signed result does not go into an unsigned target either.
template <class From, class To>
inline constexpr bool casts_within_kind =
    kind_of<From> <= kind_of<To> && !(integer<To> && std::is_unsigned_v<To> && std::is_signed_v<From>);

/// Converting the value first lets a native atomic do the update. It must not change the answer, beyond
/// the rounding that reordering a sum already does.
template <class Op, class T, class U>
constexpr bool may_convert_first() {
  if constexpr (!is_ufunc<Op> || !number<T> || !number<U>) {
    return false;
  } else if constexpr (kind_of<U> != kind_of<T>) {
    return kind_of<U> < kind_of<T>;
  } else {
    return !integer<T> || is_one_of<Op, plus, minus, multiplies, bit_and, bit_or, bit_xor> ||
           std::is_same_v<T, U>;
  }
}

template <class T, class Op, class Value>
auto accumulated_value(const Value& value) {
  if constexpr (weak_scalar<Value>) {
    return lower(scalar_as<std::conditional_t<number<T> && kind_of<Value> <= kind_of<T>, T, Value>>(value));
  } else if constexpr (!std::is_same_v<value_of<Value>, T> && may_convert_first<Op, T, value_of<Value>>()) {
    return map_operands("astype", cast_to<T>{}, value);
  } else {
    return value;
  }
}

template <class Executor, class Target, class Value, class Op>
void accumulate_at(const char* operation, const Executor& exec, const Target& target, const Value& value,
                   const Op& op) {
  using T = typename Target::value_type;
  // An ordered sum of half types is made in float, so wider values keep their precision until the end.
  using converted = std::conditional_t<is_deterministic<Executor> && !weak_scalar<Value> &&
                                           !std::is_same_v<value_of<Value>, T>,
                                       compute_type<T>, T>;
  if constexpr (is_defined_for<Op, T>())
    run_statement<reading::anything>(operation, exec, accumulate<Op>{op}, target,
                                     accumulated_value<converted, Op>(value));
}

}  // namespace detail

/// What `target += value` calls: `target = op(target, value)`, applied once to an element named twice.
template <detail::executor Executor, detail::operand Target, class Value, class Op>
void update(const Executor& exec, const Target& target, const Value& value, const Op& op) {
  using T = typename Target::value_type;
  const auto old = detail::settle_target<detail::rank_of<Value>>(exec, target);
  if constexpr (detail::is_ufunc<Op>) {
    static_assert(detail::casts_within_kind<detail::common_element<Target, Value>, T>,
                  "fancy: a compound assignment cannot cast its result down to the target's kind; convert "
                  "the value with fx::astype");
    detail::run_statement<detail::reading::old_value>("update", exec, detail::overwrite{}, old,
                                                      detail::apply_binary("update", op, old, value));
  } else {
    detail::run_statement<detail::reading::old_value>("update", exec, detail::overwrite{}, old,
                                                      map(op, old, detail::accumulated_value<T, Op>(value)));
  }
}

template <detail::operand Target, class Value, class Op>
void update(const Target& target, const Value& value, const Op& op) {
  update(detail::executor_of<Target, Value>(), target, value, op);
}

#define FANCY_DEFINE_COMPOUND(name, function)           \
  template <detail::operand Target, class Value>        \
  void name(const Target& target, const Value& value) { \
    update(target, value, function());                  \
  }

FANCY_DEFINE_COMPOUND(operator+=, plus)
FANCY_DEFINE_COMPOUND(operator-=, minus)
FANCY_DEFINE_COMPOUND(operator*=, multiplies)
FANCY_DEFINE_COMPOUND(operator/=, divides)
FANCY_DEFINE_COMPOUND(operator%=, modulus)
FANCY_DEFINE_COMPOUND(operator&=, bit_and)
FANCY_DEFINE_COMPOUND(operator|=, bit_or)
FANCY_DEFINE_COMPOUND(operator^=, bit_xor)
FANCY_DEFINE_COMPOUND(operator<<=, shift_left)
FANCY_DEFINE_COMPOUND(operator>>=, shift_right)

#undef FANCY_DEFINE_COMPOUND

/// NumPy's `op.at(x, i, value)`: every update is applied, in any order. `op(old, value)` gives the new
/// element.
template <detail::executor Executor, detail::operand Target, class Value, class Op>
void reduce_at(const Executor& exec, const Target& target, const Value& value, const Op& op) {
  detail::accumulate_at("reduce_at", exec, target, value, op);
}

template <detail::operand Target, class Value, class Op>
void reduce_at(const Target& target, const Value& value, const Op& op) {
  reduce_at(detail::executor_of<Target, Value>(), target, value, op);
}

#define FANCY_DEFINE_AT(name, function)                                       \
  template <detail::executor Executor, detail::operand Target, class Value>   \
  void name(const Executor& exec, const Target& target, const Value& value) { \
    detail::accumulate_at(#name, exec, target, value, function());            \
  }                                                                           \
  template <detail::operand Target, class Value>                              \
  void name(const Target& target, const Value& value) {                       \
    name(detail::executor_of<Target, Value>(), target, value);                \
  }

FANCY_DEFINE_AT(add_at, plus)
FANCY_DEFINE_AT(multiply_at, multiplies)
FANCY_DEFINE_AT(minimum_at, smaller)
FANCY_DEFINE_AT(maximum_at, larger)
FANCY_DEFINE_AT(and_at, bit_and)
FANCY_DEFINE_AT(or_at, bit_or)
FANCY_DEFINE_AT(xor_at, bit_xor)

#undef FANCY_DEFINE_AT

}  // namespace fancy
