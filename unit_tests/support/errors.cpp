#include "support/errors.hpp"

#include <plesio/error.hpp>

namespace plesio::test {

testing::AssertionResult fails_with(const std::function<void()>& call,
                                    std::initializer_list<std::string_view> parts) {
  try {
    call();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    for (const std::string_view part : parts) {
      if (message.find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << '"' << message << "\" lacks \"" << part << '"';
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace plesio::test
