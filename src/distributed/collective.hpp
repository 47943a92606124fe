// One call that all ranks make together, and how they stay in step when one of them fails.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include <plesio/cell.hpp>
#include <plesio/detail/numeric.hpp>
#include <plesio/detail/point_request.hpp>
#include <plesio/error.hpp>
#include "distributed/channel.hpp"

namespace plesio::detail::mpi {

/// The items of an array that go to, or come from, one other rank.
struct Share {
  int64_t end() const { return begin + count; }

  int rank;
  int64_t begin;
  int64_t count;
};

/// In the order of the ranks.
using Shares = std::vector<Share>;

/// The length of the array.
inline int64_t end_of(const Shares& shares) {
  return shares.empty() ? 0 : shares.back().end();
}

/// Lays the shares end to end.
void line_up(Shares& shares);

/// Where each count starts when they are laid end to end, and then their total.
std::vector<int64_t> offsets_of(const std::vector<int64_t>& counts);

/// A value that must be the same on all ranks that have one.
struct Argument {
  const char* name;
  std::optional<double> value;
};

using Arguments = std::vector<Argument>;

/// What all ranks must agree on about their points. An empty View may have no coordinates.
Arguments describe_space(const Boundary& boundary, Element scalar, int dimensions);

enum Tag { announcement_tag, answer_tag, parcel_tag };

/// All that can fail on one rank alone runs inside `attempt`. A rank that has failed does no more
/// work but still takes part in the other members, up to the next `agree`, where all ranks throw.
class Collective {
 public:
  Collective(const distributed::Communicator& communicator, const char* call);

  int rank() const { return channel_.rank; }
  int size() const { return channel_.size; }
  const char* call() const { return call_; }
  Channel& channel() const { return channel_; }

  template <class Step>
  void attempt(const Step& step) {
    if (failure_) return;
    try {
      step();
    } catch (const std::exception& error) {
      failure_ = error.what();
    } catch (...) {
      failure_ = "something threw an exception of an unknown type";
    }
  }

  /// For a last step that only a broken device can fail, which is not worth another reduction. It
  /// throws on this rank alone.
  template <class Step>
  void finish(const Step& step) {
    attempt(step);
    if (failure_) throw Error(*failure_);
  }

  /// Throws the failure of the lowest rank that has one, or else names an argument that differs.
  /// Returns the largest vote. Each call must do this before it sends anything.
  int64_t agree(const Arguments& arguments = {}, int64_t vote = 0);

  /// Tells each rank in `sent` its count, and returns what this rank is to receive. Its cost
  /// follows the number of partners, and the logarithm of the number of ranks. `agree` must come
  /// between any two of these.
  Shares announce(const Shares& sent);

  /// The same between ranks that know each other already. Counts may be zero.
  Shares answer(const Shares& sent, Shares received);

  std::vector<int64_t> gather(int64_t own);

  /// Replaces each value by its sum over all ranks.
  void sum(std::vector<int64_t>& values);

  /// The items of all ranks, in their order. `counts` is how many each has.
  template <class T>
  std::vector<T> gather(const std::vector<T>& own, const std::vector<int64_t>& counts) {
    std::vector<T> all(offsets_of(counts).back());
    gather(own, counts, all);
    return all;
  }

  /// The same into room that an `attempt` has made.
  template <class T>
  void gather(const std::vector<T>& own, const std::vector<int64_t>& counts, std::vector<T>& all) {
    gather_items(own.data(), all.data(), counts, sizeof(T));
  }

  void check(int result) const { check_mpi(call_, result); }

  /// Adds a message to the traffic.
  void count_message(size_t bytes) const;

 private:
  [[noreturn]] void throw_failure_of(int failed_rank);
  void gather_items(const void* own, void* all, const std::vector<int64_t>& counts, int item_bytes);
  std::vector<MPI_Request> send_counts(const Shares& sent, Tag tag) const;

  Channel& channel_;
  const char* call_;
  std::optional<std::string> failure_;
};

}  // namespace plesio::detail::mpi
