// Factoring a statement that holds reductions, with their operands.
#pragma once

#include <fancy/node/reduced.hpp>
#include <fancy/plan/factor.hpp>
#include <fancy/plan/reuse.hpp>

namespace fancy::detail {

/// A smaller one does as well with twins, and a reduction's kernels are slow to compile.
template <class Tree>
concept is_large_pass = leaves_of<Tree> >= 10;

struct stage_rule;

/// The same tree over factored stages, and then itself factored if it is large.
template <class Tree>
struct pass_factoring {
  using reading = rewritten<stage_rule, Tree>;
  using picking = std::conditional_t<is_large_pass<Tree>, factoring<typename reading::type>,
                                     with_picks<typename reading::type, type_list<>>>;
  using type = typename picking::type;
};

template <class Node>
struct with_factored_stage : std::type_identity<Node> {};
template <class Stage>
struct with_factored_stage<reduced<Stage>>
    : std::type_identity<reduced<typename pass_factoring<Stage>::type>> {};

struct stage_rule {
  template <class Node>
  using replacement = typename with_factored_stage<Node>::type;
  template <class Node>
  static constexpr bool replaces = !std::is_same_v<replacement<Node>, Node>;

  schedule& work;
  bool holds = true;

  /// The factored tree, held by `work`; or null.
  template <class Tree>
  surveyed<typename pass_factoring<Tree>::type>* hold(const surveyed<Tree>& tree) {
    using steps = pass_factoring<Tree>;
    rewriting leaves(work.storage, tree.leaves.items, leaves_of<Tree>);
    const auto root = steps::reading::build(tree.root(), 0, *this, leaves);
    return holds ? detail::hold_with_picks<typename steps::picking>(work, tree, root, leaves.leaves.items)
                 : nullptr;
  }

  template <class Stage>
  replacement<reduced<Stage>> replace(const reduced<Stage>& results, int first, rewriting& leaves) {
    leaves.keep(first, 1);
    pending_reduction& old = *results.source;
    if (old.factored == nullptr) {
      census* tree = hold(static_cast<const surveyed<Stage>&>(*old.tree));
      holds = holds && tree != nullptr;
      if (!holds) return {};
      old.factored = &work.storage.make<pending_reduction>(old);
      old.factored->tree = tree;
      old.factored->type = &type_mark<typename pass_factoring<Stage>::type>;
    }
    if (old.stored != nullptr) old.factored->stored = old.stored;
    old.factored->show_in(old.factored->tree->leaves[0]);
    return {results.scratch, old.factored};
  }
};

}  // namespace fancy::detail
