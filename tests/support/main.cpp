#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "probe.hpp"

int main(int argc, char** argv) {
  constexpr int ctest_skip_code = 77;
  if (const char* reason = fancy::test::reason_to_skip()) {
    std::cout << "skipped: " << reason << '\n';
    return ctest_skip_code;
  }
  return doctest::Context(argc, argv).run();
}
