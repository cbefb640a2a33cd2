// With no driver or no device, the error says so. ctest hides any device from this program.
#include "support/harness.hpp"

TEST_CASE("every first use of the GPU says that there is none, and the CPU still works") {
  const auto check_says_so = [](const auto& use) {
    std::string message = "no error";
    try {
      use();
    } catch (const fx::cuda_error& error) {
      message = error.what();
    }
    CAPTURE(message);
    CHECK(contains(message, "no usable CUDA driver or device"));
  };
  int cells[2] = {};
  check_says_so([] { return fx::array<int, 1, fx::device>(3); });
  check_says_so([&] { fx::assign(fx::device_view(cells, 2), 7); });
  check_says_so([] { fx::sync(); });

  fx::assign(fx::host_view(cells, 2), 7);
  CHECK(cells[1] == 7);
}
