// validated(): a first launch checks every index and writes nothing; the statement runs only if none was bad.
#pragma once

#include <fancy/exec/scratch.hpp>
#include <fancy/node/guard.hpp>

namespace fancy::detail {

struct is_clear : ufunc {
  FANCY_HD bool operator()(unsigned flag) const { return flag == 0; }
};

/// For an executor that does not validate, every member passes its argument through.
template <class Executor>
class validation {
 public:
  explicit validation(const Executor& exec) : exec_(exec) {}

  /// The executor for all the work of the statement.
  const Executor& executor() const { return exec_; }

  template <class Target, class Value>
  void check(const full_term<Target>& /*target*/, const full_term<Value>& /*value*/) const {}

  template <class Target>
  const Target& gated(const Target& target) const {
    return target;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }

 private:
  const Executor& exec_;
};

/// On the host the check throws. On the device it sets a flag that guards the target, so nothing waits.
template <class Base, bool Deterministic>
class validation<strict<Base, Deterministic, true>> {
  using space = typename Base::space;
  static constexpr bool needs_flag = std::is_same_v<space, device>;

 public:
  explicit validation(const strict<Base, Deterministic, true>& exec)
      : base_(exec.base), flag_(exec.base, shape{int{needs_flag}}) {
    if constexpr (needs_flag) {
      const full_term<constant<unsigned>> clear{{{{}, 0U}, {}}, flag_.target().extents, {}};
      launch<breadth::general>(base_, "clear the fault flag", overwrite{}, flag_.target(), clear);
      base_.settings.witness = flag_.data();
    }
  }

  auto executor() const {
    if constexpr (Deterministic) {
      return base_.deterministic();
    } else {
      return base_;
    }
  }

  template <class Target, class Value>
  void check(const full_term<Target>& target, const full_term<Value>& value) const {
    if constexpr (Target::facts.slots + Value::facts.slots > 0)
      launch<breadth::tuned>(base_, "check the indices", discard{}, target, value);
  }

  template <class Target>
  auto gated(const full_term<Target>& target) const {
    if constexpr (needs_flag) {
      return guarded(target, map_terms(is_clear{}, flag_.value().extents, flag_.value()));
    } else {
      return target;
    }
  }

 private:
  Base base_;
  scratch<unsigned, space> flag_;
};

}  // namespace fancy::detail
