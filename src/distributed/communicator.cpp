#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "distributed/collective.hpp"
#include "runtime/errors.hpp"

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

namespace plesio::detail::mpi {
namespace {

constexpr const char* constructor = "plesio::distributed::Communicator";

bool is_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

/// Open MPI 4 tells only whether it was built for CUDA, and some packages of it turn that off.
[[maybe_unused]] bool has_cuda_turned_off() {
  int level = 0;
  MPI_Query_thread(&level);
  if (MPI_T_init_thread(level, &level) != MPI_SUCCESS) return true;
  int setting = 0;
  int count = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  std::uint64_t value = 1;  // Wider than the setting, which is a bool.
  if (MPI_T_cvar_get_index("opal_cuda_support", &setting) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(setting, nullptr, &handle, &count) == MPI_SUCCESS) {
    value = 0;
    MPI_T_cvar_read(handle, &value);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return value == 0;
}

bool ask_for_cuda_support() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && OMPI_MAJOR_VERSION == 4
  return MPIX_Query_cuda_support() == 1 && !has_cuda_turned_off();
#elif defined(CRAY_MPICH_VERSION)
  const char* setting = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return setting != nullptr && std::string_view(setting) == "1";
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH 3.4's MPIX_Query_cuda_support asserts that this call fails.
  int is_supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported) == MPI_SUCCESS &&
         is_supported != 0;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

std::optional<distributed::Transport> transport_in_environment() {
  const char* text = std::getenv("PLESIO_TRANSPORT");
  const std::string_view name = text == nullptr ? "" : text;
  if (name.empty()) return {};
  if (name == "automatic") return distributed::Transport::automatic;
  if (name == "direct") return distributed::Transport::direct;
  if (name == "staged") return distributed::Transport::staged;
  fail(constructor, "PLESIO_TRANSPORT is '", name, "'; it must be automatic, direct or staged");
}

}  // namespace

void check_mpi(const char* call, int result) {
  if (result == MPI_SUCCESS) return;
  char cause[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(result, cause, &length);
  fail(call, "MPI failed: ", cause);
}

Channel::Channel(MPI_Comm original, distributed::Transport chosen) : transport(chosen) {
  if (!is_running()) fail(constructor, "MPI is not running; call MPI_Init first");
  if (original == MPI_COMM_NULL)
    fail(constructor, "comm is MPI_COMM_NULL; it must include this rank");
  int joins_two_groups = 0;
  check_mpi(constructor, MPI_Comm_test_inter(original, &joins_two_groups));
  if (joins_two_groups != 0)
    fail(constructor, "comm is an intercommunicator; merge its groups first");
  check_mpi(constructor, MPI_Comm_rank(original, &rank));
  check_mpi(constructor, MPI_Comm_size(original, &size));
  check_mpi(constructor, MPI_Comm_dup(original, &comm));
}

Channel::~Channel() {
  if (is_running()) MPI_Comm_free(&comm);
}

}  // namespace plesio::detail::mpi

namespace plesio::distributed {

Communicator::Communicator(MPI_Comm comm, Transport transport)
    : storage_(std::make_shared<detail::mpi::Channel>(comm, transport)) {
  detail::mpi::Collective ranks(*this, detail::mpi::constructor);
  ranks.attempt(
      [&] { storage_->transport = detail::mpi::transport_in_environment().value_or(transport); });
  ranks.agree();
  storage_->traffic = {};
}

int Communicator::rank() const {
  return storage_->rank;
}

int Communicator::size() const {
  return storage_->size;
}

Traffic Communicator::traffic() const {
  return storage_->traffic;
}

bool is_gpu_aware() {
  if (!detail::mpi::is_running()) return false;
  static const bool answer = detail::mpi::ask_for_cuda_support();  // It can take milliseconds.
  return answer;
}

}  // namespace plesio::distributed
