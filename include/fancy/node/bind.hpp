// The node behind every index array. It evaluates its indices, checks them, and moves its body's leaves.
#pragma once

#include <fancy/base/tuple.hpp>
#include <fancy/node/policy.hpp>
#include <fancy/node/sliding.hpp>
#include <fancy/node/twins.hpp>

namespace fancy::detail {

/// One indexed axis: the tree that gives its positions, and each body leaf's step along it.
template <class Index, class Policy, bool Unique, int BodyLeaves>
struct slot {
  using index_type = Index;
  using policy_type = Policy;
  static constexpr bool unique = Unique;
  static constexpr tree_facts facts{
      .leaves = Index::facts.leaves,
      .slots = Index::facts.slots + 1,
      .widest_index = detail::largest(Index::facts.widest, Index::facts.widest_index),
      .indexed_leaves = Index::facts.indexed_leaves,
      .reductions = Index::facts.reductions,
      .segment_searches = Index::facts.segment_searches,
      .work = Index::facts.work,
      .picks = Index::facts.picks,
      .loops = Index::facts.loops};

  Index index;
  Policy policy;
  bool can_miss;
  int axis;
  int64_t extent;
  int64_t step[storage_for<BodyLeaves>];
};

struct indexed_axis {
  const int64_t& extent;
  const int& number;
  const bool& can_miss;
  const int64_t* steps;
};

/// An index is checked at its full width, and narrowed only afterwards.
template <class I, class Distance>
using checked_as = unsigned_of_size<largest(sizeof(I), sizeof(Distance))>;

/// 1 if every value lies in [0, extent), with no branch.
template <class Distance, class I, int Lanes>
FANCY_HD int are_positions(const pack<I, Lanes>& values, int64_t extent) {
  using wide = checked_as<I, Distance>;
  int all = 1;
  FANCY_FOR(lane, Lanes) { all &= int{static_cast<wide>(+values[lane]) < static_cast<wide>(extent)}; };
  return all;
}

/// Moves leaves along an axis by an index's values, and switches off the lanes that miss it. A lone value
/// stands for all lanes.
template <class Mode, class Policy, class I, int Lanes, class Distance, int Leaves>
FANCY_HD void move_by_index(const Policy& policy, const pack<I, Lanes>& values, indexed_axis axis,
                            Distance (&distances)[Leaves][Lanes], lane_mask& active,
                            const fault_sink& faults) {
  using wide = checked_as<I, Distance>;
  constexpr on_miss miss = Policy::miss;
  const auto extent = static_cast<wide>(axis.extent);
  const auto move = [&](int lane, auto position) {
    FANCY_FOR(leaf, Leaves) {
      distances[leaf][lane] += static_cast<Distance>(position) * static_cast<Distance>(axis.steps[leaf]);
    };
  };
  // A branch takes registers, and a GPU's kernel that counts in 64 bits has none to spare.
  constexpr bool may_branch = !is_specialised && (!Mode::on_device || sizeof(typename Mode::offset) == 4);
  if constexpr (may_branch && miss == on_miss::report && Lanes == 1 && sizeof(Distance) == 8) {
    // One branch is cheaper than the policy in 64 bits.
    const auto plain = static_cast<std::make_unsigned_t<decltype(+values[0])>>(+values[0]);
    if (__builtin_expect(static_cast<wide>(+values[0]) < extent, 1)) return move(0, plain);
  }
  const auto position_of = [&](int lane) { return policy.position(values[lane], extent); };
  if constexpr (Lanes == 1) {
    const wide position = position_of(0);
    move(0, position);
    // As one choice, from which the optimiser sees that all lanes are left or none.
    if (miss != on_miss::impossible && position >= extent && active != 0) {
      active = 0;
      if (miss == on_miss::report) faults.report(fault::of(values[0], axis.number, axis.extent));
    }
  } else {
    // Negative indices are rare, so one test spares all lanes the policy.
    constexpr bool tests_first =
        may_branch && Mode::on_device && std::is_signed_v<I> && std::is_same_v<Policy, checked_policy>;
    auto positions = detail::generate<Lanes>([&](int lane) { return static_cast<Distance>(+values[lane]); });
    if (!tests_first || detail::are_positions<Distance>(values, axis.extent) == 0) {
      positions = detail::generate<Lanes>([&](int lane) { return static_cast<Distance>(position_of(lane)); });
      const bool may_miss = miss != on_miss::impossible && (tests_first || axis.can_miss);
      const lane_mask missed =
          may_miss
              ? active & detail::lanes_where<Lanes>([&](int lane) { return position_of(lane) >= extent; })
              : 0;
      active ^= missed;
      if (miss == on_miss::report && missed != 0) {
        I culprit = values[0];
        detail::for_lanes<Lanes>(missed, [&](int lane) { culprit = values[lane]; });
        faults.report(fault::of(culprit, axis.number, axis.extent));
      }
    }
    FANCY_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) move(lane, positions[lane]);
  }
}

/// The body's leaves come first, then each index's.
template <class Body, class... Slots>
struct bind {
  using value_type = typename Body::value_type;
  using space = common_space<typename Body::space, typename Slots::index_type::space...>;

  static constexpr bool is_usual_gather =
      bare_memory<Body> && (std::is_same_v<typename Slots::policy_type, checked_policy> && ...);
  static constexpr bool slides = is_usual_gather && (may_slide<typename Slots::index_type> || ...);

  static constexpr tree_facts facts =
      ((tree_facts{.gathered_leaf = bare_memory<Body> ? 0 : -1,
                   .gathered_bytes = sizeof(value_type),
                   .indexed_leaves = (uint64_t{1} << detail::min_of(Body::facts.leaves, 63)) - 1,
                   .slides = slides} +
        Body::facts) +
       ... + Slots::facts);
  static constexpr bool is_addressable = addressable<Body>;
  static constexpr bool only_moves = plain_gather<Body>;
  static constexpr bool is_writable = writable<Body>;
  static constexpr bool is_unique = (Slots::unique || ...) && names_places_once<Body>;
  static constexpr bool lacks_places =
      may_lack_place<Body> || ((Slots::policy_type::miss == on_miss::skip) || ...);
  static constexpr bool fills = has_fill<Body> || (fills_misses<typename Slots::policy_type> || ...);

  /// The policy of its index, if it has one, over memory; otherwise void.
  using lone_policy = std::conditional_t<sizeof...(Slots) == 1 && bare_memory<Body>,
                                         typename type_at<0, Slots...>::policy_type, void>;

  Body body;
  subtrees<Slots...> slots;

  template <int First, bool HasNoTwin = false, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    if constexpr (!HasNoTwin && may_have_twin<bind, First, Cursor>) {
      return detail::load_or_recall<First>(*this, cursor);
    } else if constexpr (is_layered<Cursor> && is_usual_gather && !is_specialised) {
      return load_layered<First>(cursor);
    } else {
      if constexpr (slides && Cursor::is_run && Cursor::mode::follows_slides) {
        if (!detail::all_stay<First + body_leaves, all_leaves - body_leaves>(cursor))
          return sliding_gather::load<First>(*this, cursor, std::index_sequence_for<Slots...>{});
      }
      pack<value_type, Cursor::width> result;
      resolve<First>(cursor, [&](const auto& moved, const lane_mask* missed) {
        result = body.template load<First>(moved);
        // A memory leaf has read zeros there already; a computed body has computed something from them.
        if constexpr (!addressable<Body> || indexed<Body>)
          detail::for_lanes<Cursor::width>(~moved.active,
                                           [&](int lane) { result[lane] = zero<value_type>(); });
        fill_missed<0>(result, missed);
      });
      return result;
    }
  }

  template <int First, class Cursor, class Use>
  FANCY_HD void locate(const Cursor& cursor, const Use& use) const {
    resolve<First>(cursor,
                   [&](const auto& moved, const lane_mask*) { body.template locate<First>(moved, use); });
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    body.visit(visitor, first, use);
    [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      (detail::part<Ks>(slots).index.visit(visitor, first + index_leaf<Ks>, role::index), ...);
      (visitor.slot(detail::part<Ks>(slots), first, body_leaves, first + index_leaf<Ks>), ...);
    }(std::index_sequence_for<Slots...>{});
    // Not in that lambda, where nvcc would compile it for every visitor.
    if constexpr (slides && notes_slides<Visitor>) {
      const auto mark = [&](int leaf) { visitor.sliding(leaf, use); };
      int leaf = first + body_leaves;
      ((counts_of<typename Slots::index_type>::for_each(leaf, mark), leaf += leaves_of<Slots>), ...);
    }
  }

 private:
  friend struct sliding_gather;

  static constexpr int body_leaves = leaves_of<Body>;
  static constexpr int all_leaves = facts.leaves;
  template <std::size_t K>
  static constexpr int index_leaf = body_leaves + sum_of_first<K, leaves_of<Slots>...>;

  template <int First, class Cursor, std::size_t... Ks>
  FANCY_HD auto load_indices(const Cursor& cursor, std::index_sequence<Ks...> /*each*/) const {
    return subtrees<pack<typename Slots::index_type::value_type, Cursor::width>...>{
        {detail::part<Ks>(slots).index.template load<First + index_leaf<Ks>>(cursor)}...};
  }

  /// How far positions on all its axes move a usual gather.
  template <class Distance, std::size_t... Ks, class... Positions>
  FANCY_HD Distance distance_to(std::index_sequence<Ks...> /*each*/, const Positions&... positions) const {
    return ((static_cast<Distance>(+positions) * static_cast<Distance>(detail::part<Ks>(slots).step[0])) +
            ...);
  }

  /// Moves a usual gather by all its indices, if one test finds that none is negative or misses.
  template <std::size_t... Ks, class... Packs, class Distance, int Lanes>
  FANCY_HD bool try_move(const tuple_parts<std::index_sequence<Ks...>, Packs...>& values,
                         Distance (&distance)[Lanes]) const {
    if ((detail::are_positions<Distance>(detail::part<Ks>(values), detail::part<Ks>(slots).extent) & ...) ==
        0)
      return false;
    FANCY_FOR(lane, Lanes) {
      distance[lane] = distance_to<Distance>(std::index_sequence<Ks...>{}, detail::part<Ks>(values)[lane]...);
    };
    return true;
  }

  /// The last comes first, as in `apply_slots`.
  template <std::size_t... Ks, class... Packs, class Moved>
  FANCY_HD void apply_each(const tuple_parts<std::index_sequence<Ks...>, Packs...>& values,
                           Moved& moved) const {
    constexpr std::size_t last = sizeof...(Slots) - 1;
    (apply_slot(detail::part<last - Ks>(slots), detail::part<last - Ks>(values), moved), ...);
  }

  /// Where every index is a position, every lane may read, even one that is off.
  template <int First, class Cursor>
  FANCY_HD auto load_layered(const Cursor& cursor) const {
    const auto values = load_indices<First>(cursor, std::index_sequence_for<Slots...>{});
    moved_cursor<Cursor, First, 1, Cursor::width> moved{cursor, all_lanes<Cursor::width>, {}};
    if (try_move(values, moved.distance[0])) return body.template load<First>(moved);
    moved.active = cursor.active;
    apply_each(values, moved);
    return body.template load<First>(moved);
  }

  /// Calls `then` with the body's cursor, and the lanes that each slot missed. Where no index varies along
  /// a run, the indices are evaluated once and the body keeps its vector accesses.
  template <int First, class Cursor, class Then>
  FANCY_HD void resolve(const Cursor& cursor, const Then& then) const {
    if constexpr (Cursor::mode::indices_are_resolved) {
      const lane_mask none_missed[sizeof...(Slots)] = {};
      then(cursor, none_missed);
    } else if constexpr (!Cursor::is_run || First == Cursor::mode::staged_leaf) {
      resolve_at<First>(cursor, cursor, then);
    } else {
      const auto lead = detail::lead_cursor_of(cursor);
      if constexpr (Cursor::mode::uniform_indices) {
        resolve_at<First>(lead, cursor, then);
      } else if (detail::all_stay<First + body_leaves, all_leaves - body_leaves>(cursor)) {
        resolve_at<First>(lead, cursor, then);
      } else {
        resolve_at<First>(cursor, cursor, then);
      }
    }
  }

  template <int First, class IndexCursor, class Cursor, class Then>
  FANCY_HD void resolve_at(const IndexCursor& indices, const Cursor& cursor, const Then& then) const {
    moved_cursor<Cursor, First, body_leaves, IndexCursor::width> moved{cursor, cursor.active, {}};
    lane_mask missed[sizeof...(Slots)] = {};
    using mode = typename Cursor::mode;
    if constexpr (is_usual_gather && sizeof...(Slots) > 1 && IndexCursor::width == 1 && mode::on_device &&
                  mode::holds_results && !is_specialised) {
      const auto values = load_indices<First>(indices, std::index_sequence_for<Slots...>{});
      if (!try_move(values, moved.distance[0])) apply_each(values, moved);
    } else {
      apply_slots<0, First>(indices, moved, missed);
    }
    if constexpr (mode::resolves_indices) {
      for (int leaf = 0; leaf < body_leaves; ++leaf)
        cursor.root().resolved[First + leaf] += moved.distance[leaf][0];
      if (moved.active == 0) *cursor.root().missed = true;
    }
    then(moved, missed);
  }

  /// All index loads are issued before the first is used, and slots that skip are applied before slots that
  /// report, so that a skipped element's other indices may hold anything.
  template <std::size_t K, int First, class IndexCursor, class Moved>
  FANCY_HD void apply_slots(const IndexCursor& indices, Moved& moved, lane_mask* missed) const {
    if constexpr (K < sizeof...(Slots)) {
      const auto& slot = detail::part<K>(slots);
      constexpr int first = First + index_leaf<K>;
      // One of several indices may stay along a run, as a batch's number does.
      constexpr bool may_stay = IndexCursor::is_run && sizeof...(Slots) > 1 && Moved::mode::on_device &&
                                !is_specialised && First != Moved::mode::staged_leaf;
      bool stays = false;
      pack<typename type_at<K, Slots...>::index_type::value_type, IndexCursor::width> values;
      if constexpr (may_stay) stays = detail::all_stay<first, leaves_of<type_at<K, Slots...>>>(indices);
      if constexpr (!may_stay) {
        values = slot.index.template load<first>(indices);
      } else if (stays) {
        values = detail::in_every_lane<IndexCursor::width>(
            slot.index.template load<first>(detail::lead_cursor_of(indices)));
      } else {
        values = slot.index.template load<first>(indices);
      }
      const auto apply = [&] {
        if constexpr (may_stay) {
          if (stays) return apply_to_all<First>(slot, values[0], moved);
        }
        return apply_slot(slot, values, moved);
      };
      constexpr bool skips = type_at<K, Slots...>::policy_type::miss == on_miss::skip;
      if constexpr (skips) missed[K] = apply();
      apply_slots<K + 1, First>(indices, moved, missed);
      if constexpr (!skips) apply();
    }
  }

  /// Moves the cursor by one index, and switches off and returns the lanes where it misses.
  template <class Slot, class I, int Lanes, class Moved>
  static FANCY_HD lane_mask apply_slot(const Slot& slot, const pack<I, Lanes>& values, Moved& moved) {
    const lane_mask before = moved.active;
    detail::move_by_index<typename Moved::mode>(slot.policy, values,
                                                {slot.extent, slot.axis, slot.can_miss, slot.step},
                                                moved.distance, moved.active, moved.root().faults);
    return before ^ moved.active;
  }

  /// The same with one index for all lanes, where each has a distance of its own.
  template <int First, class Slot, class I, class Moved>
  static FANCY_HD lane_mask apply_to_all(const Slot& slot, const I& value, Moved& moved) {
    moved_cursor<Moved, First, body_leaves, 1> alike{moved, moved.active, {}};
    const lane_mask missed = apply_slot(slot, detail::generate<1>([&](int) { return value; }), alike);
    moved.active = alike.active;
    FANCY_FOR(leaf, body_leaves) {
      FANCY_UNROLL
      for (auto& distance : moved.distance[leaf]) distance += alike.distance[leaf][0];
    };
    return missed;
  }

  template <std::size_t K, int Width>
  FANCY_HD void fill_missed(pack<value_type, Width>& result, const lane_mask* missed) const {
    if constexpr (K < sizeof...(Slots)) {
      if constexpr (fills_misses<typename type_at<K, Slots...>::policy_type>)
        detail::for_lanes<Width>(missed[K],
                                 [&](int lane) { result[lane] = detail::part<K>(slots).policy.fill; });
      fill_missed<K + 1>(result, missed);
    }
  }
};

}  // namespace fancy::detail
