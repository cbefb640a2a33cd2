// The few lines that NVRTC compiles for a kernel: its type, and its constants. All else is in the headers.
#pragma once

#include <string>

#include <fancy/host/error.hpp>
#include <fancy/jit/fields.hpp>
#include <fancy/jit/spelling.hpp>

namespace fancy::detail {

inline constexpr const char* generated_kernel_name = "fancy_jit";

/// Gives each distinct type an alias, so that the text is as long as the types are many.
class type_writer {
 public:
  std::string declarations;

  FANCY_COLD std::string alias_of(const spelling& type) {
    if (type.kind == spelled_as::value)
      return detail::text(alias_of(*type.arguments[0]), "(", type.number, ")");
    if (type.kind == spelled_as::constant) return "const " + alias_of(*type.arguments[0]);
    const auto known = std::find(written_.begin(), written_.end(), &type);
    if (known != written_.end()) return detail::text("t", known - written_.begin());
    std::string arguments;
    for (const spelling* each : type.arguments)
      arguments += (arguments.empty() ? "" : ", ") + alias_of(*each);
    const std::string alias = detail::text("t", written_.size());
    if (type.kind == spelled_as::enumeration) {
      declarations += detail::text("enum ", alias, " : ", arguments, " {};\n");
    } else {
      declarations += detail::text("using ", alias, " = ", definition_of(type, arguments), ";\n");
    }
    written_.push_back(&type);
    return alias;
  }

 private:
  FANCY_COLD std::string definition_of(const spelling& type, const std::string& arguments) const {
    if (type.kind == spelled_as::opaque)
      return detail::text("opaque_element<", written_.size(), ", ", type.number, ", ", type.alignment, ">");
    if (type.kind == spelled_as::complex)
      return detail::text(type.alignment == type.number ? "aligned_" : "", "complex_element<", arguments,
                          ">");
    return std::string(type.name) + (arguments.empty() ? "" : "<" + arguments + ">");
  }

  std::vector<const spelling*> written_;
};

/// Statements that give a field of the kernel's own copy the value that it has now.
inline std::string setting_of(const field& fixed, const field_list& list) {
  std::string lines;
  const int word_bytes = fixed.bytes % 8 == 0 && fixed.offset % 8 == 0 ? 8 : min_of<int>(fixed.bytes, 4);
  for (std::size_t offset = fixed.offset; offset < fixed.offset + fixed.bytes; offset += word_bytes) {
    uint64_t bits = 0;
    ::memcpy(&bits, list.bytes_at(offset), word_bytes);
    lines += detail::text("  fix<", word_bytes, ">(own, ", offset, ", ", bits, "U);\n");
  }
  return lines;
}

FANCY_COLD inline std::string kernel_source(const spelling& body, std::size_t body_bytes,
                                            const std::vector<field>& fixed, const field_list& list) {
  std::string macros = fixed.empty() ? "" : "#define FANCY_SPECIALISED\n";
  std::string before = fixed.empty() ? "  const body& own = given;\n" : "  body own = given;\n";
  std::string after;
  for (const field& each : fixed) {
    if (each.is_macro()) {
      if (each.value != 0) macros += detail::text("#define ", each.name, "\n");
    } else if (each.use == field_use::repeat) {
      before += detail::text("  repeat<", each.bytes, ">(own, ", each.offset, ", ", each.value, ");\n");
    } else if (each.use == field_use::sink) {
      before +=
          detail::text("  fault met;\n  const fault_sink faults = redirect(own, ", each.offset, ", met);\n");
      after = "  if (met.raised) faults.report_now(met);\n";
    } else {
      before += detail::setting_of(each, list);
    }
  }
  type_writer types;
  const std::string type = types.alias_of(body);
  return detail::text(
      macros, "#include <fancy/jit/headers.hpp.nvrtc/kernel.hpp>\nusing namespace fancy::detail;\n",
      types.declarations, "using body = ", type, ";\nstatic_assert(sizeof(body) == ", body_bytes,
      ", \"NVRTC lays the kernel out otherwise\");\n",
      "extern \"C\" __global__ void __launch_bounds__(most_threads<body>, least_resident_blocks<body>)\n",
      generated_kernel_name, "(const __grid_constant__ body given, const unsigned* veto,\n",
      "    const __grid_constant__ read_ahead ahead) {\n", before, "  run_body(own, veto, ahead);\n", after,
      "}\n");
}

}  // namespace fancy::detail
