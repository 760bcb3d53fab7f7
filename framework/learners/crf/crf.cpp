// The conditional random field (Lafferty, McCallum and Pereira, 2001):
//
//     minimise  f(w) = ½‖w‖² + Σ Cᵢ · −log p(yᵢ | xᵢ),   where p(y | x) ∝ exp(w·Ψ(x, y)).
//
// f is strongly convex with modulus 1, so f(w) − ½‖∇f(w)‖² is a lower bound on the optimum: the dual objective of the
// model's own marginals. libLBFGS takes the steps, on weights that are scaled by their curvatures. It is started afresh
// now and then, with new scales.
#include <lbfgs.h>

#include <climits>
#include <utility>

#include "learners/crf/log_loss.hpp"
#include "learners/referee.hpp"
#include "scoring/score_errors.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// libLBFGS may be built for vector code, which takes so many numbers at a time.
constexpr std::size_t lbfgs_multiple = 16;
constexpr std::size_t weights_per_task = 1 << 14;
constexpr int first_run_length = 10;

class Crf {
 public:
  explicit Crf(const Job& job)
      : job_(job),
        referee_(job.options, job.control, job.stop_rule.clock(), state_),
        space_(job.space()),
        loss_(job, space_) {}

  Solution run() && {
    if (space_.size() > INT_MAX - lbfgs_multiple) fail("the CRF takes at most {} weights", INT_MAX - lbfgs_multiple);
    job_.stop_rule.begin_steps();
    do {
      if (!completes([&] { minimise(); })) referee_.stop(job_.stop_rule.cause());
    } while (!prove());
    solution_.summary = state_.summary;
    return std::move(solution_);
  }

 private:
  void minimise() {
    while (state_.summary.status.empty()) {
      w_ = best_;
      measure();
      if (!referee_.finished()) run_lbfgs();
    }
  }

  bool prove() {
    job_.stop_rule.begin_conclusion();
    solution_.weights = space_.weights(best_);
    std::optional<Certificate> certificate;
    if (!completes([&] { certificate = certify(job_, space_, solution_.weights, {}); })) referee_.stop(Cause::signal);
    const bool stands = referee_.confirm(certificate);
    if (!stands) job_.stop_rule.begin_steps();
    return stands;
  }

  /// Returns f at w_, leaves its gradient in gradient_, and offers both bounds.
  double measure() {
    if (job_.stop_rule.is_signalled()) throw Cancelled();
    const double objective = loss_.evaluate(w_, gradient_) + space_.inner(w_, w_) / 2;
    axpby(1, w_, 1, gradient_);
    referee_.count_pass();
    referee_.count_oracle_calls(job_.examples.size());
    referee_.expect_rounding(epsilon * error_growth(job_.examples.size() + w_.size()) * objective);
    referee_.offer_dual(objective - space_.inner(gradient_, gradient_) / 2);
    if (referee_.offer_primal({objective, objective})) std::swap(best_, w_);
    return objective;
  }

  void run_lbfgs() {
    scales_ = loss_.curvatures();
    // The diagonal alone is a poor guide where features are correlated, so half of its correction does best.
    for (double& scale : scales_) scale = 1 / std::sqrt(std::sqrt(1 + scale));
    Vector scaled((scales_.size() / lbfgs_multiple + 1) * lbfgs_multiple);
    std::ranges::transform(best_, scales_, scaled.begin(), std::divides());
    lbfgs_parameter_t parameters;
    lbfgs_parameter_init(&parameters);
    parameters.epsilon = 0;  // the referee ends it
    parameters.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
    parameters.max_iterations = run_length_;
    run_length_ = std::min(2 * run_length_, INT_MAX / 4);
    const int outcome =
        lbfgs(static_cast<int>(scaled.size()), scaled.data(), nullptr, evaluate, report, this, &parameters);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    if (outcome == LBFGSERR_OUTOFMEMORY) throw std::bad_alloc();
  }

  /// No exception may cross the library's frames. After one, the values here make it give up.
  static double evaluate(void* self, const double* scaled, double* gradient, int size, double /*step*/) {
    Crf& crf = *static_cast<Crf*>(self);
    try {
      if (!crf.error_) return crf.measure_scaled(scaled, {gradient, static_cast<std::size_t>(size)});
    } catch (...) {
      crf.error_ = std::current_exception();
    }
    std::fill_n(gradient, size, 0);
    return HUGE_VAL;
  }

  double measure_scaled(const double* scaled, std::span<double> gradient) {
    multiply_by_scales(scaled, w_.data());
    const double objective = measure();
    multiply_by_scales(gradient_.data(), gradient.data());
    std::ranges::fill(gradient.subspan(scales_.size()), 0);
    return objective;
  }

  void multiply_by_scales(const double* from, double* to) const {
    parallel_ranges(scales_.size(), weights_per_task, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) to[i] = scales_[i] * from[i];
    });
  }

  static int report(void* self, const double* /*x*/, const double* /*gradient*/, double /*value*/, double /*norm*/,
                    double /*gradient_norm*/, double /*step*/, int /*size*/, int /*iteration*/, int /*trials*/) {
    Crf& crf = *static_cast<Crf*>(self);
    return crf.error_ || crf.referee_.finished() ? 1 : 0;
  }

  const Job& job_;
  RefereeState state_;
  Referee referee_;
  Space space_;
  LogLoss loss_;
  Vector best_ = space_.zero();
  Vector w_, scales_;
  Vector gradient_ = space_.zero();
  int run_length_ = first_run_length;  // in iterations
  std::exception_ptr error_;
  Solution solution_;
};

}  // namespace

Solution learn_crf(const Job& job) { return Crf(job).run(); }

}  // namespace ssvm
