// validated(): a first launch checks every index and writes nothing; the statement runs only if none was bad.
#pragma once

#include <fancy/exec/scratch.hpp>

namespace fancy::detail {

/// For an executor that does not validate, every member passes it through.
template <class Executor>
class validation {
 public:
  using executor_type = Executor;
  static constexpr bool is_active = false;

  explicit validation(const Executor& exec) : exec_(exec) {}

  /// The executor for the work that comes before the check. Its bad indices count too.
  const Executor& executor() const { return exec_; }

  template <class Target, class Value>
  void check(const full_term<Target>& /*target*/, const full_term<Value>& /*value*/) const {}

  /// The executor for the writes, which come after the check.
  const Executor& writer() const { return exec_; }

 private:
  const Executor& exec_;
};

/// On the host the check throws. On the device it sets a flag that turns the later kernels back, so nothing
/// waits, and the statement keeps its tree and with it its strategy.
template <class Base, bool Deterministic>
class validation<strict<Base, Deterministic, true>> {
  using space = typename Base::space;
  static constexpr bool needs_flag = std::is_same_v<space, device>;

 public:
  using executor_type = std::conditional_t<Deterministic, strict<Base, true, false>, Base>;
  static constexpr bool is_active = true;

  explicit validation(const strict<Base, Deterministic, true>& exec)
      : base_(exec.base), flag_(exec.base, shape{int{needs_flag}}) {
    if constexpr (needs_flag) {
      const full_term<constant<unsigned>> clear{{{{}, 0U}, {}}, flag_.target().extents, {}};
      detail::launch<breadth::general>(base_, "clear the fault flag", overwrite{}, flag_.target(), clear);
      base_.settings.witness = flag_.data();
    }
  }

  executor_type executor() const { return executor_type{base_}; }

  template <class Target, class Value>
  void check(const full_term<Target>& target, const full_term<Value>& value) const {
    if constexpr (Target::facts.slots + Value::facts.slots > 0)
      detail::launch<breadth::tuned>(base_, "check the indices", discard{}, target, value);
  }

  executor_type writer() const {
    executor_type gated = executor();
    gated.plain().settings.veto = std::exchange(gated.plain().settings.witness, nullptr);
    return gated;
  }

 private:
  Base base_;
  scratch<unsigned, space> flag_;
};

template <class Executor>
validation(const Executor&) -> validation<Executor>;

}  // namespace fancy::detail
