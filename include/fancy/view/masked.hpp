// `x(items...)` with a mask among the items.
#pragma once

#include <fancy/node/guard.hpp>
#include <fancy/view/deferred.hpp>

namespace fancy::detail {

/// Defined by <fancy/masks.hpp>.
template <class Space>
struct mask_reads;

template <class Item>
inline constexpr bool is_mask = info_of<Item>().kind == item_kind::mask;

/// The items that stand for one item: `Count` copies of `each(k)`.
template <int Count, class Each>
auto items_from(const Each& each) {
  return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
    return detail::tuple_of(each(static_cast<int>(Ks))...);
  }(std::make_index_sequence<Count>{});
}

/// `source(items...)`, with the items given in tuples.
template <class E, class... Done>
auto subscript_groups(const E& source, const tuple<Done...>& done) {
  return detail::unpack(done, [&](const Done&... items) { return detail::subscript(source, items...); });
}

template <class E, class... Done, class... Next, class... Rest>
auto subscript_groups(const E& source, const tuple<Done...>& done, const tuple<Next...>& next,
                      const Rest&... rest) {
  const auto both = detail::unpack(done, [&](const Done&... a) {
    return detail::unpack(next, [&](const Next&... b) { return detail::tuple_of(a..., b...); });
  });
  return detail::subscript_groups(source, both, rest...);
}

template <class E, class... Items>
struct masked {
  /// With one mask and no index array, the elements that are named can be told without counting.
  static constexpr bool has_predicate =
      count_of<item_kind::mask, Items...> == 1 && count_of<item_kind::array, Items...> == 0;
  static constexpr bool is_lone_mask = sizeof...(Items) == 1 && ((info_of<Items>().rank == E::rank) && ...);
  static constexpr bool gives_new_array = is_lone_mask;

  E source;
  tuple<Items...> items;

  template <purpose Purpose, class Executor>
  auto settle(const Executor& exec) const {
    using reads = mask_reads<typename Executor::space>;

    if constexpr (is_defined<reads>) {
      return reads::template settle<Purpose>(exec, *this);
    } else {
      static_assert(never<reads>,
                    "fancy: this use of a mask needs its count, and so #include <fancy/masks.hpp>");
      return after_an_error<typename E::value_type, placement_of<E::rank, Items...>().result_rank,
                            typename Executor::space>();
    }
  }

  /// The first source axis of the item at `position`.
  static constexpr int source_axis(std::size_t position) {
    return axes_before(position, [](item_info item) { return item.axes_taken(); });
  }

  /// A mask must match its axes exactly; it is never broadcast.
  template <int Rank>
  static void check_mask(const shape<E::rank>& extents, const shape<Rank>& mask, int axis) {
    for (int d = 0; d < Rank; ++d)
      if (mask[d] != extents[axis + d])
        detail::throw_shape_error("subscript", "a mask of shape ", mask, " at axis ", axis,
                                  " does not match shape ", extents);
  }

  /// The source and the mask, settled and of one shape, with the mask's axes taken whole.
  template <purpose Purpose, class Executor>
  auto predicated(const Executor& exec) const {
    constexpr std::size_t position = detail::position_of<item_kind::mask, Items...>(0);
    const auto whole = detail::settle<Purpose>(exec, source);
    const auto mask = detail::lower(detail::settle(exec, detail::part<position>(items)));
    check_mask(whole.shape(), mask.shape(), source_axis(position));
    const auto body = detail::unpack(items, [&](const Items&... each) {
      return detail::lower(detail::subscript_groups(whole, unmasked(each)...));
    });
    const int end = axes_before(position + 1, [](item_info item) {
      return item.kind == item_kind::mask ? item.rank : item.kind == item_kind::integer ? 0 : 1;
    });
    return std::pair{body,
                     detail::remap_settled(mask, detail::broadcast_map(mask.shape(), body.shape(), end))};
  }

 private:
  template <class Axes>
  static constexpr int axes_before(std::size_t position, Axes axes_of) {
    const item_info infos[] = {info_of<Items>()...};
    int axes = 0;
    for (std::size_t k = 0; k < position; ++k)
      axes += infos[k].kind == item_kind::ellipsis ? placement_of<E::rank, Items...>().spare_axes
                                                   : axes_of(infos[k]);
    return axes;
  }

  template <class Item>
  static auto unmasked(const Item& item) {
    if constexpr (is_mask<Item>) {
      return detail::items_from<Item::rank>([](int) { return whole_axis{}; });
    } else {
      return detail::tuple_of(item);
    }
  }
};

template <class Item>
struct item_space : std::type_identity<anywhere> {};
template <operand Item>
struct item_space<Item> : std::type_identity<typename Item::space> {};
template <class Index, class Policy, bool Unique>
struct item_space<qualified_index<Index, Policy, Unique>> : item_space<Index> {};

template <class E, class... Items>
auto subscript_with_masks(const E& source, const Items&... items) {
  using recipe = masked<E, Items...>;
  require_one_space<typename E::space, typename item_space<Items>::type...>();
  if constexpr (!is_deferred<E>) {
    std::size_t position = 0;
    const auto check = [&]<class Item>(const Item& item) {
      if constexpr (is_mask<Item> && !is_deferred<Item>)
        recipe::check_mask(source.shape(), item.shape(), recipe::source_axis(position));
      ++position;
    };
    (check(items), ...);
  }
  return deferred<recipe, typename E::value_type, placement_of<E::rank, Items...>().result_rank,
                  common_space<typename E::space, typename item_space<Items>::type...>>(
      {source, detail::tuple_of(items...)});
}

template <class E>
concept has_predicate = requires { requires E::recipe_type::has_predicate; };

/// The target that is written only where `mask`, broadcast to it, holds.
template <class Target, class Mask>
auto only_where(const Target& target, const Mask& mask) {
  require_one_space<typename Target::space, typename Mask::space>();
  return detail::make_expression(detail::guarded(access::term(target), access::term(mask)),
                                 detail::join(access::arrays(target), access::arrays(mask)));
}

}  // namespace fancy::detail
