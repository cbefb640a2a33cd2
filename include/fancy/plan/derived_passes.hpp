// Which passes of a row group need no walk, since their sums follow from a spread; see kernel/spread.hpp.
#pragma once

#include <fancy/plan/equality.hpp>
#include <fancy/plan/row_group.hpp>

namespace fancy::detail {

/// Of a kernel that has the code for that.
struct derivation_facts {
  const void* stage = nullptr;  // the type of those that it can derive, or null
  int operand_leaves = 0;
  int state_bytes = 0;
  bool (*has_operand_of)(const grouped_pass& squares,
                         const grouped_pass& mean) = nullptr;  // but for its maps
};

template <class Squares, class Mean>
bool has_operand_of(const grouped_pass& squares, const grouped_pass& mean) {
  using operand = typename Mean::value_node;
  auto& factors = squares.tree->node_as<Squares>().value.children;
  const auto is_alike = [&](auto& deviation) {
    return detail::same_nodes<operand>(&detail::part<0>(deviation.children),
                                       &mean.tree->node_as<Mean>().value);
  };
  constexpr int last = leaves_of<typename Squares::value_node> / (leaves_of<operand> + 1) - 1;
  return is_alike(detail::part<0>(factors)) && is_alike(detail::part<last>(factors));
}

template <class Held>
inline constexpr derivation_facts facts_of_derivation{};
template <class Held>
  requires requires { typename Held::spreader; }
inline constexpr derivation_facts facts_of_derivation<Held>{
    &type_mark<typename Held::derived_stage>, leaves_of<typename Held::spread_stage::value_node>,
    sizeof(typename Held::spreader::state),
    has_operand_of<typename Held::derived_stage, typename Held::spread_stage>};

/// The pass whose spread has all that `squares` would find, or null. A thread holds only that of the last
/// mean.
FANCY_OUT_OF_LINE inline const grouped_pass* spread_for(const grouped_pass& squares, const row_group& group,
                                                        const derivation_facts& facts) {
  if (squares.reduction == nullptr || squares.reduction->type != facts.stage || squares.length() == 0)
    return nullptr;
  const grouped_pass* mean = group.holder_of(squares, 1 + facts.operand_leaves);
  if (mean == nullptr || mean[1].reduction->type == mean->reduction->type) return nullptr;
  for (int leaf = 1; leaf < squares.tree->leaves.size; ++leaf) {
    const int own = 1 + (leaf - 1) % (facts.operand_leaves + 1);
    const bool is_alike = own > facts.operand_leaves ? group.holder_of(squares, leaf) == mean
                                                     : row_group::are_equal(squares, leaf, *mean, own);
    if (!is_alike) return nullptr;
  }
  return facts.has_operand_of(squares, *mean) ? mean : nullptr;
}

/// A derived pass runs with its mean, so those that wait for it start earlier too.
FANCY_OUT_OF_LINE inline void derive_passes(const row_group& group, const derivation_facts& facts) {
  for (grouped_pass& each : group.passes) {
    each.derived_from = spread_for(each, group, facts);
    each.depth = 0;
    for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf)
      if (const grouped_pass* holder = group.holder_of(each, leaf))
        each.depth = max_of(each.depth, holder->depth + (holder == each.derived_from ? 0 : 1));
  }
}

}  // namespace fancy::detail
