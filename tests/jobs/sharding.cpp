// The sharded embedding example's statements for several ranks, with a plain sum in place of the all-reduce.
#include "../../examples/sharded_embedding/shard.hpp"
#include "support/harness.hpp"

TEST_CASE("the ranks' lookups add up to the table's rows, and their gradients join into the whole") {
  constexpr int vocabulary = 10;
  constexpr int width = 3;
  const ints tokens{9, 0, 4, 4, 1, 2, 3, 5, 6, 7, 8, 9, 0, 9};
  const floats table = sequence<float>(vocabulary * width, 1);
  const floats updates = sequence<float>(std::ssize(tokens) * width, 100);
  floats embedded;
  floats gradient(table.size());
  for (std::size_t k = 0; k != updates.size(); ++k) {
    embedded.push_back(table[tokens[k / width] * width + k % width]);
    gradient[tokens[k / width] * width + k % width] += updates[k];
  }

  const auto ids = upload(tokens);
  const auto upstream = upload(fx::shape{tokens.size(), width}, updates);
  for_each_executor([&](auto exec) {
    // With 3 and 4 ranks the last shard is short; with 6, 8 and 16 some are empty.
    for (const int ranks : {1, 2, 3, 4, 6, 8, 16}) {
      INFO("ranks: ", ranks);
      floats sum(embedded.size());
      floats joined;
      for (int rank = 0; rank != ranks; ++rank) {
        const sharded_embedding::shard mine(vocabulary, ranks, rank);
        REQUIRE(mine.first * width == std::ssize(joined));
        const auto start = table.begin() + mine.first * width;
        const auto rows = upload(fx::shape{mine.rows, width}, floats(start, start + mine.rows * width));

        const auto out = counting<float>(tokens.size(), width);  // Skipped rows must be overwritten too.
        mine.look_up(exec, out, rows, ids);
        const floats part = contents(out);
        for (std::size_t k = 0; k != sum.size(); ++k) sum[k] += part[k];

        const auto my_gradient = zeros<float>(mine.rows, width);
        mine.add_gradient(exec, my_gradient, ids, upstream);
        for (const float value : contents(my_gradient)) joined.push_back(value);
      }
      CHECK(sum == embedded);
      CHECK(joined == gradient);
    }
  });
}
