// Scheduling equal subtrees once.
#pragma once

#include <atomic>

#include <fancy/plan/equality.hpp>
#include <fancy/plan/schedule.hpp>

namespace fancy::detail {

/// Tells a lazy result and its copies from all others. Their bytes cannot: a caller's function may have
/// padding, or own memory.
FANCY_PROCESS_WIDE inline uint64_t new_name() {
  static std::atomic<uint64_t> latest = 0;
  return latest.fetch_add(1, std::memory_order_relaxed) + 1;
}

/// `make()`, unless the schedule has made the result of that name already.
template <class Make>
auto once_by_name(schedule& work, uint64_t name, const Make& make) {
  using result = decltype(make());
  if (void* known = work.reuse(&type_mark<result>, name)) return *static_cast<const result*>(known);
  auto& made = work.storage.make<result>(make());
  work.remember({&type_mark<result>, name, static_cast<void*>(&made)});
  return made;
}

template <class Node, class How, class Result>
struct result_record {
  full_term<Node> operand;
  How how;
  Result result;

  struct request {
    const full_term<Node>& operand;
    const How& how;
  };

  static bool matches(void* record, const void* wanted) {
    auto& known = *static_cast<result_record*>(record);
    const auto& asked = *static_cast<const request*>(wanted);
    comparer ways{&known.how, &asked.how};
    ways.parameter(known.how);
    return ways.same && detail::same_terms(known.operand, asked.operand);
  }
};

/// `make()`, unless the schedule has done the same, as `how` and `variant` say it, to an equal operand.
template <class Node, class How, class Make>
auto once_by_value(schedule& work, const full_term<Node>& operand, const How& how, uint64_t variant,
                   const Make& make) {
  using record = result_record<Node, How, decltype(make())>;
  const typename record::request wanted{operand, how};
  if (void* known = work.reuse(&type_mark<record>, variant, &wanted, record::matches))
    return static_cast<const record*>(known)->result;
  auto& made = work.storage.make<record>(record{operand, how, make()});
  work.remember({&type_mark<record>, variant, &made});
  return made.result;
}

}  // namespace fancy::detail
