// The unit that runs the device statements.
#include "units.hpp"

namespace {

struct local;

struct counting_allocator final : fx::allocator {
  int live = 0;

  void* allocate(std::size_t bytes, cudaStream_t stream) override {
    void* data = nullptr;
    REQUIRE(cudaMallocAsync(&data, bytes, stream) == cudaSuccess);
    ++live;
    return data;
  }
  void deallocate(void* data, std::size_t /*bytes*/, cudaStream_t stream) noexcept override {
    if (cudaFreeAsync(data, stream) == cudaSuccess) --live;
  }
};

}  // namespace

unit nvcc_unit() { return make_unit<local>(); }

device_ints device_tens(const fx::gpu& exec, int count) {
  return fx::eval(exec, fx::arange<int>(count) * 10);
}

ints device_gather(const fx::gpu& exec, fx::view<int, 1, fx::device> x, ints i) {
  return elements(fx::to_host(exec, x(fx::to_device(exec, fx::view_of(i)))));
}

TEST_CASE("the nvcc unit shares host data with the C++ unit") { check_host_statements<local>(cxx_unit()); }

TEST_CASE("device memory that the C++ unit lets go returns to its allocator" *
          doctest::test_suite("device")) {
  counting_allocator memory;
  const fx::gpu exec(nullptr, &memory);
  device_ints x = device_tens(exec, 4);
  CHECK(device_gather(fx::gpu{}, reversed(x), {0, 1}) == ints{30, 20});
  CHECK(memory.live == 1);
  destroy(x);
  CHECK(memory.live == 0);
  fx::sync(exec);
}

TEST_CASE("the C++ unit's sync reports the GPU's bad index" * doctest::test_suite("device")) {
  fx::eval(device_tens(fx::gpu{}, 4)(fx::list(9)));
  CHECK_THROWS_AS(sync_without_cuda(), fx::index_error);
}
