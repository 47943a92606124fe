#include "runtime/device.hpp"

#include <exception>

#include "runtime/errors.hpp"

namespace plesio::detail {

std::shared_ptr<void> Device::allocate(const Allocator& allocator, std::size_t bytes,
                                       const char* label) const {
  std::shared_ptr<void> memory;
  try {
    memory = (allocator ? allocator : allocator_)(bytes, label);
  } catch (const std::exception&) {
    memory = nullptr;
  }
  if (!memory) {
    fail(traits_.call, "out of memory: ", label, " needs ", bytes, " bytes in ",
         traits_.memory_space);
  }
  return memory;
}

}  // namespace plesio::detail
