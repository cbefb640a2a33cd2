// What each of two shared libraries with hidden symbols exports, as Python extensions are built.
#pragma once

struct library {
  /// Calls `inside` under a scope of `threads` threads; or, under nvcc, of `stream`.
  void (*with_scope)(int threads, void* stream, void (*inside)());
  int (*default_threads)();
  /// The launches of `inside`, by fx::explain.
  int (*launches_of)(void (*inside)());
  /// Adds one to an element, on the default executor, and returns it.
  int (*increment)();
  /// Under nvcc only.
  void (*queue_bad_index)();
  bool (*finds_bad_index)(void* stream);
};

extern "C" {
__attribute__((visibility("default"))) const library* first_library();
__attribute__((visibility("default"))) const library* second_library();
}
