// Shapes and axes as callers hold them: in braces, or in any container.
#pragma once

#include <fancy/term/shape.hpp>

namespace fancy::detail {

template <class T>
concept is_shape = std::is_base_of_v<shape<T::rank>, T>;

/// An entry of a braced list, whose integers may differ in type.
struct braced_integer {
  int64_t value;

  template <integer I>
  FANCY_HD constexpr braced_integer(I number) : value(detail::as_int64(number)) {}
};

/// `Usual` is the length that a container should have whose type does not tell, or -1.
template <int Usual = -1, std::size_t Count>
FANCY_HD constexpr auto as_shape(const braced_integer (&list)[Count]) {
  shape<Count> result;
  for (std::size_t k = 0; k < Count; ++k) result[k] = list[k].value;
  return result;
}

template <int Usual = -1, integer_container List>
auto as_shape(const List& list) {
  constexpr int length = fixed_length<List> >= 0 ? fixed_length<List> : Usual;
  static_assert(length >= 0,
                "fancy: a rank is part of a type, so say how long this container is: fx::shape<2>(list)");
  shape<largest(length)> result;
  detail::copy_integers(list, result.values, result.rank);
  return result;
}

template <int Rank>
shape<Rank> braced_shape(std::initializer_list<braced_integer> list) {
  detail::require_length(list.size(), Rank);
  shape<Rank> result;
  for (int d = 0; d < Rank; ++d) result[d] = list.begin()[d].value;
  return result;
}

/// `use(list[0], list[1], ...)`
template <int Count, class Use>
auto spread(const shape<Count>& list, const Use& use) {
  return [&]<int... Ks>(std::integer_sequence<int, Ks...>) {
    return use(list[Ks]...);
  }(std::make_integer_sequence<int, Count>{});
}

/// Up to one integer for each axis, where their number does not decide a rank.
struct short_list {
  int64_t values[max_rank] = {};
  int size = 0;

  template <integer... Is>
  short_list(Is... each) {
    (add(each), ...);
  }
  template <integer_container List>
  short_list(const List& list) {
    for (const auto each : list) add(each);
  }

 private:
  template <integer I>
  void add(I each) {
    if (size == max_rank) detail::throw_shape_error("axes", "a list of more than ", max_rank, " is too long");
    values[size++] = detail::as_int64(each);
  }
};

}  // namespace fancy::detail
