// An embedding table split by rows over all of the machine's GPUs: a lookup joined by NCCL's all-reduce, and
// its gradient. The program checks its results against plain loops.
#include <nccl.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "shard.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

namespace {

constexpr int vocabulary = 1003;
constexpr int width = 64;
constexpr int tokens = 4096;

void check(cudaError_t code) {
  if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
}

void check(ncclResult_t code) {
  if (code != ncclSuccess) throw std::runtime_error(ncclGetErrorString(code));
}

/// Small whole numbers, so that sums are exact in any order.
struct problem {
  std::vector<float> table, upstream, embedded, gradient;
  std::vector<int> ids;

  problem() : gradient(vocabulary * width) {
    for (int k = 0; k < vocabulary * width; ++k) table.push_back(static_cast<float>(k % 251 + 1));
    for (int t = 0; t < tokens; ++t) {
      ids.push_back(t * 37 % vocabulary);
      for (int c = 0; c < width; ++c) {
        embedded.push_back(table[ids[t] * width + c]);
        upstream.push_back(static_cast<float>((t + c) % 7));
        gradient[ids[t] * width + c] += upstream.back();
      }
    }
  }
};

using matrix = fx::array<float, 2, fx::device>;

/// What one GPU holds. Make it while that GPU is current.
struct rank {
  int device;
  ncclComm_t communicator;
  fx::gpu exec;
  sharded_embedding::shard shard;
  fx::array<int, 1, fx::device> ids;
  matrix rows, upstream, out, gradient;

  rank(const problem& all, int ranks, int ordinal, ncclComm_t link, cudaStream_t stream)
      : device(ordinal),
        communicator(link),
        exec(stream),
        shard(vocabulary, ranks, ordinal),
        ids(fx::to_device(exec, fx::view_of(all.ids))),
        rows(fx::to_device(exec, fx::host_view(all.table.data() + shard.first * width, shard.rows, width))),
        upstream(fx::to_device(exec, fx::host_view(all.upstream.data(), tokens, width))),
        out(exec, tokens, width),
        gradient(fx::eval(exec, fx::full(rows.shape(), 0.0F))) {}
};

void forward(const std::vector<rank>& ranks) {
  // [forward]
  for (const rank& r : ranks) {
    check(cudaSetDevice(r.device));
    r.shard.look_up(r.exec, r.out, r.rows, r.ids);
  }
  check(ncclGroupStart());
  for (const rank& r : ranks)  // on the lookup's stream, so nothing waits
    check(ncclAllReduce(r.out.data(), r.out.data(), r.out.size(), ncclFloat, ncclSum, r.communicator,
                        r.exec.stream));
  check(ncclGroupEnd());
  // [/forward]
}

void backward(const std::vector<rank>& ranks) {
  for (const rank& r : ranks) {
    check(cudaSetDevice(r.device));
    r.shard.add_gradient(r.exec, r.gradient, r.ids, r.upstream);
  }
}

void expect(const rank& r, const char* what, const matrix& result, const float* expected) {
  check(cudaSetDevice(r.device));
  const auto found = fx::to_host(r.exec, result);
  if (!std::equal(found.data(), found.data() + found.size(), expected))
    throw std::runtime_error("rank " + std::to_string(r.device) + " has a wrong " + what);
}

void run(const std::vector<ncclComm_t>& communicators, const std::vector<cudaStream_t>& streams) {
  const problem all;
  const int count = static_cast<int>(streams.size());
  std::vector<rank> ranks;
  for (int k = 0; k < count; ++k) {
    check(cudaSetDevice(k));
    ranks.emplace_back(all, count, k, communicators[k], streams[k]);
  }
  forward(ranks);
  backward(ranks);
  for (const rank& r : ranks) {
    expect(r, "lookup", r.out, all.embedded.data());
    expect(r, "gradient", r.gradient, all.gradient.data() + r.shard.first * width);
  }
}

}  // namespace

int main() try {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    std::puts("Skipped: there is no GPU.");
    return 77;
  }
  std::vector<ncclComm_t> communicators(count);
  check(ncclCommInitAll(communicators.data(), count, nullptr));
  std::vector<cudaStream_t> streams(count);
  for (int k = 0; k < count; ++k) {
    check(cudaSetDevice(k));
    check(cudaStreamCreateWithFlags(&streams[k], cudaStreamNonBlocking));
  }
  run(communicators, streams);  // The arrays go before their streams do.
  for (int k = 0; k < count; ++k) {
    check(cudaSetDevice(k));
    check(ncclCommDestroy(communicators[k]));
    check(cudaStreamDestroy(streams[k]));
  }
  std::printf("The lookup and the gradient are right. Ranks: %d.\n", count);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sharded_embedding: %s\n", error.what());
  return 1;
}
