#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "gpu/runtime.hpp"
#include "rabbet/error.hpp"

namespace rabbet::gpu::runtime {
namespace {

// Set once by `open`, and never destroyed: results may be freed while the process exits.
int own_device = 0;
cudaStream_t own_stream = nullptr;
cudaMemPool_t own_pool = nullptr;

/// Clears the error too, or the next launch on this thread would be blamed for it.
bool failed(cudaError_t error) {
  if (error != cudaSuccess) cudaGetLastError();
  return error != cudaSuccess;
}

void require(cudaError_t error) {
  if (!failed(error)) return;
  const std::string message = std::string("CUDA failed: ") + cudaGetErrorString(error);
  if (error == cudaErrorMemoryAllocation) throw MemoryError(message);
  throw Error(message);
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

std::string driver_obstacle() {
  int driver = 0;
  if (failed(cudaDriverGetVersion(&driver)) || driver == 0) return "no NVIDIA driver is installed";
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (!failed(error)) return count > 0 ? "" : "no CUDA device is visible";
  if (error != cudaErrorInsufficientDriver) return cudaGetErrorString(error);
  return "the driver supports CUDA " + version_text(driver) + ", but this build needs " +
         version_text(CUDART_VERSION);
}

}  // namespace

bool takes_host_data() { return RABBET_AUTO_CUDA != 0; }

Card find_card() {
  Card card;
  card.obstacle = driver_obstacle();
  if (!card.obstacle.empty()) return card;
  cudaDeviceProp properties{};
  cudaError_t error = cudaGetDevice(&card.id);
  if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties, card.id);
  if (failed(error)) {
    card.obstacle = cudaGetErrorString(error);
    return card;
  }
  card.name = properties.name;
  card.memory_bytes = properties.totalGlobalMem;
  card.cache_bytes = static_cast<std::size_t>(properties.l2CacheSize);
  const int capability = properties.major * 10 + properties.minor;
  const int oldest = std::min({__CUDA_ARCH_LIST__}) / 10;
  if (capability < oldest) {
    card.obstacle = card.name + " is sm_" + std::to_string(capability) +
                    ", but this build needs sm_" + std::to_string(oldest) + " or later";
  } else if (properties.memoryPoolsSupported == 0) {
    card.obstacle = card.name + " has no stream-ordered memory pools";
  }
  return card;
}

void open(const Card& card) {
  own_device = card.id;
  const Launch on_device;
  if (own_stream == nullptr) require(cudaStreamCreateWithFlags(&own_stream, cudaStreamNonBlocking));
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = own_device;
  require(cudaMemPoolCreate(&own_pool, &properties));
  // Mapping memory again costs more than a join, but other libraries share the card.
  std::uint64_t kept = card.memory_bytes / 4;
  require(cudaMemPoolSetAttribute(own_pool, cudaMemPoolAttrReleaseThreshold, &kept));
}

void* allocate(std::size_t bytes) {
  const Launch on_device;
  for (int attempt = 0; attempt < 2; ++attempt) {
    void* memory = nullptr;
    const cudaError_t error = cudaMallocFromPoolAsync(&memory, bytes, own_pool, own_stream);
    if (error == cudaSuccess) return memory;
    require(failed(error) && error == cudaErrorMemoryAllocation ? cudaSuccess : error);
    // Queued frees may make room, and what the pool took while it tried is of use to others.
    trim_pool();
  }
  return nullptr;
}

void free(void* memory) noexcept {
  const Launch on_device;
  failed(cudaFreeAsync(memory, own_stream));
}

void trim_pool() {
  finish();
  require(cudaMemPoolTrimTo(own_pool, 0));
}

std::size_t free_bytes() {
  const Launch on_device;
  std::size_t free = 0, total = 0;
  std::uint64_t held = 0, used = 0;
  require(cudaMemGetInfo(&free, &total));
  require(cudaMemPoolGetAttribute(own_pool, cudaMemPoolAttrReservedMemCurrent, &held));
  require(cudaMemPoolGetAttribute(own_pool, cudaMemPoolAttrUsedMemCurrent, &used));
  return free + held - std::min(held, used);
}

void fill(void* device, int byte, std::size_t bytes) {
  const Launch on_device;
  if (bytes > 0) require(cudaMemsetAsync(device, byte, bytes, own_stream));
}

// The driver may stage a copy from pageable memory before it returns, but does not promise to.
void write(void* device, const void* host, std::size_t bytes) {
  start_copy(device, host, bytes);
  finish();
}

void read(void* host, const void* from, std::size_t bytes) {
  start_copy(host, from, bytes);
  finish();
}

void* allocate_pinned(std::size_t bytes) {
  const Launch on_device;
  void* memory = nullptr;
  require(cudaHostAlloc(&memory, bytes, cudaHostAllocDefault));
  return memory;
}

void start_copy(void* to, const void* from, std::size_t bytes) {
  const Launch on_device;
  if (bytes > 0) require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, own_stream));
}

Fence* make_fence() {
  const Launch on_device;
  cudaEvent_t event = nullptr;
  require(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return reinterpret_cast<Fence*>(event);
}

void place(Fence* fence) {
  const Launch on_device;
  require(cudaEventRecord(reinterpret_cast<cudaEvent_t>(fence), own_stream));
}

void wait(Fence* fence) { require(cudaEventSynchronize(reinterpret_cast<cudaEvent_t>(fence))); }

void follow_stream(void* stream) {
  const Launch on_device;
  const auto event = reinterpret_cast<cudaEvent_t>(make_fence());
  cudaError_t error = cudaEventRecord(event, static_cast<cudaStream_t>(stream));
  if (error == cudaSuccess) error = cudaStreamWaitEvent(own_stream, event, 0);
  cudaEventDestroy(event);  // The driver keeps it until the wait is over.
  require(error);
}

void follow_event(void* event) {
  const Launch on_device;
  require(cudaStreamWaitEvent(own_stream, static_cast<cudaEvent_t>(event), 0));
}

void finish() {
  const Launch on_device;
  require(cudaStreamSynchronize(own_stream));
}

void finish_quietly() noexcept {
  const Launch on_device;
  failed(cudaStreamSynchronize(own_stream));
}

void finish_every_stream() noexcept {
  const Launch on_device;
  failed(cudaDeviceSynchronize());
}

Launch::Launch() {
  // An error that the caller met and handled on this thread would be blamed on the next kernel.
  cudaGetLastError();
  if (failed(cudaGetDevice(&callers_device_))) callers_device_ = own_device;
  if (callers_device_ != own_device) failed(cudaSetDevice(own_device));
}

Launch::~Launch() {
  if (callers_device_ != own_device) failed(cudaSetDevice(callers_device_));
}

void* Launch::stream() const { return own_stream; }

void Launch::check() const { require(cudaGetLastError()); }

}  // namespace rabbet::gpu::runtime
