#include "support/ranks.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "tool/io/strings.hpp"

#if defined(PLESIO_HAVE_MPI)
#include <mpi.h>
#endif

namespace plesio::perf {
namespace {

/// Processes that do not know of each other would each take all memory and write the same file.
void refuse_unjoined_processes(const char* remedy) {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* size = std::getenv(name);
    if (size == nullptr) continue;
    if (std::string_view(size) == "1") return;
    throw std::runtime_error(io::concat(name, " is ", io::quote(size), ", but ", remedy));
  }
}

}  // namespace

#if defined(PLESIO_HAVE_MPI)

Ranks::Ranks(int& argc, char**& argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (size_ == 1) {
    refuse_unjoined_processes(
        "MPI sees one rank; use this MPI's own mpirun, or give srun the right --mpi");
  }
}

Ranks::~Ranks() {
  MPI_Finalize();
}

std::vector<std::string> Ranks::gather(const std::string& text) const {
  int width = static_cast<int>(text.size()) + 1;
  MPI_Allreduce(MPI_IN_PLACE, &width, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  std::string table(static_cast<std::size_t>(size_) * width, '\0');
  text.copy(&table[static_cast<std::size_t>(rank_) * width], text.size());
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, table.data(), width, MPI_CHAR, MPI_COMM_WORLD);
  std::vector<std::string> texts;
  for (std::size_t at = 0; at < table.size(); at += width) texts.emplace_back(&table[at]);
  return texts;
}

std::vector<double> Ranks::gather(double number) const {
  std::vector<double> numbers(size_);
  MPI_Allgather(&number, 1, MPI_DOUBLE, numbers.data(), 1, MPI_DOUBLE, MPI_COMM_WORLD);
  return numbers;
}

void Ranks::abort_others() const {
  if (size_ > 1) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

std::string Ranks::library() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(text, &length);
  const std::string version = text;
  return version.substr(0, version.find_first_of(",\n"));
}

#else

Ranks::Ranks(int& /*argc*/, char**& /*argv*/) {
  refuse_unjoined_processes("several ranks need a build with PLESIO_ENABLE_MPI");
}

Ranks::~Ranks() = default;

std::vector<std::string> Ranks::gather(const std::string& text) const {
  return {text};
}

std::vector<double> Ranks::gather(double number) const {
  return {number};
}

void Ranks::abort_others() const {}

std::string Ranks::library() {
  return "none";
}

#endif

}  // namespace plesio::perf
