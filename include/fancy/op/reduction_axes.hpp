// The arguments that say which axes a reduction runs over.
#pragma once

#include <fancy/op/axes.hpp>

namespace fancy {

/// Leaves each reduced axis in the result, with one element.
struct keepdims_t {};
inline constexpr keepdims_t keepdims{};

/// `var` and `stddev` divide by the number of elements less this.
struct ddof {
  template <class Number>
    requires std::is_arithmetic_v<Number>
  explicit ddof(Number degrees) : value(static_cast<double>(degrees)) {}

  double value;
};

namespace detail {

template <class T>
inline constexpr int axes_named_by = integer<T> || std::is_same_v<T, axis> ? 1 : 0;
template <integer_container List>
inline constexpr int axes_named_by<List> = fixed_length<List> < 0 ? 1 : fixed_length<List>;

/// Specialised for what may stand in the place of the axes: see algo/grouped.hpp.
template <class T>
struct groups_traits {};

template <class T>
concept grouping = groups_traits<T>::is_grouping;

template <class Groups, bool Keeps>
struct by_groups;

template <class T>
concept reduction_argument = axes_named_by<T> > 0 || is_one_of<T, keepdims_t, ddof> || grouping<T>;

/// With no axis named, all are reduced.
template <int Rank, int Count, bool Keeps>
struct reduced_axes {
  static_assert(Count <= Rank, "fancy: more axes to reduce than the expression has");
  static constexpr int left = Count == 0 ? 0 : largest(Rank - Count);

  axis_set<Rank> axes;
  double lost_degrees = 0;

  bool contains(int d) const { return Count == 0 || axes.named[d]; }

  template <bool Keeping>
  reduced_axes<Rank, Count, Keeping> keeping() const {
    return {axes, lost_degrees};
  }

  /// Results of rank `left`, with the reduced axes put back if they are to be kept.
  template <class Results>
  auto shaped(const Results& results) const {
    if constexpr (Keeps) {
      return detail::remap(results, [own = *this](const shape<left>& extents) {
        axis_map<left, Rank> map;
        for (int d = 0, from = 0; d < Rank; ++d) {
          map.extents[d] = 1;
          if (own.contains(d)) continue;
          map.connect(d, from, extents[from]);
          ++from;
        }
        return map;
      });
    } else {
      return results;
    }
  }

  template <class Argument>
  void take([[maybe_unused]] const char* operation, [[maybe_unused]] const Argument& argument) {
    if constexpr (integer<Argument>) {
      axes.add(operation, detail::as_int64(argument));
    } else if constexpr (std::is_same_v<Argument, axis>) {
      axes.add(operation, argument.value);
    } else if constexpr (std::is_same_v<Argument, ddof>) {
      lost_degrees = argument.value;
    } else if constexpr (!std::is_same_v<Argument, keepdims_t>) {
      for (const int64_t each : detail::as_shape(argument)) axes.add(operation, each);
    }
  }
};

template <int Rank, bool TakesDdof = false, class... Arguments>
auto reduced_axes_of(const char* operation, const Arguments&... arguments) {
  static_assert(TakesDdof || !is_one_of<ddof, Arguments...>, "fancy: only var and stddev take fx::ddof");
  reduced_axes<Rank, (axes_named_by<Arguments> + ... + 0), is_one_of<keepdims_t, Arguments...>> chosen{
      axis_set<Rank>(operation)};
  (chosen.take(operation, arguments), ...);
  return chosen;
}

template <int Rank, bool TakesDdof = false, grouping Groups, class... Arguments>
auto reduced_axes_of(const char* operation, const Groups& groups, const Arguments&... arguments) {
  static_assert((is_one_of<Arguments, keepdims_t, ddof> && ...),
                "fancy: a reduction by segment is over axis 0, and takes no other");
  return by_groups<Groups, is_one_of<keepdims_t, Arguments...>>{
      groups, detail::reduced_axes_of<Rank, TakesDdof>(operation, arguments...).lost_degrees};
}

}  // namespace detail
}  // namespace fancy

// The other spellings of a lazy `name(source, arguments...)`: with axes in braces, and with an executor that
// evaluates it into an array.
#define FANCY_DEFINE_REDUCTION_SPELLINGS(name)                                                      \
  template <detail::operand E, detail::integer I, std::size_t Count,                                \
            detail::reduction_argument... Arguments>                                                \
  auto name(const E& source, const I(&axes)[Count], Arguments... arguments) {                       \
    return fancy::name(source, detail::as_shape(axes), arguments...);                               \
  }                                                                                                 \
  template <detail::executor Executor, detail::operand E, detail::reduction_argument... Arguments>  \
  auto name(const Executor& exec, const E& source, Arguments... arguments) {                        \
    return fancy::eval(exec, fancy::name(source, arguments...));                                    \
  }                                                                                                 \
  template <detail::executor Executor, detail::operand E, detail::integer I, std::size_t Count,     \
            detail::reduction_argument... Arguments>                                                \
  auto name(const Executor& exec, const E& source, const I(&axes)[Count], Arguments... arguments) { \
    return fancy::name(exec, source, detail::as_shape(axes), arguments...);                         \
  }
