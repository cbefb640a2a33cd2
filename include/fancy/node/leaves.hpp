// The two nodes that read an offset: memory loads from it, and iota returns it.
#pragma once

#include <fancy/base/element.hpp>
#include <fancy/base/pack.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// Whether a pack of that size can wait in shared memory; see kernel/parking.hpp.
FANCY_HD constexpr bool can_park(int pack_bytes) {
  return pack_bytes == vector_bytes || pack_bytes == 2 * vector_bytes;
}

/// The elements that the lanes of a cursor stand for in one memory leaf.
template <class T, int Leaf, class Cursor>
struct places {
  using element = T;
  using mode = typename Cursor::mode;
  static constexpr int width = Cursor::width;
  static constexpr bool is_run = Cursor::is_run;
  static constexpr bool may_be_vector = Cursor::has_layout && mode::has_vectors && is_power_of_two(sizeof(T));
  static constexpr bool may_be_parked =
      mode::parks_rows && can_park(sizeof(T) * width) && !requires(Cursor moved) { moved.parent; };

  T* data;
  const Cursor& cursor;

  FANCY_HD lane_mask active() const { return cursor.active; }
  FANCY_HD auto offset(int lane) const { return cursor.template at<Leaf>(lane); }
  FANCY_HD T* operator[](int lane) const { return data + detail::widen(cursor.template at<Leaf>(lane)); }
  FANCY_HD bool is_vector() const {
    return cursor.root().layout.is_vector[Leaf] && cursor.active == all_lanes<width>;
  }

  /// The plan of a mode that steps through lanes sees to it that a step has room for its sign.
  FANCY_HD auto lane_step() const {
    return static_cast<std::make_signed_t<typename mode::offset>>(cursor.root().layout.step[Leaf]);
  }

  FANCY_HD auto load() const {
    using value = std::remove_const_t<T>;
    if constexpr (may_be_vector && mode::aligned_vectors) {
      // The two paths meet as words. As single bytes, the vector would be taken apart only to be put
      // together.
      vector_words<sizeof(T) * width> words;
      if constexpr (may_be_parked) {
        if (cursor.template is_parked<Leaf>()) {
          words = cursor.template parked_words<Leaf, sizeof(words)>();
        } else if (is_vector()) {
          words = detail::load_words<width>((*this)[0]);
        } else {
          words = detail::words_of(load_lanes());
        }
      } else if (is_vector()) {
        constexpr bool read_once = mode::reads_once && !requires { cursor.parent; };
        words = detail::load_words<width, read_once>((*this)[0]);
      } else {
        words = detail::words_of(load_lanes());
      }
      return detail::pack_of<value, width>(words);
    } else {
      // A CPU's reductions load lane by lane, for the reason in base/cpu_features.hpp.
      if constexpr (may_be_vector && !mode::holds_results) {
        if (is_vector()) return detail::load_unaligned<width>((*this)[0]);
      }
      return load_lanes();
    }
  }

  /// With a constant step, lanes are at constant distances from the first, and the optimiser sees where they
  /// are one.
  FANCY_HD auto load_lanes() const
    requires(is_run && is_specialised)
  {
    using value = std::remove_const_t<T>;
    constexpr bool only_masks = requires { requires Cursor::only_masks; };
    const T* first = (*this)[0];
    // An index that the lanes share leaves all of them or none.
    if (!only_masks && active() == 0) return detail::generate<width>([](int) { return zero<value>(); });
    if (lane_step() == 0) {
      const value shared = !only_masks || active() != 0 ? *first : zero<value>();
      // Only a node that moves a cursor counts on zeros in the lanes that it switches off.
      constexpr bool needs_zeros = requires { cursor.parent; };
      return detail::generate<width>([&](int lane) {
        return !needs_zeros || detail::has_lane(active(), lane) ? shared : zero<value>();
      });
    }
    // Three lanes within reach show that the step has room for its sign.
    if ((cursor.root().active & 7) == 7) {
      return detail::generate<width>([&](int lane) {
        return detail::has_lane(active(), lane) ? first[int64_t{lane} * lane_step()] : zero<value>();
      });
    }
    return detail::generate<width>(
        [&](int lane) { return detail::has_lane(active(), lane) ? *(*this)[lane] : zero<value>(); });
  }

  FANCY_HD auto load_lanes() const
    requires(is_run && mode::steps_through_lanes && !is_specialised)
  {
    using value = std::remove_const_t<T>;
    const T* next = (*this)[0];
    const auto step = lane_step();
    if (mode::has_vectors && step == 0 && active() == all_lanes<width>)
      return detail::generate<width>([shared = *next](int) { return shared; });
    return detail::generate<width>([&](int lane) {
      if (lane > 0) next = detail::opaque(next + step);
      return detail::has_lane(active(), lane) ? *next : zero<value>();
    });
  }

  FANCY_HD auto load_lanes() const {
    using value = std::remove_const_t<T>;
    // Full packs are the rule, and predicated loads take twice the instructions.
    if (width > 1 && active() == all_lanes<width>) {
      if constexpr (is_run) {
        const T* first = (*this)[0];
        const auto step = cursor.root().layout.step[Leaf];
        if (step == 1) return detail::generate<width>([&](int lane) { return first[lane]; });
        if (step == 0) return detail::generate<width>([shared = *first](int) { return shared; });
        if constexpr (mode::indices_are_resolved) {
          if (step + 1 == 0) return detail::load_backwards<width>(first);
        }
      } else {
        return detail::generate<width>([&](int lane) { return *(*this)[lane]; });
      }
    }
    return detail::generate<width>(
        [&](int lane) { return detail::has_lane(active(), lane) ? *(*this)[lane] : zero<value>(); });
  }

  FANCY_HD void store(const pack<std::remove_const_t<T>, width>& values) const {
    if constexpr (may_be_vector) {
      if (is_vector()) {
        T* first = (*this)[0];
        if constexpr (mode::aligned_vectors) {
          detail::store_vector(first, values);
        } else {
          detail::for_lanes<width>(all_lanes<width>, [&](int lane) { first[lane] = values[lane]; });
        }
        return;
      }
    }
#if !defined(__CUDA_ARCH__)
    // On a CPU, walking the set bits mispredicts once a pack, where testing each lane would on every other.
    if constexpr (width > 1) {
      for (lane_mask rest = active(); rest != 0; rest &= rest - 1)
        *(*this)[__builtin_ctz(rest)] = values[__builtin_ctz(rest)];
      return;
    }
#endif
    if constexpr (is_run && mode::steps_through_lanes && !is_specialised) {
      T* next = (*this)[0];
      detail::for_lanes<width>(all_lanes<width>, [&](int lane) {
        if (lane > 0) next = detail::opaque(next + lane_step());
        if (detail::has_lane(active(), lane)) *next = values[lane];
      });
    } else {
      detail::for_lanes<width>(active(), [&](int lane) { *(*this)[lane] = values[lane]; });
    }
  }
};

template <class T, class Space>
struct memory {
  using value_type = std::remove_const_t<T>;
  using space = Space;
  using element = T;
  static constexpr tree_facts facts{
      .leaves = 1, .widest = sizeof(T), .narrowest = std::is_same_v<value_type, bool> ? 0 : int{sizeof(T)}};
  static constexpr bool is_addressable = true;
  static constexpr bool only_moves = true;
  static constexpr bool is_writable = !std::is_const_v<T>;

  T* data;

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    const T* from = data;
    if constexpr (First == Cursor::mode::staged_leaf) from = static_cast<const T*>(cursor.root().staged);
    if constexpr (std::is_same_v<value_type, bool>) {
      // Any byte but zero is true, which C++ does not promise of a bool.
      const auto bytes =
          places<const unsigned char, First, Cursor>{reinterpret_cast<const unsigned char*>(from), cursor}
              .load();
      return detail::generate<Cursor::width>([&](int lane) { return bytes[lane] != 0; });
    } else {
      return places<const T, First, Cursor>{from, cursor}.load();
    }
  }

  FANCY_MAY_CALL_HOST
  template <int First, class Cursor, class Use>
  FANCY_HD void locate(const Cursor& cursor, const Use& use) const {
    use(places<T, First, Cursor>{data, cursor});
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    visitor.memory(data, first, use);
  }
};

template <class T>
struct iota {
  using value_type = T;
  using space = anywhere;
  static constexpr tree_facts facts{.leaves = 1};

  int64_t origin = 0;
  /// Apart from the steps, which must span less than 2^62. The values may span all of 2^64, and so wrap.
  uint64_t scale = 1;

  template <int First, class Cursor>
  FANCY_HD pack<T, Cursor::width> load(const Cursor& cursor) const {
    return detail::generate<Cursor::width>([&](int lane) {
      return static_cast<T>(static_cast<uint64_t>(origin) + scale * cursor.template at<First>(lane));
    });
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    visitor.iota(origin, scale, first, use);
  }
};

}  // namespace fancy::detail
