// `x(items...)` with a mask among the items.
#pragma once

#include <fancy/term/compose.hpp>
#include <fancy/view/deferred.hpp>

namespace fancy::detail {

/// <fancy/masks.hpp> has the specialisation for every executor.
template <class Executor>
struct mask_reads {
  static_assert(never<Executor>,
                "fancy: this use of a mask needs its count, and so #include <fancy/masks.hpp>");

  // Only so that no further error follows.
  template <purpose Purpose, class Recipe>
  static auto settle(const auto& /*work*/, const Recipe& /*recipe*/) {
    return after_an_error<typename Recipe::value_type, Recipe::rank, typename Executor::space>();
  }
  static auto evaluate(const auto& /*work*/, const auto& /*recipe*/, const auto& allocate) {
    return allocate(shape{0});
  }
};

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
  using value_type = typename E::value_type;
  static constexpr int rank = placement_of<E::rank, Items...>().result_rank;
  /// With one mask and no index array, the elements that are named can be told without counting.
  static constexpr bool has_predicate =
      count_of<item_kind::mask, Items...> == 1 && count_of<item_kind::array, Items...> == 0;
  static constexpr bool is_lone_mask = sizeof...(Items) == 1 && ((info_of<Items>().rank == E::rank) && ...);
  static constexpr bool fills_an_array = is_lone_mask;

  E source;
  tuple<Items...> items;

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    return mask_reads<Executor>::template settle<Purpose>(work, *this);
  }

  template <class Executor, class Allocate>
  auto evaluate(scheduler<Executor>& work, const Allocate& allocate) const {
    return mask_reads<Executor>::evaluate(work, *this, allocate);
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
  auto predicated(scheduler<Executor>& work) const {
    constexpr std::size_t position = detail::position_of<item_kind::mask, Items...>(0);
    const auto whole = detail::settle<Purpose>(work, source);
    const auto mask = detail::lower(detail::settle(work, detail::part<position>(items)));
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
  return deferred<recipe, typename E::value_type, recipe::rank,
                  common_space<typename E::space, typename item_space<Items>::type...>>(
      {source, detail::tuple_of(items...)});
}

/// The target that is written only where `mask`, broadcast to it, holds.
template <class Target, class Mask>
auto only_where(const Target& target, const Mask& mask) {
  require_one_space<typename Target::space, typename Mask::space>();
  return detail::make_expression(detail::guarded(access::term(target), access::term(mask)),
                                 detail::join(access::arrays(target), access::arrays(mask)));
}

}  // namespace fancy::detail
