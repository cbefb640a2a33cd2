// Built twice, with FANCY_TEST_LIBRARY as its one visible name.
#include "library.hpp"

#include <fancy/core.hpp>

#ifndef FANCY_TEST_LIBRARY
#define FANCY_TEST_LIBRARY first_library
#endif

namespace fx = fancy;

const library* FANCY_TEST_LIBRARY() {
  static const library functions{
      [](int threads, void* stream, void (*inside)()) {
        const fx::scope on_host(fx::cpu{threads});
        const fx::scope on_device(fx::gpu{static_cast<CUstream_st*>(stream)});
        inside();
      },
      [] { return fx::detail::default_executor<fx::host>().threads; },
      [](void (*inside)()) {
        return static_cast<int>(fx::explain(fx::cpu{}, [&](auto /*exec*/) { inside(); }).launches.size());
      },
      [] {
        static int element = 0;
        fx::host_view(&element) += 1;
        return element;
      },
#ifdef __CUDACC__
      [] { fx::eval(fx::array<int, 1, fx::device>(3)(fx::list(7))); },
      [](void* stream) {
        try {
          fx::sync(fx::gpu{static_cast<cudaStream_t>(stream)});
        } catch (const fx::index_error&) {
          return true;
        }
        return false;
      }
#else
      nullptr,
      nullptr
#endif
  };
  return &functions;
}
