// NVRTC, with the headers that the program carries.
#pragma once

#include <nvrtc.h>

#include <fancy/host/error.hpp>
#include <fancy/jit/headers.hpp>

namespace fancy {

/// NVRTC could not compile a kernel. The message ends with its log.
struct jit_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

struct compiled_kernel {
  std::string ptx, binary;
};

class kernel_compiler {
 public:
  /// Never destroyed, since a statement may run at exit.
  static const kernel_compiler& get() {
    static const auto* const compiler = new kernel_compiler;
    return *compiler;
  }

  /// All that decides the binary.
  std::string key_of(const std::string& source, int architecture) const {
    std::string key = identity_;
    for (const std::string& option : options_for(architecture)) key += " " + option;
    return key + "\n" + source;
  }

  FANCY_COLD compiled_kernel compile(const std::string& source, int architecture) const {
    std::vector<const char*> names = headers_.names, contents = headers_.contents, options;
    names.push_back("every_embedded_header");
    contents.push_back(all_includes_.c_str());
    const std::vector<std::string> given = options_for(architecture);
    for (const std::string& option : given) options.push_back(option.c_str());
    program own;
    check(nvrtcCreateProgram(&own.handle, source.c_str(), "fancy_jit.cu", static_cast<int>(names.size()),
                             contents.data(), names.data()));
    const nvrtcResult status =
        nvrtcCompileProgram(own.handle, static_cast<int>(options.size()), options.data());
    if (status != NVRTC_SUCCESS)
      throw jit_error(detail::text("jit: NVRTC could not compile a kernel for sm_", architecture, " (",
                                   nvrtcGetErrorString(status), "):\n",
                                   own.read(nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str()));
    return {own.read(nvrtcGetPTXSize, nvrtcGetPTX), own.read(nvrtcGetCUBINSize, nvrtcGetCUBIN)};
  }

 private:
  struct program {
    nvrtcProgram handle = nullptr;

    program() = default;
    program(const program&) = delete;
    program& operator=(const program&) = delete;
    ~program() { nvrtcDestroyProgram(&handle); }

    std::string read(nvrtcResult (*size_of)(nvrtcProgram, std::size_t*),
                     nvrtcResult (*copy)(nvrtcProgram, char*)) const {
      std::size_t size = 0;
      check(size_of(handle, &size));
      std::string bytes(size, 0);
      check(copy(handle, bytes.data()));
      return bytes;
    }
  };

  FANCY_COLD kernel_compiler() {
    int major = 0, minor = 0;
    check(nvrtcVersion(&major, &minor));
    has_own_cache_ = 100 * major + minor >= 1209;
    identity_ = detail::text("NVRTC ", major, ".", minor, ", headers ",
                             std::hash<std::string_view>{}(headers_.bytes), ",");
    for (const char* name : headers_.names) all_includes_ += detail::text("#include <", name, ">\n");
  }

  std::vector<std::string> options_for(int architecture) const {
    std::vector<std::string> options{"-std=c++20",      "-default-device",
                                     "--device-int128", "-w",
                                     "--minimal",       detail::text("-arch=sm_", architecture)};
    // Or turning ours off would still leave files behind.
    if (has_own_cache_) options.emplace_back("-no-cache");
    return options;
  }

  static void check(nvrtcResult status) {
    if (status != NVRTC_SUCCESS) throw jit_error(detail::text("jit: ", nvrtcGetErrorString(status)));
  }

  embedded_headers headers_;
  std::string identity_, all_includes_;
  bool has_own_cache_ = false;
};

}  // namespace detail
}  // namespace fancy
