// The elements that a pack's lanes stand for in one memory leaf, and the ways to load and store them.
//
// These types name neither the leaf nor the cursor, so that a file has few instances of them.
#pragma once

#include <fancy/base/spliced_store.hpp>
#include <fancy/node/cursor.hpp>

namespace fancy::detail {

/// Lanes that are `step` apart. Indices have moved them all by `moved`, which may be wider than the rest.
template <class Offset, class Distance, int Width, bool StepsFromFirst>
struct even_lanes {
  static constexpr int width = Width;
  static constexpr bool is_run = true;
  static constexpr bool steps_from_first = StepsFromFirst;

  Offset first, step;
  Distance moved;
  bool step_has_sign;  // three lanes are within reach, so the step is under half of it

  static FANCY_HD uint32_t steps_to(int lane) { return lane; }
  FANCY_HD Offset unmoved(int lane) const { return first + static_cast<Offset>(lane) * step; }
  FANCY_HD auto operator[](int lane) const { return unmoved(lane) + moved; }
};

/// The same, where each end of a row that a lane has passed adds `carry`.
template <class Offset, int Width>
struct carried_lanes {
  static constexpr int width = Width;
  static constexpr bool is_run = false;

  Offset first, step, carry;
  const Offset (&ends_before)[Width];

  FANCY_HD Offset operator[](int lane) const {
    return lane == 0 ? first : first + static_cast<Offset>(lane) * step + ends_before[lane] * carry;
  }
};

/// Lanes that are each some steps from the first.
template <int Width>
struct counted_lanes {
  static constexpr int width = Width;
  static constexpr bool is_run = false;
  static constexpr bool steps_from_first = true;

  uint32_t first, step;
  const uint32_t (&counts)[Width];

  FANCY_HD uint32_t steps_to(int lane) const { return counts[lane]; }
  FANCY_HD uint32_t operator[](int lane) const { return lane == 0 ? first : first + counts[lane] * step; }
};

template <class Offset, int Width>
struct listed_lanes {
  static constexpr int width = Width;
  static constexpr bool is_run = false;

  Offset offsets[Width];

  FANCY_HD Offset operator[](int lane) const { return offsets[lane]; }
};

/// With `HasLayout`, the plan has said whether one access covers a full pack.
template <class T, class Mode, class Lanes, bool HasLayout>
struct places {
  using element = T;
  using value = std::remove_const_t<T>;
  using mode = Mode;
  static constexpr int width = Lanes::width;
  static constexpr bool is_run = Lanes::is_run;
  static constexpr bool may_be_vector = HasLayout && Mode::has_vectors && is_power_of_two(sizeof(T));

  T* data;
  Lanes offset;
  lane_mask active;
  bool is_vector;
  bool is_shared;  // all lanes are at one place, and those that are off may read it too

  FANCY_HD T* operator[](int lane) const {
    if constexpr (steps_from_first<Lanes>) {
      if (lane > 0) return detail::stepped(data + offset[0], offset.steps_to(lane), offset.step);
    }
    return data + detail::widen(offset[lane]);
  }

  FANCY_HD pack<value, width> load() const {
    if constexpr (may_be_vector && Mode::aligned_vectors) {
      return detail::pack_of<value, width>(load_words());
    } else {
      // A CPU's reductions load lane by lane, for the reason in base/cpu_features.hpp.
      if constexpr (may_be_vector && !Mode::holds_results) {
        if (is_vector) return detail::load_unaligned<width>((*this)[0]);
      }
      return load_lanes();
    }
  }

  /// The paths meet as words. As single bytes, a vector would be taken apart only to be put together.
  template <bool ReadOnce = false>
  FANCY_HD auto load_words() const {
    vector_words<sizeof(T) * width> words;
    if (is_vector) {
      words = detail::load_words<width, ReadOnce>((*this)[0]);
    } else if ((is_shared && (Mode::shares_loads || width > 4)) || Mode::has_plain_leaves) {
      words = detail::words_of(load_shared());
    } else if constexpr (integer<value> && sizeof(T) == 1 && width >= 4 && !is_specialised) {
      words = detail::low_bytes_of(load_apart<uint32_t>());
    } else {
      words = detail::words_of(load_apart<value>());
    }
    return words;
  }

  FANCY_HD void store(const pack<value, width>& values) const {
    if constexpr (may_be_vector) {
      if (is_vector) {
        T* first = (*this)[0];
        if constexpr (Mode::aligned_vectors) {
          detail::store_vector(first, values);
        } else {
          FANCY_FOR(lane, width) { first[lane] = values[lane]; };
        }
        return;
      }
    }
#if !defined(__CUDA_ARCH__)
    // On a CPU, walking the set bits mispredicts once a pack, where testing each lane would on every other.
    if constexpr (width > 1) {
      for (lane_mask rest = active; rest != 0; rest &= rest - 1)
        *(*this)[__builtin_ctz(rest)] = values[__builtin_ctz(rest)];
      return;
    }
#else
    if constexpr (is_run && sizeof(T) <= Mode::widest_spliced && makes_spliceable_pack(sizeof(T), width)) {
      // A struct need not be aligned to its size.
      const bool is_whole = alignof(T) == sizeof(T) || reinterpret_cast<uint64_t>(data) % sizeof(T) == 0;
      if (is_whole && offset.step == 1 && active == all_lanes<width>)
        return detail::store_spliced((*this)[0], values);
    }
    if constexpr (is_run && !is_specialised && Mode::uniform_indices && !steps_from_first<Lanes>) {
      if constexpr (sizeof(offset.first) == 4)
        return detail::for_lanes<width>(lanes_to_test(), [&, address_of = lane_addresses()](int lane) {
          *address_of(lane) = values[lane];
        });
    }
#endif
    detail::for_lanes<width>(lanes_to_test(), [&](int lane) { *(*this)[lane] = values[lane]; });
  }

 private:
  FANCY_HD pack<value, width> load_lanes() const {
    // For a few lanes and no vector, the branch would cost more than their loads.
    if constexpr (HasLayout && (Mode::has_vectors || !Mode::on_device || width > 4)) {
      if (is_shared) return load_shared();
    }
    return load_apart<value>();
  }

  FANCY_HD pack<value, width> load_shared() const {
    return detail::generate<width>([one = *(*this)[0]](int) { return one; });
  }

  template <class As>
  FANCY_HD pack<As, width> load_apart() const {
    if constexpr (is_run) {
      if constexpr (is_specialised) {
        // With a constant step, the lanes are at constant distances from the first.
        const auto step = static_cast<std::make_signed_t<decltype(offset.step)>>(offset.step);
        if (offset.step_has_sign)
          return load_each<As>([&](int lane) { return (*this)[0] + int64_t{lane} * step; });
      } else if constexpr (Mode::on_device) {
        // A first lane that is off may lie before the lowest offset, and have wrapped round.
        const bool starts_within = sizeof(offset.first) == 8 || offset.first + width > offset.first;
        if (!Mode::holds_results && offset.step == 1 && starts_within)
          return load_each<As>([first = detail::opaque((*this)[0])](int lane) { return first + lane; });
      } else if (active == all_lanes<width>) {
        const T* first = (*this)[0];
        if (offset.step == 1) return detail::generate<width>([&](int lane) -> As { return first[lane]; });
        if constexpr (Mode::indices_are_resolved && std::is_same_v<As, value>) {
          if (offset.step + 1 == 0) return detail::load_backwards<width>(first);
          if constexpr (Mode::has_unit_steps) return load_shared();
        }
      }
    } else if constexpr (width > 1 && !Mode::masks_often) {
      // Full packs are the rule, and need no predicates.
      if (active == all_lanes<width>)
        return detail::generate<width>([&](int lane) -> As { return *(*this)[lane]; });
    }
#if defined(__CUDA_ARCH__)
    // Two instructions for each lane. Left to itself, the optimiser adds the parts up again for each.
    if constexpr (is_run && !is_specialised && Mode::on_device && !steps_from_first<Lanes>) {
      if constexpr (sizeof(offset.first) == 8) {
        T* next = (*this)[0];
        return detail::generate<width>([&](int lane) -> As {
          if (lane > 0) next = detail::opaque(next + detail::widen(offset.step));
          return detail::has_lane(active, lane) ? *next : zero<value>();
        });
      } else {
        return load_each<As>(lane_addresses());
      }
    }
#endif
    return load_each<As>([&](int lane) { return (*this)[lane]; });
  }

  FANCY_HD auto lane_addresses() const {
    constexpr bool is_far = sizeof(offset.moved) == 8;
    return [&, start = detail::opaque(data + (is_far ? detail::widen(offset.moved) : 0))](int lane) {
      return start + (is_far ? offset.unmoved(lane) : offset[lane]);
    };
  }

  /// Left to itself, a GPU's optimiser gives each lane's bit a register for the whole of a kernel.
  FANCY_HD lane_mask lanes_to_test() const {
    return HasLayout && !Mode::holds_results ? detail::made_afresh(active) : active;
  }

  template <class As, class Address>
  FANCY_HD pack<As, width> load_each(const Address& address_of) const {
    return detail::generate<width>([&, lanes = lanes_to_test()](int lane) -> As {
      return detail::has_lane(lanes, lane) ? *address_of(lane) : zero<value>();
    });
  }
};

template <int Leaf, class T, class Cursor>
FANCY_HD auto places_at(T* data, const Cursor& cursor) {
  using mode = typename Cursor::mode;
  using total = decltype(cursor.template at<Leaf>(0));
  constexpr int width = Cursor::width;
  bool is_vector = false, is_shared = false;
  if constexpr (Cursor::has_layout) {
    is_vector =
        (mode::has_only_vectors || cursor.root().layout.is_vector[Leaf]) && cursor.active == all_lanes<width>;
    // A border counts on zeros in the lanes that it switches off.
    is_shared = !Cursor::only_masks && cursor.root().stays(Leaf) && cursor.active != 0;
  }
  if constexpr (Cursor::is_run) {
    using lanes = even_lanes<typename mode::offset, total, width, steps_from_first<Cursor>>;
    const auto& root = cursor.root();
    return places<T, mode, lanes, true>{
        data,
        {root.first[Leaf], root.layout.step[Leaf], cursor.template at<Leaf>(0) - root.first[Leaf],
         (root.active & 7) == 7},
        cursor.active,
        is_vector,
        is_shared};
  } else if constexpr (Cursor::has_layout) {
    // Listed, every lane's offset would be worked out for a vector too.
    const auto& root = cursor.root();
    return places<T, mode, carried_lanes<total, width>, true>{
        data,
        {cursor.template at<Leaf>(0), root.layout.step[Leaf], root.carry[Leaf], root.ends_before},
        cursor.active,
        is_vector,
        is_shared};
  } else if constexpr (steps_from_first<Cursor> && is_layered<Cursor>) {
    return places<T, mode, counted_lanes<width>, false>{
        data, {cursor.first[Leaf], cursor.layout.step[Leaf], cursor.layer}, cursor.active, false, false};
  } else {
    places<T, mode, listed_lanes<total, width>, false> where{data, {}, cursor.active, false, false};
    FANCY_FOR(lane, width) { where.offset.offsets[lane] = cursor.template at<Leaf>(lane); };
    return where;
  }
}

}  // namespace fancy::detail
