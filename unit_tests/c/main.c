#include <stdio.h>

#include "harness.h"

static void start(void) {
  plesio_point_index* index = NULL;
  EXPECT_STATUS(plesio_point_index_create(0, &index), PLESIO_BAD_STATE, "plesio_initialize first");
  EXPECT_REFUSED(plesio_initialize(-2), "device is -2");
  if (plesio_has_gpu()) EXPECT_REFUSED(plesio_initialize(1000), "device is 1000");
  EXPECT_OK(plesio_initialize(0));
  EXPECT_OK(plesio_initialize(-1));
}

static void finish(void) {
  plesio_point_index* index = NULL;
  EXPECT_OK(plesio_point_index_create(0, &index));
  EXPECT_STATUS(plesio_finalize(), PLESIO_BAD_STATE, "1 is left");
  plesio_point_index_destroy(index);
  EXPECT_OK(plesio_finalize());
  EXPECT_OK(plesio_finalize());
  EXPECT_STATUS(plesio_initialize(-1), PLESIO_BAD_STATE, "finalized");
  EXPECT_STATUS(plesio_point_index_create(0, &index), PLESIO_BAD_STATE, "finalized");
  EXPECT(index == NULL);
}

int main(void) {
  const Setting settings[] = {{0, PLESIO_FLOAT},
                              {PLESIO_FROM_1, PLESIO_DOUBLE},
                              {PLESIO_DEVICE, PLESIO_DOUBLE},
                              {PLESIO_DEVICE | PLESIO_FROM_1, PLESIO_FLOAT}};
  start();
  for (size_t s = 0; s < sizeof settings / sizeof *settings; ++s) {
    setting = settings[s];
    run_test(test_points);
    run_test(test_pairs);
    run_test(test_shapes);
    run_test(test_clusters);
    run_test(test_errors);
    if ((setting.flags & PLESIO_DEVICE) != 0) continue;
    for (int set = 0; choose_instruction_set(set); ++set) run_test(test_single_queries);
#if defined(PLESIO_TESTS_THREADS)
    run_test(test_threads);
#endif
  }
  finish();
  printf("Plesio %s passed, with device pointers on the %s\n", plesio_version(),
         plesio_has_gpu() ? "GPU" : "host");
  return EXIT_SUCCESS;
}
