// Draws what random_subscripts.py draws: the two must throw their dice in the same order.
#include "drawn_subscripts.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <utility>

#include "data_folder.hpp"

namespace fancy::test {
namespace {

using std::int64_t;
using extents = std::vector<int64_t>;
using kinds = drawn_item::kinds;

constexpr int first_unsigned_type = 4;

class dice {
 public:
  int64_t below(int64_t limit) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int64_t>(state_ >> 33) % limit;
  }
  bool one_in(int64_t odds) { return below(odds) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

 private:
  std::uint64_t state_ = 1;
};

drawn_item item_of(kinds kind) {
  drawn_item item;
  item.kind = kind;
  return item;
}

extents draw_shape(dice& random) {
  const int rank = random.pick({0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 6, 8});
  extents shape(rank);
  for (int64_t& extent : shape) extent = random.one_in(60) ? 0 : 1 + random.below(rank > 4 ? 2 : 5);
  if (rank > 0 && rank < 4 && random.one_in(4)) shape.back() = random.pick({8, 16, 33});
  return shape;
}

drawn_item draw_slice(dice& random, int64_t extent) {
  drawn_item item = item_of(kinds::slice);
  if (random.one_in(3)) item.start = random.below(2 * extent + 5) - extent - 2;
  if (random.one_in(4)) item.stop = random.below(2 * extent + 5) - extent - 2;
  item.step = random.one_in(80) ? 0 : random.pick({1, 1, 1, -1, -1, 2, -2, 3});
  return item;
}

drawn_item draw_integer(dice& random, int64_t extent) {
  drawn_item item = item_of(kinds::integer);
  item.values = {random.below(2 * extent) - extent};
  return item;
}

drawn_item draw_indices(dice& random, const extents& block, int64_t extent) {
  drawn_item item = item_of(kinds::indices);
  item.index_type = static_cast<int>(random.below(8));
  item.shape.assign(block.end() - random.pick({0, 1, 1, 1, 2, 2}), block.end());
  for (int64_t& each : item.shape) {
    if (random.one_in(6)) each = random.pick({1, 1, 1, 5});
  }
  const int64_t low = item.index_type >= first_unsigned_type ? 0 : -extent;
  item.values.resize(size_of(item.shape));
  for (int64_t& value : item.values) value = low + random.below(extent - low);
  return item;
}

drawn_item draw_mask(dice& random, const extents& shape, int64_t count) {
  drawn_item item = item_of(kinds::mask);
  item.shape = shape;
  if (random.one_in(30)) ++item.shape.back();
  const int64_t size = size_of(item.shape);
  if (random.one_in(4)) count = random.below(size + 1);
  for (int64_t position = 0; position != size; ++position) {
    count -= item.values.emplace_back(random.below(size - position) < count ? 1 : 0);
  }
  return item;
}

std::vector<drawn_item> draw_items(dice& random, const extents& shape) {
  const extents block = {1 + random.below(3), random.one_in(40) ? 0 : 1 + random.below(3)};
  bool wants_bad_index = random.one_in(8);
  std::vector<drawn_item> items;
  const int64_t rank = std::ssize(shape);
  int64_t axis = 0;
  for (bool skipped = false; axis < rank;) {
    const int64_t extent = shape[axis];
    const char kind = "iissssaaaammne."[random.below(15)];
    if (kind == '.' && !skipped && !items.empty()) break;
    if (kind == 'n') {
      items.push_back(item_of(kinds::newaxis));
    } else if (kind == 'e' && !skipped) {
      items.push_back(item_of(kinds::ellipsis));
      axis += random.below(rank - axis + 1);
      skipped = true;
    } else if (kind == 'm') {
      const int64_t end = axis + 1 + random.below(std::min<int64_t>(3, rank - axis));
      items.push_back(draw_mask(random, {shape.begin() + axis, shape.begin() + end}, block[1]));
      axis = end;
    } else if ((kind == 'i' || kind == 'a') && extent > 0) {
      drawn_item index = kind == 'i' ? draw_integer(random, extent) : draw_indices(random, block, extent);
      if (!index.values.empty() && std::exchange(wants_bad_index, false)) {
        index.values.back() =
            index.index_type < first_unsigned_type && random.one_in(2) ? -extent - 1 : extent;
      }
      items.push_back(index);
      ++axis;
    } else {
      items.push_back(draw_slice(random, extent));
      ++axis;
    }
  }
  if (axis == rank && random.one_in(12)) {
    items.push_back(item_of(random.pick({kinds::newaxis, kinds::newaxis, kinds::ellipsis, kinds::slice})));
  }
  return items;
}

}  // namespace

std::vector<drawn_subscript> drawn_subscripts() {
  std::vector<drawn_subscript> all;
  std::ifstream digests(FANCY_NUMPY_DATA "/random_subscripts.txt");
  dice random;
  for (drawn_subscript next; digests >> next.expected_digest; ++next.number) {
    next.operation = static_cast<drawn_subscript::operations>(random.below(4));
    next.layout = static_cast<drawn_subscript::layouts>(random.below(3));
    next.shape = draw_shape(random);
    next.items = draw_items(random, next.shape);
    if (next.expected_digest != "----") all.push_back(next);
  }
  return all;
}

std::string digest(const std::string& outcome) {
  int value = 0;
  for (const char character : outcome) value = (value * 257 + character) % 65521;
  std::ostringstream text;
  text << std::hex << std::setw(4) << std::setfill('0') << value;
  return text.str();
}

int64_t size_of(const extents& shape) {
  int64_t size = 1;
  for (const int64_t extent : shape) size *= extent;
  return size;
}

}  // namespace fancy::test
