// The fields of a kernel's argument that need not stay arguments. Whatever is listed, the kernel computes the
// same, since it is only launched for a body that has the listed values.
#pragma once

#include <algorithm>
#include <vector>

#include <fancy/base/divider.hpp>
#include <fancy/base/fault.hpp>

namespace fancy::detail {

enum class field_use : std::uint8_t {
  form,       // a constant, which has few values
  size,       // a constant, unless it keeps changing
  repeat,     // equal to an earlier field, whose offset is its value; so the compiler sees equal subtrees
  sink,       // a fault_sink, which gets the thread's own record
  macro,      // no field: a choice of code, which is its name
  unrolling,  // such a choice that only pays where every size is a constant
};

struct field {
  const char* name;
  std::uint32_t offset;
  std::uint16_t bytes;
  field_use use;
  uint64_t value;  // which decides its bytes

  bool is_macro() const { return bytes == 0; }
  bool may_become_argument() const { return use == field_use::size || use == field_use::unrolling; }

  bool is_placed_like(const field& other) const {
    return offset == other.offset && bytes == other.bytes && use == other.use;
  }
};

class field_list {
 public:
  /// Lists are reused, so that a launch allocates nothing.
  void start(const void* body) {
    body_ = static_cast<const unsigned char*>(body);
    fields_.clear();
  }

  const std::vector<field>& all() const { return fields_; }
  const unsigned char* bytes_at(std::size_t offset) const { return body_ + offset; }
  std::uint32_t offset_of(const void* part) const {
    return static_cast<std::uint32_t>(static_cast<const unsigned char*>(part) - body_);
  }

  template <class... Ts>
  void form(const char* name, const Ts&... parts) {
    (add(name, &parts, sizeof(Ts), field_use::form, value_of(parts)), ...);
  }

  template <class... Ts>
  void size(const char* name, const Ts&... parts) {
    (add(name, &parts, sizeof(Ts), field_use::size, value_of(parts)), ...);
  }

  /// A pointer or a number that is an argument, unless it is null or 0.
  template <class T>
  void zero(const T& part) {
    if (part == T{}) add(nullptr, static_cast<const void*>(&part), sizeof(T), field_use::form, 0);
  }

  /// Steps of 0, 1 and -1 tell how a leaf is read, so they are forms, and the others are sizes. Without
  /// `are_fixed`, all but 0 are arguments.
  template <class Offset>
  FANCY_OUT_OF_LINE void steps(const char* name, const Offset* each, int count, bool are_fixed = true) {
    for (int k = 0; k < count; ++k) {
      const auto step = static_cast<std::make_signed_t<Offset>>(each[k]);
      if (step == 0 || (are_fixed && (step == 1 || step == -1))) {
        form(name, each[k]);
      } else if (are_fixed) {
        size(name, each[k]);
      } else if (const Offset* first = std::find(each, each + k, each[k]); first != each + k) {
        repeat(each + k, first, sizeof(Offset));
      }
    }
  }

  void repeat(const void* part, const void* earlier, std::size_t bytes) {
    add(nullptr, part, bytes, field_use::repeat, offset_of(earlier));
  }

  void sink(const fault_sink& faults) { add(nullptr, &faults, sizeof(faults), field_use::sink, 0); }

  /// Its place among the fields tells it from other macros.
  void macro(const char* name, bool is_defined) { add(name, body_, 0, field_use::macro, is_defined ? 1 : 0); }

  void unrolling(const char* name, bool is_defined) {
    add(name, body_, 0, field_use::unrolling, is_defined ? 1 : 0);
  }

 private:
  template <class T>
  static uint64_t value_of(const T& part) {
    if constexpr (requires { part.divisor(); }) {
      return part.divisor();
    } else if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
      return static_cast<std::make_signed_t<T>>(part);
    } else {
      static_assert(sizeof(T) <= 8 && std::has_unique_object_representations_v<T>);
      uint64_t bits = 0;
      ::memcpy(&bits, &part, sizeof(T));
      return bits;
    }
  }

  FANCY_OUT_OF_LINE void add(const char* name, const void* part, std::size_t bytes, field_use use,
                             uint64_t value) {
    // In place: a copy of so new a struct would wait for its stores.
    fields_.emplace_back() = {name, offset_of(part), static_cast<std::uint16_t>(bytes), use, value};
  }

  const unsigned char* body_ = nullptr;
  std::vector<field> fields_;
};

}  // namespace fancy::detail
