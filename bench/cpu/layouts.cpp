// Rearrangements that only move elements, of any size.
#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

using namespace fancy::indexing;

// `Move` takes the first source, or all three, and the target's shape.
template <int TargetRank, int SourceRank, auto Move>
void moving(const arguments& given, int threads) {
  const auto run = [&]<class T>(T /*element*/) {
    const auto y = as<T, TargetRank>(given[0]);
    const auto source = [&](int k) { return as<T, SourceRank>(given[k]); };
    if constexpr (requires { Move(source(1), y.shape()); }) {
      fx::assign(fx::cpu{threads}, y, Move(source(1), y.shape()));
    } else {
      fx::assign(fx::cpu{threads}, y, Move(source(1), source(2), source(3)));
    }
  };
  switch (given[0].element_bytes()) {
    case 1:
      return run(uint8_t{});
    case 2:
      return run(std::uint16_t{});
    case 4:
      return run(std::uint32_t{});
    default:
      return run(std::uint64_t{});
  }
}

constexpr auto concat_columns = [](auto a, auto b, auto c) { return fx::concatenate(fx::axis{1}, a, b, c); };
constexpr auto stack_last = [](auto a, auto b, auto c) { return fx::stack(fx::axis{1}, a, b, c); };
constexpr auto pad_zero = [](auto x, auto) { return fx::pad(x, {{0, 0}, {1, 1}, {1, 1}}); };
constexpr auto pad_reflect = [](auto x, auto) {
  return fx::pad(x, {{0, 0}, {3, 3}, {3, 3}}, fx::pad_mode::reflect);
};
constexpr auto shifted_windows = [](auto x, auto) {
  const auto shifted = fx::roll(x, {-3, -3}, {1, 2});
  return fx::transpose(fx::reshape(shifted, -1, 8, 7, 8, 7, x.extent(3)), 0, 1, 3, 2, 4, 5);
};
constexpr auto roll_inner = [](auto x, auto) { return fx::roll(x, 5, 1); };
constexpr auto repeat_heads = [](auto x, auto) { return fx::repeat(x, 4, 0); };
constexpr auto tile_twice = [](auto x, auto) { return fx::tile(x, 2, 2); };
constexpr auto ravel_reversed = [](auto x, auto) { return fx::ravel(x("::-1"_s)); };
constexpr auto pixel_shuffle = [](auto x, auto shape) {
  const auto cells = fx::reshape(x, -1, 2, 2, x.extent(1), x.extent(2));
  return fx::reshape(fx::transpose(cells, 0, 3, 1, 4, 2), shape);
};
constexpr auto upsample = [](auto x, auto) { return fx::repeat(fx::repeat(x, 2, 1), 2, 2); };
constexpr auto im2col = [](auto x, auto shape) {
  const auto padded = fx::pad(x, {{0, 0}, {1, 1}, {1, 1}});
  return fx::reshape(fx::sliding_window_view(padded, fx::shape{x.extent(1), x.extent(2)}, {1, 2}), shape);
};
constexpr auto transpose_odd = [](auto x, auto) { return fx::transpose(x); };
constexpr auto transpose_small = [](auto x, auto) { return fx::swapaxes(x, 1, 2); };

const registration family{fancy_statements,
                          {{"concat_columns", moving<2, 2, concat_columns>},
                           {"stack_last", moving<2, 1, stack_last>},
                           {"pad_zero", moving<3, 3, pad_zero>},
                           {"pad_reflect", moving<3, 3, pad_reflect>},
                           {"shifted_windows", moving<6, 4, shifted_windows>},
                           {"roll_inner", moving<2, 2, roll_inner>},
                           {"repeat_heads", moving<3, 3, repeat_heads>},
                           {"tile_twice", moving<2, 2, tile_twice>},
                           {"ravel_reversed", moving<1, 2, ravel_reversed>},
                           {"pixel_shuffle", moving<3, 3, pixel_shuffle>},
                           {"upsample", moving<3, 3, upsample>},
                           {"im2col", moving<2, 3, im2col>},
                           {"transpose_odd", moving<2, 2, transpose_odd>},
                           {"transpose_small", moving<3, 3, transpose_small>}}};

}  // namespace
}  // namespace bench::cpu
