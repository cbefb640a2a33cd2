// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"
#include <fancy/masks.hpp>

TEST_CASE("pattern 105: read") {
  check_cases(105, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(in.mask<2>(1))));
  }));
}

TEST_CASE("pattern 106: assign") {
  check_cases(106, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.mask<2>(1));
    fx::assign(exec, target, in.value<1>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 107: add_at") {
  check_cases(107, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.mask<2>(1));
    fx::add_at(exec, target, in.value<1>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 108: read") {
  check_cases(108, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::transpose(x)(in.mask<2>(1))));
  }));
}

TEST_CASE("pattern 109: read") {
  check_cases(109, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(in.mask<1>(1))));
  }));
}

TEST_CASE("pattern 110: assign") {
  check_cases(110, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.mask<1>(1));
    fx::assign(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 111: read") {
  check_cases(111, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(ellipsis, in.mask<1>(1))));
  }));
}

TEST_CASE("pattern 112: assign") {
  check_cases(112, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(ellipsis, in.mask<1>(1));
    fx::assign(exec, target, in.value<3>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 113: read") {
  check_cases(113, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(-1, in.range(1), newaxis, in.mask<2>(2))));
  }));
}

TEST_CASE("pattern 114: assign") {
  check_cases(114, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(-1, in.range(1), newaxis, in.mask<2>(2));
    fx::assign(exec, target, in.value<3>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 115: read") {
  check_cases(115, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.mask<1>(1), _, in.indices<std::int32_t, 2>(2))));
  }));
}

TEST_CASE("pattern 116: add_at") {
  check_cases(116, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.mask<1>(1), _, in.indices<std::int32_t, 2>(2));
    fx::add_at(exec, target, in.value<3>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 117: read") {
  check_cases(117, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(_, in.mask<1>(1), in.mask<1>(2))));
  }));
}

TEST_CASE("pattern 118: assign") {
  check_cases(118, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.mask<2>(1));
    fx::assign(exec, target, in.value<0>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 119: add") {
  check_cases(119, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.mask<2>(1));
    fx::update(exec, target, in.value<0>(2), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 120: assign") {
  check_cases(120, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.mask<1>(1));
    fx::assign(exec, target, in.value<0>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 121: add") {
  check_cases(121, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.mask<1>(1));
    fx::update(exec, target, in.value<0>(2), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 122: assign") {
  check_cases(122, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(ellipsis, in.mask<1>(1));
    fx::assign(exec, target, in.value<0>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 123: add") {
  check_cases(123, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(ellipsis, in.mask<1>(1));
    fx::update(exec, target, in.value<0>(2), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 124: assign") {
  check_cases(124, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(-1, in.range(1), newaxis, in.mask<2>(2));
    fx::assign(exec, target, in.value<0>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 125: add") {
  check_cases(125, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(-1, in.range(1), newaxis, in.mask<2>(2));
    fx::update(exec, target, in.value<0>(3), fx::plus{});
    return success(x);
  }));
}
