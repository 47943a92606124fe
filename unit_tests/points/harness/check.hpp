// Compares answers with the reference, bit for bit. A failure names the first entry that differs.
#pragma once

#include <gtest/gtest.h>
#include <vector>

#include "points/harness/paths.hpp"
#include "points/harness/problem.hpp"
#include "support/long_run.hpp"
#include "support/random.hpp"

namespace plesio::test {

/// Whether `answer` is right for every query, or in a large problem for a sample of them.
testing::AssertionResult is_right(const Answer& answer, const Problem& problem,
                                  const Question& question);

/// Whether every available path gives the right answer to each question.
///
/// In a large problem, the reference answers a sample of the queries and the paths must agree with
/// each other on the rest; and where a CPU would need seconds for brute force, that is left out.
testing::AssertionResult is_exact(const Problem& problem, const std::vector<Question>& questions,
                                  const std::vector<Path>& paths = all_paths());

/// A long run of problems, in both precisions. Each gets several questions from `ask`, and each
/// question takes one of its paths. The reference answers every query.
void long_run_of_points(const std::function<Problem(Random&, Precision, int seed)>& make_problem,
                        const std::function<std::vector<Question>(const Problem&, Random&)>& ask);

/// kNN, both kinds of ball query, and a radius search, in balls that hold about 2k points.
std::vector<Question> each_kind(const Problem& problem, int64_t k, bool exclude_self = false,
                                Norm norm = Norm::l2);

/// Declares a suite whose TEST_Ps run for float and for double, which `GetParam()` tells apart.
#define PLESIO_SUITE_IN_BOTH_PRECISIONS(Suite)                                               \
  class Suite : public testing::TestWithParam<Precision> {};                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Precision::float32, Precision::float64), \
                           testing::PrintToStringParamName())

}  // namespace plesio::test
