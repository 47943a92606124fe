#include "python/call.hpp"

#include <algorithm>

#include <memory>
#include <utility>

#include "python/interrupt.hpp"

namespace plesio::python {
namespace {

Element element_of(const nb::dlpack::dtype& type) {
  constexpr nb::dlpack::dtype float16{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16,
                                      1};
  if (type == nb::dtype<float>()) return Element::float32;
  if (type == nb::dtype<double>()) return Element::float64;
  if (type == nb::dtype<std::int64_t>()) return Element::int64;
  if (type == nb::dtype<std::int32_t>()) return Element::int32;
  if (type == nb::dtype<bool>()) return Element::flag;
  return type == float16 ? Element::float16 : Element::none;
}

}  // namespace

Borrowed::Borrowed(nb::ndarray<nb::ro> tensor) : owner(std::move(tensor)) {
  if (owner.ndim() > max_rank) throw nb::value_error("an array may have at most 3 axes");
  data = const_cast<void*>(owner.data());
  element = element_of(owner.dtype());
  rank = static_cast<int>(owner.ndim());
  for (int axis = 0; axis < rank; ++axis) {
    extent[axis] = static_cast<std::int64_t>(owner.shape(axis));
    stride[axis] = owner.stride(axis);
  }
  device_accessible = owner.device_type() == nb::device::cuda::value ||
                      owner.device_type() == nb::device::cuda_managed::value;
  host_accessible = !device_accessible;
  writable = true;  // The package passes only arrays of its own as results.
}

Borrowed Borrowed::rows(int64_t begin, int64_t end) const {
  if (!given()) return *this;
  end = std::clamp<int64_t>(end, 0, extent[0]);
  begin = std::clamp<int64_t>(begin, 0, end);
  Borrowed part = *this;
  part.data =
      static_cast<std::byte*>(data) + begin * stride[0] * static_cast<int64_t>(owner.itemsize());
  part.extent[0] = end - begin;
  return part;
}

ProgressCallback progress_through(const nb::callable& report) {
  return [&report](const Progress& now) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    report(now.stage, now.done, now.total);
  };
}

Gate*& gate() {
  static auto* current = new Gate;  // Never destroyed: threads may wait at it until the end.
  return current;
}

void without_gil(const std::function<void()>& work) {
  // Left only when the GIL is back: Python kills a thread that asks for it during finalization.
  const std::unique_ptr<Gate, void (*)(Gate*)> inside(gate(), [](Gate* from) { from->leave(); });
  const nb::gil_scoped_release released;
  inside->enter();
  work();
}

void Call::guard(const std::function<void(StopFlag)>& work) {
  const bool may_stop = place_.gpu < 0 && is_interruptible();
  try {
    without_gil([&] {
      const InterruptWatch watch(may_stop);  // Inside the gate, so that no fork inherits it.
      work(watch.flag());
    });
  } catch (const Stopped&) {
    throw_interrupt();
  } catch (const Error&) {
    // Callers catch their framework's own exception, to retry with a smaller batch.
    if (allocation_failure_) std::rethrow_exception(allocation_failure_);
    throw;
  }
}

Allocator Call::allocator() {
  return [this](std::size_t bytes, const char* /*label*/) -> std::shared_ptr<void> {
    const nb::gil_scoped_acquire gil;
    try {
      const auto block = std::make_shared<Borrowed>(nb::cast<Borrowed>(place_.allocate(bytes)));
      return {block, block->data};
    } catch (const nb::python_error&) {
      allocation_failure_ = std::current_exception();
      return nullptr;
    }
  };
}

}  // namespace plesio::python
