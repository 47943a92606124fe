#include "support/environment.hpp"

#include <cstdlib>
#include <string>

namespace plesio::test {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int number(const char* name, int usual) {
  const std::string value = variable(name);
  return value.empty() ? usual : std::stoi(value);
}

}  // namespace

std::optional<std::filesystem::path> data_folder() {
  const std::string folder = variable("PLESIO_DATA_DIR");
  if (folder.empty()) return std::nullopt;
  return folder;
}

int random_cases(int usual) {
  return number("PLESIO_RANDOM_CASES", usual);
}

int first_seed() {
  return number("PLESIO_FIRST_SEED", 0);
}

int long_run_threads() {
  return number("PLESIO_LONG_RUN", 0);
}

std::optional<double> long_run_seconds() {
  const std::string value = variable("PLESIO_LONG_RUN_SECONDS");
  if (value.empty()) return std::nullopt;
  return std::stod(value);
}

bool wants_huge_tests() {
  return !variable("PLESIO_HUGE_TESTS").empty();
}

}  // namespace plesio::test
