// Keeps the memory of a caller's View alive. It needs no Kokkos header.
#pragma once

#include <memory>
#include <new>
#include <utility>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/array.hpp>

namespace plesio::detail {

/// An Array with a copy of the View that it describes.
struct HeldArray : Array {
  HeldArray() = default;

  template <ViewLike View>
  HeldArray(const View& view) : Array(view), owner(std::make_shared<View>(view)) {}

  /// For memory that something else keeps alive.
  explicit HeldArray(const Array& array) : Array(array) {}

  std::shared_ptr<const void> owner;
};

/// A shared pointer for objects that are copied into kernels. Only copies on the host count.
class Owner {
  using Pointer = std::shared_ptr<const void>;

 public:
  explicit Owner(Pointer given) { new (bytes_) Pointer(std::move(given)); }

#if defined(PLESIO_DEVICE_PASS)
  PLESIO_INLINE Owner(const Owner& /*other*/) {}
  PLESIO_INLINE Owner& operator=(const Owner& /*other*/) {
    return *this;
  }
  PLESIO_INLINE ~Owner() {}
#else
  PLESIO_INLINE Owner(const Owner& other) {
    new (bytes_) Pointer(other.pointer());
  }
  PLESIO_INLINE Owner& operator=(const Owner& other) {
    pointer() = other.pointer();
    return *this;
  }
  PLESIO_INLINE ~Owner() {
    pointer().~Pointer();
  }
#endif

 private:
  Pointer& pointer() const {
    return *std::launder(reinterpret_cast<Pointer*>(bytes_));
  }

  // A device cannot run the pointer's destructor, and SYCL's compiler sees a call even in a union.
  alignas(Pointer) mutable unsigned char bytes_[sizeof(Pointer)];
};

}  // namespace plesio::detail
