// Adding vectors, for any device: each page is assigned to lists, encoded and appended.
#pragma once

#include "vectors/ids.hpp"
#include "vectors/ivf/append.hpp"
#include "vectors/ivf/residuals.hpp"
#include "vectors/ivf/samples.hpp"

namespace plesio::detail::ivf {

inline Array slice_of(Array ids, RowRange span) {
  const int64_t bytes = is_wide(ids) ? sizeof(int64_t) : sizeof(int32_t);
  ids.data = static_cast<std::byte*>(ids.data) + span.begin * ids.stride[0] * bytes;
  ids.extent[0] = span.size();
  return ids;
}

template <class AnyDevice>
class Encoder {
  using Atomics = typename AnyDevice::Atomics;

 public:
  Encoder(Carver& carver, const AnyDevice& device, const IvfStore& store, const Array& vectors,
          int64_t rows)
      : pager(carver, device.traits(), vectors, rows),
        appender(carver, device, store.shape, 8, rows),
        gauges(carver.take<Gauges>(1)),
        device_(device),
        store_(store),
        residuals_(carver, rows, store.shape.dimensions),
        findings_(carver.take<Findings>(1)) {}

  /// Queues the work that fills the appender's batch.
  void encode(Tiles<AnyDevice>& tiles, const Rows<float>& page, const Array& ids) const {
    const IvfShape& shape = store_.shape;
    const Batch& batch = appender.batch;
    const int64_t count = page.span.size();
    const Findings nothing{};
    device_.upload(findings_, &nothing, sizeof nothing);
    number(page.span, ids);
    for_each_row(device_, "plesio::inspect_rows", count,
                 InspectRows<Atomics>{
                     Matrix(array_of(page.data, count, shape.dimensions, page.stride)), findings_});

    tiles.find_best(centroids_of(shape, store_.quantizers), page, 1, batch.lists, nullptr);
    run_items(device_, "plesio::make_residuals",
              MakeResiduals{page, batch.lists, store_.quantizers.centroids, residuals_});
    run_items(device_, "plesio::find_codewords",
              FindCodewords<AnyDevice::is_host>{residuals_, count, shape.subquantizers,
                                                Codebooks(shape, store_.quantizers.codebooks),
                                                false, batch.codes});
  }

  /// Waits, throws if the page cannot be added, and takes note of its ids.
  void check(RowRange page, IvfContents& contents) const {
    const char* call = device_.traits().call;
    const Findings found = device_.read(findings_);
    refuse_rows(call, found, "vector", page.begin);
    if (found.first_padding_id != Findings::none) {
      throw_findings(call, Findings{.first_padding_id = page.begin + found.first_padding_id});
    }
    contents.largest_id = larger(contents.largest_id, found.largest_id);
    contents.least_id = smaller(contents.least_id, found.least_id);
  }

  Pager<float> pager;
  Appender appender;
  Gauges* gauges;

 private:
  void number(RowRange page, const Array& given) const {
    int64_t* ids = appender.batch.ids;
    if (given.given()) {
      copy_ids(device_, slice_of(given, page), ids);
    } else {
      device_.for_each("plesio::count_ids", page.size(),
                       CountIds{ids, store_.contents.largest_id + 1 + page.begin});
    }
    inspect_ids(device_, ids, page.size(), findings_);
  }

  const AnyDevice& device_;
  const IvfStore& store_;
  Residuals residuals_;
  Findings* findings_;
};

template <class AnyDevice>
void Updates<AnyDevice>::add(const AnyDevice& device, IvfStore& store, const Array& vectors,
                             const Array& ids, const AddOptions& options) {
  const RowRange all{0, static_cast<int32_t>(vectors.extent[0])};
  if (all.empty()) return;
  Tiles tiles(device, options.workspace, store.shape.dimensions);
  auto encoder = tiles.carve_with_lists(
      store.shape.lists, page_rows(device.traits(), vectors),
      [&](Carver& c, int64_t rows) { return Encoder(c, device, store, vectors, rows); });
  check_scale(device, vectors, encoder.gauges);
  IvfContents contents =
      with_blocks_for(device, store, store.contents, store.contents.size + all.size());

  Rows<float> page = encoder.pager.fetch(device, all.slice(0, tiles.rows()));
  for (RowRange span = page.span; !span.empty();) {
    encoder.encode(tiles, page, ids);
    const RowRange next = all.slice(span.end, tiles.rows());
    if (!next.empty()) page = encoder.pager.fetch(device, next);  // An upload overlaps encoding.
    encoder.check(span, contents);
    encoder.appender.append(device, store, contents, span.size());
    if (options.progress) options.progress({"adding", span.end, all.size()});
    span = next;
  }
  commit(device, store, std::move(contents));
}

}  // namespace plesio::detail::ivf
