// The leaf behind a run-time subscript's index.
#pragma once

#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// The memory leaf of an index whose integer type is data, so that one kernel serves them all.
template <class Space>
struct any_integer {
  using value_type = int64_t;
  using space = Space;
  static constexpr tree_facts facts{.leaves = 1, .widest = sizeof(int64_t)};

  const unsigned char* data;
  int bytes;
  bool is_signed;

  template <int First, class Cursor>
  FANCY_HD pack<int64_t, Cursor::width> load(const Cursor& cursor) const {
    return detail::generate<Cursor::width>([&](int lane) {
      return bytes != 0 && detail::has_lane(cursor.active, lane)
                 ? read(detail::widen(cursor.template at<First>(lane)))
                 : 0;
    });
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    visitor.memory(data, first, use, bytes);
    visitor.parameter(bytes);
    visitor.parameter(is_signed);
  }

 private:
  FANCY_HD int64_t read(int64_t offset) const {
    if (bytes == 8) {
      // An unsigned index must never count from the end, so one beyond int64 saturates.
      const int64_t value = reinterpret_cast<const int64_t*>(data)[offset];
      return value < 0 && !is_signed ? INT64_MAX : value;
    }
    const uint32_t bits = bytes == 4   ? reinterpret_cast<const uint32_t*>(data)[offset]
                          : bytes == 2 ? reinterpret_cast<const std::uint16_t*>(data)[offset]
                                       : data[offset];
    const int64_t sign = is_signed ? int64_t{1} << (8 * bytes - 1) : 0;
    return (bits ^ sign) - sign;
  }
};

}  // namespace fancy::detail
