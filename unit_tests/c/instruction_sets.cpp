#include "runtime/simd/instruction_sets.hpp"

/// Picks one of the host's, the widest first. After the last, it goes back to that and returns
/// false.
extern "C" bool choose_instruction_set(int which) {
  const std::vector<std::string> sets = plesio::detail::instruction_sets();
  const bool exists = which < std::ssize(sets);
  plesio::detail::use_instruction_set(sets[exists ? which : 0]);
  return exists;
}
