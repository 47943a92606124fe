// A host device's sort, scan and copies. See Device.
#pragma once

#include "runtime/threads.hpp"

namespace plesio::detail {

size_t host_spare_bytes(int threads, int64_t count);

uint64_t* sort_on_host(const HostLoop& loop, uint64_t* keys, uint64_t* other, int32_t count,
                       int begin_bit, int end_bit, void* spare);

void scan_on_host(const HostLoop& loop, int64_t* values, int64_t count, void* spare);

/// Without a source, it writes zeros.
void copy_on_host(const HostLoop& loop, void* to, const void* from, size_t bytes);

/// For memory that has not been touched. A large block then takes 500 times fewer page faults.
void prefer_huge_pages(void* memory, size_t bytes);

}  // namespace plesio::detail
