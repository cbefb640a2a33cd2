// Views and subscript items whose rank and kind are known only at run time, for frameworks and bindings.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include <fancy/op/axes.hpp>

namespace fancy {

using dynamic_shape = std::vector<std::int64_t>;

namespace detail {

inline int checked_rank(const char* operation, std::size_t rank) {
  if (rank > max_rank) throw_shape_error(operation, "rank ", rank, " is above the limit of ", max_rank);
  return static_cast<int>(rank);
}

/// Run-time ranks are held at the highest rank, with leading axes of one element.
inline full_shape padded(const char* operation, std::span<const int64_t> extents) {
  const int rank = checked_rank(operation, extents.size());
  full_shape result = at_full_rank(shape<0>{});
  for (int d = 0; d < rank; ++d) result[max_rank - rank + d] = extents[d];
  return result;
}

inline dynamic_shape unpadded(const per_axis<max_rank>& values, int rank) {
  return {values.end() - rank, values.end()};
}

inline std::string tuple_text(const dynamic_shape& extents) {
  return detail::joined({{extents.data(), static_cast<int>(extents.size())}});
}

inline std::string tuple_text(const full_shape& extents, int rank) {
  return detail::tuple_text(unpadded(extents, rank));
}

}  // namespace detail

template <class Space>
class dynamic_item;
template <class T, class Space>
class dynamic_selection;

/// A view of rank 0 to 8. It shares the ownership of an array that it is made from.
template <class T, class Space>
class dynamic_view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using space = Space;

  /// Row-major.
  dynamic_view(T* data, const dynamic_shape& extents)
      : elements_(data, detail::padded("dynamic_view", extents)), rank_(static_cast<int>(extents.size())) {}

  dynamic_view(T* data, const dynamic_shape& extents, const std::vector<std::int64_t>& steps)
      : rank_(static_cast<int>(extents.size())) {
    const detail::full_shape all = detail::padded("dynamic_view", extents);
    if (steps.size() != extents.size())
      detail::throw_shape_error("dynamic_view", "there are ", extents.size(), " extents but ", steps.size(),
                                " strides");
    fancy::strides<max_rank> all_steps;
    for (int d = 0; d < rank_; ++d) all_steps[max_rank - rank_ + d] = steps[d];
    elements_ = {data, all, all_steps};
  }

  template <class U, int Rank>
    requires std::is_convertible_v<U (*)[], T (*)[]>
  dynamic_view(const view<U, Rank, Space>& x)
      : dynamic_view(x.data(), {x.shape().begin(), x.shape().end()},
                     {x.strides().begin(), x.strides().end()}) {}

  template <class U, int Rank>
    requires std::is_convertible_v<U (*)[], T (*)[]>
  dynamic_view(const subarray<U, Rank, Space>& x) : dynamic_view(borrowed(x)) {
    arrays_ = detail::access::arrays(x);
  }

  int rank() const { return rank_; }
  T* data() const { return elements_.data(); }
  dynamic_shape shape() const { return detail::unpadded(elements_.shape(), rank_); }
  std::vector<std::int64_t> strides() const { return detail::unpadded(elements_.strides(), rank_); }
  std::int64_t extent(int axis) const { return elements_.extent(max_rank - rank_ + axis); }
  std::int64_t stride(int axis) const { return elements_.stride(max_rank - rank_ + axis); }
  std::int64_t size() const { return elements_.size(); }

  /// The same elements with a static rank. They share this view's ownership, if it has any.
  template <int Rank>
  subarray<T, Rank, Space> with_rank() const {
    if (Rank != rank_)
      detail::throw_shape_error("with_rank", "shape ", detail::tuple_text(shape()), " does not have rank ",
                                Rank);
    fancy::shape<Rank> extents;
    fancy::strides<Rank> steps;
    for (int d = 0; d < Rank; ++d) extents[d] = extent(d), steps[d] = stride(d);
    return detail::access::make<subarray<T, Rank, Space>>(view<T, Rank, Space>(data(), extents, steps),
                                                          arrays_);
  }

  dynamic_selection<T, Space> operator()(std::vector<dynamic_item<Space>> items) const {
    return {*this, std::move(items)};
  }

 private:
  friend struct detail::access;

  template <class U, int Rank>
  static view<U, Rank, Space> borrowed(const view<U, Rank, Space>& x) {
    return x;
  }

  dynamic_view(detail::access /*sharing*/, const subarray<T, max_rank, Space>& elements, int rank)
      : elements_(elements), rank_(rank), arrays_(detail::access::arrays(elements)) {}

  view<T, max_rank, Space> elements_;
  int rank_;
  detail::owners<1> arrays_;
};

template <class T, int Rank, class Space>
dynamic_view(const view<T, Rank, Space>&) -> dynamic_view<T, Space>;

namespace detail {

/// An index array of any integer type.
struct untyped_index {
  const unsigned char* data = nullptr;
  int bytes = 0;  // 0 for an idle slot, which reads zeros
  bool is_signed = false;
  int rank = 0;
  full_shape extents = at_full_rank(shape<0>{});
  strides<max_rank> steps = {};
  owners<1> arrays = {};
};

template <class T, class Space>
subarray<T, max_rank, Space> at_full_rank(const dynamic_view<T, Space>& x) {
  return access::make<subarray<T, max_rank, Space>>(access::elements(x), access::arrays(x));
}

}  // namespace detail

/// One item of a run-time subscript: an integer, a slice, `_`, `newaxis`, `ellipsis`, or a view or array
/// of integers or bool, of static or run-time rank.
template <class Space>
class dynamic_item {
 public:
  template <detail::integer I>
  dynamic_item(I index)
      : item_(static_cast<std::conditional_t<std::is_signed_v<I>, std::int64_t, std::uint64_t>>(+index)) {}
  dynamic_item(const slice& range) : item_(range) {}
  dynamic_item(detail::whole_axis /*all*/) : item_(slice{}) {}
  dynamic_item(detail::newaxis_tag tag) : item_(tag) {}
  dynamic_item(detail::none_tag /*none*/) : item_(newaxis) {}
  dynamic_item(detail::ellipsis_tag tag) : item_(tag) {}

  template <class I>
  dynamic_item(const dynamic_view<I, Space>& index) {
    const auto all = detail::at_full_rank(index);
    if constexpr (std::is_same_v<std::remove_const_t<I>, bool>) {
      if (index.rank() == 0) detail::throw_shape_error("subscript", "a boolean scalar cannot be a subscript");
      item_ = detail::access::make<mask>(subarray<const bool, max_rank, Space>(all), index.rank());
    } else {
      static_assert(detail::integer<I>, "fancy: an index must have integer or bool elements");
      item_ = detail::untyped_index{reinterpret_cast<const unsigned char*>(all.data()),
                                    sizeof(I),
                                    std::is_signed_v<I>,
                                    index.rank(),
                                    all.shape(),
                                    all.strides(),
                                    detail::access::arrays(all)};
    }
  }

  template <class I, int Rank>
  dynamic_item(const view<I, Rank, Space>& index) : dynamic_item(dynamic_view<I, Space>(index)) {}
  template <class I, int Rank>
  dynamic_item(const subarray<I, Rank, Space>& index) : dynamic_item(dynamic_view<I, Space>(index)) {}

 private:
  friend struct detail::access;
  using mask = dynamic_view<const bool, Space>;

  std::variant<std::int64_t, std::uint64_t, slice, detail::newaxis_tag, detail::ellipsis_tag,
               detail::untyped_index, mask>
      item_;
};

}  // namespace fancy
