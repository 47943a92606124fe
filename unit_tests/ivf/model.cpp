#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace plesio::test {
namespace {

/// Nearly normal, without the library's functions, which round differently from one to another.
double bell(Random& random, double deviation) {
  return 2 * deviation * (random.uniform() + random.uniform() + random.uniform() - 1.5);
}

}  // namespace

Vectors clustered(int count, int dimensions, std::uint64_t seed, int clusters) {
  constexpr int latent = 16;
  Random fixed(1000);
  const Vectors centers = Vectors::of(clusters, latent, [&](int, int) { return bell(fixed, 1); });
  const Vectors mix = Vectors::of(dimensions, latent, [&](int, int) { return bell(fixed, 0.25); });
  Random random(seed);
  double point[latent] = {};
  return Vectors::of(count, dimensions, [&](int, int c) {
    if (c == 0) {
      const float* center = centers[random.below(clusters)];
      for (int j = 0; j < latent; ++j) point[j] = center[j] + bell(random, 0.5);
    }
    return std::inner_product(point, point + latent, mix[c], bell(random, 0.1));
  });
}

std::vector<Vectors> hard_vectors(int count, int dimensions) {
  const std::function<double(double, int, int)> changes[] = {
      [](double x, int, int) { return x + 1e4; },
      [](double x, int, int) { return x * 1e-15; },
      [](double x, int, int) { return x * 1e14; },
      [](double x, int, int c) { return x * std::pow(8.0, c % 8); },
      [](double x, int i, int) { return i == 5 ? x * 1e5 : x; },
      [](double x, int i, int) { return x * 1e-3 + i % 3 * 10; },
      [](double x, int, int) { return std::round(x / 2); }};
  const Vectors plain = clustered(count, dimensions);
  std::vector<Vectors> all;
  for (const auto& change : changes) {
    all.push_back(
        Vectors::of(count, dimensions, [&](int i, int c) { return change(plain[i][c], i, c); }));
  }
  return all;
}

Vectors rows_of(const Vectors& vectors, int begin, int end) {
  return {vectors.dimensions, {vectors[begin], vectors[end]}};
}

Ids ids_below(std::int64_t end) {
  Ids ids(end);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

double squared_distance(const Vectors& a, std::int64_t i, const Vectors& b, std::int64_t j) {
  double sum = 0;
  for (int c = 0; c < a.dimensions; ++c) sum += std::pow(double{a[i][c]} - b[j][c], 2);
  return sum;
}

double recall(const Ids& found, const Ids& truth, int k) {
  double hits = 0;
  for (std::int64_t i = 0; i < std::ssize(truth); ++i) {
    const auto row = found.begin() + i / k * k;
    hits += std::find(row, row + k, truth[i]) != row + k ? 1 : 0;
  }
  return hits / static_cast<double>(truth.size());
}

TestIvf filled_index(const Vectors& vectors, int lists, int subquantizers,
                     const IvfPqIndexOptions& options) {
  TestIvf index(vectors.dimensions, lists, subquantizers, options);
  index.train(vectors, brief_training());
  index.add(vectors);
  return index;
}

Model::Model(const TestIvf& index)
    : facts_(index.facts()),
      centroids_(index.centroids()),
      codewords_(index.codewords()),
      coarse_{{.metric = facts_.metric}},
      center_(facts_.dimensions),
      lists_(facts_.lists) {
  coarse_.add(centroids_);
  for (int c = 0; facts_.has_terms && c < facts_.dimensions; ++c) {
    std::vector<float> values;
    for (int list = 0; list < facts_.lists; ++list) values.push_back(centroids_[list][c]);
    std::ranges::sort(values);
    center_[c] = values[(values.size() - 1) / 2];
  }
}

void Model::add(const Vectors& vectors, const Ids& ids) {
  const Ids lists = coarse_.search(vectors, 1).ids;
  const int width = codewords_.dimensions;
  for (int i = 0; i < vectors.count(); ++i) {
    const float* centroid = centroids_[lists[i]];
    std::vector<float> exact(facts_.dimensions);
    std::transform(vectors[i], vectors[i + 1], centroid, exact.begin(), std::minus());
    std::vector<float> r;
    for (int m = 0; m < facts_.subquantizers; ++m) {
      std::pair<float, int> nearest{infinite, 0};
      for (int word = m << facts_.bits; word < (m + 1) << facts_.bits; ++word) {
        float sum = 0;
        for (int c = 0; c < width; ++c) {
          const float difference = exact[m * width + c] - codewords_[word][c];
          sum += difference * difference;
        }
        nearest = std::min(nearest, {sum, word});
      }
      r.insert(r.end(), codewords_[nearest.second], codewords_[nearest.second + 1]);
    }
    const auto term = ordered_sum(
        facts_.dimensions, [&](int c) { return r[c] * (r[c] + 2 * (centroid[c] - center_[c])); });
    const std::int64_t id = ids.empty() ? next_id_ : ids[i];
    next_id_ = std::max(next_id_, id + 1);
    lists_[lists[i]].push_back({id, r, term});
  }
}

std::int64_t Model::remove(const Ids& ids) {
  const std::set<std::int64_t> doomed(ids.begin(), ids.end());
  std::size_t removed = 0;
  for (auto& list : lists_) {
    removed += std::erase_if(list, [&](const Coded& coded) { return doomed.contains(coded.id); });
  }
  return static_cast<std::int64_t>(removed);
}

Ids Model::list_sizes() const {
  Ids sizes;
  for (const auto& list : lists_) sizes.push_back(std::ssize(list));
  return sizes;
}

Vectors Model::reconstruct(const Ids& ids) const {
  Vectors found{facts_.dimensions, {}};
  for (const std::int64_t id : ids) {
    for (int list = 0; list < facts_.lists; ++list) {
      const auto coded = std::ranges::find(lists_[list], id, &Coded::id);
      if (coded == lists_[list].end()) continue;
      std::transform(coded->residual.begin(), coded->residual.end(), centroids_[list],
                     std::back_inserter(found.values), std::plus());
      break;
    }
  }
  return found;
}

float Model::key(const float* query, const float* centroid, float coarse,
                 const Coded& coded) const {
  const bool is_l2 = facts_.metric == Metric::squared_l2;
  const int width = codewords_.dimensions;
  const auto entry = [&](int m) {
    float sum = 0;
    for (int c = m * width; c < (m + 1) * width; ++c) {
      const float r = coded.residual[c];
      const float left = query[c] - centroid[c] - r;
      sum += !is_l2             ? -query[c] * r
             : facts_.has_terms ? -2 * (query[c] - center_[c]) * r
                                : left * left;
    }
    return sum;
  };
  float sum = 0;
  for (int first = 0; first < facts_.subquantizers; first += 32) {
    sum += ordered_sum(std::min(32, facts_.subquantizers - first),
                       [&](int m) { return entry(first + m); });
  }
  return (!is_l2 ? -coarse : facts_.has_terms ? coarse + coded.term : 0) + sum;
}

Answer Model::search(const Vectors& queries, int k, int probes,
                     const std::vector<bool>* allowed) const {
  const bool is_l2 = facts_.metric == Metric::squared_l2;
  const Answer probed = coarse_.search(queries, probes);
  Answer answer;
  for (int q = 0; q < queries.count(); ++q) {
    std::vector<std::pair<float, std::int64_t>> best;
    for (int p = q * probes; p < q * probes + probed.sizes[q]; ++p) {
      for (const Coded& coded : lists_[probed.ids[p]]) {
        if (allowed != nullptr && !(coded.id < std::ssize(*allowed) && (*allowed)[coded.id]))
          continue;
        const float value = key(queries[q], centroids_[probed.ids[p]], probed.values[p], coded);
        if (std::isfinite(value))
          best.emplace_back(is_l2 ? std::max(0.0F, value) : value, coded.id);
      }
    }
    std::ranges::sort(best);
    answer.sizes.push_back(std::min<std::int64_t>(k, std::ssize(best)));
    for (int j = 0; j < k; ++j) {
      const auto [value, id] = j < std::ssize(best) ? best[j] : std::pair(infinite, -1L);
      answer.ids.push_back(id);
      answer.values.push_back(is_l2 ? value : -value);
    }
  }
  return answer;
}

}  // namespace plesio::test
