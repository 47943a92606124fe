#include "flat_model.hpp"

#include <algorithm>
#include <cmath>

namespace plesio::test {
namespace {

testing::AssertionResult with_every_option(
    const Answer& expected, const CheckedIvfFlat::Way& way,
    const std::function<Answer(const VectorSearchOptions&)>& search) {
  const Placed allowed(way.allowed != nullptr ? *way.allowed : std::vector<bool>());
  return on_every_path(expected, {}, [&](const Way& path) {
    return search({way.allowed != nullptr ? allowed.array : detail::Array(), path.backend,
                   path.method, way.workspace});
  });
}

void append(Answer& all, const Answer& row, std::int64_t size) {
  all.ids.insert(all.ids.end(), row.ids.begin(), row.ids.end());
  all.values.insert(all.values.end(), row.values.begin(), row.values.end());
  all.sizes.push_back(size);
}

}  // namespace

CheckedIvfFlat::CheckedIvfFlat(const Vectors& vectors, int lists, const FlatIndexOptions& options)
    : index(vectors.dimensions, lists, options),
      all_{options},
      centroids_{{options.metric == Metric::cosine ? Metric::inner_product : options.metric}} {
  index.train(vectors, brief_training());
  centroids_.add(index.centroids());
  add(vectors);
}

void CheckedIvfFlat::add(const Vectors& vectors, const Ids& ids, Placement placement) {
  index.add(vectors, ids, {}, placement);
  all_.add(vectors, ids);
  while (lists_.size() < all_.rows.size())
    lists_.push_back(best_lists(all_.rows[lists_.size()].data(), 1)[0]);
}

void CheckedIvfFlat::remove(const Ids& ids) {
  Reference kept{all_.options};
  Ids lists;
  for (std::size_t row = 0; row < lists_.size(); ++row) {
    if (std::ranges::count(ids, all_.ids[row]) != 0) continue;
    kept.rows.push_back(all_.rows[row]);
    kept.ids.push_back(all_.ids[row]);
    lists.push_back(lists_[row]);
  }
  EXPECT_EQ(index.remove(ids), std::ssize(lists_) - std::ssize(lists));
  all_ = kept;
  lists_ = lists;
}

Ids CheckedIvfFlat::best_lists(const float* vector, int count) const {
  const auto dimensions = static_cast<int>(centroids_.rows[0].size());
  double squares = 0;
  for (int c = 0; c < dimensions; ++c) squares += double{vector[c]} * vector[c];
  const double length =
      all_.options.metric == Metric::cosine && squares != 0 ? std::sqrt(squares) : 1;
  return centroids_
      .search(Vectors::of(1, dimensions, [&](int, int c) { return vector[c] / length; }), count)
      .ids;
}

Reference CheckedIvfFlat::probed_by(const float* query, int probes) const {
  if (probes >= std::ssize(centroids_.rows)) return all_;
  std::vector<bool> is_probed(centroids_.rows.size());
  for (const std::int64_t list : best_lists(query, probes)) {
    if (list >= 0) is_probed[list] = true;
  }
  Reference probed{all_.options};
  for (std::size_t row = 0; row < lists_.size(); ++row) {
    if (!is_probed[lists_[row]]) continue;
    probed.rows.push_back(all_.rows[row]);
    probed.ids.push_back(all_.ids[row]);
  }
  return probed;
}

testing::AssertionResult CheckedIvfFlat::finds(const Vectors& queries, int k, int probes,
                                               const Way& way) const {
  Answer expected;
  for (int q = 0; q < queries.count(); ++q) {
    const Answer row =
        probed_by(queries[q], probes).search(rows_of(queries, q, q + 1), k, way.allowed);
    append(expected, row, row.sizes[0]);
  }
  return with_every_option(expected, way, [&](const VectorSearchOptions& options) {
    return index.search(queries, k, probes, options, way.placement);
  });
}

testing::AssertionResult CheckedIvfFlat::matches(const Vectors& queries, float bound, int probes,
                                                 const Way& way) const {
  Answer expected{.sizes = {0}};
  for (int q = 0; q < queries.count(); ++q) {
    const Answer row =
        probed_by(queries[q], probes).range_search(rows_of(queries, q, q + 1), bound, way.allowed);
    append(expected, row, expected.sizes.back() + std::ssize(row.ids));
  }
  return with_every_option(expected, way, [&](const VectorSearchOptions& options) {
    return index.range_search(queries, bound, probes, options);
  });
}

}  // namespace plesio::test
