// concatenate and stack of the parts in a container.
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>

#include "support/harness.hpp"
#ifdef __CUDACC__
#include "support/graph.hpp"
#endif

namespace joins_of_many_test {

TEST_CASE("any number of uneven, strided or empty parts is one launch") {
  for (const int count : {1, 3, 64, 65, 700}) {
    CAPTURE(count);
    std::vector<fx::subarray<int, 2, space>> parts;
    ints rows[3];
    for (int k = 0; k < count; ++k) {
      const int width = (k * 7 + 5) % 11;
      parts.push_back(fx::flip(upload(fx::shape{3, width}, sequence(3L * width, 100 * k)), 1));
      for (int r = 0; r < 3; ++r)
        for (int c = width - 1; c >= 0; --c) rows[r].push_back(2 * (100 * k + r * width + c));
    }
    const auto joined = fx::concatenate(fx::axis{-1}, parts) * 2;
    parts.clear();
    ints expected;
    for (const ints& row : rows) expected.insert(expected.end(), row.begin(), row.end());
    for_each_executor([&](const auto& exec) {
      const auto y = zeros(3, rows[0].size());
      CHECK(fx::explain(exec, y, joined).launches.size() == 1);
      fx::assign(exec, y, joined);
      CHECK(bool(contents(y) == expected));
    });
  }
}

TEST_CASE("each spelling, and statements over a join") {
  const std::vector parts{array_of({1, 2}), array_of({3, 4}), array_of({5, 6})};
  CHECK(values_of(fx::concatenate(parts)) == ints{1, 2, 3, 4, 5, 6});
  CHECK(extents_of(fx::stack(parts)) == int64s{3, 2});
  CHECK(values_of(fx::stack(parts, 1)) == ints{1, 3, 5, 2, 4, 6});
  CHECK(values_of(fx::concat({parts[2], parts[0]})) == ints{5, 6, 1, 2});
  CHECK(values_of(fx::concatenate(fx::split<3>(counting(3, 2) + 1), 1)) == ints{1, 2, 3, 4, 5, 6});
  const gpu_like_executor exec;
  CHECK(values_of(exec, fx::concatenate(parts)(fx::or_skip(array_of({5, 6, 0})))) == ints{6, 0, 1});
  CHECK(values_of(exec, fx::sum(fx::stack(parts), 0)) == int64s{9, 12});
  CHECK(values_of(exec, fx::concatenate(std::vector{array_of({true}), array_of({false})})) ==
        std::vector{true, false});
}

TEST_CASE("a target that is one of the parts is read before it is written") {
  const gpu_like_executor exec;
  const int n = 5000;
  const auto x = counting(2, n);
  const std::vector swapped{x(1), x(0)};
  fx::assign(exec, x, fx::stack(swapped));
  CHECK((contents(x)[0] == n && contents(x)[2 * n - 1] == n - 1));
  fx::assign(exec, x(_, 0), fx::max(fx::stack(swapped), 1));
  CHECK((contents(x)[0] == n - 1 && contents(x)[n] == 2 * n - 1));
  const auto ones = upload(fx::shape{2, n}, ints(2L * n, 1));
  fx::assign(exec, ones, fx::cumulative_sum(fx::stack(std::vector{ones(1), ones(0)}), 1));
  CHECK((contents(ones)[n - 1] == n && contents(ones).back() == n));
}

TEST_CASE("no parts, or parts that do not fit") {
  std::vector<fx::array<int, 2, space>> parts;
  CHECK_THROWS_WITH(fx::stack(parts), "stack: there must be at least one part");
  parts = {counting(2, 3), counting(1, 4)};
  CHECK_THROWS_WITH(fx::concatenate(parts), "concatenate: shapes (2, 3) and (1, 4) differ outside axis 0");
  CHECK_THROWS_WITH(fx::concatenate(parts, 2), "concatenate: axis 2 is out of bounds for rank 2");
  const std::vector null{fx::view<int, 1, space>(nullptr, {2})};
  CHECK_THROWS_WITH(fx::eval(fx::concatenate(null)), "value: it has elements, but its pointer is null");
}

#ifdef __CUDACC__
TEST_CASE("a graph holds a join of up to 64 parts, and refuses more") {
  const stream on;
  std::vector parts(64, array_of({7}));
  const auto y = zeros(65);
  graph(on, [&] { fx::assign(fx::gpu{on.handle()}, y(":64"_s), fx::concatenate(parts)); }).replay();
  CHECK((contents(y)[63] == 7 && contents(y)[64] == 0));
  parts.push_back(parts[0]);
  const auto capture = [&] {
    graph(on, [&] { fx::assign(fx::gpu{on.handle()}, y, fx::concatenate(parts)); }).replay();
  };
  CHECK(contains(message_of<fx::cuda_error>(capture), "more than 64 parts"));
}
#endif

}  // namespace joins_of_many_test
