// DLPack both ways. Tensors are built and read field by field, as another library would.
#include <complex>
#include <fancy/dlpack.hpp>
#include <optional>
#include <thread>

#include "support/harness.hpp"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "support/gate.hpp"
#include "support/graph.hpp"
#include "support/watched_allocator.hpp"
#endif

namespace dlpack_test {
namespace {

constexpr bool on_device = std::is_same_v<space, fx::device>;
constexpr DLDevice here{on_device ? kDLCUDA : kDLCPU, 0};

/// Lends the int32 values 0 to 11, and counts the calls of its deleter.
template <class Managed = DLManagedTensorVersioned>
struct producer {
  fx::array<int, 1, space> memory = counting(12);
  int64s extents;
  int64s steps;
  Managed managed{};
  DLTensor& tensor = managed.dl_tensor;
  int deletions = 0;

  explicit producer(int64s shape = {3, 4}, int64s strides = {}, std::uint64_t byte_offset = 0)
      : extents(std::move(shape)), steps(std::move(strides)) {
    tensor = {memory.data(), here,       static_cast<int>(extents.size()), {kDLInt, 32, 1}, extents.data(),
              steps.data(),  byte_offset};
    managed.manager_ctx = this;
    managed.deleter = [](Managed* self) { ++static_cast<producer*>(self->manager_ctx)->deletions; };
    if constexpr (requires { managed.version; }) managed.version = {1, 0};
  }
  // A deleter that is still due must not outlive its counter.
  ~producer() { finish(); }

  auto matrix() { return fx::from_dlpack<int, 2, space>(&managed); }
};

/// The message for a matrix spoilt by `spoil`, which must have gone back to its producer.
template <class Error = fx::dlpack_error, class Spoil>
std::string refusal(const Spoil& spoil) {
  producer lender;
  spoil(lender);
  const std::string message = message_of<Error>([&] { lender.matrix(); });
  CHECK(lender.deletions == 1);
  return message;
}

template <class T>
ints exported_type() {
  auto* managed = fx::to_dlpack(fx::view<T, 1, fx::host>());
  const DLDataType type = managed->dl_tensor.dtype;
  fx::from_dlpack<T, 1, fx::host>(managed);
  return {type.code, type.bits, type.lanes};
}

int64s listed(const std::int64_t* values, int count) { return {values, values + count}; }

int value_at(const void* element) {
  int value = 0;
  copy_bytes(&value, element, sizeof value);
  return value;
}

}  // namespace

TEST_CASE("an import has the tensor's layout") {
  const auto imported = [](producer<>&& lender) { return values_of(lender.matrix()); };
  CHECK(imported(producer({2, 3})) == ints{0, 1, 2, 3, 4, 5});
  CHECK(imported(producer({2, 3}, {1, 4}, 8)) == ints{2, 6, 10, 3, 7, 11});
  CHECK(imported(producer({2, 3}, {-4, -1}, 44)) == ints{11, 10, 9, 7, 6, 5});
  CHECK(imported(producer({2, 3}, {0, 2})) == ints{0, 2, 4, 0, 2, 4});
  // What CuPy 14.2 gives for a stride of -1.
  CHECK(imported(producer({1, 3}, {4, 4611686018427387903}, 8)) == ints{2, 1, 0});

  producer empty({0, 3}, {3, 1}, 4);
  empty.tensor.data = nullptr;
  CHECK(extents_of(empty.matrix()) == int64s{0, 3});
  CHECK(values_of(empty.matrix()).empty());

  producer scalar({}, {}, 20);
  CHECK(fx::item(fx::from_dlpack<int, 0, space>(&scalar.managed)) == 5);
}

TEST_CASE_TEMPLATE("the deleter runs once, after the last handle and expression", Managed,
                   DLManagedTensorVersioned, DLManagedTensor) {
  producer<Managed> lender;
  {
    const auto doubled = lender.matrix()(1) * 2;
    CHECK(values_of(doubled) == ints{8, 10, 12, 14});
    CHECK(lender.deletions == 0);
  }
  finish();
  CHECK(lender.deletions == 1);

  lender.managed.deleter = nullptr;
  lender.matrix()(0, 1) = lender.memory(7);
  CHECK(contents(lender.memory)[1] == 7);
}

TEST_CASE("a run-time rank owns the tensor too, and a plain DLTensor is only viewed") {
  producer lender({2, 3, 2});
  {
    const auto any_rank = fx::from_dlpack<const int, space>(plain_executor{}, &lender.managed);
    CHECK(any_rank.shape() == int64s{2, 3, 2});
    CHECK(values_of(any_rank.with_rank<3>()(1, _, 0)) == ints{6, 8, 10});
    CHECK(lender.deletions == 0);
  }
  const fx::view<int, 3, space> plain = fx::from_dlpack<int, 3, space>(lender.tensor);
  CHECK(plain.data() == lender.memory.data());
  CHECK(fx::from_dlpack<int, space>(lender.tensor).strides() == int64s{6, 2, 1});
  CHECK_THROWS_AS((fx::from_dlpack<int, 2, space>(lender.tensor)), fx::shape_error);
  finish();
  CHECK(lender.deletions == 1);
}

TEST_CASE("a refusal names both sides, and calls the deleter") {
  const auto with_type = [](DLDataType type) { return refusal([&](auto& p) { p.tensor.dtype = type; }); };
  CHECK(with_type({kDLFloat, 32, 1}) == "from_dlpack: the tensor holds float32, but int32 was asked for");
  CHECK(contains(with_type({kDLInt, 64, 1}), "holds int64, but int32"));
  CHECK(contains(with_type({kDLUInt, 32, 1}), "holds uint32, but int32"));
  CHECK(contains(with_type({kDLInt, 32, 4}), "holds int32 in vectors of 4 lanes, but int32"));
  CHECK(contains(with_type({200, 4, 1}), "holds type code 200 of 4 bits, but int32"));

  const auto with_rank = [](int rank) {
    return refusal<fx::shape_error>([&](auto& p) { p.tensor.ndim = rank; });
  };
  CHECK(contains(with_rank(1), "has rank 1 and shape (3,), but rank 2 was asked for"));
  CHECK(contains(with_rank(9), "rank 9 is above the limit of 8"));
  CHECK(contains(with_rank(-1), "negative rank -1"));
  CHECK(contains(refusal<fx::shape_error>([](auto& p) { p.extents[1] = -4; }), "(3, -4) has a negative"));

  const auto with_device = [](DLDevice place) { return refusal([&](auto& p) { p.tensor.device = place; }); };
  const char* wanted =
      on_device ? "but the current device is CUDA device 0" : "but host memory was asked for";
  CHECK(contains(with_device({kDLCUDA, 1}), "is in the memory of CUDA device 1"));
  CHECK(contains(with_device({kDLCUDA, 1}), wanted));
  CHECK(contains(with_device({kDLVulkan, 0}), "is in the memory of device type 7"));
  if (on_device) CHECK(contains(with_device({kDLCPU, 0}), "is in host memory"));

  CHECK(contains(refusal([](auto& p) { p.tensor.byte_offset = 2; }), "alignment of 2, but int32 needs 4"));
  CHECK(contains(refusal([](auto& p) { p.tensor.data = nullptr; }), "shape (3, 4) but null data"));
  CHECK(contains(refusal([](auto& p) { p.tensor.shape = nullptr; }), "rank 2 but a null shape"));
  CHECK(contains(refusal([](auto& p) { p.managed.version = {2, 1}; }), "version 2.1, but only 1.x"));
  CHECK(contains(refusal([](auto& p) { p.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY; }),
                 "is read-only, but writable int32 was asked for"));
  CHECK_THROWS_AS((fx::from_dlpack<int, space>(static_cast<DLManagedTensor*>(nullptr))), fx::dlpack_error);
}

TEST_CASE("later minor versions, read-only tensors and managed memory can be read") {
  producer lender({2});
  lender.managed.version = {1, 99};
  lender.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED;
  lender.tensor.device = {kDLCUDAManaged, 0};
  CHECK(values_of(fx::from_dlpack<const int, 1, space>(&lender.managed)) == ints{0, 1});
}

TEST_CASE_TEMPLATE("an export describes the elements, and keeps their array", Managed,
                   DLManagedTensorVersioned, DLManagedTensor) {
  producer lender;
  Managed* managed = fx::to_dlpack<Managed>(lender.matrix()("::-1"_s, "1::2"_s));
  const DLTensor& tensor = managed->dl_tensor;
  CHECK(static_cast<char*>(tensor.data) + tensor.byte_offset == static_cast<void*>(lender.memory.data() + 9));
  CHECK(listed(tensor.shape, tensor.ndim) == int64s{3, 2});
  CHECK(listed(tensor.strides, tensor.ndim) == int64s{-4, 2});
  CHECK(tensor.device.device_type == here.device_type);
  CHECK(tensor.device.device_id == 0);
  finish();
  CHECK(lender.deletions == 0);
  managed->deleter(managed);
  finish();
  CHECK(lender.deletions == 1);
}

TEST_CASE("an export has the version, says if it is read-only, and has null data if it is empty") {
  const auto x = counting(2, 3);
  DLManagedTensorVersioned* all[] = {
      fx::to_dlpack(x(1, 2)),
      fx::to_dlpack(fx::view<const int, 2, space>(x)),
      fx::to_dlpack(fx::dynamic_view<int, space>(x(_, "3:"_s))),
  };
  CHECK(all[0]->version.major == 1);
  CHECK(all[0]->flags == 0);
  CHECK(all[0]->dl_tensor.ndim == 0);
  CHECK(value_at(all[0]->dl_tensor.data) == 5);
  CHECK(all[1]->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  CHECK(all[2]->dl_tensor.data == nullptr);
  CHECK(listed(all[2]->dl_tensor.shape, 2) == int64s{2, 0});
  for (auto* managed : all) managed->deleter(managed);
}

TEST_CASE("an exported axis of one element does not look like a broadcast") {
  DLManagedTensorVersioned* exported = fx::to_dlpack(counting(3, 4)(newaxis, "1:2"_s));
  CHECK(listed(exported->dl_tensor.strides, 3) == int64s{4, 4, 1});
  exported->deleter(exported);
}

TEST_CASE("element types have DLPack's codes") {
  CHECK(exported_type<bool>() == ints{6, 8, 1});
  CHECK(exported_type<std::int8_t>() == ints{0, 8, 1});
  CHECK(exported_type<std::uint64_t>() == ints{1, 64, 1});
  CHECK(exported_type<const double>() == ints{2, 64, 1});
  CHECK(exported_type<std::complex<double>>() == ints{5, 128, 1});
#ifdef __CUDACC__
  CHECK(exported_type<__half>() == ints{2, 16, 1});
  CHECK(exported_type<__nv_bfloat16>() == ints{4, 16, 1});
#if DLPACK_MINOR_VERSION >= 1
  CHECK(exported_type<__nv_fp8_e4m3>() == ints{10, 8, 1});
  CHECK(exported_type<__nv_fp8_e5m2>() == ints{12, 8, 1});
#endif
#endif
}

TEST_CASE("the manual's round trip") {
  producer lender;
  DLManagedTensorVersioned* tensor = &lender.managed;
  const plain_executor exec;
  // [round_trip]
  const auto x = fx::from_dlpack<const int, 2, space>(exec, tensor);  // takes over the tensor
  const auto rows = fx::eval(exec, x(fx::list(2, 0)));
  DLManagedTensorVersioned* result = fx::to_dlpack(exec, rows);  // its consumer calls the deleter
  // [/round_trip]
  finish();
  CHECK(value_at(result->dl_tensor.data) == 8);
  result->deleter(result);
}

#ifdef __CUDACC__

TEST_CASE("the deleter waits for queued statements, on whichever stream, and the host does not") {
  const stream home;
  const stream visitor;
  for (const stream* worker : {&home, &visitor}) {
    producer lender({12});
    const auto out = zeros(12);
    const auto copy = [&](const auto& from) { fx::assign(worker->exec(), out, from); };
    const auto blank = zeros(12);
    copy(blank);  // Loading a kernel may wait for the whole device, and so for the gate.
    fx::sync(home.exec());
    gate closed(worker->handle());
    copy(fx::from_dlpack<int, 1, space>(home.exec(), &lender.managed));
    finish();
    CHECK(lender.deletions == 0);
    closed.open();
    fx::sync(home.exec());
    CHECK(lender.deletions == 1);
    CHECK(contents(out) == sequence(12));
    CHECK(cudaGetLastError() == cudaSuccess);
  }
}

TEST_CASE("a tensor dropped during a capture goes back at the stream's next sync") {
  const stream side;
  producer lender({12});
  const auto out = zeros(12);
  const graph copy(side, [&] {
    fx::assign(side.exec(), out, fx::from_dlpack<int, 1, space>(side.exec(), &lender.managed));
  });
  copy.replay();
  CHECK(contents(out) == sequence(12));
  CHECK(lender.deletions == 0);
  fx::sync(side.exec());
  CHECK(lender.deletions == 1);
}

TEST_CASE("the consumer's stream waits for an export, and the array for the consumer's stream") {
  const stream home;
  const stream consumer;
  producer lender;
  std::optional x = fx::from_dlpack<int, 2, space>(home.exec(), &lender.managed);
  gate writing(home.handle());
  auto* managed = fx::to_dlpack(consumer.exec(), *x);
  x.reset();
  CHECK(is_held_up(consumer.handle()));
  writing.open();
  fx::sync(consumer.exec());

  gate reading(consumer.handle());
  managed->deleter(managed);
  finish();
  CHECK(lender.deletions == 0);
  reading.open();
  fx::sync(home.exec());
  CHECK(lender.deletions == 1);
}

TEST_CASE("an array outlasts its consumer's work, whichever thread calls the deleter") {
  const stream home;
  const stream named;
  watched_allocator watched;
  const auto out = zeros(1);
  for (fx::allocator* memory : std::initializer_list<fx::allocator*>{nullptr, &watched}) {
    for (cudaStream_t consumer : {cudaStreamPerThread, cudaStreamLegacy, named.handle()}) {
      const auto filled = [&](int value) {
        return fx::eval(fx::gpu(home.handle(), memory), fx::full(1, value));
      };
      auto* managed = fx::to_dlpack(fx::gpu{consumer}, filled(7));
      delay(consumer);
      CHECK(cudaMemcpyAsync(out.data(), managed->dl_tensor.data, sizeof(int), cudaMemcpyDefault, consumer) ==
            cudaSuccess);
      std::thread([&] { managed->deleter(managed); }).join();
      const auto reuses_freed_memory = filled(9);
      fx::sync(fx::gpu{consumer});
      CHECK(contents(out) == ints{7});
    }
  }
  CHECK(watched.blocks_held == 0);
}

TEST_CASE("the deleter may outlive both streams, and the memory still comes back") {
  const auto exported_on_new_streams = [](bool is_one_stream, const auto& make) {
    const stream home;
    const stream consumer;
    return fx::to_dlpack((is_one_stream ? home : consumer).exec(), make(home.exec()));
  };
  for (const bool is_one_stream : {true, false}) {
    // The loan shows when stranded memory is given back.
    producer lender;
    auto* managed = exported_on_new_streams(is_one_stream, [&](const fx::gpu& on) {
      return fx::from_dlpack<int, 2, space>(on, &lender.managed);
    });
    managed->deleter(managed);
    for (int k = 0; k != 300; ++k) {
      managed = exported_on_new_streams(is_one_stream,
                                        [](const fx::gpu& on) { return fx::eval(on, fx::arange(9)); });
      managed->deleter(managed);
    }
    CHECK(lender.deletions == 1);
  }
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

TEST_CASE("stranded memory is reclaimed only after its consumer's work, and no capture is harmed") {
  const auto out = zeros(1);
  const stream home;
  const stream captured;
  producer lender({1}, {}, 28);
  const graph unharmed(captured, [&] {
    std::thread([&] {
      auto* managed = [&] {
        const stream consumer;
        auto* tensor =
            fx::to_dlpack(consumer.exec(), fx::from_dlpack<int, 1, space>(home.exec(), &lender.managed));
        delay(consumer.handle());
        CHECK(cudaMemcpyAsync(out.data(), tensor->dl_tensor.data, sizeof(int), cudaMemcpyDefault,
                              consumer.handle()) == cudaSuccess);
        return tensor;
      }();
      managed->deleter(managed);
      CHECK_NOTHROW(fx::sync(home.exec()));
    }).join();
    CHECK(lender.deletions == 1);
    CHECK(fx::item(home.exec(), fx::borrow(out)) == 7);
  });
}

#endif

}  // namespace dlpack_test
