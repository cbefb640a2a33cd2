// The node that applies a function to its children, lane by lane. With no children it is a constant.
#pragma once

#include <fancy/base/cpu_forms.hpp>
#include <fancy/base/half_pairs.hpp>
#include <fancy/base/shared_divisor.hpp>
#include <fancy/base/tuple.hpp>
#include <fancy/node/fetch.hpp>
#include <fancy/node/leaves.hpp>
#include <fancy/node/parked_formula.hpp>
#include <fancy/node/position_masks.hpp>
#include <fancy/node/twins.hpp>

namespace fancy::detail {

/// A function that holds memory of its own says in which space.
template <class F>
struct function_space : std::type_identity<anywhere> {};

/// A function that shares work among lanes has `on_packs(active, packs...)`.
struct works_on_packs {};

template <class F, class Result, class... Packs>
concept has_cpu_form = std::is_same_v<decltype(cpu_form<F>::of(std::declval<const Packs&>()...)), Result>;

template <class F, class Mode, int Width, class... Children>
concept takes_wide_form =
    !Mode::on_device && !Mode::holds_results &&
    requires(const pack<typename Children::value_type, Width>&... packs) { wide_cpu_form<F>::of(packs...); };

/// It joins two conditions, and does the same to their bits.
template <class F>
inline constexpr bool joins_conditions =
    is_one_of<F, in_type<bit_and, bool>, in_type<bit_or, bool>, in_type<bit_xor, bool>>;

template <class Result, bool OnDevice, int Width, class F, class... Packs>
FANCY_HD pack<Result, Width> apply_to_lanes(const F& function, [[maybe_unused]] lane_mask active,
                                            const Packs&... packs) {
  if constexpr (std::is_base_of_v<works_on_packs, F>) {
    return function.on_packs(active, packs...);
#if defined(__CUDA_ARCH__)
  } else if constexpr (Width % 2 == 0 && works_on_pairs<F>) {
    return detail::apply_to_pairs(function, packs...);
#else
  } else if constexpr (!OnDevice && has_cpu_form<F, pack<Result, Width>, Packs...>) {
    return cpu_form<F>::of(packs...);
#endif
  } else {
    pack<Result, Width> result;
    FANCY_UNROLL
    for (int lane = 0; lane < Width; ++lane) {
      // The caller's function may divide or read memory, so it never sees an inactive lane's zeros.
      result[lane] = is_ufunc<F> || detail::has_lane(active, lane)
                         ? detail::call<OnDevice>(function, packs[lane]...)
                         : zero<Result>();
    }
    return result;
  }
}

template <class Node>
concept is_condition =
    std::is_same_v<typename Node::value_type, bool> && requires(Node node) { node.function; };

template <class F, class... Children>
struct mapped {
  using value_type = call_result<F, typename Children::value_type...>;
  using space = common_space<typename function_space<F>::type, typename Children::space...>;
  static constexpr tree_facts facts = (tree_facts{.work = sizeof...(Children) == 0 ? 0
                                                          : costly<F>              ? 4
                                                                                   : 1} +
                                       ... + Children::facts);

  static constexpr bool is_choice_by_position = chooses_by_position<F, Children...>;

  F function;
  subtrees<Children...> children;

  /// Masks and long formulas are often broadcast along the lanes. The test takes registers, which only a
  /// reduction's long formulas repay.
  template <int First, class Cursor>
  static constexpr bool may_be_broadcast =
      Cursor::is_run && Cursor::mode::looks_for_broadcasts && facts.leaves > 0 && !only_reductions<mapped> &&
      (std::is_same_v<value_type, bool> || (facts.leaves >= 8 && Cursor::mode::holds_results));

  template <int First, class Cursor>
  static constexpr bool may_skip_children = may_have_twin<mapped, First, Cursor> ||
                                            may_be_broadcast<First, Cursor> || may_be_parked<mapped, Cursor>;

  /// Inlining copies a subtree's code once for each function above it, so the usual nodes are a single one.
  template <int First, bool HasNoTwin = false, bool MaySkip = true, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    constexpr int width = Cursor::width;
    constexpr bool on_device = Cursor::mode::on_device;
    constexpr bool recalls = !HasNoTwin && may_have_twin<mapped, First, Cursor>;
    if constexpr (!recalls && !goes_by_bits<Cursor> && MaySkip && may_be_broadcast<First, Cursor>) {
      if (is_broadcast<First>(cursor)) return load_once<First>(cursor);
    }
    if constexpr (!on_device && Cursor::is_run && orders_counts<F, subtrees<Children...>>) {
      if (bool holds = false; detail::try_ends<First>(*this, cursor, holds))
        return detail::generate<width>([&](int) { return holds; });
    }
    if constexpr (recalls) {
      return detail::load_or_recall<First>(*this, cursor);
    } else if constexpr (MaySkip && may_be_parked<mapped, Cursor>) {
      return detail::load_or_unpark<First>(*this, cursor);
    } else if constexpr (is_choice_by_position && tests_ends<Cursor>) {
      return detail::load_by_position<First>(*this, cursor);
    } else if constexpr (goes_by_bits<Cursor>) {
      return detail::generate<width>(
          [holding = true_lanes<First>(cursor)](int lane) { return detail::has_lane(holding, lane); });
    } else if constexpr (only_reductions<mapped> && sizeof(value_type) <= 8 && requires { cursor.of_row; }) {
      auto& kept = cursor.of_row[First];
      if (cursor.starts_row_values)
        kept.keep(load<First>(moved_cursor<Cursor, First, 0, 1>{cursor, cursor.active, {}}));
      return cursor.of_own_row(kept.template as<pack<value_type, width>>());
    } else if constexpr (width > 1 && Cursor::mode::lanes_share_results && only_reductions<mapped>) {
      return load_once<First>(cursor);
    } else if constexpr (fetches_first<Cursor>) {
      return detail::computed(*this, cursor, detail::fetch_each<First>(children, cursor));
    } else if constexpr (takes_wide_form<F, typename Cursor::mode, width, Children...>) {
      return wide_cpu_form<F>::of(detail::part<0>(children).template load<First>(cursor));
    } else if constexpr (sizeof...(Children) == 1) {
      return detail::apply_to_lanes<value_type, on_device, width>(
          function, cursor.active, detail::part<0>(children).template load<First>(cursor));
    } else if constexpr (sizeof...(Children) == 2) {
      using left_type = type_at<0, Children...>;
      using right_type = type_at<1, Children...>;
      // A load that is asked for first is in flight while the other side waits for its own.
      constexpr bool has_registers = Cursor::mode::lanes_share_results
                                         ? leaves_of<left_type> <= 8
                                         : leaves_of<left_type> <= 4 && !indexed<left_type>;
      constexpr bool is_right_first =
          on_device && !is_specialised && bare_memory<right_type> && !bare_memory<left_type> && has_registers;
      pack<typename right_type::value_type, width> right;
      if constexpr (is_right_first)
        right = detail::part<1>(children).template load<First + leaves_before<1>>(cursor);
      const auto left = detail::part<0>(children).template load<First>(cursor);
      if constexpr (!is_right_first)
        right = detail::part<1>(children).template load<First + leaves_before<1>>(cursor);
      if constexpr (subtracts_results) {
        return applied(cursor, left, right);
      } else if constexpr (width > 2 && on_device && divides_floats) {
        const auto widened = [](const auto& x) {
          return detail::convert<float>(detail::convert<value_type>(x));
        };
        if (has_one_divisor<First>(cursor)) {
          const auto quotients = detail::divide_all(
              detail::generate<width>([&](int lane) { return widened(left[lane]); }), widened(right[0]));
          return detail::generate<width>(
              [&](int lane) { return detail::convert<value_type>(quotients[lane]); });
        }
      }
      return detail::apply_to_lanes<value_type, on_device, width>(function, cursor.active, left, right);
    } else {
      return load_children<First>(cursor, std::index_sequence_for<Children...>{});
    }
  }

  /// A condition as bits. Where paths meet, those are one register, and two conditions join in one
  /// instruction.
  template <int First, class Cursor>
  FANCY_HD lane_mask true_lanes(const Cursor& cursor) const {
    constexpr int width = Cursor::width;
    if constexpr (joins_conditions<F>) {
      const lane_mask left = true_lanes_of<0, First>(cursor);
      return function.op(left, true_lanes_of<1, First>(cursor));
    } else {
      if constexpr (may_be_broadcast<First, Cursor>) {
        if (is_broadcast<First>(cursor)) return load_once<First>(cursor)[0] ? all_lanes<width> : 0;
      }
      return detail::nonzero_lanes(load<First, true, false>(cursor));
    }
  }

  template <class Cursor, class... Packs>
  FANCY_HD pack<value_type, Cursor::width> applied(const Cursor& cursor, const Packs&... packs) const {
    if constexpr (subtracts_results && Cursor::mode::on_device) {
      return detail::generate<Cursor::width>(
          [&](int lane) { return detail::unfused_difference(detail::convert<value_type>(packs[lane])...); });
    } else {
      return detail::apply_to_lanes<value_type, Cursor::mode::on_device, Cursor::width>(
          function, cursor.active, packs...);
    }
  }

  template <class Visitor>
  void visit(Visitor& visitor, [[maybe_unused]] int first, [[maybe_unused]] role use) {
    visitor.parameter(function);
    [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      (detail::part<Ks>(children).visit(visitor, first + leaves_before<Ks>, use), ...);
    }(std::index_sequence_for<Children...>{});
  }

 private:
  template <std::size_t K>
  static constexpr int leaves_before = sum_of_first<K, leaves_of<Children>...>;

  /// A small formula of several gathers, or of several borders in layered lanes, would otherwise wait for
  /// each in turn.
  template <class Cursor>
  static constexpr bool fetches_first = Cursor::mode::on_device && !is_specialised && facts.work > 1 &&
                                        (Cursor::is_run ? Cursor::mode::uniform_indices &&
                                                              !Cursor::mode::holds_results &&
                                                              facts.slots >= 2 && facts.leaves <= 8
                                                        : is_layered<Cursor> && facts.borders >= 2 &&
                                                              facts.leaves <= 16);

  template <class Cursor>
  static constexpr bool tests_ends =
      Cursor::is_run && (!Cursor::mode::on_device || (Cursor::mode::skips_masked_packs && !is_specialised));

  template <class Cursor>
  static constexpr bool goes_by_bits =
      joins_conditions<F> && Cursor::mode::on_device && may_be_broadcast<0, Cursor>;

  template <std::size_t K, int First, class Cursor>
  FANCY_HD lane_mask true_lanes_of(const Cursor& cursor) const {
    using child = type_at<K, Children...>;
    constexpr int first = First + leaves_before<K>;
    if constexpr (is_condition<child> && !may_have_twin<child, first, Cursor>) {
      return detail::part<K>(children).template true_lanes<first>(cursor);
    } else {
      return detail::nonzero_lanes(detail::part<K>(children).template load<first>(cursor));
    }
  }

  /// A twin within is recalled from its first lane.
  template <int First, class Cursor>
  static FANCY_HD bool is_broadcast(const Cursor& cursor) {
    return detail::all_stay<First, facts.leaves>(cursor) &&
           (Cursor::mode::holds_results || detail::has_lane(cursor.active, 0));
  }

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load_once(const Cursor& cursor) const {
    return detail::in_every_lane<Cursor::width>(load<First, true>(detail::lead_cursor_of(cursor)));
  }

  static constexpr bool subtracts_results =
      is_one_of<F, in_type<minus, float>, in_type<minus, double>> && (only_reductions<Children> || ...);
  static constexpr bool divides_floats = std::is_same_v<F, in_type<divides, value_type>> &&
                                         std::is_same_v<compute_type<value_type>, float> && facts.leaves > 0;

  /// The test takes registers, so a formula is not put to it.
  template <int First, class Cursor>
  static FANCY_HD bool has_one_divisor([[maybe_unused]] const Cursor& cursor) {
    using divisor = type_at<1, Children...>;
    using mode = typename Cursor::mode;
    if constexpr (leaves_of<divisor> == 0 || (mode::lanes_share_results && only_reductions<divisor>)) {
      return true;
    } else if constexpr (Cursor::is_run && mode::looks_for_broadcasts && !mode::holds_results &&
                         bare_memory<divisor>) {
      return cursor.root().stays(First + leaves_before<1>) && detail::has_lane(cursor.active, 0);
    } else {
      return false;
    }
  }

  template <int First, class Cursor, std::size_t... Ks>
  FANCY_HD auto load_children(const Cursor& cursor, std::index_sequence<Ks...> /*each*/) const {
    // In braces, since twins count on the order.
    [[maybe_unused]] const subtrees<pack<typename Children::value_type, Cursor::width>...> loaded{
        {detail::part<Ks>(children).template load<First + leaves_before<Ks>>(cursor)}...};
    return detail::apply_to_lanes<value_type, Cursor::mode::on_device, Cursor::width>(
        function, cursor.active, detail::part<Ks>(loaded)...);
  }
};

template <class T>
struct always : ufunc {
  T value;
  FANCY_HD T operator()() const { return value; }
};

template <class T>
using constant = mapped<always<T>>;

}  // namespace fancy::detail
