// Extents, strides and coordinates, and the rules that shapes obey.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>
#include <fancy/host/error.hpp>

namespace fancy {
namespace detail {

[[noreturn]] FANCY_COLD inline void refuse_beyond_int64(uint64_t value) {
  throw shape_error(text("the argument ", value, " does not fit in int64"));
}

/// An axis, extent, shift or stride. A cast would read the highest unsigned values as negative ones, which
/// have meanings of their own. Device code is unchecked.
template <integer I>
FANCY_HD constexpr int64_t as_int64(I value) {
#if !defined(__CUDA_ARCH__)
  if (!detail::fits<int64_t>(value)) refuse_beyond_int64(static_cast<uint64_t>(value));
#endif
  return static_cast<int64_t>(value);
}

/// A parameter that takes whatever an int64 does, and refuses an integer that does not fit.
class exact_int64 {
 public:
  exact_int64() = default;
  template <class I>
    requires std::is_convertible_v<I, int64_t>
  exact_int64(const I& value) {
    if constexpr (integer<I>) {
      value_ = detail::as_int64(value);
    } else {
      value_ = static_cast<int64_t>(value);
    }
  }
  operator int64_t() const { return value_; }

 private:
  int64_t value_ = 0;
};

template <class Container>
struct content_in : std::type_identity<void> {};
template <class Container>
  requires requires(const Container& c) { *c.begin(); }
struct content_in<Container> : std::remove_cvref<decltype(*std::declval<const Container&>().begin())> {};
template <class T, std::size_t Count>
struct content_in<T[Count]> : std::remove_cv<T> {};

/// The library's own data is no container: its begin() may not compile.
template <class T>
concept foreign = !requires { typename T::space; };

template <class Container>
using content_of = typename content_in<std::conditional_t<foreign<Container>, Container, int>>::type;

template <class List>
concept integer_container = integer<content_of<List>>;

/// A container's length if its type tells, or -1.
template <class Container>
inline constexpr int fixed_length = [] {
  if constexpr (std::is_array_v<Container>) {
    return static_cast<int>(std::extent_v<Container>);
  } else if constexpr (requires { std::tuple_size<Container>::value; }) {
    return static_cast<int>(std::tuple_size<Container>::value);
  } else if constexpr (requires { int{Container::rank}; }) {
    return Container::rank;
  } else if constexpr (requires { std::size_t{Container::extent}; }) {
    return Container::extent == ~std::size_t{0} ? -1 : static_cast<int>(Container::extent);
  } else {
    return -1;
  }
}();

inline void require_length(std::size_t given, int rank) {
  if (given != static_cast<std::size_t>(rank))
    throw_shape_error("shape", "a list of ", given, " integers is given where ", rank, " are needed");
}

template <class List>
void copy_integers(const List& list, int64_t* to, int rank) {
  std::size_t count = 0;
  for (const auto each : list)
    if (count++ < static_cast<std::size_t>(rank)) *to++ = detail::as_int64(each);
  require_length(count, rank);
}

/// One 64-bit integer for each axis, built from any mix of integer types.
template <int Rank>
struct per_axis {
  static_assert(Rank >= 0 && Rank <= max_rank, "fancy: the rank must be between 0 and 8");
  static constexpr int rank = Rank;

  int64_t values[storage_for<Rank>] = {};

  constexpr per_axis() = default;
  template <integer... Is>
    requires(sizeof...(Is) == Rank && Rank > 0)
  FANCY_HD constexpr per_axis(Is... each) : values{detail::as_int64(each)...} {}

  /// A shape is no strides, so those of this library do not convert to each other.
  template <integer_container List>
    requires((fixed_length<List> == Rank || fixed_length<List> < 0) && !std::is_base_of_v<per_axis, List>)
  explicit(fixed_length<List> < 0) per_axis(const List& list) {
    detail::copy_integers(list, values, Rank);
  }

  template <integer I>
  FANCY_HD constexpr int64_t& operator[](I axis) {
    return values[axis];
  }
  template <integer I>
  FANCY_HD constexpr int64_t operator[](I axis) const {
    return values[axis];
  }
  FANCY_HD constexpr const int64_t* begin() const { return values; }
  FANCY_HD constexpr const int64_t* end() const { return values + Rank; }
  static FANCY_HD constexpr std::size_t size() { return Rank; }

  /// For structured bindings.
  template <std::size_t Axis>
  FANCY_HD constexpr int64_t get() const {
    return values[Axis];
  }

  friend FANCY_HD constexpr bool operator==(const per_axis& a, const per_axis& b) {
    for (int d = 0; d < Rank; ++d)
      if (a[d] != b[d]) return false;
    return true;
  }
};

template <class Traits, int Rank>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const per_axis<Rank>& values) {
  return out << detail::text(values);
}

}  // namespace detail

template <int Rank>
struct shape : detail::per_axis<Rank> {
  using detail::per_axis<Rank>::per_axis;
};
template <detail::integer... Is>
shape(Is...) -> shape<sizeof...(Is)>;
template <detail::integer_container List>
  requires(detail::fixed_length<List> >= 0)
shape(const List&) -> shape<detail::fixed_length<List>>;

/// Distances between neighbours, in elements. They may be negative or zero.
template <int Rank>
struct strides : detail::per_axis<Rank> {
  using detail::per_axis<Rank>::per_axis;
};
template <detail::integer... Is>
strides(Is...) -> strides<sizeof...(Is)>;

template <int Rank>
struct coordinates : detail::per_axis<Rank> {
  constexpr coordinates() = default;
  /// Unchecked, like the accesses that they are for.
  template <detail::integer... Is>
    requires(sizeof...(Is) == Rank && Rank > 0)
  FANCY_HD constexpr coordinates(Is... each) : detail::per_axis<Rank>(static_cast<std::int64_t>(each)...) {}
};
template <detail::integer... Is>
coordinates(Is...) -> coordinates<sizeof...(Is)>;

namespace detail {

/// The most elements in a shape, and bytes in a layout. It leaves room to add two such numbers.
inline constexpr int64_t size_limit = (int64_t{1} << 62) - 1;

template <int Rank>
FANCY_HD constexpr int64_t element_count(const shape<Rank>& extents) {
  int64_t count = 1;
  for (int d = 0; d < Rank; ++d) count *= extents[d];
  return count;
}

template <int Rank>
FANCY_HD constexpr strides<Rank> row_major(const shape<Rank>& extents) {
  strides<Rank> result;
  int64_t stride = 1;
  for (int d = Rank - 1; d >= 0; --d) {
    result[d] = stride;
    stride *= detail::max_of<int64_t>(extents[d], 1);
  }
  return result;
}

/// Refuses negative extents, and shapes whose elements of `unit` bytes could not be counted.
template <int Rank>
FANCY_OUT_OF_LINE shape<Rank> checked_shape(const char* operation, const shape<Rank>& extents,
                                            int64_t unit = 1) {
  int64_t total = unit;
  for (const int64_t extent : extents) {
    if (extent < 0) detail::throw_shape_error(operation, "shape ", extents, " has a negative extent");
    if (__builtin_mul_overflow(total, max_of<int64_t>(extent, 1), &total) || total > size_limit)
      detail::throw_shape_error(operation, "shape ", extents, " is too large: its size overflows 62 bits");
  }
  return extents;
}

template <class T, int Rank>
std::size_t bytes_for(const char* operation, const shape<Rank>& extents) {
  return static_cast<std::size_t>(
             detail::element_count(detail::checked_shape(operation, extents, sizeof(T)))) *
         sizeof(T);
}

/// An axis in [0, rank), from one that may count from the end.
inline int checked_axis(const char* operation, int64_t axis, int rank) {
  if (axis < -rank || axis >= rank)
    throw_shape_error(operation, "axis ", axis, " is out of bounds for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

template <int Rank, int Other>
bool broadcast_into(shape<Rank>& common, const shape<Other>& other) {
  for (int d = 0; d < Other; ++d) {
    int64_t& extent = common[Rank - Other + d];
    if (extent == 1) extent = other[d];
    if (other[d] != 1 && other[d] != extent) return false;
  }
  return true;
}

[[noreturn]] FANCY_COLD inline void refuse_broadcast(const char* operation,
                                                     std::initializer_list<text_piece> shapes) {
  std::string all;
  for (const text_piece& each : shapes) all += detail::joined({each, " "});
  detail::throw_joined({operation, ": shapes ", all, "cannot be broadcast together"});
}

/// NumPy's common shape of `shapes`.
template <int... Ranks>
FANCY_OUT_OF_LINE auto broadcast_shapes(const char* operation, const shape<Ranks>&... shapes) {
  shape<detail::largest(Ranks...)> common;
  for (int d = 0; d < common.rank; ++d) common[d] = 1;
  if (!(detail::broadcast_into(common, shapes) && ...)) detail::refuse_broadcast(operation, {shapes...});
  return detail::checked_shape(operation, common);
}

}  // namespace detail
}  // namespace fancy

template <int Rank>
struct std::tuple_size<fancy::shape<Rank>> : std::integral_constant<std::size_t, Rank> {};
template <std::size_t Axis, int Rank>
struct std::tuple_element<Axis, fancy::shape<Rank>> : std::type_identity<std::int64_t> {};
template <int Rank>
struct std::tuple_size<fancy::coordinates<Rank>> : std::integral_constant<std::size_t, Rank> {};
template <std::size_t Axis, int Rank>
struct std::tuple_element<Axis, fancy::coordinates<Rank>> : std::type_identity<std::int64_t> {};
