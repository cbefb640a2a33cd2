// A few elements, at offsets that pass 2^31 and 2^32. Only those elements are touched, so on the host the
// memory costs nothing.
#include <sys/mman.h>

#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace far_offsets_test {
namespace {

using bytes = std::vector<std::uint8_t>;

constexpr std::int64_t row_length = (std::int64_t{1} << 30) + 8;

/// Five rows, of which the last four end past 2^31 and the last two past 2^32. Row r ends with 10 r + (1, 2,
/// 3, 4).
class far_rows {
 public:
  far_rows() {
#ifdef TESTS_DEVICE
    REQUIRE(cudaMalloc(&data_, size) == cudaSuccess);
#else
    void* pages =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    data_ = static_cast<std::uint8_t*>(pages);
#endif
  }
  far_rows(const far_rows&) = delete;
  far_rows& operator=(const far_rows&) = delete;
  ~far_rows() {
#ifdef TESTS_DEVICE
    cudaFree(data_);
#else
    munmap(data_, size);
#endif
  }

  [[nodiscard]] fx::view<std::uint8_t, 2, space> first(int rows) const {
    for (int row = 0; row != rows; ++row)
      copy_bytes(end_of(row), sequence<std::uint8_t>(4, 10 * row + 1).data(), 4);
    return {data_, {rows, row_length}};
  }

  [[nodiscard]] bytes ending(int row) const {
    finish();
    bytes found(4);
    copy_bytes(found.data(), end_of(row), 4);
    return found;
  }

 private:
  static constexpr std::size_t size = 5 * row_length;

  [[nodiscard]] std::uint8_t* end_of(int row) const { return data_ + (row + 1) * row_length - 4; }

  std::uint8_t* data_ = nullptr;
};

std::uint8_t byte(int value) { return static_cast<std::uint8_t>(value); }

}  // namespace

TEST_CASE("an int32 index reads, writes and accumulates far away" * doctest::test_suite("unsanitized")) {
  const far_rows memory;
  const auto last_and_first = array_of({-1, 0});
  const auto values = upload(bytes{100, 200});
  for (const int rows : {3, 4, 5}) {
    CAPTURE(rows);
    const int tens = 10 * (rows - 1);
    for_each_executor([&](const auto& exec) {
      const auto a = memory.first(rows);
      const auto backwards = a("::-1"_s, "::-1"_s);
      CHECK(values_of(exec, a(last_and_first, -1)) == bytes{byte(tens + 4), 4});
      CHECK(values_of(exec, backwards(last_and_first, 0)) == bytes{4, byte(tens + 4)});
      CHECK(values_of(exec, a(last_and_first, "-2:"_s)) == bytes{byte(tens + 3), byte(tens + 4), 3, 4});
      CHECK(values_of(exec, a(slice(none, none, 1 - rows), -2)) == bytes{byte(tens + 3), 3});

      fx::assign(exec, a(last_and_first, -2), values);
      fx::add_at(exec, backwards(last_and_first, 2), values);
      CHECK(memory.ending(0) == bytes{1, 102, 200, 4});
      CHECK(memory.ending(rows - 1) == bytes{byte(tens + 1), byte(tens + 202), 100, byte(tens + 4)});
    });
  }
}

TEST_CASE("an axis is longer than its index type can count" * doctest::test_suite("unsanitized")) {
  const far_rows memory;
  const auto flat = fx::view<std::uint8_t, 1, space>(memory.first(5).data(), {5 * row_length});
  const auto from_the_end = array_of({-1, -4});
  const auto wide = upload(int64s{5 * row_length - 2, -4 * row_length - 1});
  const auto beyond = upload(int64s{5 * row_length});
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, flat(from_the_end)) == bytes{44, 41});
    CHECK(values_of(exec, flat(wide)) == bytes{43, 4});
    CHECK(index_error_of([&] { values_of(exec, flat(beyond)); }) ==
          bad_index(5 * row_length, 0, 5 * row_length));
  });
}

TEST_CASE("lanes may be more than 2^31 elements apart" * doctest::test_suite("unsanitized")) {
  const far_rows memory;
  const auto ends = memory.first(3)("::2"_s, "-4:"_s);
  for (const auto strategy : {fx::detail::along_rows, fx::detail::down_columns}) {
    const auto exec = gpu_like_executor{}.forcing({.strategy = strategy});
    CHECK(values_of(exec, fx::max(ends, 1)) == bytes{4, 24});
    CHECK(values_of(exec, fx::max(ends, 0)) == bytes{21, 22, 23, 24});
  }
  // Only a large tree finds its lanes by steps from the first.
  const auto wide = fx::broadcast_to(ends(_, 3, newaxis), fx::shape{2, 256});
  const auto four = (wide | wide) & (wide | wide);
  const auto sixteen = (four | four) & (four | four);
  bytes expected(256, 4);
  expected.resize(512, 24);
  CHECK(values_of(gpu_like_executor{}.forcing({.strategy = "flat"}), sixteen) == expected);
}

TEST_CASE("the spare threads of a last block add nothing") {
  const auto index = zeros(1025);
  for_each_executor([&](const auto& exec) {
    const auto h = zeros(2);
    fx::add_at(exec, h(index), 3);
    CHECK(contents(h) == ints{3075, 0});
  });
}

TEST_CASE("a plan has 64-bit offsets once an offset or a count of elements needs them") {
  const auto at = [](std::uintptr_t region, std::int64_t count, std::int64_t stride) {
    return fx::view<std::uint8_t, 1, space>(reinterpret_cast<std::uint8_t*>(region << 40), {count}, {stride});
  };
  const auto bits_for = [&](std::int64_t count, std::int64_t target_stride, std::int64_t value_stride) {
    return fx::explain(gpu_like_executor{}, at(1, count, target_stride), at(2, count, value_stride))
        .launches.at(0)
        .offset_bits;
  };
  constexpr std::int64_t two_to_31 = std::int64_t{1} << 31;
  CHECK(bits_for(2, 1, two_to_31) == 32);
  CHECK(bits_for(2, 1, 2 * two_to_31) == 64);
  CHECK(bits_for(2, 1, -2 * two_to_31) == 64);
  CHECK(bits_for(2, 2 * two_to_31, 1) == 64);
  CHECK(bits_for(two_to_31 - (1 << 25), 1, 1) == 32);
  CHECK(bits_for(two_to_31, 1, 1) == 64);
  CHECK(bits_for(2 * two_to_31 + 1, 1, 0) == 64);
  CHECK(bits_for(two_to_31 / 2, 2, 0) == 32);
  CHECK(bits_for(two_to_31 - 1, 2, 0) == 64);
}

}  // namespace far_offsets_test
