// Runs a statement as if everything that it reads had been read first.
#pragma once

#include <fancy/exec/scratch.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/bind.hpp>
#include <fancy/plan/overlap.hpp>

namespace fancy::detail {

/// The offsets that a target addresses, counted from `anchor`.
template <class Target, int Rank>
term<address<Target>, Rank> addresses_of(const term<Target, Rank>& target,
                                         const typename Target::value_type* anchor) {
  return assemble(address<Target>{target.node, anchor}, target.extents, target);
}

/// An indexed target whose indices have been evaluated into one offset for each distinct subscript.
template <class Target, class Space>
class pinned_target {
  using element = typename Target::value_type;

 public:
  template <class Executor>
  pinned_target(const Executor& exec, const full_term<Target>& target)
      : source_(target), heads_(without_repeats(target, 1)), offsets_(exec, heads_.extents) {
    reach_ = reach_of(surveyed<Target>(heads_), 0);
    launch<breadth::general>(exec, "read the indices", overwrite{}, offsets_.target(),
                             addresses_of(heads_, data_of(target.node) + reach_.lowest));
  }

  /// The same places, through the stored offsets.
  auto term() const {
    using body = memory<element, Space>;
    using stored = slot<memory<const int64_t, Space>, skip_policy, false, 1>;
    const auto index = offsets_.value(source_.extents);
    full_term<body> rest{{data_of(source_.node)}, source_.extents, {source_.maps[0]}};
    rest.maps[0].base = reach_.lowest;
    for (int d = 0; d < max_rank; ++d)
      if (heads_.extents[d] > 1) rest.maps[0].step[d] = 0;
    const stored offsets{index.node, {}, true, 0, reach_.highest - reach_.lowest + 1, {1}};
    return assemble(bind<body, stored>{rest.node, tuple_of(offsets)}, source_.extents, rest, index);
  }

 private:
  full_term<Target> source_;
  full_term<Target> heads_;  // the first element of what each subscript names
  scratch<int64_t, Space> offsets_;
  reach reach_{};
};

/// Writes a value that has been staged in scratch memory.
template <breadth Breadth, class Executor, class Writer, class Target, class Value>
void write_staged(const Executor& exec, const Writer& writer, const full_term<Target>& target,
                  const full_term<Value>& value, [[maybe_unused]] bool index_is_written) {
  if constexpr (leaves_of<Target> > 1) {
    if (index_is_written) {
      const pinned_target<Target, typename Executor::space> pinned(exec, target);
      return launch<breadth::general>(exec, "write", writer, pinned.term(), value);
    }
  }
  launch<Breadth>(exec, "write", writer, target, value);
}

/// How a statement's value relates to its target.
enum class reading : std::uint8_t {
  anything,
  old_value,  // its first leaves are a copy of the target's: the statement is `x op= v`
};

template <reading Reading, class Executor, class Writer, class Target, class Value>
void execute(const Executor& exec, const Writer& writer, const full_term<Target>& target,
             const full_term<Value>& value) {
  if (element_count(target.extents) == 0) return;
  constexpr bool indexed = Target::facts.slots > 0;
  constexpr bool mirrored = Reading == reading::old_value && promises_unique<Target>;
  // Duplicates would race, so here two launches are the ordinary path and both are tuned.
  constexpr bool always_staged = Reading == reading::old_value && indexed && !mirrored;

  surveyed<statement<Writer, Target, Value>> tree(make_statement(writer, target, value));
  const hazards found = find_hazards(tree, leaves_of<Target>, mirrored ? leaves_of<Target> : -1);
  if constexpr (!always_staged) {
    if (!found.any()) return backend<Executor>::template launch<breadth::tuned>(exec, "fused", tree);
  }
  // For a plain target, staging is the very statement above and costs no more kernels.
  constexpr bool reuses_kernels = leaves_of<Target> == 1 && !Writer::accumulates;
  using staged_type = typename std::conditional_t<Writer::accumulates, Value, Target>::value_type;
  const auto staged = stage < staged_type, always_staged || reuses_kernels
                                               ? breadth::tuned
                                               : breadth::general > (exec, "read into scratch", value);
  write_staged<always_staged ? breadth::tuned : breadth::general>(exec, writer, target,
                                                                  staged.value(target.extents), found.index);
}

}  // namespace fancy::detail
