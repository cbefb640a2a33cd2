// The two nodes that read an offset: memory loads from it, and iota returns it.
#pragma once

#include <fancy/base/element.hpp>
#include <fancy/node/places.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// Whether a pack of that size can wait in shared memory; see kernel/parking.hpp.
FANCY_HD constexpr bool can_park(int pack_bytes) {
  return pack_bytes == vector_bytes || pack_bytes == 2 * vector_bytes;
}

template <class T, int Width>
FANCY_HD lane_mask nonzero_lanes(const pack<T, Width>& values) {
  return detail::lanes_where<Width>([&](int lane) { return detail::convert<bool>(values[lane]); });
}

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
    using mode = typename Cursor::mode;
    constexpr int width = Cursor::width;
    if constexpr (std::is_same_v<value_type, bool>) {
      // Any byte but zero is true, which C++ does not promise of a bool.
      const memory<const unsigned char, Space> as_bytes{reinterpret_cast<const unsigned char*>(data)};
      const auto bytes = as_bytes.template load<First>(cursor);
      return detail::generate<width>([&](int lane) { return bytes[lane] != 0; });
    } else if constexpr (mode::reads_sheets) {
      return cursor.root().template in_sheet<First, width>(data, cursor.active).load();
    } else if constexpr (requires { cursor.shift; }) {
      return detail::generate<width>([&, where = detail::places_at<First>(data, cursor)](int lane) {
        return where[First == Cursor::shared_leaf ? 0 : lane][cursor.shift];
      });
    } else {
      const T* from = data;
      if constexpr (First == mode::staged_leaf) from = static_cast<const T*>(cursor.root().staged);
      auto where = detail::places_at<First>(from, cursor);
      if constexpr (is_layered<Cursor>) where.active = all_lanes<width>;
      if constexpr (requires { Cursor::shared_leaf; }) {
        where.is_shared = First == Cursor::shared_leaf && cursor.active != 0;
        where.is_vector = where.is_vector && First != Cursor::shared_leaf;
      }
      constexpr bool is_plain_pack = decltype(where)::may_be_vector && !requires { cursor.parent; };
      if constexpr (is_plain_pack && mode::parks_rows && can_park(sizeof(T) * width)) {
        vector_words<sizeof(T) * width> words;
        if (cursor.template is_parked<First>()) {
          words = cursor.template parked_words<First, sizeof(words)>();
        } else {
          words = where.load_words();
        }
        return detail::pack_of<value_type, width>(words);
      } else if constexpr (is_plain_pack && mode::reads_once) {
        return detail::pack_of<value_type, width>(where.template load_words<true>());
      } else {
        return where.load();
      }
    }
  }

  FANCY_MAY_CALL_HOST
  template <int First, class Cursor, class Use>
  FANCY_HD void locate(const Cursor& cursor, const Use& use) const {
    if constexpr (Cursor::mode::reads_sheets) {
      use(cursor.root().template in_sheet<First, Cursor::width>(data, cursor.active));
    } else {
      use(detail::places_at<First>(data, cursor));
    }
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
  static constexpr tree_facts facts{.leaves = 1, .has_wide_counts = sizeof(T) == 8};

  int64_t origin = 0;
  /// Apart from the steps, which must span less than 2^62. The values may span all of 2^64, and so wrap.
  uint64_t scale = 1;

  template <int First, class Cursor>
  FANCY_HD pack<T, Cursor::width> load(const Cursor& cursor) const {
    using mode = typename Cursor::mode;
    // Where indices move leaves in 32 bits, the plan has seen that the values fit those too.
    if constexpr (mode::on_device && (sizeof(T) <= 4 || sizeof(typename mode::distance) == 4)) {
      const auto at = [&](int lane) {
        return static_cast<uint32_t>(origin) +
               static_cast<uint32_t>(scale) * static_cast<uint32_t>(cursor.template at<First>(lane));
      };
      return detail::generate<Cursor::width>([&](int lane) {
        return static_cast<T>(
            static_cast<std::int32_t>(Cursor::is_run ? at(0) + lane * (at(1) - at(0)) : at(lane)));
      });
    } else {
      return detail::generate<Cursor::width>([&](int lane) {
        return static_cast<T>(static_cast<uint64_t>(origin) + scale * cursor.template at<First>(lane));
      });
    }
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    visitor.iota(origin, scale, first, use);
  }
};

}  // namespace fancy::detail
