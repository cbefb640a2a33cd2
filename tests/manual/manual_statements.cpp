// The manual's statements. Expected values are NumPy's for the same lines.
#include <fancy/deterministic.hpp>
#include <fancy/segments.hpp>
#include <sstream>

#include "support/harness.hpp"

TEST_CASE("the first example") {
  const auto table = counting<float>(3, 2);
  const auto position = upload<float>(fx::shape{2, 2}, {100, 200, 300, 400});
  const auto ids = upload<int>(fx::shape{1, 2}, {2, 0});
  const auto y = zeros<float>(1, 2, 2);
  const auto x = counting<float>(2, 2);
  const auto out = zeros<float>(2, 2);
  const auto src = array_of({0, 1, 1});
  const auto dst = array_of({1, 1, 0});
  const auto w = array_of({1.0F, 2.0F, 3.0F});
  const auto offsets = array_of({0, 1, 3});
  const auto z = zeros<float>(2, 2), sums = zeros<float>(2, 2);
  // [first]
  y(ellipsis) = table(ids) * 8 + position;       // y[...] = table[ids] * 8 + position
  fx::add_at(out(dst), x(src) * w(_, newaxis));  // np.add.at(out, dst, x[src] * w[:, None])
  y(y > 400) = 0;                                // y[y > 400] = 0

  z(ellipsis) = x / fx::sum(x, 1, fx::keepdims);               // a reduction and its use, as one kernel
  sums(ellipsis) = fx::sum(x(src), fx::segments(offsets, 3));  // np.add.reduceat(x[src], offsets[:-1])
  // [/first]
  CHECK(contents(z) == floats{0, 1, 0.4F, 0.6F});
  CHECK(contents(sums) == floats{0, 1, 4, 6});
  CHECK(contents(y) == floats{132, 240, 300, 0});
  CHECK(contents(out) == floats{6, 9, 4, 7});
}

TEST_CASE("views and arrays") {
  // [data]
  std::vector<float> storage{0, 1, 2, 3, 4, 5};
  auto x = fx::host_view(storage.data(), 3, 2);  // fx::device_view for device memory
  auto rows = x(fx::list(2, 0));                 // lazy: nothing is read yet
  fx::array<float, 2, fx::host> y = rows;        // evaluates into new memory
  // [/data]
  CHECK(contents(y) == floats{4, 5, 0, 1});
}

TEST_CASE("duplicates") {
  const auto x = zeros(3);
  const auto y = zeros(3);
  const auto z = zeros(3);
  const auto i = array_of({0, 0, 2});
  const auto v = array_of({1, 2, 3});
  // [duplicates]
  // x, y and z are zeros; i is [0, 0, 2] and v is [1, 2, 3].
  x(i) += 1;                                       // [1, 0, 1]: once for each element
  fx::add_at(y(i), v);                             // [3, 0, 3]: every update
  fx::assign(fx::cpu{}.deterministic(), z(i), v);  // [2, 0, 3]: the last writer
  // [/duplicates]
  CHECK(contents(x) == ints{1, 0, 1});
  CHECK(contents(y) == ints{3, 0, 3});
  CHECK(contents(z) == ints{2, 0, 3});
}

TEST_CASE("a validated statement writes nothing") {
  const auto x = zeros(3);
  const auto i = array_of({0, 7, 2});
  std::ostringstream log;
  // [validated]
  try {
    fx::assign(fx::cpu{}.validated(), x(i), 1);
  } catch (const fx::index_error& error) {
    log << error.what();  // index 7 is out of bounds for axis 0 with extent 3
  }
  // [/validated]
  CHECK(log.str() == "index 7 is out of bounds for axis 0 with extent 3");
  CHECK(contents(x) == ints{0, 0, 0});
}

TEST_CASE("tied targets") {
  const auto x = array_of({1, 2, 3, 4});
  // [tie]
  auto even = x("::2"_s), odd = x("1::2"_s);
  fx::assign(fx::tie(even, odd), even + odd, even - odd);  // even[:], odd[:] = even + odd, even - odd
  // [/tie]
  CHECK(contents(x) == ints{3, -1, 7, -1});
}

TEST_CASE("atomics and index arithmetic") {
  const auto image = zeros(2, 3);
  const int position = 5;
  // [atomics]
  const auto [row, column] = fx::unravel_index(position, image.shape());
  if (fx::in_bounds({row, column - 1}, image.shape())) fx::atomic_add(&image[{row, column - 1}], 1);
  // [/atomics]
  CHECK(contents(image) == ints{0, 0, 0, 0, 1, 0});
}

TEST_CASE("executors") {
  const auto x = zeros(3);
  const auto i = array_of({0, 2});
  // [executors]
  fx::assign(fx::cpu{4}, x(i), 1);  // fx::gpu{stream} for device data
  {
    const fx::scope guard(fx::cpu{4});  // this thread's default, for operators too
    x(i) += 1;
  }
  fx::sync(fx::cpu{4});
  // [/executors]
  CHECK(contents(x) == ints{2, 0, 2});
}

TEST_CASE("explain") {
  const auto x = zeros(3);
  const auto i = array_of({0, 2});
  // [explain]
  auto plain = fx::explain(x(i), 1);  // x(i) = 1: one launch
  auto compound = fx::explain(fx::cpu{}, [&](auto exec) {
    fx::update(exec, x(i), 1, fx::plus{});  // x(i) += 1: two launches, 8 bytes of scratch
  });
  // [/explain]
  CHECK(plain.launches.size() == 1);
  CHECK(compound.launches.size() == 2);
  CHECK(compound.scratch_bytes == 8);
  CHECK(contents(x) == ints{0, 0, 0});
}
