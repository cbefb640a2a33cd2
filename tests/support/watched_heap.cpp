#include "watched_heap.hpp"

#include <cstdlib>
#include <new>

namespace {

using heap = fancy::test::watched_heap;

void* take(std::size_t bytes, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) {
  const auto unit = static_cast<std::size_t>(alignment);
  if (heap::successes_left-- == 0) {
    heap::refused_bytes = unit > alignof(std::max_align_t) ? bytes : 0;
    return nullptr;
  }
  // Not rounded up, so that the address sanitizer sees the first byte past the end.
  void* memory = nullptr;
  if (posix_memalign(&memory, unit, bytes == 0 ? 1 : bytes) != 0) return nullptr;
  ++heap::blocks_held;
  return memory;
}

void* or_throw(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void give_back(void* memory) {
  if (memory != nullptr) --heap::blocks_held;
  std::free(memory);
}

}  // namespace

void* operator new(std::size_t bytes) { return or_throw(take(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t unit) { return or_throw(take(bytes, unit)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return take(bytes); }
void* operator new(std::size_t bytes, std::align_val_t unit, const std::nothrow_t&) noexcept {
  return take(bytes, unit);
}
void operator delete(void* memory) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t) noexcept { give_back(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { give_back(memory); }

/// Otherwise the address sanitizer ends the program at an allocation that is too large.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }
