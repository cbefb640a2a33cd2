// A schedule for one executor: adding steps to it, and running it.
#pragma once

#include <fancy/exec/executor.hpp>
#include <fancy/exec/profiler_range.hpp>
#include <fancy/plan/schedule.hpp>

namespace fancy::detail {

/// What a step has when its turn comes.
template <class Executor>
struct running {
  const Executor& exec;
  machine_of<Executor>& machine;
  const schedule& work;

  /// For a pointer that may be to scratch, and is in no tree.
  template <class T>
  T* real(T* pointer) const {
    return reinterpret_cast<T*>(work.real_address(reinterpret_cast<std::uintptr_t>(pointer)));
  }
};

/// Its scratch is freed, in stream order, when it goes.
template <class Executor>
class scheduler : public schedule {
 public:
  using space = typename Executor::space;

  FANCY_OUT_OF_LINE explicit scheduler(const Executor& plain) : exec(plain) {}
  template <bool Deterministic, bool Validated>
  explicit scheduler(const strict<Executor, Deterministic, Validated>& strictly) : scheduler(strictly.base) {
    if constexpr (Validated && std::is_same_v<space, device>) watch_for_bad_indices();
  }
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;
  FANCY_OUT_OF_LINE ~scheduler() = default;

  /// `perform(running)` does the step. It must hold copies of all but what is in the schedule's storage.
  /// fx::jit may rehearse a launch first, so doing it twice must launch the same.
  template <class Perform>
  void add(const step& described, const Perform& perform) {
    append(described, &storage.template make<Perform>(perform), [](const void* state, const void* context) {
      (*static_cast<const Perform*>(state))(*static_cast<const running<Executor>*>(context));
    });
  }

  /// A step that copies to the host, waits for that, and throws the stream's bad index if it has one.
  FANCY_OUT_OF_LINE void add_read(void* to, const void* from, std::size_t bytes) {
    add({.purpose = "read", .method = "copy", .kind = step_kind::wait}, [=](const running<Executor>& now) {
      backend<Executor>::copy_to_host(now.exec, to, now.real(from), bytes);
    });
  }

  /// Under validated(), the steps so far raise a flag at a bad index, and later ones then write no target. So
  /// nothing waits, and a statement keeps its tree and with it its strategy. On the host they throw.
  void end_checks() {
    if (flag_ != nullptr) flag_use_ = on_bad_index::obeys_flag;
  }

  /// Runs the schedule, or hands it to fx::explain.
  FANCY_OUT_OF_LINE void submit() {
    explainer* reader = detail::explainer_for(exec.settings);
    if (reader == nullptr) return run(all(), flag_);
    if constexpr (compiles_late<machine_of<Executor>>) note_kernels();
    reader->read(*this);
  }

  /// Runs the latest steps at once, even for fx::explain: they end in a wait for a number that decides a
  /// shape. That wait throws at a bad index, so they need no flag.
  void run_now(const remainder& latest) { run(latest.reused == reused_ ? latest : all(), nullptr); }

  const Executor exec;

 private:
  FANCY_OUT_OF_LINE void append(const step& described, const void* state,
                                void (*perform)(const void* state, const void* context)) {
    step& added = steps_.append(storage, described);
    added.label = label_;
    added.state = state;
    added.perform = perform;
    // Scratch is always filled, since CUB's kernels cannot be turned back and must not find it unwritten.
    const bool fills_scratch = added.tree != nullptr && is_scratch(added.tree->leaves[0].address);
    if (flag_use_ != on_bad_index::obeys_flag || !fills_scratch) added.flag_use = flag_use_;
  }

  void watch_for_bad_indices() {
    flag_ = static_cast<unsigned*>(add_scratch(sizeof(unsigned)));
    add({.purpose = "clear the fault flag", .method = "memset", .items = 1, .kind = step_kind::call},
        [flag = flag_](const running<Executor>& now) { backend<Executor>::clear(now.exec, now.real(flag)); });
    flag_use_ = on_bad_index::raises_flag;
  }

  /// Whatever can fail for want of memory comes before the first step, so that it leaves every target as it
  /// was.
  FANCY_OUT_OF_LINE void run(const remainder& part, unsigned* flag) {
    allocate(part);
    for (census*& tree : part.trees) {
      if (tree == nullptr) continue;
      for (leaf_info& leaf : tree->leaves)
        if (leaf.element_bytes > 0 && is_scratch(leaf.address)) leaf.address = real_address(leaf.address);
      tree->require_memory();
      std::exchange(tree, nullptr)->rebase();
    }
    if (flag != nullptr)
      flag = reinterpret_cast<unsigned*>(real_address(reinterpret_cast<std::uintptr_t>(flag)));
    if constexpr (compiles_late<machine_of<Executor>>) compile_later_kernels(part);
    typename backend<Executor>::array_use use(exec);
    for (const owner& array : arrays_.all()) use.add(array);
    profiler_range range;
    for (step& each : part.steps) {
      if (std::exchange(each.has_run, true)) continue;
      range.switch_to(each.label);
      machine_of<Executor> machine(exec, {each.flag_use == on_bad_index::raises_flag ? flag : nullptr,
                                          each.flag_use == on_bad_index::obeys_flag ? flag : nullptr});
      const running<Executor> now{exec, machine, *this};
      each.perform(each.state, &now);
    }
  }

  /// A compilation may fail, so all come before the first launch. That one's comes with it.
  void compile_later_kernels(const remainder& part) {
    bool is_first = true;
    for (step& each : part.steps)
      if (!each.has_run && each.kind == step_kind::launch && !std::exchange(is_first, false))
        rehearse(each, nullptr);
  }

  /// Scratch keeps its placeholders, which are aligned as it would be.
  void note_kernels() {
    for (scratch_block& block : all().scratch)
      if (block.address == 0) block.address = block.placeholder;
    for (const census* tree : all().trees)
      if (tree != nullptr) tree->rebase();
    for (step& each : all().steps) {
      if (each.kind != step_kind::launch) continue;
      auto& note = storage.template make<kernel_note>();
      rehearse(each, &note);
      each.kernel = &note;
    }
  }

  /// Does a step with a machine that launches nothing: it fills in the note, or else compiles.
  void rehearse(const step& each, kernel_note* note) {
    machine_of<Executor> machine(exec, {});
    machine.rehearse(note);
    const running<Executor> now{exec, machine, *this};
    each.perform(each.state, &now);
  }

  /// One allocation serves all the blocks that have none.
  void allocate(const remainder& part) {
    std::size_t bytes = 0;
    for (const scratch_block& block : part.scratch)
      if (block.address == 0) bytes = padded(bytes) + block.bytes;
    if (bytes == 0) return;
    const owner& memory = storage.template make<owner>(backend<Executor>::allocate(exec, bytes));
    auto next = reinterpret_cast<std::uintptr_t>(memory.data<void>());
    for (scratch_block& block : part.scratch)
      if (block.address == 0) block.address = std::exchange(next, next + padded(block.bytes));
  }

  unsigned* flag_ = nullptr;
  on_bad_index flag_use_ = on_bad_index::nothing;
};

template <executor Executor>
scheduler(const Executor&) -> scheduler<plain_executor_of<Executor>>;

}  // namespace fancy::detail
