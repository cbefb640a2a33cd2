// Streams, scopes and graphs: evaluation is ordered on the given stream, and never waits.
#include <thread>

#include "support/graph.hpp"
#include "support/harness.hpp"

namespace streams_test {
namespace {

void overwrite(const fx::array<int, 1, fx::device>& target, const ints& values) {
  copy_bytes(target.data(), values.data(), values.size() * sizeof(int));
}

}  // namespace

TEST_CASE("a statement is one graph node, which reads its index at each replay") {
  const stream side;
  const auto table = array_of({10, 20, 30});
  const auto ids = array_of({2, 0});
  const auto out = zeros(2);
  const graph gather(side, [&] { fx::assign(side.exec(), out, table(ids)); });
  CHECK(gather.node_count() == 1);
  CHECK(contents(out) == ints{0, 0});

  gather.replay();
  CHECK(contents(out) == ints{30, 10});
  overwrite(ids, {1, -1});
  gather.replay();
  CHECK(contents(out) == ints{20, 30});

  overwrite(ids, {1, 3});
  gather.replay();
  CHECK(index_error_of([&] { fx::sync(side.exec()); }) == bad_index(3, 0, 3));
}

TEST_CASE("a statement that needs scratch memory is captured too") {
  const stream side;
  const auto a = array_of({10, 20, 30});
  const auto rotation = array_of({1, 2, 0});
  const graph rotate(side, [&] { fx::assign(side.exec(), a, a(rotation)); });
  rotate.replay();
  rotate.replay();
  CHECK(contents(a) == ints{30, 10, 20});
}

TEST_CASE("a scope sets the stream of the operators, until it ends") {
  const stream side;
  const auto source = counting(2);
  const auto inside = zeros(2);
  const auto after = zeros(2);
  const graph scoped(side, [&] {
    const fx::scope guard(side.exec());
    {
      const fx::scope host_only(fx::cpu{1});
      inside(ellipsis) = source;
    }
  });
  after(ellipsis) = source;
  CHECK(scoped.node_count() == 1);
  CHECK(contents(inside) == ints{0, 0});
  CHECK(contents(after) == ints{0, 1});
}

TEST_CASE("a scope belongs to its thread") {
  const stream side;
  const auto table = counting(3);
  const auto ids = array_of({5});
  const auto out = zeros(1);
  const fx::scope guard(side.exec());
  std::string reported;
  std::thread([&] { reported = index_error_of([&] { out(ellipsis) = table(ids); }); }).join();
  CHECK(reported == bad_index(5, 0, 3));
}

TEST_CASE("an index error is reported once, to its own stream") {
  const stream faulty;
  const stream healthy;
  const auto table = counting(3);
  const auto ids = array_of({7});
  const auto out = zeros(1);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  fx::assign(faulty.exec(), out, table(ids));
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  CHECK_NOTHROW(fx::sync(healthy.exec()));
  CHECK(index_error_of([&] { fx::sync(faulty.exec()); }) == bad_index(7, 0, 3));
  CHECK_NOTHROW(fx::sync(faulty.exec()));
}

TEST_CASE("to_host and item report index errors") {
  const auto bad = counting(3)(array_of({-4}));
  CHECK_THROWS_AS(fx::to_host(bad), fx::index_error);
  CHECK_THROWS_AS(fx::item(bad(0)), fx::index_error);
}

TEST_CASE("host data still runs on the CPU under nvcc") {
  ints data = sequence(3);
  const fx::scope device_only(fx::gpu{});
  fx::view_of(data)(0) = 7;
  CHECK(data == ints{7, 1, 2});
}

}  // namespace streams_test
