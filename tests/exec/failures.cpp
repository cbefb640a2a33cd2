// A failure loses nothing: the error names the cause, inputs stay as they were, all memory goes back, and the
// next statement works.
#include <fancy/prepare.hpp>
#include <fancy/sort.hpp>

#include "support/harness.hpp"
#include "support/operations.hpp"
#ifdef __CUDACC__
#include "support/watched_allocator.hpp"
#else
#include "support/watched_heap.hpp"
#endif

namespace {

constexpr std::int64_t size = operand_values::usual_size;

#ifdef __CUDACC__
using watched_memory = watched_allocator;
using injected_error = watched_allocator::exhausted;
using out_of_memory = fx::cuda_error;
fx::gpu executor_on(watched_memory& memory) { return fx::gpu{nullptr, &memory}; }
#else
using watched_memory = watched_heap;
using injected_error = std::bad_alloc;
using out_of_memory = std::bad_alloc;
fx::cpu executor_on(watched_memory& /*memory*/) { return fx::cpu{2}; }
#endif

struct outcome {
  std::string error;  // empty if there was none
  bool was_refused = false;
  std::size_t refused_bytes = 0;
};

/// Runs an operation with only `successes` allocations before one fails, and checks that it keeps none.
template <class Error>
outcome attempt(const operation& op, const operand_views& on, int successes = -1) {
  watched_memory memory;
  outcome result;
  result.error.reserve(500);  // so that keeping the message takes nothing from the heap
  const int held_before = memory.blocks_held;
  memory.successes_left = successes;
  try {
    op.run(executor_on(memory), on);
    finish();
  } catch (const Error& error) {
    result.error = error.what();
  }
  const bool ran_out = memory.successes_left.exchange(-1) < 0;
  const int leaked_blocks = memory.blocks_held - held_before;
  result.was_refused = successes >= 0 && ran_out;
  result.refused_bytes = memory.refused_bytes;
  CHECK(leaked_blocks == 0);
  CHECK_NOTHROW(finish());
  return result;
}

void check_works(const operation& op, const workspace& memory, const operand_values& initial) {
  memory.load(initial);
  op.run(plain_executor{}, memory.views());
  finish();
  CHECK(memory.differences_from(op.applied_to(initial)) == no_operand);
}

void check_mentions(const std::string& message, const std::string& part) {
  CAPTURE(message);
  CAPTURE(part);
  CHECK(contains(message, part.c_str()));
}

}  // namespace

TEST_CASE("after a bad index") {
  const operand_values good(1);
  const operand_values bad = good.with_bad_index(size + 5);
  const workspace memory(bad);
  for_each_operation([&](const operation& op) {
    memory.load(bad);
    CHECK(attempt<fx::index_error>(op, memory.views()).error ==
          "index 10012 is out of bounds for axis 0 with extent 10007");
    CHECK(memory.changed_inputs(bad) == no_operand);
    if (op.has(operation::validates)) CHECK(memory.differences_from(bad) == no_operand);
    check_works(op, memory, good);
  });
}

TEST_CASE("after a shape error, the targets are unchanged too") {
  const operand_values initial(2);
  const workspace memory(initial);
  operand_views mismatched = memory.views();
  mismatched.order = mismatched.order("1:"_s);
  mismatched.index = mismatched.index("1:"_s);
  for_each_operation([&](const operation& op) {
    memory.load(initial);
    const std::string error = attempt<fx::shape_error>(op, mismatched).error;
    check_mentions(error, "(10006,)");
    check_mentions(error, "(10007,)");
    CHECK(memory.differences_from(initial) == no_operand);
    check_works(op, memory, initial);
  });
}

TEST_CASE("after each allocation in turn has failed, the targets are unchanged too") {
  const operand_values initial(3);
  const workspace memory(initial);
  for_each_operation([&](const operation& op) {
    const operand_values expected = op.applied_to(initial);
    int errors = 0;
    outcome last{.error = "", .was_refused = true};
    for (int successes = 0; last.was_refused; ++successes) {
      CAPTURE(successes);
      memory.load(initial);
      last = attempt<injected_error>(op, memory.views(), successes);
      // A stable sort on the host does without its buffer.
      CHECK(memory.differences_from(last.error.empty() ? expected : initial) == no_operand);
      if (last.error.empty()) continue;
      ++errors;
      CHECK(last.was_refused);
      if (last.refused_bytes > 0) check_mentions(last.error, std::to_string(last.refused_bytes) + " bytes");
    }
    if (op.has(operation::allocates)) CHECK(errors > 0);
  });
}

TEST_CASE("a request for more memory than there is names the bytes" * doctest::test_suite("unsanitized")) {
  constexpr std::int64_t too_many = std::int64_t{1} << 44;
  const auto x = counting<std::int64_t>(3);
  const fx::view<std::int64_t, 1, space> endless(x.data(), {too_many}, {0});
  const auto check_fails = [&](const char* name, const auto& work) {
    INFO(std::string(name));
    check_mentions(message_of<out_of_memory>(work), std::to_string(8 * too_many) + " bytes");
    CHECK(values_of(x) == int64s{0, 1, 2});
  };
  check_fails("array", [] { return fx::array<std::int64_t, 1, space>(too_many); });
  check_fails("eval", [&] { fx::eval(endless); });
  check_fails("compound scatter", [&] { x(fx::wrap(fx::arange(too_many))) += 1; });
  check_fails("sort", [&] { fx::sort(endless); });
  check_fails("cumsum", [&] { fx::cumsum(endless, 0); });
  check_fails("prepare", [&] { fx::prepare(endless, 3); });
#ifdef __CUDACC__
  check_fails("to_device", [] { fx::to_device(fx::arange(too_many)); });
  CHECK(cudaGetLastError() == cudaSuccess);
#endif
}

TEST_CASE("a null pointer with elements is refused") {
  const auto x = counting<std::int64_t>(3);
  const auto null = [](int count) { return fx::view<std::int64_t, 1, space>(nullptr, {count}); };
  check_mentions(message_of<fx::shape_error>([&] { fx::assign(null(3), x); }), "null");
  check_mentions(message_of<fx::shape_error>([&] { fx::assign(x, null(3)); }), "null");
  check_mentions(message_of<fx::shape_error>([&] { fx::assign(x, null(4)("1:"_s)); }), "null");
  check_mentions(message_of<fx::shape_error>([&] { fx::assign(x, counting<std::int64_t>(3)(null(3))); }),
                 "null");
  CHECK_NOTHROW(fx::assign(null(0), null(0)));
  CHECK(contents(x) == int64s{0, 1, 2});
}

TEST_CASE("every operation refuses null indices, and null targets") {
  const operand_values initial(4);
  const workspace memory(initial);
  operand_views null_indices = memory.views();
  operand_views null_targets = memory.views();
  const fx::view<std::int64_t, 1, space> null(nullptr, {size});
  null_indices.order = null_indices.index = null_targets.target = null_targets.second = null;
  for_each_operation([&](const operation& op) {
    check_mentions(attempt<fx::shape_error>(op, null_indices).error, "null");
    check_mentions(attempt<fx::shape_error>(op, null_targets).error, "null");
    CHECK(memory.differences_from(initial) == no_operand);
  });
}

#ifdef __CUDACC__

namespace {

struct point {
  float x, y;
};

struct translate {
  HOST_DEVICE point operator()(point a, point b) const { return {a.x + b.x, a.y + b.y}; }
};

}  // namespace

TEST_CASE("an accumulation into elements that are not aligned to their size is refused") {
  const auto memory = counting<float>(6);
  const auto steps = array_of({point{10, 20}, point{100, 200}});
  const auto index = array_of({1, 1});
  const auto move_points_from = [&](int first) {
    const auto points = fx::device_view(reinterpret_cast<point*>(memory.data() + first), 2);
    fx::reduce_at(points(index), steps, translate{});
  };
  check_mentions(message_of<fx::shape_error>([&] { move_points_from(1); }), "aligned");
  CHECK(contents(memory) == sequence<float>(6));
  move_points_from(2);
  CHECK(contents(memory) == floats{0, 1, 2, 3, 114, 225});
}

#endif
