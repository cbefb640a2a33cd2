#include "app.hpp"

int main() {
  print_threading();
  return gathers(fx::cpu{}) ? 0 : 1;
}
