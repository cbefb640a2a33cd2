// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 54: read") {
  check_cases(54, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(newaxis, in.integer(1), in.range(2), _, in.range(3), _)(in.range(4), in.range(5), in.range(6))));
  }));
}

TEST_CASE("pattern 55: read") {
  check_cases(55, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.range(1), newaxis, in.range(2), in.integer(3))(_, in.indices<std::int32_t, 0>(4), in.range(5))));
  }));
}

TEST_CASE("pattern 56: read") {
  check_cases(56, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(fx::transpose(in.indices<std::int32_t, 2>(1)), in.range(2), in.range(3))(in.integer(4), in.range(5), newaxis)));
  }));
}

TEST_CASE("pattern 57: read") {
  check_cases(57, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(_, in.indices<std::int32_t, 1>(1))(in.indices<std::int32_t, 0>(2), in.integer(3), in.range(4))));
  }));
}

TEST_CASE("pattern 58: read") {
  check_cases(58, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(ellipsis, in.range(1))(ellipsis, in.range(2))));
  }));
}

TEST_CASE("pattern 59: read") {
  check_cases(59, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.range(1), in.range(2))(in.integer(3), in.indices<std::int32_t, 1>(4)(ellipsis, "::2"_s), ellipsis, in.range(5))));
  }));
}

TEST_CASE("pattern 60: read") {
  check_cases(60, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1)("::-1"_s))(in.range(2), newaxis, in.integer(3))));
  }));
}

TEST_CASE("pattern 61: read") {
  check_cases(61, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.integer(1), in.integer(2), in.integer(3), _, in.indices<std::int32_t, 2>(4))(in.range(5), ellipsis, newaxis, in.indices<std::int32_t, 2>(6), in.range(7))));
  }));
}

TEST_CASE("pattern 62: read") {
  check_cases(62, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 2>(1), in.indices<std::int32_t, 1>(2))(newaxis, in.integer(3), in.indices<std::int32_t, 1>(4), ellipsis, in.range(5))));
  }));
}

TEST_CASE("pattern 63: read") {
  check_cases(63, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.range(1), in.indices<std::int32_t, 2>(2)(ellipsis, "::2"_s), in.integer(3))(in.range(4), in.indices<std::int32_t, 2>(5)(ellipsis, "::2"_s), in.indices<std::int32_t, 1>(6)(ellipsis, "::2"_s))));
  }));
}

TEST_CASE("pattern 64: read") {
  check_cases(64, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1))(ellipsis, newaxis, in.integer(2))(in.indices<std::int32_t, 1>(3)("::-1"_s))));
  }));
}

TEST_CASE("pattern 65: read") {
  check_cases(65, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.integer(1), in.range(2), ellipsis, in.integer(3))(ellipsis, fx::transpose(in.indices<std::int32_t, 2>(4)), in.indices<std::int32_t, 1>(5))(in.range(6), in.integer(7), in.range(8))));
  }));
}

TEST_CASE("pattern 66: assign") {
  check_cases(66, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(ellipsis, _)(ellipsis, fx::transpose(in.indices<std::int32_t, 2>(1)), in.range(2));
    fx::assign(exec, target, in.value<5>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 67: assign") {
  check_cases(67, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    const auto target = x(in.integer(1), in.integer(2), in.range(3), in.indices<std::int32_t, 1>(4), in.integer(5))(_, ellipsis, in.range(6));
    fx::assign(exec, target, in.value<2>(7));
    return success(x);
  }));
}

TEST_CASE("pattern 68: assign") {
  check_cases(68, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    const auto target = x(in.indices<std::int32_t, 3>(1))(in.indices<std::int32_t, 1>(2));
    fx::assign(exec, target, in.value<2>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 69: assign") {
  check_cases(69, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(newaxis, in.integer(1), in.indices<std::int32_t, 2>(2), in.range(3))(in.range(4), _, _, in.indices<std::int32_t, 2>(5));
    fx::assign(exec, target, in.value<0>(6));
    return success(x);
  }));
}

TEST_CASE("pattern 70: add_at") {
  check_cases(70, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    const auto target = x(ellipsis, in.indices<std::int32_t, 2>(1)(ellipsis, "::2"_s))(in.integer(2), ellipsis, fx::transpose(in.indices<std::int32_t, 2>(3)), in.range(4), _, _);
    fx::add_at(exec, target, in.value<3>(5));
    return success(x);
  }));
}

TEST_CASE("pattern 71: add_at") {
  check_cases(71, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.indices<std::int32_t, 3>(1))(in.integer(2), in.indices<std::int32_t, 2>(3), in.range(4));
    fx::add_at(exec, target, in.value<3>(5));
    return success(x);
  }));
}
