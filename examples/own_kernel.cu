// Views and expressions inside your own kernel: counts which grey levels of an image lie next to which.
#include <cstdint>
#include <vector>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

constexpr int levels = 8, threads = 256;

/// `image` is any view or borrowed expression of rank 2, with values below `levels`.
template <class Image>
__global__ void count_neighbours(Image image, int down, int across, fx::view<int, 2, fx::device> counts) {
  // Each block counts in shared memory first.
  __shared__ int local[levels * levels];
  const int thread = threadIdx.x;
  if (thread < levels * levels) local[thread] = 0;
  __syncthreads();

  if (const std::int64_t pixel = std::int64_t{blockIdx.x} * threads + thread; pixel < image.size()) {
    const auto [y, x] = fx::unravel_index(pixel, image.shape());
    if (fx::in_bounds({y + down, x + across}, image.shape())) {
      const int own = image[{y, x}], other = image[{y + down, x + across}];
      fx::atomic_add(&local[fx::ravel_index({own, other}, levels, levels)], 1, fx::block_scope);
    }
  }
  __syncthreads();

  if (thread < levels * levels) {
    const auto [own, other] = fx::unravel_index(thread, levels, levels);
    fx::atomic_add(&counts[{own, other}], local[thread]);
  }
}

void count_and_check() {
  const int height = 301, width = 403;
  const auto host_photo = example::random(std::uniform_int_distribution(0, 255), height, width, 3);
  const auto photo = fx::to_device(host_photo);
  const fx::array<int, 2, fx::device> counts = fx::full(fx::shape{levels, levels}, 0);

  // The green of every second row, in fewer levels. The kernel computes each element as it reads it.
  const auto image = photo("::2"_s, _, 1) / (256 / levels);

  // borrow drops the ownership, which a kernel's argument cannot hold. An array converts to a view.
  const auto blocks = static_cast<unsigned>(fx::ceil_div(image.size(), threads));
  count_neighbours<<<blocks, threads>>>(fx::borrow(image), 1, -1, counts);
  example::check_cuda(cudaGetLastError());

  const auto result = fx::to_host(counts);
  std::cout << result << '\n';

  std::vector<int> expected(levels * levels);
  const auto level = [&](int y, int x) { return host_photo[{y, x, 1}] * levels / 256; };
  for (int y = 0; y + 2 < height; y += 2)
    for (int x = 1; x < width; ++x) ++expected[level(y, x) * levels + level(y + 2, x - 1)];
  example::require(expected == std::vector(result.data(), result.data() + result.size()),
                   "the counts differ from the loop's");
}

int main() { return example::run_on_gpu(count_and_check); }
