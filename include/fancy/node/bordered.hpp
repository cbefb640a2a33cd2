// The node behind pad, roll and concatenate once a statement is straightened. Its body's leaves walk on as if
// the body had no ends, and it steps in only where a position lies beyond one.
#pragma once

#include <fancy/node/border.hpp>
#include <fancy/node/leaves.hpp>

namespace fancy::detail {

/// Added to the first position of a resolved piece that is missed. Resolved positions have no other use.
inline constexpr uint64_t missed_mark = uint64_t{1} << 63;

FANCY_HD constexpr bool is_marked(uint64_t offset) { return offset + missed_mark / 2 >= missed_mark; }

/// For a resolved piece that no border misses.
template <class Mode>
struct within_borders : Mode {
  static constexpr bool may_be_missed = false;
};

/// The body's leaves come first, then a position for each border. Without `Corrects`, borders only miss, and
/// what they miss is zero.
template <class Body, int Count, bool Corrects>
struct bordered {
  using value_type = typename Body::value_type;
  using space = typename Body::space;
  static constexpr int body_leaves = leaves_of<Body>;
  static constexpr tree_facts facts = [] {
    tree_facts all = Body::facts + tree_facts{.leaves = Count, .borders = Count};
    all.corrected_leaves = detail::largest(all.corrected_leaves, Corrects ? body_leaves : 0);
    all.gathered_leaf = -1;  // a copy of what its index can reach would not hold what a correction can
    return all;
  }();

  struct side : border {
    iota<std::int32_t> position;
    uint32_t step[storage_for<body_leaves>];
  };

  Body body;
  side sides[Count];
  value_type fill;
  bool some_side_corrects = false;

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    // A reduction resolves its indices for whole lines, and so tests the borders within each.
    constexpr bool has_pieces = !Cursor::mode::holds_results;
    if constexpr (has_pieces && Cursor::mode::indices_are_resolved) {
      return piece_is_missed<First>(cursor) ? filled<Cursor>() : body.template load<First>(cursor);
    } else {
      // The commonest case, in a quarter of the instructions.
      if constexpr (Corrects && bare_memory<Body> && Cursor::is_run) {
        if (cursor.root().layout.is_vector[First] && cursor.active == all_lanes<Cursor::width> &&
            holds_run<First>(cursor))
          return body.template load<First>(cursor);
      }
      if constexpr (is_layered<Cursor> && !is_specialised) {
        auto moved = cursor.root();
        const lanes_are found = correct_layers<First>(moved);
        if (found == lanes_are::within) return body.template load<First>(moved);
        if (found == lanes_are::missed) return filled<Cursor>();
      }
      const lane_mask active = cursor.active & ~missed_lanes<First>(cursor);
      if constexpr (has_pieces && Cursor::mode::resolves_indices) {
        resolve_piece<First>(cursor);
        if (active == 0) cursor.root().resolved[First + body_leaves] += missed_mark;
      }
      if constexpr ((Cursor::is_run || Cursor::width == 1) && !(is_specialised && bare_memory<Body>)) {
        if (active == 0) return filled<Cursor>();
      }
      auto result = load_body<First>(cursor, active);
      // A memory leaf has read zeros there already.
      if (Corrects || !bare_memory<Body>) {
        if (active != all_lanes<Cursor::width>)
          detail::for_lanes<Cursor::width>(~active, [&](int lane) { result[lane] = fill; });
      }
      return result;
    }
  }

  template <int First, class Cursor>
  static FANCY_HD bool piece_is_missed(const Cursor& resolved) {
    return Cursor::mode::may_be_missed && detail::is_marked(resolved.template at<First + body_leaves>(0));
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    body.visit(visitor, first, use);
    for (int k = 0; k < Count; ++k) {
      sides[k].position.visit(visitor, first + body_leaves + k, use);
      visitor.parameter(sides[k]);
    }
    visitor.parameter(fill);
  }

 private:
  template <class Cursor>
  FANCY_HD pack<value_type, Cursor::width> filled() const {
    return detail::generate<Cursor::width>([&](int) { return fill; });
  }

  template <int First, int K, class Cursor>
  FANCY_HD std::int32_t position_at(const Cursor& cursor, int lane) const {
    return static_cast<std::int32_t>(
        static_cast<uint32_t>(sides[K].position.origin) +
        static_cast<uint32_t>(cursor.template at<First + body_leaves + K>(lane)));
  }

  /// Finds how far along the row every border does what it does at the cursor.
  template <int First, int K = 0, class Cursor>
  FANCY_HD void resolve_piece([[maybe_unused]] const Cursor& cursor) const {
    if constexpr (K < Count) {
      const side& edge = sides[K];
      const auto& probe = cursor.root();
      const auto step = static_cast<std::int32_t>(probe.layout.step[First + body_leaves + K]);
      std::int32_t position = position_at<First, K>(cursor, 0);
      if (Corrects && edge.corrects() && !edge.contains(position)) {
        const uint32_t by = edge.correction(position);
        for (int leaf = 0; leaf < body_leaves; ++leaf)
          probe.resolved[First + leaf] += static_cast<std::int32_t>(by * edge.step[leaf]);
        if (edge.wraps()) {
          position = static_cast<std::int32_t>(position + by);
        } else if (step != 0) {
          *probe.missed = true;
        }
      }
      if (step != 0)
        probe.piece_columns = detail::min_of(probe.piece_columns, edge.steps_to_cross(position, step));
      resolve_piece<First, K + 1>(cursor);
    }
  }

  /// The two ends of a run speak for the lanes between them.
  template <int First, int K = 0, class Cursor>
  FANCY_HD bool holds_run([[maybe_unused]] const Cursor& cursor) const {
    if constexpr (K == Count) {
      return true;
    } else {
      return sides[K].contains(position_at<First, K>(cursor, 0)) &&
             sides[K].contains(position_at<First, K>(cursor, Cursor::width - 1)) &&
             holds_run<First, K + 1>(cursor);
    }
  }

  enum class lanes_are : std::uint8_t { within, missed, unlike };

  /// Corrects all layered lanes at once, if each border has them within it or at one position.
  template <int First, int K = 0, class Cursor>
  FANCY_HD lanes_are correct_layers([[maybe_unused]] Cursor& layered) const {
    if constexpr (K == Count) {
      return lanes_are::within;
    } else {
      if (const side& edge = sides[K]; Count == 1 || edge.outside != border::effect::none) {
        const std::int32_t first = position_at<First, K>(layered, 0);
        const uint32_t rise = layered.last_layer * layered.layout.step[First + body_leaves + K];
        if (!edge.contains(first) || !edge.contains(static_cast<std::int32_t>(first + rise))) {
          if (rise != 0) return lanes_are::unlike;
          if (edge.outside == border::effect::misses) return lanes_are::missed;
          const uint32_t by = Corrects && edge.corrects() ? edge.correction(first) : 0;
          FANCY_FOR(leaf, body_leaves) { layered.first[First + leaf] += by * edge.step[leaf]; };
        }
      }
      return correct_layers<First, K + 1>(layered);
    }
  }

  template <int First, int K = 0, class Cursor>
  FANCY_HD lane_mask missed_lanes([[maybe_unused]] const Cursor& cursor) const {
    if constexpr (K == Count) {
      return 0;
    } else {
      const border& edge = sides[K];
      const lane_mask others = missed_lanes<First, K + 1>(cursor);
      if (edge.outside != border::effect::misses) return others;
      // The last of four lanes that take no vector may be too far out for 32 bits.
      if constexpr (Cursor::is_run && ((!is_specialised && Cursor::mode::has_vectors) || Cursor::width > 4)) {
        const std::int32_t first = position_at<First, K>(cursor, 0);
        const std::int32_t last = position_at<First, K>(cursor, Cursor::width - 1);
        if (edge.contains(first) && edge.contains(last)) return others;
        if (detail::max_of(first, last) < 0 || detail::min_of(first, last) >= edge.extent)
          return all_lanes<Cursor::width>;
      }
      return others | detail::lanes_where<Cursor::width>(
                          [&](int lane) { return !edge.contains(position_at<First, K>(cursor, lane)); });
    }
  }

  template <int First, class Cursor>
  FANCY_HD auto load_body(const Cursor& cursor, lane_mask active) const {
    if constexpr (!Corrects) {
      return body.template load<First>(moved_cursor<Cursor, First, 0, 1>{cursor, active, {}});
    } else {
      const bool may_correct = is_specialised || some_side_corrects;
      if constexpr (Cursor::is_run) {
        moved_cursor<Cursor, First, body_leaves, 1, std::int32_t> run{cursor, active, {}};
        if (!may_correct || try_correct_run<First>(run)) return body.template load<First>(run);
      }
      moved_cursor<Cursor, First, body_leaves, Cursor::width, std::int32_t> lanes{cursor, active, {}};
      if (may_correct) correct_lanes<First>(lanes);
      return body.template load<First>(lanes);
    }
  }

  /// Moves all lanes alike, if that is what the borders ask for.
  template <int First, int K = 0, class Moved>
  FANCY_HD bool try_correct_run([[maybe_unused]] Moved& run) const {
    if constexpr (K == Count) {
      return true;
    } else {
      if (const side& edge = sides[K]; edge.corrects()) {
        const std::int32_t first = position_at<First, K>(run.parent, 0);
        const std::int32_t last = position_at<First, K>(run.parent, Moved::width - 1);
        // With no vector to gain, a warp does better on one path than on two, each with its wait for memory.
        if (Moved::mode::on_device && first != last && !run.root().layout.is_vector[First]) return false;
        if (!edge.contains(first) || !edge.contains(last)) {
          const uint32_t by = edge.correction(first);
          if (first != last && by != edge.correction(last)) return false;
          move(run, edge, 0, by);
        }
      }
      return try_correct_run<First, K + 1>(run);
    }
  }

  template <int First, int K = 0, class Moved>
  FANCY_HD void correct_lanes([[maybe_unused]] Moved& lanes) const {
    if constexpr (K < Count) {
      if (const side& edge = sides[K]; edge.corrects()) {
        uint32_t furthest = 0;
        const auto positions = detail::generate<Moved::width>([&](int lane) {
          const std::int32_t position = position_at<First, K>(lanes.parent, lane);
          furthest = detail::max_of(furthest, static_cast<uint32_t>(position));
          return position;
        });
        if (furthest >= static_cast<uint32_t>(edge.extent)) {
          const auto by =
              edge.outside == border::effect::folds
                  ? detail::generate<Moved::width>([&](int lane) { return edge.fold(positions[lane]); })
                  : detail::generate<Moved::width>([&](int lane) { return edge.cycle(positions[lane]); });
          detail::for_lanes<Moved::width>(all_lanes<Moved::width>,
                                          [&](int lane) { move(lanes, edge, lane, by[lane]); });
        }
      }
      correct_lanes<First, K + 1>(lanes);
    }
  }

  template <class Moved>
  static FANCY_HD void move(Moved& moved, const side& edge, int lane, uint32_t by) {
    FANCY_FOR(leaf, body_leaves) {
      moved.distance[leaf][lane] =
          static_cast<std::int32_t>(moved.distance[leaf][lane] + by * edge.step[leaf]);
    };
  }
};

}  // namespace fancy::detail
