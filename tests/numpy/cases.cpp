#include "cases.hpp"

#include <fstream>
#include <map>
#include <sstream>

#include "data_folder.hpp"

namespace fancy::test {
namespace {

std::vector<std::int64_t> integers_between(const std::string& token, char open, char close) {
  std::vector<std::int64_t> integers;
  if (const auto first = token.find(open); first != std::string::npos) {
    std::istringstream list(token.substr(first + 1, token.find(close) - first - 1));
    for (std::string item; std::getline(list, item, ',');) {
      integers.push_back(std::stoll(item));
    }
  }
  return integers;
}

argument parse_argument(const std::string& token) {
  argument parsed;
  if (token.front() == '(') {
    parsed.shape = integers_between(token, '(', ')');
    parsed.values = integers_between(token, '[', ']');
  } else if (token.find(':') != std::string::npos) {
    std::istringstream parts(token);
    for (auto* bound : {&parsed.start, &parsed.stop, &parsed.step}) {
      if (std::string part; std::getline(parts, part, ':') && !part.empty()) {
        *bound = std::stoll(part);
      }
    }
  } else {
    parsed.values = {std::stoll(token)};
  }
  return parsed;
}

std::map<int, std::vector<numpy_case>> read_cases() {
  std::map<int, std::vector<numpy_case>> cases;
  std::ifstream file(FANCY_NUMPY_DATA "/cases.txt");
  for (std::string line; std::getline(file, line);) {
    std::istringstream tokens(line);
    int pattern = 0;
    tokens >> pattern;
    numpy_case& parsed = cases[pattern].emplace_back();
    parsed.line = line;
    for (std::string token; tokens >> token && token != "->";) {
      parsed.arguments.push_back(parse_argument(token));
    }
    std::getline(tokens >> std::ws, parsed.outcome);
  }
  return cases;
}

}  // namespace

const std::vector<numpy_case>& cases_of(int pattern) {
  static const auto cases = read_cases();
  return cases.at(pattern);
}

std::string success(const std::vector<std::int64_t>& shape, const std::vector<int>& values) {
  // FNV-1a over whole elements, as in generate.py.
  std::uint32_t checksum = 2166136261U;
  for (const int value : values) {
    checksum = (checksum ^ static_cast<std::uint32_t>(value)) * 16777619U;
  }
  std::ostringstream text;
  const char* separator = "";
  text << '(';
  for (const std::int64_t extent : shape) {
    text << separator << extent;
    separator = ",";
  }
  text << ") " << std::hex << checksum;
  return text.str();
}

}  // namespace fancy::test
