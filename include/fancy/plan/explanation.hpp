// What fx::explain returns: the launches that a call would make, as data and as text.
#pragma once

#include <string>
#include <vector>

#include <fancy/plan/gpu.hpp>
#include <fancy/plan/schedule.hpp>

namespace fancy {

/// Its contents may change from one release to the next.
struct explanation {
  struct operand {
    std::string role;  // "target", "value" or "index"
    // "vector", "broadcast" or "scalar"; "indexed" when each lane has its own index, and "sliding" when those
    // are a start plus a range; "spliced" when threads put their misaligned packs together into vectors.
    std::string access;
    int element_bytes = 0;
    int width = 1;            // elements in one access
    bool prefetched = false;  // on a GPU: whether L2 is asked for its bytes before they are read
  };

  struct launch {
    std::string strategy;
    std::string purpose;
    std::vector<std::int64_t> shape;  // after merging
    int offset_bits = 64;
    int checked_indices = 0;
    std::int64_t pieces =
        1;  // launches that it takes, where 32 bits cannot count it; `shape` is the first one's
    std::int64_t strips = 1;
    bool patches = false;  // whether blocks go across the strips before they go down
    int threads = 0;       // on the CPU
    bool streams = false;  // on the CPU: whether the target is written past the caches
    std::vector<operand> operands;
    int reductions = 0;  // whose operands it reads
    // Indices that were formulas of the position and became steps; the axes that were split for that; and the
    // axes on which it tests for the end of a source, as under pad, roll and concatenate.
    int folded_indices = 0, split_axes = 0, borders = 0;
    int repeats = 0;  // subexpressions that equal an earlier one
    // Under fx::jit: where its kernel is, "in memory", "on disk" or "not compiled yet", and what it has
    // fixed.
    std::string cache, constants;
    bool interior = false;  // whether elements that are far from all borders skip their tests
    bool spliced = false;   // for a statement that holds reductions: whether its target is "spliced"
  };

  std::vector<launch> launches;
  std::size_t scratch_bytes = 0;
  int waits = 0;  // for a result that the host needs
  // On a GPU, as in sm_90: the architecture that the file was compiled for, and the card's.
  int built_for = 0, runs_on = 0;
};

namespace detail {

// These are templates so that only a unit that explains something compiles them.

template <class Launch>
void describe_plan(Launch& launch, const census& tree, const plan& chosen) {
  launch.shape.assign(tree.extents.end() - chosen.rank, tree.extents.end());
  launch.offset_bits = chosen.wide_offsets ? 64 : 32;
  launch.strips = chosen.strips;
  launch.patches = chosen.patches;
  launch.interior = chosen.has_interior;
  launch.streams = chosen.bypasses_caches;
  launch.threads = chosen.threads;
  for (const slot_info& slot : tree.slots) launch.checked_indices += slot.checked;
  const uint64_t prefetched = chosen.prefetched_leaves | streams_of(tree, chosen).leaves;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const leaf_info& info = tree.leaves[leaf];
    if (!info.touches_memory()) continue;
    const bool by_lane = tree.is_indexed_along(leaf, inner_axis);
    const bool is_spliced = chosen.splices_packs && info.use == role::written;
    const bool vector = (info.is_vector && !by_lane) || is_spliced;
    const bool is_buffered = leaf < 64 && (chosen.buffered_leaves >> leaf & 1) != 0;
    auto& operand = launch.operands.emplace_back();
    operand.role = name_of(info.use);
    operand.prefetched = leaf < 64 && (prefetched >> leaf & 1) != 0;
    operand.access = by_lane && chosen.slides         ? "sliding"
                     : by_lane                        ? "indexed"
                     : is_buffered                    ? "buffered"
                     : is_spliced                     ? "spliced"
                     : vector                         ? "vector"
                     : info.map.step[inner_axis] == 0 ? "broadcast"
                                                      : "scalar";
    operand.element_bytes = info.element_bytes;
    operand.width = vector ? chosen.width : 1;
  }
}

template <class Explanation>
void explain_schedule(const schedule& work, Explanation& report) {
  for (const scratch_block& block : work.all().scratch) report.scratch_bytes += block.bytes;
  for (const step& each : work.all().steps) {
    report.waits += each.kind == step_kind::wait;
    if (each.kind != step_kind::launch && each.kind != step_kind::call) continue;
    auto& launch = report.launches.emplace_back();
    launch.strategy = each.method;
    launch.purpose = each.purpose;
    launch.shape = {each.items};
    launch.pieces = each.pieces;
    launch.reductions = each.reductions;
    const rewrite_counts& rewrites = each.tree != nullptr ? each.tree->rewrites : each.rewrites;
    launch.folded_indices = rewrites.folded_indices;
    launch.split_axes = rewrites.split_axes;
    launch.borders = rewrites.borders;
    launch.repeats = each.tree != nullptr ? each.tree->twins : each.twins;
    launch.offset_bits = each.offset_bits;
    launch.spliced = each.splices_target;
    if (each.kernel != nullptr) {
      launch.cache = each.kernel->cache;
      launch.constants = each.kernel->constants;
    }
    if (each.tree != nullptr) detail::describe_plan(launch, *each.tree, *each.chosen);
  }
}

}  // namespace detail

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const explanation& report) {
  out << report.launches.size() << (report.launches.size() == 1 ? " launch, " : " launches, ")
      << report.scratch_bytes << " bytes of scratch";
  if (report.waits > 0) out << ", waits: " << report.waits;
  if (report.built_for < report.runs_on)
    out << "\n  built for sm_" << report.built_for << ", but runs on sm_" << report.runs_on
        << ", whose instructions may be much faster: pass -arch=sm_" << report.runs_on;
  for (const auto& launch : report.launches) {
    const std::string shape = detail::joined({{launch.shape.data(), static_cast<int>(launch.shape.size())}});
    out << "\n  " << launch.purpose << ": " << launch.strategy << " over " << shape << ", "
        << launch.offset_bits << "-bit offsets";
    if (launch.pieces > 1) out << ", " << launch.pieces << " pieces";
    if (launch.reductions > 1) out << ", " << launch.reductions << " reductions";
    if (launch.strips > 1) out << ", " << launch.strips << " strips";
    if (launch.patches) out << ", in patches";
    if (launch.threads > 0) out << ", threads: " << launch.threads;
    if (launch.streams) out << ", streaming stores";
    if (launch.folded_indices > 0) out << ", folded indices: " << launch.folded_indices;
    if (launch.split_axes > 0) out << ", split axes: " << launch.split_axes;
    if (launch.borders > 0) out << ", borders: " << launch.borders;
    if (launch.interior) out << ", untested interior";
    if (launch.spliced) out << ", spliced stores";
    if (launch.repeats > 0) out << ", repeats: " << launch.repeats;
    if (launch.checked_indices > 0) out << ", checked indices: " << launch.checked_indices;
    if (!launch.cache.empty())
      out << "\n    kernel: " << launch.cache
          << "; constants: " << (launch.constants.empty() ? "none" : launch.constants.c_str());
    for (const auto& operand : launch.operands)
      out << "\n    " << operand.role << ": " << operand.access << ", " << operand.width << " x "
          << operand.element_bytes << " bytes" << (operand.prefetched ? ", prefetched" : "");
  }
  return out;
}

}  // namespace fancy
