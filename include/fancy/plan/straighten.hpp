// Straightening: a bind whose indices are all formulas of the position gives way to its body, with new steps
// and perhaps borders. The new tree's type follows from the old one's; whether the numbers allow it is known
// only at run time.
#pragma once

#include <fancy/node/bind.hpp>
#include <fancy/node/bordered.hpp>
#include <fancy/node/guard.hpp>
#include <fancy/node/zip.hpp>
#include <fancy/plan/formulas.hpp>
#include <fancy/plan/schedule.hpp>

namespace fancy::detail {

template <class Policy>
inline constexpr off_axis rule_of = std::is_same_v<Policy, checked_policy> ? off_axis::counts_from_end
                                    : std::is_same_v<Policy, clip_policy>  ? off_axis::clamps
                                    : std::is_same_v<Policy, wrap_policy>  ? off_axis::wraps
                                    : Policy::miss == on_miss::skip        ? off_axis::misses
                                                                           : off_axis::never;

/// A policy that brings its own way to write is none of these.
template <class Policy, class Element>
concept plain_policy = is_one_of<Policy, checked_policy, unchecked_policy, skip_policy, clip_policy,
                                 wrap_policy, fill_policy<Element>>;

/// How a slot folds into its body.
template <class Index, class Policy>
struct folding {
  static constexpr bool applies = position_formula<Index>;
  /// A quotient is nearly always in range, and without borders a gather is plain memory.
  static constexpr bool may_leave_border =
      rule_of<Policy> != off_axis::never &&
      !(rule_of<Policy> == off_axis::counts_from_end && formula_traits<Index>::divides);
  static constexpr bool only_misses = std::is_same_v<Policy, skip_policy>;

  template <class Slot>
  static void fold(const Slot& slot, int first, bool room_for_border, straightener& work) {
    work.fold(slot.step, detail::formula_of(slot.index, first, work), rule_of<Policy>, slot.extent,
              room_for_border);
  }
};

/// A remainder that no split makes even wraps round.
template <position_type T, position_formula A, class Policy>
struct folding<mapped<by_scalar<T, true>, A>, Policy> {
  static constexpr bool applies = true, may_leave_border = true, only_misses = false;

  template <class Slot>
  static void fold(const Slot& slot, int first, bool room_for_border, straightener& work) {
    work.fold(slot.step, detail::formula_of<T>(detail::part<0>(slot.index.children), first, work),
              off_axis::wraps, detail::divisor_of(slot.index.function), room_for_border);
  }
};

template <position_formula A, class Policy>
struct folding<mapped<extended_position, A>, Policy> {
  static constexpr bool applies = true, may_leave_border = true, only_misses = false;

  template <class Slot>
  static void fold(const Slot& slot, int first, bool room_for_border, straightener& work) {
    const pad_mode mode = slot.index.function.mode;
    const off_axis rule = mode == pad_mode::constant  ? off_axis::misses
                          : mode == pad_mode::edge    ? off_axis::clamps
                          : mode == pad_mode::wrap    ? off_axis::wraps
                          : mode == pad_mode::reflect ? off_axis::reflects
                                                      : off_axis::mirrors;
    work.fold(slot.step, detail::formula_of(detail::part<0>(slot.index.children), first, work), rule,
              slot.extent, room_for_border);
  }
};

template <class Slot>
using folding_of = folding<typename Slot::index_type, typename Slot::policy_type>;

/// A target's binds fold only if they are a reshape's, which names every place once and has no borders.
template <class Slot>
inline constexpr bool is_digit = false;
template <class A, bool Unique, int BodyLeaves>
inline constexpr bool is_digit<slot<mapped<digit_of, A>, unchecked_policy, Unique, BodyLeaves>> = true;

template <bool Written, class Body, class... Slots>
inline constexpr bool bind_folds =
    Written ? (is_digit<Slots> && ...)
            : ((folding_of<Slots>::applies &&
                plain_policy<typename Slots::policy_type, typename Body::value_type>) &&
               ...);

/// What becomes of a node:
///   type
///   folds                      whether a bind in it goes
///   plan(node, first, work)    shows its formulas to the straightener
///   build(node, first, work)   the new node, once all planning is done
template <class Node, bool Written = false>
struct straight {
  using type = Node;
  static constexpr bool folds = false;

  static void plan(const Node& /*node*/, int /*first*/, straightener& /*work*/) {}
  static Node build(const Node& node, int first, straightener& work) {
    work.keep(first, leaves_of<Node>);
    return node;
  }
};

template <class Node, bool Written = false>
using straight_type = typename straight<Node, Written>::type;

/// Subtrees side by side.
template <bool Written, class Positions, class... Parts>
struct straight_parts;

template <bool Written, std::size_t... Ks, class... Parts>
struct straight_parts<Written, std::index_sequence<Ks...>, Parts...> {
  static constexpr bool folds = (straight<Parts, Written>::folds || ...);

  static void plan([[maybe_unused]] const subtrees<Parts...>& parts, [[maybe_unused]] int first,
                   [[maybe_unused]] straightener& work) {
    (straight<Parts, Written>::plan(detail::part<Ks>(parts), first + sum_of_first<Ks, leaves_of<Parts>...>,
                                    work),
     ...);
  }
  static subtrees<straight_type<Parts, Written>...> build([[maybe_unused]] const subtrees<Parts...>& parts,
                                                          [[maybe_unused]] int first,
                                                          [[maybe_unused]] straightener& work) {
    return {{straight<Parts, Written>::build(detail::part<Ks>(parts),
                                             first + sum_of_first<Ks, leaves_of<Parts>...>, work)}...};
  }
};

template <bool Written, class... Parts>
using straight_each = straight_parts<Written, std::index_sequence_for<Parts...>, Parts...>;

template <class F, class... Children>
struct straight<mapped<F, Children...>, false> {
  using each = straight_each<false, Children...>;
  using type = mapped<F, straight_type<Children>...>;
  static constexpr bool folds = each::folds;

  static void plan(const mapped<F, Children...>& node, int first, straightener& work) {
    each::plan(node.children, first, work);
  }
  static type build(const mapped<F, Children...>& node, int first, straightener& work) {
    return {node.function, each::build(node.children, first, work)};
  }
};

template <class... Parts, bool Written>
struct straight<zip<Parts...>, Written> {
  using each = straight_each<Written, Parts...>;
  using type = zip<straight_type<Parts, Written>...>;
  static constexpr bool folds = each::folds;

  static void plan(const zip<Parts...>& node, int first, straightener& work) {
    each::plan(node.parts, first, work);
  }
  static type build(const zip<Parts...>& node, int first, straightener& work) {
    return {{each::build(node.parts, first, work)}};
  }
};

template <class Body, class Condition, bool Written>
struct straight<guard<Body, Condition>, Written> {
  using body = straight<Body, Written>;
  using type = guard<typename body::type, straight_type<Condition>>;
  static constexpr bool folds = body::folds || straight<Condition>::folds;

  static void plan(const guard<Body, Condition>& node, int first, straightener& work) {
    body::plan(node.body, first, work);
    straight<Condition>::plan(node.condition, first + leaves_of<Body>, work);
  }
  static type build(const guard<Body, Condition>& node, int first, straightener& work) {
    return {body::build(node.body, first, work),
            straight<Condition>::build(node.condition, first + leaves_of<Body>, work)};
  }
};

/// A bind that stays.
template <bool Written, class Positions, class Body, class... Slots>
struct straight_bind;

template <bool Written, std::size_t... Ks, class Body, class... Slots>
struct straight_bind<Written, std::index_sequence<Ks...>, Body, Slots...> {
  using body = straight<Body, Written>;
  static constexpr int body_leaves = leaves_of<typename body::type>;
  template <class Slot>
  using new_slot =
      slot<straight_type<typename Slot::index_type>, typename Slot::policy_type, Slot::unique, body_leaves>;
  using type = bind<typename body::type, new_slot<Slots>...>;
  static constexpr bool folds = (body::folds || ... || straight<typename Slots::index_type>::folds);

  template <std::size_t K>
  static constexpr int index_leaf = leaves_of<Body> + sum_of_first<K, leaves_of<Slots>...>;

  static void plan(const bind<Body, Slots...>& node, int first, straightener& work) {
    body::plan(node.body, first, work);
    (straight<typename Slots::index_type>::plan(detail::part<Ks>(node.slots).index, first + index_leaf<Ks>,
                                                work),
     ...);
  }

  static type build(const bind<Body, Slots...>& node, int first, straightener& work) {
    const int new_first = work.kept();
    return {body::build(node.body, first, work),
            {{build_slot(detail::part<Ks>(node.slots), first + index_leaf<Ks>, new_first, work)}...}};
  }

  template <class Slot>
  static new_slot<Slot> build_slot(const Slot& old, int first, int body_first, straightener& work) {
    new_slot<Slot> result{straight<typename Slot::index_type>::build(old.index, first, work),
                          old.policy,
                          old.can_miss,
                          old.axis,
                          old.extent,
                          {}};
    work.copy_steps(old.step, body_first, body_leaves, result.step);
    return result;
  }
};

/// A bind that goes.
template <bool Written, class Positions, class Body, class... Slots>
struct folded_bind;

template <bool Written, std::size_t... Ks, class Body, class... Slots>
struct folded_bind<Written, std::index_sequence<Ks...>, Body, Slots...> {
  using body = straight<Body, Written>;
  using element = typename Body::value_type;
  static constexpr bool leaves_borders = (folding_of<Slots>::may_leave_border || ...);
  using type = std::conditional_t<
      leaves_borders,
      bordered<typename body::type, sizeof...(Slots), !(folding_of<Slots>::only_misses && ...)>,
      typename body::type>;
  static constexpr bool folds = true;

  template <std::size_t K>
  static constexpr int index_leaf = leaves_of<Body> + sum_of_first<K, leaves_of<Slots>...>;

  static void plan(const bind<Body, Slots...>& node, int first, straightener& work) {
    (folding_of<Slots>::fold(detail::part<Ks>(node.slots), first + index_leaf<Ks>, leaves_borders, work),
     ...);
    if constexpr ((fills_misses<typename Slots::policy_type> || ...)) {
      const element fills[] = {fill_of(detail::part<Ks>(node.slots))...};
      const bool misses[] = {(rule_of<typename Slots::policy_type> == off_axis::misses)...};
      for (std::size_t k = 0; k < sizeof...(Slots); ++k)
        if (misses[k]) work.require_same(&fills[k], &fills[filling_slot], sizeof(element));
    }
    body::plan(node.body, first, work);
  }

  static type build(const bind<Body, Slots...>& node, int first, straightener& work) {
    if constexpr (leaves_borders) {
      const int new_first = work.kept();
      type result{body::build(node.body, first, work), {}, fill_of(detail::part<filling_slot>(node.slots))};
      const int64_t* const steps[] = {detail::part<Ks>(node.slots).step...};
      const int positions[] = {first + index_leaf<Ks>...};
      for (std::size_t k = 0; k < sizeof...(Slots); ++k) {
        static_cast<border&>(result.sides[k]) = work.border_of(steps[k]);
        result.some_side_corrects |= result.sides[k].corrects();
        work.copy_steps(steps[k], new_first, type::body_leaves, result.sides[k].step);
        work.keep(positions[k]);
      }
      return result;
    } else {
      return body::build(node.body, first, work);
    }
  }

 private:
  static constexpr std::size_t filling_slot =
      detail::largest((fills_misses<typename Slots::policy_type> ? Ks : 0)...);

  template <class Slot>
  static element fill_of([[maybe_unused]] const Slot& slot) {
    if constexpr (fills_misses<typename Slot::policy_type>) {
      return slot.policy.fill;
    } else {
      return zero<element>();
    }
  }
};

template <class Body, class... Slots, bool Written>
struct straight<bind<Body, Slots...>, Written>
    : std::conditional_t<bind_folds<Written, Body, Slots...>,
                         folded_bind<Written, std::index_sequence_for<Slots...>, Body, Slots...>,
                         straight_bind<Written, std::index_sequence_for<Slots...>, Body, Slots...>> {};

/// A formula with a division that is used as a value follows the same splits, and is then a plain count.
template <class F, class... Children>
  requires formula_traits<mapped<F, Children...>>::divides
struct straight<mapped<F, Children...>, false> {
  using node_type = mapped<F, Children...>;
  using type = iota<typename node_type::value_type>;
  static constexpr bool folds = false;

  static void plan(const node_type& node, int first, straightener& work) {
    work.make_count(detail::formula_of(node, first, work));
  }
  static type build(const node_type& /*node*/, int first, straightener& work) {
    work.keep(first);
    return {};
  }
};

template <class Statement>
struct straight_statement;

template <class Writer, class Target, class Value>
struct straight_statement<statement<Writer, Target, Value>> {
  using target = straight<Target, true>;
  using value = straight<Value>;
  using type = statement<Writer, typename target::type, typename value::type>;
  static constexpr bool folds = target::folds || value::folds;

  /// The straight statement, held by `work`; or null if the numbers do not allow it.
  static surveyed<type>* hold(schedule& work, const surveyed<statement<Writer, Target, Value>>& tree) {
    const auto& old = tree.root();
    straightener forms(tree, work.storage);
    target::plan(old.target, 0, forms);
    value::plan(old.value, leaves_of<Target>, forms);
    if (!forms.finish()) return nullptr;
    full_term<type> result{
        {old.writer, target::build(old.target, 0, forms), value::build(old.value, leaves_of<Target>, forms)},
        forms.extents(),
        {}};
    forms.copy_maps(result.maps);
    surveyed<type>& held = work.hold(result);
    forms.annotate(held);
    return &held;
  }
};

/// A check of the indices needs them as they are.
template <class Statement>
concept worth_straightening =
    indexed<Statement> && !std::is_same_v<typename Statement::writer_type, discard> &&
    straight_statement<Statement>::folds;

/// The type that a statement usually runs as.
template <class Statement>
struct straightest : std::type_identity<Statement> {};
template <worth_straightening Statement>
struct straightest<Statement> : std::type_identity<typename straight_statement<Statement>::type> {};

}  // namespace fancy::detail
