// The functions that take a shape or axes, with those in braces, in a container or as an fx::axis.
#pragma once

#include <fancy/op/array_api.hpp>
#include <fancy/op/extend.hpp>
#include <fancy/op/reshape.hpp>
#include <fancy/term/integer_list.hpp>

namespace fancy {

/// Calls `define(template_parameter, parameter, ...)` for a `list` in braces, and for one in a container.
#define FANCY_FOR_EACH_KIND_OF_LIST(define, ...)                                     \
  define(std::size_t Count, const detail::braced_integer(&list)[Count], __VA_ARGS__) \
      define(detail::integer_container List, const List& list, __VA_ARGS__)

#define FANCY_AFTER_SOURCE(ListType, list_parameter, name, usual_length)               \
  template <class E, ListType>                                                         \
  auto name(const E& source, list_parameter) {                                         \
    return detail::spread(detail::as_shape<usual_length>(list),                        \
                          [&](auto... each) { return fancy::name(source, each...); }); \
  }

#define FANCY_ALONE(ListType, list_parameter, name) \
  template <class I = std::int64_t, ListType>       \
  auto name(list_parameter) {                       \
    return fancy::name<I>(detail::as_shape(list));  \
  }

#define FANCY_FULL(ListType, list_parameter, name)        \
  template <class T = void, ListType, class Scalar>       \
  auto name(list_parameter, const Scalar& value) {        \
    return fancy::name<T>(detail::as_shape(list), value); \
  }

FANCY_FOR_EACH_KIND_OF_LIST(FANCY_AFTER_SOURCE, reshape, -1)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_AFTER_SOURCE, broadcast_to, -1)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_AFTER_SOURCE, tile, -1)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_AFTER_SOURCE, squeeze, -1)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_AFTER_SOURCE, expand_dims, -1)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_AFTER_SOURCE, transpose, E::rank)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_AFTER_SOURCE, permute_dims, E::rank)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_ALONE, linear_index)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_ALONE, indices)
FANCY_FOR_EACH_KIND_OF_LIST(FANCY_FULL, full)

#undef FANCY_AFTER_SOURCE
#undef FANCY_ALONE
#undef FANCY_FULL
#undef FANCY_FOR_EACH_KIND_OF_LIST

#define FANCY_WITH_NAMED_AXIS(name)          \
  template <detail::operand E>               \
  auto name(const E& source, axis along) {   \
    return fancy::name(source, along.value); \
  }

FANCY_WITH_NAMED_AXIS(flip)
FANCY_WITH_NAMED_AXIS(squeeze)
FANCY_WITH_NAMED_AXIS(expand_dims)

#undef FANCY_WITH_NAMED_AXIS

/// One extent in braces is an integer already.
template <detail::operand E, std::size_t Count, class Axes = coordinates<Count>>
  requires(Count > 1)
auto sliding_window_view(const E& source, const detail::braced_integer (&window)[Count], const Axes& axes) {
  return fancy::sliding_window_view(source, detail::as_shape(window), detail::as_shape<Count>(axes));
}

template <detail::operand E, std::size_t Count>
  requires(Count > 1)
auto sliding_window_view(const E& source, const detail::braced_integer (&window)[Count]) {
  return fancy::sliding_window_view(source, detail::as_shape(window));
}

template <detail::operand E, detail::integer_container Window,
          class Axes = coordinates<detail::largest(detail::fixed_length<Window>)>>
auto sliding_window_view(const E& source, const Window& window, const Axes& axes) {
  const auto extents = detail::as_shape<detail::fixed_length<Axes>>(window);
  return fancy::sliding_window_view(source, extents,
                                    detail::per_axis<extents.rank>(detail::as_shape<extents.rank>(axes)));
}

template <detail::operand E, detail::integer_container Window>
auto sliding_window_view(const E& source, const Window& window) {
  return fancy::sliding_window_view(source, detail::as_shape<E::rank>(window));
}

}  // namespace fancy
