// Factoring: the uses of a named formula give way to picks among its few distinct values. The new tree's type
// follows from the old one's; whether the values are so few is known only at run time.
#pragma once

#include <fancy/plan/named_formulas.hpp>
#include <fancy/plan/rewrite.hpp>

namespace fancy::detail {

/// Tells the subtrees of one type apart.
struct distinct_subtrees {
  static constexpr int most = 3;

  struct subtree {
    const void* node;
    int first;
  };

  subtree found[most] = {};
  int count = 0, uses = 0;
  bool has_huge_steps = false;

  /// Adds the leaf of a subtree's pick, and returns its choice. Of a leaf's steps it has the longest, so that
  /// it allows every merge of axes that they do.
  FANCY_OUT_OF_LINE int choice_for(subtree own, int leaves, bool (*same)(void*, const void*),
                                   rewriting& work) {
    const leaf_info* from = work.old_leaves + own.first;
    strides<max_rank>& step = work.add({}).map.step;
    for (int d = 0; d < max_rank; ++d) {
      for (int leaf = 0; leaf < leaves; ++leaf) step[d] = max_of(step[d], magnitude(from[leaf].map.step[d]));
      has_huge_steps = has_huge_steps || step[d] > INT32_MAX;
    }
    ++uses;
    for (int k = 0; k < min_of(count, most); ++k)
      if (move_alike(from, work.old_leaves + found[k].first, leaves) &&
          same(const_cast<void*>(own.node), found[k].node))
        return k;
    if (count < most) found[count] = own;
    return count++;
  }
};

template <class Original, int Count>
struct picking_rule : distinct_subtrees {
  static_assert(Count <= most);

  template <class Node>
  static constexpr bool replaces = std::is_same_v<Node, Original>;
  template <class Node>
  using replacement = pick<Original, Count>;

  pick<Original, Count> replace(const Original& node, int first, rewriting& work) {
    const int choice = choice_for({&node, first}, leaves_of<Original>, same_nodes<Original>, work);
    work.leaves[work.leaves.size - 1].choice = static_cast<std::int8_t>(choice);
    return {choice};
  }

  /// A choice that no pick takes is a copy of the first, so that it reaches nothing new.
  const Original& keep_choice(int choice, rewriting& work) const {
    const subtree own = found[choice < count ? choice : 0];
    work.keep(own.first, leaves_of<Original>);
    return *static_cast<const Original*>(own.node);
  }
};

template <class Rule, class Node>
inline constexpr bool changes = !std::is_same_v<rewritten_type<Rule, Node>, Node>;

/// Whether a formula has one child that a rule changes, and no other.
template <class Rule, class Node>
inline constexpr bool changes_one_child = false;
template <class Rule, class F, class... Children>
inline constexpr bool changes_one_child<Rule, mapped<F, Children...>> =
    (0 + ... + int{changes<Rule, Children>}) == 1;
template <class Rule, class Pick, class... Children>
inline constexpr bool changes_one_child<Rule, factored<Pick, Children...>> =
    (0 + ... + int{changes<Rule, Children>}) == 1;
template <class Rule, class Writer, class Target, class Value>
inline constexpr bool changes_one_child<Rule, statement<Writer, Target, Value>> = true;

/// Takes the smallest subtree that has all the uses, so that loads outside it keep their order.
template <class Original, int Count, class Choices = std::make_index_sequence<Count>>
struct factoring_rule;

template <class Original, int Count, std::size_t... Ks>
struct factoring_rule<Original, Count, std::index_sequence<Ks...>> {
  using picking = picking_rule<Original, Count>;
  template <std::size_t>
  using choice = Original;

  template <class Node>
  static constexpr bool replaces = changes<picking, Node> && !changes_one_child<picking, Node>;
  template <class Node>
  using replacement = factored<pick<Original, Count>, rewritten_type<picking, Node>, choice<Ks>...>;

  picking found;

  template <class Node>
  auto replace(const Node& node, int first, rewriting& work) {
    replacement<Node> result{
        {{rewritten<picking, Node>::build(node, first, found, work)}, {found.keep_choice(Ks, work)}...},
        {static_cast<uint32_t>(found.count)}};
    work.list_choices(result);
    return result;
  }
};

/// What factoring has found so far.
struct factoring_result {
  const leaf_info* leaves;
  bool holds = true;
  int repeats = 0;
};

/// A statement with these picks. Those for the outer formulas come first, and the next then find theirs in
/// the choices too. `build` takes the old leaves in `result`, and leaves the new ones there.
template <class Statement, class Picks>
struct with_picks {
  using type = Statement;

  static type build(const Statement& root, arena& /*storage*/, factoring_result& /*result*/) { return root; }
};

template <class Statement, class Original, int Count, class... Outer>
struct with_picks<Statement, type_list<pick<Original, Count>, Outer...>> {
  using before = with_picks<Statement, type_list<Outer...>>;
  using step = rewritten<factoring_rule<Original, Count>, typename before::type>;
  using type = typename step::type;

  static type build(const Statement& root, arena& storage, factoring_result& result) {
    const auto earlier = before::build(root, storage, result);
    rewriting work(storage, result.leaves, leaves_of<type>);
    factoring_rule<Original, Count> rule;
    const type built = step::build(earlier, 0, rule, work);
    result.leaves = work.leaves.items;
    result.holds = result.holds && rule.found.count <= Count && !rule.found.has_huge_steps;
    result.repeats += rule.found.uses - rule.found.count;
    return built;
  }
};

template <class Statement>
using factoring = with_picks<Statement, typename picks_for<typename Statement::value_node>::type>;

template <class Statement>
concept worth_factoring = !std::is_same_v<typename factoring<Statement>::type, Statement>;

/// The factored form of `root`, which has these leaves and stands for `old`, held by `work`; or null if it
/// has too many values of some type.
template <class Picking, class Statement>
surveyed<typename Picking::type>* hold_with_picks(schedule& work, const census& old, const Statement& root,
                                                  const leaf_info* leaves) {
  factoring_result result{leaves};
  const auto picked = Picking::build(root, work.storage, result);
  if (!result.holds) return nullptr;
  auto& held = detail::hold_rewritten(work, old, picked, result.leaves);
  held.twins += result.repeats;
  return &held;
}

}  // namespace fancy::detail
