// Tables of distances and products, against plain loops. The elements are small whole numbers, so every sum
// is exact.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace pairs_test {
namespace {

using fx::detail::in_pairs;

const auto paired = gpu_like_executor{}.forcing({.strategy = in_pairs});

/// Runs `statement(exec)`, whose first launch must be in pairs.
void run_in_pairs(const auto& statement) {
  CHECK(fx::explain(paired, statement).launches.front().strategy == in_pairs);
  statement(paired);
}

int left(int i, int k) { return (i * 7 + k * k * 3) % 11 - 5; }
int right(int j, int k) { return (j * j * 5 + j / 7 + k * 2) % 7 - 3; }

template <class T>
auto numbers(int rows, int columns, const auto& element) {
  return upload(fx::shape{rows, columns}, table_of<T>(rows, columns, element));
}

int total_of(int length, const auto& term) {
  int total = 0;
  for (int k = 0; k < length; ++k) total += term(k);
  return total;
}

int product(int i, int j, int length) {
  return total_of(length, [&](int k) { return left(i, k) * right(j, k); });
}

struct larger_gap {
  HOST_DEVICE float operator()(float a, float b) const { return a > b ? a - b : 2 * (b - a); }
};

// Specialised bodies have no code for this.
TEST_SUITE_BEGIN("pairs" * doctest::skip(fx::detail::is_specialised));

TEST_CASE_TEMPLATE("a table is right at the edges of its squares, and nothing beside it is written", T,
                   std::int16_t, float, double) {
  const int cases[][3] = {{2, 2, 2}, {16, 64, 16}, {17, 131, 5}, {35, 3, 37}, {3, 66, 50}};
  for (const auto& each : cases) {
    const int height = each[0], width = each[1], length = each[2];
    INFO(height, " x ", width, " x ", length);
    const auto a = numbers<T>(height, length, left), b = numbers<T>(width, length, right);
    const auto room = zeros<T>(height + 1, width + 3);
    run_in_pairs(
        [&](auto exec) { fx::assign(exec, room(slice(-1), slice(1, -2)), fx::sum(a(_, newaxis) * b, 2)); });
    CHECK(contents(room) == table_of<T>(height + 1, width + 3, [&](int i, int j) {
            return i < height && j > 0 && j <= width ? product(i, j - 1, length) : 0;
          }));
  }
}

TEST_CASE("the lines of a pair may lie in any way") {
  constexpr int height = 19, width = 70, length = 21;
  const auto a = numbers<float>(height, length, left), b = numbers<float>(width, length, right);
  const auto columns = numbers<float>(length, width, [](int k, int j) { return right(j, k); });
  const auto y = zeros<float>(height, width);
  const auto products = table_of<float>(height, width, [](int i, int j) { return product(i, j, length); });
  SUBCASE("down columns") {
    run_in_pairs([&](auto exec) { fx::assign(exec, y, fx::sum(a(ellipsis, newaxis) * columns, 1)); });
    CHECK(contents(y) == products);
  }
  SUBCASE("with the operands exchanged, into a transposed target") {
    run_in_pairs([&](auto exec) { fx::assign(exec, fx::transpose(y), fx::sum(a * b(_, newaxis), 2)); });
    CHECK(contents(y) == products);
  }
  SUBCASE("backwards and with steps") {
    run_in_pairs([&](auto exec) {
      fx::assign(exec, y, fx::sum(a("::-1"_s, newaxis, "::2"_s) * b("::-1"_s, "::-2"_s), 2));
    });
    CHECK(contents(y) == table_of<float>(height, width, [](int i, int j) {
            return total_of(length / 2 + 1, [&](int k) {
              return left(height - 1 - i, 2 * k) * right(width - 1 - j, length - 1 - 2 * k);
            });
          }));
  }
  SUBCASE("in a stack of tables") {
    const auto stack = zeros<float>(2, 9, 35);
    const auto p = fx::reshape(a(slice(18)), 2, 9, 1, length), c = fx::reshape(b, 2, 1, 35, length);
    run_in_pairs([&](auto exec) { fx::assign(exec, stack, fx::sum(p * c, 3)); });
    CHECK(contents(stack) ==
          table_of<float>(18, 35, [](int i, int j) { return product(i, i / 9 * 35 + j, length); }));
  }
}

TEST_CASE("a table may have any formula of a few operands") {
  constexpr int height = 18, width = 67, length = 35;
  const auto a = numbers<float>(height, length, left), b = numbers<float>(width, length, right);
  const auto y = zeros<float>(height, width);
  const auto check = [&](const auto& element) {
    CHECK(contents(y) == table_of<float>(height, width, element));
  };
  const auto squared = [](int i, int j) {
    return total_of(length, [&](int k) { return (left(i, k) - right(j, k)) * (left(i, k) - right(j, k)); });
  };
  SUBCASE("a named difference, added to the target") {
    const auto d = a(_, newaxis) - b;
    fx::assign(y, 1);
    run_in_pairs([&](auto exec) { fx::assign(exec, y, y + fx::sum(d * d, 2)); });
    check([&](int i, int j) { return 1 + squared(i, j); });
  }
  SUBCASE("operands of several sizes, one of which all rows share") {
    const auto narrow = numbers<std::int8_t>(height, length, left);
    const auto flags = upload_mask(
        fx::shape{length}, table_of<std::int64_t>(1, length, [](int, int k) { return k % 3 == 0 ? 2 : 0; }));
    run_in_pairs(
        [&](auto exec) { fx::assign(exec, y, fx::sum(fx::where(flags, narrow(_, newaxis) * b, 1), 2)); });
    check([](int i, int j) {
      return total_of(length, [&](int k) { return k % 3 == 0 ? left(i, k) * right(j, k) : 1; });
    });
  }
  SUBCASE("an extreme of the caller's function") {
    run_in_pairs(
        [&](auto exec) { fx::assign(exec, y, fx::max(fx::map(larger_gap{}, a(_, newaxis), b), 2)); });
    check([](int i, int j) {
      int most = 0;
      for (int k = 0; k < length; ++k)
        most = std::max({most, left(i, k) - right(j, k), 2 * (right(j, k) - left(i, k))});
      return most;
    });
  }
  SUBCASE("under another reduction") {
    const auto nearest = zeros<std::int64_t>(height);
    run_in_pairs([&](auto exec) {
      fx::assign(exec, nearest, fx::argmin(fx::sum(fx::square(a(_, newaxis) - b), 2), 1));
    });
    std::vector<std::int64_t> expected(height);
    for (int i = 0; i < height; ++i)
      for (int j = 0; j < width; ++j)
        if (squared(i, j) < squared(i, static_cast<int>(expected[i]))) expected[i] = j;
    CHECK(contents(nearest) == expected);
  }
}

TEST_CASE("a table may overwrite one of its operands") {
  constexpr int side = 40;
  const auto a = numbers<float>(side, side, left), b = numbers<float>(side, side, right);
  fx::assign(paired, a, fx::sum(a(_, newaxis) * b, 2));
  CHECK(contents(a) == table_of<float>(side, side, [](int i, int j) { return product(i, j, side); }));
}

TEST_CASE("pairs are chosen for tables that fill a device with squares") {
  const auto takes_pairs = [](int height, int width, int length, fx::detail::tuning forced = {}) {
    const auto a = zeros<float>(height, length), b = zeros<float>(width, length);
    const auto y = zeros<float>(height, width);
    const auto statement = [&](auto exec) { fx::assign(exec, y, fx::sum(a(_, newaxis) * b, 2)); };
    return fx::explain(gpu_like_executor{}.forcing(forced), statement).launches.back().strategy == in_pairs;
  };
  CHECK(takes_pairs(1000, 500, 64));
  CHECK(takes_pairs(20000, 20, 33));
  CHECK_FALSE(takes_pairs(1000, 500, 2));
  CHECK_FALSE(takes_pairs(20000, 3, 64));
  CHECK_FALSE(takes_pairs(64, 64, 5000));
  CHECK_FALSE(takes_pairs(1000, 500, 64, {.uncached = true}));
}

TEST_CASE("a short table under another reduction is a loop, unless its lines would meet in one bank") {
  const auto launches = [](int height, int width, int length) {
    const auto a = zeros<float>(height, length), b = zeros<float>(width, length);
    const auto nearest = zeros<std::int64_t>(height);
    const auto statement = [&](auto exec) {
      fx::assign(exec, nearest, fx::argmin(fx::sum(fx::square(a(_, newaxis) - b), 2), 1));
    };
    return fx::explain(gpu_like_executor{}, statement).launches;
  };
  CHECK(launches(4000, 500, 32).front().strategy == in_pairs);
  CHECK(launches(4000, 500, 31).size() == 1);
  CHECK(launches(400, 500, 32).size() == 1);
  CHECK(launches(20000, 20000, 32).size() == 1);
}

TEST_CASE("rows are no pairs if an operand differs in each") {
  const auto a = numbers<float>(6 * 20, 9, left), b = numbers<float>(20, 9, right);
  const auto y = zeros<float>(6, 20);
  const auto statement = [&](auto exec) { fx::assign(exec, y, fx::sum(fx::reshape(a, 6, 20, 9) * b, 2)); };
  CHECK(fx::explain(paired, statement).launches.front().strategy != in_pairs);
  statement(paired);
  CHECK(contents(y) == table_of<float>(6, 20, [](int i, int j) { return product(i * 20 + j, j, 9); }));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pairs_test
