// The named rows of generated/tables.txt and generated/jobs.txt: inputs, and NumPy's results.
#pragma once

#include <string>
#include <vector>

namespace fancy::test {

/// Throws if there is no such row.
std::vector<double> numpy_row(const std::string& name);

/// Adds a failed check for each value further from the row's than `tolerance`, relatively.
void check_against_numpy(const std::string& name, const std::vector<double>& values, double tolerance);

}  // namespace fancy::test
