// A statement that fx::explain cannot look into, such as a call to Thrust or CUB.
#pragma once

#include "harness/workload.cuh"

namespace bench {

// Explaining it runs nothing.
template <class Body>
statement opaque(Body body) {
  statement result([](fx::gpu /*exec*/) {});
  result.run = body;
  result.explain = [](fx::gpu /*exec*/) { return std::string("not one statement of fancy"); };
  return result;
}

}  // namespace bench
