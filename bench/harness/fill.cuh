// Makes device data. The definitions need Thrust, which is slow to compile, so they are built once,
// in fill.cu, for the types listed there.
#pragma once

#include "harness/plain_cuda.cuh"

namespace bench {

template <class T>
void fill_normal(T* out, int64_t count, int seed);

// Uniform over [0, high).
template <class T>
void fill_uniform(T* out, int64_t count, int64_t high, int seed);

// Over [0, high), the frequency of rank r falling as 1/r.
void fill_zipf(int64_t* out, int64_t count, int64_t high, int seed);

void fill_permutation(int64_t* out, int64_t count, int seed);

void sort(int64_t* values, int64_t count);

}  // namespace bench
