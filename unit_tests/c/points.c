#include <fenv.h>
#include <pthread.h>

#include "harness.h"

typedef struct {
  const double* points;
  int count;
  int dimensions;
  const plesio_cell* cell;
  plesio_point_index* index;
} Scene;

typedef struct {
  double distance;
  int32_t index;
  int32_t shift[3];
} Match;

static Scene make_scene(const double* points, int count, int dimensions, const plesio_cell* cell) {
  Scene scene = {points, count, dimensions, cell, NULL};
  const plesio_points given = put_points(points, count, dimensions);
  EXPECT_OK(plesio_point_index_create(setting.flags, &scene.index));
  EXPECT_OK(plesio_point_index_build(scene.index, &given, cell));
  return scene;
}

static double distance_by(int flags, const Scene* scene, const double* query, const double* point,
                          const int32_t* shift) {
  if ((flags & (PLESIO_L1 | PLESIO_LINF)) == 0)
    return squared_distance(query, point, scene->dimensions, scene->cell, shift);
  double distance = 0;
  for (int c = 0; c < scene->dimensions; ++c) {
    const double apart = fabs(rounded(point[c] - query[c]));
    distance = flags & PLESIO_L1 ? rounded(distance + apart) : fmax(distance, apart);
  }
  return distance;
}

/// Brute force, in the order of (index, shift). Returns how many there are.
static int find_all(const Scene* scene, const double* queries, int q, double radius, int flags,
                    Match* found) {
  const bool is_key = (flags & (PLESIO_SQUARED | PLESIO_L1 | PLESIO_LINF)) != 0;
  const double limit = is_key ? rounded(radius) : rounded(rounded(radius) * rounded(radius));
  int32_t shifts[27][3];
  const int images = nearby_shifts(scene->cell, shifts);
  int count = 0;
  for (int i = 0; i < scene->count; ++i) {
    for (int s = 0; s < images; ++s) {
      if (flags & PLESIO_EXCLUDE_SELF && i == q && s == images / 2) continue;
      const double distance = distance_by(flags, scene, queries + q * scene->dimensions,
                                          scene->points + i * scene->dimensions, shifts[s]);
      if (isfinite(distance) && (flags & PLESIO_STRICT ? distance < limit : distance <= limit))
        found[count++] = (Match){distance, i, {shifts[s][0], shifts[s][1], shifts[s][2]}};
    }
  }
  return count;
}

/// Moves the k nearest to the front. Ties keep their order.
static void sort_nearest(Match* found, int count, int k) {
  for (int j = 1; j < count; ++j) {
    const Match next = found[j];
    int place = j < k ? j : k;
    for (; place > 0 && next.distance < found[place - 1].distance; --place)
      found[place] = found[place - 1];
    found[place] = next;
  }
}

static Match* room_for_matches(const Scene* scene) {
  return host_room((scene->cell == NULL ? 1 : 27) * scene->count * sizeof(Match));
}

/// Null `queries` are the points themselves. It asks for `batch` of them at a time.
static void check_knn(const Scene* scene, const double* queries, int rows, int batch, int k,
                      double max_radius, int flags) {
  const size_t real = setting.precision;
  const int64_t size = (int64_t)rows * k;
  int32_t* indices = room(size * sizeof(int32_t));
  char* distances = room(size * real);
  int32_t* shifts = scene->cell != NULL ? room(3 * size * sizeof(int32_t)) : NULL;
  int32_t* counts = room(rows * sizeof(int32_t));
  const plesio_points all =
      put_points(queries != NULL ? queries : scene->points, rows, scene->dimensions);
  for (int q = 0; q < rows; q += batch) {
    plesio_points some = all;
    some.data = (const char*)all.data + q * scene->dimensions * real;
    some.count = batch;
    EXPECT_OK(plesio_knn(scene->index, queries != NULL ? &some : NULL, k, max_radius, flags,
                         indices + q * k, distances + q * k * real,
                         shifts != NULL ? shifts + 3 * q * k : NULL, counts + q));
  }

  const int32_t* got_indices = get_indices(indices, size);
  const double* got_distances = get_reals(distances, size);
  const int32_t* got_shifts = shifts != NULL ? get(shifts, 3 * size * sizeof(int32_t)) : NULL;
  const int32_t* got_counts = get(counts, rows * sizeof(int32_t));
  Match* found = room_for_matches(scene);
  for (int q = 0; q < rows; ++q) {
    const int count =
        find_all(scene, queries != NULL ? queries : scene->points, q, max_radius, flags, found);
    sort_nearest(found, count, k);
    EXPECT(got_counts[q] == (count < k ? count : k));
    for (int j = 0, at = q * k; j < k; ++j, ++at) {
      EXPECT(got_indices[at] == (j < count ? found[j].index : -1));
      EXPECT(got_distances[at] == (j < count ? found[j].distance : INFINITY));
      if (shifts != NULL && j < count) EXPECT(memcmp(got_shifts + 3 * at, found[j].shift, 12) == 0);
    }
  }
}

static void check_matches(const Scene* scene, const double* queries, int rows, double radius,
                          const double* radii, int flags, plesio_matches* matches) {
  const plesio_points given = put_points(queries, rows, scene->dimensions);
  const void* given_radii = radii != NULL ? put_reals(radii, rows) : NULL;
  int32_t* counts = room(rows * sizeof(int32_t));
  EXPECT_OK(plesio_radius_search(scene->index, &given, radius, given_radii, flags, matches));
  EXPECT_OK(plesio_count(scene->index, &given, radius, given_radii, flags, counts));
  EXPECT(matches->queries == rows && (matches->shifts != NULL) == (scene->cell != NULL));

  const int64_t* offsets = get_offsets(matches->offsets, rows + 1);
  const int32_t* indices = get_indices(matches->indices, matches->count);
  const double* distances = get_reals(matches->values, matches->count);
  const int32_t* shifts = scene->cell != NULL ? get(matches->shifts, 12 * matches->count) : NULL;
  const int32_t* got_counts = get(counts, rows * sizeof(int32_t));
  Match* found = room_for_matches(scene);
  int64_t at = 0;
  for (int q = 0; q < rows; ++q) {
    const int count = find_all(scene, queries, q, radii != NULL ? radii[q] : radius, flags, found);
    EXPECT(offsets[q] == at && offsets[q + 1] == at + count && got_counts[q] == count);
    for (int j = 0; j < count; ++j, ++at) {
      EXPECT(indices[at] == found[j].index && distances[at] == found[j].distance);
      if (shifts != NULL) EXPECT(memcmp(shifts + 3 * at, found[j].shift, 12) == 0);
    }
  }
  EXPECT(matches->count == at && offsets[rows] == at);
}

/// The rebuild also changes the precision, and reads rows with a gap after each.
static void check_rebuild(Scene* scene, const double* queries) {
  const Setting own = setting;
  setting.precision = PLESIO_FLOAT + PLESIO_DOUBLE - own.precision;
  enum { count = 90 };
  const double* padded = random_reals(4 * count, 64);
  double* packed = host_room(3 * count * sizeof(double));
  for (int i = 0; i < 3 * count; ++i) packed[i] = padded[i / 3 * 4 + i % 3];
  const plesio_points given = {put_reals(padded, 4 * count), count, 3, setting.precision, 4};
  EXPECT_OK(plesio_point_index_build(scene->index, &given, NULL));
  *scene = (Scene){packed, count, 3, NULL, scene->index};
  check_knn(scene, queries, 10, 10, 3, INFINITY, 0);
  check_knn(scene, queries, 10, 1, 3, INFINITY, 0);
  setting = own;
}

void test_points(void) {
  enum { count = 300, rows = 60 };
  const double* points = random_reals(3 * count, 0);
  const double* coarse = random_reals(3 * count, 8);
  const double* queries = random_reals(3 * rows, 16);
  double* radii = random_reals(rows, 0);
  for (int q = 0; q < rows; ++q) radii[q] /= 4;
  plesio_matches matches = {0};

  for (int is_periodic = 0; is_periodic < 2; ++is_periodic) {
    Scene scene = make_scene(points, count, 3, is_periodic ? &skewed_cell : NULL);
    check_knn(&scene, queries, rows, rows, 5, INFINITY, 0);
    check_knn(&scene, queries, 5, 1, 5, INFINITY, 0);
    check_knn(&scene, NULL, count, count, 4, 0.1, PLESIO_EXCLUDE_SELF);
    check_matches(&scene, queries, rows, 0.2, NULL, 0, &matches);
    check_matches(&scene, queries, rows, 0, radii, 0, &matches);
    check_matches(&scene, queries, rows, 0, NULL, 0, &matches);
    check_matches(&scene, queries, 0, 1, NULL, 0, &matches);
    check_rebuild(&scene, queries);
    plesio_point_index_destroy(scene.index);
  }

  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    const Scene scene = make_scene(coarse, count, dimensions, NULL);
    check_knn(&scene, queries, 8, 1, 7, 0.25, PLESIO_L1);
    check_knn(&scene, queries, rows, rows, 7, 0.0625, PLESIO_SQUARED);
    check_matches(&scene, queries, rows, 0.125, NULL, PLESIO_LINF, &matches);
    check_matches(&scene, coarse, count, 0.015625, NULL,
                  PLESIO_SQUARED | PLESIO_STRICT | PLESIO_EXCLUDE_SELF, &matches);
    plesio_point_index_destroy(scene.index);
  }
  plesio_matches_free(&matches);
  EXPECT(matches.storage == NULL && matches.indices == NULL);
}

/// They have a kernel of their own. The sizes give it trees of 1 to 3 levels.
void test_single_queries(void) {
  const int counts[] = {0, 1, 32, 33, 1024, 1100, 33000};
  const int ks[] = {1, 2, 8, 17, 40, 128, 129};
  const int steps[] = {0, 8, 1};  // No ties, many, and nothing else.
  for (int trial = 0; trial < 21; ++trial) {
    const int count = counts[trial % 7];
    const int dimensions = 3 - trial % 4 % 3;
    const int rows = count > 2000 ? 3 : 12;
    double* points = random_reals(count * dimensions, steps[trial / 7]);
    double* queries = random_reals(rows * dimensions, trial % 2 == 0 ? 0 : 16);
    for (int i = 0; i < count / 20 && trial % 2 == 1; ++i)
      points[random_integer(count * dimensions)] = i % 2 == 0 ? -NAN : INFINITY;
    queries[0] = trial % 3 == 0 ? NAN : trial % 3 == 1 ? -50 : rounded(1e30);
    const Scene scene = make_scene(points, count, dimensions, NULL);
    for (int i = 0; i < 7; ++i) {
      const double radius = i == trial % 7 ? 0 : (i + trial) % 3 == 0 ? 0.25 : INFINITY;
      check_knn(&scene, queries, rows, 1, ks[i], radius, i % 2 == 0 ? 0 : PLESIO_SQUARED);
    }
    plesio_point_index_destroy(scene.index);
  }

  const Scene scene = make_scene(random_reals(3 * 50, 0), 50, 3, NULL);
  const plesio_points query = put_points(random_reals(3, 0), 1, 3);
  const double odd[] = {NAN, 0, 0, 0, -INFINITY, 0, 0, 0, rounded(1e30)};
  const plesio_points odd_queries[] = {put_points(odd, 1, 3), put_points(odd + 3, 1, 3),
                                       put_points(odd + 6, 1, 3)};
  double* with_outlier = random_reals(3 * 50, 0);
  with_outlier[0] = rounded(1e30);
  const Scene vast = make_scene(with_outlier, 50, 3, NULL);
  int32_t indices[200];
  feclearexcept(FE_ALL_EXCEPT);
  for (int k = 1; k < 200; k += 13)
    EXPECT_OK(plesio_knn(scene.index, &query, k, INFINITY, 0, indices, NULL, NULL, NULL));
  EXPECT_OK(plesio_knn(scene.index, &query, 3, 1e30, 0, indices, NULL, NULL, NULL));
  for (int i = 0; i < 3; ++i)
    EXPECT_OK(plesio_knn(scene.index, &odd_queries[i], 3, INFINITY, 0, indices, NULL, NULL, NULL));
  EXPECT_OK(plesio_knn(vast.index, &query, 50, INFINITY, 0, indices, NULL, NULL, NULL));
  EXPECT(!fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
  plesio_point_index_destroy(vast.index);
  plesio_point_index_destroy(scene.index);
}

enum { shared_rows = 40, shared_k = 4 };

typedef struct {
  const plesio_point_index* index;
  plesio_points queries;
  const int32_t* right;
  int bad_k;
} Worker;

static void* work(void* argument) {
  const Worker* worker = argument;
  int32_t indices[shared_rows * shared_k];
  for (int round = 0; round < 200; ++round) {
    plesio_points some = worker->queries;
    some.count = round % 2 == 0 ? 1 : shared_rows;
    EXPECT_OK(plesio_knn(worker->index, &some, shared_k, INFINITY, 0, indices, NULL, NULL, NULL));
    EXPECT(memcmp(indices, worker->right, some.count * shared_k * sizeof(int32_t)) == 0);
    EXPECT_REFUSED(plesio_knn(worker->index, &some, worker->bad_k, 1, 0, indices, NULL, NULL, NULL),
                   worker->bad_k == -1 ? "k is -1" : "k is -2");
  }
  return NULL;
}

/// Two threads share an index, but not their messages.
void test_threads(void) {
  const Scene scene = make_scene(random_reals(3 * 500, 0), 500, 3, NULL);
  Worker workers[2];
  pthread_t threads[2];
  for (int t = 0; t < 2; ++t) {
    const plesio_points queries = put_points(random_reals(3 * shared_rows, 0), shared_rows, 3);
    int32_t* right = room(shared_rows * shared_k * sizeof(int32_t));
    EXPECT_OK(plesio_knn(scene.index, &queries, shared_k, INFINITY, 0, right, NULL, NULL, NULL));
    workers[t] = (Worker){scene.index, queries, right, -1 - t};
  }
  for (int t = 0; t < 2; ++t) EXPECT(pthread_create(&threads[t], NULL, work, &workers[t]) == 0);
  for (int t = 0; t < 2; ++t) EXPECT(pthread_join(threads[t], NULL) == 0);
  plesio_point_index_destroy(scene.index);
}
