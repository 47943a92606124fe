// Checks the values that only the device can read, and tells the caller in the way that the call
// allows: before anything is written if it may wait, and otherwise after the results.
#pragma once

#include "api/points/scale.hpp"
#include "runtime/errors.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail {

/// What an audit that is waited for brings back.
struct Findings {
  int32_t faults;
  float log_scale;  // Of a cloud that is out of range, to base 10.
};

/// `Results` has `faults(cloud)`, for what else can be wrong with a cloud, and
/// `spoil(cloud, worker, workers)`. Each of a cloud's workers reaches the same verdict by itself.
template <class Scalar, class Atomics, class Results>
struct AuditClouds {
  PLESIO_INLINE auto judge(int32_t c) const {
    return checks_scale ? scale(points[c]) : typename ScaleCheck<Scalar>::Verdict{};
  }

  PLESIO_INLINE int32_t other_faults(int32_t c) const {
    return (point_faults == nullptr ? 0 : point_faults[c]) | results.faults(c);
  }

  PLESIO_INLINE bool fails(int64_t item) const {
    const auto c = static_cast<int32_t>(item / workers);
    return (judge(c).fault | other_faults(c)) != 0;
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    const auto c = static_cast<int32_t>(item / workers);
    const auto worker = static_cast<int32_t>(item % workers);
    const auto verdict = judge(c);
    const int32_t faults = verdict.fault | other_faults(c);
    if (faults == 0) return;
    if (worker == 0) report(faults);
    if (findings == nullptr) return results.spoil(c, worker, workers);
    if (verdict.fault != 0) findings->log_scale = static_cast<float>(std::log10(verdict.scale));
  }

  Clouds<Scalar> points;
  const int32_t* point_faults;
  ScaleCheck<Scalar> scale;
  bool checks_scale;
  Results results;
  int32_t workers;
  Reporter<Atomics> report;
  Findings* findings;
};

/// For a call whose only result is an index.
struct NoResults {
  PLESIO_INLINE static int32_t faults(int32_t /*cloud*/) { return 0; }
  PLESIO_INLINE static void spoil(int32_t /*cloud*/, int32_t /*worker*/, int32_t /*workers*/) {}
};

template <class Device>
class Audit {
  using Atomics = typename Device::Atomics;

 public:
  /// Takes all of its memory. `wanted` holds only where the call must not wait.
  Audit(const Device& device, Scratch& scratch, Reporting wanted, int32_t* status)
      : device_(device),
        reporting_(Device::is_host || scratch.may_wait() ? Reporting::at_once : wanted) {
    if (reporting_ == Reporting::next_call) marks_ = {status, scratch.mailbox().letter()};
  }
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;
  ~Audit() = default;

  void carve(Carver& carver) {
    if (!Device::is_host && waits()) findings_ = carver.take<Findings>(1);
  }

  Reporting reporting() const { return reporting_; }
  bool waits() const { return reporting_ == Reporting::at_once; }
  const FaultMarks& marks() const { return marks_; }

  /// For a step of the caller's own.
  Reporter<Atomics> reporter() {
    if (!waits()) return {marks_, reporting_ == Reporting::assertion};
    if (!has_begun_ && !Device::is_host) device_.clear(findings_, sizeof(Findings));
    has_begun_ = true;
    return {{&findings_->faults}, false};
  }

  /// Says that the latest kernel is one of this call's, and writes nothing that is to be checked.
  void follow_kernel() { follows_kernel_ = true; }

  /// `rows` says how much there would be to spoil.
  template <class Scalar, class Results>
  void check_clouds(const Clouds<Scalar>& points, const int32_t* point_faults, bool checks_scale,
                    const Results& results, int64_t rows) {
    constexpr int64_t most_workers = 4096;
    if (points.count == 0) return;
    const auto workers =
        static_cast<int32_t>(reporting_ == Reporting::next_call
                                 ? larger<int64_t>(smaller(rows, most_workers) / points.count, 1)
                                 : 1);
    const AuditClouds<Scalar, Atomics, Results> step{
        points,  point_faults, ScaleCheck<Scalar>(points),   checks_scale, results,
        workers, reporter(),   waits() ? findings_ : nullptr};
    is_float_ = std::is_same_v<Scalar, float>;
    if constexpr (Device::is_host) {
      for (int32_t c = 0; c < points.count; ++c) step(c);
    } else {
      constexpr const char* label = "plesio::audit_clouds";
      const int64_t items = int64_t{points.count} * workers;
      if constexpr (requires { device_.check_each(label, items, step); }) {
        if (follows_kernel_) return device_.check_each(label, items, step);
      }
      device_.for_each(label, items, step);
    }
  }

  /// If the call may wait, throws for any fault so far. `explain()` gets the first chance to: it
  /// repeats the checks of a host on copies of the values, and so gives the same message.
  template <class Explain>
  void conclude(const Explain& explain) const {
    if (!has_begun_) return;
    const Findings findings = Device::is_host ? on_host_ : device_.read(findings_);
    if (findings.faults == 0) return;
    const char* call = device_.traits().call;
    constexpr int32_t of_queries = too_many_images | queries_too_wide;
    if ((findings.faults & ~of_queries) == 0) fail(call, cause_of(findings.faults));
    if ((findings.faults & ~(of_queries | too_wide | too_narrow)) != 0) {
      explain();
      fail(call, "the index was built from bad input: ", causes_of(findings.faults));
    }
    fail(call, "points lie some 1e", static_cast<int>(std::lround(findings.log_scale)),
         " apart, a scale at which squared distances ",
         findings.log_scale > 0 ? "overflow" : "underflow", is_float_ ? " float" : " double",
         "; scale the coordinates nearer to 1", is_float_ ? ", or use double" : "");
  }

 private:
  const Device& device_;
  Reporting reporting_;
  FaultMarks marks_;
  Findings on_host_ = {};
  Findings* findings_ = &on_host_;
  bool has_begun_ = false;
  bool follows_kernel_ = false;
  bool is_float_ = false;
};

}  // namespace plesio::detail
