// A Python extension that runs fused statements on NumPy, PyTorch and CuPy arrays, without copying them.
// Compiled as plain C++, it takes host arrays only.
#include "protocol.hpp"

namespace fx = fancy;
namespace nb = nanobind;
using namespace nb::literals;
using protocol::from_python;

namespace {

/// Calls `statement` with the executor for the place where `array` is.
template <class Statement>
auto run_beside([[maybe_unused]] nb::handle array, [[maybe_unused]] std::intptr_t stream,
                const Statement& statement) {
#if defined(__CUDACC__)
  if (protocol::is_on_gpu(array)) return statement(protocol::executor_on(stream));
#endif
  return statement(fx::cpu{});
}

// [embed]
nb::object embed(nb::handle table, nb::handle ids, float scale, nb::handle position, std::intptr_t stream) {
  return run_beside(table, stream, [&](auto exec) {
    const auto t = from_python<const float, 2>(exec, table);
    const auto i = from_python<const std::int64_t, 2>(exec, ids);
    const auto p = from_python<const float, 2>(exec, position);
    return nb::cast(protocol::result(exec, fx::eval(exec, t(i) * scale + p)));  // one kernel
  });
}
// [/embed]

void scatter_add(nb::handle out, nb::handle ids, nb::handle values, std::intptr_t stream) {
  run_beside(out, stream, [&](auto exec) {
    const auto o = from_python<float, 2>(exec, out);
    const auto i = from_python<const std::int64_t, 1>(exec, ids);
    const auto v = from_python<const float, 2>(exec, values);
    fx::add_at(exec, o(i), v);
  });
}

/// nanobind already turns std::out_of_range, and so fx::index_error, into IndexError; and
/// std::invalid_argument, and so fx::shape_error, into ValueError.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const fx::dlpack_error& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
}

}  // namespace

NB_MODULE(fancy_example, python) {
  nb::register_exception_translator(translate);
  python.def("embed", embed, "table"_a, "ids"_a, "scale"_a, "position"_a, nb::kw_only(), "stream"_a = 0,
             "table[ids] * scale + position, as a result for from_dlpack.");
  python.def("scatter_add", scatter_add, "out"_a, "ids"_a, "values"_a, nb::kw_only(), "stream"_a = 0,
             "numpy.add.at(out, ids, values).");
  protocol::result<fx::cpu>::bind(python, "HostResult");
#if defined(__CUDACC__)
  protocol::result<fx::gpu>::bind(python, "DeviceResult");
  python.def(
      "sync",
      [](std::intptr_t stream) {
        const fx::gpu exec = protocol::executor_on(stream);
        const nb::gil_scoped_release other_threads_run;
        fx::sync(exec);
      },
      "stream"_a = 0, "Waits for the stream, and raises IndexError if a statement on it met a bad index.");
#endif
}
