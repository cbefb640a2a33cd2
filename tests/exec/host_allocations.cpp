// A statement without overlap takes nothing from the heap. This program counts every `new`.
#include <atomic>
#include <cstdlib>
#include <new>

#include "support/harness.hpp"

namespace {

std::atomic<int> allocations{0};

void* counted(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  ++allocations;
  return memory;
}

template <class Statement>
int allocations_when_repeated(const Statement& statement) {
  statement();
  const int before = allocations;
  statement();
  return allocations - before;
}

}  // namespace

void* operator new(std::size_t size) { return counted(std::malloc(size + (size == 0 ? 1 : 0))); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto unit = static_cast<std::size_t>(alignment);
  return counted(std::aligned_alloc(unit, (size / unit + 1) * unit));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

TEST_CASE("gathers and scatters allocate nothing, on the CPU or while planning for the GPU") {
  const auto table = counting(50, 8);
  const auto ids = array_of({3, 49, 7});
  const auto out = zeros(3, 8);
  for_each_executor([&](const auto& exec) {
    CHECK(allocations_when_repeated([&] { fx::assign(exec, out, table(ids) * 2 + out); }) == 0);
    CHECK(allocations_when_repeated([&] { fx::add_at(exec, table(ids), out); }) == 0);
  });
}

TEST_CASE("the counter sees the library's allocations") {
  const auto a = counting(5000);
  CHECK(allocations_when_repeated([&] { a(ellipsis) = a("::-1"_s); }) > 0);
}
