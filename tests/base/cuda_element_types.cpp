// The element types that come with the CUDA Toolkit.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/std/complex>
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
