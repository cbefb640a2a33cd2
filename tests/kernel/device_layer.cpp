// NVRTC compiles the device layer. It has no standard library, so this shows that no host code has got in.
#include <doctest/doctest.h>
#include <nvrtc.h>

#include <filesystem>
#include <string>
#include <vector>

// CMake gives the full paths. Built by hand, the test runs from the repository's root.
#ifndef FANCY_INCLUDE
#define FANCY_INCLUDE "include"
#define FANCY_CUDA_INCLUDE "/usr/local/cuda/include"
#endif

namespace {

struct compilation {
  bool succeeded = false;
  std::string log;
  std::string ptx;
};

compilation compile(const std::string& source, const std::vector<std::string>& kernel_bodies = {}) {
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "device_layer.cu", 0, nullptr, nullptr) ==
          NVRTC_SUCCESS);
  for (const std::string& body : kernel_bodies)
    REQUIRE(nvrtcAddNameExpression(program, ("kernel<" + body + ">").c_str()) == NVRTC_SUCCESS);
  const std::vector<const char*> options{"-std=c++20",
                                         "-arch=compute_90",
                                         "-default-device",
                                         "--device-int128",
                                         "-I" FANCY_INCLUDE,
                                         "-I" FANCY_CUDA_INCLUDE,
                                         "-I" FANCY_CUDA_INCLUDE "/cccl"};
  compilation result;
  result.succeeded =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) == NVRTC_SUCCESS;
  const auto fetch = [&](auto size_of, auto copy, std::string& text) {
    std::size_t size = 0;
    REQUIRE(size_of(program, &size) == NVRTC_SUCCESS);
    text.resize(size);
    REQUIRE(copy(program, text.data()) == NVRTC_SUCCESS);
  };
  fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog, result.log);
  if (result.succeeded) fetch(nvrtcGetPTXSize, nvrtcGetPTX, result.ptx);
  nvrtcDestroyProgram(&program);
  return result;
}

std::string device_layer() {
  std::string source;
  for (const std::string folder : {"base", "node", "kernel", "strategy"}) {
    for (const auto& file : std::filesystem::directory_iterator(FANCY_INCLUDE "/fancy/" + folder)) {
      const std::string header = folder + "/" + file.path().filename().string();
      if (header != "strategy/list.hpp") source += "#include <fancy/" + header + ">\n";
    }
  }
  return source;
}

constexpr const char* trees = R"(
  using namespace fancy;
  using namespace fancy::detail;
  using floats = memory<float, device>;
  using gathered = bind<floats, slot<memory<int, device>, checked_policy, false, 1>>;
  using scaled_rows = mapped<in_type<multiplies, float>, mapped<in_type<exp_of, float>, gathered>, constant<float>>;
  using reading = statement<overwrite, floats, scaled_rows>;
  using adding = statement<accumulate<plus>, gathered, floats>;
  using in_order = statement<accumulate<plus, true>, gathered, gathered>;
  using padding = statement<overwrite, floats, bordered<floats, 2, true>>;
  using summing = stage<sum_reducer<float>, true, scaled_rows, device>;
  using shares = statement<overwrite, floats, mapped<in_type<divides, float>, scaled_rows, reduced<summing>>>;
  using searching = statement<overwrite, floats, searched<floats, scaled_rows, int64_t>>;
  using float_sums = exact_fold<plus, float>;
  struct sums_source { using result = float; using space = device; };
  using sums = produced<sums_source>;
  using summed_lines = lined<epilogue<statement<overwrite, floats, sums>, sums>, scaled_rows>;
)";

}  // namespace

TEST_CASE("NVRTC compiles the whole device layer, and a kernel of each kind") {
  const std::vector<std::string> bodies{
      "pack_kernel<reading, far_reaching<narrow_mode<true, true>>, 4>",
      "pack_kernel<adding, narrow_mode<true, false>, 4>",
      "flat_kernel<adding, narrow_mode<true, false>>",
      "stacked_kernel<adding, true, 4>",
      "span_kernel<padding, true, 4>",
      "tile_kernel<reading, true, 4>",
      "staged_kernel<reading, true, 4, 1>",
      "bins_kernel<adding, true, 4>",
      "reduction_kernel<true, row_kernel::along, 4, shares, stage_room<summing, 1>>",
      "reduction_kernel<true, row_kernel::across, 4, shares, stage_room<summing, 1>>",
      "reduction_kernel<true, row_kernel::general, 4, shares, stage_room<summing, 1>>",
      "pack_kernel<searching, narrow_mode<true, false>, 4>",
      "scan_kernel<summed_lines, float_sums>",
      "segment_tile_kernel<summed_lines, float_sums>",
      "item_kernel<segment_rows_kernel<summed_lines, float_sums, 4>>",
      "tile_sort_kernel<scaled_rows, sort_result::first_few>",
      "item_kernel<segment_kernel<in_order, narrow_mode<true, true>, 4>>"};
  const compilation result = compile(device_layer() + trees, bodies);
  INFO(result.log);
  REQUIRE(result.succeeded);
  std::size_t kernels = 0;
  for (auto at = result.ptx.find(".entry"); at != std::string::npos; at = result.ptx.find(".entry", at + 1))
    ++kernels;
  CHECK(kernels == bodies.size());
}

TEST_CASE("NVRTC refuses a header of the host") {
  CHECK(!compile("#include <fancy/host/error.hpp>\n").succeeded);
}
