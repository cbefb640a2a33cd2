// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 175: assign") {
  check_cases(175, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::swapaxes(x, in.integer(1), in.integer(2));
    fx::assign(exec, target, in.value<3>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 176: assign") {
  check_cases(176, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = fx::moveaxis(x, in.integer(1), in.integer(2));
    fx::assign(exec, target, in.value<4>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 177: assign") {
  check_cases(177, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = fx::flip(x);
    fx::assign(exec, target, in.value<2>(1));
    return success(x);
  }));
}

TEST_CASE("pattern 178: assign") {
  check_cases(178, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::flip(x, in.integer(1), in.integer(2));
    fx::assign(exec, target, in.value<3>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 179: assign") {
  check_cases(179, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = fx::expand_dims(x, in.integer(1), in.integer(2));
    fx::assign(exec, target, in.value<4>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 180: assign") {
  check_cases(180, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::squeeze(x(":1"_s, _, "-1:"_s), in.integer(1));
    fx::assign(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 181: assign") {
  check_cases(181, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = fx::diagonal(x);
    fx::assign(exec, target, in.value<1>(1));
    return success(x);
  }));
}

TEST_CASE("pattern 182: assign") {
  check_cases(182, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::diagonal(x, in.integer(1), in.integer(2), in.integer(3));
    fx::assign(exec, target, in.value<2>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 183: assign") {
  check_cases(183, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::reshape(x, in.integer(1), in.integer(2));
    fx::assign(exec, target, in.value<2>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 184: assign") {
  check_cases(184, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::reshape(x, in.integer(1), in.integer(2), in.integer(3), in.integer(4));
    fx::assign(exec, target, in.value<4>(5));
    return success(x);
  }));
}

TEST_CASE("pattern 185: assign") {
  check_cases(185, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::ravel(x);
    fx::assign(exec, target, in.value<1>(1));
    return success(x);
  }));
}

TEST_CASE("pattern 186: assign") {
  check_cases(186, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::reshape(x(in.range(1), _, in.range(2)), in.integer(3), -1);
    fx::assign(exec, target, in.value<2>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 187: assign") {
  check_cases(187, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::reshape(fx::transpose(x), in.integer(1), in.integer(2));
    fx::assign(exec, target, in.value<2>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 188: assign") {
  check_cases(188, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::reshape(fx::transpose(x), in.integer(1), in.integer(2), in.integer(3), in.integer(4));
    fx::assign(exec, target, in.value<4>(5));
    return success(x);
  }));
}

TEST_CASE("pattern 189: assign") {
  check_cases(189, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::ravel(fx::transpose(x));
    fx::assign(exec, target, in.value<1>(1));
    return success(x);
  }));
}

TEST_CASE("pattern 190: assign") {
  check_cases(190, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::roll(x, in.integer(1), in.integer(2));
    fx::assign(exec, target, in.value<3>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 191: assign") {
  check_cases(191, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = fx::take(x, in.indices<std::int32_t, 2>(1), in.integer(2));
    fx::assign(exec, target, in.value<4>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 192: assign") {
  check_cases(192, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(fx::ix_(in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 1>(2)));
    fx::assign(exec, target, in.value<2>(3));
    return success(x);
  }));
}
