// What fx::jit compiles, and when. NVRTC needs no GPU, so here its kernels are made for an H100, and not run.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <array>
#include <complex>
#include <fancy/jit.hpp>
#include <fancy/masks.hpp>
#include <fancy/segments.hpp>
#include <fancy/sort.hpp>
#include <set>
#include <thread>

#include "support/cache_folder.hpp"
#include "support/harness.hpp"

namespace compiling_test {

struct compiler_only : fx::detail::executor_base<compiler_only, fx::host> {};

struct counting_device {
  static constexpr bool on_device = true;
  static inline std::atomic<int> loads = 0, launches = 0;
  static inline int architecture = 90, refused_load = -1;

  counting_device(const compiler_only& /*exec*/, fx::detail::fault_flags /*none*/) {}

  static fx::detail::device_properties properties() { return {architecture, 132, 50 << 20, 227 << 10}; }
  static fx::detail::fault_sink faults() { return {}; }
  static void launch(const auto&... /*how*/) { ++launches; }

  static const void* load(const std::string& binary) {
    if (!binary.starts_with("\177ELF") || loads == refused_load) throw fx::jit_error("refused");
    ++loads;
    return &loads;
  }
};

}  // namespace compiling_test

template <>
struct fancy::detail::backend<compiling_test::compiler_only> : host_backend {
  using machine = compiling_machine<compiling_test::counting_device>;
};

namespace compiling_test {

const compiler_only exec;

/// No kernel runs, so nothing is ever read there.
template <class T>
auto operand(int number, auto... extents) {
  return fx::host_view(reinterpret_cast<T*>(std::uintptr_t{1 + 0U + number} << 36), extents...);
}

int loads_in(const auto& statements) {
  const int before = counting_device::loads;
  statements();
  return counting_device::loads - before;
}

/// Compiles a statement, whose last kernel must have kept its constants.
void check_specialised(const char* strategy, const auto& statement) {
  statement(exec);
  const auto last = fx::explain(exec, statement).launches.back();
  CHECK(last.strategy == strategy);
  CHECK(last.cache == "in memory");
  CHECK_MESSAGE(!last.constants.empty(), last.strategy);
}

#define SPECIALISED(strategy, call, ...) \
  check_specialised(strategy, [&](auto on) { fx::call(on, __VA_ARGS__); })

TEST_CASE("the program carries every header of the device layer") {
  const fx::detail::embedded_headers carried;
  std::set<std::string> missing;
  const auto include = std::filesystem::path(__FILE__).parent_path() / "../../include";
  for (const std::string folder : {"fancy/base/", "fancy/node/", "fancy/kernel/", "fancy/strategy/"})
    for (const auto& file : std::filesystem::directory_iterator(include / folder))
      missing.insert(folder + file.path().filename().string());
  for (const char* name : carried.names) missing.erase(name);
  CHECK(missing == std::set<std::string>{"fancy/base/enter.hpp", "fancy/base/leave.hpp",
                                         "fancy/base/requirements.hpp", "fancy/strategy/lanes.hpp",
                                         "fancy/strategy/list.hpp", "fancy/strategy/rows.hpp",
                                         "fancy/strategy/spaced.hpp", "fancy/strategy/turned.hpp"});
}

TEST_CASE("a kernel of each kind compiles, with its constants") {
  const cache_folder cache;
  const auto y = operand<float>(0, 1 << 16, 256), x = operand<float>(1, 1 << 16, 256);
  const auto ids = operand<int>(2, 1 << 16);
  const auto places = operand<int>(3, 1 << 16, 256);
  const auto halves = operand<__half>(4, 1 << 16, 250);
  const auto rows = fx::segments(ids(slice(101)), 1 << 16);
  SPECIALISED("rows", assign, y, x(ids) * x(ids));
  SPECIALISED("flat", assign, fx::ravel(y)(ids), x(_, 0));
  SPECIALISED("spans", assign, operand<__nv_bfloat16>(5, 1 << 16, 253), fx::pad(halves, {{0, 0}, {1, 2}}));
  SPECIALISED("tile", assign, operand<float>(0, 256, 1 << 16), fx::transpose(x));
  SPECIALISED("staged", assign, operand<float>(0, 4096, 4096),
              operand<float>(1, 4096, 4096)(_, ids(slice(4096))));
  SPECIALISED("stacked", add_at, y(ids), x);
  SPECIALISED("bins", add_at, ids(slice(1000))(places), 1);
  SPECIALISED("reduce along rows", assign, y, fx::softmax(x, 1));
  SPECIALISED("reduce down columns", assign, y(0), fx::sum(x, 0));
  SPECIALISED("reduce along rows", assign, ids, fx::argmax(x(0)(places), 1));
  SPECIALISED("tiles", assign, y, fx::cumulative_sum(x, 1));
  fx::assign(exec, y(slice(100)), fx::sum(x, rows));
  const auto plan = fx::explain(exec, y(slice(100)), fx::sum(x, rows));
  CHECK(std::ranges::count(plan.launches, "in memory", &fx::explanation::launch::cache) ==
        plan.launches.size());
  CHECK(loads_in([&] { fx::topk(exec, x(slice(8)), 4); }) == 1);
}

enum colour : std::uint8_t {};

TEST_CASE("the caller's element types get stand-ins, and a table of parts stays an argument") {
  const cache_folder cache;
  const auto ids = operand<int>(2, 1000);
  using point = std::array<float, 3>;
  SPECIALISED("flat", assign, operand<point>(0, 1000), operand<const point>(1, 50)(ids));
  SPECIALISED("rows", assign, ids, fx::astype<int>(operand<colour>(1, 1000)));
  const auto z = operand<std::complex<float>>(1, 1000);
  SPECIALISED("flat", assign, operand<std::complex<double>>(0, 1000), fx::exp(z * z - z));
  const auto joined = fx::concatenate(std::vector(4, operand<float>(1, 250)));
  CHECK(loads_in([&] { fx::assign(exec, operand<float>(0, 1000), joined); }) == 1);
  CHECK(fx::explain(exec, operand<float>(0, 1000), joined).launches.at(0).constants.empty());
}

TEST_CASE("addresses, scalars and the outermost extent compile nothing new") {
  const cache_folder cache;
  const auto count = [](const auto& statement) {
    return loads_in([&] {
      int step = 0;
      for (const int64_t batch : {20, 21, 1000, 9999, 1 << 20}) statement(batch, ++step);
    });
  };
  CHECK(count([](int64_t batch, int step) {
          fx::assign(exec, operand<double>(0, batch, 7), operand<double>(step, batch, 7) * step + 1);
        }) == 1);
  CHECK(count([](int64_t batch, int step) {
          fx::assign(exec, operand<short>(0, batch, 96),
                     operand<short>(1, 999 * step, 96)(operand<int>(2, batch)));
        }) == 1);
  CHECK(count([](int64_t batch, int /*step*/) {
          const auto x = operand<int>(1, batch, 96);
          fx::assign(exec, operand<int>(0, batch, 96), x - fx::min(x, 1, fx::keepdims));
        }) == 1);
}

TEST_CASE("an extent that keeps changing stops being a constant") {
  const cache_folder cache;
  const auto target = [](int width) { return operand<std::int64_t>(0, 1000, width); };
  const auto value = [&](int width) { return operand<std::int64_t>(1, width) ^ target(width); };
  const auto constants = [&](int width) {
    return fx::explain(exec, target(width), value(width)).launches.at(0).constants;
  };
  CHECK(loads_in([&] {
          for (int width = 100; width < 300; width += 2) fx::assign(exec, target(width), value(width));
        }) == 4);
  CHECK(constants(102).starts_with("extents 102;"));
  CHECK(constants(1000).starts_with("extents any;"));
}

TEST_CASE("explain says where a kernel is, and compiles nothing") {
  const cache_folder cache;
  const auto y = operand<unsigned>(0, 100, 64);
  const auto x = operand<unsigned>(1, 64);
  CHECK(loads_in([&] { CHECK(fx::explain(exec, y, ~x).launches.at(0).cache == "not compiled yet"); }) == 0);
  CHECK(cache.files().empty());
  counting_device::refused_load = counting_device::loads;
  CHECK_THROWS_AS(fx::assign(exec, y, ~x), fx::jit_error);
  counting_device::refused_load = -1;
  CHECK(fx::explain(exec, y, ~x).launches.at(0).cache == "on disk");

  const auto stored_by = [&] {
    struct stat status{};
    REQUIRE(::stat(cache.files().at(0).c_str(), &status) == 0);
    return status.st_ino;
  };
  const auto first = stored_by();
  CHECK(loads_in([&] {
          std::array<std::jthread, 4> threads;
          for (std::jthread& each : threads) each = std::jthread([&] { fx::assign(exec, y, ~x); });
        }) == 1);
  CHECK(stored_by() == first);
  std::ostringstream text;
  text << fx::explain(exec, y, ~x);
  CHECK(text.str().find("kernel: in memory; constants: extents 64; lanes' steps 1, 1; vectors 1, 1") !=
        std::string::npos);
}

TEST_CASE("a launch that has been rehearsed is the same launch") {
  const cache_folder cache;
  fx::detail::scheduler work(exec);
  for (int k = 0; k < 2; ++k)
    fx::detail::add_assignment(work, nullptr, operand<int>(k, 300, 2000),
                               fx::transpose(operand<int>(2, 2000, 300)));
  CHECK(loads_in([&] { work.submit(); }) == 1);
}

TEST_CASE("a failure comes before the statement's first launch, and has NVRTC's log") {
  const cache_folder cache;
  const auto y = operand<std::uint16_t>(0, 1000);
  const auto reverse = [&] { fx::assign(exec, y, y("::-1"_s) + 1); };
  const int launches = counting_device::launches;
  counting_device::architecture = 11;
  CHECK_THROWS_WITH_AS(reverse(), doctest::Contains("invalid value for --gpu-architecture"), fx::jit_error);
  counting_device::architecture = 75;
  for (const int earlier : {0, 1}) {
    counting_device::refused_load = counting_device::loads + earlier;
    CHECK_THROWS_AS(reverse(), fx::jit_error);
  }
  CHECK(counting_device::launches == launches);
  counting_device::refused_load = -1;
  reverse();
  counting_device::architecture = 90;
  CHECK(counting_device::launches == launches + 2);
}

#undef SPECIALISED

}  // namespace compiling_test
