// A public header begins with this and ends with leave.hpp. Between them, macros that programs commonly
// define (<complex.h>, X11, <windows.h>, Qt) reach neither fancy nor the headers that it includes.
#include <fancy/base/requirements.hpp>

#pragma push_macro("I")
#pragma push_macro("Complex")
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("slots")
#pragma push_macro("signals")
#pragma push_macro("emit")
#pragma push_macro("foreach")
#undef I
#undef Complex
#undef min
#undef max
#undef slots
#undef signals
#undef emit
#undef foreach

// nvcc rewrites designated initialisers in a form that clang warns of.
#if defined(__NVCC__) && defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgnu-designator"
#endif
