// One call from C: it picks the device, and reduces the caller's pointers to what src/api takes.
#pragma once

#include <cfenv>
#include <initializer_list>
#include <mutex>

#include <plesio/detail/point_request.hpp>
#include "c/runtime.hpp"
#include "c/status.hpp"
#include "kokkos/dispatch.hpp"
#include "runtime/scratch.hpp"

namespace plesio::c {

using namespace detail;

inline constexpr int place_flags = PLESIO_DEVICE | PLESIO_FROM_1;

constexpr bool has(int flags, int flag) {
  return (flags & flag) != 0;
}

void check_flags(const char* call, int flags, int allowed);

[[noreturn]] void refuse_null(const char* call, const char* name);

/// For an argument on the host.
template <class T>
T* require_given(const char* call, T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(call, name);
  return pointer;
}

/// Open for null.
Cell cell_of(const plesio_cell* given);

/// What all handles have. A call without one makes its own.
struct Handle : Counted {
  explicit Handle(int given) : flags(given) {}

  int first_index() const { return has(flags, PLESIO_FROM_1) ? 1 : 0; }

  const int flags;
  mutable std::mutex mutex;  // Whoever holds it may use both workspaces.
  mutable Workspace for_engine;
  mutable Workspace for_arguments;
};

/// Kernels compare NaNs and let squares overflow. While this lives, the calling thread neither
/// traps on those, as Fortran programs often ask to, nor keeps a record of them.
class HeldFloatingPoint {
 public:
  HeldFloatingPoint() { std::feholdexcept(&environment_); }
  HeldFloatingPoint(const HeldFloatingPoint&) = delete;
  HeldFloatingPoint& operator=(const HeldFloatingPoint&) = delete;
  ~HeldFloatingPoint() { std::fesetenv(&environment_); }

 private:
  std::fenv_t environment_;
};

class Call {
 public:
  using Extents = std::initializer_list<int64_t>;

  Call(const Device& device, const Handle& handle);

  const char* name() const { return device_.traits().call; }
  const Device& device() const { return device_; }

  /// Null while another thread has the handle's.
  Workspace* workspace() const { return lock_.owns_lock() ? &handle_.for_engine : nullptr; }

  /// Throws for an array in the wrong memory, or a null one that `is_needed`.
  void require(const void* data, const char* name, bool is_needed) const;

  /// A packed array, which is not given if it is null.
  template <class T>
  Array optional(const T* data, const char* name, Extents extents) const {
    return data == nullptr ? Array() : required(data, name, extents);
  }

  template <class T>
  Array required(const T* data, const char* name, Extents extents) const {
    return describe(data, element_of<T>(), name, extents);
  }

  /// `precision` is that which they must have.
  PointSet points(const plesio_points* points, const char* name, int precision) const;

  /// The caller's indices, or a copy of them that counts from 0.
  Array from_zero(Array indices);

  /// Makes results that count from 0 count as the caller does.
  void renumber(int32_t* values, int64_t count) const;
  void renumber(int64_t* values, int64_t count) const;

  /// Memory that lasts until the handle's next call, or without its workspace until this one ends.
  template <class T>
  T* temporary(int64_t count) {
    return scratch_.carve([&](Carver& carver) { return carver.take<T>(count); });
  }

  /// For a result that kernels write even if the caller does not want it.
  template <class T>
  T* or_temporary(T* wanted, const char* name, int64_t count) {
    require(wanted, name, false);
    return wanted != nullptr ? wanted : temporary<T>(count);
  }

 private:
  Array describe(const void* data, Element element, const char* name, Extents extents) const;

  const Device& device_;
  const Handle& handle_;
  std::unique_lock<std::mutex> lock_;
  Scratch scratch_;
};

/// Calls `body(call, device)` where the handle's arrays are, and waits for its work.
template <class Body>
void enter(const char* name, const Handle& handle, const Body& body) {
  require_initialized(name);
  const HeldFloatingPoint environment;
  const auto on = [&](const auto& exec) {
    dispatch(exec, name, Backend::automatic, [&](const auto& device) {
      Call call(device, handle);
      body(call, device);
      device.wait();
    });
  };
  has(handle.flags, PLESIO_DEVICE) ? on(DeviceSpace()) : on(HostSpace());
}

template <class Body>
plesio_status run(const char* name, const Handle& handle, const Body& body) {
  return guarded(name, [&] { enter(name, handle, body); });
}

template <class Body>
plesio_status run(const char* name, const Handle* handle, const Body& body) {
  return guarded(name, [&] {
    if (handle == nullptr) fail(name, "the handle is null; create it first");
    enter(name, *handle, body);
  });
}

/// Sets `*handle` to a new one, or to null if that fails.
template <class Object>
plesio_status create(const char* name, int flags, int allowed, Object** handle,
                     const auto& prepare) {
  return guarded(name, [&] {
    *require_given(name, handle, "the place for the handle") = nullptr;
    require_initialized(name);
    check_flags(name, flags, allowed);
    auto object = std::make_unique<Object>(flags);
    prepare(*object);
    *handle = object.release();
  });
}

/// Throws unless they are given, in one of the two precisions.
int precision_of(const char* call, const plesio_points* points, const char* name);

/// Calls `body(Scalar{})`.
template <class Body>
void in_precision(int precision, const Body& body) {
  precision == PLESIO_FLOAT ? body(float{}) : body(double{});
}

}  // namespace plesio::c
