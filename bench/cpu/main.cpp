// Runs one workload on the arrays that cpu.py wrote into a folder, named 0, 1, ... For each way of running
// it, this saves the target after one call, for cpu.py to check, and prints the way's name and its
// microseconds.
#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <iostream>

#include "cpu/registry.hpp"

namespace bench::cpu {
namespace {

// The median of five batches of about 20 ms.
double microseconds_per_call(statement run, const arguments& given, int threads) {
  const auto time_batch = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < calls; ++k) run(given, threads);
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
           calls;
  };
  const int calls = static_cast<int>(std::clamp(20e3 / time_batch(1), 1.0, 2000.0));
  std::array<double, 5> times{};
  for (double& time : times) time = time_batch(calls);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void measure(const std::filesystem::path& folder, const char* way, statement run, int threads) {
  arguments given;
  const auto next_path = [&] { return folder / std::to_string(given.size()); };
  do given.emplace_back(next_path());
  while (exists(next_path()));
  run(given, threads);
  if (!std::ofstream(folder / way, std::ios::binary).write(given[0].data(), given[0].bytes()).flush()) {
    throw std::runtime_error("cannot write into " + folder.string());
  }
  std::cout << way << ' ' << microseconds_per_call(run, given, threads) << '\n';
}

}  // namespace
}  // namespace bench::cpu

int main(int argc, char** argv) try {
  using namespace bench::cpu;
  if (argc != 3 || !fancy_statements.contains(argv[1])) {
    throw std::invalid_argument("needs WORKLOAD FOLDER; run it through bench/cpu.py");
  }
  const std::string name = argv[1];
  measure(argv[2], "one_thread", fancy_statements[name], 1);
  if (xtensor_statements.contains(name)) measure(argv[2], "xtensor", xtensor_statements[name], 1);
  measure(argv[2], "all_threads", fancy_statements[name], 0);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "fancy_cpu_bench: " << error.what() << '\n';
  return 2;
}
