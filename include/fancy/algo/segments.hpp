// fx::segments: an index array that is never stored, made from offsets or from lengths.
#pragma once

#include <fancy/algo/grouped.hpp>
#include <fancy/algo/scan.hpp>
#include <fancy/algo/segment_offsets.hpp>
#include <fancy/op/update.hpp>

namespace fancy {
namespace detail {

/// `Given` is the offsets, or with `AreLengths` their differences.
template <class Given, bool AreLengths>
struct segment_ids {
  Given given;
  int64_t count, total;
  uint64_t name = detail::new_name();

  auto offsets() const {
    if constexpr (AreLengths) {
      return fancy::cumulative_sum(given, include_initial);
    } else {
      return detail::read_only(given);
    }
  }

  template <class Executor>
  segment_bounds bounds(scheduler<Executor>& work) const {
    return detail::once_by_name(work, name, [&] {
      const auto settled = detail::lower(detail::settle(work, offsets()));
      if (settled.extent(0) != count + 1)
        detail::throw_shape_error("segments", "there were ", count + 1, " offsets, and now there are ",
                                  settled.extent(0));
      work.begin_operation("segments", settled.shape(), access::arrays(settled));
      return detail::add_offset_check(work, detail::at_own_full_rank(settled), total, AreLengths);
    });
  }

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    static_assert(Purpose != purpose::writing,
                  "fancy: cannot write to a computed value, and segments are one");
    return detail::make_expression(
        detail::once_by_name(work, name, [&] { return detail::add_landmarks(work, bounds(work)); }),
        owners<0>{});
  }
};

template <class Executor, class E>
view<typename E::value_type, E::rank, typename Executor::space> stored_formula(scheduler<Executor>& work,
                                                                               const E& formula) {
  const auto values = detail::scratch_view<typename E::value_type>(work, formula.shape());
  detail::add_assignment(work, "store a formula", values, formula);
  return values;
}

template <class Ids>
using deferred_ids = deferred<Ids, int64_t, 1, typename decltype(Ids::given)::space>;

}  // namespace detail

/// A lazy index whose element k is the segment that holds k. Name it with `auto`.
template <class Given, bool AreLengths>
class segmentation : public detail::deferred_ids<detail::segment_ids<Given, AreLengths>> {
  using ids = detail::segment_ids<Given, AreLengths>;

 public:
  explicit segmentation(const ids& recipe) : detail::deferred_ids<ids>(recipe) {}

  std::int64_t count() const { return detail::access::recipe(*this).count; }
  auto offsets() const { return detail::access::recipe(*this).offsets(); }

  auto lengths() const {
    const Given& given = detail::access::recipe(*this).given;
    if constexpr (AreLengths) {
      return detail::read_only(given);
    } else {
      return given(slice(1, none)) - given(slice(-1));
    }
  }

  /// Each element's place in its segment.
  auto positions() const {
    return fancy::arange(detail::access::recipe(*this).total) -
           fancy::astype<std::int64_t>(offsets()(fancy::unchecked(*this)));
  }
};

namespace detail {

template <class Given, bool AreLengths>
inline constexpr bool is_deferred<segmentation<Given, AreLengths>> = true;
template <class Given, bool AreLengths>
struct operand_traits<segmentation<Given, AreLengths>>
    : operand_traits<deferred_ids<segment_ids<Given, AreLengths>>> {};
template <class Given, bool AreLengths>
struct stand_in<segmentation<Given, AreLengths>> : stand_in<deferred_ids<segment_ids<Given, AreLengths>>> {};

template <class Given, bool AreLengths>
struct groups_traits<segmentation<Given, AreLengths>> {
  using groups = segmentation<Given, AreLengths>;
  static constexpr bool is_grouping = true;

  static int64_t total(const groups& rows) { return access::recipe(rows).total; }
  static auto lengths(const groups& rows) { return rows.lengths(); }
  static auto bounds(auto& work, const groups& rows) { return access::recipe(rows).bounds(work); }
  static auto arranged(const auto& values, const groups& /*rows*/) { return values; }

  template <class Result, class E, class Op>
  static auto scan(const char* operation, const E& source, const Op& op, const groups& rows) {
    const auto checked = detail::lift(
        [operation, elements = total(rows)](const auto& values) {
          detail::require_total(operation, values.shape(), elements);
          return values;
        },
        source);
    const auto heads = detail::as_leading_axis<E::rank>(rows.positions() == 0);
    return detail::make_scan<Result, true>(operation, fancy::map(with_presence{}, checked, heads), op, 0);
  }
};

/// `op_at(y(rows), v)` reduces each segment, and then updates each row of `y` once.
template <class Y, class Given, bool AreLengths, class... Rest, class T, int Rank, class Space>
  requires(bare_memory<typename lowered<Y>::node_type> && !is_deferred<Y> &&
           (is_one_of<Rest, whole_axis, ellipsis_tag> && ...))
struct by_segment<
    deferred<lifted<settled_subscript, Y, segmentation<Given, AreLengths>, Rest...>, T, Rank, Space>> {
  template <class Op, class U>
  static constexpr bool applies = can_merge_updates<Op, T, U> && number<U> && !complex_number<U>;

  template <class Strict, class Executor, class Op, class Target, class Value>
  static void add(scheduler<Executor>& work, const char* operation, const Op& op, const Target& target,
                  const Value& value) {
    const Y& y = access::recipe(target).first;
    const auto& rows = detail::part<0>(access::recipe(target).rest);
    shape<Rank> extents = y.shape();
    const int64_t places = std::exchange(extents[0], access::recipe(rows).total);
    const auto values = detail::lower(detail::settle(work, value));
    detail::require_fit(operation, values.shape(), extents, false);
    const auto totals = detail::reduce_groups(
        operation, detail::remap_settled(values, detail::broadcast_map(values.shape(), extents)), rows,
        exact_fold<Op, value_of<Value>>{});
    const segment_bounds bounds = access::recipe(rows).bounds(work);
    detail::add_items(work, "check the segments", "items", max_of<int64_t>(bounds.count - places, 0),
                      [=](const running<Executor>& now) {
                        return report_segments_from{now.real(bounds.offsets), places, now.machine.faults()};
                      });
    const slice both(min_of(bounds.count, places));
    constexpr purpose use = is_validated<Strict> ? purpose::reading : purpose::producing;
    detail::add_statement<reading::anything, strict<Executor, false, is_validated<Strict>>>(
        work, operation, accumulate<Op>{op}, y(both), detail::settle<use>(work, totals)(both));
  }
};

template <bool AreLengths, class Given>
auto make_segments(const Given& given, int64_t total) {
  static_assert(integer<value_of<Given>> && Given::rank == 1,
                "fancy: segments need offsets, or lengths, of an integer type and one axis");
  const int64_t count = given.extent(0) - (AreLengths ? 0 : 1);
  if (count < 0)
    detail::throw_shape_error("segments", "there are no offsets; even no segments have the offset 0");
  detail::checked_shape("segments", shape{total});
  return segmentation<Given, AreLengths>({given, count, total});
}

/// A total that is no size is left for the check of the offsets to report, with its cause.
template <class T>
int64_t total_or_zero(T total) {
  return detail::is_negative(total) || detail::exactly_less(size_limit, total) ? 0
                                                                               : static_cast<int64_t>(total);
}

}  // namespace detail

/// `offsets` rise from 0 to `total`. They are read, and checked, by each statement that uses the result.
template <detail::operand Offsets>
auto segments(const Offsets& offsets, detail::exact_int64 total) {
  return detail::make_segments<false>(offsets, total);
}

template <detail::operand Lengths>
auto segments_of_lengths(const Lengths& lengths, detail::exact_int64 total) {
  return detail::make_segments<true>(lengths, total);
}

// With no total, these wait for it.

template <detail::executor Executor, detail::operand Offsets>
auto segments(const Executor& exec, const Offsets& offsets) {
  const std::int64_t count = fancy::segments(offsets, 0).count();
  return fancy::segments(offsets, detail::total_or_zero(fancy::item(exec, offsets(count))));
}

template <detail::executor Executor, detail::operand Lengths>
auto segments_of_lengths(const Executor& exec, const Lengths& lengths) {
  return fancy::segments_of_lengths(lengths, detail::total_or_zero(fancy::item(exec, fancy::sum(lengths))));
}

template <detail::operand Offsets>
auto segments(const Offsets& offsets) {
  return fancy::segments(detail::executor_of<Offsets>(), offsets);
}

template <detail::operand Lengths>
auto segments_of_lengths(const Lengths& lengths) {
  return fancy::segments_of_lengths(detail::executor_of<Lengths>(), lengths);
}

/// Element k of an axis `counts[k]` times; one count serves for all. It waits for their total.
template <detail::operand E, detail::operand Counts>
auto repeat(const E& source, const Counts& counts, detail::one_axis axis) {
  static_assert(Counts::rank <= 1, "fancy: repeat needs one count, or one for each element of the axis");
  using given = typename Counts::value_type;
  using length = std::conditional_t<std::is_same_v<given, bool>, int, given>;
  const int along = detail::checked_axis("repeat", axis, E::rank);
  const shape<1> extent{source.extent(along)};
  if (!detail::broadcasts_to(counts.shape(), extent))
    detail::throw_shape_error("repeat", "counts of shape ", counts.shape(), " do not fit axis ", along,
                              " of shape ", source.shape());
  return detail::read_only(fancy::take(
      source, fancy::segments_of_lengths(fancy::broadcast_to(detail::converted<length>(counts), extent)),
      along));
}

template <detail::operand E, detail::operand Counts>
auto repeat(const E& source, const Counts& counts) {
  return fancy::repeat(fancy::ravel(source), counts, 0);
}

}  // namespace fancy
