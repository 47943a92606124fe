#include "points/harness/check.hpp"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <map>
#include <sstream>

#include <plesio/error.hpp>
#include "points/harness/reference.hpp"
#include "points/harness/runner.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

// In coordinate differences per question.
constexpr int64_t reference_budget = 4'000'000;
constexpr int64_t host_brute_force_budget = 200'000'000;

constexpr int64_t lockstep_budget = 1'500'000;
constexpr int64_t smallest_sample = 70;

/// What is wrong, or nothing.
using Fault = std::optional<std::string>;

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out << std::setprecision(17);
  (out << ... << parts);
  return out.str();
}

Fault shape_fault(const Answer& answer, const Problem& problem, const Question& question) {
  const int64_t queries = problem.query_rows().size();
  int64_t entries = queries * question.k;
  if (question.kind == Kind::radius_search) {
    if (std::ssize(answer.offsets) != queries + 1) return text(answer.offsets.size(), " offsets");
    if (answer.offsets[0] != 0 || !std::ranges::is_sorted(answer.offsets)) return "bad offsets";
    entries = answer.offsets.back();
  } else if (std::ssize(answer.counts) != queries) {
    return text(answer.counts.size(), " counts");
  }
  if (std::ssize(answer.indices) != entries) return text(answer.indices.size(), " indices");
  if (std::ssize(answer.squared_distances) != (question.with_distances ? entries : 0)) {
    return text(answer.squared_distances.size(), " distances");
  }
  if (std::ssize(answer.shifts) != (problem.cell.is_periodic() ? entries : 0)) {
    return text(answer.shifts.size(), " shifts");
  }
  return {};
}

Fault row_fault(const Answer& answer, const Question& question, const Expected& expected) {
  const int64_t query = expected.query;
  const bool is_capped = question.kind != Kind::radius_search;
  const int64_t begin = is_capped ? query * question.k : answer.offsets[query];
  const int64_t width = is_capped ? question.k : answer.offsets[query + 1] - begin;
  const bool repeats = question.padding == Padding::first && !expected.neighbors.empty();
  const Neighbor padding = repeats ? expected.neighbors.front() : Neighbor{};
  for (int64_t j = 0; j < width; ++j) {
    const Neighbor right = j < std::ssize(expected.neighbors) ? expected.neighbors[j] : padding;
    const int32_t index = answer.indices[begin + j];
    const double distance =
        question.with_distances ? answer.squared_distances[begin + j] : right.squared_distance;
    if (index != right.index ||
        std::bit_cast<int64_t>(distance) != std::bit_cast<int64_t>(right.squared_distance)) {
      return text("query ", query, " entry ", j, " is (", index, ", ", distance, "), not (",
                  right.index, ", ", right.squared_distance, ")");
    }
    const Shift shift = answer.shifts.empty() ? Shift{} : answer.shifts[begin + j];
    if (std::array{shift.x, shift.y, shift.z} != right.shift) {
      return text("query ", query, " entry ", j, " has the wrong shift ", shift.x, ' ', shift.y,
                  ' ', shift.z);
    }
  }
  const int64_t count = is_capped ? answer.counts[query] : width;
  if (count == std::ssize(expected.neighbors)) return {};
  return text("query ", query, " counts ", count, ", not ", expected.neighbors.size());
}

Fault reference_fault(const Answer& answer, const Problem& problem, const Question& question,
                      const std::vector<Expected>& expected) {
  if (Fault fault = shape_fault(answer, problem, question)) return fault;
  for (const Expected& row : expected) {
    if (Fault fault = row_fault(answer, question, row)) return fault;
  }
  return {};
}

template <class T>
Fault mismatch(const char* name, const std::vector<T>& values, const std::vector<T>& others) {
  const auto [value, other] = std::ranges::mismatch(values, others);
  if (value == values.end() || other == others.end()) return {};
  return text("flat ", name, "[", value - values.begin(), "] is ", *value, ", but ", *other);
}

/// Both answers have passed `shape_fault`.
Fault disagreement(const Answer& answer, const Answer& other) {
  if (Fault fault = mismatch("offsets", answer.offsets, other.offsets)) return fault;
  if (Fault fault = mismatch("indices", answer.indices, other.indices)) return fault;
  if (Fault fault = mismatch("counts", answer.counts, other.counts)) return fault;
  if (answer.shifts != other.shifts) return "shifts differ from those";
  return mismatch("squared_distances", answer.squared_distances, other.squared_distances);
}

Fault plan_fault(const Plan& plan, const Path& path, const Problem& problem,
                 const Question& question) {
  const auto follows = [](auto chosen, auto forced) {
    using Choice = decltype(chosen);
    return chosen != Choice::automatic && (forced == Choice::automatic || chosen == forced);
  };
  const Path taken{plan.backend, plan.method, plan.launch, path.index, true, path.via};
  if (follows(plan.backend, path.backend) && follows(plan.method, path.method) &&
      follows(plan.launch, path.launch) && is_available(taken, problem, question)) {
    return {};
  }
  return text("the plan is ", taken);
}

int64_t differences_per_query(const Problem& problem) {
  const Rows& points = problem.points;
  return std::max<int64_t>(std::ssize(points.values) / std::max<int64_t>(points.clouds, 1), 1);
}

std::vector<Expected> sample(const Problem& problem, const Question& question) {
  const int64_t affordable = reference_budget / differences_per_query(problem);
  return brute_force(problem, question, std::max(affordable, smallest_sample));
}

bool is_affordable(const Path& path, const Problem& problem) {
  const bool is_brute_force = path.method == Method::brute_force ||
                              (path.index && path.index->method == Method::brute_force);
  const int64_t differences = differences_per_query(problem) * problem.query_rows().size();
  if (path.via == Via::lockstep) return differences <= lockstep_budget * (is_brute_force ? 1 : 30);
  return on_device() || !is_brute_force || differences <= host_brute_force_budget;
}

/// Puts one question to one path after another.
class Examiner {
 public:
  Examiner(Runner& runner, const Problem& problem, const Question& question)
      : runner_(runner),
        problem_(problem),
        question_(question),
        expected_(sample(problem, question)) {}

  Fault examine(const Path& path) {
    Answer answer;
    try {
      answer = runner_.answer(question_, path);
      runner_.check_status();
    } catch (const Error& error) {
      return error.what();
    }
    if (Fault fault = reference_fault(answer, problem_, question_, expected_)) return fault;
    if (Fault fault = plan_fault(runner_.plan(), path, problem_, question_);
        fault && path.via != Via::view)
      return fault;
    if (!first_) {
      first_.emplace(path, std::move(answer));
    } else if (Fault fault = disagreement(answer, first_->second)) {
      return text(*fault, " on ", first_->first);
    }
    return {};
  }

 private:
  Runner& runner_;
  const Problem& problem_;
  const Question& question_;
  std::vector<Expected> expected_;
  std::optional<std::pair<Path, Answer>> first_;
};

/// Enough to spread the cost of a problem's indices.
constexpr std::size_t questions_per_problem = 32;

/// The reference's and a GPU's time go to the largest problems, so they are made rarer.
bool is_costly(const Problem& problem) {
  const Rows& points = problem.points;
  const int64_t per_cloud = points.size() / std::max<int64_t>(points.clouds, 1);
  const int64_t pairs = per_cloud * problem.query_rows().size();
  return per_cloud > 2000 || pairs > (problem.cell.is_periodic() ? 3000 : 100'000);
}

struct Case {
  Question question;
  Path path;
  std::string path_name;
  Answer answer = {};
  Plan plan = {};
};

Case on_some_path(const Problem& problem, Question question, std::vector<Path> paths,
                  Random& random) {
  std::erase_if(paths, [&](const Path& path) { return !is_available(path, problem, question); });
  if (paths.empty()) throw Error(text(problem, ", ", question, ": no path is available"));
  const Path path = random.pick(paths);
  return {std::move(question), path, text(path)};
}

void examine_cases(Trial& trial, const Problem& problem, std::vector<Case>& cases) {
  trial.on_main_thread([&] {
    const auto runner = make_runner(problem);
    for (Case& one : cases) {
      trial.on_path(one.path_name, [&] { one.answer = runner->answer(one.question, one.path); });
      one.plan = runner->plan();
    }
    runner->check_status();
  });
  for (const Case& one : cases) {
    Fault fault =
        reference_fault(one.answer, problem, one.question, brute_force(problem, one.question));
    if (!fault && one.path.via != Via::view)
      fault = plan_fault(one.plan, one.path, problem, one.question);
    trial.record(one.path_name, fault ? text(problem, ", ", one.question, ": ", *fault) : "");
  }
}

}  // namespace

void long_run_of_points(const std::function<Problem(Random&, Precision, int seed)>& make_problem,
                        const std::function<std::vector<Question>(const Problem&, Random&)>& ask) {
  std::vector<Path> paths = all_paths();
  std::erase_if(paths, [](const Path& path) { return path.via == Via::lockstep; });
  long_run([&](Trial& trial) {
    Random random(trial.seed());
    const Precision precision = random.pick({Precision::float32, Precision::float64});
    Problem problem = make_problem(random, precision, trial.seed());
    while (is_costly(problem) && !random.one_in(8))
      problem = make_problem(random, precision, trial.seed());

    std::vector<Case> cases;
    while (cases.size() < questions_per_problem) {
      for (Question& question : ask(problem, random)) {
        const bool is_slow = question.kind != Kind::radius_search && question.k > 33;
        if (cases.size() < questions_per_problem && (!is_slow || random.one_in(4)))
          cases.push_back(on_some_path(problem, std::move(question), paths, random));
      }
    }
    examine_cases(trial, problem, cases);
  });
}

testing::AssertionResult is_right(const Answer& answer, const Problem& problem,
                                  const Question& question) {
  const Fault fault = reference_fault(answer, problem, question, sample(problem, question));
  if (!fault) return testing::AssertionSuccess();
  return testing::AssertionFailure() << text(problem, ", ", question, ": ", *fault);
}

testing::AssertionResult is_exact(const Problem& problem, const std::vector<Question>& questions,
                                  const std::vector<Path>& paths) {
  const auto runner = make_runner(problem);
  for (const Question& question : questions) {
    Examiner examiner(*runner, problem, question);
    std::map<Backend, std::string> first_faults;
    int tried = 0;
    int failed = 0;
    for (const Path& path : paths) {
      if (!is_available(path, problem, question) || !is_affordable(path, problem)) continue;
      ++tried;
      if (const Fault fault = examiner.examine(path)) {
        ++failed;
        first_faults.emplace(path.backend, text("\n", path, ": ", *fault));
      }
    }
    if (tried > 0 && failed == 0) continue;
    std::string report = text(problem, ", ", question, ": ", failed, " of ", tried, " paths fail");
    for (const auto& entry : first_faults) report += entry.second;
    return testing::AssertionFailure() << report;
  }
  return testing::AssertionSuccess();
}

std::vector<Question> each_kind(const Problem& problem, int64_t k, bool exclude_self, Norm norm) {
  const double radius = radius_holding(problem, 2 * k, norm);
  std::vector<Question> questions = {
      {.kind = Kind::knn, .k = k},
      {.kind = Kind::ball_query, .k = k, .radius = radius},
      {.kind = Kind::ball_query, .k = k, .radius = radius, .keep = Keep::nearest},
      {.kind = Kind::radius_search, .radius = radius}};
  for (Question& question : questions) {
    question.exclude_self = exclude_self;
    question.norm = norm;
  }
  return questions;
}

}  // namespace plesio::test
