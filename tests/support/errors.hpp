// Catches a statement's error the same way on every backend, though the GPU reports it late.
#pragma once

#include <cstdint>
#include <string>

#include "backend.hpp"

namespace fancy::test {

inline std::string bad_index(std::int64_t value, int axis, std::int64_t extent) {
  return "index_error " + std::to_string(value) + " " + std::to_string(axis) + " " + std::to_string(extent);
}

inline std::string bad_index(const index_error& error) {
  return bad_index(static_cast<std::int64_t>(error.value()), error.axis(), error.extent());
}

/// The index error that `statement` causes, in the words of `bad_index`.
template <class Statement>
std::string index_error_of(const Statement& statement) {
  try {
    statement();
    finish();
  } catch (const index_error& error) {
    return bad_index(error);
  }
  return "no error";
}

template <class Error, class Statement>
std::string message_of(const Statement& statement) {
  try {
    statement();
    finish();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

}  // namespace fancy::test
