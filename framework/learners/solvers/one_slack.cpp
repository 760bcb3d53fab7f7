// The 1-slack cutting-plane method (Joachims, Finley and Yu, 2009). Each pass adds up every example's most violated
// constraint at one w into a single plane ξ ≥ b − w·a, with ξ the weighted sum of the slacks, and then solves the dual
// over the planes so far:
//
//     maximise  Σ α b − ½‖Σ α a‖²,   α ≥ 0,   Σ α = C,   with ξ ≥ 0 as the first plane.
//
// That solution swings widely, so the next pass is made only part of the way from the best w to it.
// Either the best w improves there, or the new plane cuts the solution off.
//
// Several processes may share the examples. The leader alone keeps the planes, picks each w and ends training, so
// machines that round differently cannot drift apart.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "learners/qp/active_set.hpp"
#include "learners/referee.hpp"
#include "learners/solver.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// The part of the way. Going all of it takes twice the passes.
constexpr double reach = 0.2;
/// An oracle whose outputs come within this share of its bounds counts as exact.
constexpr double exact_enough = 1e-9;
/// A plane with no weight is dropped after more passes than this.
constexpr std::size_t idle_passes_kept = 30;
/// Planes that take more memory are merged into one, unless they are this few.
constexpr std::size_t plane_budget_bytes = std::size_t{1} << 30U;
constexpr std::size_t fewest_planes = 8;

struct Plane {
  void serialize(Archive& archive) { archive(normal, offset, norm_bound, alpha, idle_passes, gram); }

  Vector normal;
  double offset = 0;
  double norm_bound = 0;  // of the normal, as Space::norm_bound gives it
  double alpha = 0;
  std::size_t idle_passes = 0;
  std::vector<double> gram = {};  // the normal's products with all the planes'
};

class Planes {
 public:
  Planes(const Space& space, double c) { add(space, {.normal = space.zero(), .alpha = c}); }

  void serialize(Archive& archive) { archive(planes_); }

  void add(const Space& space, Plane plane) {
    for (Plane& other : planes_) {
      plane.gram.push_back(space.inner(other.normal, plane.normal));
      other.gram.push_back(plane.gram.back());
    }
    plane.gram.push_back(space.inner(plane.normal, plane.normal));
    require_finite(plane.gram.back());
    planes_.push_back(std::move(plane));
  }

  /// Finds the best α, and returns Σ α · plane.
  Plane solve(const Space& space) {
    std::vector<double> offsets;
    std::vector<double> alpha;
    for (const Plane& plane : planes_) {
      offsets.push_back(plane.offset);
      alpha.push_back(plane.alpha);
    }
    maximise_on_simplex(offsets, [&](std::size_t j, std::size_t k) { return planes_[j].gram[k]; }, alpha);
    for (std::size_t j = 0; j < alpha.size(); ++j) planes_[j].alpha = alpha[j];
    Plane sum{space.zero()};
    for (Plane& plane : planes_) {
      plane.idle_passes = plane.alpha > 0 ? 0 : plane.idle_passes + 1;
      if (plane.alpha > 0) axpby(plane.alpha, plane.normal, 1, sum.normal);
      sum.offset += plane.alpha * plane.offset;
      sum.norm_bound += plane.alpha * plane.norm_bound;
    }
    prune(space, sum);
    return sum;
  }

 private:
  void prune(const Space& space, const Plane& sum) {
    const std::size_t affordable = plane_budget_bytes / (sum.normal.size() * sizeof(double));
    const bool is_full = planes_.size() > std::max(affordable, fewest_planes);
    double merged_alpha = 0;
    for (std::ptrdiff_t j = std::ssize(planes_) - 1; j > 0; --j) {
      if (!is_full && planes_[j].idle_passes <= idle_passes_kept) continue;
      merged_alpha += planes_[j].alpha;
      planes_.erase(planes_.begin() + j);
      for (Plane& plane : planes_) plane.gram.erase(plane.gram.begin() + j);
    }
    if (merged_alpha == 0) return;
    // The planes' weighted mean is a valid plane, and keeps the dual where it is.
    Plane mean{sum.normal, sum.offset / merged_alpha, sum.norm_bound / merged_alpha, merged_alpha};
    scale(1 / merged_alpha, mean.normal);
    add(space, std::move(mean));
  }

  std::vector<Plane> planes_;
};

struct Found {
  void serialize(Archive& archive) {
    archive(separation, constraint.offset, constraint.entries, constraint.coefficients);
  }

  Separation separation;
  Constraint constraint;
};

class OneSlack final : public ConvexSolver {
 public:
  OneSlack(const Job& job, Space& space, Referee& referee)
      : job_(job),
        share_(job.control.share),
        space_(space),
        referee_(referee),
        planes_(space, job.options.cost()),
        separators_(job.problem) {
    for (std::size_t i = share_.index; i < job.examples.size(); i += share_.count) examples_.push_back(job.examples[i]);
    found_.resize(examples_.size());
    best = space.zero();
  }
  OneSlack(const OneSlack&) = delete;
  OneSlack& operator=(const OneSlack&) = delete;

  ~OneSlack() override {
    if (share_.is_leader()) announce(Order::end);
  }

  void begin(const Weights* start) override {
    step();
    if (start != nullptr) run_pass(space_.vector_of(*start, job_.examples));
  }

  void step() override {
    Vector w = target_;
    axpby(1 - reach, anchor_, reach, w);
    run_pass(std::move(w));
  }

  /// A plane sums all the examples, so none outlives a change of truths.
  void update_truths(std::span<const TruthMove> /*moves*/) override {
    planes_ = {space_, job_.options.cost()};
    found_.assign(examples_.size(), {});
    run_pass(best);
  }

  void serialize(Archive& archive) override { archive(planes_, target_, anchor_, best, found_); }

  /// The other processes are told to certify it too.
  Weights model() override {
    announce(Order::certify);
    share_.broadcast(best);
    return space_.weights(best);
  }

  Violator known_violator(std::size_t i, const ssvm_scores& scores) override {
    return violator_of(found_[i / share_.count].constraint, scores);
  }

  /// Does what the leader orders.
  void serve() {
    Vector w = space_.zero();
    for (Order order = announce(Order::end); order != Order::end; order = announce(Order::end)) {
      share_.broadcast(w);
      if (order == Order::certify) {
        job_.stop_rule.begin_conclusion();
        certify(job_, space_, space_.weights(w), {std::bind_front(&OneSlack::known_violator, this)});
      } else {
        Vector normal;
        cut_at(w, normal);
      }
    }
  }

 private:
  enum class Order : std::uint8_t { end, cut, certify };

  /// Sums over examples, each times its weight, or over processes.
  struct Totals {
    double offset, norm_bound, found, bound, calls;
  };

  static Violator violator_of(const Constraint& constraint, const ssvm_scores& scores) {
    const double violation = constraint.violation(scores);
    return violation > 0 ? Violator{constraint.offset, violation} : Violator{};
  }

  void run_pass(Vector w) {
    announce(Order::cut);
    share_.broadcast(w);
    Vector normal;
    const Totals totals = cut_at(w, normal);
    referee_.count_pass();
    referee_.count_oracle_calls(static_cast<std::uint64_t>(totals.calls));

    const double half_norm = job_.objective.regulariser.value(space_, w);
    const double c = job_.options.cost();
    const bool is_better = referee_.offer_primal({half_norm + c * totals.found, half_norm + c * totals.bound});
    if (is_better) best = w;
    // A loose bound cannot tell which w is better, and would hold the passes back for ever.
    if (is_better || totals.found < (1 - exact_enough) * totals.bound) anchor_ = std::move(w);

    planes_.add(space_, {std::move(normal), totals.offset, totals.norm_bound});
    Plane sum = planes_.solve(space_);
    target_ = std::move(sum.normal);
    const double conjugate = job_.objective.regulariser.conjugate(space_, target_);
    referee_.expect_rounding(space_.rounding(sum.norm_bound, 2 * conjugate) * sum.norm_bound);
    referee_.offer_dual(sum.offset - conjugate);
  }

  /// Returns the leader's order.
  Order announce(Order order) const {
    auto word = static_cast<double>(order);
    share_.broadcast({&word, 1});
    return static_cast<Order>(word);
  }

  /// One pass, which ends in one sum over the processes: the totals ride behind the plane's normal.
  Totals cut_at(const Vector& w, Vector& normal) {
    Totals totals{};
    normal.assign(w.size() + sizeof totals / sizeof(double), 0);
    share_.sum_after(normal, [&] {
      totals.calls = static_cast<double>(separate(w));
      add_up(normal, totals);
      job_.problem.cancellation.check();
      std::memcpy(&normal[w.size()], &totals, sizeof totals);
    });
    std::memcpy(&totals, &normal[w.size()], sizeof totals);
    normal.resize(w.size());
    return totals;
  }

  void add_up(Vector& normal, Totals& totals) {
    std::vector<double> amounts;
    for (std::size_t i = 0; i < examples_.size(); ++i) {
      const auto& [separation, constraint] = found_[i];
      const double weight = job_.weights[examples_[i]];
      amounts = constraint.coefficients;
      for (double& amount : amounts) amount *= weight;
      space_.scatter(normal, examples_[i], constraint.entries, amounts.data());
      totals.norm_bound += space_.norm_bound(examples_[i], constraint.entries, amounts.data());
      totals.offset += weight * constraint.offset;
      totals.found += weight * separation.violation;
      totals.bound += weight * separation.bound;
    }
    space_.flush(normal);
  }

  /// Returns the number of oracle calls.
  std::uint64_t separate(const Vector& w) {
    std::atomic<std::uint64_t> calls = 0;
    parallel_ranges(examples_.size(), search_grain(examples_.size()), [&](std::size_t begin, std::size_t end) {
      Separator& separator = separators_.local();
      const std::uint64_t earlier_calls = separator.oracle_calls();
      for (std::size_t i = begin; i < end; ++i) {
        auto& [separation, constraint] = found_[i];
        const ssvm_scores scores = space_.scores(w, examples_[i], scratch_.local());
        separator.load(examples_[i], scores);
        // The last pass's constraint is the one to beat.
        separation = separator.most_violated(violator_of(constraint, scores), 0, 0);
        if (separation.is_new) separator.constraint(separation, constraint);
        if (separation.violation <= 0) constraint.clear();
      }
      calls += separator.oracle_calls() - earlier_calls;
    });
    return calls;
  }

  const Job& job_;
  const Share& share_;
  Space& space_;
  Referee& referee_;
  Subset examples_;  // this process's share
  Planes planes_;
  Vector target_ = space_.zero();  // the planes' solution
  Vector anchor_ = space_.zero();  // where the way to it starts
  std::vector<Found> found_;       // for those examples, at the latest pass
  Separators separators_;
  PerThread<SpaceScratch> scratch_;
};

std::unique_ptr<ConvexSolver> make_one_slack(const Job& job, Space& space, Referee& referee) {
  auto solver = std::make_unique<OneSlack>(job, space, referee);
  if (job.control.share.is_leader()) return solver;
  solver->serve();
  return nullptr;
}

}  // namespace

const Solver one_slack_solver{
    .name = "one-slack", .make = make_one_slack, .asks_oracle = true, .shares_examples = true};

}  // namespace ssvm
