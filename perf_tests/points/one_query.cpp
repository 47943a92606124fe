#include "points/one_query.hpp"

#include <plesio.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "points/nanoflann_peer.hpp"
#include "support/check.hpp"
#include "tool/io/strings.hpp"
#include "tree/curve.hpp"

namespace plesio::perf {
namespace {

struct Case {
  Distribution distribution;
  std::int64_t points;
  std::int64_t queries;
  std::int64_t k;
  bool is_sorted;  // Consecutive queries are then near each other.
};

template <class Scalar>
class Loop {
 public:
  explicit Loop(const Case& c)
      : case_(c),
        points_(draw_clouds<Scalar>(c.distribution, 1, 1, c.points, 3)),
        queries_(c.queries),
        indices_(c.queries * c.k),
        squared_distances_(indices_.size()),
        counts_(c.queries) {
    const auto drawn = draw_clouds<Scalar>(c.distribution, 2, 1, c.queries, 3);
    std::memcpy(queries_.data(), drawn.data(), drawn.size() * sizeof(Scalar));
    if (!c.is_sorted) return;
    std::ranges::sort(queries_, [](const auto& a, const auto& b) {
      return detail::morton_less<Scalar>({a[0], a[1], a[2], 0}, {b[0], b[1], b[2], 0});
    });
  }

  const Scalar* points() const { return points_.data(); }

  /// `search` is as a NanoflannSearch.
  template <class Search>
  Measurement measure(const Timer& timer, const Search& search) {
    const std::int64_t k = case_.k;
    const auto call = [&] {
      for (std::int64_t q = 0; q < case_.queries; ++q)
        counts_[q] = search(queries_[q].data(), k, &indices_[q * k], &squared_distances_[q * k]);
    };
    call();
    const double milliseconds = timer(call);
    check_sample<Scalar, std::int32_t>(
        {points(), case_.points, queries_[0].data(), case_.queries, 1, 3, k},
        {indices_.data(), squared_distances_.data(), counts_.data()});
    return {.milliseconds = milliseconds, .items = static_cast<double>(case_.queries)};
  }

 private:
  Case case_;
  Clouds<Scalar> points_;
  std::vector<std::array<Scalar, 3>> queries_;
  std::vector<std::int32_t> indices_;
  std::vector<Scalar> squared_distances_;
  std::vector<std::int32_t> counts_;
};

void require(plesio_status status) {
  if (status != PLESIO_OK) throw std::runtime_error(plesio_message());
}

template <class Scalar>
Measurement measure_plesio(const Case& c, const Timer& timer) {
  Loop<Scalar> loop(c);
  plesio_point_index* index = nullptr;
  require(plesio_point_index_create(0, &index));
  const std::shared_ptr<plesio_point_index> owner(index, plesio_point_index_destroy);
  const plesio_points points{loop.points(), c.points, 3, sizeof(Scalar)};
  require(plesio_point_index_build(index, &points, nullptr));
  return loop.measure(timer, [&](const Scalar* x, std::int64_t k, std::int32_t* indices,
                                 Scalar* squared_distances) {
    const plesio_points query{x, 1, 3, sizeof(Scalar)};
    std::int32_t count = 0;
    require(plesio_knn(index, &query, k, detail::infinity<double>, 0, indices, squared_distances,
                       nullptr, &count));
    return count;
  });
}

#if defined(PLESIO_HAVE_NANOFLANN)
template <class Scalar>
Measurement measure_nanoflann(const Case& c, const Timer& timer) {
  Loop<Scalar> loop(c);
  Measurement best{.milliseconds = detail::infinity<double>};
  for (const int leaf_size : nanoflann_leaf_sizes) {
    const Measurement measured =
        loop.measure(timer, nanoflann_tree(loop.points(), c.points, leaf_size));
    if (measured.milliseconds < best.milliseconds) best = measured;
  }
  return best;
}
#endif

template <class Scalar>
void add_row(const Suite& suite, const Case& c) {
  constexpr const char* table = "one query at a time";
  const std::string row =
      io::concat(c.distribution == Distribution::uniform ? "uniform " : "clustered ",
                 count_name(c.points), sizeof(Scalar) == 4 ? " floats, " : " doubles, ",
                 count_name(c.queries), c.is_sorted ? " sorted" : " random", ", k=", c.k);
  const double bytes = 200 * static_cast<double>(c.points + c.queries);
  suite.add(table, row, "portable", bytes,
            [c](const Timer& timer) { return measure_plesio<Scalar>(c, timer); });
#if defined(PLESIO_HAVE_NANOFLANN)
  suite.add(table, row, "nanoflann", bytes,
            [c](const Timer& timer) { return measure_nanoflann<Scalar>(c, timer); });
#endif
}

}  // namespace

void add_one_query_cases(const Suite& suite) {
  const std::int64_t many = suite.size(2000, million, 0);
  const std::int64_t queries = suite.size(200, 100'000, 0);
  for (const auto& [distribution, points] : {std::pair{Distribution::uniform, many / 100},
                                             {Distribution::uniform, many},
                                             {Distribution::clustered, many}}) {
    for (const std::int64_t k : {1, 16}) {
      for (const bool is_sorted : {false, true}) {
        add_row<float>(suite, {distribution, points, queries, k, is_sorted});
        add_row<double>(suite, {distribution, points, queries, k, is_sorted});
      }
    }
  }
}

}  // namespace plesio::perf
