// The cases of generated/cases.txt, one a line:
//
//     <pattern> <source shape> <argument>... -> <outcome>
//
// An argument is an integer `-2`, a slice `1::-2`, a shape `(2,3)` or an array `(2,1)[4,-1]`.
// An outcome is `<shape> <checksum>`, `shape_error` or `index_error <value> <axis> <extent>`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fancy::test {

struct argument {
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> values;
  std::optional<std::int64_t> start, stop, step;
};

struct numpy_case {
  std::string line;
  std::vector<argument> arguments;  // the source's shape comes first
  std::string outcome;
};

/// Throws if the pattern has no cases.
const std::vector<numpy_case>& cases_of(int pattern);

/// The outcome of a statement that succeeded, as the file spells it.
std::string success(const std::vector<std::int64_t>& shape, const std::vector<int>& values);

}  // namespace fancy::test
