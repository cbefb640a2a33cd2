#pragma once

// CMake gives the full path. Built by hand, a test runs from the repository's root.
#ifndef FANCY_NUMPY_DATA
#define FANCY_NUMPY_DATA "tests/numpy/generated"
#endif
