// deterministic() with the caller's operation, `+=`, skipped indices, tied targets and validated().
#include <functional>

#include "support/ordering.hpp"

namespace deterministic_statements_test {
namespace {

using words = std::vector<unsigned>;

/// Any change in the order of updates changes the result.
struct append_digit {
  HOST_DEVICE unsigned operator()(unsigned old, unsigned value) const { return old * 31 + value; }
};

}  // namespace

TEST_CASE("the caller's operation is applied in the index's order") {
  for_each_hot_index([](const ints& slots, int width) {
    const words expected = applied_in_order(sequence<unsigned>(hot_rows * width), slots,
                                            sequence<unsigned>(std::ssize(slots) * width), append_digit{});
    const auto index = upload(slots);
    const auto values = counting<unsigned>(std::ssize(slots), width);
    for_each_ordering([&](const auto& exec) {
      const auto target = counting<unsigned>(hot_rows, width);
      fx::reduce_at(exec, target(index), values, append_digit{});
      CHECK(contents(target) == expected);
    });
  });
}

TEST_CASE("+= adds the last duplicate, once") {
  for_each_ordering([](const auto& exec) {
    const auto a = array_of({100, 200, 300});
    fx::update(exec, a(array_of({2, 0, 2, -1, 0})), array_of({1, 2, 3, 4, 5}), fx::plus{});
    CHECK(contents(a) == ints{105, 200, 304});
  });
}

TEST_CASE("skipped indices neither win nor count, however many there are") {
  for (const int skipped : {1, 33, 1100}) {
    CAPTURE(skipped);
    ints slots = shuffled_runs({skipped, 65, 2, skipped});
    for (int& slot : slots) --slot;  // -1 and 2 are outside
    slots.push_back(-1);
    const ints values = sequence(std::ssize(slots) * 4);
    for_each_ordering([&](const auto& exec) {
      const auto rows = upload(fx::shape{slots.size(), 4}, values);
      const auto written = zeros(2, 4);
      fx::assign(exec, written(fx::or_skip(upload(slots))), rows);
      CHECK(contents(written) == applied_in_order(ints(8), slots, values, newer));
      const auto summed = zeros(2, 4);
      fx::add_at(exec, summed(fx::or_skip(upload(slots))), rows);
      CHECK(contents(summed) == applied_in_order(ints(8), slots, values, std::plus<>{}));
    });
  }
}

TEST_CASE("an index that is its own target is read first") {
  for_each_ordering([](const auto& exec) {
    const auto c = array_of({2, 0, 2, 1});
    fx::assign(exec, c(c), array_of({9, 8, 7, 6}));
    CHECK(contents(c) == ints{8, 6, 7, 1});
  });
}

TEST_CASE("the last duplicate wins in each tied target") {
  for_each_ordering([](const auto& exec) {
    const auto a = zeros(2);
    const auto b = zeros(2);
    fx::assign(exec, fx::tie(a(array_of({1, 1, 0})), b(array_of({0, 1, 0}))), array_of({1, 2, 3}),
               array_of({4, 5, 6}));
    CHECK(contents(a) == ints{3, 2});
    CHECK(contents(b) == ints{6, 5});
  });
}

TEST_CASE("with validated(), a bad index writes nothing and a good one keeps its order") {
  const ints good = shuffled_runs({70, 3, 40});
  ints bad = good;
  bad.back() = 3;
  const ints values = sequence(std::ssize(good));
  for_each_ordering([&](const auto& ordered) {
    const auto exec = ordered.validated();
    const auto a = counting(3);
    CHECK(index_error_of([&] { fx::assign(exec, a(upload(bad)), upload(values)); }) == bad_index(3, 0, 3));
    CHECK(index_error_of([&] { fx::add_at(exec, a(upload(bad)), upload(values)); }) == bad_index(3, 0, 3));
    CHECK(contents(a) == ints{0, 1, 2});
    fx::add_at(exec, a(upload(good)), upload(values));
    CHECK(contents(a) == applied_in_order(ints{0, 1, 2}, good, values, std::plus<>{}));
    fx::assign(exec, a(upload(good)), upload(values));
    CHECK(contents(a) == applied_in_order(ints(3), good, values, newer));
  });
}

}  // namespace deterministic_statements_test
