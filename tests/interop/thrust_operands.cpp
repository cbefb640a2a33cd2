// Thrust's vectors, pointers and iterators as operands, and mdspan in both directions.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#ifdef __CUDACC__
#include <thrust/device_vector.h>
#else
#include <thrust/host_vector.h>
#endif

#include <fancy/thrust.hpp>

#include "support/harness.hpp"

namespace thrust_operands_test {
namespace {

#ifdef __CUDACC__
using thrust_ints = thrust::device_vector<int>;
#else
using thrust_ints = thrust::host_vector<int>;
#endif

struct doubled {
  HOST_DEVICE int operator()(int value) const { return 2 * value; }
};

}  // namespace

TEST_CASE("a vector, its iterators and its pointer give writable views") {
  thrust_ints v = ints{10, 20, 30, 40};
  const auto matrix = fx::view_of(v.begin(), fx::shape{2, 2});
  static_assert(std::is_same_v<decltype(matrix), const fx::view<int, 2, space>>);
  matrix(1, 0) = 7;
  CHECK(values_of(fx::view_of(v)) == ints{10, 20, 7, 40});
  CHECK(values_of(fx::view_of(v.begin() + 1, v.end())) == ints{20, 7, 40});
  CHECK(values_of(fx::view_of(v.data() + 2, 2)) == ints{7, 40});
  CHECK(fx::view_of(v.end(), v.end()).size() == 0);
#ifdef __CUDACC__
  CHECK(values_of(fx::device_view(v.data(), 2)) == ints{10, 20});
#endif
}

TEST_CASE("counting, transform and permutation iterators are operands and indices") {
  const auto x = array_of({10, 20, 30, 40, 50});
  const auto order = array_of({4, 0, 3});
  const auto evens = thrust::make_transform_iterator(thrust::make_counting_iterator(0), doubled{});
  CHECK(values_of(x + fx::view_of(thrust::make_counting_iterator(1), 5)) == ints{11, 22, 33, 44, 55});
  CHECK(values_of(x(fx::view_of(evens, 3))) == ints{10, 30, 50});
  CHECK(index_error_of([&] { fx::eval(x(fx::view_of(evens, 4))); }) == bad_index(6, 0, 5));

  const auto permuted = fx::view_of(thrust::make_permutation_iterator(x.begin(), order.begin()), 3);
  static_assert(std::is_same_v<decltype(permuted)::space, space>);
  CHECK(values_of(permuted(slice(none, none, -1))) == ints{40, 10, 50});
}

TEST_CASE("a strided view goes to mdspan and back") {
  const auto x = counting(4, 6);
  const auto span = fx::to_mdspan(fx::transpose(x(slice(1, 3), slice(none, none, 2))));
  CHECK(span.data_handle() == x.data() + 6);
  CHECK(int64s{span.extent(0), span.extent(1), span.stride(0), span.stride(1)} == int64s{3, 2, 2, 6});
  CHECK(values_of(fx::view_of<space>(span)) == ints{6, 12, 8, 14, 10, 16});

  const cuda::std::mdspan<int, cuda::std::extents<int, 2, 3>, cuda::std::layout_left> columns(x.data());
  CHECK(values_of(fx::view_of<space>(columns)) == ints{0, 2, 4, 1, 3, 5});
}

TEST_CASE("mdspan takes new axes, empty views and rank 0") {
  const auto x = counting(4, 6);
  CHECK(fx::to_mdspan(x(_, newaxis)).stride(1) > 0);
  CHECK(fx::to_mdspan(x(slice(0, 0))).empty());
  const auto of_temporary = fx::to_mdspan(counting(2));
  const auto takes_freed_memory = zeros(2);
  CHECK(values_of(fx::view_of<space>(of_temporary)) == ints{0, 1});
  CHECK(fx::to_mdspan(x(1, 2)).data_handle() == x.data() + 8);
}

TEST_CASE("reversed and broadcast views are refused") {
  const auto x = counting(4, 6);
  const auto refusal = [](const auto& view) {
    return message_of<fx::shape_error>([&] { fx::to_mdspan(view); });
  };
  CHECK(contains(refusal(x(slice(none, none, -1))), "mdspan cannot hold the strides (-6, 1)"));
  CHECK(contains(refusal(fx::broadcast_to(x(0), 2, 6)), "mdspan cannot hold the strides (0, 1)"));
}

}  // namespace thrust_operands_test
