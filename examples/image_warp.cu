// Draws a chequered picture, swirls it with bilinear sampling, and writes both side by side.
// Usage: fancy_image_warp [picture.ppm]. Runs on the GPU if there is one, and on the CPU otherwise.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

using host_image = fx::array<std::uint8_t, 3, fx::host>;  // row, column, colour
using host_plane = fx::array<float, 2, fx::host>;

constexpr int size = 384;

/// `image` at the fractional positions (y, x), as a lazy expression. Beyond its edges, they repeat.
auto bilinear(const auto& image, const auto& y, const auto& x) {
  const auto tap = [&](int down, int across) {
    const auto row = fx::astype<int>(fx::floor(y)) + down;
    const auto column = fx::astype<int>(fx::floor(x)) + across;
    const auto weight = (1 - fx::abs(y - row)) * (1 - fx::abs(x - column));
    return weight(ellipsis, newaxis) * image(fx::clip(row), fx::clip(column));
  };
  return tap(0, 0) + tap(0, 1) + tap(1, 0) + tap(1, 1);
}

void check_against_loops(const host_image& picture, const host_plane& ys, const host_plane& xs) {
  const auto before = [&](float y, float x, int colour) -> float {
    return picture[{std::clamp<int>(y, 0, size - 1), std::clamp<int>(x, 0, size - 1), colour}];
  };
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j)
      for (int c = 0; c < 3; ++c) {
        const float y = ys[{i, j}], x = xs[{i, j}], top = std::floor(y), left = std::floor(x);
        const float upper = std::lerp(before(top, left, c), before(top, left + 1, c), x - left);
        const float lower = std::lerp(before(top + 1, left, c), before(top + 1, left + 1, c), x - left);
        example::require(std::abs(picture[{i, size + j, c}] - std::lerp(upper, lower, y - top)) < 0.51F,
                         "a pixel differs from the loop's");
      }
}

void write_ppm(const char* path, const host_image& picture) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << picture.extent(1) << ' ' << picture.extent(0) << "\n255\n";
  file.write(reinterpret_cast<const char*>(picture.data()), picture.size());
  file.close();
  example::require(file.good(), "cannot write the picture");
  std::cout << "Wrote " << path << ".\n";
}

template <class Space>
void swirl(Space, const char* path) {
  const fx::array<std::uint8_t, 3, Space> picture(size, 2 * size, 3);
  const auto before = picture(_, slice(size)), after = picture(_, slice(size, none));
  const auto [row, column] = fx::ix_(fx::arange(size), fx::arange(size));

  // Diagonal bands of squares, coloured from a palette.
  const auto palette = fx::reshape(fx::list(38, 70, 83, 244, 241, 222, 231, 111, 81, 233, 196, 106), 4, 3);
  before(ellipsis) = palette(fx::wrap(row / 32 + column / 32));

  // Where each pixel comes from: a rotation about the centre that fades with distance.
  const float centre = (size - 1) / 2.0F;
  const auto dy = row - centre, dx = column - centre;
  const auto angle = 3 * fx::exp(-(dy * dy + dx * dx) / (100 * 100));
  const fx::array<float, 2, Space> y = centre + dy * fx::cos(angle) + dx * fx::sin(angle);
  const fx::array<float, 2, Space> x = centre + dx * fx::cos(angle) - dy * fx::sin(angle);

  // Four gathers and their weights, in one kernel. The two halves of the picture do not overlap, so it
  // needs no temporary copy.
  after(ellipsis) = fx::rint(bilinear(before, y, x));

  const host_image result = fx::to_host(picture);
  check_against_loops(result, fx::to_host(y), fx::to_host(x));
  write_ppm(path, result);
}

int main(int argc, char** argv) {
  return example::run_anywhere([&](auto space) { swirl(space, argc > 1 ? argv[1] : "swirl.ppm"); });
}
