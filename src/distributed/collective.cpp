#include "distributed/collective.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <numeric>
#include <string_view>
#include <utility>

#include <plesio/detail/search/tree.hpp>
#include "runtime/access.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::mpi {
namespace {

/// The least and the most of a value over all ranks, as a reduction by maximum finds them.
struct Spread {
  static Spread of(std::optional<double> value) {
    return value ? Spread{-*value, *value} : Spread{};
  }

  double least() const { return -negated_least; }
  bool is_wide() const { return least() < most; }

  double negated_least = -infinity<double>;
  double most = -infinity<double>;
};

/// It has one size for all calls, so that ranks in different calls can tell each other so.
struct Ballot {
  Spread failed_rank;
  Spread vote;
  Spread call;
  std::array<Spread, 31> arguments;
};

uint32_t number_of(std::string_view call) {
  uint32_t number = 0;
  for (const char letter : call) number = 31 * number + letter;
  return number;
}

/// A message without the name of the local call that it came from.
std::string cause_of(const std::string& message) {
  const size_t colon = message.find(": ");
  return message.starts_with("plesio::") && colon != std::string::npos ? message.substr(colon + 2)
                                                                       : message;
}

}  // namespace

void line_up(Shares& shares) {
  int64_t end = 0;
  for (Share& share : shares) {
    share.begin = end;
    end = share.end();
  }
}

std::vector<int64_t> offsets_of(const std::vector<int64_t>& counts) {
  std::vector<int64_t> offsets(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  return offsets;
}

Arguments describe_space(const Boundary& boundary, Element scalar, int dimensions) {
  const Cell& cell = boundary.cell;
  Arguments arguments = {{"the size of a coordinate", scalar == Element::float32 ? 4 : 8},
                         {"the number of coordinates", {}}};
  if (dimensions != 0) arguments.back().value = dimensions;
  for (int axis = 0; axis < 3; ++axis) {
    for (const double component : cell.vectors[axis]) {
      arguments.push_back({"a component of the cell", cell.periodic[axis] ? component : 0});
    }
  }
  const std::vector<double>& lengths = boundary.box.lengths;
  for (size_t axis = 0; axis < most_tree_dimensions; ++axis)
    arguments.push_back(
        {"a length of the periodic box", axis < lengths.size() ? lengths[axis] : 0});
  return arguments;
}

void defer_failure(const distributed::Communicator& communicator, const Error& error) {
  Access::storage(communicator)->deferred_failure = error.what();
}

Collective::Collective(const distributed::Communicator& communicator, const char* call)
    : channel_(*Access::storage(communicator)),
      call_(call),
      failure_(std::exchange(channel_.deferred_failure, {})) {
  channel_.traffic = {};
}

int64_t Collective::agree(const Arguments& arguments, int64_t vote) {
  Ballot ballot{.failed_rank = failure_ ? Spread::of(rank()) : Spread{},
                .vote = Spread::of(static_cast<double>(vote)),
                .call = Spread::of(number_of(call_))};
  for (size_t i = 0; i < arguments.size(); ++i) {
    ballot.arguments.at(i) = Spread::of(arguments[i].value);
  }
  check(MPI_Allreduce(MPI_IN_PLACE, &ballot, sizeof ballot / sizeof(double), MPI_DOUBLE, MPI_MAX,
                      channel_.comm));
  ++channel_.traffic.collectives;

  if (ballot.call.is_wide()) {
    fail("plesio::distributed", "the ranks are in different calls; all must make the same calls ",
         "in the same order");
  }
  if (ballot.failed_rank.most >= 0) throw_failure_of(static_cast<int>(ballot.failed_rank.least()));
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const Spread& spread = ballot.arguments[i]; spread.is_wide()) {
      fail(call_, arguments[i].name, " is ", std::setprecision(17), spread.least(),
           " on one rank and ", spread.most, " on another; it must be the same on all");
    }
  }
  return static_cast<int64_t>(ballot.vote.most);
}

void Collective::throw_failure_of(int failed_rank) {
  std::array<char, 1024> cause = {};
  if (failed_rank == rank()) cause_of(*failure_).copy(cause.data(), cause.size() - 1);
  check(MPI_Bcast(cause.data(), cause.size(), MPI_CHAR, failed_rank, channel_.comm));
  fail(call_, "on rank ", failed_rank, ", ", cause.data());
}

void Collective::count_message(size_t bytes) const {
  ++channel_.traffic.messages;
  channel_.traffic.bytes_sent += static_cast<int64_t>(bytes);
}

std::vector<MPI_Request> Collective::send_counts(const Shares& sent, Tag tag) const {
  const auto send = tag == announcement_tag ? MPI_Issend : MPI_Isend;
  std::vector<MPI_Request> requests;
  for (const Share& share : sent) {
    check(send(&share.count, 1, MPI_INT64_T, share.rank, tag, channel_.comm,
               &requests.emplace_back()));
    count_message(sizeof share.count);
  }
  return requests;
}

// A synchronous send ends once it is received. A rank enters the barrier when all of its own have
// ended, so when the barrier ends, none is under way.
Shares Collective::announce(const Shares& sent) {
  std::vector<MPI_Request> sends = send_counts(sent, announcement_tag);
  Shares received;
  MPI_Request barrier = MPI_REQUEST_NULL;
  int has_entered = 0;
  for (int has_ended = 0; has_ended == 0;) {
    int has_arrived = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, announcement_tag, channel_.comm, &has_arrived, &status));
    if (has_arrived != 0) {
      Share& share = received.emplace_back(Share{.rank = status.MPI_SOURCE});
      check(MPI_Recv(&share.count, 1, MPI_INT64_T, share.rank, announcement_tag, channel_.comm,
                     MPI_STATUS_IGNORE));
    } else if (has_entered != 0) {
      check(MPI_Test(&barrier, &has_ended, MPI_STATUS_IGNORE));
    } else {
      check(MPI_Testall(static_cast<int>(sends.size()), sends.data(), &has_entered,
                        MPI_STATUSES_IGNORE));
      if (has_entered != 0) check(MPI_Ibarrier(channel_.comm, &barrier));
    }
  }
  ++channel_.traffic.collectives;
  std::ranges::sort(received, {}, &Share::rank);
  line_up(received);
  return received;
}

Shares Collective::answer(const Shares& sent, Shares received) {
  std::vector<MPI_Request> requests = send_counts(sent, answer_tag);
  for (Share& share : received) {
    check(MPI_Irecv(&share.count, 1, MPI_INT64_T, share.rank, answer_tag, channel_.comm,
                    &requests.emplace_back()));
  }
  check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  line_up(received);
  return received;
}

std::vector<int64_t> Collective::gather(int64_t own) {
  std::vector<int64_t> all(size());
  check(MPI_Allgather(&own, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, channel_.comm));
  ++channel_.traffic.collectives;
  channel_.traffic.bytes_sent += int64_t{sizeof own} * (size() - 1);
  return all;
}

void Collective::sum(std::vector<int64_t>& values) {
  check(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                      MPI_SUM, channel_.comm));
  ++channel_.traffic.collectives;
  if (size() > 1) channel_.traffic.bytes_sent += std::ssize(values) * int64_t{sizeof(int64_t)};
}

void Collective::gather_items(const void* own, void* all, const std::vector<int64_t>& counts,
                              int item_bytes) {
  std::vector<int> lengths;
  std::vector<int> starts;
  for (const int64_t count : counts) {
    starts.push_back(starts.empty() ? 0 : starts.back() + lengths.back());
    lengths.push_back(static_cast<int>(count));
  }
  MPI_Datatype item = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(item_bytes, MPI_BYTE, &item));
  check(MPI_Type_commit(&item));
  const int result = MPI_Allgatherv(own, lengths[rank()], item, all, lengths.data(), starts.data(),
                                    item, channel_.comm);
  MPI_Type_free(&item);
  check(result);
  ++channel_.traffic.collectives;
  channel_.traffic.bytes_sent += counts[rank()] * item_bytes * (size() - 1);
}

}  // namespace plesio::detail::mpi
