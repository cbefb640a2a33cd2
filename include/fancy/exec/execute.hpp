// Schedules a statement as if everything that it reads had been read first.
#pragma once

#include <fancy/exec/keyed_target.hpp>
#include <fancy/exec/scratch.hpp>
#include <fancy/plan/mirrors.hpp>
#include <fancy/plan/overlap.hpp>

namespace fancy::detail {

/// What deterministic() does. <fancy/deterministic.hpp> has the specialisation for every executor.
template <class Executor>
struct ordered_writes {
  static_assert(never<Executor>, "fancy: deterministic() needs #include <fancy/deterministic.hpp>");

  // Only so that no further error follows.
  static void add(const auto&...) {}
  static auto last_writers(const auto& /*work*/, const auto& target) { return target; }
};

/// A target whose one index brings its own way to accumulate: `lone_policy::try_accumulate`.
template <class Target>
concept accumulates_itself = Target::lone_policy::accumulates;

// Only <fancy/reduce.hpp> makes a statement that holds reductions, and it has the definitions of these two.

/// Adds a statement that has no hazards, with its reductions. It declines only where the order of writes
/// matters.
template <bool Ordered, class Executor, class Statement>
bool try_fuse_reductions(scheduler<Executor>& work, surveyed<Statement>& tree);

/// Runs a statement's reductions into scratch, for its ordinary kernels.
template <class Executor, class Statement>
void store_reductions(scheduler<Executor>& work, surveyed<Statement>& tree);

/// A GPU reaches a statement's ordinary kernels only where its reductions cannot be fused.
template <class Executor, class Value>
constexpr kernel_set unless_fused(kernel_set kernels) {
  if constexpr (holds_reductions<Value>) return runs_on_device<Executor> ? kernel_set::fallback : kernels;
  return kernels;
}

template <class Value>
concept is_reduction = holds_reductions<Value> && requires(Value results) { results.source; };

template <is_reduction Value>
full_term<typename Value::stored> as_stored(const full_term<Value>& results) {
  return {{static_cast<typename Value::value_type*>(results.node.source->stored)},
          results.extents,
          {results.maps[0]}};
}

/// Writes a value that reads nothing that is written. The target's index may.
template <kernel_set Kernels, bool Ordered, class Executor, class Writer, class Target, class Value>
void add_write(scheduler<Executor>& work, const Writer& writer, const full_term<Target>& target,
               const full_term<Value>& value, [[maybe_unused]] bool index_is_written) {
  if constexpr (Writer::accumulates && accumulates_itself<Target>) {
    if (Target::lone_policy::try_accumulate(work, writer.op, target, value)) return;
  }
  if constexpr (Ordered) {
    ordered_writes<Executor>::add(work, writer, target, value, index_is_written);
  } else {
    if constexpr (leaves_of<Target> > 1) {
      if (index_is_written)
        return detail::add_launch<kernel_set::fallback>(
            work, "write", writer, detail::keyed(work, target, detail::heads_of(target)).term(), value);
    }
    detail::add_launch<Kernels>(work, "write", writer, target, value);
  }
}

/// How a statement's value relates to its target.
enum class reading : std::uint8_t {
  anything,
  old_value,  // its first leaves are a copy of the target's: the statement is `x op= v`
};

/// A statement whose value holds produced results. exec/producer.hpp has the definition.
template <reading Reading, class Executor, class Writer, class Target, class Value>
void add_produced(scheduler<Executor>& work, const Writer& writer, const full_term<Target>& target,
                  const full_term<Value>& value);

/// Evaluates the value into scratch, and then writes it.
template <kernel_set ReadKernels, kernel_set WriteKernels, bool Ordered, class Executor, class Writer,
          class Target, class Value>
FANCY_COLD void add_read_and_write(scheduler<Executor>& work, const Writer& writer,
                                   const full_term<Target>& target, const full_term<Value>& value,
                                   bool index_is_written) {
  using held = typename std::conditional_t<Writer::accumulates, Value, Target>::value_type;
  detail::add_write<WriteKernels, Ordered>(
      work, writer, target, detail::read_into_scratch<held, ReadKernels>(work, "read into scratch", value),
      index_is_written);
}

template <reading Reading, kernel_set Kernels, bool Ordered, class Executor, class Writer, class Target,
          class Value>
void add_terms(scheduler<Executor>& work, const Writer& writer, const full_term<Target>& target,
               const full_term<Value>& value) {
  if (detail::element_count(target.extents) == 0) return;
  // Duplicates would race, so here two launches are the ordinary path and both are tuned.
  constexpr bool always_reads_first = Reading == reading::old_value && !names_places_once<Target>;
  auto& tree = detail::hold_statement(work, writer, target, value);
  uint64_t mirrors = 0;
  if constexpr (indexed<Target> && names_places_once<Target>) {
    mirrors = detail::mirrors_in<leaves_of<Target>>(tree.root().value, tree);
    if (Reading == reading::old_value && leaves_of<Target> < 64)
      mirrors |= uint64_t{1} << leaves_of<Target> % 64;
  }
  const hazards found = detail::find_hazards(tree, leaves_of<Target>, mirrors);
  constexpr bool fills_memory = bare_memory<Target> && !Writer::accumulates;
  if constexpr (holds_reductions<Value>) {
    if (!found.any() && detail::try_fuse_reductions<Ordered>(work, tree)) return;
    if constexpr (!fills_memory) detail::store_reductions(work, tree);
  }
  if constexpr (holds_reductions<Value> && fills_memory) {
    // The same kernels fill scratch, so the statement needs no others.
    const scratch<typename Target::value_type, typename Target::space> read(work, target.extents);
    detail::try_fuse_reductions<Ordered>(work, detail::hold_statement(work, writer, read.term(), value));
    detail::add_write<kernel_set::fallback, Ordered>(work, writer, target, read.term(), false);
  } else if constexpr (is_reduction<Value>) {
    // Stored results are plain memory, whose kernels every such statement shares.
    detail::add_write<Kernels, Ordered>(work, writer, target, detail::as_stored(value), found.index);
  } else if constexpr (always_reads_first) {
    detail::add_read_and_write<Kernels, Kernels, Ordered>(work, writer, target, value, found.index);
  } else if (found.any()) {
    // For a plain target, the read is the very statement that runs without overlap, and costs no more
    // kernels.
    constexpr kernel_set reads =
        leaves_of<Target> == 1 && !Writer::accumulates ? Kernels : kernel_set::fallback;
    detail::add_read_and_write<reads, kernel_set::fallback, Ordered>(work, writer, target, value,
                                                                     found.index);
  } else if constexpr (Ordered || (Writer::accumulates && accumulates_itself<Target>)) {
    detail::add_write<Kernels, Ordered>(work, writer, target, value, false);
  } else {
    detail::add_held<Kernels>(work, "fused", tree);
  }
}

/// validated(): a launch that checks every index and writes nothing.
template <class Executor, class Target, class Value>
void add_check(scheduler<Executor>& work, const full_term<Target>& target, const full_term<Value>& value) {
  if constexpr (indexed<Target> || indexed<Value>)
    detail::add_launch<kernel_set::one_axis>(work, "check the indices", discard{}, target, value);
  work.end_checks();
}

}  // namespace fancy::detail
