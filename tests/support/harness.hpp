// What a test file includes.
#pragma once

#include "arrays.hpp"
#include "backend.hpp"
#include "errors.hpp"

namespace fx = fancy;
using namespace fancy::indexing;
using namespace fancy::test;
