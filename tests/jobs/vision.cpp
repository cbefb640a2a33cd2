// Indexing from image processing, segmentation and detection.
#include <fancy/masks.hpp>
#include <fancy/sort.hpp>

#include "job.hpp"

namespace vision_test {

using std::int64_t;
using std::uint8_t;

TEST_CASE("palette lookup") {
  check_job("palette", 1, [](auto on, const job_data& data) {
    const auto table = data.input<uint8_t, 2>("table"), labels = data.input<uint8_t, 2>("labels");

    data.expect("rgb", fx::eval(on, table(labels)));
  });
}

TEST_CASE("bilinear remap") {
  check_job("remap", 1, [](auto on, const job_data& data) {
    const auto im = data.input<uint8_t, 3>("im");
    const auto y = data.input<float, 2>("y"), x = data.input<float, 2>("x");

    const auto tap = [&](int a, int b) {
      const auto row = fx::astype<int>(fx::floor(y)) + a, column = fx::astype<int>(fx::floor(x)) + b;
      const auto weight = (1 - fx::abs(y - row)) * (1 - fx::abs(x - column));
      return weight(ellipsis, newaxis) * im(fx::clip(row), fx::clip(column));
    };
    data.expect("out", fx::eval(on, tap(0, 0) + tap(0, 1) + tap(1, 0) + tap(1, 1)));
  });
}

TEST_CASE("im2col, with no padded copy") {
  check_job("im2col", 1, [](auto on, const job_data& data) {
    const auto im = data.input<float, 3>("im");
    const int kernel = 3, stride = 2, padding = 1, rows = 3, columns = 4;

    const auto k = fx::arange(kernel) - padding;
    const auto [ky, kx, oy, ox] = fx::ix_(k, k, fx::arange(rows), fx::arange(columns));
    data.expect("col", fx::eval(on, im(_, fx::or_skip(ky + stride * oy), fx::or_skip(kx + stride * ox))));
  });
}

TEST_CASE("confusion matrix, with labels to ignore") {
  check_job("confusion", 1, [](auto on, const job_data& data) {
    const auto t = data.input<int64_t, 1>("t"), p = data.input<int64_t, 1>("p");
    const auto h = zeros<int64_t>(5, 5);

    fx::add_at(on, h(fx::or_skip(t), p), 1);
    data.expect("h", h);
  });
}

TEST_CASE("boxes filtered by size and sorted by score") {
  // A GPU's nonzero evaluates the mask, packs it, scans its counts and lists its positions.
  check_job("proposals", {4 + argsort_launches + 1, 2 + argsort_launches + 1},
            [](auto on, const job_data& data) {
              const auto b = data.input<float, 2>("b");
              const auto s = data.input<float, 1>("s");

              const auto [big] = fx::nonzero(on, b(_, 2) - b(_, 0) >= 16 && b(_, 3) - b(_, 1) >= 16);
              data.expect("best", fx::eval(on, b(big)(fx::argsort(on, s(big))("::-1"_s)(":11"_s))));
            });
}

}  // namespace vision_test
