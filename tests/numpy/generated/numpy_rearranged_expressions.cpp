// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 193: read") {
  check_cases(193, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::swapaxes((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 194: read") {
  check_cases(194, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, fx::moveaxis((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 195: read") {
  check_cases(195, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::flip((x * 1000 + fx::flip(x)))));
  }));
}

TEST_CASE("pattern 196: read") {
  check_cases(196, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::flip((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 197: read") {
  check_cases(197, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::expand_dims((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 198: read") {
  check_cases(198, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::squeeze((x * 1000 + fx::flip(x))(":1"_s, _, "-1:"_s), in.integer(1))));
  }));
}

TEST_CASE("pattern 199: read") {
  check_cases(199, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::diagonal((x * 1000 + fx::flip(x)))));
  }));
}

TEST_CASE("pattern 200: read") {
  check_cases(200, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::diagonal((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2), in.integer(3))));
  }));
}

TEST_CASE("pattern 201: read") {
  check_cases(201, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::reshape((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 202: read") {
  check_cases(202, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::sliding_window_view((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 203: read") {
  check_cases(203, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::roll((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 204: read") {
  check_cases(204, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::take((x * 1000 + fx::flip(x)), in.indices<std::int32_t, 2>(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 205: read") {
  check_cases(205, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::repeat((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 206: read") {
  check_cases(206, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::tile((x * 1000 + fx::flip(x)), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 207: read") {
  check_cases(207, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::concatenate(fx::axis(in.integer(1)), (x * 1000 + fx::flip(x)), (x * 1000 + fx::flip(x))(_, in.range(2)))));
  }));
}

TEST_CASE("pattern 208: read") {
  check_cases(208, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::stack(fx::axis(in.integer(1)), (x * 1000 + fx::flip(x)), fx::flip((x * 1000 + fx::flip(x))))));
  }));
}

TEST_CASE("pattern 209: read") {
  check_cases(209, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, (x * 1000 + fx::flip(x))(fx::ix_(in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 1>(2)))));
  }));
}

TEST_CASE("pattern 210: read") {
  check_cases(210, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad((x * 1000 + fx::flip(x)), {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::constant, -7)));
  }));
}

TEST_CASE("pattern 211: read") {
  check_cases(211, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad((x * 1000 + fx::flip(x)), {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::edge, -7)));
  }));
}

TEST_CASE("pattern 212: read") {
  check_cases(212, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad((x * 1000 + fx::flip(x)), {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::wrap, -7)));
  }));
}

TEST_CASE("pattern 213: read") {
  check_cases(213, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad((x * 1000 + fx::flip(x)), {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::reflect, -7)));
  }));
}
