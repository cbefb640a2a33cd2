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

}  // namespace fancy::detail
