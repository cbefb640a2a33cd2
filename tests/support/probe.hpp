// Each test program links the probe of its backend.
#pragma once

namespace fancy::test {

/// Why this machine cannot run the program's tests, or null if it can.
const char* reason_to_skip();

}  // namespace fancy::test
