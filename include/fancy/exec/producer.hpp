// Running a statement in the kernel of the scan, or the reduction by segment, whose results it uses.
//
// A producer has `result`, `space`, `operand` (a term), `extents` (of its results), `stored` (null at first),
// and `add(work, output)`, which adds steps that call `output.run(cursor, results)` once for each result.
#pragma once

#include <fancy/exec/execute.hpp>
#include <fancy/node/produced.hpp>

namespace fancy::detail {

template <class Producer>
using results_memory = memory<typename Producer::result, typename Producer::space>;

template <class Producer>
using copy_statement = statement<overwrite, results_memory<Producer>, produced<Producer>>;

/// Stores a producer's results, row-major, with the kernels that would run `Statement`.
template <class Executor, class Producer, class Statement>
auto* store_results(scheduler<Executor>& work, Producer& source, const Statement& not_run) {
  using output = epilogue<Statement, produced<Producer>>;
  if (source.stored != nullptr || detail::element_count(source.extents) == 0) return source.stored;
  source.stored = scratch<typename Producer::result, typename Executor::space>(work, source.extents).data();
  full_term<output> storing{{not_run, {}}, source.extents, {}};
  if constexpr (output::is_copy) {
    storing.node.then = {{}, {source.stored}, {}};
  } else {
    storing.node.instead.stored.data = source.stored;
  }
  storing.maps[output::is_copy ? 0 : leaves_of<Statement>].step = detail::row_major(source.extents);
  source.add(work, storing);
  return source.stored;
}

/// Calls `use(node, leaf)` for each of a tree's `produced` nodes.
template <class Node, class Use>
void for_each_produced(Node& node, int leaf, const Use& use) {
  if constexpr (requires {
                  node.source->stored;
                  node.stored;
                }) {
    use(node, leaf);
  } else if constexpr (holds_produced<Node>) {
    [&]<std::size_t... Ks, class... Children>(
        tuple_parts<std::index_sequence<Ks...>, Children...>& children) {
      (detail::for_each_produced(detail::part<Ks>(children), leaf + sum_of_first<Ks, leaves_of<Children>...>,
                                 use),
       ...);
    }(node.children);
  }
}

template <class Node>
auto* first_producer(const Node& node) {
  if constexpr (requires { node.source; }) {
    return node.source;
  } else {
    return [&]<std::size_t... Ks, class... Children>(
               const tuple_parts<std::index_sequence<Ks...>, Children...>& children) {
      constexpr bool holds[] = {holds_produced<Children>...};
      constexpr auto first =
          static_cast<std::size_t>(((sum_of_first<Ks + 1, holds_produced<Children>...> == 0) + ...));
      static_assert(holds[first]);
      return detail::first_producer(detail::part<first>(children));
    }(node.children);
  }
}

/// Whether each result is the element of the value with its own coordinates.
FANCY_OUT_OF_LINE inline bool reads_results_in_place(const full_shape& results, const full_shape& value,
                                                     const affine<max_rank>& map) {
  const strides<max_rank> dense = row_major(results);
  bool same = results == value && map.base == 0;
  for (int d = 0; d < max_rank; ++d) same = same && (results[d] == 1 || map.step[d] == dense[d]);
  return same;
}

/// Whether every `produced` node of a value can be held by its first producer's kernel.
template <class Value>
bool follows_one_producer(full_term<Value> value) {
  const auto* source = detail::first_producer(value.node);
  bool follows = true;
  detail::for_each_produced(value.node, 0, [&](const auto& results, int leaf) {
    follows = follows && results.source == source &&
              detail::reads_results_in_place(source->extents, value.extents, value.maps[leaf]);
  });
  return follows;
}

template <reading Reading, class Executor, class Writer, class Target, class Value>
void add_produced(scheduler<Executor>& work, const Writer& writer, const full_term<Target>& target,
                  const full_term<Value>& value) {
  if (detail::element_count(target.extents) == 0) return;
  auto& source = *detail::first_producer(value.node);
  using producer = std::remove_reference_t<decltype(source)>;
  const auto alone = [&] {
    if constexpr (Writer::accumulates) {
      return accumulate<typename Writer::operation, true>{writer.op};
    } else {
      return writer;
    }
  }();
  const auto whole = detail::make_statement(alone, target, value);
  const surveyed tree(whole);
  if (detail::follows_one_producer(value) && detail::is_one_to_one(tree, 0) &&
      !detail::find_hazards(tree, 1).any() && !detail::overlaps(tree, surveyed(source.operand))) {
    using output = epilogue<decltype(whole.node), produced<producer>>;
    return source.add(work, detail::assemble(output{whole.node, {}}, whole.extents, whole,
                                             full_term<produced<producer>>{}));
  }
  full_term<Value> from_scratch = value;
  detail::for_each_produced(from_scratch.node, 0, [&](auto& results, int /*leaf*/) {
    results.stored.data = detail::store_results(work, *results.source, whole.node);
  });
  detail::add_terms<Reading, kernel_set::fallback, false>(work, writer, target, from_scratch);
}

}  // namespace fancy::detail
