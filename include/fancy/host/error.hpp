// The exceptions, and the text of their messages.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include <fancy/base/fault.hpp>

namespace fancy {
namespace detail {

/// A part of a message, which refers to what it was made from. With it, one function writes every message.
class text_piece {
 public:
  text_piece(const char* words) : words_(words) {}
  text_piece(const std::string& words) : words_(words.c_str()) {}
  template <integer I>
  text_piece(I number) : bits_(static_cast<uint64_t>(number)), is_signed_(std::is_signed_v<I>) {}

  /// Integers, written as Python writes a tuple.
  text_piece(const int64_t* values, int count) : values_(values), count_(count) {}
  /// A shape, or another value for each axis.
  template <class Tuple>
    requires requires(const Tuple& each) { each.values; }
  text_piece(const Tuple& each) : text_piece(each.values, Tuple::rank) {}

  FANCY_COLD void append_to(std::string& text) const {
    if (words_ != nullptr) {
      text += words_;
    } else if (count_ >= 0) {
      text += "(";
      for (int d = 0; d < count_; ++d) {
        if (d > 0) text += ", ";
        text_piece(values_[d]).append_to(text);
      }
      text += count_ == 1 ? ",)" : ")";
    } else {
      // std::to_string would compile its digit loops into every file.
      char digits[24];
      const bool negative = is_signed_ && static_cast<int64_t>(bits_) < 0;
      std::snprintf(digits, sizeof digits, "%s%llu", negative ? "-" : "",
                    static_cast<unsigned long long>(negative ? 0 - bits_ : bits_));
      text += digits;
    }
  }

 private:
  const char* words_ = nullptr;
  const int64_t* values_ = nullptr;
  int count_ = -1;
  uint64_t bits_ = 0;
  bool is_signed_ = false;
};

FANCY_COLD inline std::string joined(std::initializer_list<text_piece> pieces) {
  std::string result;
  for (const text_piece& piece : pieces) piece.append_to(result);
  return result;
}

template <class... Pieces>
std::string text(const Pieces&... pieces) {
  return detail::joined({pieces...});
}

FANCY_COLD inline std::string message_for(const fault& found) {
  const text_piece value =
      found.is_unsigned ? text_piece(static_cast<uint64_t>(found.bits)) : text_piece(found.bits);
  if (found.axis >= 0)
    return detail::joined(
        {"index ", value, " is out of bounds for axis ", found.axis, " with extent ", found.extent});
  // In the order of fault_kind.
  constexpr const char* words[][2] = {{"offset ", " is negative"},
                                      {"offset ", " is less than the one before it"},
                                      {"offset ", " is not 0, as the first must be"},
                                      {"offset ", " is not the total, as the last must be"},
                                      {"length ", " is negative"},
                                      {"the lengths add up to ", ", which is not the total"}};
  const auto& [what, why] = words[static_cast<int>(fault_kind::negative_offset) - found.axis];
  return detail::joined({"segments: ", what, value, " at position ", found.extent, why});
}

}  // namespace detail

/// Shapes, axes or slices that do not fit the operation. Thrown before anything is written.
class shape_error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// An index outside its axis, or a bad offset or length of segments.
class index_error : public std::out_of_range {
 public:
  FANCY_COLD explicit index_error(const detail::fault& fault)
      : std::out_of_range(detail::message_for(fault)), fault_(fault) {}

  /// An unsigned index of 2^63 or more appears here with its bits; what() has its true value.
  std::int64_t value() const noexcept { return fault_.bits; }
  int axis() const noexcept { return fault_.axis < 0 ? 0 : fault_.axis; }
  /// -1 for an offset or a length.
  std::int64_t extent() const noexcept { return fault_.axis < 0 ? -1 : fault_.extent; }
  /// Of an offset or a length; -1 for an index.
  std::int64_t position() const noexcept { return fault_.axis < 0 ? fault_.extent : -1; }

 private:
  detail::fault fault_;
};

/// A failed CUDA call. `code()` is its cudaError_t.
class cuda_error : public std::runtime_error {
 public:
  cuda_error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  int code() const noexcept { return code_; }

 private:
  int code_;
};

namespace detail {

[[noreturn]] FANCY_COLD inline void throw_joined(std::initializer_list<text_piece> pieces) {
  throw shape_error(detail::joined(pieces));
}

template <class... Pieces>
[[noreturn]] FANCY_COLD void throw_shape_error(const char* operation, Pieces... pieces) {
  detail::throw_joined({operation, ": ", pieces...});
}

[[noreturn]] FANCY_COLD inline void throw_fault(const fault& found) {
  if (found.axis == static_cast<int>(fault_kind::empty_reduction))
    throw_shape_error("min or max", "the mask selects no elements");
  throw index_error(found);
}

/// Collects the fault of work that runs on the host.
class host_faults {
 public:
  fault_sink sink() { return {&claimed_, &record_}; }
  void throw_if_raised() const {
    if (record_.raised) throw_fault(record_);
  }

 private:
  unsigned claimed_ = 0;
  fault record_;
};

}  // namespace detail
}  // namespace fancy
