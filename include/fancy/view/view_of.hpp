// Views of other libraries' containers, recognised by their members so that their headers stay out of ours.
#pragma once

#include <fancy/view/view.hpp>

namespace fancy {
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

}  // namespace detail

/// A view of a std::vector, std::span, Thrust vector or mdspan. A raw pointer cannot say where it points,
/// so give `Space` for a span or mdspan of device memory.
template <class Space = void, class Container>
auto view_of(Container&& container) {
  using C = std::remove_cvref_t<Container>;
  static_assert(std::is_lvalue_reference_v<Container> || detail::non_owning<C>,
                "fancy: a view of a temporary container would dangle; give the container a name");
  using pointer_space = std::conditional_t<std::is_void_v<Space>, host, Space>;
  if constexpr (detail::mdspan_like<C>) {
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
    return view<typename C::element_type, rank, pointer_space>(container.data_handle(), extents, steps);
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
