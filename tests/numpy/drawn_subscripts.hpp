// Random run-time subscripts as plain data, each with the digest of NumPy's outcome.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cases.hpp"

namespace fancy::test {

struct drawn_item : argument {
  enum class kinds { integer, slice, newaxis, ellipsis, indices, mask };

  kinds kind = kinds::slice;
  int index_type = 0;  // int8 to int64, then uint8 to uint64
};

struct drawn_subscript {
  enum class operations { read, offsets, assign, add_at };
  enum class layouts { row_major, column_major, backwards };

  int number = 0;  // its position in generated/random_subscripts.txt
  operations operation = operations::read;
  layouts layout = layouts::row_major;
  std::vector<std::int64_t> shape;
  std::vector<drawn_item> items;
  std::string expected_digest;
};

/// Those for which one outcome is right.
std::vector<drawn_subscript> drawn_subscripts();

std::string digest(const std::string& outcome);

std::int64_t size_of(const std::vector<std::int64_t>& shape);

}  // namespace fancy::test
