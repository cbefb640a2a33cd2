// The executors, and each thread's default ones.
#pragma once

#include <fancy/base/buffer.hpp>
#include <fancy/base/config.hpp>
#include <fancy/plan/census.hpp>
#include <fancy/plan/strategy.hpp>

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

/// Stands in for the machine during fx::explain: launches and allocations come here and do not happen.
class recorder {
 public:
  virtual void launch(const char* purpose, const census& tree, const plan& chosen) = 0;
  /// A launch that is not a statement: a kernel of `items` threads, or a call to CUB.
  virtual void step(const char* purpose, const char* method, int64_t items) = 0;
  virtual void scratch(std::size_t bytes) = 0;

  /// An address for an array or scratch that is never allocated. Each has its own, or they would seem to
  /// overlap.
  void* placeholder(std::size_t bytes) {
    scratch(bytes);
    return reinterpret_cast<void*>(std::exchange(next_, next_ + (bytes + 255) / 256 * 256));
  }

 protected:
  ~recorder() = default;

 private:
  std::uintptr_t next_ = first_placeholder;
};

FANCY_PROCESS_WIDE inline recorder*& thread_recorder() {
  static thread_local recorder* current = nullptr;
  return current;
}

/// Sends all of this thread's work to a recorder, whichever executor it names; or, with none, lets it run.
class recording_scope {
 public:
  explicit recording_scope(recorder* inner) : outer_(std::exchange(thread_recorder(), inner)) {}
  recording_scope(const recording_scope&) = delete;
  recording_scope& operator=(const recording_scope&) = delete;
  ~recording_scope() { thread_recorder() = outer_; }

 private:
  recorder* outer_;
};

struct settings {
  tuning forced;
  recorder* recording = nullptr;
  unsigned* witness = nullptr;     // see fault_sink
  const unsigned* veto = nullptr;  // a kernel that finds it set does nothing

  /// Null if work really runs.
  recorder* dry_run() const { return recording != nullptr ? recording : thread_recorder(); }
};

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

template <class T>
concept executor = requires(const T& exec) { exec.plain().settings.dry_run(); };

/// What runs statements and allocates memory for a plain executor.
template <class Executor>
struct backend {
  static_assert(never<Executor>,
                "fancy: device data can only be allocated or evaluated in a file compiled by nvcc");

  // Only so that no further error follows.
  static owner allocate(const auto&...) { return {}; }
  static void publish(const auto&...) {}
  static void sync(const auto&...) {}
  static void using_arrays(const auto&...) {}
  static void copy_to_host(const auto&...) {}
  static void copy_to_device(const auto&...) {}
  template <auto Breadth>
  static void launch(const Executor&, const char*, const census&) {}
};

template <class Executor>
using backend_of = backend<std::remove_cvref_t<decltype(std::declval<const Executor&>().plain())>>;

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

template <class Space>
using executor_for = std::conditional_t<std::is_same_v<Space, device>, gpu, cpu>;

struct default_executors : cpu, gpu {};

FANCY_PROCESS_WIDE inline default_executors& thread_defaults() {
  static thread_local default_executors current;
  return current;
}

template <class Executor>
Executor& thread_default() {
  return thread_defaults();
}

template <class... Spaces>
executor_for<common_space<Spaces...>> default_executor() {
  return thread_default<executor_for<common_space<Spaces...>>>();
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
      detail::is_one_of<Executor, cpu, gpu>,
      "fancy: fx::scope takes fx::cpu or fx::gpu; pass deterministic() and validated() to each call");

 public:
  [[nodiscard]] explicit scope(const Executor& exec)
      : outer_(std::exchange(detail::thread_default<Executor>(), exec)) {}
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;
  ~scope() { detail::thread_default<Executor>() = outer_; }

 private:
  Executor outer_;
};

/// Waits for the executor's work, and throws fx::index_error if any of it met a bad index.
template <detail::executor Executor>
void sync(const Executor& exec) {
  if (exec.plain().settings.recording == nullptr) detail::backend_of<Executor>::sync(exec.plain());
}

/// The same for this thread's default stream.
template <class Space = device>
void sync() {
  fancy::sync(detail::default_executor<Space>());
}

}  // namespace fancy
