#include "harness.h"

enum { count = 160 };

/// To the nearest image, [count][count].
static double* all_distances(const double* x, const plesio_cell* cell) {
  double* table = host_room(count * count * sizeof(double));
  int32_t shifts[27][3];
  const int images = nearby_shifts(cell, shifts);
  for (int i = 0; i < count * count; ++i) {
    table[i] = INFINITY;
    for (int s = 0; s < images; ++s)
      table[i] = fmin(table[i],
                      squared_distance(x + i / count * 3, x + i % count * 3, 3, cell, shifts[s]));
  }
  return table;
}

static void spread(const double* d2, double limit, const bool* is_core, int32_t* roots, int from) {
  for (int j = 0; j < count; ++j) {
    if (roots[j] >= 0 || !is_core[j] || d2[from * count + j] > limit) continue;
    roots[j] = roots[from];
    spread(d2, limit, is_core, roots, j);
  }
}

/// DBSCAN by its definition. With one point as the least, it is friends of friends.
static void check_groups(const double* d2, double limit, int min_points, const int32_t* labels,
                         const bool* got_core, int32_t groups) {
  bool is_core[count];
  int32_t roots[count], numbers[count], next = 0;
  for (int i = 0; i < count; ++i) {
    int near = 0;
    for (int j = 0; j < count; ++j) near += d2[i * count + j] <= limit;
    is_core[i] = near >= min_points;
    roots[i] = numbers[i] = -1;
  }
  for (int i = 0; i < count; ++i) {
    if (is_core[i] && roots[i] < 0) spread(d2, limit, is_core, roots, roots[i] = i);
  }
  for (int i = 0; i < count; ++i) {
    const double* row = d2 + i * count;
    int core = -1;
    for (int j = 0; j < count; ++j) {
      if (is_core[j] && row[j] <= limit && (core < 0 || row[j] < row[core])) core = j;
    }
    if (core >= 0 && numbers[roots[core]] < 0) numbers[roots[core]] = next++;
    EXPECT(labels[i] == (core < 0 ? -1 : numbers[roots[core]]));
    EXPECT(got_core == NULL || got_core[i] == is_core[i]);
  }
  EXPECT(groups == next && groups > 1);
}

/// Each edge is the least that joins two of the parts that the earlier ones leave.
static void check_tree(const double* d2, const int32_t* edges, const double* lengths) {
  int parts[count];
  for (int i = 0; i < count; ++i) parts[i] = i;
  for (int e = 0; e < count - 1; ++e) {
    int best = -1;
    for (int i = 0; i < count; ++i) {
      for (int j = i + 1; j < count; ++j) {
        if (parts[i] != parts[j] && (best < 0 || d2[i * count + j] < d2[best]))
          best = i * count + j;
      }
    }
    EXPECT(edges[2 * e] == best / count && edges[2 * e + 1] == best % count &&
           lengths[e] == d2[best]);
    const int joined = parts[best % count], into = parts[best / count];
    for (int i = 0; i < count; ++i) parts[i] = parts[i] == joined ? into : parts[i];
  }
}

static void check_histogram(const plesio_points* points, const plesio_cell* cell,
                            const double* d2) {
  enum { bins = 3 };
  const double edges[bins + 1] = {0.03125, 0.125, 0.25, 0.375};
  int64_t right[bins] = {0};
  for (int i = 0; i < count * count; ++i) {
    for (int b = 0; b < bins; ++b)
      right[b] += pow(edges[b], 2) <= d2[i] && d2[i] < pow(edges[b + 1], 2);
  }
  int64_t* counts = room(sizeof right);
  EXPECT_OK(plesio_pair_histogram(points, points, cell, edges, bins, setting.flags, counts));
  EXPECT(memcmp(get(counts, sizeof right), right, sizeof right) == 0);
  for (int b = 0; b < bins; ++b) right[b] /= 2;
  EXPECT_OK(plesio_pair_histogram(points, NULL, cell, edges, bins, setting.flags, counts));
  EXPECT(memcmp(get(counts, sizeof right), right, sizeof right) == 0);
}

/// Three rows of even points, far apart and interleaved, and one stray.
static void check_hdbscan(void) {
  enum { size = 31 };
  double x[size];
  for (int i = 0; i < size; ++i) {
    const int place = 100 * (i % 3) + i / 3;
    x[i] = i == size - 1 ? 1e4 : place;
  }
  const plesio_points points = put_points(x, size, 1);
  int32_t* labels = room(size * sizeof(int32_t));
  float* probabilities = room(size * sizeof(float));
  int32_t groups = 0;
  EXPECT_OK(plesio_hdbscan(&points, NULL, 6, 2, setting.flags, labels, probabilities, &groups));
  const int32_t* got = get_indices(labels, size);
  const float* got_probabilities = get(probabilities, size * sizeof(float));
  EXPECT(groups == 3);
  for (int i = 0; i < size; ++i)
    EXPECT(got[i] == (i == size - 1 ? -1 : i % 3) && got_probabilities[i] == (i != size - 1));
}

void test_clusters(void) {
  for (int is_periodic = 0; is_periodic < 2; ++is_periodic) {
    const plesio_cell* cell = is_periodic ? &skewed_cell : NULL;
    const double* x = random_reals(3 * count, 0);
    const double* d2 = all_distances(x, cell);
    const plesio_points points = put_points(x, count, 3);
    int32_t* labels = room(count * sizeof(int32_t));
    bool* is_core = room(count);
    int32_t found = 0;
    EXPECT_OK(plesio_friends_of_friends(&points, cell, 0.125, setting.flags, labels, &found));
    check_groups(d2, 0.125 * 0.125, 1, get_indices(labels, count), NULL, found);
    EXPECT_OK(plesio_dbscan(&points, cell, 0x1p-6, 4, setting.flags | PLESIO_SQUARED, labels,
                            is_core, &found));
    check_groups(d2, 0x1p-6, 4, get_indices(labels, count), get(is_core, count), found);

    int32_t* edges = room(2 * (count - 1) * sizeof(int32_t));
    void* lengths = room((count - 1) * setting.precision);
    EXPECT_OK(plesio_spanning_tree(&points, cell, 1, setting.flags, edges, lengths, NULL));
    EXPECT_OK(plesio_spanning_tree(&points, cell, 1, setting.flags, edges, NULL, &found));
    EXPECT(found == count - 1);
    check_tree(d2, get_indices(edges, 2 * found), get_reals(lengths, found));
    check_histogram(&points, cell, d2);
  }
  check_hdbscan();
}
