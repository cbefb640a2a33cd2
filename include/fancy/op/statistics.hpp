// Formulas over reductions. They fuse as a caller's own would.
#pragma once

#include <fancy/node/formula_functions.hpp>
#include <fancy/op/algorithms.hpp>
#include <fancy/op/math.hpp>
#include <fancy/op/operators.hpp>

namespace fancy {
namespace detail {

/// The type that a formula computes in: float for halves, and double for integers.
template <class E, class T = typename E::value_type>
using formula_type = std::conditional_t<std::is_integral_v<T>, double, compute_type<T>>;

/// And a formula's result, rounded once to the operand's half type.
template <class E, class Result>
auto in_type_of(const Result& result) {
  if constexpr (half_float<typename E::value_type>) {
    return fancy::astype<typename E::value_type>(result);
  } else {
    return result;
  }
}

/// Deviations from the mean are squared, which cancels nothing.
template <class E, class Axes>
auto variance(const char* operation, const E& source, const Axes& axes) {
  const auto x = detail::converted<formula_type<E>>(source);  // so its mean is the caller's own too
  const auto deviation =
      x - detail::reduce_over<reduction_kind::mean>(operation, x, axes.template keeping<true>());
  const auto squares = [&] {
    if constexpr (complex_number<typename E::value_type>) {
      return fancy::real(deviation * fancy::conj(deviation));
    } else {
      return fancy::square(deviation);
    }
  }();
  if constexpr (requires { axes.groups; }) {
    return axes.per_degree(operation, squares);
  } else {
    return detail::lift(
        [axes](const auto& total, const auto& operand) {
          double count = 1;
          for (int d = 0; d < E::rank; ++d)
            count *= axes.contains(d) ? static_cast<double>(operand.extent(d)) : 1;
          return total / detail::max_of(count - axes.lost_degrees, 0.0);
        },
        detail::reduce_over<reduction_kind::sum>(operation, squares, axes), source);
  }
}

template <class E, class Axes>
auto less_its_maximum(const char* operation, const E& source, const Axes& axes) {
  const auto x = fancy::astype<formula_type<E>>(source);
  return x - detail::reduce_over<reduction_kind::max>(operation, x, axes);
}

}  // namespace detail

template <detail::operand E, detail::reduction_argument... Arguments>
auto var(const E& source, Arguments... arguments) {
  return detail::in_type_of<E>(
      detail::variance("var", source, detail::reduced_axes_of<E::rank, true>("var", arguments...)));
}

template <detail::operand E, detail::reduction_argument... Arguments>
auto stddev(const E& source, Arguments... arguments) {
  return detail::in_type_of<E>(fancy::sqrt(
      detail::variance("stddev", source, detail::reduced_axes_of<E::rank, true>("stddev", arguments...))));
}

/// `log(sum(exp(source)))`, with no overflow.
template <detail::operand E, detail::reduction_argument... Arguments>
auto logsumexp(const E& source, Arguments... arguments) {
  using detail::reduction_kind;
  const auto axes = detail::reduced_axes_of<E::rank>("logsumexp", arguments...);
  const auto x = fancy::astype<detail::formula_type<E>>(source);
  // An infinite maximum would make NaN of itself.
  const auto shift =
      fancy::map(detail::finite_or_zero{},
                 detail::reduce_over<reduction_kind::max>("logsumexp", x, axes.template keeping<false>()));
  const auto total = detail::reduce_over<reduction_kind::sum>(
      "logsumexp", fancy::exp(x - axes.template keeping<true>().shaped(shift)), axes);
  return detail::in_type_of<E>(fancy::log(total) + axes.shaped(shift));
}

template <detail::operand E, detail::reduction_argument... Arguments>
auto softmax(const E& source, Arguments... arguments) {
  const auto axes = detail::reduced_axes_of<E::rank>("softmax", arguments..., keepdims);
  const auto e = fancy::exp(detail::less_its_maximum("softmax", source, axes));
  return detail::in_type_of<E>(e / detail::reduce_over<detail::reduction_kind::sum>("softmax", e, axes));
}

template <detail::operand E, detail::reduction_argument... Arguments>
auto log_softmax(const E& source, Arguments... arguments) {
  const auto axes = detail::reduced_axes_of<E::rank>("log_softmax", arguments..., keepdims);
  const auto shifted = detail::less_its_maximum("log_softmax", source, axes);
  return detail::in_type_of<E>(shifted - fancy::log(detail::reduce_over<detail::reduction_kind::sum>(
                                             "log_softmax", fancy::exp(shifted), axes)));
}

FANCY_DEFINE_REDUCTION_SPELLINGS(var)
FANCY_DEFINE_REDUCTION_SPELLINGS(stddev)
FANCY_DEFINE_REDUCTION_SPELLINGS(logsumexp)
FANCY_DEFINE_REDUCTION_SPELLINGS(softmax)
FANCY_DEFINE_REDUCTION_SPELLINGS(log_softmax)

}  // namespace fancy
