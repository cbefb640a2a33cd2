// For NVRTC: all that a generated kernel needs.
#pragma once

#if defined(__CUDACC_RTC__)

#include <fancy/jit/headers.hpp.nvrtc/elements.hpp>

// Made by jit/compiler.hpp: it includes every header that the program carries.
#include <every_embedded_header>

namespace fancy::detail {

// The kernel sets fields of its own copy of the body. The optimiser then takes that copy apart, and finds
// them to be constants.

template <int Bytes, class Body>
FANCY_HD void fix(Body& body, int offset, unsigned_of_size<Bytes> bits) {
  ::memcpy(reinterpret_cast<char*>(&body) + offset, &bits, Bytes);
}

template <int Bytes, class Body>
FANCY_HD void repeat(Body& body, int offset, int earlier) {
  ::memcpy(reinterpret_cast<char*>(&body) + offset, reinterpret_cast<char*>(&body) + earlier, Bytes);
}

/// Points a sink at the thread's own record, and returns it as it was.
template <class Body>
FANCY_HD fault_sink redirect(Body& body, int offset, fault& record) {
  auto& sink = *reinterpret_cast<fault_sink*>(reinterpret_cast<char*>(&body) + offset);
  const fault_sink given = sink;
  sink = {reinterpret_cast<unsigned*>(sizeof(unsigned)), &record};  // That is only tested for null.
  return given;
}

}  // namespace fancy::detail

#endif
