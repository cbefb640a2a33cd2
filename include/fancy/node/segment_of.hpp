// The node behind fx::segments: the segment that holds a position, found by a short search.
#pragma once

#include <fancy/node/leaves.hpp>

namespace fancy::detail {

/// The first number in [low, high) at which `holds` fails, or `high`. Whatever `holds` says, it ends in
/// range.
FANCY_MAY_CALL_HOST
template <class Holds>
FANCY_HD int64_t partition_point(int64_t low, int64_t high, const Holds& holds) {
  while (low < high) {
    const int64_t middle = low + ((high - low) >> 1);
    const bool is_later = holds(middle);
    low = is_later ? middle + 1 : low;
    high = is_later ? high : middle;
  }
  return low;
}

/// The cursor of a kernel that is working through one segment.
template <class Cursor>
struct segment_cursor : Cursor {
  const int64_t* segment_offsets;
  int64_t segment, segment_begin, segment_end;

  FANCY_HD const segment_cursor& root() const { return *this; }
};

/// Its leaves are the position, and two tables that do not move.
template <class Space>
struct segment_of {
  using value_type = int64_t;
  using space = Space;
  static constexpr tree_facts facts{.leaves = 3, .segment_searches = 1};

  iota<int64_t> position;
  memory<const int64_t, Space> offsets;
  memory<const int64_t, Space> landmarks;  // the segment of every `2^landmark_bits`th position
  int landmark_bits;

  template <int First, class Cursor>
  FANCY_HD pack<int64_t, Cursor::width> load(const Cursor& cursor) const {
    const auto at = position.template load<First>(cursor);
    if constexpr (requires { cursor.root().segment; }) {
      const auto& known = cursor.root();
      const lane_mask within = detail::lanes_where<Cursor::width>(
          [&](int lane) { return at[lane] >= known.segment_begin && at[lane] < known.segment_end; });
      if (known.segment_offsets == offsets.data && (cursor.active & ~within) == 0)
        return detail::generate<Cursor::width>([&](int) { return known.segment; });
    }
    const auto landmark = [&](int later) {
      return detail::generate<Cursor::width>([&](int lane) {
        return detail::has_lane(cursor.active, lane) ? landmarks.data[(at[lane] >> landmark_bits) + later]
                                                     : 0;
      });
    };
    const auto low = landmark(0);
    const auto high = landmark(1);
    return detail::generate<Cursor::width>([&](int lane) {
      return detail::partition_point(low[lane], high[lane],
                                     [&](int64_t segment) { return offsets.data[segment + 1] <= at[lane]; });
    });
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    position.visit(visitor, first, use);
    offsets.visit(visitor, first + 1, use);
    landmarks.visit(visitor, first + 2, use);
    visitor.parameter(landmark_bits);
  }
};

}  // namespace fancy::detail
