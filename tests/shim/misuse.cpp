// Usage: cuda-misuse CASE. Uses the shim's cards in one wrong way, which the shim must catch, or in
// the right ways: `none` and `peer`.
#if defined(__CUDACC__)  // The linters also read it where CUDA is missing.

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <cuda_runtime.h>

struct Job {
  const int* unused;
  const int* from;
  int* to;
};

__constant__ Job constant_job;

__global__ void copy_word(Job job) { *job.to = *job.from; }
__global__ void copy_word_by_constant() { *constant_job.to = *constant_job.from; }

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorName(status));
  std::exit(1);
}

/// Its word holds 100 plus its number.
struct Card {
  explicit Card(int number) {
    const int value = 100 + number;
    check(cudaSetDevice(number));
    check(cudaStreamCreate(&stream));
    check(cudaEventCreate(&event));
    check(cudaMalloc(&word, sizeof value));
    check(cudaMemcpy(word, &value, sizeof value, cudaMemcpyDefault));
  }

  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  int* word = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  const std::string_view use = argc == 2 ? argv[1] : "";
  const Card other(2);
  const Card own(1);
  const Job foreign{nullptr, other.word, own.word};
  int value = 0;
  if (use == "stream") {
    copy_word<<<1, 1, 0, other.stream>>>({nullptr, other.word, other.word});
  } else if (use == "event") {
    check(cudaEventRecord(other.event, own.stream));
  } else if (use == "memset") {
    check(cudaMemsetAsync(other.word, 0, sizeof value, own.stream));
  } else if (use == "copy") {
    check(cudaMemcpyAsync(&value, other.word, sizeof value, cudaMemcpyDefault, own.stream));
  } else if (use == "argument" || use == "peer") {
    if (use == "peer") check(cudaDeviceEnablePeerAccess(2, 0));
    copy_word<<<1, 1, 0, own.stream>>>(foreign);
  } else if (use == "constant") {
    check(cudaMemcpyToSymbolAsync(constant_job, &foreign, sizeof foreign, 0, cudaMemcpyHostToDevice,
                                  own.stream));
    copy_word_by_constant<<<1, 1, 0, own.stream>>>();
  } else if (use == "none") {
    check(cudaEventRecord(other.event, other.stream));
    check(cudaStreamWaitEvent(own.stream, other.event));
    check(cudaMemcpyAsync(own.word, other.word, sizeof value, cudaMemcpyDefault, own.stream));
    copy_word<<<1, 1, 0, own.stream>>>({other.word, own.word, own.word});
  } else {
    return 2;
  }
  check(cudaGetLastError());
  check(cudaMemcpy(&value, own.word, sizeof value, cudaMemcpyDefault));
  std::printf("%d\n", value);
}

#endif
