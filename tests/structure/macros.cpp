// Common macros break no header, and are as they were afterwards.
#include <cstddef>  // libstdc++ removes min and max when it is first included

#define I 1
#define Complex 2
#define slots 3
#define min(a, b) 4
#define max(a, b) 5

#include <fancy/fancy.hpp>

static_assert(I + Complex + slots + min(0, 0) + max(0, 0) == 15);
