// Seeded random choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <utility>

namespace fancy::test {

/// FANCY_TRIALS in the environment asks for a longer search.
inline int trial_count(int usual) {
  const char* wanted = std::getenv("FANCY_TRIALS");
  return wanted != nullptr ? std::stoi(wanted) : usual;
}

class dice {
 public:
  explicit dice(std::uint64_t seed) : state_(seed * 0x9e3779b97f4a7c15) {}

  std::uint64_t bits() {
    state_ = state_ * 0xd1342543de82ef95 + 1;
    const std::uint64_t mixed = (state_ ^ state_ >> 32) * 0x9e3779b97f4a7c15;
    return mixed ^ mixed >> 29;
  }

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(bits() % limit); }
  std::int64_t between(std::int64_t low, std::int64_t high) { return low + below(high - low + 1); }
  bool one_in(int chances) { return below(chances) == 0; }

  std::int64_t one_of(std::initializer_list<std::int64_t> choices) {
    return choices.begin()[below(static_cast<std::int64_t>(choices.size()))];
  }

  template <class T>
  void shuffle(T* items, std::int64_t count) {
    for (; count > 1; --count) std::swap(items[count - 1], items[below(count)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace fancy::test
