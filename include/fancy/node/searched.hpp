// The node of searchsorted and isin: a binary search of one tree for each element of another.
#pragma once

#include <fancy/node/ordering.hpp>
#include <fancy/node/policy.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// The table's leaves come first, at its start. `Result` is the position, or with bool whether the needle is
/// there.
template <class Table, class Needles, class Result>
struct searched {
  using value_type = Result;
  using space = common_space<typename Table::space, typename Needles::space>;
  using compared = compute_type<typename Needles::value_type>;
  static constexpr int table_leaves = leaves_of<Table>;

  /// To a plan the table's axis is an indexed one, whose index has no leaves.
  struct table_axis {
    using policy_type = unchecked_policy;
    static constexpr tree_facts facts{.slots = 1};

    policy_type policy;
    bool can_miss;
    int64_t extent;
    int64_t step[storage_for<table_leaves>];
  };

  static constexpr tree_facts facts =
      tree_facts{.leaves = table_leaves,
                 .slots = Table::facts.slots,
                 .indexed_leaves = (uint64_t{1} << detail::min_of(table_leaves, 63)) - 1} +
      Needles::facts + table_axis::facts;

  Table table;
  Needles needles;
  table_axis axis;
  bool passes_equals;

  template <int First, class Cursor>
  FANCY_HD pack<Result, Cursor::width> load(const Cursor& cursor) const {
    constexpr int width = Cursor::width;
    const auto given = needles.template load<First + table_leaves>(cursor);
    auto sought = detail::generate<width>([&](int lane) { return detail::convert<compared>(given[lane]); });
    lane_mask nans = 0;
    if constexpr (real_number<compared> && !std::is_same_v<Result, bool>) {
      // The first NaN is right after infinity.
      nans = detail::lanes_where<width>([&](int lane) { return ordering<compared>::is_nan(sought[lane]); });
      detail::for_lanes<width>(nans, [&](int lane) { sought[lane] = ordering<compared>::infinity(); });
    }
    const auto passes =
        detail::generate<width>([&](int lane) { return passes_equals || detail::has_lane(nans, lane); });
    const auto start = table_start<First>(cursor, std::make_index_sequence<table_leaves>{});
    const auto entries = [&](const pack<uint64_t, width>& at, uint64_t further) {
      // Plain memory can be read for any lane, which saves the predicates.
      spread_cursor<walk_mode<uint64_t, Cursor::mode::on_device, false, false>, width, table_leaves> probe{
          cursor.root().faults, bare_memory<Table> ? all_lanes<width> : cursor.active, {}};
      FANCY_FOR(k, width * table_leaves) {
        const auto step = static_cast<uint64_t>(axis.step[k / width]);
        probe.offsets[k % width][k / width] = start[k / width] + further * step + at[k % width] * step;
      };
      const auto loaded = table.template load<0>(probe);
      return detail::generate<width>([&](int lane) { return detail::convert<compared>(loaded[lane]); });
    };
    const auto extent = static_cast<uint64_t>(axis.extent);
    auto low = detail::generate<width>([](int) { return uint64_t{0}; });
    const int skew_bits = extent > 1U << 15 ? 9 : 5;  // more skew would add steps to a long search
    FANCY_NO_UNROLL
    for (uint64_t left = cursor.active != 0 ? extent : 0; left > 0;) {
      // A little off the middle: strides that are powers of two would all meet in one bank of the cache.
      const uint64_t half = (left + 1) / 2 - (left >> skew_bits);
      const auto entry = entries(low, half - 1);
      FANCY_UNROLL
      for (int lane = 0; lane < width; ++lane) {
        // With no branch, which would go either way.
        const int is_passed =
            int{entry[lane] < sought[lane]} | (int{passes[lane]} & int{entry[lane] <= sought[lane]});
        low[lane] += half & (0 - static_cast<uint64_t>(is_passed));
      }
      left -= half;
    }
    if constexpr (std::is_same_v<Result, bool>) {
      if (cursor.active == 0 || extent == 0) return detail::generate<width>([](int) { return false; });
      const auto entry = entries(
          detail::generate<width>([&](int lane) { return detail::min_of(low[lane], extent - 1); }), 0);
      return detail::generate<width>([&](int lane) { return entry[lane] == sought[lane]; });
    } else {
      return detail::generate<width>([&](int lane) {
        return passes_equals && detail::has_lane(nans, lane) ? axis.extent : detail::widen(low[lane]);
      });
    }
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    table.visit(visitor, first, role::index);
    needles.visit(visitor, first + table_leaves, use);
    visitor.parameter(passes_equals);
    visitor.slot(axis, first, table_leaves, first + table_leaves);
  }

 private:
  template <int First, class Cursor, std::size_t... Leaves>
  static FANCY_HD auto table_start([[maybe_unused]] const Cursor& cursor,
                                   std::index_sequence<Leaves...> /*each*/) {
    pack<uint64_t, storage_for<table_leaves>> start;
    ((start[Leaves] = cursor.template at<First + Leaves>(0)), ...);
    return start;
  }
};

}  // namespace fancy::detail
