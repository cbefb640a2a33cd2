// Statements that use the old value: the compound assignments and the `*_at` accumulations.
#pragma once

#include <fancy/op/assign.hpp>

namespace fancy {

namespace detail {

/// NumPy's `same_kind` rule, under which a signed result does not go into an unsigned target either.
template <class From, class To>
inline constexpr bool casts_within_kind =
    kind_of<From> <= kind_of<To> && !(integer<To> && std::is_unsigned_v<To> && std::is_signed_v<From>);

/// The type that a weak scalar takes as an update of T. A float keeps its own, as in `ufunc.at`, unless it is
/// only to be added, which the hardware does in T alone.
template <class Op, class T, class Scalar>
using weak_update_type =
    std::conditional_t<number<T> && kind_of<Scalar> <= kind_of<T> &&
                           (std::is_integral_v<T> || !is_ufunc<Op> || std::is_same_v<Op, plus>),
                       T, Scalar>;

template <class T, class Op, class Value>
auto accumulated_value(const Value& value) {
  using carried = carried_type<Op, T, value_of<Value>>;
  if constexpr (weak_scalar<Value>) {
    using adapted = weak_update_type<Op, T, Value>;
    return detail::lower(detail::convert<carried_type<Op, T, adapted>>(detail::scalar_as<adapted>(value)));
  } else if constexpr (!std::is_same_v<value_of<Value>, carried>) {
    return detail::map_operands("astype", cast_to<carried>{}, value);
  } else {
    return value;
  }
}

/// <fancy/segments.hpp> has the specialisation for `y(rows)`.
template <class Target>
struct by_segment {
  template <class Op, class U>
  static constexpr bool applies = false;
};

template <class Executor, class Target, class Value, class Op>
void accumulate_at(const char* operation, const Executor& exec, const Target& target, const Value& value,
                   const Op& op) {
  using T = typename Target::value_type;
  if constexpr (detail::is_defined_for<Op, T>()) {
    scheduler work(exec);
    const auto updates = detail::accumulated_value<T, Op>(value);
    if constexpr (by_segment<Target>::template applies<Op,
                                                       value_of<std::remove_const_t<decltype(updates)>>>) {
      by_segment<Target>::template add<Executor>(work, operation, op, target, updates);
    } else {
      detail::add_statement<reading::anything, Executor>(work, operation, accumulate<Op>{op}, target,
                                                         updates);
    }
    work.submit();
  }
}

}  // namespace detail

/// What `target += value` calls: `target = op(target, value)`, applied once to an element named twice.
template <detail::executor Executor, detail::operand Target, class Value, class Op>
void update(const Executor& exec, const Target& target, const Value& value, const Op& op) {
  using T = typename Target::value_type;
  detail::scheduler work(exec);
  const auto old = detail::settle_target<detail::rank_of<Value>>(work, target);
  if constexpr (detail::is_ufunc<Op>) {
    static_assert(detail::casts_within_kind<detail::common_element<Target, Value>, T>,
                  "fancy: a compound assignment cannot cast its result down to the target's kind; convert "
                  "the value with fx::astype");
    detail::add_statement<detail::reading::old_value, Executor>(
        work, "update", detail::overwrite{}, old, detail::apply_binary("update", op, old, value));
  } else {
    detail::add_statement<detail::reading::old_value, Executor>(
        work, "update", detail::overwrite{}, old,
        fancy::map(op, old, detail::accumulated_value<T, Op>(value)));
  }
  work.submit();
}

template <detail::operand Target, class Value, class Op>
void update(const Target& target, const Value& value, const Op& op) {
  fancy::update(detail::executor_of<Target, Value>(), target, value, op);
}

#define FANCY_DEFINE_COMPOUND(name, function)                  \
  template <detail::operand Target, class Value>               \
  void name(const Target& target, const Value& value) {        \
    fancy::update(target, value, function());                  \
  }                                                            \
  template <detail::weak_scalar Number, detail::operand Value> \
  void name(Number& /*number*/, const Value& /*value*/) {      \
    detail::refuse_conversion<Number>();                       \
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
  fancy::reduce_at(detail::executor_of<Target, Value>(), target, value, op);
}

/// `name(x(i), value)`, and NumPy's own form, `name(x, i, value)`.
#define FANCY_DEFINE_AT(name, function)                                                           \
  template <detail::executor Executor, detail::operand Target, class Value>                       \
  void name(const Executor& exec, const Target& target, const Value& value) {                     \
    detail::accumulate_at(#name, exec, target, value, function());                                \
  }                                                                                               \
  template <detail::operand Target, class Value>                                                  \
  void name(const Target& target, const Value& value) {                                           \
    fancy::name(detail::executor_of<Target, Value>(), target, value);                             \
  }                                                                                               \
  template <detail::executor Executor, detail::operand Target, class Index, class Value>          \
  void name(const Executor& exec, const Target& target, const Index& index, const Value& value) { \
    fancy::name(exec, target(index), value);                                                      \
  }                                                                                               \
  template <detail::operand Target, class Index, class Value>                                     \
  void name(const Target& target, const Index& index, const Value& value) {                       \
    fancy::name(target(index), value);                                                            \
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
