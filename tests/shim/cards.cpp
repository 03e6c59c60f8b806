// A library to preload, which shows the first CUDA card as four, and ends the process when a
// stream, an event or a pointer is used on the wrong one. They are peers unless QAPX_SHIM_PEERS is
// 0.
//
// This file has the cards and what they own; launches.cpp checks the kernels.
#if defined(QAPX_BUILDS_SHIM)  // The linters also read it where CUDA is missing.

#include <string_view>
#include <utility>

#include <cuda.h>

#include "runtime.hpp"

using namespace qapx::shim;

namespace {

/// Kokkos finds a stream's card by asking for its context, and then for that one's card.
thread_local std::optional<int> card_of_context;

bool is_card(int card) { return card >= 0 && card < kCards; }

bool are_peers(int card, int peer) {
  const char* const wanted = std::getenv("QAPX_SHIM_PEERS");
  return card != peer && (wanted == nullptr || std::string_view(wanted) != "0");
}

template <class Handle>
cudaError_t note_handle(cudaError_t status, const Handle* handle) {
  if (status == cudaSuccess) ledger().add_handle(*handle, current);
  return status;
}

/// A byte more keeps a pointer to a block's end out of the next block.
std::size_t padded(std::size_t bytes) {
  return bytes == 0 || bytes == SIZE_MAX ? bytes : bytes + 1;
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  const cudaError_t status = QAPX_REAL(cudaGetDeviceCount)(count);
  if (status == cudaSuccess && *count > 0) *count = kCards;
  return status;
}

cudaError_t cudaSetDevice(int card) {
  if (!is_card(card)) return cudaErrorInvalidDevice;
  current = card;
  return QAPX_REAL(cudaSetDevice)(0);
}

cudaError_t cudaGetDevice(int* card) {
  *card = current;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int card) {
  if (!is_card(card)) return cudaErrorInvalidDevice;
  const cudaError_t status = QAPX_REAL(cudaGetDeviceProperties)(properties, 0);
  if (status != cudaSuccess) return status;
  properties->uuid.bytes[15] = static_cast<char>(properties->uuid.bytes[15] ^ card);
  properties->pciBusID ^= card;
  properties->totalGlobalMem /= kCards;
  return status;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int card) {
  if (!is_card(card)) return cudaErrorInvalidDevice;
  const cudaError_t status = QAPX_REAL(cudaDeviceGetAttribute)(value, attribute, 0);
  if (status == cudaSuccess && attribute == cudaDevAttrPciBusId) *value ^= card;
  return status;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const cudaError_t status = QAPX_REAL(cudaMemGetInfo)(free, total);
  if (status != cudaSuccess) return status;
  *free /= kCards;
  *total /= kCards;
  return status;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int card, int peer) {
  if (!is_card(card) || !is_card(peer)) return cudaErrorInvalidDevice;
  *can = are_peers(card, peer) ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  if (!is_card(peer) || peer == current) return cudaErrorInvalidDevice;
  if (!are_peers(current, peer)) return cudaErrorPeerAccessUnsupported;
  return ledger().enable_peer(current, peer) ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return note_handle(QAPX_REAL(cudaStreamCreate)(stream), stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return note_handle(QAPX_REAL(cudaStreamCreateWithFlags)(stream, flags), stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  ledger().forget(stream);
  return QAPX_REAL(cudaStreamDestroy)(stream);
}

/// Only so that it waits, if it fails, for the report of the kernel at fault.
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return QAPX_REAL(cudaStreamSynchronize)(stream);
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* card) {
  *card = ledger().card_of(stream, current);
  return cudaSuccess;
}
#endif

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  card_of_context = ledger().card_of(stream, current);
  return QAPX_REAL(cuStreamGetCtx)(stream, context);
}

/// Other callers, such as MPI, go on to use the driver, and so need the real card.
CUresult cuCtxGetDevice(CUdevice* card) {
  const CUresult status = QAPX_REAL(cuCtxGetDevice)(card);
  if (const auto asked = std::exchange(card_of_context, std::nullopt)) *card = *asked;
  return status;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return note_handle(QAPX_REAL(cudaEventCreate)(event), event);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return note_handle(QAPX_REAL(cudaEventCreateWithFlags)(event, flags), event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  ledger().forget(event);
  return QAPX_REAL(cudaEventDestroy)(event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  require(__func__, ledger().check_record(event, stream, current));
  return QAPX_REAL(cudaEventRecord)(event, stream);
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const cudaError_t status = QAPX_REAL(cudaMalloc)(memory, padded(bytes));
  if (status == cudaSuccess) ledger().add_block(*memory, padded(bytes), current);
  return status;
}

cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
  const cudaError_t status = QAPX_REAL(cudaMallocAsync)(memory, padded(bytes), stream);
  const int card = ledger().card_of(stream, current);
  if (status == cudaSuccess) ledger().add_block(*memory, padded(bytes), card, true);
  return status;
}

cudaError_t cudaFree(void* memory) {
  ledger().forget(memory);
  return QAPX_REAL(cudaFree)(memory);
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  ledger().forget(memory);
  return QAPX_REAL(cudaFreeAsync)(memory, stream);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* memory) {
  const cudaError_t status = QAPX_REAL(cudaPointerGetAttributes)(attributes, memory);
  if (const auto owner = ledger().owner_of(memory)) attributes->device = *owner;
  return status;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (bytes > 0) require(__func__, ledger().check_copy(to, from, current));
  return QAPX_REAL(cudaMemcpy)(to, from, bytes, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const int card = ledger().card_of(stream, current);
  if (bytes > 0) require(__func__, ledger().check_copy(to, from, card));
  return QAPX_REAL(cudaMemcpyAsync)(to, from, bytes, kind, stream);
}

cudaError_t cudaMemset(void* memory, int value, std::size_t bytes) {
  require(__func__, ledger().check_fill(memory, current));
  return QAPX_REAL(cudaMemset)(memory, value, bytes);
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  require(__func__, ledger().check_stream(stream, current));
  require(__func__, ledger().check_fill(memory, current));
  return QAPX_REAL(cudaMemsetAsync)(memory, value, bytes, stream);
}

#endif
