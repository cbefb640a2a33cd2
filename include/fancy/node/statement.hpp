// A statement is the root of a tree: it loads a value and has a writer put it into a target.
#pragma once

#include <fancy/base/target_atomic.hpp>
#include <fancy/base/warp_merge.hpp>
#include <fancy/node/twins.hpp>

namespace fancy::detail {

/// The writer of `=`.
struct overwrite {
  static constexpr bool accumulates = false;

  template <class Places, class U>
  FANCY_HD void operator()(const Places& where, const pack<U, Places::width>& values) const {
    where.store(detail::generate<Places::width>(
        [&](int lane) { return detail::convert<typename Places::element>(values[lane]); }));
  }
};

/// Writes nothing, which leaves of a statement only its index checks.
struct discard {
  static constexpr bool accumulates = false;

  template <class Places, class Values>
  FANCY_HD void operator()(const Places& /*where*/, const Values& /*values*/) const {}
};

/// The writer of `add_at` and its kin. It needs no atomics where no two threads meet: on the CPU, and when
/// it is `Exclusive`.
template <class Op, bool Exclusive = false>
struct accumulate {
  using operation = Op;
  static constexpr bool accumulates = true;

  Op op;
  target_bounds bounds = {};
  warp_merger merger = {};

  template <class Places, class U>
  FANCY_HD void operator()(const Places& where, const pack<U, Places::width>& values) const {
    using T = typename Places::element;
    constexpr int width = Places::width;
    constexpr bool on_device = Places::mode::on_device;
    if constexpr (on_device && !Exclusive) {
      const auto merge = [&](const auto& a, const auto& b) { return detail::combine<true>(op, a, b); };
      if constexpr (Places::may_be_vector && can_merge_updates<Op, T, U> && has_vector_atomic<T, Op, width>) {
        auto total = values;
        const auto merge_packs = [&](const auto& a, const auto& b) {
          return detail::generate<width>([&](int lane) { return merge(a[lane], b[lane]); });
        };
        if (merger.leads(where.is_vector, where.offset[0], total, merge_packs))
          detail::vector_atomic(where[0], total, op);
        if (where.is_vector) return;
      }
      lane_mask pending = where.active;
      constexpr bool looks_first = is_one_of<Op, smaller, larger> && std::is_same_v<T, U> && sizeof(T) <= 8;
      if constexpr (looks_first) {
        // An extreme only ever moves one way, so an update that loses to what is there now is not needed.
        using bits = unsigned_of_size<sizeof(T)>;
        const auto seen = detail::generate<width>([&](int lane) {
          return has_lane(pending, lane) ? detail::peek(reinterpret_cast<bits*>(where[lane])) : bits{};
        });
        pending &= detail::lanes_where<width>([&](int lane) {
          return detail::bits_as<bits>(merge(detail::bits_as<T>(seen[lane]), values[lane])) != seen[lane];
        });
        if (!anyone_in_warp(pending != 0)) return;
      }
      detail::for_lanes<width>(all_lanes<width>, [&](int lane) {
        U value = values[lane];
        bool updates = has_lane(pending, lane);
        // The lanes of a run are one thread's, so only other cursors have neighbours to merge with.
        if constexpr (can_merge_updates<Op, T, U> && !Places::is_run)
          updates = merger.leads(updates, where.offset[lane], value, merge);
        if constexpr (half_float<T> && std::is_same_v<T, U> && std::is_same_v<Op, plus> && !Places::is_run)
          updates = detail::add_halves_together(updates, where[lane], value);
        if constexpr (looks_first) {
          if (updates) detail::apply_winner_within(bounds, where[lane], value, op);
        } else {
          if (updates) detail::atomic_combine_within(bounds, where[lane], value, op);
        }
      });
    } else {
      if constexpr (Places::may_be_vector) {
        if (where.is_vector) {
          const auto old = where.load();
          return where.store(detail::generate<width>(
              [&](int lane) { return detail::combine<on_device>(op, old[lane], values[lane]); }));
        }
      }
      detail::for_lanes<width>(where.active, [&](int lane) {
        const T next = detail::combine<on_device>(op, *where[lane], values[lane]);
        // Most updates of an extreme change nothing, and a store would make the next one wait.
        if constexpr (is_one_of<Op, smaller, larger> && std::is_arithmetic_v<T> && std::is_same_v<T, U>) {
          if (next == *where[lane]) return;
        }
        *where[lane] = next;
      });
    }
  }
};

template <int First, class Target, class Cursor, class Values, class Writer>
FANCY_HD void write_to(const Target& target, const Cursor& cursor, const Values& values,
                       const Writer& writer) {
  if constexpr (has_several_targets<Target>) {
    target.template write_each<First>(cursor, values, writer);
  } else {
    target.template locate<First>(cursor, [&](const auto& where) { writer(where, values); });
  }
}

/// The target's leaves come first, then the value's.
template <class Writer, class Target, class Value>
struct statement {
  using writer_type = Writer;
  using target_type = Target;
  using value_node = Value;
  static constexpr tree_facts facts = Target::facts + Value::facts;
  static constexpr int value_leaf = leaves_of<Target>;
  using sites = sites_of<Value, value_leaf>;
  template <class Offset>
  static constexpr bool has_room_for_twins = sizeof(Offset) * (offsets_of<Target> + offsets_of<Value>) <= 128;

  Writer writer;
  Target target;
  Value value;
  uint64_t twins = 0;

  template <class Cursor>
  FANCY_HD auto load(const Cursor& cursor) const {
    using mode = typename Cursor::mode;
    constexpr bool has_room = !mode::on_device || has_room_for_twins<typename mode::offset>;
    // Every bind must resolve its own indices, and a specialised kernel's optimiser finds twins by itself.
    if constexpr (sites::kinds > 0 && has_room && !mode::resolves_indices && !is_specialised) {
      kept_bytes<sites::widest * Cursor::width> kept[sites::kinds][most_kept_sites];
      // A site within a skipped one keeps nothing, and g++ cannot see that nothing recalls it.
      if constexpr (!mode::on_device) ::memset(kept, 0, sizeof(kept));
      return value.template load<value_leaf>(remembering_cursor<Cursor, sites>{cursor, twins, kept});
    } else {
      return value.template load<value_leaf>(cursor);
    }
  }

  template <class Cursor, class Values>
  FANCY_HD void write(const Cursor& cursor, const Values& values) const {
    detail::write_to<0>(target, cursor, values, writer);
  }

  template <class Cursor>
  FANCY_HD void run(const Cursor& cursor) const {
    write(cursor, load(cursor));
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role /*use*/) {
    target.visit(visitor, first, role::written);
    value.visit(visitor, first + value_leaf, role::value);
  }
};

}  // namespace fancy::detail
