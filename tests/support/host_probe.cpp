#include "probe.hpp"

const char* fancy::test::reason_to_skip() { return nullptr; }
