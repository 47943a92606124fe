// The definitions of what flat.hpp declares for any device.
#pragma once

#include "vectors/flat_add.hpp"
#include "vectors/flat_lookup.hpp"
#include "vectors/flat_range.hpp"

#define PLESIO_INSTANTIATE_FLAT(AnyDevice)                                                        \
  template void add_vectors(const AnyDevice&, FlatStore&, const Array&, const Array&,             \
                            const AddOptions&, Origin);                                           \
  template int64_t remove_vectors(const AnyDevice&, FlatStore&, const Array&, Workspace*);        \
  template void reconstruct_vectors(const AnyDevice&, const FlatStore&, const Array&, Workspace*, \
                                    const std::function<float*(int64_t)>&);                       \
  template Method search_range(const AnyDevice&, size_t, const VectorSearch&,                     \
                               const std::function<Method(const VectorSearch&)>&,                 \
                               const std::function<MatchArrays(int64_t)>&);
