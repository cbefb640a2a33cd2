// The rows of generated/edges.txt: edge values of each element type, and NumPy's results for them.
//
// A row is `name type epsilons parts|whole|unit codes values...`. Each code, of one character or two, picks
// one of the distinct values; a complex number takes two codes. `?` is any value, `+-0` either zero, and `!`
// an OverflowError. A result may be off by `epsilons`, relative to each part, to the whole complex number, or
// to the greater of that and 1.
#pragma once

#include <string>
#include <vector>

namespace fancy::test {

/// Holds every 64-bit integer and every double.
using edge_number = long double;

struct edge_results {
  std::string type;
  std::vector<edge_number> parts;
  std::vector<bool> threw;  // for each part
};

/// Throws if there is no such row.
std::vector<edge_number> edge_row(const std::string& name);

/// Adds a failed check for each result that is not the row `type.function`'s. The arguments are the row
/// `first`, in turn for each value of the row `second`, if there is one.
void check_edges(const std::string& type, const std::string& function, const edge_results& results,
                 const char* first, const char* second);

}  // namespace fancy::test
