// Neighbors and groups among random points, from C.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <plesio.h>

enum { count = 10000, k = 3 };

static void check(plesio_status status) {
  if (status == PLESIO_OK) return;
  fprintf(stderr, "%s\n", plesio_message());
  exit(EXIT_FAILURE);
}

int main(void) {
  static double x[count][3];
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < 3; ++c) x[i][c] = rand() / (RAND_MAX + 1.0);
  }
  const plesio_points points = {
      .data = x, .count = count, .dimensions = 3, .precision = PLESIO_DOUBLE};

  check(plesio_initialize(-1));
  plesio_point_index* index = NULL;
  check(plesio_point_index_create(0, &index));
  check(plesio_point_index_build(index, &points, NULL));

  const double center[3] = {0.5, 0.5, 0.5};
  const plesio_points query = {
      .data = center, .count = 1, .dimensions = 3, .precision = PLESIO_DOUBLE};
  int32_t nearest[k];
  double squared_distances[k];
  check(plesio_knn(index, &query, k, INFINITY, 0, nearest, squared_distances, NULL, NULL));
  for (int j = 0; j < k; ++j)
    printf("point %d has d² = %.6f from the center\n", (int)nearest[j], squared_distances[j]);

  // Without queries, each point looks for the others.
  plesio_matches matches = {0};
  check(plesio_radius_search(index, NULL, 0.05, NULL, PLESIO_EXCLUDE_SELF, &matches));
  printf("a point has %.2f neighbors within 0.05\n", (double)matches.count / count);

  const plesio_cell cube = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {true, true, true}};
  static int32_t labels[count];
  int32_t groups = 0;
  check(plesio_friends_of_friends(&points, &cube, 0.03, 0, labels, &groups));
  printf("links of 0.03 leave %d groups in the periodic cube\n", (int)groups);

  plesio_matches_free(&matches);
  plesio_point_index_destroy(index);
  check(plesio_finalize());
  return EXIT_SUCCESS;
}
