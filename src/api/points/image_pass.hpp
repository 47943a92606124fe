#pragma once

#include "api/points/audit.hpp"
#include "api/points/checks.hpp"
#include "api/points/stored_points.hpp"
#include "tree/periodic/arguments.hpp"

namespace plesio::detail {

/// The steps that a cell adds to a search for the best k. Constructing it takes all of its memory.
template <class Device, class Scalar>
class ImagePass {
 public:
  ImagePass(const Device& device, Scratch& scratch, const StoredPoints<Scalar>& index,
            const CheckedRequest& checked, const Audit<Device>& audit)
      : device_(device),
        throws_(audit.waits()),
        arguments_{.tree = index.tree,
                   .periodicity = index.periodicity,
                   .k = static_cast<uint32_t>(checked.request.k),
                   .marks = audit.marks()} {
    constexpr bool is_serial = Device::Lanes::is_serial;
    arguments_.sets_near_apart = !is_serial && arguments_.k <= arguments_.most_near_columns &&
                                 checked.request.options.norm == Norm::l2 &&
                                 !index.periodicity.basis.is_skewed;
    const int32_t queries = checked.queries.rows;
    const size_t spill_bytes =
        arguments_.need(device.traits(), queries, is_serial).spill_bytes(device.traits());
    scratch.carve([&](Carver& carver) {
      arguments_.looks = carver.take<ImageQuery>(queries);
      arguments_.counts = carver.take<ImageCounts>(1);
      arguments_.spill = carver.take<std::byte>(static_cast<int64_t>(spill_bytes));
    });
  }

  /// Lets the queries that reach another image look again, after `search` has run.
  void amend_rows(const SearchParameters<Scalar>& search, const Point<Scalar>* order) {
    if (search.queries.rows == 0) return;
    arguments_.search = search;
    arguments_.search.finished = nullptr;
    device_.clear(arguments_.counts, sizeof(ImageCounts));
    device_.for_each("plesio::choose_queries", search.queries.rows,
                     ChooseQueries<Scalar, typename Device::Atomics>{arguments_, order});
    search_images(device_, arguments_);
    if (throws_ && device_.read(arguments_.counts).refused != 0)
      fail(device_.traits().call, cause_of(too_many_images));
  }

 private:
  const Device& device_;
  bool throws_;
  ImageArguments<Scalar> arguments_;
};

}  // namespace plesio::detail
