// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 126: read") {
  check_cases(126, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(fx::clip(in.indices<std::int32_t, 1>(1)))));
  }));
}

TEST_CASE("pattern 127: read") {
  check_cases(127, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(_, fx::clip(in.indices<std::int32_t, 1>(1)))));
  }));
}

TEST_CASE("pattern 128: read") {
  check_cases(128, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(fx::wrap(in.indices<std::int32_t, 1>(1)))));
  }));
}

TEST_CASE("pattern 129: read") {
  check_cases(129, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(_, fx::wrap(in.indices<std::int32_t, 1>(1)))));
  }));
}

TEST_CASE("pattern 130: read") {
  check_cases(130, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(fx::or_fill(in.indices<std::int32_t, 1>(1), -7))));
  }));
}

TEST_CASE("pattern 131: read") {
  check_cases(131, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(_, fx::or_fill(in.indices<std::int32_t, 1>(1), -7))));
  }));
}

TEST_CASE("pattern 132: read") {
  check_cases(132, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(fx::or_skip(in.indices<std::int32_t, 1>(1)))));
  }));
}

TEST_CASE("pattern 133: assign") {
  check_cases(133, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(fx::or_skip(in.indices<std::int32_t, 1>(1)));
    fx::assign(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 134: add_at") {
  check_cases(134, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(fx::or_skip(in.indices<std::int32_t, 1>(1)));
    fx::add_at(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 135: read") {
  check_cases(135, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(_, fx::or_skip(in.indices<std::int32_t, 1>(1)))));
  }));
}

TEST_CASE("pattern 136: assign") {
  check_cases(136, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(_, fx::or_skip(in.indices<std::int32_t, 1>(1)));
    fx::assign(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 137: add_at") {
  check_cases(137, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(_, fx::or_skip(in.indices<std::int32_t, 1>(1)));
    fx::add_at(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 138: add_at") {
  check_cases(138, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(fx::clip(in.indices<std::int32_t, 1>(1)));
    fx::add_at(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 139: assign") {
  check_cases(139, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(_, fx::wrap(in.indices<std::int32_t, 1>(1)));
    fx::assign(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 140: read") {
  check_cases(140, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(fx::wrap(in.indices<std::int32_t, 2>(1)), _, fx::or_fill(in.indices<std::int32_t, 1>(2), -7))));
  }));
}
