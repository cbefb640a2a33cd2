// Ranks and subscripts that are known only at run time.
#pragma once

#include <fancy/core.hpp>
#include <fancy/interop/dynamic_statements.hpp>
