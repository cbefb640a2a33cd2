// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 1: read") {
  check_cases(1, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(in.integer(1))));
  }));
}

TEST_CASE("pattern 2: read") {
  check_cases(2, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, x(in.integer(1))));
  }));
}

TEST_CASE("pattern 3: read") {
  check_cases(3, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.range(1), newaxis, ellipsis, in.indices<std::int32_t, 1>(2)("::-1"_s))));
  }));
}

TEST_CASE("pattern 4: read") {
  check_cases(4, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 2>(1))));
  }));
}

TEST_CASE("pattern 5: read") {
  check_cases(5, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1))));
  }));
}

TEST_CASE("pattern 6: read") {
  check_cases(6, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 2>(2)(ellipsis, "::2"_s), _, in.integer(3), newaxis)));
  }));
}

TEST_CASE("pattern 7: read") {
  check_cases(7, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 1>(1)(ellipsis, "::2"_s), in.indices<std::int32_t, 1>(2)(ellipsis, "::2"_s))));
  }));
}

TEST_CASE("pattern 8: read") {
  check_cases(8, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 2>(1)(ellipsis, "::2"_s), in.indices<std::int32_t, 1>(2), newaxis, ellipsis, in.integer(3), in.range(4))));
  }));
}

TEST_CASE("pattern 9: read") {
  check_cases(9, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(in.indices<std::int32_t, 2>(1)(ellipsis, "::2"_s), newaxis, ellipsis, in.indices<std::int32_t, 3>(2))));
  }));
}

TEST_CASE("pattern 10: read") {
  check_cases(10, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, x(newaxis, in.indices<std::int32_t, 3>(1), _, in.range(2))(in.indices<std::int32_t, 2>(3), in.range(4), _, in.range(5))));
  }));
}

TEST_CASE("pattern 11: read") {
  check_cases(11, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    return success(fx::eval(exec, x(in.integer(1), _, ellipsis, in.range(2), in.range(3), in.indices<std::int32_t, 3>(4))(in.indices<std::int32_t, 2>(5)(ellipsis, "::2"_s))));
  }));
}

TEST_CASE("pattern 12: assign") {
  check_cases(12, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.indices<std::int32_t, 0>(1), newaxis, in.integer(2), in.indices<std::int32_t, 1>(3)(ellipsis, "::2"_s));
    fx::assign(exec, target, in.value<2>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 13: assign") {
  check_cases(13, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(newaxis, ellipsis, in.indices<std::int32_t, 2>(1), in.integer(2), fx::transpose(in.indices<std::int32_t, 2>(3)));
    fx::assign(exec, target, in.value<1>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 14: assign") {
  check_cases(14, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.indices<std::int32_t, 1>(1)("::-1"_s), newaxis, in.indices<std::int32_t, 0>(2));
    fx::assign(exec, target, in.value<1>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 15: add") {
  check_cases(15, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(fx::transpose(in.indices<std::int32_t, 2>(1)));
    fx::update(exec, target, in.value<2>(2), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 16: add") {
  check_cases(16, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    const auto target = x(ellipsis, newaxis, fx::transpose(in.indices<std::int32_t, 2>(1)));
    fx::update(exec, target, in.value<3>(2), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 17: add") {
  check_cases(17, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.range(1), ellipsis, newaxis, in.indices<std::int32_t, 1>(2));
    fx::update(exec, target, in.value<5>(3), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 18: add_at") {
  check_cases(18, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.indices<std::int32_t, 1>(1)(ellipsis, "::2"_s), in.indices<std::int32_t, 3>(2), newaxis, ellipsis);
    fx::add_at(exec, target, in.value<5>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 19: add_at") {
  check_cases(19, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(newaxis, fx::transpose(in.indices<std::int32_t, 2>(1)), in.indices<std::int32_t, 3>(2));
    fx::add_at(exec, target, in.value<5>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 20: add_at") {
  check_cases(20, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.indices<std::int32_t, 3>(1), in.indices<std::int32_t, 1>(2), newaxis, ellipsis);
    fx::add_at(exec, target, in.value<5>(3));
    return success(x);
  }));
}
