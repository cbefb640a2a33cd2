// Accumulating through an index that fx::prepare has sorted.
#include <fancy/prepare.hpp>
#include <functional>

#include "support/line_checks.hpp"
#include "support/ordering.hpp"

namespace prepared_test {
namespace {

using std::int64_t;

/// add_at of counted rows into counted rows, twice, since a prepared index is for reuse.
template <class Prepared>
void check_sums(const Prepared& prepared, const ints& slots, int rows, int width) {
  const floats values = drawn<float>(std::ssize(slots) * width, -9, 9);
  floats expected = sequence<float>(int64_t{rows} * width);
  for (int repeat = 0; repeat != 2; ++repeat)
    expected = applied_in_order(expected, slots, values, std::plus{});
  const auto updates = upload(fx::shape{slots.size(), width}, values);
  for_each_offset_width([&](const auto& exec) {
    const auto out = counting<float>(rows, width);
    for (int repeat = 0; repeat != 2; ++repeat) fx::add_at(exec, out(prepared), updates);
    CHECK(contents(out) == expected);
  });
}

}  // namespace

TEST_CASE("even and skewed degrees, and nodes with no edge") {
  for (const int hub : {1, 32, 33, 127, 128, 129, 1025, 4200, 20'000}) {
    const ints slots = shuffled_runs({3, 0, hub, 31, 1, 70, 0});
    const auto prepared = fx::prepare(upload(slots), 7);
    for (const int width : {1, 3, 8}) {
      INFO("hub of ", hub, ", width ", width);
      check_sums(prepared, slots, 7, width);
    }
  }
}

TEST_CASE("message passing is one fused launch, and a hub is shared among more") {
  const auto x = upload<float>(fx::shape{3, 2}, {1, 2, 10, 20, 100, 200});
  const auto out = zeros<float>(3, 2);
  const auto pass = [&](const ints& dst, const ints& src, const floats& w) {
    return [&, p = fx::prepare(upload(dst), 3), src = upload(src), w = upload(w)](auto exec) {
      fx::add_at(exec, out(p), x(src) * w(_, newaxis));
    };
  };
  const auto small = pass({2, 0, -1, 0}, {0, 1, 1, 2}, {1, 2, 3, 4});
  const auto report = fx::explain(gpu_like_executor{}, small);
  CHECK(report.launches.size() == 1);
  CHECK(report.scratch_bytes == 0);
  small(gpu_like_executor{});
  CHECK(contents(out) == floats{420, 840, 0, 0, 31, 62});
  CHECK(fx::explain(gpu_like_executor{}, pass(ints(9000), ints(9000), floats(9000))).launches.size() > 1);
}

// Rows of 128 floats fill a warp, whose threads then share the work on the indices.
TEST_CASE("gathered rows a warp wide, with a hub, skipped edges and sources that miss") {
  constexpr int nodes = 6, sources = 11;
  for (const int width : {128, 256}) {
    for (const int hub : {5, 64, 129, 3000}) {
      for (const int highest_source : {sources - 1, sources}) {
        INFO("width ", width, ", hub of ", hub, ", sources up to ", highest_source);
        const ints dst = shuffled_runs({3, 0, hub, 31, 1, 70, 9});
        const ints src = drawn<int>(std::ssize(dst), 0, highest_source);
        const floats w = drawn<float>(std::ssize(dst), -3, 3);
        const floats table = drawn<float>(int64_t{sources} * width, -9, 9);
        floats expected = sequence<float>(int64_t{nodes} * width);
        for (std::size_t edge = 0; edge != dst.size(); ++edge)
          for (int column = 0; column != width && dst[edge] < nodes; ++column)
            expected[dst[edge] * width + column] +=
                (src[edge] < sources ? table[src[edge] * width + column] : 5) * w[edge];
        const auto prepared = fx::prepare(fx::or_skip(upload(dst)), nodes);
        const auto messages =
            upload(fx::shape{sources, width}, table)(fx::or_fill(upload(src), 5)) * upload(w)(_, newaxis);
        for_each_offset_width([&](const auto& exec) {
          const auto out = counting<float>(nodes, width);
          fx::add_at(exec, out(prepared), messages);
          CHECK(contents(out) == expected);
        });
      }
    }
  }
}

TEST_CASE("sums that depend on their order have the same bits on every run") {
  const ints slots = shuffled_runs({5000, 100, 900});
  floats values = drawn<float>(std::ssize(slots), -100'000, 100'000);
  for (float& value : values) value /= 7;
  const auto run = [&] {
    const auto out = zeros<float>(3);
    fx::add_at(gpu_like_executor{}, out(fx::prepare(upload(slots), 3)), upload(values));
    return contents(out);
  };
  const floats first = run();
  for (int repeat = 0; repeat != 10; ++repeat) CHECK(identical(run(), first));
}

TEST_CASE("a bad index is reported by prepare, and a wrong extent by the subscript") {
  CHECK(index_error_of([] { fx::prepare(array_of({0, 4}), 4); }) == bad_index(4, 0, 4));
  const auto prepared = fx::prepare(array_of({0, 1}), 4);
  CHECK(contains(message_of<fx::shape_error>([&] { zeros<float>(5)(prepared); }), "prepared for extent 4"));
}

TEST_CASE("or_skip drops what is out of range, however much of it there is") {
  for (const int skipped : {1, 2000}) {
    ints slots = shuffled_runs({skipped, 65, 2, skipped});
    for (int& slot : slots) --slot;  // -1 and 2 are outside
    check_sums(fx::prepare(fx::or_skip(upload(slots)), 2), slots, 2, 4);
  }
}

TEST_CASE("an empty index adds nothing") {
  const auto out = counting<float>(2);
  fx::add_at(out(fx::prepare(zeros(0), 2)), zeros<float>(0));
  CHECK(contents(out) == floats{0, 1});
}

TEST_CASE("a prepared index is a copy, and serves reads, other axes and sliced targets") {
  const auto index = array_of({2, 0, 2, 1});
  const auto p = fx::prepare(index, 3);
  copy_bytes(index.data(), ints(4).data(), 4 * sizeof(int));
  const auto values = array_of({1.0F, 10.0F, 100.0F, 1000.0F});
  CHECK(values_of(values(slice(1, none))(p)) == floats{1000, 10, 1000, 100});
  for_each_offset_width([&](const auto& exec) {
    const auto after = [&](const auto& select, const auto& updates) {
      const auto out = zeros<float>(3);
      fx::add_at(exec, out(p)(select), updates);
      return contents(out);
    };
    CHECK(after(slice(1, none), values(slice(1, none))) == floats{10, 1000, 100});
    CHECK(after(slice(none, 2), values(slice(none, 2))) == floats{10, 0, 1});
    CHECK(after(slice(none, none, -1), values) == floats{100, 1, 1010});
    const auto columns = zeros<float>(2, 3);
    fx::add_at(exec, columns(_, p), counting<float>(2, 4));
    CHECK(contents(columns) == floats{1, 3, 2, 5, 7, 10});
  });
}

TEST_CASE("values that are the target's own are read first") {
  for_each_offset_width([](const auto& exec) {
    const auto a = array_of({1.0F, 10.0F, 100.0F});
    fx::add_at(exec, a(fx::prepare(array_of({1, 2, 0}), 3)), a);
    CHECK(contents(a) == floats{101, 11, 110});
  });
}

TEST_CASE("a partitioned index takes what the plain one takes, from several regions") {
  constexpr int extent = 5'000'000;
  const floats source = sequence<float>(extent);
  const ints picks = drawn<int>(600, -extent, extent - 1);
  floats expected;
  for (const int pick : picks) expected.push_back(2 * source[pick < 0 ? pick + extent : pick]);
  const auto x = upload(source);
  const auto partitioned = fx::partition_index<float>(upload(fx::shape{20, 30}, picks), extent);
  const auto taken = fx::eval(fx::take(x, partitioned) * 2);
  CHECK(taken.shape() == fx::shape{20, 30});
  CHECK(contents(taken) == expected);
  CHECK_THROWS_AS(fx::eval(fx::take(x("1:"_s), partitioned)), fx::shape_error);
  CHECK_THROWS_AS(fx::partition_index<float>(upload(picks), 10), fx::index_error);
}

}  // namespace prepared_test
