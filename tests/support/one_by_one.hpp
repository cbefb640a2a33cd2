// Reads an expression the way a user's own kernel does. One tiny kernel compiles far quicker than
// a statement's, which suits tests of many functions.
#pragma once

#include <cstdint>

#include "arrays.hpp"

namespace fancy::test {

#ifdef __CUDACC__
template <class Expression, class T>
__global__ void read_each_element(const Expression e, T* out) {
  out[threadIdx.x] = e[threadIdx.x];
}
#endif

/// The values of a short expression of rank 1, through `borrow` and `[]`.
template <class Expression>
auto one_by_one(const Expression& e) {
  const array<typename Expression::value_type, 1, space> out(e.size());
#if defined(FANCY_TEST_JIT)
  fancy::assign(jit{}, out, e);  // It has only statements.
#elif defined(__CUDACC__)
  read_each_element<<<1, static_cast<unsigned>(e.size())>>>(fancy::borrow(e), out.data());
  REQUIRE(cudaGetLastError() == cudaSuccess);
#else
  const auto borrowed = fancy::borrow(e);
  for (std::int64_t k = 0; k != e.size(); ++k) {
    out.data()[k] = borrowed[k];
  }
#endif
  return contents(out);
}

}  // namespace fancy::test
