// Replacing some subtrees of a tree. It goes where a kernel keeps its cursor: into formulas, ties and
// indices.
//
// A rule has:
//   replaces<Node>               whether it takes subtrees of that type
//   replacement<Node>            the type that it puts there
//   replace(node, first, work)   the new subtree, whose leaves it adds to `work`
#pragma once

#include <fancy/node/bind.hpp>
#include <fancy/node/factored.hpp>
#include <fancy/node/mapped.hpp>
#include <fancy/node/zip.hpp>
#include <fancy/plan/schedule.hpp>

namespace fancy::detail {

/// The leaves of the old tree, and those of the new one so far.
struct rewriting {
  const leaf_info* old_leaves;
  list_ref<leaf_info> leaves;

  rewriting(arena& storage, const leaf_info* from, int count)
      : old_leaves(from), leaves{storage.uninitialised<leaf_info>(count), 0} {}

  FANCY_OUT_OF_LINE leaf_info& add(const leaf_info& leaf) {
    return *::new (&leaves[leaves.size++]) leaf_info(leaf);
  }

  FANCY_OUT_OF_LINE void keep(int first, int count) {
    for (int leaf = first; leaf < first + count; ++leaf) add(old_leaves[leaf]);
  }

  /// Sets the bits of a node whose leaves were the last to be added.
  template <class Pick, class Body, class... Choices>
  void list_choices(factored<Pick, Body, Choices...>& node) const {
    constexpr int later_choices = sizeof...(Choices) - 1;
    const leaf_info* body = leaves.end() - leaves_of<factored<Pick, Body, Choices...>>;
    for (int leaf = 0; leaf < leaves_of<Body>; ++leaf)
      for (int k = 0; k < detail::min_of<int>(body[leaf].choice, later_choices); ++k)
        node.reached[leaf / 32 * later_choices + k].value |= 1U << leaf % 32;
  }
};

/// Gives a new tree's census what it cannot find in the nodes. Those of a tree that has run count from
/// elsewhere.
FANCY_OUT_OF_LINE inline void annotate_rewritten(census& tree, const leaf_info* leaves) {
  for (leaf_info& leaf : tree.leaves) {
    const leaf_info& old = *leaves++;
    leaf.address = old.address;
    leaf.margin = old.margin;
    leaf.jumps = old.jumps;
    leaf.border_extent = old.border_extent;
    leaf.border_misses = old.border_misses;
    leaf.within = old.within;
  }
}

/// The tree of `root` and its `leaves`, held by `work`. It takes the place of `old`.
template <class Node>
surveyed<Node>& hold_rewritten(schedule& work, const census& old, const Node& root, const leaf_info* leaves) {
  full_term<Node> result{root, old.extents, {}};
  for (int leaf = 0; leaf < leaves_of<Node>; ++leaf) result.maps[leaf] = leaves[leaf].map;
  surveyed<Node>& held = work.hold(result);
  detail::annotate_rewritten(held, leaves);
  held.rewrites = old.rewrites;
  return held;
}

/// What becomes of a node: its `type`, and `build(node, first, rule, work)`.
template <class Rule, class Node>
struct rewritten;

template <class Rule, class Node>
using rewritten_type = typename rewritten<Rule, Node>::type;

template <class Rule, std::size_t... Ks, class... Parts>
auto rewritten_parts(const tuple_parts<std::index_sequence<Ks...>, Parts...>& parts, int first, Rule& rule,
                     rewriting& work) {
  return subtrees<rewritten_type<Rule, Parts>...>{{rewritten<Rule, Parts>::build(
      detail::part<Ks>(parts), first + sum_of_first<Ks, leaves_of<Parts>...>, rule, work)}...};
}

/// The same for a node that the rule does not take. Only one that changes is built.
template <class Rule, class Node>
struct rewritten_within : std::type_identity<Node> {};

template <class Rule, class F, class... Children>
struct rewritten_within<Rule, mapped<F, Children...>> {
  using type = mapped<F, rewritten_type<Rule, Children>...>;

  static type build(const mapped<F, Children...>& node, int first, Rule& rule, rewriting& work) {
    return {node.function, detail::rewritten_parts(node.children, first, rule, work)};
  }
};

template <class Rule, class... Parts>
struct rewritten_within<Rule, zip<Parts...>> {
  using type = zip<rewritten_type<Rule, Parts>...>;

  static type build(const zip<Parts...>& node, int first, Rule& rule, rewriting& work) {
    return {{detail::rewritten_parts(node.parts, first, rule, work)}};
  }
};

template <class Rule, class Pick, class... Children>
struct rewritten_within<Rule, factored<Pick, Children...>> {
  using type = factored<Pick, rewritten_type<Rule, Children>...>;

  static type build(const factored<Pick, Children...>& node, int first, Rule& rule, rewriting& work) {
    type result{detail::rewritten_parts(node.children, first, rule, work), node.distinct};
    work.list_choices(result);
    return result;
  }
};

template <class Rule, class Body, class... Slots>
struct rewritten_within<Rule, bind<Body, Slots...>> {
  using type = bind<Body, rewritten_type<Rule, Slots>...>;

  static type build(const bind<Body, Slots...>& node, int first, Rule& rule, rewriting& work) {
    work.keep(first, leaves_of<Body>);
    return {node.body, detail::rewritten_parts(node.slots, first + leaves_of<Body>, rule, work)};
  }
};

template <class Rule, class Index, class Policy, bool Unique, int BodyLeaves>
struct rewritten_within<Rule, slot<Index, Policy, Unique, BodyLeaves>> {
  using type = slot<rewritten_type<Rule, Index>, Policy, Unique, BodyLeaves>;

  static type build(const slot<Index, Policy, Unique, BodyLeaves>& old, int first, Rule& rule,
                    rewriting& work) {
    type result{rewritten<Rule, Index>::build(old.index, first, rule, work),
                old.policy,
                old.can_miss,
                old.axis,
                old.extent,
                {}};
    ::memcpy(result.step, old.step, sizeof(old.step));
    return result;
  }
};

template <class Rule, class Writer, class Target, class Value>
struct rewritten_within<Rule, statement<Writer, Target, Value>> {
  using type = statement<Writer, Target, rewritten_type<Rule, Value>>;

  static type build(const statement<Writer, Target, Value>& node, int first, Rule& rule, rewriting& work) {
    work.keep(first, leaves_of<Target>);
    return {node.writer, node.target,
            rewritten<Rule, Value>::build(node.value, first + leaves_of<Target>, rule, work)};
  }
};

template <class Rule, class Node>
struct rewritten {
  using type = typename rewritten_within<Rule, Node>::type;

  static type build(const Node& node, int first, [[maybe_unused]] Rule& rule, rewriting& work) {
    if constexpr (std::is_same_v<type, Node>) {
      work.keep(first, leaves_of<Node>);
      return node;
    } else {
      return rewritten_within<Rule, Node>::build(node, first, rule, work);
    }
  }
};

template <class Rule, class Node>
  requires(Rule::template replaces<Node>)
struct rewritten<Rule, Node> {
  using type = typename Rule::template replacement<Node>;

  static type build(const Node& node, int first, Rule& rule, rewriting& work) {
    return rule.replace(node, first, work);
  }
};

}  // namespace fancy::detail
