#include "harness.h"

#include <stdio.h>

enum { most_blocks = 1 << 14 };

Setting setting;
const plesio_cell skewed_cell = {{{1, 0, 0}, {0.25, 1, 0}, {0, 0, 1}}, {true, true, false}};

static struct {
  void* memory;
  void (*release)(void*);
} blocks[most_blocks];
static int block_count;
static uint64_t random_state;

void expect(bool holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: with flags %d and precision %d: %s\n", file, line, setting.flags,
          setting.precision, what);
  _Exit(EXIT_FAILURE);
}

void expect_status(plesio_status status, plesio_status wanted, const char* words, const char* file,
                   int line) {
  expect(status != PLESIO_OK || wanted == PLESIO_OK, "the call succeeded", file, line);
  expect(status == wanted && strstr(plesio_message(), words) != NULL, plesio_message(), file, line);
}

void run_test(void (*test)(void)) {
  random_state = 1;
  test();
  for (; block_count != 0; --block_count)
    blocks[block_count - 1].release(blocks[block_count - 1].memory);
}

static void* keep(void* memory, void (*release)(void*)) {
  EXPECT(memory != NULL && block_count < most_blocks);
  blocks[block_count].release = release;
  return blocks[block_count++].memory = memory;
}

static bool is_on_device(void) {
  return (setting.flags & PLESIO_DEVICE) != 0;
}

static int first_index(void) {
  return (setting.flags & PLESIO_FROM_1) != 0;
}

void* host_room(size_t bytes) {
  return keep(calloc(bytes == 0 ? 1 : bytes, 1), free);
}

void* room(size_t bytes) {
  if (!is_on_device()) return host_room(bytes);
  void* memory = NULL;
  EXPECT_OK(plesio_allocate(bytes, &memory));
  return keep(memory, plesio_deallocate);
}

void* put(const void* host, size_t bytes) {
  void* memory = room(bytes);
  if (!is_on_device()) return memcpy(memory, host, bytes);
  EXPECT_OK(plesio_upload(memory, host, bytes));
  return memory;
}

void* put_reals(const double* values, int64_t count) {
  if (setting.precision == PLESIO_DOUBLE) return put(values, count * sizeof(double));
  float* narrow = host_room(count * sizeof(float));
  for (int64_t i = 0; i < count; ++i) narrow[i] = (float)values[i];
  return put(narrow, count * sizeof(float));
}

int32_t* put_indices(const int32_t* values, int64_t count) {
  int32_t* numbered = host_room(count * sizeof(int32_t));
  for (int64_t i = 0; i < count; ++i) numbered[i] = values[i] + first_index();
  return put(numbered, count * sizeof(int32_t));
}

plesio_points put_points(const double* coordinates, int64_t count, int dimensions) {
  return (plesio_points){put_reals(coordinates, count * dimensions), count, dimensions,
                         setting.precision, 0};
}

void* get(const void* memory, size_t bytes) {
  void* host = host_room(bytes);
  if (is_on_device()) {
    EXPECT_OK(plesio_download(host, memory, bytes));
  } else if (bytes != 0) {
    memcpy(host, memory, bytes);
  }
  return host;
}

double* get_reals(const void* memory, int64_t count) {
  if (setting.precision == PLESIO_DOUBLE) return get(memory, count * sizeof(double));
  const float* narrow = get(memory, count * sizeof(float));
  double* values = host_room(count * sizeof(double));
  for (int64_t i = 0; i < count; ++i) values[i] = narrow[i];
  return values;
}

int32_t* get_indices(const int32_t* memory, int64_t count) {
  int32_t* values = get(memory, count * sizeof(int32_t));
  for (int64_t i = 0; i < count; ++i) values[i] -= first_index();
  return values;
}

int64_t* get_offsets(const int64_t* memory, int64_t count) {
  int64_t* values = get(memory, count * sizeof(int64_t));
  for (int64_t i = 0; i < count; ++i) values[i] -= first_index();
  return values;
}

static double random_real(void) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (double)(random_state >> 11) * 0x1p-53;
}

int random_integer(int end) {
  return (int)(random_real() * end);
}

double* random_reals(int64_t count, int steps) {
  double* values = host_room(count * sizeof(double));
  for (int64_t i = 0; i < count; ++i)
    values[i] = rounded(steps == 0 ? random_real() : (double)random_integer(steps) / steps);
  return values;
}

double rounded(double value) {
  return setting.precision == PLESIO_FLOAT ? (float)value : value;
}

double squared_distance(const double* a, const double* b, int dimensions, const plesio_cell* cell,
                        const int32_t shift[3]) {
  double sum = 0;
  for (int c = 0; c < dimensions; ++c) {
    double translation = 0;  // Exact in the tests' cells.
    for (int v = 0; v < 3 && cell != NULL; ++v) translation += shift[v] * cell->vectors[v][c];
    const double apart = rounded(rounded(b[c] - a[c]) + translation);
    sum = rounded(sum + rounded(apart * apart));
  }
  return sum;
}

int nearby_shifts(const plesio_cell* cell, int32_t shifts[27][3]) {
  int count = 0;
  for (int which = 0; which < 27; ++which) {
    const int32_t shift[3] = {which / 9 - 1, which / 3 % 3 - 1, which % 3 - 1};
    bool exists = true;
    for (int v = 0; v < 3; ++v) exists &= shift[v] == 0 || (cell != NULL && cell->periodic[v]);
    if (exists) memcpy(shifts[count++], shift, sizeof shift);
  }
  return count;
}
