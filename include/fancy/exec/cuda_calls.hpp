// Calling the CUDA runtime: its errors, the current device, and stream capture.
#pragma once

#if defined(__CUDACC__)

#include <cuda_runtime.h>

#include <fancy/base/error.hpp>

namespace fancy::detail {

[[noreturn]] FANCY_COLD inline void throw_cuda_error(cudaError_t code, const std::string& doing) {
  // Reported here, so it must not resurface in the caller's next check.
  static_cast<void>(cudaGetLastError());
  const bool no_gpu = code == cudaErrorInsufficientDriver || code == cudaErrorNoDevice;
  throw cuda_error(code, text(doing, ": ", no_gpu ? "no usable CUDA driver or device was found: " : "",
                              cudaGetErrorString(code), " (", cudaGetErrorName(code), ")"));
}

inline void check(cudaError_t code, const char* doing) {
  if (code != cudaSuccess) throw_cuda_error(code, doing);
}

/// For a destructor, which cannot report a failure. A broken context shows in the next call that can.
inline bool succeeds(cudaError_t code) {
  if (code != cudaSuccess) static_cast<void>(cudaGetLastError());
  return code == cudaSuccess;
}

/// That stream has one handle, but is a different stream in each thread.
inline bool is_per_thread(cudaStream_t stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  if (stream == nullptr) return true;
#endif
  return stream == cudaStreamPerThread;
}

/// Makes a device current for a scope.
class device_switch {
 public:
  explicit device_switch(int ordinal) : outer_(ordinal), inner_(ordinal) {
    if (succeeds(cudaGetDevice(&outer_)) && outer_ != inner_) succeeds(cudaSetDevice(inner_));
  }
  device_switch(const device_switch&) = delete;
  device_switch& operator=(const device_switch&) = delete;
  ~device_switch() {
    if (outer_ != inner_) succeeds(cudaSetDevice(outer_));
  }

 private:
  int outer_, inner_;
};

/// Tells a stream's captures apart; 0 if it is in none. The legacy stream cannot be asked, or used, while a
/// blocking stream captures, which counts as a capture of its own.
inline unsigned long long capture_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  unsigned long long id = 0;
  const cudaError_t code = cudaStreamGetCaptureInfo(stream, &status, &id);
  if (!succeeds(code)) return code == cudaErrorStreamCaptureImplicit ? ~0ULL : 0;
  return status == cudaStreamCaptureStatusNone ? 0 : id + 1;
}

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream, &status), "querying the stream");
  return status != cudaStreamCaptureStatusNone;
}

/// Allows this thread the calls that a graph capture in progress would otherwise forbid.
class relaxed_capture {
 public:
  relaxed_capture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace fancy::detail

#endif
