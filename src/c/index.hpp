// What the indexes of points and of shapes share.
#pragma once

#include <memory>
#include <tuple>

#include "c/call.hpp"

/// What a `plesio_matches` owns.
struct plesio_storage : plesio::c::Counted {
  plesio::Workspace memory;
};

namespace plesio::c {

/// It has the precision of its latest build.
template <template <class> class Stored>
class Index : public Handle {
 public:
  using Handle::Handle;

  template <class Scalar>
  Stored<Scalar>* get() const {
    return std::get<std::shared_ptr<Stored<Scalar>>>(stored_).get();
  }

  /// `store(pointer)` fills a shared pointer, or throws.
  template <class Scalar, class Store>
  void build(const Store& store) {
    using Other = std::conditional_t<std::is_same_v<Scalar, float>, double, float>;
    store(std::get<std::shared_ptr<Stored<Scalar>>>(stored_));
    std::get<std::shared_ptr<Stored<Other>>>(stored_).reset();
  }

  int precision(const Call& call) const {
    if (get<float>() != nullptr) return PLESIO_FLOAT;
    if (get<double>() == nullptr) fail(call.name(), "the index holds nothing yet; build it first");
    return PLESIO_DOUBLE;
  }

 private:
  std::tuple<std::shared_ptr<Stored<float>>, std::shared_ptr<Stored<double>>> stored_;
};

/// Fills the caller's matches, which stay empty if the search fails.
template <class Scalar>
class MatchWriter {
 public:
  MatchWriter(const Call& call, plesio_matches* matches)
      : call_(call), matches_(*require_given(call.name(), matches, "matches")) {
    matches_ = plesio_matches{.storage = matches_.storage};
  }

  void reserve(int64_t queries, int64_t count, bool has_values, bool has_shifts) {
    queries_ = queries;
    count_ = count;
    if (matches_.storage == nullptr) matches_.storage = new plesio_storage;
    const int64_t room = larger<int64_t>(count, 1);  // Fortran cannot point at null.
    Scratch(call_.device(), &matches_.storage->memory).carve([&](Carver& carver) {
      offsets = carver.take<int64_t>(queries + 1);
      indices = carver.take<int32_t>(room);
      values = carver.take<Scalar>(has_values ? room : 0);
      shifts = carver.take<Shift>(has_shifts ? room : 0);
    });
  }

  void publish() const {
    call_.renumber(offsets, queries_ + 1);
    call_.renumber(indices, count_);
    matches_ = {queries_,        count_, offsets,
                indices,         values, reinterpret_cast<int32_t*>(shifts),
                matches_.storage};
  }

  int64_t* offsets = nullptr;
  int32_t* indices = nullptr;
  Scalar* values = nullptr;
  Shift* shifts = nullptr;

 private:
  const Call& call_;
  plesio_matches& matches_;
  int64_t queries_ = 0;
  int64_t count_ = 0;
};

}  // namespace plesio::c
