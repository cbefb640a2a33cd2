// Views of other libraries' containers, recognised by their members so that their headers stay out of ours.
#pragma once

#include <fancy/view/array.hpp>
#include <fancy/view/view.hpp>

namespace fancy {

template <class T, class Space>
class dynamic_view;

namespace detail {

template <class C>
concept mdspan_like = requires(const C& c) {
  c.data_handle();
  c.mapping();
  C::rank();
};

/// A span has element_type; owning containers have only value_type.
template <class C>
concept non_owning = requires { typename C::element_type; };

template <class T, int Rank, class Space>
view<T, Rank, Space> base_view(const view<T, Rank, Space>& x) {
  return x;
}

/// A view, subarray or array, or a class derived from one.
template <class C>
concept own_view = requires(const C& c) { detail::base_view(c); };

template <class C>
inline constexpr bool has_run_time_rank = false;
template <class T, class Space>
inline constexpr bool has_run_time_rank<dynamic_view<T, Space>> = true;

}  // namespace detail

/// The library's own data keeps its shape, strides and space. A temporary array stays alive.
template <class Space = void, class Data>
  requires detail::own_view<std::remove_cvref_t<Data>>
auto view_of(Data&& x) {
  using plain = detail::just<decltype(detail::base_view(x))>;
  using T = typename plain::element_type;
  using space = std::conditional_t<std::is_void_v<Space>, typename plain::space, Space>;
  using owning = subarray<T, plain::rank, typename plain::space>;
  if constexpr (!std::is_lvalue_reference_v<Data> && std::is_base_of_v<owning, std::remove_cvref_t<Data>>) {
    detail::require_one_space<space, typename plain::space>();
    return owning(x);
  } else {
    return view<T, plain::rank, space>(x.data(), x.shape(), x.strides());
  }
}

/// A view of a std::vector, std::span, Thrust vector or mdspan. A raw pointer cannot say where it points,
/// so give `Space` for a span or mdspan of device memory.
template <class Space = void, class Container>
auto view_of(Container&& container) {
  using C = std::remove_cvref_t<Container>;
  static_assert(!detail::has_run_time_rank<C>, "fancy: a dynamic_view becomes a view by with_rank<R>()");
  static_assert(detail::operand<C> || std::is_lvalue_reference_v<Container> || detail::non_owning<C>,
                "fancy: a view of a temporary container would dangle; give the container a name");
  using pointer_space = std::conditional_t<std::is_void_v<Space>, host, Space>;
  if constexpr (detail::operand<C>) {
    static_assert(detail::never<C>, "fancy: an expression has no memory to view; fx::eval gives it some");
    return container;
  } else if constexpr (detail::mdspan_like<C>) {
    static_assert(std::is_same_v<typename C::reference, typename C::element_type&>,
                  "fancy: this mdspan's accessor does more than read memory, which a view would leave out");
    constexpr int rank = static_cast<int>(C::rank());
    static_assert(C::is_always_strided(), "fancy: this mdspan's layout has no strides");
    shape<rank> extents;
    strides<rank> steps;
    if constexpr (rank > 0) {
      for (int d = 0; d < rank; ++d) {
        extents[d] = static_cast<std::int64_t>(container.extent(d));
        steps[d] = static_cast<std::int64_t>(container.stride(d));
      }
    }
    // A strided mapping need not start at the handle.
    const auto first = [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
      return container.size() == 0 ? 0
                                   : container.mapping()(static_cast<typename C::index_type>(0 * Axes)...);
    }(std::make_index_sequence<rank>{});
    return view<typename C::element_type, rank, pointer_space>(container.data_handle() + first, extents,
                                                               steps);
  } else if constexpr (std::is_pointer_v<decltype(container.data())>) {
    return view<std::remove_pointer_t<decltype(container.data())>, 1, pointer_space>(container.data(),
                                                                                     {container.size()});
  } else {
    // Thrust wraps the pointers of its device vectors.
    auto* data = container.data().get();
    return view<std::remove_pointer_t<decltype(data)>, 1,
                std::conditional_t<std::is_void_v<Space>, device, Space>>(data, {container.size()});
  }
}

}  // namespace fancy
