// The statement `target = value`, and the checks that every statement goes through.
#pragma once

#include <fancy/exec/execute.hpp>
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
  if constexpr (!addressable<node>) {
    static_assert(never<Target>,
                  "fancy: cannot write to a computed value; the target must be a view, an array, or a "
                  "subscript of one");
  } else if constexpr (!writable<node>) {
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
FANCY_OUT_OF_LINE void require_fit(const char* operation, const shape<From>& value, const shape<To>& target,
                                   bool may_drop_axes) {
  if ((From > To && !may_drop_axes) || !detail::broadcasts_to(value, target))
    detail::throw_shape_error(operation, "a value of shape ", value,
                              " cannot be broadcast to the target's shape ", target);
}

/// A target as an expression. A masked one is predicated if a single value is written, and counted otherwise.
template <int ValueRank, class Executor, class Target>
auto settle_target(scheduler<Executor>& work, const Target& target) {
  if constexpr (ValueRank == 0 && has_predicate<Target>) {
    const auto [body, mask] = access::recipe(target).template predicated<purpose::writing>(work);
    return detail::only_where(body, mask);
  } else {
    return detail::lower(detail::settle<purpose::writing>(work, target));
  }
}

/// `Strict` is the caller's executor, whose type says whether it is deterministic or validated.
template <reading Reading, class Strict, class Executor, class Writer, class Target, class Value>
void add_statement(scheduler<Executor>& work, const char* operation, const Writer& writer,
                   const Target& unsettled_target, const Value& unsettled_value) {
  detail::require_executor_for<Executor, space_of<Target>, space_of<Value>>();
  const auto target = detail::settle_target<rank_of<Value>>(work, unsettled_target);
  if constexpr (detail::is_valid_statement<Executor, std::remove_const_t<decltype(target)>, Value>()) {
    using node = typename decltype(target)::node_type;
    // These statements check, sort or read before they write, so their reductions run first.
    constexpr bool has_earlier_steps = is_validated<Strict> || (is_deterministic<Strict> && indexed<node>) ||
                                       (Writer::accumulates && accumulates_itself<node>) ||
                                       (Reading == reading::old_value && !names_places_once<node>);
    constexpr bool follows_producer =
        driven<Value> && bare_memory<node> && rank_of<Value> == decltype(target)::rank;
    constexpr purpose use = has_earlier_steps  ? purpose::reading
                            : follows_producer ? purpose::producing
                                               : purpose::fusing;
    const auto& settled = detail::settle<use>(work, unsettled_value);
    const auto& value = detail::as_expression(settled);
    detail::require_fit(operation, value.shape(), target.shape(),
                        !Writer::accumulates && Reading == reading::anything);
    // A lone reduction has named the steps already.
    constexpr bool is_named = is_reduction<typename std::remove_cvref_t<decltype(value)>::node_type>;
    work.begin_operation(is_named ? nullptr : operation, target.shape(), access::arrays(target),
                         access::arrays(value));
    const full_shape extents = detail::at_full_rank(target.shape());
    const auto places = detail::at_full_rank(target, extents);
    const auto values = detail::at_full_rank(value, extents);
    if constexpr (is_validated<Strict>) detail::add_check(work, places, values);
    constexpr kernel_set kernels = detail::unless_fused<Executor, typename decltype(values)::node_type>(
        kernels_for_rank<decltype(target)::rank>);
    if constexpr (holds_produced<typename decltype(values)::node_type>) {
      detail::add_produced<Reading>(work, writer, places, values);
    } else {
      detail::add_terms<Reading, kernels, is_deterministic<Strict>>(work, writer, places, values);
    }
  }
}

/// `target = value` as a part of a larger operation.
template <class Executor, class Target, class Value>
void add_assignment(scheduler<Executor>& work, const char* operation, const Target& target,
                    const Value& value) {
  detail::add_statement<reading::anything, Executor>(work, operation, overwrite{}, target, value);
}

/// The same where the target is new memory, so that nothing can overlap, and the shapes are known to fit.
template <kernel_set Kernels, class Executor, class Target, class Value>
void add_fill(scheduler<Executor>& work, const char* purpose, const Target& target, const Value& value) {
  const full_shape extents = detail::at_full_rank(target.shape());
  detail::add_launch<Kernels>(work, purpose, overwrite{},
                              detail::at_full_rank(detail::lower(target), extents),
                              detail::at_full_rank(detail::lower(value), extents));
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
  detail::scheduler work(exec);
  detail::add_statement<detail::reading::anything, Executor>(
      work, "assign", detail::overwrite{}, target, detail::adapted<typename Target::value_type>(value));
  work.submit();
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
  detail::scheduler work(exec);
  const auto places = detail::lower(detail::settle<detail::purpose::writing>(work, target));
  const auto condition = detail::lower(detail::settle(work, mask));
  if (!detail::broadcasts_to(condition.shape(), places.shape()))
    detail::throw_shape_error("copy_where", "a mask of shape ", condition.shape(),
                              " cannot be broadcast to the target's shape ", places.shape());
  detail::add_statement<detail::reading::anything, Executor>(
      work, "copy_where", detail::overwrite{}, detail::only_where(places, condition),
      detail::adapted<typename Target::value_type>(value));
  work.submit();
}

template <detail::operand Target, class Value, class Mask>
void copy_where(const Target& target, const Value& value, const Mask& mask) {
  fancy::copy_where(detail::executor_of<Target, Value, Mask>(), target, value, mask);
}

}  // namespace fancy
