// Misuse that only nvcc can meet. CMakeLists.txt reads the #ifdef lines.
#include <fancy/core.hpp>

namespace fx = fancy;

struct host_only_square {
  float operator()(float a) const { return a * a; }
};

void mistakes(fx::view<float, 1, fx::host> on_host, fx::view<float, 1, fx::device> on_device) {
  fx::assign(on_host, fx::map(host_only_square{}, on_host));
#ifdef HOST_FUNCTOR_ON_DEVICE_DATA  // calling a __host__ function.*fancy_needs_a_device_function
  fx::assign(on_device, fx::map(host_only_square{}, on_device));
#endif
#ifdef HOST_DATA_ON_THE_GPU  // fancy: fx::gpu runs device data
  fx::assign(fx::gpu{}, on_host, 1);
#endif
}
