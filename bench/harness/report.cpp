#include "harness/report.hpp"

#include <cstdio>
#include <fstream>
#include <iomanip>
#include <stdexcept>

namespace bench {
namespace {

void print_time(std::optional<double> time, const char* if_absent = "FAILED") {
  if (time) {
    std::printf("%10.1f", *time);
  } else {
    std::printf("%10s", if_absent);
  }
}

std::string json_number(std::optional<double> number) { return number ? std::to_string(*number) : "null"; }

void print_row(const row& result) {
  const std::optional<double> time = result.times.front();
  std::printf("%-25s", result.workload.c_str());
  print_time(time);
  print_time(result.floor);
  print_time(result.bar, "-");
  if (time && result.bar) {
    std::printf("%10.2f", *time / *result.bar);
  } else {
    std::printf("%10s", "-");
  }
  for (std::size_t k = 1; k < result.times.size(); ++k) print_time(result.times[k]);
  std::printf("\n");
}

}  // namespace

void print_table(const report& results) {
  std::printf("%s: copy %.0f GB/s; times in microseconds; bars are for an H100 80GB HBM3\n",
              results.card.c_str(), results.copy_bytes_per_microsecond / 1e3);
  for (std::size_t k = 1; k < results.variants.size(); ++k) {
    std::printf("  #%zu: %s\n", k, results.variants[k].c_str());
  }
  std::printf("%-25s%10s%10s%10s%10s", "workload", "time", "floor", "bar", "time/bar");
  for (std::size_t k = 1; k < results.variants.size(); ++k) {
    std::printf("%*s%zu", k < 10 ? 9 : 8, "#", k);
  }
  std::printf("\n");
  for (const row& result : results.rows) print_row(result);
}

void write_json(const report& results, const std::string& path) {
  std::ofstream out(path);
  out << "{\n  \"card\": " << std::quoted(results.card)
      << ",\n  \"copy_gb_per_second\": " << results.copy_bytes_per_microsecond / 1e3
      << ",\n  \"microseconds\": {";
  const char* separator = "\n    ";
  for (const row& result : results.rows) {
    out << separator << std::quoted(result.workload) << ": {\"floor\": " << result.floor
        << ", \"bar\": " << json_number(result.bar);
    for (std::size_t k = 0; k < result.times.size(); ++k) {
      out << ", " << std::quoted(results.variants[k]) << ": " << json_number(result.times[k]);
    }
    out << '}';
    separator = ",\n    ";
  }
  out << "\n  }\n}\n";
  if (!out.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace bench
