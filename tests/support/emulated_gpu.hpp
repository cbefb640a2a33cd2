// An executor for host memory that plans as an H100 does and runs the GPU's kernel bodies in a loop, so that
// their index logic is tested on any machine, and under sanitizers.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>

#include <fancy/core.hpp>

namespace fancy::test {

struct emulated_gpu : detail::executor_base<emulated_gpu, host> {};

struct emulated_machine {
  static constexpr bool on_device = true;

  explicit emulated_machine(const emulated_gpu& /*exec*/, detail::fault_flags /*none*/) {}

  detail::host_faults found;

  static detail::device_properties properties() { return {90, 132, 50 << 20, 227 << 10}; }
  detail::fault_sink faults() { return found.sink(); }

  template <class Body>
  void run(detail::grid_size grid, const Body& body) {
    for (unsigned strip = 0; strip < grid.strips; ++strip)
      for (unsigned block = 0; block < grid.blocks; ++block)
        for (unsigned thread = 0; thread < detail::block_threads; ++thread) body({block, strip, thread});
    found.throw_if_raised();
  }

  /// Shared memory starts as rubbish, and has exactly its size so that a sanitizer sees an overrun.
  template <class Body>
  void run(detail::grid_size grid, const Body& body, std::size_t shared_bytes) {
    const auto shared = shared_memory(shared_bytes);
    for (unsigned block = 0; block < grid.blocks; ++block) {
      std::memset(shared.get(), 0xA5, shared_bytes);
      [&]<int... Phases>(std::integer_sequence<int, Phases...>) {
        (run_phase<Phases>(body, block, grid.threads, shared.get()), ...);
      }(std::make_integer_sequence<int, Body::phases>{});
    }
    found.throw_if_raised();
  }

  template <class Body>
  void run_teams(detail::grid_size grid, const Body& body, detail::block_needs needs) {
    const auto shared = shared_memory(needs.shared_bytes);
    for (unsigned block = 0; block < grid.blocks; ++block) {
      std::memset(shared.get(), 0xA5, needs.shared_bytes);
      for (unsigned thread = 0; thread < detail::block_threads; ++thread)
        body({block, 0, thread}, shared.get());
    }
    found.throw_if_raised();
  }

  template <class Body>
  static bool has_clusters() {
    return false;
  }

  /// From malloc, since a test counts the library's calls to new.
  static std::unique_ptr<unsigned char, void (*)(void*)> shared_memory(std::size_t bytes) {
    return {static_cast<unsigned char*>(std::malloc(bytes > 0 ? bytes : 1)), std::free};
  }

  template <int Phase, class Body>
  static void run_phase(const Body& body, unsigned block, unsigned threads, unsigned char* shared) {
    for (unsigned thread = 0; thread < threads; ++thread)
      body.template run<Phase>({block, 0, thread}, shared);
  }
};

}  // namespace fancy::test

template <>
struct fancy::detail::backend<fancy::test::emulated_gpu> : host_backend {
  using machine = test::emulated_machine;
};
