// Every released name, in each of its documented forms. A program that was written against these must keep
// working, so lines are added here and never changed. Expected values are NumPy's.
#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <fancy/fancy.hpp>
#include <fancy/thrust.hpp>
#include <sstream>
#include <vector>

#ifdef FANCY_TEST_DLPACK
#include <fancy/dlpack.hpp>
#endif

namespace {

namespace fx = fancy;
using namespace fancy::indexing;
using numbers = std::vector<double>;

template <class E>
numbers all_of(const E& e) {
  return {e.begin(), e.end()};
}

/// [[0, 1, 2], [3, 4, 5]]
fx::array<int, 2, fx::host> grid() { return fx::linear_index<int>(2, 3); }

TEST_CASE("names: data") {
  static_assert(fx::max_rank == 8 && !std::is_same_v<fx::host, fx::device>);
  std::vector<int> storage{0, 1, 2, 3, 4, 5};
  const fx::view<int, 2, fx::host> x = fx::host_view(storage.data(), 2, 3);
  using X = decltype(x);
  static_assert(X::rank == 2 && std::is_same_v<X::value_type, X::element_type> &&
                std::is_same_v<X::space, fx::host>);
  CHECK((x.shape() == fx::shape{2, 3} && x.strides() == fx::strides{3, 1} && x.data() == storage.data()));
  CHECK((x.extent(1) == 3 && x.stride(0) == 3 && x.size() == 6 && x[fx::coordinates{1, 1}] == 4));
  CHECK(fx::host_view(storage.data(), fx::shape{3, 2})[{1, 1}] == 3);
  CHECK(fx::host_view(storage.data(), fx::shape{3}, fx::strides{2})[2] == 4);
  CHECK(fx::device_view(storage.data(), 3, 2).stride(0) == 2);
  CHECK(fx::view_of(storage)[5] == 5);
  CHECK(fx::view_of<fx::device>(storage).size() == 6);
  CHECK(fx::array<int, 2, fx::host>(2, 3).size() == 6);
  CHECK(fx::array<int, 1, fx::host>(fx::cpu{}, fx::shape{4}).size() == 4);
  const fx::subarray<int, 1, fx::host> row = grid()(1);
  CHECK(fx::borrow(row + 1)[0] == 4);
  const fx::expression lazy = x + 1;
  const fx::deferred total = fx::sum(lazy);
  CHECK(fx::item(total) == 21);
}

TEST_CASE("names: subscripts") {
  const auto x = grid();
  const auto i = fx::list(-1, 3);
  CHECK(all_of(x(_, newaxis, ellipsis, "::2"_s)) == numbers{0, 2, 3, 5});
  CHECK(all_of(x(fx::slice(1), slice(none, none, -1))) == numbers{2, 1, 0});
  CHECK(all_of(x(1, fx::clip(i))) == numbers{3, 5});
  CHECK(all_of(x(1, fx::wrap(i))) == numbers{5, 3});
  CHECK(all_of(x(1, fx::or_skip(i))) == numbers{0, 0});
  CHECK(all_of(x(1, fx::or_fill(i, 9))) == numbers{9, 9});
  CHECK(all_of(x(1, fx::assume_unique(fx::unchecked(fx::list(2, 0))))) == numbers{5, 3});
  CHECK(all_of(fx::take(x, i)) == numbers{5, 3});
  CHECK(all_of(fx::take(x, fx::list(1), 1)) == numbers{1, 4});
  CHECK(all_of(fx::take_along_axis(x, fx::list(2, 0)(_, newaxis))) == numbers{2, 3});
  CHECK(all_of(x(fx::ix_(fx::list(1), fx::list(0, 2)))) == numbers{3, 5});
  CHECK(all_of(fx::offsets(x(1)(fx::list(2)), x)) == numbers{5});
  CHECK(fx::offsets(x(0, fx::or_skip(i)))[0] == fx::no_offset);
}

TEST_CASE("names: generators and rearrangements") {
  const auto x = grid();
  const auto v = fx::arange(1, 4);
  CHECK(all_of(fx::arange<float>(5, 0, -2) + fx::arange(3)) == numbers{5, 4, 3});
  CHECK(all_of(fx::full<int>(2, 7) + fx::full(fx::shape{1}, 1) + fx::scalar(1)) == numbers{9, 9});
  CHECK(all_of(fx::indices<int>(1, 2)) == numbers{0, 0, 0, 1});
  CHECK(all_of(fx::transpose(x, 1, 0)) == numbers{0, 3, 1, 4, 2, 5});
  CHECK(all_of(fx::swapaxes(x, 0, 1)(0)) == numbers{0, 3});
  CHECK(all_of(fx::moveaxis(x, 0, -1)(1)) == numbers{1, 4});
  CHECK(all_of(fx::flip(x, 1)(0)) == numbers{2, 1, 0});
  CHECK(fx::squeeze(fx::expand_dims(x, 0, 3), 0).shape() == fx::shape{2, 3, 1});
  CHECK(all_of(fx::diagonal(x, 1, 0, 1)) == numbers{1, 5});
  CHECK(all_of(fx::reshape(x, 3, -1)(1)) == numbers{2, 3});
  CHECK(fx::ravel(x)[4] == 4);
  CHECK(fx::broadcast_to(v, 2, 3)[{1, 2}] == 3);
  CHECK(all_of(fx::tile(v, 2)) == numbers{1, 2, 3, 1, 2, 3});
  CHECK(all_of(fx::repeat(v, 2)) == numbers{1, 1, 2, 2, 3, 3});
  CHECK(all_of(fx::sliding_window_view(v, 2)) == numbers{1, 2, 2, 3});
  CHECK(fx::sliding_window_view(x, fx::shape{2}, {1}).shape() == fx::shape{2, 2, 2});
  CHECK(all_of(fx::roll(v, 1)) == numbers{3, 1, 2});
  CHECK(all_of(fx::roll(x, {1, -1}, {0, 1})) == numbers{4, 5, 3, 1, 2, 0});
  CHECK(all_of(fx::pad(v, 1, fx::pad_mode::constant, 9)) == numbers{9, 1, 2, 3, 9});
  CHECK(all_of(fx::pad(v, fx::pad_width{1, 0}, fx::pad_mode::edge)) == numbers{1, 1, 2, 3});
  CHECK(all_of(fx::pad(v, 1, fx::pad_mode::wrap)) == numbers{3, 1, 2, 3, 1});
  CHECK(all_of(fx::pad(v, 1, fx::pad_mode::reflect)) == numbers{2, 1, 2, 3, 2});
  CHECK(all_of(fx::concatenate(v, v(":1"_s))) == numbers{1, 2, 3, 1});
  CHECK(all_of(fx::stack(fx::axis{1}, v, v)(2)) == numbers{3, 3});
}

TEST_CASE("names: lists, containers and NumPy's shorthands") {
  const auto x = grid();
  CHECK(fx::reshape(x, {3, -1}).data() == x.data());
  CHECK(fx::view_of(fx::reshape(x, fx::shape<1>(std::vector{6}))).stride(0) == 1);
  CHECK(all_of(fx::pad(x(0), {{2, 0}}, fx::pad_mode::symmetric)) == numbers{1, 0, 0, 1, 2});
  CHECK(fx::stack(std::vector{x, x}, 1).shape() == fx::shape{2, 2, 3});
  CHECK(all_of(fx::zeros(2) + fx::ones<int>({2})) == numbers{1, 1});
  CHECK(all_of(fx::zeros_like(x(0)) + fx::ones_like(x(0)) + fx::full_like(x(0), 2)) == numbers{3, 3, 3});
  CHECK(fx::empty_like(x).shape() == x.shape());
  CHECK(all_of(fx::logical_or(fx::logical_not(x(0)), fx::logical_and(x(0), fx::isclose(x(0), 2)))) ==
        numbers{1, 0, 1});
}

TEST_CASE("names: grids, parts and differences") {
  const auto x = grid();
  const auto v = fx::arange(1, 4);
  CHECK(all_of(fx::linspace(0, 1, 3)) == numbers{0, 0.5, 1});
  CHECK(fx::linspace<float>(0, 1, 2, fx::endpoint{false})[1] == 0.5F);
  CHECK((fx::eye(2)[{1, 1}] == 1 && fx::eye<int>(2, 3)[{1, 2}] == 0 && fx::eye<int>(2, 3, 1)[{1, 2}] == 1));
  CHECK(all_of(fx::tril(x)) == numbers{0, 0, 0, 3, 4, 0});
  CHECK(all_of(fx::triu(x, 1)) == numbers{0, 1, 2, 0, 0, 5});
  CHECK((fx::permute_dims(x, 1, 0)[{2, 0}] == 2 && fx::matrix_transpose(x)[{0, 1}] == 3));
  CHECK(fx::moveaxis(x, {0, 1}, {1, 0}).shape() == fx::shape{3, 2});
  CHECK((fx::concat(v, v)[3] == 1 && fx::concat(fx::axis{0}, v, v).size() == 6));
  const auto [top, bottom] = fx::unstack<2>(x);
  CHECK((top[1] == 1 && bottom[1] == 4 && fx::split<3>(x, 1)[2][{1, 0}] == 5));
  const auto [across, down] = fx::meshgrid(v, v);
  const auto [i, j] = fx::meshgrid(fx::mesh_indexing::ij, v, v);
  CHECK((across[{0, 2}] == 3 && down[{0, 2}] == 1 && i[{0, 2}] == 1 && j[{0, 2}] == 3));
  const auto [wide, tall] = fx::meshgrid(fx::mesh_indexing::xy, v, v);
  CHECK((wide[{0, 2}] == 3 && tall[{0, 2}] == 1));
  const auto [same, repeated] = fx::broadcast_arrays(x, v);
  CHECK((same[{1, 2}] == 5 && repeated.shape() == fx::broadcast_shapes(x.shape(), v.shape())));
  CHECK(
      (fx::diff(x)[{1, 1}] == 1 && fx::diff(x, fx::axis{0})[{0, 1}] == 3 && fx::diff(x, 2, 1)[{0, 0}] == 0));
}

TEST_CASE("names: pointwise") {
  const auto h = fx::scalar(0.5);
  const auto n = fx::scalar(6);
  const auto z = fx::scalar(std::complex<double>(1, 2));
  const auto values = [](const auto&... each) { return numbers{static_cast<double>(each[{}])...}; };
  const auto check_near = [](const numbers& found, const numbers& expected) {
    REQUIRE(found.size() == expected.size());
    for (std::size_t k = 0; k < found.size(); ++k)
      CHECK(found[k] == doctest::Approx(expected[k]).epsilon(1e-4));
  };
  CHECK(values(n + 4, n - 4, n * 4, n / 4, n % 4, n & 4, n | 1, n ^ 4, ~n, n << 1, n >> 1, -n, +n) ==
        numbers{10, 2, 24, 1, 2, 4, 7, 2, -7, 12, 3, -6, 6});
  CHECK(values(n == 6, n != 6, (n < 6), n <= 6, (n > 6), n >= 6, !n, n && 0, n || 0, fx::logical_xor(n, 1)) ==
        numbers{1, 0, 0, 1, 0, 1, 0, 0, 1, 0});
  CHECK(values(fx::map([](int a) { return a + 1; }, n), fx::astype<int>(h), fx::where(n > 0, 1, 2),
               fx::clip(n, 0, 4)) == numbers{7, 0, 1, 4});
  CHECK(values(fx::minimum(h, 2), fx::maximum(h, 2), fx::fmin(h, NAN), fx::fmax(h, 2)) ==
        numbers{0.5, 2, 0.5, 2});
  check_near(values(fx::exp(h), fx::exp2(h), fx::expm1(h), fx::log(h), fx::log2(h), fx::log10(h),
                    fx::log1p(h), fx::sqrt(h), fx::rsqrt(h), fx::cbrt(h), fx::square(h), fx::pow(h, 3),
                    fx::power(h, 3), fx::hypot(h, 1), fx::erf(h)),
             {1.64872, 1.41421, 0.64872, -0.69315, -1, -0.30103, 0.40547, 0.70711, 1.41421, 0.79370, 0.25,
              0.125, 0.125, 1.11803, 0.52050});
  check_near(values(fx::sin(h), fx::cos(h), fx::tan(h), fx::sinh(h), fx::cosh(h), fx::tanh(h)),
             {0.47943, 0.87758, 0.54630, 0.52110, 1.12763, 0.46212});
  const numbers inverses{0.52360, 1.04720, 0.46365, 0.24498, 0.48121, 0.96242, 0.54931};
  check_near(values(fx::arcsin(h), fx::arccos(h), fx::arctan(h), fx::arctan2(h, 2), fx::arcsinh(h),
                    fx::arccosh(h + 1), fx::arctanh(h)),
             inverses);
  check_near(values(fx::asin(h), fx::acos(h), fx::atan(h), fx::atan2(h, 2), fx::asinh(h), fx::acosh(h + 1),
                    fx::atanh(h)),
             inverses);
  CHECK(values(fx::floor(-h), fx::ceil(h), fx::trunc(-h), fx::round(h), fx::rint(h + 1), fx::abs(-h),
               fx::sign(-h), fx::copysign(h, -1)) == numbers{-1, 1, 0, 0, 2, 0.5, -1, -0.5});
  CHECK(values(fx::isnan(h), fx::isinf(h), fx::isfinite(h), fx::real(z), fx::imag(fx::conj(z))) ==
        numbers{0, 0, 1, 1, -2});
  const auto on_7_and_2 = [](auto... op) { return std::vector{op(7, 2)...}; };
  CHECK(on_7_and_2(fx::plus{}, fx::minus{}, fx::multiplies{}, fx::divides{}, fx::modulus{}, fx::bit_and{},
                   fx::bit_or{}, fx::bit_xor{}, fx::shift_left{}, fx::shift_right{}, fx::smaller{},
                   fx::larger{}) == std::vector{9, 5, 14, 3, 1, 2, 7, 5, 28, 1, 2, 7});
}

TEST_CASE("names: statements and results") {
  const fx::array<int, 1, fx::host> x(2);
  const auto twice = x(fx::list(0, 0));
  fx::assign(x, 1);
  fx::update(x, 1, fx::plus{});
  x += 5, x -= 1, x *= 5, x /= 2, x %= 8, x &= 6, x |= 8, x ^= 1, x <<= 2, x >>= 1;
  CHECK(x[0] == 30);
  fx::add_at(twice, 1);
  fx::multiply_at(twice, 2);
  CHECK(x[0] == 128);
  fx::minimum_at(twice, 20);
  fx::and_at(twice, 12);
  fx::or_at(twice, 1);
  fx::xor_at(twice, fx::list(2, 8));
  CHECK(x[0] == 15);
  fx::maximum_at(fx::cpu{}, twice, 16);
  fx::reduce_at(twice, 3, fx::minus{});
  CHECK(all_of(x) == numbers{10, 30});
  fx::assign(fx::tie(x(0), x(1)), x(1), x(0));
  fx::copy_where(x, 0, x < 20);
  CHECK(all_of(fx::eval(x)) == numbers{30, 0});
  fx::put(x, fx::list(0), 4);
  fx::put_along_axis(x, fx::list(1), 5, 0);
  std::ostringstream out;
  out << fx::to_host(x);
  CHECK(out.str() == "[4 5]");
  const fx::explanation plan = fx::explain(x, 1);
  CHECK(plan.launches.size() ==
        fx::explain(fx::cpu{}, [&](auto exec) { fx::assign(exec, x, 1); }).launches.size());
#ifdef __CUDACC__
  CHECK(fx::item(fx::to_device(x)(1)) == 5);
  fx::sync();
  fx::allow_peer_access(0);
#endif
}

TEST_CASE("names: running") {
  struct no_memory final : fx::allocator {
    void* allocate(std::size_t /*bytes*/, CUstream_st* /*stream*/) override { return nullptr; }
    void deallocate(void* /*data*/, std::size_t /*bytes*/, CUstream_st* /*stream*/) noexcept override {}
  } memory;
  CHECK((fx::gpu{}.stream == nullptr && fx::gpu{nullptr, &memory}.memory == &memory &&
         fx::cpu{2}.threads == 2));
  const fx::scope guard(fx::cpu{1});
  const auto x = grid();
  try {
    fx::assign(fx::cpu{}.deterministic().validated(), x(1, fx::list(0, 7)), 0);
    fx::sync(fx::cpu{});
    FAIL("the index is out of range");
  } catch (const fx::index_error& error) {
    CHECK((error.value() == 7 && error.axis() == 1 && error.extent() == 3));
  }
  static_assert(std::is_base_of_v<std::invalid_argument, fx::shape_error> &&
                std::is_base_of_v<std::out_of_range, fx::index_error> &&
                std::is_base_of_v<std::runtime_error, fx::cuda_error>);
  CHECK(fx::cuda_error(2, "out of memory").code() == 2);
}

TEST_CASE("names: for the caller's own kernels") {
  CHECK((fx::ravel_index({1, 2}, 2, 3) == 5 && fx::unravel_index(5, 2, 3) == fx::coordinates{1, 2}));
  CHECK((fx::in_bounds({1, 2}, fx::shape{2, 3}) && fx::ceil_div(7, 2) == 4));
  int n = 1;
  CHECK(std::vector{fx::atomic_add(&n, 2), fx::atomic_multiply(&n, 4, fx::block_scope),
                    fx::atomic_min(&n, 9, fx::device_scope), fx::atomic_max(&n, 14), fx::atomic_and(&n, 7),
                    fx::atomic_or(&n, 1), fx::atomic_xor(&n, 2), fx::atomic_update(&n, 1, fx::minus{}),
                    n} == std::vector{1, 3, 12, 9, 14, 6, 7, 5, 4});
}

TEST_CASE("names: axes of reductions, and statistics") {
  const auto x = grid();
  const fx::keepdims_t keep = fx::keepdims;
  CHECK(fx::sum(x, {0, 1}, keep).shape() == fx::shape{1, 1});
  CHECK(all_of(fx::var(fx::cpu{}, x, fx::axis{1}, fx::ddof{1})) == numbers{1, 1});
  CHECK(all_of(fx::eval(fx::stddev(x, 0))) == numbers{1.5, 1.5, 1.5});
  const auto even = fx::list(2.0, 2.0);
  CHECK(all_of(fx::eval(fx::softmax(even, 0))) == numbers{0.5, 0.5});
  CHECK(fx::item(fx::logsumexp(even) + fx::log_softmax(even, 0)(0)) == doctest::Approx(2));
  fx::add_at(fx::tie(x(0), x(1)), 1, 2);
  CHECK(all_of(x) == numbers{1, 2, 3, 5, 6, 7});
}

TEST_CASE("names: masks, reductions and sorts") {
  const auto x = grid();
  const auto v = fx::list(3, 1, 2);
  CHECK(all_of(fx::nonzero(x > 3)[1]) == numbers{1, 2});
  const fx::array<int, 1, fx::host> out(2), count(1);
  fx::compact(out, count, x, x > 3);
  CHECK((all_of(out) == numbers{4, 5} && count[0] == 2));
  const auto items = [](const auto&... each) { return numbers{static_cast<double>(fx::item(each))...}; };
  CHECK(items(fx::prod(x(1)), fx::mean(x), fx::min(x), fx::max(x), fx::argmin(x), fx::argmax(x), fx::any(x),
              fx::all(x), fx::count_nonzero(x),
              fx::reduce(x, fx::bit_or{}, 8)) == numbers{60, 2.5, 0, 5, 0, 5, 1, 0, 5, 15});
  CHECK(all_of(fx::sum(fx::cpu{}, x, 0)) == numbers{3, 5, 7});
  CHECK(all_of(fx::sort(v)) == numbers{1, 2, 3});
  CHECK(all_of(fx::argsort(v, 0)) == numbers{1, 2, 0});
  CHECK(all_of(fx::cumsum(v)) == numbers{3, 4, 6});
  fx::add_at(out(fx::prepare(fx::list(1, 1), 2)), 1);
  CHECK(all_of(fx::eval(fx::take(out, fx::partition_index<int>(fx::list(1, 0), 2)))) == numbers{7, 4});
}

TEST_CASE("names: scans") {
  const auto x = grid();
  const auto v = fx::list(3, 1, 2);
  const fx::include_initial_t in_front = fx::include_initial;
  CHECK(all_of(fx::eval(fx::cumulative_sum(v))) == numbers{3, 4, 6});
  CHECK(all_of(fx::cumulative_sum(fx::cpu{}, x, 1, in_front)) == numbers{0, 0, 1, 3, 0, 3, 7, 12});
  CHECK(all_of(fx::cumulative_prod(fx::cpu{}, v, in_front)) == numbers{1, 3, 3, 6});
  CHECK(all_of(fx::scan(fx::cpu{}, v, fx::smaller{}, 0)) == numbers{3, 1, 1});
}

TEST_CASE("names: orders, top-k and searches") {
  const auto x = grid();
  const auto v = fx::list(3, 1, 2);
  const fx::sort_order down = fx::descending;
  CHECK(all_of(fx::sort(v, down)) == numbers{3, 2, 1});
  CHECK(all_of(fx::sort(fx::cpu{}, x, 0, down)) == numbers{3, 4, 5, 0, 1, 2});
  CHECK(all_of(fx::argsort(v, 0, down)) == numbers{0, 2, 1});
  CHECK(all_of(fx::argsort(fx::cpu{}, v, fx::ascending)) == numbers{1, 2, 0});
  const auto rows = fx::segments(fx::list(0, 1, 3), 3);
  CHECK(all_of(fx::sort(v, rows)) == numbers{3, 1, 2});
  CHECK(all_of(fx::sort(fx::cpu{}, v, rows, down)) == numbers{3, 2, 1});
  CHECK(all_of(fx::argsort(v, rows, down)) == numbers{0, 2, 1});
  CHECK(all_of(fx::argsort(fx::cpu{}, v, rows)) == numbers{0, 1, 2});
  const fx::topk_result<int, 1, fx::host> best = fx::topk(v, 2);
  CHECK((all_of(best.values) == numbers{3, 2} && all_of(best.indices) == numbers{0, 2}));
  const auto [least, places] = fx::topk(fx::cpu{}, x, 1, 1, fx::ascending);
  CHECK((all_of(least) == numbers{0, 3} && all_of(places) == numbers{0, 0}));
  CHECK(all_of(fx::topk(x, 1, 0).values) == numbers{3, 4, 5});
  CHECK(all_of(fx::topk(v, 1, fx::ascending).indices) == numbers{1});
  const fx::side after = fx::side::right;
  CHECK(all_of(fx::searchsorted(x(0), v)) == numbers{3, 1, 2});
  CHECK(all_of(fx::searchsorted(x(0), v, after)) == numbers{3, 2, 3});
  CHECK(fx::item(fx::searchsorted(x(0), 0.5, fx::side::left)) == 1);
}

TEST_CASE("names: sets") {
  const auto v = fx::list(3, 1, 3);
  CHECK(all_of(fx::eval(fx::isin(v, fx::list(4, 3)))) == numbers{1, 0, 1});
  CHECK(all_of(fx::bincount(v, 4)) == numbers{0, 1, 0, 2});
  CHECK(all_of(fx::bincount(fx::cpu{}, v, 5)) == numbers{0, 1, 0, 2, 0});
  CHECK(all_of(fx::bincount(v, v, 4)) == numbers{0, 1, 0, 6});
  CHECK(all_of(fx::bincount(fx::cpu{}, v, v, 4)) == numbers{0, 1, 0, 6});
  CHECK((all_of(fx::unique(v)) == numbers{1, 3} && fx::unique(fx::cpu{}, v).size() == 2));
  CHECK((all_of(fx::unique_values(v)) == numbers{1, 3} && fx::unique_values(fx::cpu{}, v).size() == 2));

  const fx::unique_counts_result<int, fx::host> counted = fx::unique_counts(v);
  const fx::unique_inverse_result<int, 1, fx::host> inverted = fx::unique_inverse(v);
  const fx::unique_all_result<int, 1, fx::host> all = fx::unique_all(v);
  const auto lists = [](const auto&... each) { return std::vector<numbers>{all_of(each)...}; };
  CHECK(lists(counted.values, counted.counts) == std::vector<numbers>{{1, 3}, {1, 2}});
  CHECK(lists(inverted.values, inverted.inverse_indices) == std::vector<numbers>{{1, 3}, {1, 0, 1}});
  const std::vector<numbers> members{{1, 3}, {1, 0}, {1, 0, 1}, {1, 2}};
  CHECK(lists(all.values, all.indices, all.inverse_indices, all.counts) == members);

  // Structured bindings depend on the members' order.
  const auto [values, indices, inverse_indices, counts] = fx::unique_all(fx::cpu{}, v);
  CHECK(lists(values, indices, inverse_indices, counts) == members);
  const auto [distinct, times] = fx::unique_counts(fx::cpu{}, v);
  const auto [table, codes] = fx::unique_inverse(fx::cpu{}, v);
  CHECK(lists(distinct, table, codes, times) == std::vector<numbers>{{1, 3}, {1, 3}, {1, 0, 1}, {1, 2}});
}

TEST_CASE("names: segments") {
  const auto v = fx::list(3, 1, 2);
  const auto offsets = fx::list(0, 2, 3);
  const auto lengths = fx::list(2, 1);
  const fx::segmentation rows = fx::segments(offsets, 3);
  CHECK((rows.count() == 2 && fx::segments_of_lengths(lengths, 3).count() == 2));
  CHECK((fx::segments(offsets).size() == 3 && fx::segments(fx::cpu{}, offsets).size() == 3));
  CHECK((fx::segments_of_lengths(lengths).size() == 3 &&
         fx::segments_of_lengths(fx::cpu{}, lengths).size() == 3));
  CHECK(all_of(fx::eval(rows.offsets())) == numbers{0, 2, 3});
  CHECK(all_of(fx::eval(rows.lengths())) == numbers{2, 1});
  CHECK(all_of(fx::eval(rows.positions())) == numbers{0, 1, 0});
  CHECK(all_of(fx::sum(fx::cpu{}, v, rows)) == numbers{4, 2});
  CHECK(all_of(fx::max(fx::cpu{}, v, fx::prepare(fx::list(1, 0, 1), 2))) == numbers{1, 3});
  CHECK(all_of(fx::cumulative_sum(fx::cpu{}, v, rows)) == numbers{3, 4, 2});
  CHECK(all_of(fx::eval(fx::repeat(v, offsets))) == numbers{1, 1, 2, 2, 2});
  CHECK(fx::repeat(grid(), lengths, 0).shape() == fx::shape{3, 3});
  try {
    fx::eval(fx::segments(offsets, 4));
    FAIL("the offsets do not end at the total");
  } catch (const fx::index_error& error) {
    CHECK((error.value() == 3 && error.position() == 2));
  }
}

TEST_CASE("names: other libraries") {
  const auto x = grid();
  fx::add_at_iterator(x)[1] = 10;
  fx::reduce_at_iterator(x, fx::multiplies{})[2] = 10;
  CHECK(fx::to_mdspan(x)(0, 1) == 11);
  CHECK(all_of(fx::view_of(x.begin(), x.begin() + 3)) == numbers{0, 11, 20});
  const fx::dynamic_view<int, fx::host> dynamic(x.data(), fx::dynamic_shape{2, 3});
  const fx::dynamic_selection<int, fx::host> column = dynamic(std::vector<fx::dynamic_item<fx::host>>{_, 2});
  CHECK((dynamic.rank() == 2 && all_of(fx::eval(column).with_rank<1>()) == numbers{20, 5}));
#ifdef FANCY_TEST_DLPACK
  CHECK((fx::from_dlpack<int, 2, fx::host>(fx::to_dlpack(x)).data() == x.data()));
  CHECK_THROWS_AS((fx::from_dlpack<float, fx::host>(fx::to_dlpack<DLManagedTensor>(x))), fx::dlpack_error);
#endif
}

}  // namespace
