// NumPy's shorthands for full: lazy from a shape, and as new arrays from a model, which gives their space.
#pragma once

#include <fancy/op/evaluate.hpp>
#include <fancy/op/list_spellings.hpp>

namespace fancy {

/// A new array with the shape and space of `model`, and its element type unless T is given.
template <class T = void, detail::operand E>
auto empty_like(const E& model) {
  using space = typename decltype(detail::executor_of<E>())::space;
  return array<detail::or_default<T, typename E::value_type>, E::rank, space>(detail::executor_of<E>(),
                                                                              model.shape());
}

template <class T = void, detail::operand E, class Scalar>
auto full_like(const E& model, const Scalar& value) {
  return fancy::eval(detail::executor_of<E>(),
                     fancy::full<detail::or_default<T, typename E::value_type>>(model.shape(), value));
}

#define FANCY_DEFINE_FILLED(name, value)                    \
  template <class T = double, class Extents>                \
  auto name(const Extents& extents) {                       \
    return fancy::full<T>(extents, value);                  \
  }                                                         \
  template <class T = double, std::size_t Rank>             \
  auto name(const detail::braced_integer(&extents)[Rank]) { \
    return fancy::full<T>(extents, value);                  \
  }                                                         \
  template <class T = void, detail::operand E>              \
  auto name##_like(const E& model) {                        \
    return fancy::full_like<T>(model, value);               \
  }

FANCY_DEFINE_FILLED(zeros, 0)
FANCY_DEFINE_FILLED(ones, 1)

#undef FANCY_DEFINE_FILLED

}  // namespace fancy
