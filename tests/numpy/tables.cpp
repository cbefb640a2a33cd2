#include "tables.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "data_folder.hpp"

namespace fancy::test {
namespace {

std::map<std::string, std::vector<double>> read_rows() {
  std::map<std::string, std::vector<double>> rows;
  for (const char* path : {FANCY_NUMPY_DATA "/tables.txt", FANCY_NUMPY_DATA "/jobs.txt"}) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      std::istringstream tokens(line);
      std::string name;
      tokens >> name;
      std::vector<double>& row = rows[name];
      for (std::string token; tokens >> token;) {
        row.push_back(std::stod(token));  // unlike >>, stod reads "nan" and "inf"
      }
    }
  }
  return rows;
}

bool agrees(double value, double expected, double tolerance) {
  if (std::isnan(expected)) {
    return std::isnan(value);
  }
  if (std::isinf(expected)) {
    return value == expected;
  }
  return std::abs(value - expected) <= tolerance * std::abs(expected);
}

}  // namespace

std::vector<double> numpy_row(const std::string& name) {
  static const auto rows = read_rows();
  return rows.at(name);
}

void check_against_numpy(const std::string& name, const std::vector<double>& values, double tolerance) {
  const std::vector<double>& expected = numpy_row(name);
  REQUIRE(values.size() == expected.size());
  for (std::size_t k = 0; k != values.size(); ++k) {
    INFO(name, " at ", k, ": ", values[k], ", but NumPy gives ", expected[k]);
    CHECK(agrees(values[k], expected[k], tolerance));
  }
}

}  // namespace fancy::test
