// Under deterministic(), sums of 16-bit floats are made in float and rounded once.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "support/ordering.hpp"

TEST_CASE_TEMPLATE("a sum does not stall where adding one is lost to rounding", T, __half, __nv_bfloat16) {
  // At 2048 both types lose an added one. A sum rounded before it meets the target misses too: 2049 + 1.
  const ints counts{2500, 0, 3, 34, 2049};
  const floats starts{0, 7, 2048, 2048, 1};
  for (const int width : {1, 8}) {
    CAPTURE(width);
    std::vector<T> before;
    std::vector<T> expected;
    for (std::size_t k = 0; k != counts.size(); ++k) {
      before.insert(before.end(), width, T(starts[k]));
      expected.insert(expected.end(), width, T(starts[k] + static_cast<float>(counts[k])));
    }
    for_each_ordering([&](const auto& exec) {
      const auto sums = upload(fx::shape{counts.size(), width}, before);
      fx::add_at(exec, sums(upload(shuffled_runs(counts))), array_of({T(1.0F)}));
      CHECK(contents(sums) == expected);
    });
  }
}

TEST_CASE("float values keep their precision on the way into a half") {
  for_each_ordering([](const auto& exec) {
    const auto sum = array_of({__half(0)});
    // As halves, these would be 2048 and -2048.
    fx::add_at(exec, sum(array_of({0, 0})), array_of({2048.75F, -2048.0F}));
    CHECK(static_cast<float>(contents(sum)[0]) == 0.75F);
  });
}
