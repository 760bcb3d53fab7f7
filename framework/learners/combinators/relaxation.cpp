// The relaxed objective is at least the true one, at any w. So the relaxed problem's primal bounds the true problem
// too, but its dual does not.
#include "learners/combinators/relaxation.hpp"

#include "learners/combinators/checkpoint_parts.hpp"

namespace ssvm {
namespace {

Solution minimise_with(const Job& job, const Surrogate* surrogate, const LearnerOptions& options,
                       const Control& control) {
  const Objective objective{surrogate, job.objective.regulariser};
  return minimise(
      {job.problem, job.examples, objective, options, control, job.stop_rule, job.weights, job.completions});
}

/// Unless the relaxed problem is solved, the dual is `true_dual`, which bounds the true optimum.
Solution minimise_relaxed(const Job& job, const Control& control, double true_dual) {
  LearnerOptions options = job.options;
  options.relaxation = Relaxation::lp;
  Solution solution = minimise_with(job, &relaxed_hinge, options, control);
  Summary& summary = solution.summary;
  if (summary.status == status::converged) summary.status = status::relaxed;
  if (!summary.is_cut_short() || std::isnan(summary.dual)) return solution;
  if (summary.status == status::stopped)
    summary.reason += fmt::format("; the gap of the LP-relaxed problem is {:.2g}", summary.gap());
  summary.dual = true_dual;
  return solution;
}

/// The true problem, until the oracle's bounds are seen to hold its gap open, and then the relaxed one.
class RelaxedFallback {
 public:
  explicit RelaxedFallback(const Job& job)
      : job_(job), parts_(job.control.checkpoints, [this](Archive& archive) { serialize(archive); }) {}

  Solution run() && {
    parts_.restore();
    if (exact_.summary.cause == Cause::none) {
      CheckpointParts::Part part(parts_, 0);
      Solution exact = minimise_with(job_, job_.objective.surrogate, job_.options, part.in(job_.control));
      if (exact.summary.cause != Cause::loose_bounds) return exact;
      part.finish([&] { exact_ = std::move(exact); });
    }
    CheckpointParts::Part part(parts_, 1);
    Control control = part.in(job_.control);
    control.share = {};
    Solution relaxed = minimise_relaxed(job_, control, exact_.summary.dual);
    if (relaxed.summary.cause == Cause::signal) parts_.save_finished();
    if (!relaxed.summary.is_cut_short() || relaxed.summary.primal < exact_.summary.primal) return relaxed;
    if (relaxed.summary.cause == Cause::signal) {
      exact_.summary.end(Cause::signal);
    } else {
      exact_.summary.reason += ", and the LP-relaxed problem had no better model when " + relaxed.summary.reason;
    }
    return std::move(exact_);
  }

 private:
  void serialize(Archive& archive) {
    Weights& weights = exact_.weights;
    archive(job_.stop_rule, exact_.summary, exact_.input_scores);
    archive(weights.input, weights.intercept, weights.edge, weights.constant);
    if (job_.options.is_linear()) return;
    if (!weights.expansion) weights.expansion = Expansion{job_.options.kernel_function};
    SparseRows& rows = weights.expansion->support_vectors;
    archive(rows.width, rows.start, rows.column, rows.value, weights.expansion->training_rows);
  }

  const Job& job_;
  Solution exact_;  // once the true problem has been given up
  CheckpointParts parts_;
};

}  // namespace

Solution minimise_or_relax(const Job& job) {
  if (job.options.relaxation == Relaxation::lp) return minimise_relaxed(job, job.control, 0);
  return job.options.relaxation == Relaxation::automatic ? RelaxedFallback(job).run() : minimise(job);
}

}  // namespace ssvm
