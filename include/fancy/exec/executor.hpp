// The executors, and each thread's default ones.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/host/buffer.hpp>
#include <fancy/plan/census.hpp>
#include <fancy/plan/plan.hpp>

struct CUstream_st;  // What cudaStream_t points to, so that fx::gpu is the same type with and without CUDA.

namespace fancy {

/// A source of stream-ordered device memory, for arrays and scratch. It must outlive what it allocates.
class allocator {
 public:
  virtual ~allocator() = default;
  /// Returns memory aligned to 256 bytes, or throws.
  virtual void* allocate(std::size_t bytes, CUstream_st* stream) = 0;
  virtual void deallocate(void* data, std::size_t bytes, CUstream_st* stream) noexcept = 0;
};

namespace detail {

class schedule;

/// What fx::explain puts in the place of the machine: schedules come here, and do not run.
class explainer {
 public:
  virtual void read(const schedule& work) = 0;

  /// An address for an array that is never allocated. Each has its own, or they would seem to overlap.
  void* placeholder(std::size_t bytes) {
    array_bytes_ += bytes;
    return reinterpret_cast<void*>(std::exchange(next_, next_ + (bytes + 255) / 256 * 256));
  }

  std::size_t array_bytes() const { return array_bytes_; }

 protected:
  ~explainer() = default;

 private:
  std::uintptr_t next_ = first_placeholder;
  std::size_t array_bytes_ = 0;
};

FANCY_PROCESS_WIDE inline explainer*& thread_explainer() {
  static thread_local explainer* current = nullptr;
  return current;
}

/// Sends all of this thread's work to an explainer, whichever executor it names; or, with none, lets it run.
class explaining_scope {
 public:
  explicit explaining_scope(explainer* inner) : outer_(std::exchange(thread_explainer(), inner)) {}
  explaining_scope(const explaining_scope&) = delete;
  explaining_scope& operator=(const explaining_scope&) = delete;
  ~explaining_scope() { thread_explainer() = outer_; }

 private:
  explainer* outer_;
};

struct settings {
  tuning forced;
  explainer* explaining = nullptr;  // set in the executor that fx::explain hands out
};

/// Null if work really runs.
inline explainer* explainer_for(const settings& options) {
  return options.explaining != nullptr ? options.explaining : thread_explainer();
}

template <class Executor, bool Deterministic, bool Validated>
struct strict;

template <class Executor, class Space>
struct executor_base {
  using space = Space;

  detail::settings settings;

  /// The same executor, but the last duplicate wins and sums have the same bits on every run.
  auto deterministic() const { return strict<Executor, true, false>{self()}; }
  /// The same executor, but a statement with a bad index writes nothing.
  auto validated() const { return strict<Executor, false, true>{self()}; }

  Executor forcing(const tuning& forced) const {
    Executor result = self();
    result.settings.forced = forced;
    return result;
  }

  const Executor& plain() const { return self(); }
  Executor& plain() { return static_cast<Executor&>(*this); }

 private:
  const Executor& self() const { return static_cast<const Executor&>(*this); }
};

template <class Executor, bool Deterministic, bool Validated>
struct strict {
  using space = typename Executor::space;

  Executor base;

  auto deterministic() const { return strict<Executor, true, Validated>{base}; }
  auto validated() const { return strict<Executor, Deterministic, true>{base}; }
  strict forcing(const tuning& forced) const { return {base.forcing(forced)}; }
  const Executor& plain() const { return base; }
  Executor& plain() { return base; }
};

template <class Executor>
inline constexpr bool is_deterministic = false;
template <class Executor, bool Validated>
inline constexpr bool is_deterministic<strict<Executor, true, Validated>> = true;

template <class Executor>
inline constexpr bool is_validated = false;
template <class Executor, bool Deterministic>
inline constexpr bool is_validated<strict<Executor, Deterministic, true>> = true;

template <class T>
concept executor = requires(const T& exec) { exec.plain().settings.explaining; };

template <class Executor>
using plain_executor_of = std::remove_cvref_t<decltype(std::declval<const Executor&>().plain())>;

/// The two uses of validated()'s flag in one launch: see fault_sink, and `kernel`.
struct fault_flags {
  unsigned* witness = nullptr;
  const unsigned* veto = nullptr;
};

/// What every executor of host memory shares.
struct host_backend {
  struct array_use {
    explicit array_use(const auto& /*exec*/) {}
    void add(const owner& /*array*/) {}
  };

  static owner allocate(const auto& /*exec*/, std::size_t bytes) { return owner(new host_buffer(bytes)); }
  static void publish(const owner& /*array*/) {}
  static void sync(const auto& /*exec*/) {}
  static void copy_to_host(const auto& /*exec*/, void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) ::memcpy(to, from, bytes);
  }
};

/// The memory of a plain executor, and the `machine` that runs its kernels.
template <class Executor>
struct backend : host_backend {
  static_assert(never<Executor>,
                "fancy: device data can only be allocated or evaluated in a file compiled by nvcc, or by "
                "fx::jit from <fancy/jit.hpp>");

  // Only so that no further error follows.
  struct machine {
    static constexpr bool on_device = true;
    explicit machine(const Executor& /*exec*/, fault_flags /*flags*/ = {}) {}
    static device_properties properties() { return {}; }
    static fault_sink faults() { return {}; }
    static void run(const auto&...) {}
  };
  static void clear(const auto&...) {}
  static void copy_to_device(const auto&...) {}
};

template <class Executor>
using backend_of = backend<plain_executor_of<Executor>>;

template <class Executor>
using machine_of = typename backend<Executor>::machine;

/// Whether it plans and runs as a GPU does.
template <class Executor>
inline constexpr bool runs_on_device = machine_of<Executor>::on_device;

}  // namespace detail

/// Runs on the host, on at most `threads` OpenMP threads; 0 means all.
struct cpu : detail::executor_base<cpu, host> {
  int threads = 0;

  cpu() = default;
  template <detail::integer I>
  explicit cpu(I most_threads) : threads(static_cast<int>(most_threads)) {
    if (threads < 0 || !detail::fits<int>(most_threads))
      throw std::invalid_argument(detail::text("cpu: cannot run on ", most_threads, " threads"));
  }
};

/// Runs on a stream of the current device, with memory from `memory` if it is given.
struct gpu : detail::executor_base<gpu, device> {
  CUstream_st* stream = nullptr;
  allocator* memory = nullptr;

  gpu() = default;
  explicit gpu(CUstream_st* on, allocator* from = nullptr) : stream(on), memory(from) {}
};

namespace detail {

/// fx::jit: the same, with kernels that are compiled when they are first needed. <fancy/jit.hpp> has its
/// backend, and gives it its public name.
struct jit : executor_base<jit, device> {
  CUstream_st* stream = nullptr;
  allocator* memory = nullptr;

  jit() = default;
  explicit jit(CUstream_st* on, allocator* from = nullptr) : stream(on), memory(from) {}
  explicit jit(const gpu& like) : executor_base{like.settings}, stream(like.stream), memory(like.memory) {}

  operator gpu() const {
    gpu same(stream, memory);
    same.settings = settings;
    return same;
  }
};

#if defined(__CUDACC__)
template <class Space>
using executor_for = std::conditional_t<std::is_same_v<Space, device>, gpu, cpu>;
#else
template <class Space>
using executor_for = std::conditional_t<std::is_same_v<Space, device>, jit, cpu>;
#endif

struct default_executors : cpu, gpu {};

FANCY_PROCESS_WIDE inline default_executors& thread_defaults() {
  static thread_local default_executors current;
  return current;
}

/// Set at the first use of a GPU, for the files that nvcc does not compile.
FANCY_PROCESS_WIDE inline std::atomic<void (*)(const gpu&)> wait_for_gpu = nullptr;

/// Stands for the GPU in such a file, so that its fx::sync() is another function to the linker.
struct any_gpu_in_use {};

/// Both executors of device data have one default, so that files of both kinds use one stream.
template <class Space>
using held_default = std::conditional_t<std::is_same_v<Space, device>, gpu, cpu>;

template <class Space>
held_default<Space>& thread_default() {
  return thread_defaults();
}

template <class... Spaces>
executor_for<common_space<Spaces...>> default_executor() {
  return executor_for<common_space<Spaces...>>(thread_default<common_space<Spaces...>>());
}

template <class Executor, class... Spaces>
constexpr void require_executor_for() {
  require_one_space<Spaces...>();
  static_assert(mixes_spaces<Spaces...> || !mixes_spaces<typename Executor::space, Spaces...>,
                "fancy: fx::gpu runs device data and fx::cpu runs host data; this executor does not match");
}

}  // namespace detail

/// Makes an executor this thread's default for its memory space, until the scope ends.
template <class Executor>
class scope {
  static_assert(
      detail::is_one_of<Executor, cpu, gpu, detail::jit>,
      "fancy: fx::scope takes fx::cpu or fx::gpu; pass deterministic() and validated() to each call");
  using space = typename Executor::space;

 public:
  [[nodiscard]] explicit scope(const Executor& exec)
      : outer_(std::exchange(detail::thread_default<space>(), exec)) {}
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;
  ~scope() { detail::thread_default<space>() = outer_; }

 private:
  detail::held_default<space> outer_;
};

/// Waits for the executor's work, and throws fx::index_error if any of it met a bad index.
template <detail::executor Executor>
void sync(const Executor& exec) {
  if (exec.plain().settings.explaining == nullptr) detail::backend_of<Executor>::sync(exec.plain());
}

/// The same for this thread's default stream.
#if defined(__CUDACC__)
template <class Space = device>
#else
template <class Space = detail::any_gpu_in_use>
#endif
void sync() {
  if constexpr (!std::is_same_v<Space, detail::any_gpu_in_use>) {
    fancy::sync(detail::default_executor<Space>());
  } else if (const auto wait = detail::wait_for_gpu.load()) {
    wait(detail::thread_default<device>());
  }
}

}  // namespace fancy
