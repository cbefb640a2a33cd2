// Calling the CUDA runtime: its errors, the current device, and stream capture.
#pragma once

#include <cuda_runtime.h>

#include <fancy/host/error.hpp>

namespace fancy::detail {

[[noreturn]] FANCY_COLD inline void throw_cuda_error(cudaError_t code, const std::string& doing) {
  const bool no_gpu = code == cudaErrorInsufficientDriver || code == cudaErrorNoDevice;
  throw cuda_error(code,
                   detail::text(doing, ": ", no_gpu ? "no usable CUDA driver or device was found: " : "",
                                cudaGetErrorString(code), " (", cudaGetErrorName(code), ")"));
}

/// A failure of ours must not resurface in the caller's next check. A destructor can do no more than this; a
/// broken context shows in the next call that can report it.
inline bool succeeds(cudaError_t code) {
  if (code != cudaSuccess) static_cast<void>(cudaGetLastError());
  return code == cudaSuccess;
}

inline void check(cudaError_t code, const char* doing) {
  if (!detail::succeeds(code)) detail::throw_cuda_error(code, doing);
}

/// For the result of a query. Any other failure means that the context is broken, and runs nothing.
inline bool is_pending(cudaError_t status) {
  if (status != cudaErrorNotReady) detail::succeeds(status);
  return status == cudaErrorNotReady;
}

/// That stream has one handle, but is a different stream in each thread.
inline bool is_per_thread(cudaStream_t stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  if (stream == nullptr) return true;
#endif
  return stream == cudaStreamPerThread;
}

/// The one stream that is never destroyed, and is the same in every thread.
inline bool is_legacy(cudaStream_t stream) {
  return stream == cudaStreamLegacy || (stream == nullptr && !detail::is_per_thread(stream));
}

/// Makes a device current for a scope.
class device_switch {
 public:
  explicit device_switch(int ordinal) : outer_(ordinal), inner_(ordinal) {
    if (detail::succeeds(cudaGetDevice(&outer_)) && outer_ != inner_) detail::succeeds(cudaSetDevice(inner_));
  }
  device_switch(const device_switch&) = delete;
  device_switch& operator=(const device_switch&) = delete;
  ~device_switch() {
    if (outer_ != inner_) detail::succeeds(cudaSetDevice(outer_));
  }

 private:
  int outer_, inner_;
};

/// Tells captures apart; the streams that have been forked from one share its id.
using capture_id = unsigned long long;
inline constexpr capture_id no_capture = 0;

/// The legacy stream cannot be asked, or used, while a blocking stream captures.
inline constexpr capture_id blocked_by_capture = ~capture_id{0};

inline cudaError_t ask_capture(cudaStream_t stream, capture_id& capture) {
  cudaStreamCaptureStatus status{};
  const cudaError_t code = cudaStreamGetCaptureInfo(stream, &status, &capture);
  if (detail::succeeds(code)) {
    capture = status == cudaStreamCaptureStatusNone ? no_capture : capture + 1;
  } else {
    capture = code == cudaErrorStreamCaptureImplicit ? blocked_by_capture : no_capture;
  }
  return code;
}

/// For a destructor.
inline capture_id capture_of(cudaStream_t stream) {
  capture_id capture = no_capture;
  detail::ask_capture(stream, capture);
  return capture;
}

/// Comes before any work is queued: on a blocked stream, the attempt would ruin somebody else's capture.
FANCY_OUT_OF_LINE inline capture_id usable_capture_of(cudaStream_t stream) {
  capture_id capture = no_capture;
  if (const cudaError_t code = detail::ask_capture(stream, capture))
    detail::throw_cuda_error(
        code, capture == blocked_by_capture
                  ? "the default stream cannot be used while a blocking stream is being captured"
                  : "querying the stream");
  return capture;
}

/// The same for every launch, which needs no id and can ask a cheaper question.
inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  if (!detail::succeeds(cudaStreamIsCapturing(stream, &status)))
    return detail::usable_capture_of(stream) != no_capture;
  return status != cudaStreamCaptureStatusNone;
}

/// Refuses what a capture cannot hold, before CUDA would, which leaves the capture valid.
inline void require_no_capture(cudaStream_t stream, const char* refusal) {
  if (detail::usable_capture_of(stream) != no_capture)
    detail::throw_cuda_error(cudaErrorStreamCaptureUnsupported, refusal);
}

/// Allows this thread the calls that a capture in progress, on any thread, would forbid and be ruined by:
/// allocations, frees, copies, queries and waits.
class relaxed_capture {
 public:
  relaxed_capture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// Waits for every stream of the current device, named or not. cudaDeviceSynchronize would ruin any capture
/// in progress, even in relaxed mode; the wait within cudaFree does not.
FANCY_COLD inline bool wait_for_device() {
  const relaxed_capture relaxed;
  void* token = nullptr;
  return detail::succeeds(cudaMalloc(&token, 1)) && detail::succeeds(cudaFree(token));
}

}  // namespace fancy::detail
