// The node of a reduction inside another's operand. A short one is a loop in the thread that needs its
// result; a longer one is left to its results.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/node/policy.hpp>
#include <fancy/node/reduced.hpp>
#include <fancy/node/subtrees.hpp>

namespace fancy::detail {

/// The results' leaf comes first, then the operand's, at the start of the reduced axis.
template <class Stage>
struct looped {
  using operand_type = typename Stage::value_node;
  using value_type = typename reduced<Stage>::value_type;
  using space = typename reduced<Stage>::space;
  static constexpr int operand_leaves = leaves_of<operand_type>;

  /// To a plan the reduced axis is an indexed one, whose index has no leaves.
  struct reduced_axis {
    using policy_type = literal_policy<on_miss::impossible>;
    static constexpr tree_facts facts{.slots = 1, .loops = 1};

    policy_type policy;
    bool can_miss;
    int64_t extent;  // at most 1 if there is no loop
    int64_t step[storage_for<operand_leaves>];
  };

  static constexpr tree_facts facts = reduced<Stage>::facts + operand_type::facts + reduced_axis::facts;

  reduced<Stage> results;
  operand_type operand;
  reducer_of<Stage> reducer;
  reduced_axis axis;

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    if (results.source != nullptr) return results.template load<First>(cursor);
    using moved = moved_cursor<Cursor, First + 1, operand_leaves, 1>;
    const moved start{cursor, cursor.active, {}};
    // In a table of distances or products, the lanes share one of two operands.
    if constexpr (operand_leaves == 2 && Cursor::is_run && Cursor::mode::on_device && !is_specialised) {
      if constexpr (may_shift<Cursor>) {
        const bool has_runs = axis.step[0] == 1 && axis.step[1] == 1;
        if (has_runs && cursor.root().stays(First + 1))
          return reduce<First>(shifting_cursor<moved, First + 1>{{start}, 0});
        if (has_runs && cursor.root().stays(First + 2))
          return reduce<First>(shifting_cursor<moved, First + 2>{{start}, 0});
      } else {
        if (cursor.root().stays(First + 1)) return reduce<First>(sharing_cursor<moved, First + 1>{start});
        if (cursor.root().stays(First + 2)) return reduce<First>(sharing_cursor<moved, First + 2>{start});
      }
    }
    return reduce<First>(start);
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    results.visit(visitor, first, use);
    operand.visit(visitor, first + 1, use);
    visitor.parameter(reducer);
    visitor.slot(axis, first + 1, operand_leaves, first + 1 + operand_leaves);
  }

 private:
  /// Packs along a row are whole.
  template <class Cursor>
  static constexpr bool may_shift = Cursor::mode::lanes_share_results && Cursor::mode::indices_are_resolved &&
                                    !requires(Cursor cursor) { cursor.parent; } && is_silent<operand_type>;

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> reduce(Cursor at) const {
    auto totals = detail::generate<Cursor::width>([&](int) { return reducer.identity(); });
    constexpr int shifts = requires { at.shift; } ? 8 : 1;
    FANCY_AXIS_LOOP
    for (auto left = static_cast<int>(axis.extent); left > 0; left -= shifts) {
      FANCY_UNROLL
      for (int shift = 0; shift < shifts; ++shift) {
        if (shift > 0 && shift == left) break;
        if constexpr (shifts > 1) at.shift = shift;
        detail::absorb_each(reducer, totals, operand.template load<First + 1>(at), at.active);
      }
      FANCY_FOR(leaf, operand_leaves) {
        at.distance[leaf][0] +=
            static_cast<typename Cursor::mode::distance>(shifts > 1 ? shifts : axis.step[leaf]);
      };
    }
    return detail::generate<Cursor::width>(
        [&](int lane) { return reducer.finish(totals[lane], axis.extent, at.root().faults); });
  }
};

}  // namespace fancy::detail
