// Over 20,000 random subscripts, mistakes included, through the run-time form and against NumPy.
#include <fancy/dynamic.hpp>

#include "drawn_subscripts.hpp"
#include "patterns.hpp"

namespace random_subscripts_test {
namespace {

using item = fx::dynamic_item<space>;
using operations = drawn_subscript::operations;
using layouts = drawn_subscript::layouts;

constexpr int first_value = 100000;

/// A drawn subscript's items in the backend's memory.
class uploaded_items {
 public:
  explicit uploaded_items(const std::vector<drawn_item>& drawn) {
    for (const drawn_item& each : drawn) items.push_back(convert(each));
  }

  std::vector<item> items;

 private:
  template <class T, class Stored = T>
  item stored_as(const drawn_item& drawn) {
    const std::vector<Stored> values(drawn.values.begin(), drawn.values.end());
    const auto& bytes = memory_.emplace_back(values.size() * sizeof(T));
    copy_bytes(bytes.data(), values.data(), values.size() * sizeof(T));
    return fx::dynamic_view<T, space>(reinterpret_cast<T*>(bytes.data()), drawn.shape);
  }

  item convert(const drawn_item& drawn) {
    using kinds = drawn_item::kinds;
    if (drawn.kind == kinds::integer) return drawn.values.front();
    if (drawn.kind == kinds::slice) return slice_of(drawn);
    if (drawn.kind == kinds::newaxis) return newaxis;
    if (drawn.kind == kinds::ellipsis) return ellipsis;
    if (drawn.kind == kinds::mask) return stored_as<bool, std::uint8_t>(drawn);
    constexpr decltype(&uploaded_items::stored_as<int>) by_type[] = {
        &uploaded_items::stored_as<std::int8_t>,   &uploaded_items::stored_as<std::int16_t>,
        &uploaded_items::stored_as<std::int32_t>,  &uploaded_items::stored_as<std::int64_t>,
        &uploaded_items::stored_as<std::uint8_t>,  &uploaded_items::stored_as<std::uint16_t>,
        &uploaded_items::stored_as<std::uint32_t>, &uploaded_items::stored_as<std::uint64_t>};
    return (this->*by_type[drawn.index_type])(drawn);
  }

  std::vector<fx::array<std::uint8_t, 1, space>> memory_;
};

fx::dynamic_view<int, space> laid_out(int* storage, const drawn_subscript& drawn) {
  const std::size_t rank = drawn.shape.size();
  const bool backwards = drawn.layout == layouts::backwards;
  int64s strides(rank);
  std::int64_t size = 1;
  for (std::size_t k = 0; k != rank; ++k) {
    const std::size_t axis = drawn.layout == layouts::column_major ? k : rank - 1 - k;
    strides[axis] = backwards ? -size : size;
    size *= drawn.shape[axis];
  }
  return {backwards && size > 0 ? storage + size - 1 : storage, drawn.shape, strides};
}

template <class T>
ints downloaded(const fx::dynamic_view<T, space>& dense) {
  finish();
  std::vector<T> values(static_cast<std::size_t>(dense.size()));
  copy_bytes(values.data(), dense.data(), values.size() * sizeof(T));
  return {values.begin(), values.end()};
}

template <class Executor>
std::string result_of(const Executor& exec, const drawn_subscript& drawn) {
  const uploaded_items subscript(drawn.items);
  const auto storage = counting(size_of(drawn.shape));
  const auto target = laid_out(storage.data(), drawn)(subscript.items);
  if (drawn.operation == operations::offsets) {
    const auto offsets = fx::offsets(exec, target);
    return success(offsets.shape(), downloaded(offsets));
  }
  if (drawn.operation == operations::read) {
    const auto named = fx::eval(exec, target);
    return success(named.shape(), downloaded(named));
  }
  const int64s shape = target.shape();
  ints values = sequence(size_of(shape), first_value);
  if (drawn.operation == operations::assign) {
    // Duplicates must agree, since any of them may win. A bad index is left for assign to find.
    index_error_of([&] {
      values = downloaded(fx::eval(exec, target));
      for (int& value : values) value += first_value;
    });
  }
  const auto memory = upload(values);
  const fx::dynamic_view<int, space> value(memory.data(), shape);
  if (drawn.operation == operations::assign) {
    fx::assign(exec, target, value);
  } else {
    fx::add_at(exec, target, value);
  }
  return success(extents_of(storage), contents(storage));
}

template <class Executor>
void check_against_numpy(const Executor& exec, const drawn_subscript& drawn) {
  std::string outcome;
  try {
    outcome = result_of(exec, drawn);
  } catch (const fx::index_error& error) {
    outcome = bad_index(error);
  } catch (const fx::shape_error&) {
    outcome = "shape_error";
  }
  INFO("subscript ", drawn.number, " of shape ", drawn.shape, " gave ", outcome);
  CHECK(digest(outcome) == drawn.expected_digest);
}

}  // namespace

TEST_CASE("random run-time subscripts give NumPy's outcome") {
  const auto all = drawn_subscripts();
  REQUIRE(all.size() >= 20000);
#ifdef TESTS_DEVICE
  // Each one waits for the device several times, so it takes a share.
  for (std::size_t k = 0; k < all.size(); k += is_jit ? 59 : 7) check_against_numpy(plain_executor{}, all[k]);
#else
  for (const drawn_subscript& drawn : all) {
    check_against_numpy(fx::cpu{1}, drawn);
    check_against_numpy(emulated_gpu{}, drawn);
  }
#endif
}

}  // namespace random_subscripts_test
