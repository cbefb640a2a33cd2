#include "edges.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <map>
#include <sstream>

#include "data_folder.hpp"

namespace fancy::test {
namespace {

static_assert(std::numeric_limits<edge_number>::digits >= 64);

struct row {
  std::string type;
  int epsilons = 0;
  std::string measure;
  std::vector<std::string> words;

  [[nodiscard]] std::size_t width() const { return type.starts_with("complex") ? 2 : 1; }
  [[nodiscard]] std::size_t size() const { return words.size() / width(); }
  [[nodiscard]] bool is_double() const { return type == "float64" || type == "complex128"; }

  [[nodiscard]] edge_number number(std::size_t part) const {
    const char* word = words[part].c_str();
    if (type.find("int") != std::string::npos) return std::strtold(word, nullptr);
    return is_double() ? std::strtod(word, nullptr) : std::strtof(word, nullptr);
  }

  [[nodiscard]] std::string text(std::size_t k) const {
    return width() == 1 ? words[k] : "(" + words[2 * k] + ", " + words[2 * k + 1] + ")";
  }

  /// Subnormals are as far apart as the least normal numbers.
  [[nodiscard]] edge_number tolerance(edge_number size) const {
    const int fraction_bits = is_double() ? 52 : type == "float16" ? 10 : type == "bfloat16" ? 7 : 23;
    const int least_exponent = is_double() ? -1022 : type == "float16" ? -14 : -126;
    return epsilons * std::ldexp(std::fmax(size, std::ldexp(1.0L, least_exponent)), -fraction_bits);
  }
};

std::map<std::string, row> read_rows() {
  constexpr std::size_t code_count = '~' - '0';
  std::map<std::string, row> rows;
  std::ifstream file(FANCY_NUMPY_DATA "/edges.txt");
  for (std::string line; std::getline(file, line);) {
    std::istringstream tokens(line);
    std::string name, codes;
    tokens >> name;
    row& read = rows[name];
    tokens >> read.type >> read.epsilons >> read.measure >> codes;
    std::vector<std::string> distinct;
    for (std::string word; tokens >> word;) distinct.push_back(word);
    for (std::size_t k = 0; k != codes.size();) {
      std::size_t code = codes[k++] - '0';
      if (distinct.size() > code_count) code = code * code_count + (codes[k++] - '0');
      read.words.push_back(distinct.at(code));
    }
  }
  return rows;
}

const row* row_named(const std::string& name) {
  static const auto rows = read_rows();
  REQUIRE_MESSAGE(rows.contains(name), name);
  return &rows.at(name);
}

bool agrees(const row& numpy, const edge_results& results, std::size_t part) {
  const std::string& word = numpy.words[part];
  if (word == "!" || results.threw[part]) return word == "!" && results.threw[part];
  if (word == "?") return true;
  edge_number got = results.parts[part];
  edge_number expected = numpy.number(part);
  const edge_number other = numpy.width() == 2 ? numpy.number(part ^ 1) : 0;
  // C leaves open the sign of a computed part beside a NaN.
  if (word == "+-0" || (std::isnan(other) && numpy.epsilons != 0)) {
    got = std::fabs(got);
    expected = std::fabs(expected);
  }
  if (std::isnan(expected)) return std::isnan(got);
  if (got == expected) return std::signbit(got) == std::signbit(expected);
  edge_number size = std::hypot(expected, numpy.measure != "parts" && std::isfinite(other) ? other : 0);
  if (numpy.measure == "unit") size = std::fmax(size, 1);
  // The step after the greatest finite value is infinity.
  if (std::isinf(got)) got = std::copysign(std::ldexp(1.0L, numpy.is_double() ? 1024 : 128), got);
  return std::isfinite(expected) && std::fabs(got - expected) <= numpy.tolerance(size);
}

}  // namespace

std::vector<edge_number> edge_row(const std::string& name) {
  const row& found = *row_named(name);
  std::vector<edge_number> numbers(found.words.size());
  for (std::size_t part = 0; part != numbers.size(); ++part) numbers[part] = found.number(part);
  return numbers;
}

void check_edges(const std::string& type, const std::string& function, const edge_results& results,
                 const char* first, const char* second) {
  INFO(function, " of ", type);
  const row& numpy = *row_named(type + "." + function);
  const row& firsts = *row_named(type + "." + first);
  CHECK(results.type == numpy.type);
  REQUIRE(results.parts.size() == numpy.words.size());
  for (std::size_t k = 0; k != numpy.size(); ++k) {
    const std::size_t part = k * numpy.width();
    const std::size_t last = part + numpy.width() - 1;
    if (agrees(numpy, results, part) && agrees(numpy, results, last)) continue;
    std::ostringstream message;
    message.precision(20);
    message << type << " " << function << "(" << firsts.text(k % firsts.size());
    if (second != nullptr) message << ", " << row_named(type + "." + second)->text(k / firsts.size());
    message << ") gives " << (results.threw[part] ? "an exception, " : "") << results.parts[part];
    if (last != part) message << ", " << results.parts[last];
    FAIL_CHECK(message.str(), ", but NumPy gives ", numpy.text(k));
  }
}

}  // namespace fancy::test
