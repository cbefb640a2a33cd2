// The statement `target = value`, and the checks that every statement goes through.
#pragma once

#include <fancy/exec/execute.hpp>
#include <fancy/exec/validation.hpp>
#include <fancy/op/axes.hpp>
#include <fancy/op/elementwise.hpp>
#include <fancy/view/array.hpp>
#include <fancy/view/subscript.hpp>

namespace fancy {
namespace detail {

/// Stops at the first mistake in a statement's types, and returns whether there is none.
template <class Executor, class Target, class Value>
constexpr bool is_valid_statement() {
  using node = typename Target::node_type;
  if constexpr (!node::addressable) {
    static_assert(never<Target>,
                  "fancy: cannot write to a computed value; the target must be a view, an array, or a "
                  "subscript of one");
  } else if constexpr (!node::writable) {
    static_assert(never<Target>,
                  "fancy: cannot write to a read-only target: its elements are const, or it is a broadcast");
  } else {
    return !mixes_spaces<typename Executor::space, space_of<Target>, space_of<Value>>;
  }
  return false;
}

template <class Node, int Rank, int Owners>
full_term<Node> at_full_rank(const expression<Node, Rank, Owners>& e, const full_shape& extents) {
  return access::term(e).broadcast(extents);
}

template <class E>
auto at_own_full_rank(const E& e) {
  return detail::at_full_rank(e, detail::at_full_rank(e.shape()));
}

template <int From, int To>
void require_fit(const char* operation, const shape<From>& value, const shape<To>& target,
                 bool may_drop_axes) {
  if ((From > To && !may_drop_axes) || !detail::broadcasts_to(value, target))
    detail::throw_shape_error(operation, "a value of shape ", value,
                              " cannot be broadcast to the target's shape ", target);
}

/// A target as an expression. A masked one is predicated if a single value is written, and counted otherwise.
template <int ValueRank, class Executor, class Target>
auto settle_target(const Executor& exec, const Target& target) {
  if constexpr (ValueRank == 0 && has_predicate<Target>) {
    const auto [body, mask] = access::recipe(target).template predicated<purpose::writing>(exec);
    return detail::only_where(body, mask);
  } else {
    return detail::lower(detail::settle<purpose::writing>(exec, target));
  }
}

/// A deferred value that may be able to put its result straight into a target, with no array in between.
template <class Value>
concept writes_itself = requires { requires Value::recipe_type::writes_itself; };

/// Whoever settles a part of the statement first must do so on `checks.executor()`.
template <reading Reading, class Checks, class Writer, class Target, class Value>
void run_statement(const char* operation, const Checks& checks, const Writer& writer,
                   const Target& unsettled_target, const Value& unsettled_value) {
  using Executor = typename Checks::executor_type;
  detail::require_executor_for<Executor, space_of<Target>, space_of<Value>>();
  const auto& exec = checks.executor();
  const auto target = detail::settle_target<rank_of<Value>>(exec, unsettled_target);
  if constexpr (detail::is_valid_statement<Executor, std::remove_const_t<decltype(target)>, Value>()) {
    if constexpr (writes_itself<Value> && !Writer::accumulates && !Checks::is_active &&
                  !is_deterministic<Executor>) {
      if (access::recipe(unsettled_value).try_write(exec, target)) return;
    }
    const auto value = detail::lower(detail::settle(exec, unsettled_value));
    detail::require_fit(operation, value.shape(), target.shape(),
                        !Writer::accumulates && Reading == reading::anything);
    const full_shape extents = detail::at_full_rank(target.shape());
    detail::submit(exec, operation, target.shape(),
                   detail::join(access::arrays(target), access::arrays(value)), [&] {
                     const auto places = detail::at_full_rank(target, extents);
                     const auto values = detail::at_full_rank(value, extents);
                     checks.check(places, values);
                     detail::execute<Reading>(checks.writer(), writer, places, values);
                   });
  }
}

template <class Target>
struct assigner;

/// The executor for operands that name none.
template <class... Operands>
auto executor_of() {
  return default_executor<space_of<Operands>...>();
}

}  // namespace detail

/// What `target = value` calls. The value is broadcast to the target's shape and cast to its type.
template <detail::executor Executor, detail::operand Target, class Value>
void assign(const Executor& exec, const Target& target, const Value& value) {
  detail::run_statement<detail::reading::anything>("assign", detail::validation(exec), detail::overwrite{},
                                                   target,
                                                   detail::adapted<typename Target::value_type>(value));
}

template <detail::operand Target, class Value>
void assign(const Target& target, const Value& value) {
  fancy::assign(detail::executor_of<Target, Value>(), target, value);
}

/// Reaches the overload of fx::assign for a kind of target. Those that later headers add specialise it.
template <class Target>
struct detail::assigner {
  static void run(const auto&... arguments) { fancy::assign(arguments...); }
};

template <class Target, class Value>
void detail::assign_by_default(const Target& target, const Value& value) {
  fancy::assign(target, value);
}

/// NumPy's `copyto(target, value, where=mask)`: one launch, with no count. The mask is broadcast to the
/// target.
template <detail::executor Executor, detail::operand Target, class Value, class Mask>
void copy_where(const Executor& exec, const Target& target, const Value& value, const Mask& mask) {
  static_assert(std::is_same_v<detail::value_of<Mask>, bool>, "fancy: a mask must have bool elements");
  const detail::validation checks(exec);
  const auto places = detail::lower(detail::settle<detail::purpose::writing>(checks.executor(), target));
  const auto condition = detail::lower(detail::settle(checks.executor(), mask));
  if (!detail::broadcasts_to(condition.shape(), places.shape()))
    detail::throw_shape_error("copy_where", "a mask of shape ", condition.shape(),
                              " cannot be broadcast to the target's shape ", places.shape());
  detail::run_statement<detail::reading::anything>("copy_where", checks, detail::overwrite{},
                                                   detail::only_where(places, condition),
                                                   detail::adapted<typename Target::value_type>(value));
}

template <detail::operand Target, class Value, class Mask>
void copy_where(const Target& target, const Value& value, const Mask& mask) {
  fancy::copy_where(detail::executor_of<Target, Value, Mask>(), target, value, mask);
}

}  // namespace fancy
