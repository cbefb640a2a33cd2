// What fx::explain returns: the launches that a call would make, as data and as text.
#pragma once

#include <string>
#include <vector>

#include <fancy/plan/census.hpp>
#include <fancy/plan/strategy.hpp>

namespace fancy {

/// Its contents may change from one release to the next.
struct explanation {
  struct operand {
    std::string role;    // "target", "value" or "index"
    std::string access;  // "vector", "broadcast", "scalar", or "indexed" when each lane has its own index
    int element_bytes = 0;
    int width = 1;  // elements in one access
  };

  struct launch {
    std::string strategy;
    std::string purpose;
    std::vector<std::int64_t> shape;  // after merging
    int offset_bits = 64;
    int checked_indices = 0;
    std::int64_t strips = 1;
    bool patches = false;  // whether blocks go across the strips before they go down
    int threads = 0;       // on the CPU
    bool streams = false;  // on the CPU: whether the target is written past the caches
    std::vector<operand> operands;
  };

  std::vector<launch> launches;
  std::size_t scratch_bytes = 0;
};

namespace detail {

// These are templates so that only a unit that explains something compiles them.

template <class Explanation>
void add_launch(Explanation& report, const char* purpose, const census& tree, const plan& chosen) {
  auto& launch = report.launches.emplace_back();
  launch.strategy = name_of(chosen.strategy);
  launch.purpose = purpose;
  launch.shape.assign(tree.extents.end() - chosen.rank, tree.extents.end());
  launch.offset_bits = chosen.wide_offsets ? 64 : 32;
  launch.strips = chosen.strips;
  launch.patches = chosen.patches;
  launch.streams = chosen.streams;
  launch.threads = chosen.strategy == strategy::cpu ? chosen.threads : 0;
  for (const slot_info& slot : tree.slots) launch.checked_indices += slot.checked;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (!info.touches_memory()) continue;
    const bool indexed = tree.is_indexed_along(leaf, inner_axis);
    const bool vector = info.is_vector && !indexed;
    auto& operand = launch.operands.emplace_back();
    operand.role = name_of(info.use);
    operand.access = indexed                          ? "indexed"
                     : vector                         ? "vector"
                     : info.map.step[inner_axis] == 0 ? "broadcast"
                                                      : "scalar";
    operand.element_bytes = info.element_bytes;
    operand.width = vector ? chosen.width : 1;
  }
}

}  // namespace detail

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const explanation& report) {
  out << report.launches.size() << (report.launches.size() == 1 ? " launch, " : " launches, ")
      << report.scratch_bytes << " bytes of scratch";
  for (const auto& launch : report.launches) {
    std::string shape;
    detail::append_tuple(shape, launch.shape.data(), static_cast<int>(launch.shape.size()));
    out << "\n  " << launch.purpose << ": " << launch.strategy << " over " << shape << ", "
        << launch.offset_bits << "-bit offsets";
    if (launch.strips > 1) out << ", " << launch.strips << " strips";
    if (launch.patches) out << ", in patches";
    if (launch.threads > 0) out << ", threads: " << launch.threads;
    if (launch.streams) out << ", streaming stores";
    if (launch.checked_indices > 0) out << ", checked indices: " << launch.checked_indices;
    for (const auto& operand : launch.operands)
      out << "\n    " << operand.role << ": " << operand.access << ", " << operand.width << " x "
          << operand.element_bytes << " bytes";
  }
  return out;
}

}  // namespace fancy
