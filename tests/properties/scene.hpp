// The memory of one random statement. Expected results are worked out from a copy of its bytes, so operands
// may overlap; and every byte is compared afterwards, those around and between the elements too.
#pragma once

#include <cstring>
#include <deque>
#include <set>
#include <string>
#include <type_traits>

#include "layouts.hpp"

namespace fancy::test {

using bytes = std::vector<std::uint8_t>;

struct buffer {
  bytes before;
  array<std::uint8_t, 1, space> memory;
};

template <class T>
struct drawn_operand {
  buffer* home;
  std::int64_t start;  // the byte of position 0
  layout where;

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(home->memory.data() + start) + where.first; }
  [[nodiscard]] view<T, 4, space> writable() const { return {data(), where.extents, where.steps}; }
  [[nodiscard]] view<const T, 4, space> readable() const { return {data(), where.extents, where.steps}; }
  [[nodiscard]] T* in(bytes& copy) const { return reinterpret_cast<T*>(copy.data() + start); }

  [[nodiscard]] std::vector<T> at(const int64s& positions) const;
  [[nodiscard]] std::vector<T> values() const { return at(where.positions()); }
};

/// The position of an element that a mask or a bad index leaves out. It reads as zero.
inline constexpr std::int64_t nowhere = -1;

template <class T>
std::vector<T> drawn_operand<T>::at(const int64s& positions) const {
  std::vector<T> result(positions.size());
  const T* from = in(home->before);
  T* next = result.data();
  for (const std::int64_t position : positions) *next++ = position == nowhere ? T{} : from[position];
  return result;
}

/// What happens to a place that is named more than once.
enum class duplicates : std::uint8_t { any_wins, last_wins, add_up };

/// Integers wrap.
template <class T>
T sum_of(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

class scene {
 public:
  dice random;
  bool large;
  bool overlapping;
  bool plain;                      // most operands suit the fastest paths
  std::string error = "no error";  // that the statement must report

  /// `reached` collects the strategies that run.
  scene(int seed, bool may_overlap, std::set<std::string>& reached)
      : random(seed),
        large(seed % 33 == 0),
        overlapping(may_overlap && random.one_in(3)),
        plain(seed % 2 == 0),
        trips_(static_cast<int>(random.one_of({0, 0, 1, 3}))),
        strip_bytes_(static_cast<int>(random.one_of({0, 0, 16, 48, 128}))),
        patches_(seed % 5 == 0),
        reached_(reached),
        story_("seed " + std::to_string(seed)) {}

  /// An operand in memory of its own, or, in an overlapping scene, often in that of the first one.
  template <class T>
  drawn_operand<T> draw(const shape4& extents, bool is_written, bool may_share = true) {
    const bool is_plain = plain && !random.one_in(6);
    // A struct that takes several stores could get its parts from different duplicates.
    const bool may_repeat = !is_written || alignof(T) == sizeof(T);
    drawn_operand<T> drawn{nullptr, 0, draw_layout(random, extents, is_plain, may_repeat)};
    constexpr std::int64_t size = sizeof(T);
    constexpr std::int64_t alignment = alignof(T);
    if (overlapping && may_share && !buffers_.empty() && !random.one_in(4)) {
      if (extents == first_.extents && random.one_in(2)) drawn.where = first_;
      const std::int64_t near = random.one_of({0, 0, 1, -1, 4, random.between(-16, 16), random.below(500)});
      drawn.start = std::max<std::int64_t>(first_start_ + near * size, 0) / alignment * alignment;
      if (drawn.start + drawn.where.span() * size <= std::ssize(buffers_[0].before))
        drawn.home = &buffers_[0];
    }
    if (drawn.home == nullptr) {
      // A source ends with its last element, so that a sanitizer sees a read past it.
      const std::int64_t guard = is_written || overlapping ? 64 : 0;
      const std::int64_t room = drawn.where.span() * size * (overlapping ? 2 : 1);
      drawn.start = guard + (is_plain && !random.one_in(4) ? 0 : random.below(16) / alignment * alignment);
      const std::int64_t total = drawn.start + room + guard;
      buffers_.push_back({bytes(total), array<std::uint8_t, 1, space>(total)});
      drawn.home = &buffers_.back();
      fill<T>(drawn.home->before);
      if (buffers_.size() == 1) {
        first_ = drawn.where;
        first_start_ = drawn.start;
      }
    }
    story_ += "; " + drawn.where.text() + (drawn.home == &buffers_[0] ? "at first + " : "at ") +
              std::to_string(drawn.start);
    return drawn;
  }

  /// Checks that `statement(exec)` puts `values[k]` at `places[k]` of `target` and changes nothing else, for
  /// each executor of `for_each` that has a plan of its own.
  template <class T, class ForEach, class Statement>
  void check(const ForEach& for_each, const drawn_operand<T>& target, const int64s& places,
             const std::vector<T>& values, duplicates rule, const Statement& statement) {
    INFO(story_);
    bytes expected = target.home->before;
    apply(target.in(expected), places, values, rule);
    for (const buffer& each : buffers_) restore(each);
    std::set<std::string> plans;
    for_each([&](auto exec) {
      auto& forced = exec.plain().settings.forced;
      if (large && !forced.strategy.empty()) return;
      forced.trips = trips_;
      forced.strip_bytes = strip_bytes_;
      forced.patches = patches_;
      const std::string plan = note(fancy::explain(exec, statement)) + describe(exec.plain());
      if (!plans.insert(plan).second) return;
      INFO(plan);
      CHECK(index_error_of([&] { statement(exec); }) == error);
      for (const buffer& each : buffers_) {
        bytes after = downloaded(each);
        if (&each == target.home && after != expected)
          forgive(target.in(after), target.in(expected), places, values, rule);
        CHECK(first_difference(after, &each == target.home ? expected : each.before) == nowhere);
      }
      restore(*target.home);
    });
  }

 private:
  static void restore(const buffer& each) {
    copy_bytes(each.memory.data(), each.before.data(), each.before.size());
  }

  /// Floats are small whole numbers, which keep every order of summation exact.
  template <class T>
  void fill(bytes& all) {
    const std::size_t period = std::min(all.size(), 1021 * sizeof(T));
    for (std::size_t at = 0; at < period; at += sizeof(T)) {
      const std::uint64_t bits[] = {random.one_in(8) ? 0 : random.bits(), random.bits(), random.bits()};
      T value;
      std::memcpy(static_cast<void*>(&value), bits, sizeof(T));
      if constexpr (std::is_floating_point_v<T>) value = static_cast<T>(bits[0] % 64);
      std::memcpy(all.data() + at, &value, std::min(sizeof(T), period - at));
    }
    for (std::size_t at = period; at < all.size(); at += period)
      std::memcpy(all.data() + at, all.data(), std::min(period, all.size() - at));
  }

  template <class T>
  static void apply(T* target, const int64s& places, const std::vector<T>& values, duplicates rule) {
    REQUIRE(places.size() == values.size());
    const T* next = values.data();
    for (const std::int64_t place : places) {
      T value = *next++;
      if (place == nowhere) continue;
      if constexpr (std::is_arithmetic_v<T>) {
        if (rule == duplicates::add_up) value = sum_of(target[place], value);
      }
      target[place] = value;
    }
  }

  /// Accepts another winner among duplicates; and after an error, anything in a place that is named.
  template <class T>
  void forgive(T* after, const T* expected, const int64s& places, const std::vector<T>& values,
               duplicates rule) const {
    const bool failed = error != "no error";
    for (std::size_t k = 0; k != places.size(); ++k)
      if (places[k] != nowhere && (failed || (rule == duplicates::any_wins && after[places[k]] == values[k])))
        after[places[k]] = expected[places[k]];
  }

  static bytes downloaded(const buffer& from) {
    bytes copy(from.before.size());
    copy_bytes(copy.data(), from.memory.data(), copy.size());
    return copy;
  }

  static std::int64_t first_difference(const bytes& a, const bytes& b) {
    return a == b ? nowhere : std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
  }

  /// What the plan of a reduction does not say.
  template <class Executor>
  [[nodiscard]] std::string describe(const Executor& exec) const {
    if constexpr (std::is_same_v<Executor, cpu>) {
      if (exec.settings.forced.uncached) return "beyond the caches";
      return large && exec.threads > 1 ? "on several threads" : "on the CPU";
    } else {
      return exec.settings.forced.wide_offsets ? "wide" : "narrow";
    }
  }

  std::string note(const explanation& plan) {
    std::string words;
    for (const auto& launch : plan.launches) {
      const std::string name = launch.threads > 1 ? "threads" : launch.strategy;
      reached_.insert(name);
      words += name + " " + std::to_string(launch.offset_bits) + ", ";
    }
    return words;
  }

  int trips_, strip_bytes_;
  bool patches_;
  std::set<std::string>& reached_;
  std::string story_;
  std::deque<buffer> buffers_;
  layout first_;
  std::int64_t first_start_ = 0;
};

}  // namespace fancy::test
