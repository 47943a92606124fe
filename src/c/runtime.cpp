#include "c/runtime.hpp"

#include <atomic>
#include <limits>
#include <string>
#include <vector>

#include <plesio/capabilities.hpp>
#include "c/call.hpp"

namespace plesio::c {
namespace {

using DeviceMemory = DeviceSpace::memory_space;

std::atomic<int64_t> living = 0;  // Counted objects and allocations.
bool has_started_kokkos = false;

/// Every version of Kokkos takes its settings as a command line.
void start_kokkos(int device) {
  std::vector<std::string> words{"plesio", "--kokkos-disable-warnings"};
  if (device >= 0) words.push_back("--kokkos-device-id=" + std::to_string(device));
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  auto count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  Kokkos::initialize(count, arguments.data());
}

/// Kokkos would abort.
void require_gpu(const char* call, int device) {
#if defined(KOKKOS_ENABLE_CUDA)
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess)
    fail(call, "CUDA failed to find a GPU: ", cudaGetErrorString(result));
#elif defined(KOKKOS_ENABLE_HIP)
  int count = 0;
  if (const hipError_t result = hipGetDeviceCount(&count); result != hipSuccess)
    fail(call, "HIP failed to find a GPU: ", hipGetErrorString(result));
#elif defined(KOKKOS_ENABLE_SYCL) && KOKKOS_VERSION >= 40700
  const auto count = static_cast<int>(Kokkos::Impl::get_sycl_devices().size());
#else
  const int count = std::numeric_limits<int>::max();
#endif
  if (device >= count) fail(call, "device is ", device, "; it must be from -1 to ", count - 1);
}

void check_copy(const Call& call, const void* host, const void* device, size_t bytes) {
  call.require(device, "device", bytes != 0);
  if (bytes != 0) require_given(call.name(), host, "host");
}

}  // namespace

void require_initialized(const char* call) {
  if (Kokkos::is_initialized()) return;
  throw BadState(std::string(call) + (has_started_kokkos ? ": Plesio has been finalized for good"
                                                         : ": call plesio_initialize first"));
}

Counted::Counted() {
  ++living;
}

Counted::~Counted() {
  --living;
}

bool is_reachable([[maybe_unused]] const void* pointer, [[maybe_unused]] bool from_device) {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) return true;
  if (!from_device) return attributes.type != cudaMemoryTypeDevice;
  if (attributes.type != cudaMemoryTypeUnregistered) return true;
  int reads_any_page = 0;
  cudaDeviceGetAttribute(&reads_any_page, cudaDevAttrPageableMemoryAccess,
                         DeviceSpace().cuda_device());
  return reads_any_page != 0;
#elif defined(KOKKOS_ENABLE_SYCL)
  const sycl::queue queue = DeviceSpace().sycl_queue();
  const sycl::usm::alloc kind = sycl::get_pointer_type(pointer, queue.get_context());
  if (!from_device) return kind != sycl::usm::alloc::device;
  return kind != sycl::usm::alloc::unknown ||
         queue.get_device().has(sycl::aspect::usm_system_allocations);
#else
  return true;
#endif
}

}  // namespace plesio::c

using namespace plesio::c;

const char* plesio_version() {
  return plesio::version();
}

bool plesio_has_gpu() {
  return !is_host_space<DeviceSpace>;
}

plesio_status plesio_initialize(int device) {
  constexpr const char* call = "plesio_initialize";
  return guarded(call, [&] {
    if (device < -1) fail(call, "device is ", device, "; give the number of a GPU, or -1");
    if (Kokkos::is_initialized() || has_started_kokkos) return require_initialized(call);
    const HeldFloatingPoint environment;
    require_gpu(call, device);
    start_kokkos(device);
    has_started_kokkos = true;
  });
}

plesio_status plesio_finalize() {
  return guarded("plesio_finalize", [] {
    if (const int64_t count = living; count != 0) {
      throw BadState("plesio_finalize: first free all handles, matches and allocations; " +
                     std::to_string(count) + (count == 1 ? " is left" : " are left"));
    }
    if (has_started_kokkos && Kokkos::is_initialized()) Kokkos::finalize();
  });
}

plesio_status plesio_allocate(size_t bytes, void** memory) {
  constexpr const char* call = "plesio_allocate";
  return guarded(call, [&] {
    *require_given(call, memory, "memory") = nullptr;
    require_initialized(call);
    try {
      // Kokkos adds a header to the size, which must not wrap around.
      if (bytes <= PTRDIFF_MAX)
        *memory = Kokkos::kokkos_malloc<DeviceMemory>(call, larger<size_t>(bytes, 1));
    } catch (const std::exception&) {
      // Reported below, in Plesio's words.
    }
    if (*memory == nullptr)
      fail(call, "out of memory: ", bytes, " bytes in ", DeviceMemory::name());
    ++living;
  });
}

void plesio_deallocate(void* memory) {
  if (memory == nullptr || !Kokkos::is_initialized()) return;
  guarded("plesio_deallocate", [&] {
    Kokkos::kokkos_free<DeviceMemory>(memory);
    --living;
  });
}

plesio_status plesio_upload(void* device, const void* host, size_t bytes) {
  return run("plesio_upload", Handle(PLESIO_DEVICE), [&](Call& call, const Device& on) {
    check_copy(call, host, device, bytes);
    on.upload(device, host, bytes);
  });
}

plesio_status plesio_download(void* host, const void* device, size_t bytes) {
  return run("plesio_download", Handle(PLESIO_DEVICE), [&](Call& call, const Device& on) {
    check_copy(call, host, device, bytes);
    on.download(host, device, bytes);
  });
}
