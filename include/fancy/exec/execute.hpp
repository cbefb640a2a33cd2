// Runs a statement as if everything that it reads had been read first.
#pragma once

#include <fancy/exec/keyed_target.hpp>
#include <fancy/exec/scratch.hpp>
#include <fancy/plan/overlap.hpp>

namespace fancy::detail {

/// Defined by <fancy/deterministic.hpp>.
template <class Executor>
struct ordered_writes;

template <class Executor>
constexpr bool has_ordered_writes() {
  constexpr bool is_included = is_defined<ordered_writes<Executor>>;
  static_assert(is_included, "fancy: deterministic() needs #include <fancy/deterministic.hpp>");
  return is_included;
}

/// Defined by <fancy/prepare.hpp> for a target that is indexed by fx::prepare's result, and nothing else.
template <class Target>
struct prepared_writes;

template <class Writer, class Target>
concept uses_prepared_index = Writer::accumulates && is_defined<prepared_writes<Target>>;

/// Writes a value that reads nothing that is written. The target's index may.
template <breadth Breadth, class Executor, class Writer, class Target, class Value>
void commit(const Executor& exec, const Writer& writer, const full_term<Target>& target,
            const full_term<Value>& value, [[maybe_unused]] bool index_is_written) {
  if constexpr (uses_prepared_index<Writer, Target>) {
    if (prepared_writes<Target>::try_run(exec.plain(), writer.op, target, value)) return;
  }
  if constexpr (is_deterministic<Executor>) {
    using plain = decltype(exec.base);
    if constexpr (has_ordered_writes<plain>())
      ordered_writes<plain>::run(exec.base, writer, target, value, index_is_written);
  } else {
    if constexpr (leaves_of<Target> > 1) {
      if (index_is_written)
        return detail::launch<breadth::general>(
            exec.plain(), "write", writer, keyed_target_for<Target, Executor>(exec.plain(), target).term(),
            value);
    }
    detail::launch<Breadth>(exec.plain(), "write", writer, target, value);
  }
}

/// How a statement's value relates to its target.
enum class reading : std::uint8_t {
  anything,
  old_value,  // its first leaves are a copy of the target's: the statement is `x op= v`
};

/// Whether a target's own indices may name a place twice.
template <class Target>
inline constexpr bool may_repeat = Target::facts.slots > 0 && !promises_unique<Target>;

/// Evaluates the value into scratch, and then writes it.
template <breadth Breadth, class Executor, class Writer, class Target, class Value>
void execute_staged(const Executor& exec, const Writer& writer, const full_term<Target>& target,
                    const full_term<Value>& value, bool index_is_written) {
  // For a plain target, staging is the very statement that runs without overlap, and costs no more kernels.
  constexpr bool reuses_kernels = leaves_of<Target> == 1 && !Writer::accumulates;
  using staged_type = typename std::conditional_t<Writer::accumulates, Value, Target>::value_type;
  const auto staged = detail::stage<staged_type, reuses_kernels ? breadth::tuned : Breadth>(
      exec.plain(), "read into scratch", value);
  detail::commit<Breadth>(exec, writer, target, staged.value(target.extents), index_is_written);
}

template <class... Arguments>
FANCY_COLD void execute_overlapping(const Arguments&... arguments) {
  detail::execute_staged<breadth::general>(arguments...);
}

template <reading Reading, class Executor, class Writer, class Target, class Value>
void execute(const Executor& exec, const Writer& writer, const full_term<Target>& target,
             const full_term<Value>& value) {
  if (detail::element_count(target.extents) == 0) return;
  // Duplicates would race, so here two launches are the ordinary path and both are tuned.
  constexpr bool always_staged = Reading == reading::old_value && may_repeat<Target>;
  constexpr int mirror = Reading == reading::old_value && !always_staged ? leaves_of<Target> : -1;

  surveyed<statement<Writer, Target, Value>> tree(detail::make_statement(writer, target, value));
  const hazards found = detail::find_hazards(tree, leaves_of<Target>, mirror);
  if constexpr (always_staged) {
    detail::execute_staged<breadth::tuned>(exec, writer, target, value, found.index);
  } else if (found.any()) {
    detail::execute_overlapping(exec, writer, target, value, found.index);
  } else if constexpr (is_deterministic<Executor> || uses_prepared_index<Writer, Target>) {
    detail::commit<breadth::tuned>(exec, writer, target, value, false);
  } else {
    backend_of<Executor>::template launch<breadth::tuned>(exec.plain(), "fused", tree);
  }
}

}  // namespace fancy::detail
