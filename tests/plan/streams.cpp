// Which bytes a GPU's blocks ask L2 for. No kernel runs, so the views need addresses but no memory.
#include <algorithm>
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>

#include "support/harness.hpp"

namespace streams_test {

struct request {
  std::uint64_t start, end;
  double when;  // as a share of the grid
};

struct watched_gpu : fx::detail::executor_base<watched_gpu, fx::host> {};

struct watching_machine : emulated_machine {
  static inline std::vector<request> requests;

  watching_machine(const watched_gpu& /*exec*/, fx::detail::fault_flags flags)
      : emulated_machine({}, flags) {}

  template <class Body>
  void run(fx::detail::grid_size grid, const Body& /*body*/, std::size_t /*shared_bytes*/ = 0) {
    watch(grid, fx::detail::reads_ahead<Body>);
  }

  template <class Body>
  void run_teams(fx::detail::grid_size grid, const Body& body, fx::detail::block_needs /*needs*/) {
    run(grid, body);
  }

  static void watch(const fx::detail::grid_size& grid, bool has_code) {
    CHECK((has_code || grid.ahead.askers == 0));
    const unsigned blocks = grid.blocks * grid.strips;
    for (unsigned block = 0; block < blocks; ++block)
      for (unsigned thread = 0; thread < 64; ++thread)
        grid.ahead.request_of(block, thread, [&](std::uint64_t address, std::uint32_t bytes) {
          requests.push_back({address, address + bytes, static_cast<double>(block) / blocks});
        });
  }
};

}  // namespace streams_test

template <>
struct fancy::detail::backend<streams_test::watched_gpu> : host_backend {
  using machine = streams_test::watching_machine;
};

namespace streams_test {
namespace {

/// It starts within a cache line.
template <class T = float>
auto operand(std::uintptr_t region, auto... extents) {
  return fx::host_view(reinterpret_cast<T*>((region << 40) + 48), extents...);
}

std::vector<request> requests_of(const auto& target, const auto& value,
                                 const fx::detail::tuning& forced = {}) {
  watching_machine::requests.clear();
  fx::assign(watched_gpu{}.forcing(forced), target, value);
  std::ranges::sort(watching_machine::requests, {}, &request::start);
  return watching_machine::requests;
}

/// Nearly all of `source` is asked for, once and shortly before its turn, and nothing else is.
void check_stream(const std::vector<request>& requests, const auto& source, int parts = 1) {
  const auto start = reinterpret_cast<std::uintptr_t>(source.data());
  const auto bytes = static_cast<double>(source.size() * sizeof(*source.data()));
  REQUIRE(!requests.empty());
  CHECK(requests.front().start >= start);
  CHECK(static_cast<double>(requests.back().end - start) <= bytes);
  double asked = 0;
  int faults = 0;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    const request& each = requests[k];
    asked += static_cast<double>(each.end - each.start);
    const double lead = static_cast<double>(each.start - start) / bytes * parts - each.when + 1;
    const double within_part = lead - static_cast<int>(lead);
    faults += each.start % 16 != 0 || each.end % 16 != 0 || (k > 0 && each.start < requests[k - 1].end) ||
              within_part > 0.05;
  }
  CHECK(faults == 0);
  CHECK(asked > 0.95 * bytes);
}

constexpr int rows = 1'000'003;

TEST_CASE("an operand that is read in order is asked for once, however many leaves read it") {
  const auto x = operand(2, rows, 40);
  check_stream(requests_of(operand(1, rows, 40), x * x + operand(3, 40)), x);
  check_stream(requests_of(operand(1, rows, 39), x(_, "1:"_s) - x(_, ":-1"_s)), x);
  check_stream(requests_of(operand(1, rows, 20), x(_, ":20"_s) * x(_, "20:"_s), {.trips = 1}), x);
  const auto image = operand(2, 8194, 8194);
  check_stream(requests_of(operand(1, 8192, 8192),
                           image("2:"_s, "2:"_s) + image(":-2"_s, "2:"_s) + image("1:-1"_s, ":-2"_s)),
               image);
}

TEST_CASE("indices are asked for, and what they name is not") {
  const auto ids = operand<int>(3, 8 * rows);
  check_stream(requests_of(operand(1, 8 * rows, 12), operand(2, 4 * rows, 12)(ids)), ids);
  CHECK(requests_of(operand(1, 8 * rows), operand(2, 4 * rows)(ids)).empty());
}

TEST_CASE("short rows, windows and running sums are asked for") {
  const auto x = operand(2, 4 * rows, 8);
  check_stream(requests_of(operand(1, 4 * rows), fx::sum(x, 1)), x);
  const auto line = operand(2, 32 * rows);
  check_stream(requests_of(operand(1, 32 * rows), fx::cumulative_sum(line)), line);
  const auto images = operand(2, 4001, 112, 112);
  const auto pooled = [](const auto& planes) {
    return fx::max(fx::sliding_window_view(planes, fx::shape{3, 3}, {1, 2})(_, "::2"_s, "::2"_s), 3, 4);
  };
  check_stream(requests_of(operand(1, 4001, 55, 55), pooled(images)), images, 4);
  check_stream(requests_of(operand(1, 4001, 56, 56), pooled(fx::pad(images, {{0, 0}, {1, 1}, {1, 1}}))),
               images, 4);
}

TEST_CASE("nothing is asked for that may not be read, may not exist, or comes out of order") {
  const auto x = operand(2, rows, 64);
  const auto y = operand(1, rows, 64);
  CHECK(requests_of(operand(1, rows, 32), x(_, ":32"_s)).empty());
  CHECK(requests_of(y, x("::-1"_s)).empty());
  CHECK(requests_of(y, fx::roll(x, rows / 3, 0)).empty());
  CHECK(requests_of(operand(1, 2 * rows, 64), fx::concatenate(fx::axis{0}, x, operand(3, rows, 64))).empty());
  CHECK(requests_of(operand(1, 2048, 32768), operand(2, 2048, 32768 + 1024)(_, ":32768"_s)).empty());
  const fx::view<float, 2, fx::host> nothing(nullptr, {8 * rows, 0}, {1, 1});
  CHECK(requests_of(operand(1, 8 * rows), fx::sum(nothing, 1)).empty());
}

TEST_CASE("explain shows it, and it can be turned off") {
  const auto x = operand(2, rows, 64), y = operand(1, rows, 64);
  CHECK(fx::explain(emulated_gpu{}, y, x).launches.at(0).operands.at(1).prefetched);
  CHECK(!fx::explain(emulated_gpu{}, y, x("::-1"_s)).launches.at(0).operands.at(1).prefetched);
  CHECK(requests_of(y, x, {.uncached = true}).empty());
  CHECK(requests_of(operand(1, rows), fx::sum(x(_, ":60"_s), 1), {.uncached = true}).empty());
}

}  // namespace
}  // namespace streams_test
