// Every operation that does not wait is captured, and reads its indices, masks and values at each replay.
#include "support/graph.hpp"
#include "support/harness.hpp"
#include "support/operations.hpp"

namespace graphs_test {
namespace {

constexpr std::int64_t size = operand_values::usual_size;

/// Nothing before the capture uses the library.
void check_replays(const operation& op) {
  const stream side;
  const operand_values at_capture(1);
  const workspace memory(at_capture);
  const graph captured(side, [&] { op.run(side.exec(), memory.views()); });
  CHECK(memory.differences_from(at_capture) == no_operand);

  const auto replay_on = [&](const operand_values& values) {
    memory.load(values);
    captured.replay();
    CHECK_NOTHROW(finish());
    return index_error_of([&] { fx::sync(side.exec()); });
  };
  for (const int seed : {2, 3}) {
    CAPTURE(seed);
    const operand_values good(seed);
    const operand_values bad = good.with_bad_index(size + seed);
    CHECK(replay_on(bad) == bad_index(size + seed, 0, size));
    if (op.has(operation::validates)) CHECK(memory.differences_from(bad) == no_operand);
    CHECK(replay_on(good) == "no error");
    CHECK(memory.differences_from(op.applied_to(good)) == no_operand);
  }
}

}  // namespace

// ctest also runs each of these in a process of its own, where the library sets itself up inside the capture.
TEST_CASE("first call: gather") { check_replays(operation_named("gather")); }
TEST_CASE("first call: compact") { check_replays(operation_named("compact")); }
TEST_CASE("first call: deterministic") { check_replays(operation_named("deterministic add_at")); }
TEST_CASE("first call: eval") { check_replays(operation_named("eval")); }

TEST_CASE("whatever does not wait is captured") {
  for_each_operation([](const operation& op) {
    if (!op.has(operation::waits)) check_replays(op);
  });
}

TEST_CASE("a prepared add_at with a hot key is captured, and keeps the index that it was prepared from") {
  const stream side;
  const operand_values at_capture(1);
  const workspace memory(at_capture);
  const queued_work accumulate = prepared_add_at(side.exec(), memory.views());
  const graph captured(side, [&] { accumulate(side.exec()); });
  for (const int seed : {2, 3}) {
    const operand_values later(seed);
    memory.load(later);
    captured.replay();
    operand_values expected = later;
    for (std::int64_t k = 0; k != size; ++k) expected.target[at_capture.index[k]] += later.values[k];
    CHECK(memory.differences_from(expected) == no_operand);
  }
}

TEST_CASE("whatever waits throws during a capture, and works afterwards" *
          doctest::test_suite("unsanitized")) {
  const operand_values initial(1);
  const workspace memory(initial);
  for_each_operation([&](const operation& op) {
    if (!op.has(operation::waits)) return;
    const stream side;
    memory.load(initial);
    CHECK_THROWS_AS(graph(side, [&] { op.run(side.exec(), memory.views()); }), fx::cuda_error);
    op.run(side.exec(), memory.views());
    fx::sync(side.exec());
    CHECK(memory.differences_from(op.applied_to(initial)) == no_operand);
  });
}

}  // namespace graphs_test
