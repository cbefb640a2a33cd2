// Misuse that must stop the compiler with a plain message. CMakeLists.txt reads the #ifdef lines.
#include <cstdint>
#include <fancy/core.hpp>
#include <vector>

namespace fx = fancy;
using namespace fancy::indexing;

template <class T, int Rank>
using on_host = fx::view<T, Rank, fx::host>;

void mistakes(on_host<float, 2> x, on_host<const float, 2> constant, on_host<int, 1> i,
              on_host<std::uint64_t, 1> sizes, fx::view<float, 2, fx::device> on_device) {
#ifdef TOO_MANY_INDICES  // fancy: too many indices
  x(0, i, 0);
#endif
#ifdef SUBSCRIPT_IN_BRACKETS  // fancy: write a subscript with parentheses
  x[i] = 0;
#endif
#ifdef ELEMENT_AS_A_NUMBER  // fancy: .*write fx::item
  [[maybe_unused]] float first = x(0, 0) * 2;
#endif
#ifdef MASK_AS_A_CONDITION  // fancy: .*fx::item.fx::any
  if (x > 0) return;
#endif
#ifdef VECTOR_AS_AN_INDEX  // fancy: a container is not an index
  x(std::vector{1, 0}) = 0;
#endif
#ifdef ARRAY_OF_ANOTHER_RANK  // fancy: the ranks differ
  fx::array<float, 1, fx::host> wrong = x + 1;
#endif
#ifdef SHAPE_OF_UNKNOWN_RANK  // fancy: .*say how long this container is
  fx::reshape(x, std::vector{-1});
#endif
#ifdef VECTOR_AS_THE_INDEX_OF_TAKE  // fancy: a container is not an index
  fx::take(x, std::vector{1, 0}, 0);
#endif
#ifdef TWO_ELLIPSES  // fancy: a subscript can have only one ellipsis
  x(ellipsis, 0, ellipsis);
#endif
#ifdef FLOAT_SCALAR_INDEX  // fancy: an index must
  x(1.0);
#endif
#ifdef FLOAT_ARRAY_INDEX  // fancy: an index must
  x(x);
#endif
#ifdef BOOLEAN_SCALAR_INDEX  // fancy: a boolean scalar cannot be a subscript
  x(true);
#endif
#ifdef MASK_OF_RANK_0  // fancy: a boolean scalar cannot be a subscript
  x(i(0) > 0);
#endif
#ifdef MASK_READ_WITHOUT_ITS_HEADER  // fancy: .*include <fancy/masks.hpp>
  fx::eval(x(x > 0));
#endif
#ifdef ARRAY_WRITTEN_UNDER_A_MASK_WITHOUT_ITS_HEADER  // fancy: .*include <fancy/masks.hpp>
  x(x > 0) = i;
#endif
#ifdef ELEMENT_OF_A_MASK_READ  // fancy: .*needs fx::eval before
  x(x > 0)[0];
#endif
#ifdef COPY_WHERE_WITH_INTEGERS_AS_MASK  // fancy: a mask must have bool elements
  fx::copy_where(x, 0, i);
#endif
#ifdef SQUEEZE_WITHOUT_AXES  // fancy: squeeze must be given its axes
  fx::squeeze(x);
#endif
#ifdef WRITE_TO_SLIDING_WINDOWS  // fancy: cannot write to a read-only target
  fx::sliding_window_view(i, 2)(0) = 1;
#endif
#ifdef WRITE_TO_A_PADDED_VIEW  // fancy: cannot write to a
  fx::pad(i, 2)(0) = 1;
#endif
#ifdef MASK_IN_AN_OPEN_MESH  // fancy: ix_ needs integer indices
  fx::ix_(i > 0, i);
#endif
#ifdef RESULT_OF_RANK_9  // fancy: the result would have a rank above 8
  x(newaxis, newaxis, newaxis, newaxis, newaxis, newaxis, newaxis);
#endif
#ifdef MALFORMED_SLICE_LITERAL  // slice
  x("1:2:3:4"_s);
#endif
#ifdef MIXED_SPACES  // fancy: host and device data are mixed
  x + on_device;
#endif
#ifdef HOST_INDEX_ON_DEVICE_DATA  // fancy: host and device data are mixed
  on_device(i);
#endif
#ifdef DEVICE_DATA_WITHOUT_NVCC  // fancy: .*nvcc
  on_device(ellipsis) = 1;
#endif
#ifdef EXPRESSION_ASSIGNED_TO_A_NAME  // fancy: .*write view.ellipsis. = expression
  x = x + 1;
#endif
#ifdef WRITE_TO_A_COMPUTED_VALUE  // fancy: cannot write to a computed value
  (x + 1)(0) = 1;
#endif
#ifdef WRITE_TO_CONST_ELEMENTS  // fancy: cannot write to a read-only target
  constant(i) = 1;
#endif
#ifdef WRITE_TO_A_BROADCAST  // fancy: cannot write to a read-only target
  fx::broadcast_to(i, 2, 3)(0) = 1;
#endif
#ifdef FLOAT_ADDED_INTO_INTEGERS  // fancy: a compound assignment cannot cast
  i(ellipsis) += 0.5;
#endif
#ifdef SIGNED_WITH_UINT64  // fancy: no integer type holds both
  i + sizes;
#endif
#ifdef BITWISE_ON_FLOATS  // fancy: bitwise operators need
  fx::eval(x & x);
#endif
#ifdef BITWISE_ACCUMULATION_ON_FLOATS  // fancy: bitwise operators need
  fx::or_at(x(i), 1);
#endif
#ifdef MINUS_ON_MASKS  // fancy: bool has no minus
  fx::eval(-(x > 0));
#endif
#ifdef FUNCTION_OF_OTHER_ARGUMENTS  // fancy: the function cannot be called
  fx::map([](float a, float b) { return a + b; }, x);
#endif
#ifdef VIEW_OF_A_TEMPORARY  // fancy: a view of a temporary container would dangle
  fx::view_of(std::vector<int>(3));
#endif
#ifdef VIEW_OF_AN_EXPRESSION  // fancy: an expression has no memory to view
  fx::view_of(x + 1);
#endif
#ifdef SUM_WITHOUT_ITS_HEADER  // fancy: reductions need #include <fancy/reduce.hpp>
  fx::sum(x, 0);
#endif
#ifdef SORT_WITHOUT_ITS_HEADER  // fancy: sort, argsort and cumsum need #include <fancy/sort.hpp>
  fx::argsort(x);
#endif
#ifdef PREPARE_WITHOUT_ITS_HEADER  // fancy: prepare needs #include <fancy/prepare.hpp>
  fx::prepare(i, 3);
#endif
#ifdef BEGIN_WITHOUT_ITS_HEADER  // fancy: begin.. and end.. need #include <fancy/iterator.hpp>
  x(i).begin();
#endif
#ifdef TRANSPOSE_WITH_TOO_FEW_AXES  // fancy: transpose needs every axis
  fx::transpose(x, 0);
#endif
#ifdef TAKE_ALONG_AXIS_OF_OTHER_RANK  // fancy: take_along_axis needs an index of the source's rank
  fx::take_along_axis(x, i, 0);
#endif
}
