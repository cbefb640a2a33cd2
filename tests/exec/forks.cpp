// A forked child has none of its parent's threads, as in a Python data loader.
#include <sys/wait.h>
#include <unistd.h>

#include "support/harness.hpp"

TEST_CASE("a child runs threaded statements after its parent has") {
  const fx::array<int, 1, fx::host> x(1 << 20);
  const auto fills_with = [&](int value) {
    fx::assign(fx::cpu{3}, x, value);
    return x[0] == value && x[x.size() - 1] == value;
  };
  REQUIRE(fills_with(1));
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(fills_with(2) && fills_with(3) ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(fills_with(4));
}
