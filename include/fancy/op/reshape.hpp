// reshape and ravel: new steps where the layout allows them, computed indices where it does not.
#pragma once

#include <fancy/node/address.hpp>
#include <fancy/op/axes.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/plan/straighten.hpp>
#include <fancy/view/policies.hpp>
#include <fancy/view/subscript.hpp>
#include <fancy/view/view_of.hpp>

namespace fancy {
namespace detail {

/// Fills in an extent of -1, and checks that the size stays the same.
template <int From, int To>
shape<To> completed_shape(const shape<From>& source, const shape<To>& wanted) {
  shape<To> result = wanted;
  int unknown = -1;
  for (int d = 0; d < To && unknown < 0; ++d)
    if (wanted[d] == -1) result[unknown = d] = 1;
  const int64_t known = detail::element_count(detail::checked_shape("reshape", result));
  if (unknown >= 0 && known > 0) result[unknown] = detail::element_count(source) / known;
  if (detail::element_count(result) != detail::element_count(source) || (unknown >= 0 && known == 0))
    detail::throw_shape_error("reshape", "shape ", source, " cannot be reshaped to ", wanted);
  return result;
}

/// A reshape regroups runs of axes that hold equally many elements on both sides. Where every leaf crosses
/// a source run evenly, the result's run walks its last axis; elsewhere each source axis is a digit of the
/// position within the run.
template <int From, int To>
struct regrouping {
  axis_map<From, To> map;
  bool computed[storage_for<From>] = {};
  strides<To> position[storage_for<From>];
  int64_t digit_stride[storage_for<From>] = {};

  template <class Node>
  regrouping(const term<Node, From>& source, const shape<To>& result) : map{result} {
    if (detail::element_count(result) == 0) return;
    for (int from = From - 1, to = To - 1; from >= 0; --from) {
      if (source.extents[from] == 1) continue;
      const int last = from;
      strides<To> within;
      bool even = true;
      int64_t source_count = source.extents[from];
      digit_stride[from] = 1;
      for (int64_t result_count = 1; result_count != source_count;) {
        // Both sides hold equally many elements, so neither runs out; the tests are for the compiler.
        if (result_count < source_count ? to < 0 : from == 0) break;
        if (result_count < source_count) {
          within[to] = result[to] > 1 ? result_count : 0;
          result_count *= result[to--];
          continue;
        }
        digit_stride[--from] = source_count;
        for (int leaf = 0; leaf < source.leaves && source.extents[from] > 1; ++leaf)
          even = even && source.maps[leaf].step[from] == source.maps[leaf].step[last] * source_count;
        source_count *= source.extents[from];
      }
      for (int r = 0; r < To && even; ++r) map.scale[r][last] = within[r];
      for (int s = from; s <= last && !even; ++s) {
        computed[s] = true;
        position[s] = within;
      }
    }
  }
};

template <class E, int To>
auto reshape_settled(const E& source, const shape<To>& wanted) {
  const shape<E::rank> extents = source.shape();
  const regrouping<E::rank, To> groups(access::term(detail::lower(source)),
                                       detail::completed_shape(extents, wanted));
  if constexpr (E::rank <= 1) {
    return detail::remap_settled(source, groups.map);
  } else {
    return detail::gather_every_axis(source, groups.map, [&](int d) {
      const auto digit = fancy::map(digit_of(groups.digit_stride[d], groups.computed[d] ? extents[d] : 1),
                                    detail::ramp<int64_t>(groups.map.extents, 0, groups.position[d]));
      return bound_index{fancy::assume_unique(fancy::unchecked(digit)), d, To, !groups.computed[d]};
    });
  }
}

template <class Body, class... Slots>
inline constexpr bool is_reshaped_memory<bind<Body, Slots...>> =
    (bare_memory<Body> || is_reshaped_memory<Body>) && (is_digit<Slots> && ...);

template <class E>
auto reshaped_view(const char* operation, const E& e) {
  const auto& tree = access::term(e);
  if (surveyed(tree.broadcast(detail::at_full_rank(tree.extents))).is_indexed(0))
    detail::throw_shape_error(operation, "no strides give this reshape, to ", tree.extents,
                              "; fx::eval copies it");
  auto* first = detail::data_of(tree.node);
  return view<std::remove_pointer_t<decltype(first)>, E::rank, typename E::space>(
      e.size() == 0 ? first : first + tree.maps[0].base, tree.extents, tree.maps[0].step);
}

template <class E>
auto reshaped_data(const E& e) {
  const auto elements = detail::reshaped_view("data", e);
  if (e.size() > 0 && !detail::is_row_major(elements))
    detail::throw_shape_error("data", "this reshape has the strides ", elements.strides(),
                              ", which are not row-major; use fx::view_of or fx::eval");
  return elements.data();
}

}  // namespace detail

/// The view that a reshape of a view or an array amounts to. It throws where NumPy's reshape would copy.
template <class Space = void, class E>
  requires detail::is_reshaped_memory<typename std::remove_cvref_t<E>::node_type>
auto view_of(E&& reshaped) {
  const auto elements = fancy::view_of<Space>(detail::reshaped_view("view_of", reshaped));
  using plain = std::remove_const_t<decltype(elements)>;
  if constexpr (requires { detail::access::arrays(reshaped).each; }) {
    return detail::access::make<subarray<typename plain::element_type, plain::rank, typename plain::space>>(
        elements, detail::access::arrays(reshaped));
  } else {
    return elements;
  }
}

/// The same elements in row-major order; one extent may be -1. It is a target if the source is.
template <detail::operand E, int Rank>
auto reshape(const E& source, const shape<Rank>& extents) {
  return detail::lift([extents](const auto& settled) { return detail::reshape_settled(settled, extents); },
                      source);
}

template <detail::operand E, detail::integer... Extents>
auto reshape(const E& source, Extents... extents) {
  return fancy::reshape(source, shape<sizeof...(Extents)>(extents...));
}

template <detail::operand E>
auto ravel(const E& source) {
  return fancy::reshape(source, -1);
}

}  // namespace fancy
