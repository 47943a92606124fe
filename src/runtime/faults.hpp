// Bad input that only a device can see, and how word of it gets back to the caller.
#pragma once

#include <cassert>
#include <memory>
#include <string>

#include <plesio/detail/array.hpp>
#include <plesio/detail/numeric.hpp>
#include "runtime/device.hpp"

namespace plesio::detail {

/// The bits of a status word.
enum Fault : int32_t {
  bad_lengths = 1,
  bad_offsets = 2,
  bad_radii = 4,
  too_many_images = 8,
  bad_picks = 16,
  too_wide = 32,
  too_narrow = 64,
  queries_too_wide = 128,
  bad_structures = 256,
  bad_positions = 512,
  bad_cells = 1024,
  far_from_cell = 2048,
  too_many_periods = 4096,
  over_capacity = 8192,
  bad_shapes = 16384,
  last_fault = bad_shapes,
};

/// Of the lowest bit in `faults`.
PLESIO_INLINE const char* cause_of(int32_t faults) {
  switch (faults & -faults) {
    case bad_lengths: return "each of the lengths must be from 0 to the rows of a cloud";
    case bad_offsets: return "offsets must start at 0, and never fall or pass the last row";
    case bad_radii: return "a query has a negative or NaN radius; it must be 0 or more";
    case too_many_images:
      return "queries reach more than 2^24 images of the cell, or they or the points lie 2^28 "
             "cells from the origin; limit the radius, or move them nearer";
    case bad_picks:
      return "counts must be from 0 to the count of the call, and starts must be points of their "
             "clouds";
    case too_wide:
      return "the scale of a cloud is so large (over 1e18 in float) that squared distances "
             "overflow; scale its coordinates down";
    case too_narrow:
      return "the scale of a cloud is so small (near 1e-18 or less in float) that squared "
             "distances underflow; scale its coordinates up";
    case queries_too_wide:
      return "the scale of the queries is so large (over 1e18 in float) that squared distances or "
             "products overflow; scale the coordinates down";
    case bad_structures:
      return "offsets must run from 0 to the number of atoms and never fall; a batch must be "
             "sorted, and from 0 to the number of structures less one";
    case bad_positions: return "an atom has a NaN or infinite coordinate; positions must be finite";
    case bad_cells:
      return "a cell is singular, is not finite or leaves the positions' dimensions; give "
             "independent periodic vectors, or make that axis open";
    case far_from_cell:
      return "positions lie too far from the origin (2^18 cells in float, 2^27 in double); wrap "
             "them into the cell";
    case too_many_periods:
      return "the cutoff spans more than 510 periods of a cell; check the units of both";
    case over_capacity: return "there are more edges than the capacity; raise it";
    case bad_shapes:
      return "a refit was refused, since a shape has a corner index out of range, a coordinate "
             "that is not finite or is huge, a negative radius or an inverted side";
    default: return "status did not start at zero";
  }
}

/// The causes of all bits in `faults`.
std::string causes_of(int32_t faults);

/// How a call tells of a fault.
enum class Reporting {
  at_once,    // It waits for the checks, and throws.
  next_call,  // It spoils the affected rows, and a later call on its workspace throws.
  assertion,  // A device assertion, for callers who keep no workspace and must not wait.
};

/// Host memory in which a device leaves a fault, so that the host can look without waiting.
class Mailbox {
 public:
  struct Letter {
    int32_t faults;
    int32_t shape;          // The first bad one, if that is the fault.
    const int32_t* status;  // Where the same faults were marked.
  };

  explicit Mailbox(const Device& device);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  Letter* letter() const { return static_cast<Letter*>(memory_.get()); }

  /// If a fault has arrived, empties the box and throws it.
  void deliver(const char* call) const;

 private:
  std::shared_ptr<void> memory_;
};

/// Where kernels put faults. Either pointer may be null.
struct FaultMarks {
  template <class Atomics>
  PLESIO_INLINE void add(int32_t faults, int32_t shape = -1) const {
    if (status != nullptr) Atomics::bit_or(status, faults);
    // Atomics need not work on host memory. Of several faults, any one will do.
    if (letter != nullptr) *letter = {faults, shape, status};
  }

  int32_t* status = nullptr;
  Mailbox::Letter* letter = nullptr;
};

/// Fails the kernel, and with it all later work on the GPU, as PyTorch's own checks do.
PLESIO_INLINE void assert_on_device([[maybe_unused]] int32_t faults) {
#if defined(__CUDA_ARCH__)
  __assert_fail(cause_of(faults), "plesio", 0, "a check of the arguments");
#endif
}

/// Where the steps that check values report to.
template <class Atomics>
struct Reporter {
  PLESIO_INLINE void operator()(int32_t faults, int32_t shape = -1) const {
    if (asserts) assert_on_device(faults);
    marks.add<Atomics>(faults, shape);
  }

  FaultMarks marks;
  bool asserts;
};

/// Waits for a status word. If it is marked, clears it and throws the cause, which no workspace
/// then throws again.
void check_status(const Device& device, const Array& status);

}  // namespace plesio::detail
