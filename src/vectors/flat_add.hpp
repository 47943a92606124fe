// Adding vectors, for any device. They are written past the index's end, and count only once all of
// them have passed.
#pragma once

#include <tuple>

#include "vectors/flat.hpp"
#include "vectors/frame.hpp"
#include "vectors/ids.hpp"
#include "vectors/pager.hpp"
#include "vectors/scale.hpp"

namespace plesio::detail::vectors {

template <class Value, class Atomics>
struct StoreRows {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const int64_t row = given.span.begin + i;
    const float* from = given[row];
    Value* to = values + row * dimensions;
    // Each lane reads back only what it wrote.
    lanes.each(dimensions, [&](int64_t c) { to[c] = Value(from[c]); });
    if (squared_norms != nullptr) {
      const float squared_norm = squared_norm_of(lanes, to, dimensions);
      if (lanes.leads()) squared_norms[row] = squared_norm;
    }
    if constexpr (std::is_same_v<Value, Half>) measure_rounding(lanes, row, to);
    if (all_finite(lanes, to, dimensions)) return;
    const bool was_finite = all_finite(lanes, from, dimensions);
    Atomics::min(was_finite ? &findings->first_too_large : &findings->first_not_finite, row);
  }

  /// Of the gauged rows, and of every row for cosine, where a short one counts as much as any.
  template <class Lanes>
  PLESIO_INLINE void measure_rounding(const Lanes& lanes, int64_t row, const Value* stored) const {
    const int place = gauged.place_of(row);
    if (place < 0 && squared_norms == nullptr) return;
    const float* from = given[row];
    const double rounding =
        length_in_double(lanes, dimensions, [&](int64_t c) { return from[c] - widen(stored[c]); });
    if (place >= 0 && lanes.leads()) gauges->roundings[place] = rounding;
    if (squared_norms == nullptr) return;
    const double length = length_in_double(lanes, dimensions, [&](int64_t c) { return from[c]; });
    if (rounding > most_half_rounding * length) Atomics::min(&findings->first_too_small, row);
  }

  Rows<float> given;
  int dimensions;
  Value* values;
  float* squared_norms;
  Findings* findings;
  GaugedRows gauged;
  Gauges* gauges;
};

template <class Value, class AnyDevice>
void sketch_new_rows(const AnyDevice& device, const FlatStore& store, const FlatContents& contents,
                     double* spreads) {
  const FlatArrays& arrays = contents.arrays;
  const Matrix table(stored_rows(store, arrays, contents.size));
  if (contents.sketched == 0) {
    fit_frame(device, FrameSample<Value>{table, arrays.squared_norms, arrays.frame, spreads});
  }
  const RowRange fresh{static_cast<int32_t>(contents.sketched),
                       static_cast<int32_t>(contents.size)};
  for_each_row(device, "plesio::sketch_rows", fresh.size(),
               SketchRows<Value, Half>{{arrays.frame, store.dimensions, store.options.metric},
                                       {&table.at<Value>(fresh.begin, 0), store.dimensions, fresh},
                                       arrays.squared_norms,
                                       stored_sketches(store, arrays).from(fresh.begin)});
}

/// Brings the sketch up to date, if the arrays have one and the back end can use it.
template <class AnyDevice>
void update_sketch(const AnyDevice& device, const FlatStore& store, FlatContents& contents,
                   double* spreads) {
  if constexpr (std::is_same_v<AnyDevice, CudaDevice>) {
    if (contents.arrays.frame == nullptr || contents.size == 0) return;
    if (store.options.storage == Storage::float16) {
      sketch_new_rows<Half>(device, store, contents, spreads);
    } else {
      sketch_new_rows<float>(device, store, contents, spreads);
    }
    contents.sketched = contents.size;
  }
}

template <class Value, class AnyDevice>
void store_rows(const AnyDevice& device, const FlatStore& store, const FlatArrays& arrays,
                Pager<float>& pager, RowRange given, int64_t page_rows, Findings* findings,
                Gauges* gauges, const ProgressCallback& progress) {
  const int64_t first = store.contents.size;
  const GaugedRows gauged(first, given.size());
  for (int64_t done = 0; done < given.size(); done += page_rows) {
    const Rows<float> page = pager.fetch(device, given.slice(done, page_rows));
    for_each_row(
        device, "plesio::store_rows", page.span.size(),
        StoreRows<Value, typename AnyDevice::Atomics>{
            page, store.dimensions, static_cast<Value*>(arrays.values) + first * store.dimensions,
            arrays.squared_norms != nullptr ? arrays.squared_norms + first : nullptr, findings,
            gauged, gauges});
    if (!progress) continue;
    device.wait();
    progress({"adding", page.span.end, given.size()});
  }
  for_each_row(
      device, "plesio::gauge_rows", gauged.count,
      GaugeRows<Value>{Matrix(stored_rows(store, arrays, first + given.size())), gauged, gauges});
}

inline void check_scale(const char* call, const FlatIndexOptions& options, const GaugedRows& gauged,
                        const Gauges& gauges) {
  if (options.storage == Storage::float16) {
    refuse_blurred(call, gauged, gauges);
  } else if (options.metric != Metric::cosine) {
    refuse_huge(call, gauged, gauges);
    refuse_tiny(call, gauged, gauges);
  }
}

template <class AnyDevice>
void add_vectors(const AnyDevice& device, FlatStore& store, const Array& vectors, const Array& ids,
                 const AddOptions& options, Origin origin) {
  const DeviceTraits& traits = device.traits();
  check_addition(traits, store, vectors, ids);
  const int64_t count = vectors.extent[0];
  if (count == 0) return;

  Scratch scratch(device, options.workspace);
  const auto layout = [&](Carver& carver, int64_t page_rows) {
    return std::tuple{Pager<float>(carver, traits, vectors, page_rows), carver.take<Findings>(1),
                      carver.take<Gauges>(1), carver.take<double>(frame_samples)};
  };
  const int64_t page_rows =
      fit_shape(traits,
                TileShape{.queries = Pager<float>::page_rows(traits, vectors),
                          .dimensions = store.dimensions},
                scratch.budget(),
                [&](const TileShape& tried) {
                  return measure([&](Carver& carver) { return layout(carver, tried.queries); });
                })
          .queries;
  auto [pager, findings, gauges, spreads] =
      scratch.carve([&](Carver& carver) { return layout(carver, page_rows); });
  FlatContents contents = with_room_for(device, store, store.contents.size + count);

  Findings found;
  device.upload(findings, &found, sizeof found);
  const RowRange given{0, static_cast<int32_t>(count)};
  if (store.options.storage == Storage::float16) {
    store_rows<Half>(device, store, contents.arrays, pager, given, page_rows, findings, gauges,
                     options.progress);
  } else {
    store_rows<float>(device, store, contents.arrays, pager, given, page_rows, findings, gauges,
                      options.progress);
  }
  int64_t* new_ids = contents.arrays.ids + contents.size;
  if (ids.given()) {
    copy_ids(device, ids, new_ids);
    inspect_ids(device, new_ids, count, findings);
  } else {
    device.for_each("plesio::count_ids", count, CountIds{new_ids, contents.largest_id + 1});
  }
  found = device.read(findings);
  throw_findings(traits.call, found);
  const GaugedRows gauged(contents.size, count);
  const Gauges measured = device.read(gauges);
  if (origin == Origin::caller) check_scale(traits.call, store.options, gauged, measured);

  contents.scale = scale_of(gauged, measured);
  contents.ids_are_rows &= !ids.given() && contents.largest_id + 1 == contents.size;
  contents.largest_id =
      ids.given() ? larger(contents.largest_id, found.largest_id) : contents.largest_id + count;
  contents.least_id = smaller(contents.least_id, found.least_id);
  contents.size += count;
  update_sketch(device, store, contents, spreads);
  device.wait();
  store.contents = std::move(contents);
}

}  // namespace plesio::detail::vectors
