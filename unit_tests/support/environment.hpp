// The environment variables that steer the tests.
#pragma once

#include <filesystem>
#include <optional>

namespace plesio::test {

/// The folder of real data that PLESIO_DATA_DIR names. Without one, tests that need it skip.
std::optional<std::filesystem::path> data_folder();

/// The number of cases that a random test runs: PLESIO_RANDOM_CASES, or else `usual`.
int random_cases(int usual);

/// The seed of a random test's first case: PLESIO_FIRST_SEED, or else 0.
int first_seed();

/// The number of threads in a long run's pool: PLESIO_LONG_RUN, or else 0 for no such run.
int long_run_threads();

/// PLESIO_LONG_RUN_SECONDS, after which each test of a long run begins no further seed.
std::optional<double> long_run_seconds();

/// Whether PLESIO_HUGE_TESTS is set.
bool wants_huge_tests();

}  // namespace plesio::test
