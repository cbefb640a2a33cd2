// fx::view: a pointer, extents and strides.
#pragma once

#include <fancy/term/integer_list.hpp>
#include <fancy/view/items.hpp>
#include <fancy/view/operand.hpp>

namespace fancy {
namespace detail {

template <int Rank>
void check_layout(const shape<Rank>& extents, const strides<Rank>& steps, int64_t element_bytes) {
  detail::checked_shape("view", extents);
  int64_t span = 0;
  for (int d = 0; d < Rank; ++d) {
    int64_t reach = 0;
    if (steps[d] == INT64_MIN ||
        __builtin_mul_overflow(detail::magnitude(steps[d]), detail::max_of<int64_t>(extents[d] - 1, 0),
                               &reach) ||
        reach > size_limit / element_bytes - span)
      detail::throw_shape_error("view", "shape ", extents, " with strides ", steps,
                                " is too large: its span overflows 62 bits");
    span += reach;
  }
}

struct write_fx_item_to_read_an_element;

template <class From, class To>
concept adds_const = std::is_same_v<const From, To> && !std::is_same_v<From, To>;

}  // namespace detail

/// Elements that someone else owns. Trivially copyable, so it can be passed to a kernel.
template <class T, int Rank, class Space>
class view {
  static_assert(std::is_trivially_copyable_v<T>, "fancy: elements must be trivially copyable");
  static_assert(detail::is_one_of<Space, host, device>, "fancy: the space must be fx::host or fx::device");

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using space = Space;
  static constexpr int rank = Rank;

  view() = default;
  view(const view&) = default;
  ~view() = default;

  FANCY_HD view(T* data, const fancy::shape<Rank>& extents, const fancy::strides<Rank>& steps)
      : data_(data), extents_(extents), strides_(steps) {
#if !defined(__CUDA_ARCH__)
    detail::check_layout(extents, steps, sizeof(T));
#endif
  }

  FANCY_HD view(T* data, const fancy::shape<Rank>& extents) : data_(data), extents_(extents) {
#if !defined(__CUDA_ARCH__)
    detail::checked_shape("view", extents, sizeof(T));
#endif
    strides_ = detail::row_major(extents);
  }

  template <detail::adds_const<T> U>
  FANCY_HD view(const view<U, Rank, Space>& other)
      : data_(other.data()), extents_(other.shape()), strides_(other.strides()) {}

  FANCY_HD T* data() const { return data_; }
  FANCY_HD const fancy::shape<Rank>& shape() const& { return extents_; }
  FANCY_HD const fancy::strides<Rank>& strides() const& { return strides_; }
  // A temporary gives copies, which a loop over them keeps alive.
  FANCY_HD fancy::shape<Rank> shape() const&& { return extents_; }
  FANCY_HD fancy::strides<Rank> strides() const&& { return strides_; }
  FANCY_HD std::int64_t extent(int axis) const { return extents_[axis]; }
  FANCY_HD std::int64_t stride(int axis) const { return strides_[axis]; }
  FANCY_HD std::int64_t size() const { return detail::element_count(extents_); }

  /// One element, unchecked.
  FANCY_HD T& operator[](const coordinates<Rank>& position) const {
    std::int64_t offset = 0;
    FANCY_UNROLL
    for (int d = 0; d < Rank; ++d) offset += position[d] * strides_[d];
    return data_[offset];
  }

  template <detail::not_coordinates<Rank> Item>
  FANCY_HD auto operator[](const Item& /*item*/) const {
    return detail::refuse_brackets(*this);
  }

  /// Items are taken by value because device code cannot refer to a namespace's constants.
  template <detail::basic_item... Items>
  FANCY_HD auto operator()(Items... items) const {
    if constexpr (detail::is_valid_subscript<Rank, Items...>()) {
      return remapped(detail::basic_selection(extents_, items...));
    } else {
      return *this;
    }
  }

  template <class... Items>
    requires(!(detail::basic_item<Items> && ...))
  auto operator()(const Items&... items) const {
    return detail::subscript(*this, items...);
  }

  /// Deleted, so that std::is_convertible tells the truth. The compiler's error shows the advice.
  template <detail::weak_scalar Number, class Advice = detail::write_fx_item_to_read_an_element>
  explicit(Rank != 0) operator Number() const = delete;  // fancy: write fx::item(x), or x[{i, j}] on the host

  view& operator=(const view&) & = default;

  template <class Value>
  void operator=(const Value& value) const&& {
    detail::assign_by_default(*this, value);
  }

  template <class Value>
    requires(!std::is_convertible_v<const Value&, view>)
  void operator=(const Value& /*value*/) const& {
    detail::refuse_assignment_to_name<Value>();
  }

  auto begin() const { return detail::iterator_at(*this, 0); }
  auto end() const { return detail::iterator_at(*this, size()); }

 private:
  template <class, int, class>
  friend class view;
  friend struct detail::access;
  friend struct detail::operand_traits<view>;

  FANCY_HD view(detail::access /*unchecked*/, T* data, const fancy::shape<Rank>& extents,
                const fancy::strides<Rank>& steps)
      : data_(data), extents_(extents), strides_(steps) {}

  template <int To>
  FANCY_HD view<T, To, Space> remapped(const detail::axis_map<Rank, To>& map) const {
    const detail::affine<To> moved = map({0, strides_});
    // An empty view may have a null pointer, which must not be moved.
    return {detail::access{}, data_ == nullptr ? data_ : data_ + moved.base, map.extents, moved.step};
  }

  T* data_ = nullptr;
  fancy::shape<Rank> extents_;
  fancy::strides<Rank> strides_;
};

template <class T, int Rank, class Space>
struct detail::operand_traits<view<T, Rank, Space>> {
  using read_only_type = view<const T, Rank, Space>;

  static auto lower(const view<T, Rank, Space>& x) {
    return expression<memory<T, Space>, Rank, 0>({{x.data()}, x.shape(), {{0, x.strides()}}}, {});
  }

  template <int To>
  static auto remap(const view<T, Rank, Space>& x, const axis_map<Rank, To>& map) {
    return x.remapped(map);
  }
};

#define FANCY_DEFINE_VIEW_MAKER(name, Space)                                                  \
  template <class T, detail::integer... Extents>                                              \
  FANCY_HD view<T, sizeof...(Extents), Space> name(T* data, Extents... extents) {             \
    return {data, shape<sizeof...(Extents)>(extents...)};                                     \
  }                                                                                           \
  template <class T, int Rank>                                                                \
  FANCY_HD view<T, Rank, Space> name(T* data, const shape<Rank>& extents) {                   \
    return {data, extents};                                                                   \
  }                                                                                           \
  template <class T, int Rank>                                                                \
  FANCY_HD view<T, Rank, Space> name(T* data, const shape<Rank>& extents,                     \
                                     const std::type_identity_t<strides<Rank>>& steps) {      \
    return {data, extents, steps};                                                            \
  }                                                                                           \
  template <class T, std::size_t Rank>                                                        \
  FANCY_HD view<T, Rank, Space> name(T* data, const detail::braced_integer(&extents)[Rank]) { \
    return {data, detail::as_shape(extents)};                                                 \
  }                                                                                           \
  template <class T, std::size_t Rank>                                                        \
  FANCY_HD view<T, Rank, Space> name(T* data, const detail::braced_integer(&extents)[Rank],   \
                                     const std::type_identity_t<strides<Rank>>& steps) {      \
    return {data, detail::as_shape(extents), steps};                                          \
  }                                                                                           \
  template <class T, detail::integer_container Extents, class... Steps>                       \
    requires(!detail::is_shape<Extents>)                                                      \
  auto name(T* data, const Extents& list, const Steps&... steps) {                            \
    const auto extents = detail::as_shape(list);                                              \
    return view<T, extents.rank, Space>(data, extents, strides<extents.rank>(steps)...);      \
  }

/// Row-major views of a pointer, or views of any layout given strides.
FANCY_DEFINE_VIEW_MAKER(host_view, host)
FANCY_DEFINE_VIEW_MAKER(device_view, device)

#undef FANCY_DEFINE_VIEW_MAKER

namespace detail {

template <class T, int Rank, class Space>
bool is_row_major(const view<T, Rank, Space>& x) {
  const strides<Rank> dense = detail::row_major(x.shape());
  for (int d = 0; d < Rank; ++d)
    if (x.extent(d) > 1 && x.stride(d) != dense[d]) return false;
  return true;
}

}  // namespace detail
}  // namespace fancy
