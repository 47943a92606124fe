#include "runtime/errors.hpp"
#include "vectors/ivf_flat/ivf_flat.hpp"

namespace plesio::detail::ivf {

void check_training(const DeviceTraits& device, const IvfFlatStore& store, const Array& vectors,
                    const TrainOptions& options) {
  if (store.lists.size != 0) {
    fail(device.call, "the index holds ", store.lists.size,
         " vectors, whose lists new training would spoil; call reset first");
  }
  if (options.codebooks.given() || options.codebook_start != CodebookStart::samples)
    fail(device.call, "it keeps whole vectors, and takes no codebooks");
  check_centroid_training(device, store.flat.dimensions, store.list_count, vectors, options);
}

void check_addition(const DeviceTraits& device, const IvfFlatStore& store, const Array& vectors,
                    const Array& ids) {
  require_trained(device.call, store.is_trained());
  if (vectors.extent[0] > most_listed_rows - store.lists.size) {
    fail(device.call, "the index holds ", store.lists.size, " vectors and cannot take ",
         vectors.extent[0], " more; at most ", most_listed_rows, " are allowed");
  }
  vectors::check_addition(device, store.flat, vectors, ids);
}

}  // namespace plesio::detail::ivf
