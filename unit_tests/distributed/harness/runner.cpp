#include "distributed/harness/runner.hpp"

#include <algorithm>
#include <numeric>

#include <plesio/distributed.hpp>
#include "distributed/call.hpp"
#include "points/harness/results.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

std::vector<int64_t> numbers_in(Span span) {
  std::vector<int64_t> numbers(span.end - span.begin);
  std::iota(numbers.begin(), numbers.end(), span.begin);
  return numbers;
}

template <class T>
RowMajor<T*> to_list(const std::vector<T>& values) {
  return to_view<T*>(values, values.size());
}

template <class Scalar>
class KokkosIndexRunner final : public IndexRunner {
  using Points = RowMajor<Scalar**>;

 public:
  KokkosIndexRunner(const Divided& divided, const Settings& settings)
      : divided_(divided),
        backend_(settings.backend),
        index_(divided.whole.with_boundary([&](const auto& boundary) {
          return distributed::PointIndex<Scalar>(
              settings.communicator(), exec_,
              to_points<Scalar>(own_rows(divided.whole.points, divided.points)), boundary,
              {.backend = settings.backend});
        })),
        whole_index_(divided.whole.with_boundary([&](const auto& boundary) {
          return PointIndex<Scalar>(exec_, to_points<Scalar>(divided.whole.points), boundary);
        })) {
    workspace_.set_cap(settings.workspace_cap);
    EXPECT_TRUE(std::ranges::equal(index_.offsets(), divided.points));
  }

  Answer answer(const Question& question) override {
    const Rows queries = own_rows(divided_.whole.query_rows(), divided_.queries);
    const auto radii =
        question.radii.empty() ? question.radii : own_part(question.radii, divided_.queries);
    spoil(rows_.ranks, rows_.indices, rows_.counts, matches_.ranks, matches_.indices);
    ask(index_, queries, question, radii, rows_, matches_);
    return question.kind == Kind::radius_search ? numbered(to_answer(matches_), matches_.ranks)
                                                : numbered(to_answer(rows_), rows_.ranks);
  }

  Answer answer_alone(const Question& question) override {
    Neighbors<Scalar> rows;
    Matches<Scalar> matches;
    ask(whole_index_, divided_.whole.query_rows(), question, question.radii, rows, matches);
    return question.kind == Kind::radius_search ? to_answer(matches) : to_answer(rows);
  }

  const distributed::Communicator& communicator() const override { return index_.communicator(); }

 private:
  template <class Index, class RowResults, class MatchResults>
  void ask(const Index& index, const Rows& query_rows, const Question& question,
           const std::vector<double>& radii, RowResults& rows, MatchResults& matches) {
    const auto radii_view = to_list(radii);
    const Radius radius = question.radii.empty() ? Radius(question.radius) : Radius(radii_view);
    const auto search = [&](const auto& queries) {
      switch (question.kind) {
        case Kind::knn:
          return index.knn(exec_, queries, question.k, rows,
                           {.exclude_self = question.exclude_self,
                            .max_radius = radius,
                            .norm = question.norm,
                            .backend = backend_,
                            .workspace = &workspace_});
        case Kind::ball_query:
          return index.ball_query(exec_, queries, radius, question.k, rows,
                                  {.exclude_self = question.exclude_self,
                                   .keep = question.keep,
                                   .strict = question.strict,
                                   .padding = question.padding,
                                   .norm = question.norm,
                                   .backend = backend_,
                                   .workspace = &workspace_});
        case Kind::radius_search:
          return index.radius_search(exec_, queries, radius, matches,
                                     {.exclude_self = question.exclude_self,
                                      .strict = question.strict,
                                      .with_distances = question.with_distances,
                                      .norm = question.norm,
                                      .backend = backend_,
                                      .workspace = &workspace_});
      }
    };
    const Points queries = to_points<Scalar>(query_rows);
    divided_.whole.queries ? search(queries) : search(self);
    exec_.fence();
  }

  /// An entry that is neither padding nor a point becomes -2.
  template <class Ranks>
  Answer numbered(Answer answer, const Ranks& ranks_view) const {
    const std::vector<int32_t> ranks = to_vector(ranks_view);
    EXPECT_EQ(ranks.size(), answer.indices.size());
    const Offsets& offsets = divided_.points;
    for (std::size_t i = 0; i < std::min(ranks.size(), answer.indices.size()); ++i) {
      int32_t& index = answer.indices[i];
      const int32_t rank = ranks[i];
      if (rank == -1 && index == -1) continue;
      const bool exists = rank >= 0 && rank + 1 < std::ssize(offsets) && index >= 0 &&
                          offsets[rank] + index < offsets[rank + 1];
      index = exists ? static_cast<int32_t>(offsets[rank] + index) : -2;
    }
    return answer;
  }

  Space exec_;
  Divided divided_;
  Backend backend_;
  Workspace workspace_;
  distributed::PointIndex<Scalar> index_;
  PointIndex<Scalar> whole_index_;
  distributed::Neighbors<Scalar> rows_;
  distributed::Matches<Scalar> matches_;
};

template <class Scalar>
struct RecordPair {
  KOKKOS_FUNCTION void operator()(const Pair<Scalar>& pair) const {
    const int slot = Kokkos::atomic_fetch_add(&count(0), 1);
    if (slot >= pairs.extent_int(0)) return;
    pairs(slot) = pair;
  }

  RowMajor<Pair<Scalar>*> pairs;
  RowMajor<int*> count;
};

/// Of the particles in `rows`, by their `numbers`.
template <class Scalar>
std::vector<NumberedPair> list_pairs(const RowMajor<Scalar**>& positions,
                                     const ParticleSystem& system, const PairOptions& options,
                                     const std::vector<int64_t>& numbers, Span rows) {
  const Space exec;
  NeighborList<Scalar> list(options);
  list.build(exec, positions, system);
  const RecordPair<Scalar> record{RowMajor<Pair<Scalar>*>("pairs", list.stored_pairs()),
                                  RowMajor<int*>("count", 1)};
  list.for_each_pair(exec, positions, system, record);

  std::vector<Pair<Scalar>> pairs = to_vector(record.pairs);
  pairs.resize(to_vector(record.count)[0]);
  std::vector<NumberedPair> numbered;
  for (const Pair<Scalar>& pair : pairs) {
    const auto [x, y, z] = pair.shift;
    if (pair.i >= rows.begin && pair.i < rows.end)
      numbered.push_back({numbers[pair.i], numbers[pair.j], {x, y, z}, pair.squared_distance});
  }
  std::ranges::sort(numbered);
  return numbered;
}

template <class Scalar>
HaloAnswer exchange_halo_of(const SizedProblem& problem, const Settings& settings) {
  const Space exec;
  const Divided& divided = problem.divided;
  PairOptions options = problem.options;
  options.backend = settings.backend;
  ParticleSystem system{.cell = divided.whole.cell};
  auto positions = to_points<Scalar>(own_rows(divided.whole.points, divided.points));
  auto numbers = to_list(numbers_in(own_span(divided.points)));

  distributed::Halo halo(settings.communicator());
  if (problem.radii.empty()) {
    halo.build(exec, positions, system.cell, options.cutoff);
  } else {
    auto radii = to_view<Scalar*>(own_part(problem.radii, divided.points), positions.extent(0));
    halo.build(exec, positions, system.cell, radii, options);
    Kokkos::resize(radii, halo.size());
    halo.forward(exec, radii);
    system.radii = radii;
  }
  Kokkos::resize(positions, halo.size(), divided.whole.points.dimensions);
  Kokkos::resize(numbers, halo.size());
  halo.forward(exec, positions);
  halo.forward(exec, numbers);
  std::vector<int32_t> marks(halo.owned(), 0);
  marks.resize(halo.size(), 1 << own_rank());
  const auto copies = to_list(marks);
  halo.reverse_sum(exec, copies);

  system.owned = halo.owned();
  const std::vector<int64_t> number = to_vector(numbers);
  HaloAnswer answer{
      .ghosts = {number.begin() + halo.owned(), number.end()},
      .pairs = list_pairs<Scalar>(positions, system, options, number, {0, halo.owned()}),
      .copies = to_vector(copies)};
  answer.copies.resize(halo.owned());
  return answer;
}

template <class Scalar>
std::vector<NumberedPair> pairs_alone_of(const SizedProblem& problem) {
  const Problem& whole = problem.divided.whole;
  return list_pairs<Scalar>(
      to_points<Scalar>(whole.points),
      {.cell = whole.cell, .radii = to_view<Scalar*>(problem.radii, problem.radii.size())},
      problem.options, numbers_in({0, whole.points.size()}), own_span(problem.divided.points));
}

template <class Index>
Index filled(Index index, const ShardProblem& problem, const Rows& vectors, Span span) {
  std::vector<int64_t> ids = numbers_in(span);
  for (int64_t& id : ids) id /= problem.repeats;
  index.add(Space(), to_points<float>(vectors), to_list(ids));
  return index;
}

FlatIndex<> empty_flat_index(const ShardProblem& problem) {
  return FlatIndex(Space(), problem.divided.whole.points.dimensions, {.metric = problem.metric});
}

/// Returns `search(index, probes...)` for an empty index of the problem's kind. Training gives the
/// same bits on every rank.
template <class Search>
auto with_empty_index(const ShardProblem& problem, const Search& search) {
  if (problem.probes == 0) return search(empty_flat_index(problem));
  const Rows& vectors = problem.divided.whole.points;
  const auto trained = [&](auto index) {
    index.train(Space(), to_points<float>(vectors),
                {.centroid_iterations = 1, .codebook_iterations = 1});
    return search(std::move(index), problem.probes);
  };
  return problem.keeps_codes
             ? trained(IvfPqIndex(Space(), vectors.dimensions, 4, 2,
                                  {.bits = 4, .metric = problem.metric}))
             : trained(IvfFlatIndex(Space(), vectors.dimensions, 4, {problem.metric}));
}

ShardAnswer to_shard_answer(const VectorNeighbors<>& found, Metric metric) {
  return {to_vector(found.ids),
          to_vector(metric == Metric::squared_l2 ? found.squared_distances : found.scores),
          to_vector(found.counts)};
}

}  // namespace

std::unique_ptr<IndexRunner> make_index_runner(const Divided& divided, const Settings& settings) {
  if (divided.whole.precision == Precision::float32) {
    return std::make_unique<KokkosIndexRunner<float>>(divided, settings);
  }
  return std::make_unique<KokkosIndexRunner<double>>(divided, settings);
}

HaloAnswer exchange_halo(const Divided& divided, double cutoff, const Settings& settings) {
  return exchange_halo({divided, {}, {.cutoff = cutoff}}, settings);
}

HaloAnswer exchange_halo(const SizedProblem& problem, const Settings& settings) {
  return problem.divided.whole.precision == Precision::float32
             ? exchange_halo_of<float>(problem, settings)
             : exchange_halo_of<double>(problem, settings);
}

std::vector<NumberedPair> pairs_alone(const SizedProblem& problem) {
  return problem.divided.whole.precision == Precision::float32 ? pairs_alone_of<float>(problem)
                                                               : pairs_alone_of<double>(problem);
}

ShardAnswer search_shards(const ShardProblem& problem, const Settings& settings) {
  const Space exec;
  const Divided& divided = problem.divided;
  const auto queries = to_points<float>(own_rows(divided.whole.query_rows(), divided.queries));
  const auto sharded = [&](auto index) {
    return distributed::ShardedIndex(
        settings.communicator(),
        filled(std::move(index), problem, own_rows(divided.whole.points, divided.points),
               own_span(divided.points)));
  };
  Workspace workspace;
  workspace.set_cap(settings.workspace_cap);
  const distributed::VectorNeighbors<> found =
      with_empty_index(problem, [&](auto index, auto... probes) {
        return sharded(std::move(index))
            .search(exec, queries, problem.k, probes...,
                    {.backend = settings.backend, .workspace = &workspace});
      });
  ShardAnswer answer = to_shard_answer(found, problem.metric);
  answer.ranks = to_vector(found.ranks);
  return answer;
}

ShardAnswer search_one_index(const ShardProblem& problem) {
  const Space exec;
  const Divided& divided = problem.divided;
  const Rows& vectors = divided.whole.points;
  const Span all{0, vectors.size()};
  const auto queries = to_points<float>(own_rows(divided.whole.query_rows(), divided.queries));
  const auto search = [&](auto index, auto... probes) {
    return filled(std::move(index), problem, vectors, all)
        .search(exec, queries, problem.k, probes...);
  };
  return to_shard_answer(with_empty_index(problem, search), problem.metric);
}

bool has_pooled_memory() {
  return on_device() && detail::mpi::kokkos_pools_memory;
}

}  // namespace plesio::test
