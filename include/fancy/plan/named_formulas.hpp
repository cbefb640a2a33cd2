// Guesses from a tree's type which of its subtrees are the uses of a few names, as in
//   const auto t = fx::abs(d);
//   y = fx::where(t <= 1, (1.5 * t - 2.5) * t, 0);
// The terms of a sum, the branches of a `where` or the indices of a gather also have one type; but a name is
// used in several ways. A wrong guess costs only the kernels that were made for it.
#pragma once

#include <fancy/node/bind.hpp>
#include <fancy/node/factored.hpp>
#include <fancy/node/functions.hpp>
#include <fancy/node/mapped.hpp>
#include <fancy/node/zip.hpp>

namespace fancy::detail {

struct as_term {};
struct as_index {};
template <class Function, std::size_t Position = 0>
struct as_operand {};

template <class Function, std::size_t Position>
struct way_under : std::type_identity<as_operand<Function>> {};
template <class T, std::size_t Position>
struct way_under<in_type<plus, T>, Position> : std::type_identity<as_term> {};
template <class T, std::size_t Position>
struct way_under<in_type<minus, T>, Position> : std::type_identity<as_term> {};
template <class T, std::size_t Position>
struct way_under<select_as<T>, Position> : std::type_identity<as_term> {};
template <class T, std::size_t Position>
struct way_under<in_type<multiplies, T>, Position> : std::type_identity<as_operand<multiplies, Position>> {};

template <class Node, class Way>
struct use_of {};

template <class Node>
concept varies = leaves_of<Node> > 0 && !only_reductions<Node>;

/// The formulas and gathers that are evaluated at the tree's own cursor, each after those within it.
template <class Node, class Way>
struct uses_in : std::type_identity<type_list<>> {};

template <class Function, class Positions, class... Children>
struct uses_under;
template <class Function, std::size_t... Ks, class... Children>
struct uses_under<Function, std::index_sequence<Ks...>, Children...>
    : std::type_identity<decltype((
          type_list<>{} + ... +
          typename uses_in<Children, typename way_under<Function, Ks>::type>::type{}))> {};

template <class Function, class... Children, class Way>
  requires varies<mapped<Function, Children...>>
struct uses_in<mapped<Function, Children...>, Way>
    : std::type_identity<
          decltype(typename uses_under<Function, std::index_sequence_for<Children...>, Children...>::type{} +
                   type_list<use_of<mapped<Function, Children...>, Way>>{})> {};

template <class Body, class... Slots, class Way>
  requires varies<bind<Body, Slots...>>
struct uses_in<bind<Body, Slots...>, Way>
    : std::type_identity<decltype((type_list<>{} + ... +
                                   typename uses_in<typename Slots::index_type, as_index>::type{}) +
                                  type_list<use_of<bind<Body, Slots...>, Way>>{})> {};

template <class... Parts, class Way>
struct uses_in<zip<Parts...>, Way>
    : std::type_identity<decltype((type_list<>{} + ... + typename uses_in<Parts, as_term>::type{}))> {};

template <class Node>
inline constexpr int indices_of = 0;
template <class Body, class... Slots>
inline constexpr int indices_of<bind<Body, Slots...>> = sizeof...(Slots);

struct use_counts {
  int uses = 0;
  int first = 0;  // the number of the first
  bool in_index = false;
  bool in_several_ways = false;
};

template <class Value, class Uses = typename uses_in<Value, as_term>::type>
struct use_table;

template <class Value, class... Nodes, class... Ways>
struct use_table<Value, type_list<use_of<Nodes, Ways>...>> {
  using numbers = std::index_sequence_for<Nodes...>;
  static constexpr bool is_tie = has_several_targets<Value>;
  static constexpr int most_indices = detail::largest(indices_of<Nodes>...);  // of one gather

  template <class Way>
  static constexpr int number_of_way() {
    const bool is_same[] = {std::is_same_v<Way, Ways>..., true};
    int number = 0;
    while (!is_same[number]) ++number;
    return number;
  }

  template <class Node>
  static constexpr use_counts count() {
    const bool is_same[] = {std::is_same_v<Node, Nodes>..., false};
    const int ways[] = {number_of_way<Ways>()..., 0};
    use_counts counts;
    for (int k = 0; k < int{sizeof...(Nodes)}; ++k) {
      if (!is_same[k]) continue;
      if (counts.uses++ == 0) counts.first = k;
      counts.in_index = counts.in_index || ways[k] == number_of_way<as_index>();
      counts.in_several_ways = counts.in_several_ways || ways[k] != ways[counts.first];
    }
    return counts;
  }
};

/// What is guessed of the subtrees of one type. This is for those that are no formulas.
template <class Table, class Node>
struct guess {
  static constexpr use_counts counts = Table::template count<Node>();
  static constexpr bool is_named = counts.uses > 3 && (counts.in_several_ways || Table::is_tie);
  static constexpr bool has_unnamed_leaves = !is_named && leaves_of<Node> > 0;
  /// It is a named index, or a formula of one, such as the weight of an interpolation.
  static constexpr bool follows_an_index = is_named && counts.in_index;
};

/// A formula of nothing but names is cheap to do again, and its likes often differ in a constant.
template <class Table, class Function, class... Children>
struct guess<Table, mapped<Function, Children...>> {
  static constexpr tree_facts facts = mapped<Function, Children...>::facts;
  static constexpr use_counts counts = Table::template count<mapped<Function, Children...>>();
  static constexpr bool reads_more_than_names = (guess<Table, Children>::has_unnamed_leaves || ...);
  /// What it must cost to repay a pick, which moves each word of each lane.
  static constexpr int least_cost = counts.in_index                                                  ? 2
                                    : sizeof(typename mapped<Function, Children...>::value_type) > 4 ? 4
                                                                                                     : 3;
  static constexpr bool repays_a_pick = reads_more_than_names && (facts.leaves + facts.work >= least_cost);
  static constexpr bool is_named = repays_a_pick && counts.in_several_ways && (counts.uses > 2);
  static constexpr bool has_unnamed_leaves = !is_named && reads_more_than_names;
  static constexpr bool follows_an_index =
      ((is_named && counts.in_index) || ... || guess<Table, Children>::follows_an_index);
};

/// Each further value costs every use an instruction, so there is room for the likely number: a name is used
/// at least twice, and there is one for each axis.
constexpr int likely_values(int uses, int axes) { return uses == 5 ? 1 : min_of(uses / 2, axes < 3 ? 2 : 3); }

template <class Table, class Node, std::size_t Number, class Guess = guess<Table, Node>>
using pick_if_first = std::conditional_t<
    Guess::is_named && Guess::counts.first == Number,
    type_list<pick<Node, detail::likely_values(Guess::counts.uses,
                                               Guess::follows_an_index ? Table::most_indices : 3)>>,
    type_list<>>;

template <class Table, class Numbers = typename Table::numbers>
struct picks_in;
template <class Value, class... Nodes, class... Ways, std::size_t... Ks>
struct picks_in<use_table<Value, type_list<use_of<Nodes, Ways>...>>, std::index_sequence<Ks...>>
    : std::type_identity<decltype((type_list<>{} + ... + pick_if_first<use_table<Value>, Nodes, Ks>{}))> {};

/// A `pick` for each type of subtree that seems to have a name, after those within it.
template <class Value>
struct picks_for : std::type_identity<type_list<>> {};

template <class Value>
  requires(leaves_of<Value> >= 3 && Value::facts.work >= 5)
struct picks_for<Value> : picks_in<use_table<Value>> {};

}  // namespace fancy::detail
