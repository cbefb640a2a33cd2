// The function behind a join of any number of arrays: it finds a position's part in a table, and reads there.
#pragma once

#include <fancy/node/mapped.hpp>

namespace fancy::detail {

struct unseen_read;

/// A function that reads memory which is no leaf of its tree lists it here, for the analysis of overlap.
struct reads_unseen {
  const unseen_read* const* unseen;
};

/// A part that is not empty. Its axes are reordered, so that the one along which parts are joined is first.
template <class T, int Rank>
struct joined_part {
  const T* data;
  int64_t start, stop;
  int64_t step[Rank];
};

template <class T, int Rank, class Space>
struct part_reader : reads_unseen, works_on_packs {
  using part = joined_part<T, Rank>;
  /// So many travel in the kernel's argument, and need no transfer.
  static constexpr int most_held = 64;

  int64_t count;
  bool are_single;     // every part has one position
  const part* stored;  // or null, if they are held
  part held[most_held];

  template <class... Others>
  T operator()(int64_t position, Others... others) const;

  template <int Width, class... Others>
  FANCY_HD pack<T, Width> on_packs(lane_mask active, const pack<int64_t, Width>& positions,
                                   const Others&... others) const {
    // Any byte but zero is true, which C++ does not promise of a bool.
    using stored_as = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
    part in{};
    return detail::generate<Width>([&](int lane) {
      if (!detail::has_lane(active, lane)) return zero<T>();
      if (positions[lane] < in.start || positions[lane] >= in.stop) in = part_of(positions[lane]);
      int64_t offset = (positions[lane] - in.start) * in.step[0];
      [[maybe_unused]] int d = 0;
      ((offset += others[lane] * in.step[++d]), ...);
      return detail::convert<T>(reinterpret_cast<const stored_as*>(in.data)[offset]);
    });
  }

 private:
  FANCY_HD const part& part_of(int64_t position) const {
    const part* first = stored != nullptr ? stored : held;
    if (are_single) return first[position];
    FANCY_NO_UNROLL
    for (int64_t left = count; left > 1; left -= left / 2)
      if (first[left / 2].start <= position) first += left / 2;
    return *first;
  }
};

template <class T, int Rank, class Space>
struct function_space<part_reader<T, Rank, Space>> : std::type_identity<Space> {};

}  // namespace fancy::detail
