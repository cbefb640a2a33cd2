// All of fancy.
#pragma once

#include <fancy/core.hpp>
