// The element types that come with the CUDA Toolkit.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cmath>
#include <cuda/std/complex>
#include <functional>
#include <type_traits>

#include "support/element_checks.hpp"
#include "support/one_by_one.hpp"

TEST_CASE("half is moved") {
  check_row_moves([](int k) { return __half(k); });
}

TEST_CASE_TEMPLATE("16-bit floats", T, __half, __nv_bfloat16) {
  check_row_sums([](int k) { return T(k); });

  const auto x = array_of({T(1.5F), T(-4.0F)});
  CHECK(one_by_one(x * 0.5 + x) == std::vector{T(2.25F), T(-6.0F)});
  CHECK(one_by_one(fx::sqrt(fx::abs(x * x))) == std::vector{T(1.5F), T(4.0F)});
  CHECK(one_by_one(x < 0) == std::vector<bool>{false, true});
  CHECK(one_by_one(fx::astype<int>(x)) == ints{1, -4});
  CHECK(one_by_one(x + array_of({1, 2})) == std::vector{T(2.5F), T(-2.0F)});
  CHECK(one_by_one(x + array_of({1.0F, 2.0F})) == floats{2.5F, -2.0F});
}

TEST_CASE("half with bfloat16 is float") {
  // Neither 16-bit type can hold the sum.
  CHECK(one_by_one(array_of({__half(1025)}) + array_of({__nv_bfloat16(131072)})) == floats{132097});
}

TEST_CASE("cuda::std::complex") {
  using complex = cuda::std::complex<float>;
  check_row_sums([](int k) { return complex(static_cast<float>(k), static_cast<float>(-k)); });
  const auto z = array_of({complex(1, 2), complex(3, -4)});
  CHECK(one_by_one(z * z("::-1"_s) + 1) == std::vector{complex(12, 2), complex(12, 2)});
  CHECK(one_by_one(z * 0.5) == std::vector{complex(0.5F, 1), complex(1.5F, -2)});
}

TEST_CASE_TEMPLATE("sums, differences and products of 16-bit floats are each rounded once", T, __half,
                   __nv_bfloat16) {
  // Every number meets some of all the others, subnormal and infinite ones among them.
  constexpr unsigned count = 1 << 17;
  std::vector<T> a(count), b(count);
  for (unsigned k = 0; k < count; ++k) {
    a[k] = std::bit_cast<T>(static_cast<std::uint16_t>(k));
    b[k] = std::bit_cast<T>(static_cast<std::uint16_t>(k < count / 2 ? k * 40503U : k + k % 2047));
  }
  const auto x = upload(a), y = upload(b);
  const auto check = [&](const auto& value, const auto& plain) {
    const std::vector<T> found = values_of(gpu_like_executor{}, value);
    int wrong = 0;
    for (unsigned k = 0; k < count; ++k) {
      const T expected(plain(static_cast<float>(a[k]), static_cast<float>(b[k])));
      const bool are_nan =
          std::isnan(static_cast<float>(found[k])) && std::isnan(static_cast<float>(expected));
      wrong += !are_nan && std::bit_cast<std::uint16_t>(found[k]) != std::bit_cast<std::uint16_t>(expected);
    }
    CHECK(wrong == 0);
  };
  check(x - y, std::minus{});
  check(x * y + x, [](float p, float q) { return static_cast<float>(T(p * q)) + p; });
}
