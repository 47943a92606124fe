#include <cstdint>
#include <exception>
#include <iostream>
#include <new>
#include <string_view>
#include <variant>

#include "runtime/openmp_threads.hpp"
#include "tool/command_line.hpp"
#include "tool/io/strings.hpp"
#include "tool/verify.hpp"

namespace {

enum ExitStatus : std::uint8_t { success = 0, failure = 1, bad_usage = 2, wrong_answer = 3 };

ExitStatus fail(ExitStatus status, std::string_view message) {
  // The library's messages already begin with its name, as in "plesio::knn: ".
  std::cerr << (message.starts_with("plesio::") ? "" : "plesio: ") << plesio::io::printable(message)
            << '\n';
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace plesio::tool;
  try {
    if (const auto invocation = parse_command_line(argc, argv)) {
      const plesio::detail::OpenMpThreads threads(
          plesio::detail::wanted_threads(invocation->threads));
      const plesio::detail::UseThreads use(threads);
      std::visit([](const auto& chosen) { run(chosen); }, invocation->command);
    }
    return std::cout.flush() ? success : fail(failure, "cannot write to standard output");
  } catch (const UsageError& error) {
    return fail(bad_usage, error.what());
  } catch (const Mismatch& error) {
    return fail(wrong_answer, error.what());
  } catch (const std::bad_alloc&) {
    return fail(failure, "out of memory");
  } catch (const std::exception& error) {
    return fail(failure, error.what());
  }
}
