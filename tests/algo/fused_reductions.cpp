// Statements that hold reductions, against plain loops: how many launches they take, and what they give
// under every plan.
#include <cmath>
#include <fancy/reduce.hpp>
#include <limits>

#include "support/harness.hpp"
#include "support/matrix.hpp"

namespace fused_reductions_test {

const auto softmax_of = [](const auto& x, int axis) {
  const auto e = fx::exp(x - fx::max(x, axis, fx::keepdims));
  return e / fx::sum(e, axis, fx::keepdims);
};

matrix plain_softmax(const matrix& x) {
  return x.map([&, totals = x.per_row([](double a, double b) { return a + std::exp(b); })](
                   int64_t i, int64_t j) { return std::exp(x(i, j)) / totals[i]; });
}

TEST_CASE("softmax is right at every width, along either axis, and at any alignment") {
  for (const auto& [rows, columns] : {std::pair{1, 1}, {37, 3}, {5, 16}, {70, 33}, {3, 1027}, {2, 9000}}) {
    INFO(rows, " x ", columns);
    const matrix x = matrix::drawn(rows, columns + 1);
    const auto data = x.on_backend<float>();
    const matrix expected = plain_softmax(x.columns_from(1));
    const auto y = zeros<float>(rows, columns + 1);
    for_each_reduction_plan([&](const auto& exec) {
      fx::assign(exec, y(_, "1:"_s), softmax_of(data(_, "1:"_s), 1));
      CHECK(matrix::of(y).columns_from(1).is_close_to(expected));
      CHECK(matrix::of(fx::eval(exec, softmax_of(fx::transpose(data)("1:"_s), 0)))
                .is_close_to(expected.transposed()));
    });
  }
}

TEST_CASE("a statement with its reductions is one launch, with no scratch") {
  const auto x = zeros<float>(600, 256);
  const auto y = zeros<float>(600, 256);
  const auto per_row = zeros<float>(600);
  const auto label = zeros<int>(600);
  const auto check = [&](const auto& statement) {
    const auto plan = fx::explain(gpu_like_executor{}, statement);
    CHECK(plan.launches.size() == 1);
    CHECK(plan.scratch_bytes == 0);
  };
  check([&](auto exec) { fx::assign(exec, y, softmax_of(x, 1)); });
  check([&](auto exec) { fx::assign(exec, x, softmax_of(x, 1)); });
  check([&](auto exec) { fx::assign(exec, per_row, fx::logsumexp(x, 1) - x(fx::arange(600), label)); });
  check([&](auto exec) { fx::update(exec, per_row, fx::sum(x, 1), fx::plus{}); });
  check([&](auto exec) {
    fx::assign(exec, fx::tie(y, per_row), x / fx::max(x, 1, fx::keepdims), fx::max(x, 1));
  });
  check([&](auto exec) {
    fx::assign(exec, per_row, fx::sum(x * y, 1) / fx::sqrt(fx::sum(x * x, 1) * fx::sum(y * y, 1)));
  });
}

TEST_CASE("short rows and unaligned ones keep to the kernels that count in 32 bits") {
  const auto check = [](const auto& value, std::string_view strategy) {
    const auto launch =
        fx::explain(gpu_like_executor{}, [&](auto exec) { fx::eval(exec, value); }).launches.at(0);
    CHECK(launch.strategy == strategy);
    CHECK(launch.offset_bits == 32);
  };
  const auto rows = [](int width) { return softmax_of(zeros<float>(5000, width), 1); };
  check(rows(9), "reduce down columns");
  check(rows(8), "reduce along rows");
  check(rows(27), "reduce along rows");
  const auto table = zeros<float>(100, 173);
  const auto ids = zeros<int>(5000);
  check(fx::sum(table(ids) * table(ids + 1), 1), "reduce along rows");
  const auto images = zeros<float>(9, 40, 217);
  check(images - fx::max(images, 0, 2, fx::keepdims), "reduce along rows");
  check(softmax_of(zeros<float>(5, 40001), 0), "reduce down columns");
  check(fx::sum(zeros<float>(50, 64, 7), 0, 2), "reduce down columns");
}

TEST_CASE("many short rows are right in place, and where the target is aligned otherwise than the source") {
  for (const int columns : {2, 3, 9, 16, 20, 27, 56}) {
    INFO("columns: ", columns);
    const matrix x = matrix::drawn(333, columns);
    const matrix expected = plain_softmax(x);
    const auto room = zeros<float>(333 * columns + 3);
    const auto y = fx::reshape(room("3:"_s), 333, columns);
    for_each_reduction_plan([&](const auto& exec) {
      const auto data = x.on_backend<float>();
      fx::assign(exec, y, softmax_of(data, 1));
      CHECK(matrix::of(fx::eval(y)).is_close_to(expected));
      fx::assign(exec, data, softmax_of(data, 1));
      CHECK(matrix::of(data).is_close_to(expected));
    });
  }
}

TEST_CASE("reductions of one type are told apart, however many there are") {
  const matrix a = matrix::drawn(9, 70);
  const matrix b = matrix::drawn(9, 70, 2);
  const auto x = a.on_backend<float>();
  const auto y = b.on_backend<float>();
  const auto dot = [](const matrix& p, const matrix& q) {
    return p.map([&](int64_t i, int64_t j) { return p(i, j) * q(i, j); }).per_row(std::plus{});
  };
  const matrix expected = matrix(9, 1).map([&](int64_t i, int64_t) {
    return dot(a, b)[i] + 2 * dot(a, a)[i] + 3 * dot(b, b)[i] + 4 * dot(b, a)[8 - i] + 5 * dot(b, a)[i];
  });
  for_each_reduction_plan([&](const auto& exec) {
    const auto total = fx::sum(x * y, 1) + 2 * fx::sum(x * x, 1) + 3 * fx::sum(y * y, 1) +
                       4 * fx::sum(y * x, 1)("::-1"_s) + 5 * fx::sum(y * x, 1);
    CHECK(matrix::of(fx::eval(exec, total(_, newaxis))).is_close_to(expected));
  });
}

TEST_CASE("reductions along different axes meet in one statement, and inside one another") {
  const matrix a = matrix::drawn(40, 52);
  const auto x = a.on_backend<float>();
  const auto rows = a.per_row(std::plus{});
  const auto columns = a.transposed().per_row(std::plus{});
  const matrix centred = a.map([&](int64_t i, int64_t j) { return a(i, j) - rows[i] - columns[j]; });
  const auto squares = centred.per_row([](double total, double each) { return total + each * each; });
  for_each_reduction_plan([&](const auto& exec) {
    const auto c = x - fx::sum(x, 1, fx::keepdims) - fx::sum(x, 0);
    CHECK(matrix::of(fx::eval(exec, c)).is_close_to(centred));
    CHECK(matrix::of(fx::eval(exec, fx::sum(c * c, 1, fx::keepdims)))
              .is_close_to(matrix(40, 1).map([&](int64_t i, int64_t) { return squares[i]; })));
  });
}

TEST_CASE("alike reductions that must be stored are stored together") {
  const matrix a = matrix::drawn(30, 30);
  const auto x = a.on_backend<float>();
  const auto sums = a.per_row(std::plus{});
  const auto powers = a.per_row([](double total, double each) { return total + std::exp(each); });
  double mean_loss = 0;
  for (int i = 0; i < 30; ++i) mean_loss += (std::log(powers[i]) - a(i, i)) / 30;
  const auto loss = fx::mean(fx::logsumexp(x, 1) - fx::diagonal(x));
  CHECK(fx::explain(gpu_like_executor{}, zeros<float>(1), loss).launches.size() == 2);
  // The second reads the first along its other axis, so that has to be in scratch before they start.
  const auto by_row = fx::sum(x, 1);
  const auto crossed = by_row("::-1"_s) + fx::sum(x * by_row, 1)("::-1"_s);
  const auto weighted = a.map([&](int64_t i, int64_t j) { return a(i, j) * sums[j]; }).per_row(std::plus{});
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(values_of(exec, loss).at(0) == doctest::Approx(mean_loss));
    CHECK(matrix::of(fx::eval(exec, crossed(_, newaxis)))
              .is_close_to(
                  matrix(30, 1).map([&](int64_t i, int64_t) { return sums[29 - i] + weighted[29 - i]; })));
  });
}

TEST_CASE("a short reduction under another is a loop, and a long one is stored") {
  for (const int dimensions : {1, 3, 4, 9, 40}) {
    const matrix p = matrix::drawn(50, dimensions);
    const matrix c = matrix::drawn(37, dimensions, 2);
    const matrix distances = matrix(50, 37).map([&](int64_t i, int64_t j) {
      double total = 0;
      for (int d = 0; d < dimensions; ++d) total += (p(i, d) - c(j, d)) * (p(i, d) - c(j, d));
      return total;
    });
    int64s nearest(50);
    distances.map([&](int64_t i, int64_t j) {
      return nearest[i] = distances(i, j) < distances(i, nearest[i]) ? j : nearest[i];
    });
    const auto chosen =
        fx::argmin(fx::sum(fx::square(p.on_backend<float>()(_, newaxis) - c.on_backend<float>()), 2), 1);
    for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, chosen) == nearest); });
    CHECK(fx::explain(gpu_like_executor{}, zeros<int64_t>(50), chosen).launches.size() ==
          (dimensions < 40 ? 1 : 2));
  }
}

TEST_CASE("gathered rows are reduced and read again, whether or not their indices are the same") {
  const matrix a = matrix::drawn(7, 520);
  const auto table = a.on_backend<float>();
  const auto sums = a.per_row(std::plus{});
  const ints chosen{5, 0, 9, 3, 3, 1};
  const auto ids = upload(chosen);
  const auto expected = [&](int shift) {
    return matrix(6, 520).map([&](int64_t i, int64_t j) {
      return (chosen[i] + shift < 7 ? a(chosen[i] + shift, j) : 0) - (chosen[i] < 7 ? sums[chosen[i]] : 0);
    });
  };
  for_each_reduction_plan([&](const auto& exec) {
    for (const int shift : {0, 1}) {
      const auto y = fx::eval(
          exec, table(fx::or_skip(ids + shift)) - fx::sum(table(fx::or_skip(ids + 0)), 1, fx::keepdims));
      CHECK(matrix::of(y).is_close_to(expected(shift)));
    }
  });
}

TEST_CASE("short rows are right beside an index for each, also where that misses") {
  constexpr int rows = 300, table_rows = 11;
  ints picks(rows);
  for (int k = 0; k < rows; ++k) picks[k] = k * k % (table_rows + 2);
  const auto index = upload(picks);
  for (const int columns : {1, 2, 5, 8, 19, 20, 21}) {
    INFO(columns, " columns");
    const matrix table = matrix::drawn(table_rows, columns), x = matrix::drawn(rows, columns, 2);
    const auto picked = table.on_backend<float>()(fx::or_fill(index, 1.0F));
    const auto plain = x.on_backend<float>();
    const matrix sums = x.map(
        [&](int64_t i, int64_t j) { return x(i, j) + (picks[i] < table_rows ? table(picks[i], j) : 1); });
    const auto add = [](double a, double b) { return a + b; };
    const auto squares = x.per_row([](double a, double b) { return a + b * b; }), totals = sums.per_row(add);
    const matrix expected = x.map([&](int64_t i, int64_t j) { return sums(i, j) - totals[i] + squares[i]; });
    const auto value = picked + plain - fx::sum(picked + plain, 1, fx::keepdims) +
                       fx::sum(fx::square(plain), 1, fx::keepdims);
    for_each_reduction_plan(
        [&](const auto& exec) { CHECK(matrix::of(fx::eval(exec, value)).is_close_to(expected, 0)); });
  }
}

TEST_CASE("lanes cross very short rows that each have a label") {
  constexpr int rows = 1003, columns = 3;
  const matrix a = matrix::drawn(rows, columns);
  const auto sums = a.per_row(std::plus{});
  ints labels = tabulated(rows, [](int k) { return k * k % 5 - 2; });
  const matrix expected = matrix(rows, 1).map(
      [&](int64_t i, int64_t) { return sums[i] - a(i, (labels[i] + columns) % columns); });
  const auto x = a.on_backend<float>();
  const auto good = upload(labels);
  labels[777] = columns;
  const auto bad = upload(labels);
  const auto loss = [&](const auto& exec, const auto& label) {
    return fx::eval(exec, fx::sum(x, 1) - x(fx::arange(rows), label));
  };
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(matrix::of(loss(exec, good)).is_close_to(expected, 0));
    CHECK(index_error_of([&] { loss(exec, bad); }) == bad_index(columns, 1, columns));
  });
  const auto plan = fx::explain(gpu_like_executor{}, [&](const auto& dry) { loss(dry, good); });
  CHECK(plan.launches.at(0).strategy == fx::detail::down_columns);
}

TEST_CASE("a few interleaved columns are each reduced along a long middle axis") {
  constexpr int planes = 5, points = 700;
  for (const int fields : {2, 3, 13}) {
    INFO(fields, " fields");
    int64s expected(std::size_t{planes} * fields);
    for (int k = 0; k < planes * points * fields; ++k)
      expected[k / (points * fields) * fields + k % fields] += k;
    const auto x = counting(planes, points, fields);
    for_each_reduction_plan([&](const auto& exec) { CHECK(values_of(exec, fx::sum(x, 1)) == expected); });
  }
}

TEST_CASE("a row may span several axes that do not merge, and be cut differently by a reshape") {
  const matrix a = matrix::drawn(5, 6 * 44);
  const auto x = fx::reshape(a.on_backend<float>(), 5, 6, 44);
  std::vector<double> channel(6);
  std::vector<double> group(15);
  a.map([&](int64_t i, int64_t j) { return channel[j / 44] += a(i, j), group[i * 3 + j / 88] += a(i, j); });
  for_each_reduction_plan([&](const auto& exec) {
    const auto by_channel = fx::eval(exec, x - fx::sum(x, {0, 2}, fx::keepdims));
    CHECK(matrix::of(by_channel).is_close_to(a.map([&](int64_t i, int64_t j) {
      return a(i, j) - channel[j / 44];
    })));
    const auto totals = fx::sum(fx::reshape(x, 15, 88), 1);
    const auto by_group = fx::eval(exec, fx::reshape(x, 5, 3, 88) - fx::reshape(totals, 5, 3, 1));
    CHECK(matrix::of(by_group).is_close_to(
        a.map([&](int64_t i, int64_t j) { return a(i, j) - group[i * 3 + j / 88]; })));
  });
}

TEST_CASE("a target that its reductions read gets the answer from the old values") {
  const matrix a = matrix::drawn(48, 48);
  const auto rows = a.per_row(std::plus{});
  for_each_reduction_plan([&](const auto& exec) {
    auto x = a.on_backend<float>();
    fx::assign(exec, x, softmax_of(x, 1));
    CHECK(matrix::of(x).is_close_to(plain_softmax(a)));
    x = a.on_backend<float>();
    fx::assign(exec, x, x - fx::sum(fx::transpose(x), 0)(newaxis, _));
    CHECK(matrix::of(x).is_close_to(a.map([&](int64_t i, int64_t j) { return a(i, j) - rows[j]; })));
    x = a.on_backend<float>();
    fx::assign(exec, x, x - fx::sum(x("::-1"_s), 1, fx::keepdims));
    CHECK(matrix::of(x).is_close_to(a.map([&](int64_t i, int64_t j) { return a(i, j) - rows[47 - i]; })));
    x = a.on_backend<float>();
    fx::assign(exec, x, x("::-1"_s) - fx::sum(x, 1, fx::keepdims));
    CHECK(matrix::of(x).is_close_to(a.map([&](int64_t i, int64_t j) { return a(47 - i, j) - rows[i]; })));
  });
}

TEST_CASE("a tie takes a row's result beside a reduced one") {
  for (const int columns : {0, 3, 37, 2050}) {
    const matrix a = matrix::drawn(21, columns);
    const auto x = a.on_backend<float>();
    const auto rows = a.per_row(std::plus{});
    for_each_reduction_plan([&](const auto& exec) {
      const auto y = zeros<float>(21, columns);
      const auto kept = matrix::drawn(21, 1).on_backend<float>();
      const auto flat = upload(floats(21, 7));
      const auto total = fx::sum(x, 1, fx::keepdims);
      fx::assign(exec, fx::tie(kept, y, flat), total, x - total, fx::sum(x, 1));
      const matrix totals = matrix(21, 1).map([&](int64_t i, int64_t) { return rows[i]; });
      CHECK(matrix::of(y).is_close_to(a.map([&](int64_t i, int64_t j) { return a(i, j) - rows[i]; })));
      CHECK(matrix::of(kept).is_close_to(totals));
      CHECK(matrix::of(flat).is_close_to(totals));
    });
  }
  CHECK(contains(message_of<fx::shape_error>([] { fx::assign(fx::tie(zeros(4, 3), zeros(5)), 1, 2); }),
                 "tied targets have the shapes (4, 3) and (5,)"));
}

TEST_CASE("results are scattered, added and used as indices, and a bad index under one is reported") {
  const auto x = counting(4, 3);  // its rows sum to 3, 12, 21 and 30
  const auto to = array_of({1, 0, 1, 1});
  for_each_reduction_plan([&](const auto& exec) {
    const auto y = zeros<int64_t>(2);
    fx::add_at(exec, y(to), fx::sum(x, 1));
    CHECK(contents(y) == int64s{12, 54});
    CHECK(values_of(exec, x(fx::arange(4), fx::argmin(x * (1 - 2 * to)(_, newaxis), 1))) ==
          ints{2, 3, 8, 11});
    CHECK(values_of(exec, fx::sum(x, 1)(to)) == int64s{12, 3, 12, 12});
    CHECK(index_error_of([&] { fx::eval(exec, x - fx::max(x(to * 4), 1, fx::keepdims)); }) ==
          bad_index(4, 0, 4));
  });
}

TEST_CASE("dividing by a row's result, by a number or by a column gives the bits of true division") {
  constexpr float inf = std::numeric_limits<float>::infinity();
  const floats divisors{3, -7.1F, 1e-30F, 1e30F, 1e-42F, 0, inf, 0.99999994F, 1.9999999F};
  floats dividends{0, -0.0F, 1e-44F, 1e-37F, 3e38F, inf, -inf, 1};
  for (int k = 0; k < 2040; ++k)
    dividends.push_back(std::ldexp(std::sin(1.0F + static_cast<float>(k)), k / 16 - 64));
  // Zeros of each sign, in packs whose other lanes are ordinary.
  for (int k = 1000; k < 1100; k += 5) dividends[k] = k < 1050 ? 0.0F : -0.0F;
  const auto wrong_in = [&](const auto& value, std::size_t first_divisor) {
    const auto quotients = values_of(gpu_like_executor{}, value);
    int wrong = 0;
    for (std::size_t k = 0; k < quotients.size(); ++k) {
      const float expected = dividends[k % 2048] / divisors[first_divisor + k / 2048];
      wrong += std::isnan(expected)
                   ? !std::isnan(quotients[k])
                   : expected != quotients[k] || std::signbit(expected) != std::signbit(quotients[k]);
    }
    return wrong;
  };
  const auto x = upload(dividends), by = upload(divisors);
  CHECK(wrong_in(x / fx::max(by(_, newaxis, newaxis) * upload(floats(2048, 1)), 2), 0) == 0);
  CHECK(wrong_in(x / by(_, newaxis), 0) == 0);
  for (std::size_t k = 0; k < divisors.size(); ++k) CHECK(wrong_in(x / divisors[k], k) == 0);
}

}  // namespace fused_reductions_test
