// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 72: assign") {
  check_cases(72, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.integer(1), in.range(2), _, newaxis, in.integer(3));
    fx::assign(exec, target, in.value<2>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 73: assign") {
  check_cases(73, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(_, in.range(1), _);
    fx::assign(exec, target, in.value<1>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 74: assign") {
  check_cases(74, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(ellipsis, _, in.range(1), in.integer(2), newaxis);
    fx::assign(exec, target, in.value<3>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 75: assign") {
  check_cases(75, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    const auto target = x(fx::transpose(in.indices<std::int32_t, 2>(1)));
    fx::assign(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 76: assign") {
  check_cases(76, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    const auto target = x(ellipsis, _, in.indices<std::int32_t, 2>(1), in.range(2));
    fx::assign(exec, target, in.value<6>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 77: assign") {
  check_cases(77, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.indices<std::int32_t, 1>(1), _, in.range(2), ellipsis);
    fx::assign(exec, target, in.value<4>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 78: assign") {
  check_cases(78, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.range(1), newaxis, in.range(2), in.indices<std::int32_t, 1>(3)("::-1"_s), ellipsis, _);
    fx::assign(exec, target, in.value<5>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 79: assign") {
  check_cases(79, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(_, newaxis, in.indices<std::int32_t, 2>(1));
    fx::assign(exec, target, in.value<6>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 80: assign") {
  check_cases(80, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(_, fx::transpose(in.indices<std::int32_t, 2>(1)), in.indices<std::int32_t, 0>(2), in.range(3));
    fx::assign(exec, target, in.value<4>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 81: assign") {
  check_cases(81, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.integer(1), in.indices<std::int32_t, 1>(2)("::-1"_s), fx::transpose(in.indices<std::int32_t, 2>(3)));
    fx::assign(exec, target, in.value<3>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 82: assign") {
  check_cases(82, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.indices<std::int32_t, 2>(1)("::-1"_s), fx::transpose(in.indices<std::int32_t, 2>(2)));
    fx::assign(exec, target, in.value<1>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 83: assign") {
  check_cases(83, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    const auto target = x(in.range(1), in.indices<std::int32_t, 1>(2)(ellipsis, "::2"_s), in.range(3), in.indices<std::int32_t, 1>(4)(ellipsis, "::2"_s), in.integer(5), newaxis);
    fx::assign(exec, target, in.value<4>(6));
    return success(x);
  }));
}

TEST_CASE("pattern 84: assign") {
  check_cases(84, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(ellipsis, in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 3>(2));
    fx::assign(exec, target, in.value<4>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 85: assign") {
  check_cases(85, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(newaxis, in.indices<std::int32_t, 1>(1)(ellipsis, "::2"_s), in.indices<std::int32_t, 2>(2)(ellipsis, "::2"_s), in.indices<std::int32_t, 1>(3)(ellipsis, "::2"_s));
    fx::assign(exec, target, in.value<3>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 86: assign") {
  check_cases(86, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.integer(1), fx::list(in.integer(2), in.integer(3)), in.integer(4), in.range(5));
    fx::assign(exec, target, in.value<0>(6));
    return success(x);
  }));
}

TEST_CASE("pattern 87: assign") {
  check_cases(87, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.indices<std::int32_t, 1>(1)(in.indices<std::int32_t, 2>(2)), in.range(3));
    fx::assign(exec, target, in.value<5>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 88: assign") {
  check_cases(88, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.indices<std::int64_t, 1>(1), in.indices<std::uint8_t, 1>(2)("::-1"_s), newaxis);
    fx::assign(exec, target, in.value<2>(3));
    return success(x);
  }));
}
