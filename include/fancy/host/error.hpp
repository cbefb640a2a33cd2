// The exceptions, and the text of their messages.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>

#include <fancy/base/fault.hpp>

namespace fancy {
namespace detail {

FANCY_COLD inline void append(std::string& text, const char* piece) { text += piece; }
FANCY_COLD inline void append(std::string& text, const std::string& piece) { text += piece; }
/// std::to_string would compile its digit loops into every file.
FANCY_COLD inline void append_integer(std::string& text, uint64_t bits, bool is_signed) {
  char digits[24];
  const bool negative = is_signed && static_cast<int64_t>(bits) < 0;
  std::snprintf(digits, sizeof digits, "%s%llu", negative ? "-" : "",
                static_cast<unsigned long long>(negative ? 0 - bits : bits));
  text += digits;
}
template <integer I>
void append(std::string& text, I piece) {
  detail::append_integer(text, static_cast<uint64_t>(piece), std::is_signed_v<I>);
}

/// Writes integers as Python writes a tuple.
FANCY_COLD inline void append_tuple(std::string& text, const int64_t* values, int count) {
  text += '(';
  for (int d = 0; d < count; ++d) {
    if (d > 0) text += ", ";
    detail::append(text, values[d]);
  }
  text += count == 1 ? ",)" : ")";
}

/// A shape, or another value for each axis.
template <class Tuple>
  requires requires(const Tuple& piece) { piece.values; }
void append(std::string& text, const Tuple& piece) {
  detail::append_tuple(text, piece.values, Tuple::rank);
}

template <class... Pieces>
FANCY_COLD std::string text(const Pieces&... pieces) {
  std::string result;
  (detail::append(result, pieces), ...);
  return result;
}

}  // namespace detail

/// Shapes, axes or slices that do not fit the operation. Thrown before anything is written.
class shape_error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// An index outside its axis.
class index_error : public std::out_of_range {
 public:
  FANCY_COLD explicit index_error(const detail::fault& fault)
      : std::out_of_range(
            detail::text("index ",
                         fault.is_unsigned ? detail::text(static_cast<std::uint64_t>(fault.bits))
                                           : detail::text(fault.bits),
                         " is out of bounds for axis ", fault.axis, " with extent ", fault.extent)),
        fault_(fault) {}

  /// An unsigned index of 2^63 or more appears here with its bits; what() has its true value.
  std::int64_t value() const noexcept { return fault_.bits; }
  int axis() const noexcept { return fault_.axis; }
  std::int64_t extent() const noexcept { return fault_.extent; }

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

template <class... Pieces>
[[noreturn]] FANCY_COLD void throw_shape_error(const char* operation, Pieces... pieces) {
  throw shape_error(detail::text(operation, ": ", pieces...));
}

[[noreturn]] FANCY_COLD inline void throw_fault(const fault& found) {
  if (found.axis < 0) throw_shape_error("min or max", "the mask selects no elements");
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
