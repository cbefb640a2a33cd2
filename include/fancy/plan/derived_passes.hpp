// Which passes of a row group need no walk, since their sums follow from a digest; see kernel/digests.hpp.
#pragma once

#include <fancy/plan/equality.hpp>
#include <fancy/plan/row_group.hpp>

namespace fancy::detail {

/// Of a kernel that has the code for that.
struct derivation_facts {
  const void* stage = nullptr;  // the type of those that it can derive, or null
  int operand_leaves = 0;
  int state_bytes = 0;
  bool is_from_spread = false;
  bool (*has_operand_of)(const grouped_pass& sum,
                         const grouped_pass& centre) = nullptr;  // but for its maps
};

template <class Sum, class Centre>
bool has_operand_of(const grouped_pass& sum, const grouped_pass& centre) {
  using number = typename Sum::value_node::value_type;
  using operand = uncast_type<number, typename Centre::value_node>;
  auto& differences = sum.tree->node_as<Sum>().value.children;
  const auto is_alike = [&](auto& difference) {
    return detail::same_nodes<operand>(&detail::uncast<number>(detail::part<0>(difference.children)),
                                       &detail::uncast<number>(centre.tree->node_as<Centre>().value));
  };
  constexpr int last = leaves_of<typename Sum::value_node> / (leaves_of<operand> + 1) - 1;
  return is_alike(detail::part<0>(differences)) && is_alike(detail::part<last>(differences));
}

template <class Held>
inline constexpr derivation_facts facts_of_derivation{};
template <class Held>
  requires requires { typename Held::digester; }
inline constexpr derivation_facts facts_of_derivation<Held>{
    &type_mark<typename Held::derived_stage>, leaves_of<typename Held::centre_stage::value_node>,
    sizeof(typename Held::digester::state), Held::are_spreads,
    has_operand_of<typename Held::derived_stage, typename Held::centre_stage>};

/// A short row of one leaf is parked at little cost, and its members would each end with a division.
inline bool repays_digest(const grouped_pass& sum, const derivation_facts& facts) {
  return sum.length() >= (facts.is_from_spread || facts.operand_leaves > 1 ? 1 : 2048);
}

/// The pass whose digest has all that `sum` would find, or null. A thread holds only that of the last
/// centre.
FANCY_OUT_OF_LINE inline const grouped_pass* centre_for(const grouped_pass& sum, const row_group& group,
                                                        const derivation_facts& facts) {
  if (sum.reduction == nullptr || sum.reduction->type != facts.stage || !repays_digest(sum, facts))
    return nullptr;
  const grouped_pass* centre = group.holder_of(sum, 1 + facts.operand_leaves);
  if (centre == nullptr || centre[1].reduction->type == centre->reduction->type) return nullptr;
  for (int leaf = 1; leaf < sum.tree->leaves.size; ++leaf) {
    const int own = 1 + (leaf - 1) % (facts.operand_leaves + 1);
    const bool is_alike = own > facts.operand_leaves ? group.holder_of(sum, leaf) == centre
                                                     : row_group::are_equal(sum, leaf, *centre, own);
    if (!is_alike) return nullptr;
  }
  return facts.has_operand_of(sum, *centre) ? centre : nullptr;
}

/// A derived pass runs with its centre, so those that wait for it start earlier too.
FANCY_OUT_OF_LINE inline void derive_passes(const row_group& group, const derivation_facts& facts) {
  for (grouped_pass& each : group.passes) {
    each.derived_from = centre_for(each, group, facts);
    each.depth = 0;
    for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf)
      if (const grouped_pass* holder = group.holder_of(each, leaf))
        each.depth = max_of(each.depth, holder->depth + (holder == each.derived_from ? 0 : 1));
  }
}

}  // namespace fancy::detail
