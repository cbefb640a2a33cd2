// Indexing from neural networks on graphs and on point clouds.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>
#include <limits>

#include "job.hpp"

namespace graphs_and_points_test {

using std::int64_t;

TEST_CASE_TEMPLATE("sum over each node's neighbours", T, float, __half, __nv_bfloat16) {
  check_job("aggregation", 1, [](auto on, const job_data& data) {
    const auto x = data.input<T, 2>("x");
    const auto src = data.input<int64_t, 1>("src"), dst = data.input<int64_t, 1>("dst");
    const auto out = filled<T>(x.shape(), 0);

    fx::add_at(on, out(dst), x(src));
    data.expect("sum", out);
  });
}

TEST_CASE_TEMPLATE("extremes over each node's neighbours, with the first edge that has them", T, float,
                   __half) {
  check_job("aggregation", 4, [](auto on, const job_data& data) {
    const auto x = data.input<T, 2>("x");
    const auto src = data.input<int64_t, 1>("src"), dst = data.input<int64_t, 1>("dst");
    const double infinity = std::numeric_limits<double>::infinity();
    const int edges = 31;
    const auto low = filled<T>(x.shape(), infinity), high = filled<T>(x.shape(), -infinity);
    const auto argmin = filled<int64_t>(x.shape(), edges), argmax = filled<int64_t>(x.shape(), edges);

    const auto edge = fx::arange(edges)(_, newaxis);
    fx::minimum_at(on, low(dst), x(src));
    fx::minimum_at(on, argmin(dst), fx::where(x(src) == low(dst), edge, edges));
    fx::maximum_at(on, high(dst), x(src));
    fx::minimum_at(on, argmax(dst), fx::where(x(src) == high(dst), edge, edges));
    data.expect("min", low);
    data.expect("argmin", argmin);
    data.expect("max", high);
    data.expect("argmax", argmax);
  });
}

TEST_CASE("points grouped around centres") {
  check_job("grouping", 1, [](auto on, const job_data& data) {
    const auto xyz = data.input<float, 3>("xyz"), centre = data.input<float, 3>("centre");
    const auto idx = data.input<int64_t, 3>("idx");

    const auto b = fx::arange(xyz.extent(0))(_, newaxis, newaxis);
    data.expect("g", fx::eval(on, xyz(b, idx) - centre(_, _, newaxis)));
  });
}

TEST_CASE("interpolation from the three nearest points") {
  check_job("interpolation", argsort_launches + 2, [](auto on, const job_data& data) {
    const auto f = data.input<float, 3>("f"), d = data.input<float, 3>("d");

    const auto b = fx::arange(f.extent(0))(_, newaxis, newaxis);
    const auto nn = fx::argsort(on, d)(ellipsis, ":3"_s);
    const auto nearness = 1 / (fx::take_along_axis(d, nn, -1) + 1e-8);
    const auto w = nearness / fx::sum(nearness, 2)(ellipsis, newaxis);
    data.expect("out", fx::sum(on, f(b, nn) * w(ellipsis, newaxis), 2), 1e-6);
  });
}

TEST_CASE("pillars scattered to a dense grid") {
  check_job("pillars", 1, [](auto on, const job_data& data) {
    const auto feat = data.input<float, 2>("feat");
    const auto c = data.input<int, 2>("c");  // batch, z, y, x
    const auto bev = zeros<float>(2, 3, 5, 7);

    fx::assign(on, bev(c(_, 0), _, c(_, 2), c(_, 3)), feat);
    data.expect("bev", bev);
  });
}

}  // namespace graphs_and_points_test
