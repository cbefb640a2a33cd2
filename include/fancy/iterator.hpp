// begin(), end() and the accumulating output iterator.
#pragma once

#include <fancy/core.hpp>
#include <fancy/interop/iterator.hpp>
