// Coordinates are small multiples of 1/16, so that the references are exact.
#include "harness.h"

enum { count = 100, rows = 80 };

static const double cube_corners[8 * 3] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0,
                                           0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1};

static plesio_shape_index* build(const plesio_shapes* shapes, const plesio_cell* cell) {
  plesio_shape_index* index = NULL;
  EXPECT_OK(plesio_shape_index_create(setting.flags, &index));
  EXPECT_OK(plesio_shape_index_build(index, shapes, cell));
  return index;
}

static double* high_corners(const double* low, int values) {
  double* high = random_reals(values, 4);
  for (int i = 0; i < values; ++i) high[i] = low[i] + high[i] / 4;
  return high;
}

static double squared_gap(const double* low_a, const double* high_a, const double* low_b,
                          const double* high_b) {
  double sum = 0;
  for (int c = 0; c < 3; ++c)
    sum += pow(fmax(fmax(low_a[c] - high_b[c], low_b[c] - high_a[c]), 0), 2);
  return sum;
}

/// `hits` is [query][count].
static void check_lists(const plesio_matches* matches, int queries, const bool* hits) {
  const int64_t* offsets = get_offsets(matches->offsets, queries + 1);
  const int32_t* indices = get_indices(matches->indices, matches->count);
  int64_t at = 0;
  for (int q = 0; q < queries; ++q) {
    EXPECT(offsets[q] == at);
    for (int i = 0; i < count; ++i) {
      if (hits[q * count + i]) EXPECT(at < matches->count && indices[at++] == i);
    }
  }
  EXPECT(at != 0 && at == matches->count && at == offsets[queries] && matches->queries == queries);
}

static void check_boxes(const plesio_shape_index* index, const double* low, const double* high) {
  const double* x = random_reals(3 * rows, 16);
  const plesio_points points = put_points(x, rows, 3);
  int32_t* nearest = room(rows * sizeof(int32_t));
  int32_t* holders = room(rows * sizeof(int32_t));
  int32_t* shifts = put(random_reals(3 * rows, 0), 3 * rows * sizeof(int32_t));
  void* distances = room(rows * setting.precision);
  void* places = room(3 * rows * setting.precision);
  bool* inside = room(rows);
  EXPECT_OK(plesio_closest(index, &points, 0.0625, nearest, distances, places, NULL, shifts));
  EXPECT_OK(plesio_locate(index, &points, holders, NULL, NULL));
  EXPECT_OK(plesio_contains(index, &points, inside));
  EXPECT(memcmp(get(shifts, 12 * rows), host_room(12 * rows), 12 * rows) == 0);

  const int32_t* got_nearest = get_indices(nearest, rows);
  const int32_t* got_holders = get_indices(holders, rows);
  const double* got_distances = get_reals(distances, rows);
  const double* got_places = get_reals(places, 3 * rows);
  const bool* got_inside = get(inside, rows);
  for (int q = 0; q < rows; ++q) {
    int best = -1;
    double least = INFINITY;
    for (int i = 0; i < count; ++i) {
      const double d2 = squared_gap(low + 3 * i, high + 3 * i, x + 3 * q, x + 3 * q);
      if (d2 > 0.0625 * 0.0625 || d2 >= least) continue;
      best = i;
      least = d2;
    }
    EXPECT(got_nearest[q] == best && got_distances[q] == least);
    EXPECT(got_holders[q] == (least == 0 ? best : -1) && got_inside[q] == (least == 0));
    for (int c = 0; c < 3 && best >= 0; ++c)
      EXPECT(got_places[3 * q + c] ==
             fmin(fmax(x[3 * q + c], low[3 * best + c]), high[3 * best + c]));
  }
  EXPECT_OK(plesio_closest(index, &points, 0.0625, holders, NULL, NULL, NULL, NULL));
  EXPECT(memcmp(get_indices(holders, rows), got_nearest, rows * sizeof(int32_t)) == 0);

  plesio_matches matches = {0};
  bool* hits = host_room(count * count);
  for (int i = 0; i < count * count; ++i) {
    const int a = i / count, b = i % count;
    hits[i] = a < b && squared_gap(low + 3 * a, high + 3 * a, low + 3 * b, high + 3 * b) == 0;
  }
  EXPECT_OK(plesio_overlaps(index, NULL, PLESIO_HALF, &matches));
  check_lists(&matches, count, hits);

  double radii[rows];
  for (int q = 0; q < rows; ++q) radii[q] = random_integer(4) / 16.0;
  for (int i = 0; i < rows * count; ++i) {
    const int q = i / count, b = i % count;
    hits[i] = squared_gap(x + 3 * q, x + 3 * q, low + 3 * b, high + 3 * b) <= pow(radii[q], 2);
  }
  const plesio_shapes spheres = {
      .kind = PLESIO_SPHERES, .points = points, .radii = put_reals(radii, rows)};
  EXPECT_OK(plesio_overlaps(index, &spheres, 0, &matches));
  check_lists(&matches, rows, hits);
  plesio_matches_free(&matches);
}

static void test_boxes(void) {
  plesio_shape_index* index = NULL;
  for (int round = 0; round < 2; ++round) {
    const double* low = random_reals(3 * count, 16);
    const double* high = high_corners(low, 3 * count);
    const plesio_shapes boxes = {.kind = PLESIO_BOXES,
                                 .points = put_points(low, count, 3),
                                 .high = put_reals(high, 3 * count)};
    if (index == NULL) index = build(&boxes, NULL);
    if (round == 1) EXPECT_OK(plesio_shape_index_refit(index, &boxes));
    check_boxes(index, low, high);
  }
  plesio_shape_index_destroy(index);
}

static void test_periodic_sphere(void) {
  const double center[3] = {0.125, 0.5, 0.5}, radius = 0.0625, x[3] = {0.875, 0.5, 0.5};
  const plesio_shapes sphere = {
      .kind = PLESIO_SPHERES, .points = put_points(center, 1, 3), .radii = put_reals(&radius, 1)};
  const plesio_points point = put_points(x, 1, 3);
  plesio_shape_index* index = build(&sphere, &skewed_cell);
  int32_t* nearest = room(sizeof(int32_t));
  int32_t* shift = room(3 * sizeof(int32_t));
  void* distance = room(setting.precision);
  EXPECT_OK(plesio_closest(index, &point, INFINITY, nearest, NULL, NULL, NULL, shift));
  EXPECT_OK(plesio_closest(index, &point, INFINITY, nearest, distance, NULL, NULL, NULL));
  EXPECT(*get_indices(nearest, 1) == 0 && *get_reals(distance, 1) == 0.1875 * 0.1875);
  EXPECT(memcmp(get(shift, 12), (int32_t[]){1, 0, 0}, 12) == 0);
  plesio_shape_index_destroy(index);
}

/// The unit cube's. Rays go along z, and meet no edge.
static void test_surface(void) {
  const int32_t faces[12 * 3] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
  const plesio_shapes mesh = {.kind = PLESIO_TRIANGLES,
                              .points = put_points(cube_corners, 8, 3),
                              .corners = put_indices(faces, 12 * 3),
                              .count = 12};
  const double x[3 * 3] = {0.5, 0.25, -2, 0.25, 0.5, 0.125, 3, 0.5, 0.5};
  const double up[3 * 3] = {0, 0, 2, 0, 0, 1, 0, 0, 1};
  const plesio_points points = put_points(x, 3, 3), directions = put_points(up, 3, 3);
  plesio_shape_index* index = build(&mesh, NULL);
  int32_t* hits = room(3 * sizeof(int32_t));
  void* values = room(3 * setting.precision);
  void* weights = room(9 * setting.precision);

  EXPECT_OK(plesio_signed_distance(index, &points, values));
  EXPECT(memcmp(get_reals(values, 3), (double[]){2, -0.125, 2}, 24) == 0);
  EXPECT_OK(plesio_winding_number(index, &points, values));
  const double* numbers = get_reals(values, 3);
  EXPECT(numbers[0] == 0 && numbers[1] == 1 && numbers[2] == 0);

  EXPECT_OK(plesio_cast(index, &points, &directions, 0, INFINITY, 0, hits, values, weights));
  EXPECT(memcmp(get_indices(hits, 3), (int32_t[]){1, 3, -1}, 12) == 0);
  EXPECT(memcmp(get_reals(values, 3), (double[]){1, 0.875, INFINITY}, 24) == 0);
  EXPECT(memcmp(get_reals(weights, 3), (double[]){0.5, 0.25, 0.25}, 24) == 0);
  EXPECT_OK(plesio_cast(index, &points, &directions, 1.25, 2, PLESIO_ANY_HIT, hits, NULL, NULL));
  EXPECT(memcmp(get_indices(hits, 3), (int32_t[]){2, -1, -1}, 12) == 0);

  plesio_matches all = {0};
  EXPECT_OK(plesio_cast_all(index, &points, &directions, 0, INFINITY, &all));
  EXPECT(memcmp(get_offsets(all.offsets, 4), (int64_t[]){0, 2, 3, 3}, 32) == 0);
  EXPECT(memcmp(get_indices(all.indices, 3), (int32_t[]){1, 2, 3}, 12) == 0);
  EXPECT(memcmp(get_reals(all.values, 3), (double[]){1, 1.5, 0.875}, 24) == 0);
  plesio_matches_free(&all);
  plesio_shape_index_destroy(index);
}

/// The weights go to addresses of each alignment.
static void test_tetrahedra(void) {
  const int32_t corners[2 * 4] = {7, 6, 5, 3, 0, 1, 2, 4};
  const plesio_shapes cells = {.kind = PLESIO_TETRAHEDRA,
                               .points = put_points(cube_corners, 8, 3),
                               .corners = put_indices(corners, 8),
                               .count = 2};
  const plesio_points points = put_points((double[]){0.5, 0.25, 0.125, 0.5, 0.5, 0.5}, 2, 3);
  plesio_shape_index* index = build(&cells, NULL);
  for (int offset = 0; offset < 4; ++offset) {
    int32_t* holders = room(2 * sizeof(int32_t));
    char* weights = (char*)room(12 * setting.precision) + offset * setting.precision;
    EXPECT_OK(plesio_locate(index, &points, holders, weights, NULL));
    EXPECT(memcmp(get_indices(holders, 2), (int32_t[]){1, -1}, 8) == 0);
    EXPECT(memcmp(get_reals(weights, 8), (double[8]){0.125, 0.5, 0.25, 0.125}, 64) == 0);
  }
  plesio_shape_index_destroy(index);
}

void test_shapes(void) {
  test_boxes();
  test_periodic_sphere();
  test_surface();
  test_tetrahedra();
}
