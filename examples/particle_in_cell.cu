// A plasma oscillation by the particle-in-cell method, in one periodic dimension. Electrons that are pushed
// aside swing back and forth at the plasma frequency, which is 1 in these units.
// Runs on the GPU if there is one, and on the CPU otherwise.
#include <cmath>
#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>
#include <iomanip>
#include <numbers>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

// Lengths are in cells.
constexpr int particles = 40000, cells = 400, steps = 128;
constexpr double pi = std::numbers::pi, dt = 2 * pi / steps, amplitude = 2;
constexpr double charge = static_cast<double>(cells) / particles;

template <class Space>
void oscillate(Space) {
  const auto home = (fx::arange(particles) + 0.5) * charge;
  const auto push = amplitude * fx::sin(home * (2 * pi / cells));
  const fx::array<double, 1, Space> x = home + push;
  const fx::array<double, 1, Space> v = push * (dt / 2);  // leapfrog keeps velocities half a step behind
  const fx::array<double, 1, Space> rho(cells);

  // Expressions are lazy, so these follow x as it changes, and take no memory.
  const auto cell = fx::astype<int>(fx::floor(x));
  const auto left = fx::wrap(cell);
  const auto right = fx::wrap(cell + 1);
  const auto f = x - cell;

  for (int step = 1; step <= steps; ++step) {
    // Each electron shares its charge between two grid points, over a uniform background of ions.
    rho(ellipsis) = 1;
    fx::add_at(rho(left), -charge * (1 - f));
    fx::add_at(rho(right), -charge * f);

    // Gauss's law gives the field, up to its mean, which is zero.
    const auto integral = fx::cumsum(rho) - rho / 2;
    const auto field = fx::eval(integral - fx::mean(integral));

    // Each electron feels the field of the same two points.
    v -= dt * ((1 - f) * field(left) + f * field(right));
    x += dt * v;

    if (step % 16 != 0) continue;
    // Only fx::item waits for the GPU.
    const double swing = 2 * fx::item(fx::mean((x - home) * push)) / (amplitude * amplitude);
    const double time = step * dt;
    std::cout << std::fixed << std::setprecision(3) << "t = " << time << ": displacement " << swing
              << ", in theory " << std::cos(time) << '\n';
    example::require(std::abs(swing - std::cos(time)) < 0.01, "the plasma swings at the wrong frequency");
    example::require(std::abs(fx::item(fx::mean(rho))) < 1e-9, "charge is not conserved");
  }
}

int main() {
  return example::run_anywhere([](auto space) { oscillate(space); });
}
