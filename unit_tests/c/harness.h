// Tests hold doubles and indices from 0 on the host. The harness moves them to and from the
// memory, the precision and the first index of the current setting.
#ifndef PLESIO_TESTS_HARNESS_H
#define PLESIO_TESTS_HARNESS_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <plesio.h>

typedef struct {
  int flags;
  int precision;
} Setting;

extern Setting setting;

void expect(bool holds, const char* what, const char* file, int line);
void expect_status(plesio_status status, plesio_status wanted, const char* words, const char* file,
                   int line);

/// Each ends the program if it fails.
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_STATUS(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define EXPECT_OK(call) EXPECT_STATUS(call, PLESIO_OK, "")
#define EXPECT_REFUSED(call, words) EXPECT_STATUS(call, PLESIO_BAD_ARGUMENT, words)

/// Seeds the random numbers, and afterwards frees all that the functions below returned.
void run_test(void (*test)(void));

bool choose_instruction_set(int which);

/// Zeros on the host.
void* host_room(size_t bytes);

/// In the setting's memory.
void* room(size_t bytes);
void* put(const void* host, size_t bytes);
void* put_reals(const double* values, int64_t count);
int32_t* put_indices(const int32_t* values, int64_t count);
plesio_points put_points(const double* coordinates, int64_t count, int dimensions);

/// From there.
void* get(const void* memory, size_t bytes);
double* get_reals(const void* memory, int64_t count);
int32_t* get_indices(const int32_t* memory, int64_t count);
int64_t* get_offsets(const int64_t* memory, int64_t count);

/// From 0 up to `end`.
int random_integer(int end);

/// From 0 up to 1, in the setting's precision. With `steps`, they are multiples of 1 / steps.
double* random_reals(int64_t count, int steps);

/// To the setting's precision. After one operation in double, it gives the bits that float would.
double rounded(double value);

/// By the contract, from a to an image of b. `cell` may be null.
double squared_distance(const double* a, const double* b, int dimensions, const plesio_cell* cell,
                        const int32_t shift[3]);

/// Those of at most one period, in lexicographic order, so with zero in the middle. Returns how
/// many.
int nearby_shifts(const plesio_cell* cell, int32_t shifts[27][3]);

/// Skewed, and open along c.
extern const plesio_cell skewed_cell;

void test_points(void);
void test_single_queries(void);
void test_threads(void);
void test_pairs(void);
void test_shapes(void);
void test_clusters(void);
void test_errors(void);

#endif
