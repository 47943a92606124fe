// What the shared steps of this topic need from the portable back end.
#pragma once

#include <memory>

#include "runtime/portable/device.hpp"
#include "runtime/portable/views.hpp"
#include "vectors/lanes.hpp"
#include "vectors/uploader.hpp"

namespace plesio::detail::vectors {

template <class Step>
struct OnOneLane {
  PLESIO_INLINE void operator()(int64_t i) const { step(OneLane{}, i); }

  Step step;
};

template <class Space, class Step>
void for_each_row(const PortableDevice<Space>& device, const char* label, int64_t count,
                  const Step& step) {
  device.for_each_vectorized(label, count, OnOneLane<Step>{step});
}

#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
template <class Space>
class KokkosCopyStream final : public CopyStream {
  template <class Memory>
  using Bytes = Kokkos::View<char*, Memory>;
  using Pinned = Bytes<Kokkos::SharedHostPinnedSpace>;

 public:
  KokkosCopyStream(const PortableDevice<Space>& device, size_t bytes)
      : pinned_(allocate_view<Pinned>(Kokkos::DefaultHostExecutionSpace(), device.traits().call,
                                      "plesio::pinned_page", bytes)),
        exec_(Kokkos::Experimental::partition_space(device.exec(), 1, 1)[0]) {}

  std::byte* pinned() const override { return reinterpret_cast<std::byte*>(pinned_.data()); }

  void start(void* to, const std::byte* from, size_t bytes) const override {
    Kokkos::deep_copy(exec_, Bytes<typename Space::memory_space>(static_cast<char*>(to), bytes),
                      Pinned(pinned_.data() + (from - pinned()), bytes));
  }

  void finish() const override { fence(exec_); }

 private:
  Pinned pinned_;
  Space exec_;
};
#endif

template <class Space>
std::unique_ptr<CopyStream> make_copy_stream([[maybe_unused]] const PortableDevice<Space>& device,
                                             [[maybe_unused]] size_t bytes) {
#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
  if constexpr (!is_host_space<Space>) {
    return std::make_unique<KokkosCopyStream<Space>>(device, bytes);
  }
#endif
  return nullptr;
}

}  // namespace plesio::detail::vectors
