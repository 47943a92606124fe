#include "distributed/harness/world.hpp"

#include <array>

#include <plesio/error.hpp>
#include "distributed/channel.hpp"
#include "runtime/access.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

class MpiEnvironment final : public testing::Environment {
  void SetUp() override {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }

  void TearDown() override { MPI_Finalize(); }
};

const testing::Environment* const environment =
    testing::AddGlobalTestEnvironment(new MpiEnvironment);

}  // namespace

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

std::int64_t sum_over_ranks(std::int64_t value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

bool has_failed_anywhere() {
  return sum_over_ranks(testing::Test::HasFailure() ? 1 : 0) != 0;
}

testing::AssertionResult fails_alike(const std::function<void()>& call,
                                     std::initializer_list<std::string_view> parts) {
  std::array<char, 2048> own = {};
  const auto call_and_record = [&] {
    try {
      call();
    } catch (const Error& error) {
      std::string_view(error.what()).copy(own.data(), own.size() - 1);
      throw;
    }
  };
  const testing::AssertionResult result = fails_with(call_and_record, parts);
  auto first = own;
  MPI_Bcast(first.data(), first.size(), MPI_CHAR, 0, MPI_COMM_WORLD);
  if (own == first) return result;
  return testing::AssertionFailure() << "rank " << own_rank() << " got \"" << own.data()
                                     << "\" but rank 0 \"" << first.data() << '"';
}

Settings Settings::random(Random& random) {
  const bool stages = (random.bits() >> own_rank() % 64 & 1) != 0;
  Settings settings{.backend = random.pick(backends())};
  if (stages) settings.transport = distributed::Transport::staged;
  if (random.one_in(4)) settings.largest_message = 1001;
  if (random.one_in(4)) settings.workspace_cap = 50'000;
  return settings;
}

distributed::Communicator Settings::communicator() const {
  distributed::Communicator made(MPI_COMM_WORLD, transport);
  if (largest_message != 0) detail::Access::storage(made)->largest_message = largest_message;
  return made;
}

std::size_t staging_bytes(const distributed::Communicator& communicator) {
  return detail::Access::storage(communicator)->staging_bytes;
}

}  // namespace plesio::test
