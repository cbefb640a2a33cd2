// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 89: add") {
  check_cases(89, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.integer(1), newaxis);
    fx::update(exec, target, in.value<4>(2), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 90: add") {
  check_cases(90, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    const auto target = x(ellipsis, _);
    fx::update(exec, target, in.value<1>(1), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 91: add") {
  check_cases(91, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.range(1), newaxis, ellipsis, in.range(2), fx::transpose(in.indices<std::int32_t, 2>(3)));
    fx::update(exec, target, in.value<5>(4), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 92: add") {
  check_cases(92, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.integer(1), in.indices<std::int32_t, 0>(2));
    fx::update(exec, target, in.value<1>(3), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 93: add") {
  check_cases(93, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(ellipsis, in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 1>(2));
    fx::update(exec, target, in.value<2>(3), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 94: add") {
  check_cases(94, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.range(1), in.indices<std::int32_t, 3>(2), in.indices<std::int32_t, 2>(3), in.range(4));
    fx::update(exec, target, in.value<5>(5), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 95: add") {
  check_cases(95, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(newaxis, in.indices<std::int32_t, 1>(1)(ellipsis, "::2"_s), in.indices<std::int32_t, 3>(2), ellipsis);
    fx::update(exec, target, in.value<2>(3), fx::plus{});
    return success(x);
  }));
}

TEST_CASE("pattern 96: add_at") {
  check_cases(96, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.integer(1), in.integer(2), ellipsis, in.range(3));
    fx::add_at(exec, target, in.value<1>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 97: add_at") {
  check_cases(97, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(ellipsis, fx::transpose(in.indices<std::int32_t, 2>(1)));
    fx::add_at(exec, target, in.value<3>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 98: add_at") {
  check_cases(98, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.indices<std::int32_t, 1>(1));
    fx::add_at(exec, target, in.value<2>(2));
    return success(x);
  }));
}

TEST_CASE("pattern 99: add_at") {
  check_cases(99, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    const auto target = x(in.integer(1), in.indices<std::int32_t, 3>(2));
    fx::add_at(exec, target, in.value<0>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 100: add_at") {
  check_cases(100, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.indices<std::int32_t, 2>(1), fx::transpose(in.indices<std::int32_t, 2>(2)));
    fx::add_at(exec, target, in.value<3>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 101: add_at") {
  check_cases(101, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.indices<std::int32_t, 1>(1)(ellipsis, "::2"_s), in.indices<std::int32_t, 1>(2)("::-1"_s));
    fx::add_at(exec, target, in.value<0>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 102: add_at") {
  check_cases(102, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    const auto target = x(in.indices<std::int32_t, 3>(1), _, in.indices<std::int32_t, 1>(2)(ellipsis, "::2"_s));
    fx::add_at(exec, target, in.value<5>(3));
    return success(x);
  }));
}

TEST_CASE("pattern 103: add_at") {
  check_cases(103, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<5>();
    const auto target = x(ellipsis, in.indices<std::int32_t, 1>(1)(ellipsis, "::2"_s), in.indices<std::int32_t, 3>(2), in.indices<std::int32_t, 1>(3));
    fx::add_at(exec, target, in.value<5>(4));
    return success(x);
  }));
}

TEST_CASE("pattern 104: add_at") {
  check_cases(104, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    const auto target = x(in.indices<std::uint16_t, 1>(1)("::-1"_s), in.indices<std::int32_t, 2>(2) + 3, in.range(3));
    fx::add_at(exec, target, in.value<3>(4));
    return success(x);
  }));
}
