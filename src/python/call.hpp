// What every binding shares: the caller's arrays, and one call's run on their device.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <shared_mutex>
#include <vector>

#include <plesio/progress.hpp>
#include "python/gate.hpp"
#include "python/host.hpp"
#include "runtime/errors.hpp"
#include "runtime/faults.hpp"

#if defined(PLESIO_ENABLE_NATIVE)
#include "runtime/cuda/device.hpp"
#endif

namespace plesio::python {

namespace nb = nanobind;
using namespace detail;

/// An Array that keeps a DLPack tensor alive.
struct Borrowed : Array {
  Borrowed() = default;
  explicit Borrowed(nb::ndarray<nb::ro> tensor);

  /// A part of its first axis, cut to what it has.
  Borrowed rows(int64_t begin, int64_t end) const;

  nb::ndarray<nb::ro> owner;
};

/// Where the caller's arrays live.
struct Place {
  int gpu;  // -1 for the host.
  std::uintptr_t stream;
  nb::callable allocate;  // Takes a number of bytes, and returns a Borrowed.
};

/// What a call's body works with. HostDevice is incomplete here, so its base comes beside it.
template <class AnyDevice>
struct Target {
  using Type = AnyDevice;

  const AnyDevice& device;
  const Device& base;
  const DeviceTraits& traits;
  Workspace* workspace;
};

template <class AnyTarget>
using DeviceOf = typename std::remove_cvref_t<AnyTarget>::Type;

/// Waiting gives the exception that a CPU gives. A call that has nothing but its points to check,
/// or that a graph records, asserts on the device instead.
template <class On>
Reporting reporting_for([[maybe_unused]] const On& on, [[maybe_unused]] bool wants_to_wait) {
#if defined(PLESIO_ENABLE_NATIVE)
  if constexpr (std::is_same_v<DeviceOf<On>, CudaDevice>) {
    if (!wants_to_wait || on.device.is_capturing()) return Reporting::assertion;
  }
#endif
  return Reporting::at_once;
}

Gate*& gate();

/// Runs `work` without the GIL, inside the gate.
void without_gil(const std::function<void()>& work);

/// Lets Ctrl-C cancel a long call, and calls `report(stage, done, total)`. It refers to its
/// argument.
ProgressCallback progress_through(const nb::callable& report);

/// Calls `body` with a zero of the precision.
template <class Body>
void with_precision(bool is_double, const Body& body) {
  is_double ? body(0.0) : body(0.0F);
}

/// Calls `reserve(sizes...)` with the GIL. It returns Borrowed arrays, which Python keeps alive.
template <class... Sizes>
std::vector<void*> reserve_arrays(const nb::callable& reserve, Sizes... sizes) {
  const nb::gil_scoped_acquire gil;
  std::vector<void*> arrays;
  for (const nb::handle array : reserve(sizes...)) {
    arrays.push_back(nb::cast<const Borrowed&>(array).data);
  }
  return arrays;
}

/// On a GPU, all memory comes from the allocator of the caller's framework. That one frees in
/// stream order, so a call can drop its workspace without waiting.
class Call {
 public:
  Call(const Place& place, const char* name)
      : place_(place), name_(name), threads_(place.gpu < 0 ? host_threads() : 0) {}

  /// Calls `body(Target)` without the GIL. On the host, Ctrl-C makes any of its kernels throw.
  template <class Body>
  void run(const Body& body) {
    guard([&](StopFlag stop) {
      if (place_.gpu >= 0) return run_on_gpu(body);
      with_host(name_, stop, threads_, [&](const HostDevice& device, const Device& base) {
        body(Target<HostDevice>{device, base, base.traits(), nullptr});
      });
    });
  }

 private:
  template <class Body>
  void run_on_gpu([[maybe_unused]] const Body& body) {
#if defined(PLESIO_ENABLE_NATIVE)
    // NOLINTNEXTLINE(performance-no-int-to-ptr): frameworks give a stream as an integer.
    const CudaDevice device(place_.gpu, reinterpret_cast<cudaStream_t>(place_.stream), name_,
                            allocator());
    Workspace workspace;
    body(Target<CudaDevice>{device, device, device.traits(), &workspace});
#else
    fail(name_, "the arrays are on a GPU, but Plesio was built without CUDA; ",
         "install it again with nvcc 12.2 or later on PATH, for compute capability 7.5 or more");
#endif
  }

  void guard(const std::function<void(StopFlag)>& work);
  Allocator allocator();

  const Place& place_;
  const char* name_;
  int threads_;
  std::exception_ptr allocation_failure_;
};

/// The state of a Python object. Searches share it, and changes wait for them.
template <class State>
class Shared {
 public:
  explicit Shared(State state = {}) : state_(std::move(state)) {}

  /// These two call `body(Target, state)`.
  template <class Body>
  void read(const Place& place, const char* call, const Body& body) const {
    Call(place, call).run([&](const auto& on) {
      const std::shared_lock lock(mutex_);
      body(on, state_);
    });
  }

  template <class Body>
  void change(const Place& place, const char* call, const Body& body) {
    Call(place, call).run([&](const auto& on) {
      const std::scoped_lock lock(mutex_);
      body(on, state_);
    });
  }

  /// Returns `getter(state)`.
  template <class Getter>
  auto get(const Getter& getter) const {
    decltype(getter(state_)) value{};
    without_gil([&] {
      const std::shared_lock lock(mutex_);
      value = getter(state_);
    });
    return value;
  }

 private:
  mutable std::shared_mutex mutex_;
  State state_;
};

/// Defines a read-only property of a Shared as `getter(state)`.
template <class Class, class Getter>
void define_property(Class& type, const char* name, Getter getter) {
  type.def_prop_ro(name, [getter](const typename Class::Type& self) { return self.get(getter); });
}

void define_points(nb::module_& module);
void define_shapes(nb::module_& module);
void define_clusters(nb::module_& module);
void define_pairs(nb::module_& module);
void define_edges(nb::module_& module);
void define_flat(nb::module_& module);
void define_ivf(nb::module_& module);
void define_ivf_flat(nb::module_& module);

}  // namespace plesio::python
