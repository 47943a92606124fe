// Writes compressed rows out as a PairTable.
#pragma once

#include "api/pairs/table.hpp"

namespace plesio::detail::pairs {

/// `AnyRows::row(i)` has `size()` and `pair(k)`. Several threads of a GPU share each row.
template <class AnyRows, int Lanes>
struct WritePairs {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto i = static_cast<int32_t>(item / Lanes);
    const auto row = rows.row(i);
    const int64_t first = offsets[i];
    const int32_t size = row.size();
    for (auto k = static_cast<int32_t>(item % Lanes); k < size; k += Lanes) {
      table.write(first + k, row.pair(k));
    }
  }

  AnyRows rows;
  const int64_t* offsets;
  PairTable table;
};

template <class AnyDevice, class AnyRows>
void write_pairs(const AnyDevice& device, const AnyRows& rows, int64_t count,
                 const int64_t* offsets, const PairTable& table) {
  constexpr int lanes = AnyDevice::is_host ? 1 : 16;
  device.for_each_vectorized("plesio::pairs::write_table", count * lanes,
                             WritePairs<AnyRows, lanes>{rows, offsets, table});
}

}  // namespace plesio::detail::pairs
