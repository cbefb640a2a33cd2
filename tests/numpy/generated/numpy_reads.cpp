// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 21: read") {
  check_cases(21, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.integer(1), in.integer(2), newaxis, in.range(3))));
  }));
}

TEST_CASE("pattern 22: read") {
  check_cases(22, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.range(1), in.range(2), in.integer(3))));
  }));
}

TEST_CASE("pattern 23: read") {
  check_cases(23, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.integer(1))));
  }));
}

TEST_CASE("pattern 24: read") {
  check_cases(24, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.range(1))));
  }));
}

TEST_CASE("pattern 25: read") {
  check_cases(25, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1), in.range(2))));
  }));
}

TEST_CASE("pattern 26: read") {
  check_cases(26, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(newaxis, ellipsis, in.indices<std::int32_t, 0>(1))));
  }));
}

TEST_CASE("pattern 27: read") {
  check_cases(27, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, x(newaxis, in.indices<std::int32_t, 1>(1)("::-1"_s), ellipsis)));
  }));
}

TEST_CASE("pattern 28: read") {
  check_cases(28, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(newaxis, in.integer(1), in.range(2), ellipsis, in.indices<std::int32_t, 1>(3)(ellipsis, "::2"_s))));
  }));
}

TEST_CASE("pattern 29: read") {
  check_cases(29, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 2>(1))));
  }));
}

TEST_CASE("pattern 30: read") {
  check_cases(30, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.range(1), _, in.indices<std::int32_t, 1>(2), ellipsis, _, _)));
  }));
}

TEST_CASE("pattern 31: read") {
  check_cases(31, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(ellipsis, in.indices<std::int32_t, 3>(1), in.indices<std::int32_t, 2>(2), _)));
  }));
}

TEST_CASE("pattern 32: read") {
  check_cases(32, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(_, newaxis, in.indices<std::int32_t, 3>(1), in.indices<std::int32_t, 1>(2), in.integer(3))));
  }));
}

TEST_CASE("pattern 33: read") {
  check_cases(33, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1), newaxis, in.indices<std::int32_t, 0>(2), _)));
  }));
}

TEST_CASE("pattern 34: read") {
  check_cases(34, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 0>(1), ellipsis, in.range(2), _, in.indices<std::int32_t, 1>(3), newaxis)));
  }));
}

TEST_CASE("pattern 35: read") {
  check_cases(35, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 2>(1)("::-1"_s), in.indices<std::int32_t, 0>(2), in.integer(3), in.range(4))));
  }));
}

TEST_CASE("pattern 36: read") {
  check_cases(36, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1)("::-1"_s), in.indices<std::int32_t, 1>(2)("::-1"_s))));
  }));
}

TEST_CASE("pattern 37: read") {
  check_cases(37, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(fx::transpose(in.indices<std::int32_t, 2>(1)), newaxis, in.indices<std::int32_t, 1>(2)(ellipsis, "::2"_s))));
  }));
}

TEST_CASE("pattern 38: read") {
  check_cases(38, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 3>(2), newaxis, ellipsis)));
  }));
}

TEST_CASE("pattern 39: read") {
  check_cases(39, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(ellipsis, in.indices<std::int32_t, 1>(1)("::-1"_s), fx::transpose(in.indices<std::int32_t, 2>(2)), in.indices<std::int32_t, 2>(3)("::-1"_s))));
  }));
}

TEST_CASE("pattern 40: read") {
  check_cases(40, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 1>(2)(ellipsis, "::2"_s), in.indices<std::int32_t, 1>(3), in.range(4))));
  }));
}

TEST_CASE("pattern 41: read") {
  check_cases(41, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(fx::transpose(in.indices<std::int32_t, 2>(1)), in.indices<std::int32_t, 3>(2), in.indices<std::int32_t, 2>(3)("::-1"_s))));
  }));
}

TEST_CASE("pattern 42: read") {
  check_cases(42, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 3>(1), fx::transpose(in.indices<std::int32_t, 2>(2)), in.indices<std::int32_t, 0>(3), fx::transpose(in.indices<std::int32_t, 2>(4)))));
  }));
}

TEST_CASE("pattern 43: read") {
  check_cases(43, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::int8_t, 3>(1), newaxis)));
  }));
}

TEST_CASE("pattern 44: read") {
  check_cases(44, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(in.range(1), in.indices<std::uint8_t, 1>(2), newaxis, ellipsis)));
  }));
}

TEST_CASE("pattern 45: read") {
  check_cases(45, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.indices<std::int16_t, 1>(1)(ellipsis, "::2"_s), in.integer(2), ellipsis, in.integer(3))));
  }));
}

TEST_CASE("pattern 46: read") {
  check_cases(46, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::uint16_t, 2>(1))));
  }));
}

TEST_CASE("pattern 47: read") {
  check_cases(47, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.indices<std::uint32_t, 0>(1), newaxis)));
  }));
}

TEST_CASE("pattern 48: read") {
  check_cases(48, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, x(fx::transpose(in.indices<std::int64_t, 2>(1)), ellipsis)));
  }));
}

TEST_CASE("pattern 49: read") {
  check_cases(49, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::uint64_t, 0>(1), in.range(2), in.integer(3))));
  }));
}

TEST_CASE("pattern 50: read") {
  check_cases(50, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1)("::-1"_s), in.indices<std::int32_t, 2>(2) + 3)));
  }));
}

TEST_CASE("pattern 51: read") {
  check_cases(51, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(fx::transpose(in.indices<std::int32_t, 2>(1)), in.indices<std::int32_t, 1>(2)(in.indices<std::int32_t, 2>(3)))));
  }));
}

TEST_CASE("pattern 52: read") {
  check_cases(52, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(_, newaxis, in.indices<std::int32_t, 2>(1), fx::list(in.integer(2), in.integer(3)))));
  }));
}

TEST_CASE("pattern 53: read") {
  check_cases(53, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(fx::arange(in.integer(1), in.integer(2), in.integer(3)), in.indices<std::int32_t, 0>(4))));
  }));
}
