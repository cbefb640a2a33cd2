// Scratch memory grows no faster than the data.
#include "support/harness.hpp"
#include "support/operations.hpp"

TEST_CASE("ten times the data takes about ten times the scratch, or less") {
  constexpr std::int64_t size = 20'011;
  const workspace small(operand_values(1, size));
  const workspace large(operand_values(1, 10 * size));
  for_each_operation([&](const operation& op) {
    const auto scratch_for = [&](const workspace& memory) {
      return fx::explain(plain_executor{}, [&](const plain_executor& dry) { op.run(dry, memory.views()); })
          .scratch_bytes;
    };
    const std::size_t at_first = scratch_for(small);
    if (op.has(operation::splits)) {
      CHECK(scratch_for(large) <= 4096);
      return;
    }
    CHECK((at_first > 0) == op.has(operation::allocates));
    // Partial results come in whole blocks, so the ratio is not exact.
    CHECK(scratch_for(large) <= 12 * at_first);
  });
}
