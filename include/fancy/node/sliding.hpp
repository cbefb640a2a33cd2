// Indices such as `start(_, newaxis) + arange(n)`, which slide evenly along a run. One check of its two ends
// does for all lanes, and the gather keeps a run's cheap loads.
#pragma once

#include <fancy/node/mapped.hpp>

namespace fancy::detail {

/// The counts among the terms of an index of type I. Any other term must stay in place along the run.
template <class I, class Node>
struct counts_in {
  static constexpr bool any = false;

  template <int First, class Layout>
  static FANCY_HD uint64_t rise(const Node& /*term*/, const Layout& /*layout*/) {
    return 0;
  }
  template <class Mark>
  static void for_each(int /*first*/, const Mark& /*mark*/) {}
};

template <class I>
concept wide_signed = integer<I> && std::is_signed_v<I> && sizeof(I) >= 4;

template <wide_signed I, wide_signed Count>
struct counts_in<I, iota<Count>> {
  static constexpr bool any = true;

  /// From one lane to the next, modulo 2^64.
  template <int First, class Layout>
  static FANCY_HD uint64_t rise(const iota<Count>& count, const Layout& layout) {
    return count.scale * static_cast<uint64_t>(static_cast<std::int32_t>(layout.step[First]));
  }
  template <class Mark>
  static void for_each(int first, const Mark& mark) {
    mark(first);
  }
};

template <wide_signed I, class Op, class Left, class Right>
  requires is_one_of<Op, plus, minus>
struct counts_in<I, mapped<in_type<Op, I>, Left, Right>> {
  static constexpr bool any = counts_in<I, Left>::any || counts_in<I, Right>::any;

  template <int First, class Layout>
  static FANCY_HD uint64_t rise(const mapped<in_type<Op, I>, Left, Right>& sum, const Layout& layout) {
    return Op{}(
        counts_in<I, Left>::template rise<First>(detail::part<0>(sum.children), layout),
        counts_in<I, Right>::template rise<First + leaves_of<Left>>(detail::part<1>(sum.children), layout));
  }
  template <class Mark>
  static void for_each(int first, const Mark& mark) {
    counts_in<I, Left>::for_each(first, mark);
    counts_in<I, Right>::for_each(first + leaves_of<Left>, mark);
  }
};

template <class Index>
using counts_of = counts_in<typename Index::value_type, Index>;

template <int First, class Index, class Layout>
FANCY_HD uint64_t rise_of(const Index& index, const Layout& layout) {
  return counts_of<Index>::template rise<First>(index, layout);
}

/// A count alone is mostly a batch's number, and is not worth the code.
template <class Index>
concept may_slide = counts_of<Index>::any && leaves_of<Index> > 1;

template <class Visitor>
concept notes_slides = requires(Visitor& visitor) { visitor.sliding(0, role::value); };

/// One index along a run.
template <class I>
struct slide {
  I first;
  uint64_t rise;

  FANCY_HD pack<I, 1> at(int lane) const {
    return detail::generate<1>(
        [&](int) { return static_cast<I>(static_cast<uint64_t>(+first) + lane * rise); });
  }

  /// Whether no lane up to `last` is negative or misses. A small rise cannot wrap round between the ends.
  FANCY_HD int stays_within(int last, int64_t extent) const {
    constexpr uint64_t steepest = 1 << 24;
    const auto is_within = [&](int lane) {
      return int{static_cast<uint64_t>(+at(lane)[0]) < static_cast<uint64_t>(extent)};
    };
    return int{rise + steepest < 2 * steepest} & is_within(0) & is_within(last);
  }
};

/// The loads of a usual gather whose indices slide.
struct sliding_gather {
  /// The plan has seen that only counts move the indices, that the first lane is on if any is, and that 32
  /// bits reach the body.
  template <int First, class Gather, class Cursor, std::size_t... Ks>
  static FANCY_HD auto load(const Gather& gather, const Cursor& cursor, std::index_sequence<Ks...> each) {
    const auto& root = cursor.root();
    const auto firsts = gather.template load_indices<First>(detail::lead_cursor_of(cursor), each);
    const subtrees<slide<std::remove_cvref_t<decltype(detail::part<Ks>(firsts)[0])>>...> indices{
        {{detail::part<Ks>(firsts)[0], detail::rise_of<First + Gather::template index_leaf<Ks>>(
                                           detail::part<Ks>(gather.slots).index, root.layout)}}...};
    const int last = detail::last_lane(cursor.active | 1);
    if ((detail::part<Ks>(indices).stays_within(last, detail::part<Ks>(gather.slots).extent) & ...) == 0)
      return load_each<First>(gather, cursor, indices);
    const uint32_t start = cursor.template at<First>(0) +
                           gather.template distance_to<uint32_t>(each, detail::part<Ks>(indices).first...);
    const uint32_t step = root.layout.step[First] +
                          gather.template distance_to<uint32_t>(each, detail::part<Ks>(indices).rise...);
    const run_layout<uint32_t, 1> layout{{step}, {false}};
    return gather.body.template load<0>(
        run_cursor<typename Cursor::mode, Cursor::width, 1>{layout, root.faults, cursor.active, {start}});
  }

 private:
  /// For a window that has a negative index, or a bad one. It is a loop, to take few registers.
  template <int First, class Gather, class Cursor, std::size_t... Ks, class... Is>
  static FANCY_HD auto load_each(const Gather& gather, const Cursor& cursor,
                                 const tuple_parts<std::index_sequence<Ks...>, slide<Is>...>& indices) {
    using T = typename Gather::value_type;
    using single = run_cursor<typename Cursor::mode, 1, 1>;
    const run_layout<uint32_t, 1> still{};
    auto result = detail::generate<Cursor::width>([](int) { return zero<T>(); });
    FANCY_NO_UNROLL
    for (int lane = 0; lane < Cursor::width; ++lane) {
      const single one{
          still, cursor.root().faults, cursor.active >> lane & 1, {cursor.template at<First>(lane)}};
      moved_cursor<single, 0, 1, 1> moved{one, one.active, {}};
      gather.apply_each(subtrees<pack<Is, 1>...>{{detail::part<Ks>(indices).at(lane)}...}, moved);
      const T element = gather.body.template load<0>(moved)[0];
      detail::for_lanes<Cursor::width>(lane_mask{1} << lane, [&](int own) { result[own] = element; });
    }
    return result;
  }
};

}  // namespace fancy::detail
