// One statement of every kind, each beside a plain loop that does the same, for the tests that put all of
// them through one ordeal. They are compiled once, in operations.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "workspace.hpp"

namespace fancy::test {

using queued_work = std::function<void(const plain_executor&)>;

/// Each reads `order` or `index`, which must be as long as the other operands.
struct operation {
  /// One that `splits` allocates only where its operands are long.
  enum trait : unsigned { allocates = 1, waits = 2, validates = 4, splits = 8 };

  std::string name;
  unsigned traits;
  void (*run)(const plain_executor&, const operand_views&);
  void (*reference)(operand_values&);

  [[nodiscard]] bool has(trait which) const { return (traits & which) != 0; }

  [[nodiscard]] operand_values applied_to(operand_values values) const {
    reference(values);
    return values;
  }
};

const std::vector<operation>& operations();
const operation& operation_named(const std::string& name);

/// Prepares the index now. The result does what the operation "add_at" does.
queued_work prepared_add_at(const plain_executor& exec, const operand_views& on);

/// An exception fails one operation's check, and the others still run.
template <class Check>
void for_each_operation(const Check& check) {
  for (const operation& each : operations()) {
    INFO("operation: ", each.name);
    CHECK_NOTHROW(check(each));
  }
}

}  // namespace fancy::test
