// FANCY_NVTX, seen as a profiler sees it: through NVTX's injection interface.
#define FANCY_NVTX
#include <doctest/doctest.h>

#include <fancy/reduce.hpp>
#include <string>
#include <vector>

namespace {

namespace fx = fancy;

std::vector<std::string> events;

int attach(NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(+[](const char* name) {
    events.emplace_back(name);
    return 0;
  });
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(+[] {
    events.emplace_back("end");
    return 0;
  });
  return 1;
}

TEST_CASE("each statement is a range with its name and shape, which ends even if the statement throws") {
  InitializeInjectionNvtx2_fnptr = attach;
  const fx::array<int, 2, fx::host> x(4, 3);
  fx::assign(x, 1);
  fx::explain(x, 2);
  CHECK_THROWS_AS(fx::add_at(x(fx::list(0, 9)), 1), fx::index_error);
  fx::eval(fx::sum(x, 0));
  CHECK(events == std::vector<std::string>{"fancy::assign (4, 3)", "end", "fancy::add_at (2, 3)", "end",
                                           "fancy::sum (4, 3)", "end"});
}

}  // namespace
