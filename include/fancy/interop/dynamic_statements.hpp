// Evaluating and writing run-time views and subscripts: each becomes a static operand of rank 8.
#pragma once

#include <fancy/interop/dynamic_selection.hpp>
#include <fancy/op/update.hpp>

namespace fancy {

namespace detail {

template <class T>
inline constexpr bool is_dynamic = false;
template <class T, class Space>
inline constexpr bool is_dynamic<dynamic_view<T, Space>> = true;
template <class T, class Space>
inline constexpr bool is_dynamic<dynamic_selection<T, Space>> = true;

template <class T>
concept dynamic = is_dynamic<T>;

/// Calls `use(operand, rank)` with anything, static or dynamic, as a static operand.
template <class Executor, class X, class Use>
auto with_static(const Executor& exec, const X& x, const Use& use) {
  if constexpr (!dynamic<X>) {
    return use(x, rank_of<X>);
  } else if constexpr (requires { x.data(); }) {
    return use(detail::at_full_rank(x), x.rank());
  } else {
    const auto resolved = access::resolve(x, exec);
    return resolved.visit([&](const auto& e) { return use(e, resolved.rank()); });
  }
}

/// Calls `run(target, value)` on static operands, after the shape check that the padding would blur.
template <class Executor, class Target, class Value, class Run>
void run_dynamic(const char* operation, const Executor& exec, const Target& target, const Value& value,
                 bool may_drop_axes, const Run& run) {
  detail::with_static(exec, target, [&](const auto& places, int target_rank) {
    detail::with_static(exec, value, [&]<class Values>(const Values& values, int value_rank) {
      if constexpr (rank_of<Values> > 0 && !is_deferred<Values>) {
        if ((value_rank > target_rank && !may_drop_axes) ||
            !detail::broadcasts_to(values.shape(), places.shape()))
          detail::throw_shape_error(operation, "a value of shape ",
                                    detail::tuple_text(detail::at_full_rank(values.shape()), value_rank),
                                    " cannot be broadcast to the target's shape ",
                                    detail::tuple_text(detail::at_full_rank(places.shape()), target_rank));
      }
      run(places, values);
    });
  });
}

template <class Executor, class E>
auto eval_with_rank(const Executor& exec, const E& source, int rank) {
  return access::make<dynamic_view<value_of<E>, typename Executor::space>>(fancy::eval(exec, source), rank);
}

}  // namespace detail

/// Evaluates into new row-major memory, which the result owns.
template <detail::executor Executor, detail::dynamic E>
auto eval(const Executor& exec, const E& source) {
  return detail::with_static(exec, source,
                             [&](const auto& e, int rank) { return detail::eval_with_rank(exec, e, rank); });
}

template <detail::executor Executor, detail::dynamic E>
auto to_host(const Executor& exec, const E& source) {
  return detail::with_static(exec, source, [&](const auto& e, int rank) {
    return detail::access::make<dynamic_view<typename E::value_type, host>>(fancy::to_host(exec, e), rank);
  });
}

/// The offsets from the view's data() that a subscript names. Unlike the static form, it is evaluated at
/// once.
template <detail::executor Executor, detail::dynamic E>
auto offsets(const Executor& exec, const E& source) {
  return detail::with_static(exec, source, [&](const auto& e, int rank) {
    return detail::eval_with_rank(exec, fancy::offsets(e), rank);
  });
}

#define FANCY_DEFINE_DEFAULTED(name)                                           \
  template <detail::dynamic E>                                                 \
  auto name(const E& source) {                                                 \
    return fancy::name(detail::default_executor<typename E::space>(), source); \
  }

FANCY_DEFINE_DEFAULTED(eval)
FANCY_DEFINE_DEFAULTED(to_host)
FANCY_DEFINE_DEFAULTED(offsets)

#undef FANCY_DEFINE_DEFAULTED

// `extra` is the operation of update and reduce_at.
#define FANCY_DEFINE_STATEMENT(name, may_drop_axes)                                                    \
  template <detail::executor Executor, detail::dynamic Target, class Value, class... Extra>            \
  void name(const Executor& exec, const Target& target, const Value& value, const Extra&... extra) {   \
    detail::run_dynamic(                                                                               \
        #name, exec, target, value, may_drop_axes,                                                     \
        [&](const auto& places, const auto& values) { fancy::name(exec, places, values, extra...); }); \
  }                                                                                                    \
  template <detail::dynamic Target, class Value, class... Extra>                                       \
  void name(const Target& target, const Value& value, const Extra&... extra) {                         \
    fancy::name(detail::default_executor<typename Target::space>(), target, value, extra...);          \
  }

FANCY_DEFINE_STATEMENT(assign, true)
FANCY_DEFINE_STATEMENT(update, false)
FANCY_DEFINE_STATEMENT(reduce_at, false)
FANCY_DEFINE_STATEMENT(add_at, false)
FANCY_DEFINE_STATEMENT(multiply_at, false)
FANCY_DEFINE_STATEMENT(minimum_at, false)
FANCY_DEFINE_STATEMENT(maximum_at, false)
FANCY_DEFINE_STATEMENT(and_at, false)
FANCY_DEFINE_STATEMENT(or_at, false)
FANCY_DEFINE_STATEMENT(xor_at, false)

#undef FANCY_DEFINE_STATEMENT

template <detail::dynamic Target>
struct detail::assigner<Target> {
  static void run(const auto&... arguments) { fancy::assign(arguments...); }
};

}  // namespace fancy
