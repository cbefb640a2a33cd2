// Makes, counts and compares device data. The definitions need Thrust, which is slow to compile, so they are
// built once, in fill.cu, for the types listed there.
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

// An (outer, length, inner) array in which each line along the middle axis is a permutation of its own.
template <class T>
void fill_permutations(T* out, int64_t outer, int64_t length, int64_t inner, int seed);

void sort(int64_t* values, int64_t count);

template <class T>
int64_t count_distinct(const T* values, int64_t count);

// Counts the elements further than `tolerance` from their expected value. NaN is always wrong.
template <class T>
int64_t count_wrong(const T* values, const double* expected, int64_t count, double tolerance);

}  // namespace bench
