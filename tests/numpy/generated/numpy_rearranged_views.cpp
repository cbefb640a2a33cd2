// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"

TEST_CASE("pattern 141: read") {
  check_cases(141, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::swapaxes(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 142: read") {
  check_cases(142, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<4>();
    return success(fx::eval(exec, fx::moveaxis(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 143: read") {
  check_cases(143, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::flip(x)));
  }));
}

TEST_CASE("pattern 144: read") {
  check_cases(144, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::flip(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 145: read") {
  check_cases(145, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::expand_dims(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 146: read") {
  check_cases(146, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::squeeze(x(":1"_s, _, "-1:"_s), in.integer(1))));
  }));
}

TEST_CASE("pattern 147: read") {
  check_cases(147, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::diagonal(x)));
  }));
}

TEST_CASE("pattern 148: read") {
  check_cases(148, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::diagonal(x, in.integer(1), in.integer(2), in.integer(3))));
  }));
}

TEST_CASE("pattern 149: read") {
  check_cases(149, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::reshape(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 150: read") {
  check_cases(150, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::reshape(x, in.integer(1), in.integer(2), in.integer(3), in.integer(4))));
  }));
}

TEST_CASE("pattern 151: read") {
  check_cases(151, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::ravel(x)));
  }));
}

TEST_CASE("pattern 152: read") {
  check_cases(152, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::reshape(x(in.range(1), _, in.range(2)), in.integer(3), -1)));
  }));
}

TEST_CASE("pattern 153: read") {
  check_cases(153, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::reshape(fx::transpose(x), in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 154: read") {
  check_cases(154, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::reshape(fx::transpose(x), in.integer(1), in.integer(2), in.integer(3), in.integer(4))));
  }));
}

TEST_CASE("pattern 155: read") {
  check_cases(155, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::ravel(fx::transpose(x))));
  }));
}

TEST_CASE("pattern 156: read") {
  check_cases(156, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, fx::reshape(x, in.integer(1), in.integer(2), in.integer(3))));
  }));
}

TEST_CASE("pattern 157: read") {
  check_cases(157, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::roll(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 158: read") {
  check_cases(158, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<3>();
    return success(fx::eval(exec, fx::take(x, in.indices<std::int32_t, 2>(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 159: read") {
  check_cases(159, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::repeat(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 160: read") {
  check_cases(160, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::tile(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 161: read") {
  check_cases(161, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::concatenate(fx::axis(in.integer(1)), x, x(_, in.range(2)))));
  }));
}

TEST_CASE("pattern 162: read") {
  check_cases(162, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::stack(fx::axis(in.integer(1)), x, fx::flip(x))));
  }));
}

TEST_CASE("pattern 163: read") {
  check_cases(163, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, x(fx::ix_(in.indices<std::int32_t, 1>(1), in.indices<std::int32_t, 1>(2)))));
  }));
}

TEST_CASE("pattern 164: read") {
  check_cases(164, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad(x, {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::constant, -7)));
  }));
}

TEST_CASE("pattern 165: read") {
  check_cases(165, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad(x, {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::edge, -7)));
  }));
}

TEST_CASE("pattern 166: read") {
  check_cases(166, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad(x, {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::wrap, -7)));
  }));
}

TEST_CASE("pattern 167: read") {
  check_cases(167, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::pad(x, {{in.integer(1), in.integer(2)}, {in.integer(3), in.integer(4)}}, fx::pad_mode::reflect, -7)));
  }));
}

TEST_CASE("pattern 168: read") {
  check_cases(168, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::sliding_window_view(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 169: read") {
  check_cases(169, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::sliding_window_view(x, fx::shape<2>(in.integer(1), in.integer(2)))));
  }));
}

TEST_CASE("pattern 170: read") {
  check_cases(170, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::roll(x, in.integer(1))));
  }));
}

TEST_CASE("pattern 171: read") {
  check_cases(171, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, fx::repeat(x, in.integer(1))));
  }));
}

TEST_CASE("pattern 172: read") {
  check_cases(172, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<1>();
    return success(fx::eval(exec, fx::tile(x, in.integer(1), in.integer(2))));
  }));
}

TEST_CASE("pattern 173: read") {
  check_cases(173, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::tile(x, in.integer(1))));
  }));
}

TEST_CASE("pattern 174: read") {
  check_cases(174, statement([](const auto& exec, const inputs& in) {
    const auto x = in.source<2>();
    return success(fx::eval(exec, fx::indices<int>(x.shape())));
  }));
}
