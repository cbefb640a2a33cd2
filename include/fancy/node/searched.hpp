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
    const auto extent = static_cast<uint64_t>(axis.extent);
    constexpr bool on_device = Cursor::mode::on_device;
    const search_place place{start, cursor.root().faults, cursor.active};
    auto low = detail::generate<width>([](int) { return uint64_t{0}; });
    if (on_device && width > 1 && bare_memory<Table> && extent > most_cached) {
      // So many searches at once would evict each other's last few entries. The lanes take turns at lane 0.
      auto waiting = sought;
      auto waiting_passes = passes;
      FANCY_NO_UNROLL
      for (int turn = 0; turn < width; ++turn) {
        const uint64_t found =
            descend<on_device>(place, detail::generate<1>([&](int) { return waiting[0]; }),
                               detail::generate<1>([&](int) { return waiting_passes[0]; }))[0];
        FANCY_UNROLL
        for (int lane = 1; lane < width; ++lane) {
          waiting[lane - 1] = waiting[lane];
          waiting_passes[lane - 1] = waiting_passes[lane];
          low[lane - 1] = low[lane];
        }
        low[width - 1] = found;
      }
    } else {
      low = descend<on_device>(place, sought, passes);
    }
    if constexpr (std::is_same_v<Result, bool>) {
      if (cursor.active == 0 || extent == 0) return detail::generate<width>([](int) { return false; });
      const auto entry = entries<on_device>(
          place, detail::generate<width>([&](int lane) { return detail::min_of(low[lane], extent - 1); }), 0);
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
  /// The entries of a table that stays in a multiprocessor's cache.
  static constexpr uint64_t most_cached = (256 << 10) / sizeof(typename Table::value_type);

  struct search_place {
    pack<uint64_t, storage_for<table_leaves>> start;
    const fault_sink& faults;
    lane_mask active;
  };

  template <bool OnDevice, int Width>
  FANCY_HD auto entries(const search_place& place, const pack<uint64_t, Width>& at, uint64_t further) const {
    // Plain memory can be read for any lane, which saves the predicates.
    spread_cursor<walk_mode<uint64_t, OnDevice, false, false>, Width, table_leaves> probe{
        place.faults, bare_memory<Table> ? all_lanes<Width> : place.active, {}};
    FANCY_UNROLL
    for (int k = 0; k < Width * table_leaves; ++k) {
      const auto step = static_cast<uint64_t>(axis.step[k / Width]);
      probe.offsets[k % Width][k / Width] = place.start[k / Width] + further * step + at[k % Width] * step;
    }
    const auto loaded = table.template load<0>(probe);
    return detail::generate<Width>([&](int lane) { return detail::convert<compared>(loaded[lane]); });
  }

  template <bool OnDevice, int Width>
  FANCY_HD auto descend(const search_place& place, const pack<compared, Width>& sought,
                        const pack<bool, Width>& passes) const {
    auto low = detail::generate<Width>([](int) { return uint64_t{0}; });
    FANCY_NO_UNROLL
    for (uint64_t left = place.active != 0 ? axis.extent : 0; left > 0;) {
      // A little off the middle: strides that are powers of two would all meet in one bank of the cache.
      const uint64_t half = (left + 1) / 2 - left / 32;
      const auto entry = entries<OnDevice>(place, low, half - 1);
      FANCY_UNROLL
      for (int lane = 0; lane < Width; ++lane) {
        // With no branch, which would go either way.
        const int is_passed =
            int{entry[lane] < sought[lane]} | (int{passes[lane]} & int{entry[lane] <= sought[lane]});
        low[lane] += half & (0 - static_cast<uint64_t>(is_passed));
      }
      left -= half;
    }
    return low;
  }

  template <int First, class Cursor, std::size_t... Leaves>
  static FANCY_HD auto table_start([[maybe_unused]] const Cursor& cursor,
                                   std::index_sequence<Leaves...> /*each*/) {
    pack<uint64_t, storage_for<table_leaves>> start;
    ((start[Leaves] = cursor.template at<First + Leaves>(0)), ...);
    return start;
  }
};

}  // namespace fancy::detail
