// Reading, removing and reconstructing stored vectors, for any device. They are numbered through,
// list after list, and found by id as in a flat index.
#pragma once

#include "runtime/sum.hpp"
#include "vectors/ids.hpp"
#include "vectors/ivf/append.hpp"
#include "vectors/ivf/tiles.hpp"

namespace plesio::detail::ivf {

struct Stored {
  struct Place {
    int32_t list;
    int32_t block;
    int slot;
  };

  /// `room` is for one offset more than there are lists.
  Stored(const Device& device, const IvfStore& store, int32_t* room)
      : blocks(store, store.contents, device.traits().is_host),
        lists(store.contents.device_lists),
        directory(store.contents.directory),
        offsets(room),
        list_count(store.shape.lists),
        size(store.contents.size) {
    const std::vector<int32_t> on_host = list_offsets(store.contents);
    device.upload(room, on_host.data(), on_host.size() * sizeof(int32_t));
  }

  PLESIO_INLINE Place operator[](int64_t number) const {
    const int32_t list =
        partition_point(0, list_count, [&](int32_t l) { return offsets[l + 1] <= number; });
    const int64_t position = number - offsets[list];
    return {list, directory[lists[list].first_entry + position / block_slots],
            static_cast<int>(position % block_slots)};
  }

  PLESIO_INLINE int64_t id(const Place& place) const { return blocks.ids(place.block)[place.slot]; }

  Blocks blocks;
  const IvfList* lists;
  const int32_t* directory;
  const int32_t* offsets;
  int32_t list_count;
  int64_t size;
};

/// Copies stored vectors into a batch, marking those that have one of the `dropped` ids.
struct FetchCodes {
  PLESIO_INLINE void operator()(int64_t i) const {
    const Stored::Place place = stored[first + i];
    const Blocks& blocks = stored.blocks;
    const auto symbol = [&](int m) { return blocks.symbol(place.block, place.slot, m); };
    for (int byte = 0; byte < batch.code_bytes; ++byte) {
      batch.codes[i * batch.code_bytes + byte] =
          static_cast<std::uint8_t>(pack<8>(symbol, blocks.symbols, batch.bits, byte));
    }
    batch.ids[i] = stored.id(place);
    batch.lists[i] = dropped.find(batch.ids[i]) == dropped.count ? place.list : stored.list_count;
  }

  Stored stored;
  int64_t first;
  SortedIds dropped;
  Batch batch;
};

struct CountMatches : Sum<int64_t> {
  PLESIO_INLINE int64_t operator()(int64_t number) const {
    return wanted.find(stored.id(stored[number])) != wanted.count ? 1 : 0;
  }

  Stored stored;
  SortedIds wanted;
};

template <class AnyDevice>
int64_t Updates<AnyDevice>::remove(const AnyDevice& device, IvfStore& store, const Array& ids,
                                   Workspace* workspace) {
  const int64_t size = store.contents.size;
  if (ids.extent[0] == 0 || size == 0) return 0;

  Allocation memory;
  const WantedIds wanted = allocate_layout(device, {}, "plesio::ids", memory, [&](Carver& carver) {
    return WantedIds(carver, device, ids.extent[0]);
  });
  Tiles tiles(device, workspace, store.shape.dimensions);
  const auto [appender, offsets, matches] = tiles.carve_with_lists(
      store.shape.lists, page_rows(device.traits(), size), [&](Carver& carver, int64_t rows) {
        return std::tuple{Appender(carver, device, store.shape, 8, rows),
                          carver.take<int32_t>(store.shape.lists + 1), carver.take<int64_t>(1)};
      });
  copy_ids(device, ids, wanted.ids);
  const SortedIds dropped = wanted.sort(device);
  const Stored stored(device, store, offsets);
  device.reduce("plesio::count_matches", size, CountMatches{{}, stored, dropped}, matches,
                wanted.spare);
  const int64_t removed = device.read(matches);
  if (removed == 0) return 0;

  IvfContents kept = with_blocks_for(device, store, {}, size - removed);
  kept.largest_id = store.contents.largest_id;
  kept.least_id = store.contents.least_id;
  for (int64_t first = 0; kept.size < size - removed; first += tiles.rows()) {
    const int64_t count = smaller(tiles.rows(), size - first);
    device.for_each("plesio::fetch_codes", count,
                    FetchCodes{stored, first, dropped, appender.batch});
    appender.append(device, store, kept, count);
  }
  commit(device, store, std::move(kept));
  return removed;
}

/// Counts from the end, so that zeroed memory means none and the largest is the first.
template <class Atomics>
struct FindStored {
  PLESIO_INLINE void operator()(int64_t number) const {
    const int32_t place = wanted.find(stored.id(stored[number]));
    if (place != wanted.count) Atomics::max(from_end + place, stored.size - number);
  }

  Stored stored;
  SortedIds wanted;
  int64_t* from_end;
};

template <class Atomics>
struct DecodeStored {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const int64_t number = stored.size - from_end[wanted.find(ids[i])];
    if (number == stored.size) {
      Atomics::max(from_end + wanted.count, wanted.count - i);
      return;
    }
    const Stored::Place place = stored[number];
    const auto symbol = [&](int m) { return stored.blocks.symbol(place.block, place.slot, m); };
    lanes.each(dimensions, [&](int64_t c) {
      out[i * dimensions + c] = centroids[int64_t{place.list} * dimensions + c] +
                                books.decode(symbol, static_cast<int>(c));
    });
  }

  Stored stored;
  const int64_t* ids;
  SortedIds wanted;
  int64_t* from_end;  // One more than ids: the last is for the first that is missing.
  Codebooks books;
  const float* centroids;
  int dimensions;
  float* out;
};

template <class AnyDevice>
void Updates<AnyDevice>::reconstruct(const AnyDevice& device, const IvfStore& store,
                                     const Array& ids, Workspace* workspace, float* out) {
  using Atomics = typename AnyDevice::Atomics;
  const int64_t count = ids.extent[0];
  if (count == 0) return;
  Scratch scratch(device, workspace);
  const auto [wanted, from_end, offsets] = scratch.carve([&](Carver& carver) {
    return std::tuple{WantedIds(carver, device, count), carver.take<int64_t>(count + 1),
                      carver.take<int32_t>(store.shape.lists + 1)};
  });
  device.clear(from_end, (count + 1) * sizeof(int64_t));
  copy_ids(device, ids, wanted.ids);
  const SortedIds sorted = wanted.sort(device);
  const Stored stored(device, store, offsets);
  device.for_each("plesio::find_stored", stored.size,
                  FindStored<Atomics>{stored, sorted, from_end});
  for_each_row(device, "plesio::decode_stored", count,
               DecodeStored<Atomics>{stored, wanted.ids, sorted, from_end,
                                     Codebooks(store.shape, store.quantizers.codebooks),
                                     store.quantizers.centroids, store.shape.dimensions, out});
  if (const int64_t missing = device.read(from_end + count); missing != 0) {
    const int64_t i = count - missing;
    fail(device.traits().call, "id ", device.read(wanted.ids + i), ", at ids(", i,
         "), is not in the index");
  }
}

}  // namespace plesio::detail::ivf
