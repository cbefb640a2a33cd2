// A schedule is everything that an operation will do, as data: its steps, its scratch and its waits. Making
// one allocates no device memory and launches nothing. exec/scheduler.hpp runs it, and plan/explanation.hpp
// lists it.
#pragma once

#include <fancy/host/arena.hpp>
#include <fancy/host/buffer.hpp>
#include <fancy/plan/plan.hpp>
#include <fancy/plan/survey.hpp>

namespace fancy::detail {

enum class step_kind : std::uint8_t {
  launch,
  call,  // of CUB or CUDA, which launches kernels of its own
  copy,  // between host and device
  wait,  // a copy that the host waits for
};

/// What a step does about the flag with which validated() turns a statement back.
enum class on_bad_index : std::uint8_t { nothing, raises_flag, obeys_flag };

/// What a profiler shows for some steps.
struct step_label {
  const char* operation;
  full_shape extents;
  int rank;
};

/// What fx::explain is told of a kernel that is compiled at run time.
struct kernel_note {
  std::string_view cache;
  std::string constants;
};

struct step {
  const char* purpose;
  std::string_view method;
  int64_t items = 0;
  step_kind kind = step_kind::launch;
  // Only for a statement. Its tree and plan are those of its first piece.
  const census* tree = nullptr;
  const plan* chosen = nullptr;
  int64_t pieces = 1;
  int reductions = 0;            // whose operands it reads
  int twins = 0;                 // in those and in its statement
  rewrite_counts rewrites = {};  // likewise
  int offset_bits = 64;
  bool splices_target = false;

  // The scheduler fills in the rest.
  const step_label* label = nullptr;
  on_bad_index flag_use = on_bad_index::nothing;
  void (*perform)(const void* state, const void* context) = nullptr;
  const void* state = nullptr;
  bool has_run = false;
  const kernel_note* kernel = nullptr;
};

/// Until it is allocated, trees know it by an address that belongs to no process.
struct scratch_block {
  std::uintptr_t placeholder;
  std::size_t bytes;
  std::uintptr_t address = 0;
};

class schedule {
 public:
  /// A schedule from some point on.
  struct remainder {
    chain<step>::tail steps;
    chain<scratch_block>::tail scratch;
    chain<census*>::tail trees;  // each is null once it has its addresses
    int reused;                  // the results that had been reused by then
  };

  remainder all() const { return {steps_.all(), scratch_.all(), trees_.all(), 0}; }
  remainder from_here() const {
    return {steps_.from_here(), scratch_.from_here(), trees_.from_here(), reused_};
  }

  static bool is_scratch(std::uintptr_t address) { return address >= first_scratch; }

  /// Returns a placeholder, aligned as the memory will be; or null for no bytes.
  FANCY_OUT_OF_LINE void* add_scratch(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    if (bytes + (next_scratch_ - first_scratch) > size_limit)
      throw_shape_error("scratch", "it is too large: its size overflows 62 bits");
    scratch_.append(storage, {next_scratch_, bytes});
    return reinterpret_cast<void*>(std::exchange(next_scratch_, next_scratch_ + padded(bytes)));
  }

  /// Keeps a tree for a step. By the time that step runs, the tree has been checked for null pointers, given
  /// the addresses of its scratch, and rebased.
  template <class Node, class... Terms>
  surveyed<Node>& hold(const Node& root, const Terms&... leaves) {
    auto& tree = storage.make<surveyed<Node>>(root, leaves...);
    add_tree(tree);
    return tree;
  }

  template <class Node>
  surveyed<Node>& hold(const full_term<Node>& source) {
    return hold(source.node, source);
  }

  /// The same for a tree that is in `storage` already.
  FANCY_OUT_OF_LINE void add_tree(census& tree) { trees_.append(storage, &tree); }

  /// Names the steps that follow, unless `name` is null, and keeps the arrays that they use.
  template <int Rank, int... Counts>
  void begin_operation([[maybe_unused]] const char* name, [[maybe_unused]] const shape<Rank>& extents,
                       const owners<Counts>&... arrays) {
#if defined(FANCY_NVTX)
    if (name != nullptr) set_label(name, extents.values, Rank);
#endif
    ((Counts > 0 ? keep(arrays.begin(), arrays.end()) : void()), ...);
  }

  /// Where scratch is, once it has been allocated. Other addresses stay as they are.
  FANCY_OUT_OF_LINE std::uintptr_t real_address(std::uintptr_t address) const {
    for (const scratch_block& block : scratch_.all())
      if (address - block.placeholder < padded(block.bytes))
        return block.address + (address - block.placeholder);
    return address;
  }

  /// A result that steps of this schedule make, so that an equal subtree need not make it again.
  struct known_result {
    const void* type;
    uint64_t name;
    void* record;
  };

  /// The record of the first result of that type and name for which `matches` holds, or null.
  FANCY_OUT_OF_LINE void* reuse(const void* type, uint64_t name, const void* wanted = nullptr,
                                bool (*matches)(void* record, const void* wanted) = nullptr) {
    for (const known_result& each : results_.all()) {
      if (each.type != type || each.name != name || (matches != nullptr && !matches(each.record, wanted)))
        continue;
      ++reused_;
      return each.record;
    }
    return nullptr;
  }

  FANCY_OUT_OF_LINE void remember(const known_result& result) { results_.append(storage, result); }

  FANCY_OUT_OF_LINE void keep(const owner* first, const owner* last) {
    for (; first != last; ++first)
      if (first->get() != nullptr) arrays_.append(storage, *first);
  }

  arena storage;
  const unseen_read* unseen = nullptr;  // of all its functions

 protected:
  static std::size_t padded(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

  chain<step> steps_;
  chain<owner> arrays_;
  const step_label* label_ = nullptr;
  int reused_ = 0;

 private:
  static constexpr std::uintptr_t first_scratch = 2 * first_placeholder;

  FANCY_OUT_OF_LINE void set_label(const char* name, const int64_t* extents, int rank) {
    auto& label = storage.make<step_label>(step_label{name, {}, rank});
    ::memcpy(label.extents.values, extents, rank * sizeof(int64_t));
    label_ = &label;
  }

  chain<scratch_block> scratch_;
  chain<census*> trees_;
  chain<known_result> results_;
  std::uintptr_t next_scratch_ = first_scratch;
};

}  // namespace fancy::detail
