// 16-bit floats are summed in float, and rounded once.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>

#include "support/line_checks.hpp"
#include "support/matrix.hpp"

// In half, 2048 + 1 is 2048; in bfloat16, 256 + 1 is 256.
TEST_CASE_TEMPLATE("a sum of ones does not stall", T, __half, __nv_bfloat16) {
  const auto ones = upload(fx::shape{8192, 3}, std::vector<T>(8192 * 3, T(1.0F)));
  const gpu_like_executor exec;
  CHECK(contents(fx::sum(exec, ones, 0)) == std::vector<T>(3, T(8192.0F)));
  CHECK(contents(fx::sum(exec, ones)) == std::vector{T(24576.0F)});
}

TEST_CASE("a mean of halves may pass through a sum that half cannot hold") {
  const auto large = upload(std::vector<__half>(100, __half(60000.0F)));
  CHECK(contents(fx::mean(gpu_like_executor{}, large)) == std::vector{__half(60000.0F)});
}

TEST_CASE("running sums of halves do not stall, and halves sort by value") {
  const gpu_like_executor exec;
  const auto ones = upload(std::vector<__half>(4096, __half(1.0F)));
  CHECK(static_cast<float>(contents(fx::cumsum(exec, ones)).back()) == 4096.0F);
  const auto x = array_of({__half(not_a_number), __half(0.5F), __half(-2.0F), __half(-0.25F)});
  CHECK(contents(fx::argsort(exec, x)) == int64s{2, 3, 1, 0});
}

// On a GPU these rows take part of a warp, a block, more than 48 KB of shared memory, a cluster, and splits.
TEST_CASE_TEMPLATE("a norm of halves is rounded once, at every length of row", T, __half, __nv_bfloat16) {
  for (const auto& [rows, columns] : {std::pair{300, 100}, {300, 40'001}, {70, 130'001}, {1, 700'000}}) {
    INFO(rows, " x ", columns);
    // The host runs every thread in turn, so it takes fewer rows.
    const matrix x = matrix::drawn(std::is_same_v<space, fx::host> ? 1 + rows / 300 : rows, columns);
    const auto sums = x.per_row(std::plus{});
    const double count = columns;
    const auto data = x.on_backend<T>();
    const auto wide = fx::astype<float>(data);
    fx::assign(gpu_like_executor{}, data, fx::abs(data) * (wide - fx::mean(wide, 1, fx::keepdims)));
    const matrix expected =
        x.map([&](int64_t i, int64_t j) { return std::abs(x(i, j)) * (x(i, j) - sums[i] / count); });
    CHECK(matrix::of(data).is_close_to(expected, std::is_same_v<T, __half> ? 0x1p-11 : 0x1p-8, 1e-6));
  }
}
