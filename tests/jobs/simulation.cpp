// Indexing from physical simulations.
#include <fancy/masks.hpp>

#include "job.hpp"

TEST_CASE("particle-in-cell deposit and interpolation") {
  check_job("particle_in_cell", 3, [](auto on, const job_data& data) {
    const auto x = data.input<double, 1>("x"), field = data.input<double, 1>("field");
    const auto rho = zeros<double>(field.size());
    const double dx = 0.5;

    const auto j = fx::astype<int>(x / dx);
    const auto f = x / dx - j;
    fx::add_at(on, rho(j), 1 - f);
    fx::add_at(on, rho(fx::wrap(j + 1)), f);
    data.expect("rho", rho);
    data.expect("e", fx::eval(on, (1 - f) * field(j) + f * field(fx::wrap(j + 1))));
  });
}

TEST_CASE("finite-element assembly") {
  check_job("assembly", 2, [](auto on, const job_data& data) {
    const auto xyz = data.input<double, 2>("xyz");
    const auto conn = data.input<int, 2>("conn");
    const auto ke = data.input<double, 3>("ke");
    const auto k = zeros<double>(xyz.size(), xyz.size());

    const auto dof = fx::reshape(2 * conn(ellipsis, newaxis) + fx::arange(2), -1, 6);
    fx::add_at(on, k(dof(_, _, newaxis), dof(_, newaxis, _)), ke);
    data.expect("k", k);
    data.expect("xe", fx::eval(on, xyz(conn)));
  });
}

TEST_CASE("Laplace stencil, in place") {
  check_job("laplace", 2, [](auto on, const job_data& data) {
    const auto u = data.input<double, 2>("u");

    const auto m = "1:-1"_s;
    fx::assign(on, u(m, m), (u(":-2"_s, m) + u("2:"_s, m) + u(m, ":-2"_s) + u(m, "2:"_s)) / 4);
    data.expect("new_u", u);
  });
}

TEST_CASE("lattice-Boltzmann streaming and bounce-back, in place") {
  // Each statement goes through scratch memory, and the two f(wall) share one list of positions.
  check_job("lattice_boltzmann", {7, 6}, [](auto on, const job_data& data) {
    const auto f = data.input<double, 3>("f");
    const auto wall = data.input<bool, 2>("wall");
    const auto cx = data.input<int, 1>("cx"), cy = data.input<int, 1>("cy");
    const auto opposite = data.input<int, 1>("opposite");

    const auto [y, x, k] = fx::ix_(fx::arange(f.extent(0)), fx::arange(f.extent(1)), fx::arange(9));
    fx::assign(on, f, f(fx::wrap(y - cy), fx::wrap(x - cx), k));
    fx::assign(on, f(wall), f(wall)(_, opposite));
    data.expect("new_f", f);
  });
}

TEST_CASE("lattice-Boltzmann streaming and bounce-back, as one gather") {
  check_job("lattice_boltzmann", 1, [](auto on, const job_data& data) {
    const auto f = data.input<double, 3>("f");
    const auto wall = data.input<bool, 2>("wall");
    const auto cx = data.input<int, 1>("cx"), cy = data.input<int, 1>("cy");
    const auto opposite = data.input<int, 1>("opposite");

    const auto [y, x, k] = fx::ix_(fx::arange(f.extent(0)), fx::arange(f.extent(1)), fx::arange(9));
    const auto streamed = f(fx::wrap(y - cy), fx::wrap(x - cx), k);
    data.expect("new_f", fx::eval(on, streamed(y, x, fx::where(wall(ellipsis, newaxis), opposite, k))));
  });
}
