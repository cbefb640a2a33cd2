// A variance or a softmax walks its row for a *centre*, the mean or the maximum, and again for a sum about
// that. But the first walk can keep a *digest* of its elements, from which the sum is *derived*.
#pragma once

#include <fancy/kernel/exponentials.hpp>
#include <fancy/kernel/spread.hpp>
#include <fancy/node/formula_functions.hpp>
#include <fancy/node/mapped.hpp>
#include <fancy/node/reduced.hpp>

namespace fancy::detail {

/// A node without its conversions to T, which a difference in T makes anyway.
template <class T, class Node>
FANCY_HD auto& uncast(Node& node) {
  if constexpr (requires { requires std::is_same_v<decltype(node.function), cast_to<T>>; }) {
    return detail::uncast<T>(detail::part<0>(node.children));
  } else {
    return node;
  }
}

template <class T, class Node>
using uncast_type = std::remove_cvref_t<decltype(detail::uncast<T>(std::declval<Node&>()))>;

/// The stage of the maximum that a node takes from each element; or void.
template <class T, class Node>
struct maximum_in : std::type_identity<void> {};
template <class T, class Element, row_kind Rows, class Operand, class Space>
struct maximum_in<T, reduced<stage<extreme<larger, Element>, Rows, Operand, Space>>>
    : std::type_identity<stage<extreme<larger, Element>, Rows, Operand, Space>> {};
template <class T, class Function, class Node>
  requires is_one_of<Function, cast_to<T>, finite_or_zero>
struct maximum_in<T, mapped<Function, Node>> : maximum_in<T, Node> {};

/// If `Value` has the type of `square(x - mean(x))` or of `exp(x - max(x))`, this has the `centre` stage and
/// the `digester`. Whether it really is that is for the plan to find.
template <class Value>
struct digest_for {};

template <class T, class Operand, row_kind Rows, class Space>
  requires is_one_of<T, float, double> && std::is_same_v<T, typename Operand::value_type>
struct digest_for<
    mapped<in_type<square_of, T>,
           mapped<in_type<minus, T>, Operand, reduced<stage<float_sum<T, true>, Rows, Operand, Space>>>>> {
  using centre = stage<float_sum<T, true>, Rows, Operand, Space>;
  using digester = spread_reducer<T>;
};
template <class T, class Factor>
struct digest_for<mapped<in_type<multiplies, T>, Factor, Factor>>
    : digest_for<mapped<in_type<square_of, T>, Factor>> {};

template <class T, class Operand, class Shift>
  requires is_one_of<T, float, double> &&
           std::is_same_v<uncast_type<T, Operand>,
                          uncast_type<T, typename maximum_in<T, Shift>::type::value_node>>
struct digest_for<mapped<in_type<exp_of, T>, mapped<in_type<minus, T>, Operand, Shift>>> {
  using centre = typename maximum_in<T, Shift>::type;
  using digester = exponentials_reducer<T>;
};

/// What a difference takes from each element, given its centre's result.
template <class Stage, class Result>
FANCY_HD Result shift_of(const reduced<Stage>& /*centre*/, const Result& result) {
  return result;
}
template <class Function, class Node, class Result>
FANCY_HD auto shift_of(const mapped<Function, Node>& node, const Result& result) {
  return node.function(detail::shift_of(detail::part<0>(node.children), result));
}

template <class Stage>
concept may_be_derived =
    keeps_a_rest<reducer_of<Stage>> && requires { typename digest_for<typename Stage::value_node>::centre; };

template <class Stage>
using digester_of = typename digest_for<typename Stage::value_node>::digester;

/// A spread costs so little that a walk keeps it unasked, and short rows gain by it too.
template <class Stage>
concept is_from_spread =
    std::is_same_v<digester_of<Stage>, spread_reducer<typename Stage::value_node::value_type>>;

template <class Stage>
concept is_from_exponentials = may_be_derived<Stage> && !is_from_spread<Stage>;

/// Of a runner. Any other walks every pass.
template <class Runner>
concept keeps_digests = Runner::keeps_digests;

/// What a thread holds for the first of some stages that may be derived.
template <int Rows, bool OnlySpreads, class... Stages>
struct held_digests {
  using derived_stage = void;
  using centre_stage = void;
  static constexpr bool are_spreads = false;
};
template <int Rows, bool OnlySpreads, class First, class... Rest>
struct held_digests<Rows, OnlySpreads, First, Rest...> : held_digests<Rows, OnlySpreads, Rest...> {};
template <int Rows, bool OnlySpreads, may_be_derived First, class... Rest>
  requires(!OnlySpreads || is_from_spread<First>)
struct held_digests<Rows, OnlySpreads, First, Rest...> {
  using derived_stage = First;
  using centre_stage = typename digest_for<typename First::value_node>::centre;
  using digester = digester_of<First>;
  using number = typename First::value_node::value_type;
  static constexpr bool are_spreads = is_from_spread<First>;

  pack<typename digester::state, Rows> of_rows;  // of the last reduction of that type

  FANCY_HD void clear_digests() {
    FANCY_FOR(row, Rows) { of_rows[row] = digester::identity(); };
  }

  template <class Result>
  FANCY_HD number sum_about(int row, const First& sum, const Result& centre) const {
    const auto& difference = detail::part<0>(sum.value.children);
    return digester::sum_about(of_rows[row], detail::convert<number>(detail::shift_of(
                                                 detail::part<1>(difference.children), centre)));
  }
};

}  // namespace fancy::detail
